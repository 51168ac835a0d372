package dev.tarn.table;

import dev.tarn.catalog.TailChange;
import dev.tarn.table.tail.Moves;
import dev.tarn.table.tail.RowSets;
import dev.tarn.table.tail.TailPiece;
import dev.tarn.table.tail.TailRow;
import java.util.List;
import java.util.function.Predicate;

/**
 * Which of a transaction's changes to a table go into its tail, and which into an Iceberg version.
 *
 * @param filed the change set without what the piece has
 */
record Placement(TailPiece piece, ChangeSet filed) {
  static Placement of(Table table) {
    ChangeSet changes = table.changes();
    boolean small =
        changes.added().isEmpty()
            && changes.reach().compareTo(ChangeSet.Reach.ALL_ROWS) < 0
            && (changes.removed().isEmpty()
                || table.tailLimits().admit(RowSets.count(changes.removed()), 0))
            // A piece names only rows that were live.
            && table.emptiedUnread().isEmpty();
    Predicate<String> inTail = source -> small || TailRow.isSource(source);
    return new Placement(
        new TailPiece(
            changes.rows().stream().map(ChangeSet.NewRow::cells).toList(),
            RowSets.within(changes.removed(), inTail),
            Moves.NONE),
        changes
            .withRows(List.of())
            .withRemoved(RowSets.within(changes.removed(), inTail.negate())));
  }

  boolean isOnlyInTail() {
    return filed.isEmpty();
  }

  /** The pieces that cannot conflict with the table's changes, so need no rebase. */
  static TailChange.Tolerance tolerance(Table table) {
    ChangeSet changes = table.changes();
    if (changes.reach() != ChangeSet.Reach.ROWS
        || (changes.isKeyed() && !table.metadata().schema().identifierFieldIds().isEmpty())) {
      return TailChange.Tolerance.NOTHING;
    }
    return changes.removed().isEmpty()
        ? TailChange.Tolerance.ANYTHING
        : TailChange.Tolerance.APPENDS;
  }
}
