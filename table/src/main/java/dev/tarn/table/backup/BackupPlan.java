package dev.tarn.table.backup;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.backup.LakeSettings;
import java.time.Duration;

/**
 * How often a server takes a backup, and how many the warehouse keeps.
 *
 * @param interval zero for never
 */
public record BackupPlan(Duration interval, int kept) {
  public static final BackupPlan DEFAULT = new BackupPlan(Duration.ofHours(1), 24);

  public static BackupPlan of(Catalog catalog) {
    return new BackupPlan(
        catalog
            .setting(LakeSettings.BACKUP_INTERVAL)
            .map(Long::parseLong)
            .map(Duration::ofMillis)
            .orElse(DEFAULT.interval),
        catalog.setting(LakeSettings.BACKUPS_KEPT).map(Integer::parseInt).orElse(DEFAULT.kept));
  }
}
