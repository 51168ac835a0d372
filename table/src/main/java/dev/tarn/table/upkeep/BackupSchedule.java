package dev.tarn.table.upkeep;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.Run;
import dev.tarn.catalog.backup.Backup;
import dev.tarn.catalog.backup.LakeSettings;
import dev.tarn.common.TarnException;
import dev.tarn.table.Job;
import dev.tarn.table.Warehouse;
import dev.tarn.table.backup.BackupKeeper;
import dev.tarn.table.backup.BackupPlan;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.Optional;

/** Takes the lake's regular backups, on one node at a time. */
final class BackupSchedule {
  private static final String LEASE = "backup";
  private static final Duration PAUSE_AFTER_FAILURE = Duration.ofMinutes(5);

  private final Warehouse warehouse;
  private final Catalog catalog;
  private final Holdings holdings;
  private final String node;

  BackupSchedule(Warehouse warehouse, Holdings holdings, String node) {
    this.warehouse = warehouse;
    this.catalog = warehouse.catalog();
    this.holdings = holdings;
    this.node = node;
  }

  void runIfDue() {
    if (isDue()) {
      holdings.acquire(LEASE).ifPresent(this::run);
    }
  }

  /** A lake in which nothing has changed keeps the backup that it has. */
  private boolean isDue() {
    Duration interval = BackupPlan.of(catalog).interval();
    Instant last =
        catalog.backups().inWarehouse().stream()
            .map(Backup::createdAt)
            .max(Comparator.naturalOrder())
            .orElseGet(catalog.backups()::foundedAt);
    return !interval.isZero()
        && !last.plus(interval).isAfter(catalog.clock().instant())
        && !catalog
            .setting(LakeSettings.BACKED_UP)
            .equals(Optional.of(catalog.backups().progress()))
        && !catalog.succession().isPending();
  }

  private void run(Holdings.Holding holding) {
    Stopwatch watch = new Stopwatch(catalog.clock(), node, Optional.empty());
    try (holding) {
      // Another node may have finished one just before this got the lease.
      if (isDue()) {
        Backup backup =
            new BackupKeeper(warehouse, Job.AUTHOR, holding.cancellation()).toWarehouse();
        catalog.runs().add(watch.backedUp(backup.bytes().orElseThrow()));
      }
    } catch (RuntimeException | OutOfMemoryError thrown) {
      if (!holdings.isStopped() && catalog.leases().renew(holding.lease(), PAUSE_AFTER_FAILURE)) {
        TarnException failure = TarnException.of(thrown);
        Instant retryAt = catalog.clock().instant().plus(PAUSE_AFTER_FAILURE);
        Upkeep.warn("backup", failure, retryAt);
        catalog
            .runs()
            .add(watch.failed(Run.Kind.BACKUP, Optional.empty(), failure, Optional.of(retryAt)));
        return;
      }
    }
    catalog.leases().release(holding.lease());
  }
}
