package dev.tarn.table.cleanup;

import dev.tarn.catalog.BranchId;
import dev.tarn.catalog.Entry;
import dev.tarn.table.upkeep.SnapshotTrim;
import java.time.Instant;
import org.apache.iceberg.TableMetadata;

/**
 * A table at a branch's head that serves snapshots beyond its retention. Their files stay for as
 * long as it does, so a commit must take them out first.
 */
record Trim(BranchId branch, Entry table, Instant cutoff) {

  TableMetadata apply(TableMetadata metadata) {
    return SnapshotTrim.olderThan(metadata, cutoff);
  }
}
