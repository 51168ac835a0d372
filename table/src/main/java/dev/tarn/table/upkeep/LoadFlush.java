package dev.tarn.table.upkeep;

import dev.tarn.catalog.BranchId;
import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Run;
import dev.tarn.catalog.retention.Reading;
import dev.tarn.common.Cancellation;
import dev.tarn.table.Job;
import dev.tarn.table.Warehouse;
import java.util.List;
import java.util.Optional;

/** The flush that another engine's load waits for. It needs no lease, and is held to no budget. */
public record LoadFlush(Warehouse warehouse) {
  /**
   * An entry whose metadata file has exactly the rows of one commit since this call, unless the
   * table is gone.
   */
  public Optional<Entry> whole(BranchId branch, ObjectId table, String user, Reading reading) {
    Catalog catalog = warehouse.catalog();
    Stopwatch stopwatch = new Stopwatch(catalog.clock(), NodeName.OWN, Optional.of(user));
    Job job =
        new Job(
            Job.AUTHOR,
            "FLUSH for Iceberg REST",
            List.of(reading.fence()),
            new Cancellation(),
            () -> {},
            Optional.empty());
    return warehouse
        .rewriter()
        .whole(
            branch,
            table,
            job,
            work ->
                Target.subject(catalog, branch, table)
                    .ifPresent(
                        subject ->
                            catalog.runs().add(stopwatch.done(Run.Kind.FLUSH, subject, work))));
  }
}
