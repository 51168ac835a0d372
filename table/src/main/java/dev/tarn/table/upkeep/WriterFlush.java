package dev.tarn.table.upkeep;

import dev.tarn.catalog.BranchId;
import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Run;
import dev.tarn.common.Cancellation;
import dev.tarn.common.TarnException;
import dev.tarn.table.Job;
import dev.tarn.table.Warehouse;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The flush that a writer does because upkeep has not. It needs no lease, and is held to no budget.
 */
public record WriterFlush(Warehouse warehouse) {
  /** Moves into files at least the tail's pieces up to commit {@code last}. */
  public void flush(BranchId branch, ObjectId table, long last, Cancellation cancellation) {
    Catalog catalog = warehouse.catalog();
    Stopwatch watch = new Stopwatch(catalog.clock(), NodeName.OWN, Optional.empty());
    Consumer<Function<Run.Subject, Run>> record =
        run ->
            Request.unlessItFails(
                () ->
                    Target.subject(catalog, branch, table).map(run).ifPresent(catalog.runs()::add));
    try {
      warehouse
          .rewriter()
          .flush(branch, table, last, Job.of("Flush a full tail", cancellation))
          .ifPresent(work -> record.accept(subject -> watch.done(Run.Kind.FLUSH, subject, work)));
    } catch (TarnException failure) {
      record.accept(
          subject -> watch.failed(Run.Kind.FLUSH, Optional.of(subject), failure, Optional.empty()));
      throw failure;
    }
  }
}
