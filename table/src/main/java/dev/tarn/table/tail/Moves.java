package dev.tarn.table.tail;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.roaringbitmap.IntIterator;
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
  public record Run(String source, RoaringBitmap positions, String target, int first) {
    /** Counting up to one position costs about as much as stepping over so many. */
    private static final int STEPS_PER_RANK = 64;

    /** Adds the places in the target of some of its positions. */
    private void place(RoaringBitmap some, RoaringBitmap places) {
      if (some.getCardinality() < positions.getCardinality() / STEPS_PER_RANK) {
        for (int position : some) {
          places.add(first + positions.rank(position) - 1);
        }
        return;
      }
      int place = first;
      for (IntIterator all = positions.getIntIterator(); all.hasNext(); place++) {
        if (some.contains(all.next())) {
          places.add(place);
        }
      }
    }
  }

  public static Moves exactly(List<Run> runs) {
    return new Moves(runs, Map.of(), Set.of());
  }

  public boolean isEmpty() {
    return runs.isEmpty() && shuffled.isEmpty();
  }

  /** The same rows after the moves. A position that no run has stays as it is. */
  public Map<String, RoaringBitmap> follow(Map<String, RoaringBitmap> rows) {
    Map<String, RoaringBitmap> departed = new HashMap<>();
    Map<String, RoaringBitmap> arrived = new HashMap<>();
    for (Run run : runs) {
      RoaringBitmap wanted = rows.get(run.source());
      if (wanted != null && RoaringBitmap.intersects(wanted, run.positions())) {
        RoaringBitmap moved = RoaringBitmap.and(wanted, run.positions());
        run.place(moved, arrived.computeIfAbsent(run.target(), unused -> new RoaringBitmap()));
        departed.computeIfAbsent(run.source(), unused -> new RoaringBitmap()).or(moved);
      }
    }
    return RowSets.union(RowSets.minus(rows, departed), arrived);
  }
}
