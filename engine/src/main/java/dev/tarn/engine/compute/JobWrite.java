package dev.tarn.engine.compute;

import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.Effect;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Revision;
import dev.tarn.federation.spark.SparkPlan;
import dev.tarn.table.Warehouse;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * What one statement of a job has done to the rows of a table.
 *
 * @param rows those that it added, or those that it removed if they are more
 * @param bytes of its new data files
 */
record JobWrite(ObjectId table, long rows, long bytes, Optional<SparkPlan> plan) {
  static List<JobWrite> between(
      Warehouse warehouse,
      CatalogSnapshot before,
      CatalogSnapshot after,
      Optional<SparkPlan> plan) {
    List<JobWrite> writes = new ArrayList<>();
    for (ObjectId id : warehouse.catalog().ancestry().touched(after.lineAfter(before))) {
      List<Revision> revisions = new ArrayList<>();
      after.revisions(id).forEachAfter(before.commit(), revisions::add);
      revisions.removeIf(revision -> revision.effect() == Effect.MOVED);
      Optional<Entry> table = after.live(id).filter(entry -> entry.kind() == Entry.Kind.TABLE);
      if (table.isPresent() && !revisions.isEmpty()) {
        writes.add(
            new JobWrite(
                id,
                revisions.stream()
                    .mapToLong(revision -> Math.max(revision.rowsAdded(), revision.rowsRemoved()))
                    .sum(),
                warehouse.table(table.get()).bytesBeyond(before.live(id).map(warehouse::table)),
                plan));
      }
    }
    return writes;
  }
}
