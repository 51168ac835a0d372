package dev.tarn.table.external;

import dev.tarn.catalog.Effect;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.TailChange.Tolerance;
import dev.tarn.table.Warehouse;
import java.util.Optional;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;

/**
 * Decides whether an engine's commit goes beneath a tail, as if it had come first. Its tolerance
 * has the catalog reject it if a piece that could change the decision gets in first.
 */
record TailRule(
    Warehouse warehouse, Entry table, TableMetadata base, TableMetadata next, RowChanges rows) {
  /**
   * Anything but new snapshots on top of the current one puts another version in the table's place.
   */
  Effect effect() {
    // Others take a count of no added rows to mean that none came, and these are of unknown number.
    boolean revives = rows.adds() && rows.added() == 0;
    return continues() && !revives ? Effect.ROWS : Effect.REPLACED;
  }

  private boolean continues() {
    if (Updates.replaces(next.changes())) {
      return false;
    } else if (base.currentSnapshot() == null
        || base.currentSnapshot().equals(next.currentSnapshot())) {
      return true;
    }
    Snapshot snapshot = next.currentSnapshot();
    // The bound ends a cycle of parents.
    for (int steps = next.snapshots().size();
        steps > 0 && snapshot != null && snapshot.parentId() != null;
        steps--) {
      if (snapshot.parentId() == base.currentSnapshot().snapshotId()) {
        return true;
      }
      snapshot = next.snapshot(snapshot.parentId());
    }
    return false;
  }

  /** Throws {@link TailInTheWay} unless the commit goes beneath the tail that the table has. */
  Tolerance tolerance() {
    Optional<String> obstacle = obstacle();
    if (obstacle.isPresent() && !table.tail().isEmpty()) {
      throw new TailInTheWay(obstacle.get());
    } else if (obstacle.isPresent()) {
      return Tolerance.NOTHING;
    } else if (rows.touched().isEmpty()) {
      return Tolerance.ANYTHING;
    } else if (!table.tail().isEmpty()
        && warehouse.table(table).tail().removed().keySet().stream()
            .anyMatch(rows.touched()::mayInclude)) {
      throw new TailInTheWay("touches a file from which they delete");
    }
    return Tolerance.APPENDS;
  }

  /** What the commit does that no tail can stand on. */
  private Optional<String> obstacle() {
    if (effect() == Effect.REPLACED) {
      return Optional.of("replaces the table or rolls it back");
    } else if (redefines()) {
      return Optional.of("changes its definition");
    }
    return rows.uncounted() ? Optional.of("adds equality deletes") : Optional.empty();
  }

  /**
   * A tail's rows are only known to fit the columns and the partitioning that they were written
   * under.
   */
  private boolean redefines() {
    return base.currentSchemaId() != next.currentSchemaId()
        || !base.schemasById().keySet().equals(next.schemasById().keySet())
        || base.defaultSpecId() != next.defaultSpecId()
        || base.defaultSortOrderId() != next.defaultSortOrderId()
        || base.formatVersion() != next.formatVersion();
  }
}
