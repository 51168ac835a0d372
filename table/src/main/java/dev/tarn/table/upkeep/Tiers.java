package dev.tarn.table.upkeep;

import java.util.Comparator;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * When small files are worth merging. A merge must multiply the size of even its largest input, so
 * a byte is written again only once for each such step on its way to a full file.
 *
 * @param fewest the least number of files in a merge
 * @param growth the least factor by which a merge exceeds its largest input
 */
record Tiers(int fewest, int growth) {
  /** Below this, a file costs a reader and a commit about the same whatever its size. */
  static final long LEAST_BYTES = 128 << 10;

  /** The longest run of the smallest files that is worth merging and fits in {@code mostBytes}. */
  <F> List<F> choose(List<F> files, ToLongFunction<F> size, long mostBytes) {
    List<F> ascending =
        files.stream().sorted(Comparator.comparingLong(size)).limit(Rewrite.MOST_FILES).toList();
    long bytes = 0;
    long weight = 0;
    int chosen = 0;
    for (int count = 1; count <= ascending.size(); count++) {
      long largest = size.applyAsLong(ascending.get(count - 1));
      bytes += largest;
      weight += Math.max(largest, LEAST_BYTES);
      if (bytes <= mostBytes
          && count >= fewest
          && weight >= growth * Math.max(largest, LEAST_BYTES)) {
        chosen = count;
      }
    }
    return ascending.subList(0, chosen);
  }
}
