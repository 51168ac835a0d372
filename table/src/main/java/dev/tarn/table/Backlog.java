package dev.tarn.table;

import dev.tarn.catalog.BranchId;
import dev.tarn.catalog.TailRef;
import dev.tarn.common.Cancellation;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.table.tail.RowSets;
import dev.tarn.table.tail.TailLimits;
import dev.tarn.table.upkeep.WriterFlush;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Keeps a tail bounded when upkeep does not: its writers flush it, and are held back if they
 * cannot.
 */
final class Backlog {
  private static final double WRITERS_FLUSH = 4;
  private static final double WRITES_FAIL = 10;
  private static final long PAUSE_MILLIS = 20;

  private Backlog() {}

  /** Runs before a commit of the table's changes. */
  static void relieve(
      Warehouse warehouse, BranchId branch, Table table, Cancellation cancellation) {
    if (table.tailRef().isEmpty() || table.changes().reach() != ChangeSet.Reach.ROWS) {
      return;
    }
    TailLimits limits = table.tailLimits();
    double fill = limits.fill(table.tailRef());
    if (fill < WRITERS_FLUSH || limits.rows() == 0) {
      return;
    }
    try {
      new WriterFlush(warehouse)
          .flush(branch, table.entry().id(), table.tailRef().last(), cancellation);
    } catch (RuntimeException thrown) {
      TarnException failure = TarnException.of(thrown);
      cancellation.check();
      if (fill >= WRITES_FAIL) {
        throw new TarnException(
                ErrorCode.INSUFFICIENT_RESOURCES,
                "table \"%s\" takes no more changes, since its tail is full and cannot be flushed: %s",
                table.entry().name(),
                failure.getMessage())
            .withHint("Nothing is lost. Writes go on as soon as FLUSH succeeds.")
            .causedBy(failure);
      }
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos((long) (PAUSE_MILLIS * fill)));
    }
  }

  /** Runs after that commit. Others' commits may have come between, which the next one sees. */
  static void announce(Warehouse warehouse, BranchId branch, Table table) {
    TailRef tail = table.tailRef();
    List<ChangeSet.NewRow> rows = table.changes().rows();
    long changed = tail.rows() + Math.max(rows.size(), RowSets.count(table.changes().removed()));
    long bytes = tail.bytes() + rows.stream().mapToLong(row -> row.cells().bytes()).sum();
    TailLimits limits = table.tailLimits();
    if (limits.rows() > 0 && (changed >= limits.rows() || bytes >= limits.bytes())) {
      warehouse.announceFullTail(branch, table.entry().id());
    }
  }
}
