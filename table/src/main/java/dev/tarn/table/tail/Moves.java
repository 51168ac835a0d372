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

    private RoaringBitmap places() {
      return RoaringBitmap.bitmapOfRange(first, first + positions.getLongCardinality());
    }

    /** The positions that went to some of its places. */
    private RoaringBitmap origins(RoaringBitmap some) {
      RoaringBitmap rest = RoaringBitmap.andNot(places(), some);
      if (rest.getCardinality() <= positions.getCardinality() / STEPS_PER_RANK) {
        RoaringBitmap all = positions.clone();
        rest.stream().forEach(place -> all.remove(positions.select(place - first)));
        return all;
      }
      RoaringBitmap origins = new RoaringBitmap();
      int place = first;
      for (IntIterator all = positions.getIntIterator(); all.hasNext(); place++) {
        int position = all.next();
        if (some.contains(place)) {
          origins.add(position);
        }
      }
      return origins;
    }

    /** Adds the places in the target of some of its positions. */
    private void place(RoaringBitmap some, RoaringBitmap places) {
      if (some.getCardinality() < positions.getCardinality() / STEPS_PER_RANK) {
        for (int position : some) {
          places.add(first + positions.rank(position) - 1);
        }
        return;
      }
      RoaringBitmap rest = RoaringBitmap.andNot(positions, some);
      if (rest.getCardinality() <= positions.getCardinality() / STEPS_PER_RANK) {
        RoaringBitmap all = places();
        rest.stream().forEach(position -> all.remove(first + positions.rank(position) - 1));
        places.or(all);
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

  /** The same rows before the moves. A position that no run leads to stays as it is. */
  public Map<String, RoaringBitmap> retrace(Map<String, RoaringBitmap> rows) {
    Map<String, RoaringBitmap> arrived = new HashMap<>();
    Map<String, RoaringBitmap> departed = new HashMap<>();
    for (Run run : runs) {
      RoaringBitmap wanted = rows.get(run.target());
      RoaringBitmap moved =
          wanted == null ? new RoaringBitmap() : RoaringBitmap.and(wanted, run.places());
      if (!moved.isEmpty()) {
        arrived.computeIfAbsent(run.target(), unused -> new RoaringBitmap()).or(moved);
        departed
            .computeIfAbsent(run.source(), unused -> new RoaringBitmap())
            .or(run.origins(moved));
      }
    }
    return RowSets.union(RowSets.minus(rows, arrived), departed);
  }
}
