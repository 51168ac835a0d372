package dev.tarn.table.scan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.roaringbitmap.RoaringBitmap;

/**
 * Tells DuckDB where in large files the few wanted rows lie. It skips row groups by a condition on
 * their numbers, but cannot see into the function that applies a bitmap.
 */
public final class RowRanges {
  /** A smaller file has one row group, or little more. */
  private static final long LEAST_ROWS = 1 << 17;

  /** Rows that are nearer than this share a range. */
  private static final int LEAST_GAP = 1 << 14;

  private static final int MAX_RANGES = 64;

  /** A list skips no row group, but spares decoding the other rows, which is half of a scan. */
  private static final int MAX_LISTED = 1 << 17;

  /** A list of more than one row in so many costs more than it spares. */
  private static final int LEAST_ROWS_PER_LISTED = 32;

  private RowRanges() {}

  /** Whether it may pay to say where so many wanted rows of a file lie. */
  public static boolean isSparse(long wanted, long rows) {
    return rows >= LEAST_ROWS && wanted < rows / 2;
  }

  /** A condition on the read {@code f} that every row of these files meets unless it is deleted. */
  static Optional<String> condition(
      List<LiveFile> files, Map<String, RoaringBitmap> deletedByFile) {
    RoaringBitmap wanted = new RoaringBitmap();
    for (LiveFile file : files) {
      RoaringBitmap deleted = requireNonNull(deletedByFile.get(file.location()));
      long rows = file.data().recordCount();
      if (!isSparse(rows - deleted.getLongCardinality(), rows)) {
        return Optional.empty();
      }
      wanted.or(RoaringBitmap.flip(deleted, 0L, rows));
    }
    List<String> ranges = new ArrayList<>();
    long covered = 0;
    for (long first = wanted.nextValue(0); first >= 0; ) {
      long last = first;
      for (long reach = -1; reach != last; last = wanted.previousValue((int) (last + LEAST_GAP))) {
        reach = last;
      }
      ranges.add("f.file_row_number BETWEEN " + first + " AND " + last);
      covered += last - first;
      first = wanted.nextValue((int) (last + 1));
    }
    List<String> conditions = new ArrayList<>();
    if (!ranges.isEmpty() && ranges.size() <= MAX_RANGES) {
      conditions.add("(" + String.join(" OR ", ranges) + ")");
    }
    if (wanted.getCardinality()
            <= Math.min(MAX_LISTED, Math.max(covered, LEAST_ROWS) / LEAST_ROWS_PER_LISTED)
        && (covered >= LEAST_ROWS || ranges.size() > MAX_RANGES)) {
      // DuckDB filters the scan by a semi-join's keys, but tests a long IN list on decoded rows.
      conditions.add(
          wanted.stream()
              .mapToObj(Integer::toString)
              .collect(
                  joining(
                      ",", "f.file_row_number IN (SELECT unnest(CAST('[", "]' AS BIGINT[])))")));
    }
    return conditions.stream().reduce((one, other) -> one + " AND " + other);
  }
}
