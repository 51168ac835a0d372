package dev.tarn.table.tail;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.roaringbitmap.RoaringBitmap;

/**
 * Where a flush or a rewrite put the rows that it read. With it, a removal that was made against an
 * earlier version finds its rows again.
 *
 * @param shuffled the rows, by source, that lie somewhere in {@code targets}. A sort scatters them
 *     into more runs than are worth keeping, so they must be found by value.
 */
public record Moves(List<Run> runs, Map<String, RoaringBitmap> shuffled, Set<String> targets) {
  public static final Moves NONE = exactly(List.of());

  /** Some rows of one source, which follow each other in the target from position {@code first}. */
  public record Run(String source, RoaringBitmap positions, String target, int first) {}

  public static Moves exactly(List<Run> runs) {
    return new Moves(runs, Map.of(), Set.of());
  }

  public boolean isEmpty() {
    return runs.isEmpty() && shuffled.isEmpty();
  }

  /** The same rows after the moves. A position that no run has stays as it is. */
  public Map<String, RoaringBitmap> follow(Map<String, RoaringBitmap> rows) {
    Map<String, RoaringBitmap> left = new HashMap<>(rows);
    Map<String, RoaringBitmap> arrived = new HashMap<>();
    for (Run run : runs) {
      RoaringBitmap wanted = left.get(run.source());
      if (wanted != null && RoaringBitmap.intersects(wanted, run.positions())) {
        RoaringBitmap there = arrived.computeIfAbsent(run.target(), unused -> new RoaringBitmap());
        for (int position : RoaringBitmap.and(wanted, run.positions())) {
          there.add(run.first() + run.positions().rank(position) - 1);
        }
        left.put(run.source(), RoaringBitmap.andNot(wanted, run.positions()));
      }
    }
    left.values().removeIf(RoaringBitmap::isEmpty);
    return RowSets.union(left, arrived);
  }
}
