package dev.tarn.table.merge;

import dev.tarn.table.tail.Moves;
import dev.tarn.table.tail.RowSets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.roaringbitmap.RoaringBitmap;

/**
 * Pairs rows by the moves that upkeep recorded, and so without reading them. It only saves work:
 * what it cannot pair is compared by value, with the same outcome.
 */
final class Trail {
  private final List<Moves> moves;
  private final RowSet arrived;

  /** For each sort that scattered its rows, where they lie, if all of them arrived. */
  private final Map<Integer, Map<String, RoaringBitmap>> scattered = new HashMap<>();

  private final Map<String, RoaringBitmap> origins;

  /** {@code moves} come oldest first, and may be incomplete. */
  Trail(List<Moves> moves, RowSet arrived) {
    this.moves = moves;
    this.arrived = arrived;
    Map<String, RoaringBitmap> rows = arrived.positions();
    for (int i = moves.size() - 1; i >= 0; i--) {
      Moves step = moves.get(i);
      rows = step.retrace(rows);
      Map<String, RoaringBitmap> sorted = RowSets.within(rows, step.targets()::contains);
      if (!sorted.isEmpty() && RowSets.count(sorted) == RowSets.count(step.shuffled())) {
        scattered.put(i, sorted);
        rows = RowSets.union(RowSets.minus(rows, sorted), step.shuffled());
      }
    }
    // A place that is among both the departed and the arrived holds different values.
    origins = RowSets.minus(rows, arrived.positions());
  }

  /** Whether each move says where each row went. */
  boolean isExact() {
    return moves.stream().allMatch(step -> step.shuffled().isEmpty());
  }

  /** Those of the rows that became some of the arrived ones, and these. */
  Pairs from(RowSet departed) {
    RowSet moved = departed.at(RowSets.common(departed.positions(), origins));
    Map<String, RoaringBitmap> rows = moved.positions();
    for (int i = 0; i < moves.size() && !rows.isEmpty(); i++) {
      Moves step = moves.get(i);
      rows = step.follow(rows);
      Map<String, RoaringBitmap> sorted = scattered.get(i);
      if (sorted != null && RowSets.minus(step.shuffled(), rows).isEmpty()) {
        rows = RowSets.union(RowSets.minus(rows, step.shuffled()), sorted);
      }
    }
    RowSet found = arrived.at(RowSets.common(rows, arrived.positions()));
    return found.count() == moved.count()
        ? new Pairs(moved, found)
        : new Pairs(RowSet.none(departed.table()), RowSet.none(arrived.table()));
  }
}
