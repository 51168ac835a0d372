package dev.tarn.catalog.backup;

import dev.tarn.catalog.Sql;
import java.util.Optional;

/** What holds for the whole lake, and has no table of its own. */
public enum LakeSettings {
  /** In milliseconds. With 0, no server takes backups. */
  BACKUP_INTERVAL,
  BACKUPS_KEPT,
  /** The time in the latest backup's id, in milliseconds. It is absent if there has been none. */
  LAST_BACKUP,
  /** The lake's {@link Backups#progress} at the latest backup in the warehouse. */
  BACKED_UP,
  /** Tells this database from the others that have had the lake. It is absent in the first. */
  KEEPER,
  /** Is present while this database has yet to take the warehouse over from another. */
  SUCCESSOR,
  /** The commit and the time of the backup that it came from, until clean-up is resumed. */
  RESTORED,
  /** Where the database was last opened. */
  PLACE,
  BIRTHMARK;

  public Optional<String> in(Sql sql) {
    return sql.first(
        "SELECT value FROM lake_settings WHERE name = ?", row -> row.getString(1), name());
  }

  public void set(Sql sql, String value) {
    sql.appendOr(
        "ON CONFLICT (name) DO UPDATE SET value = excluded.value", "lake_settings", name(), value);
  }

  public void reset(Sql sql) {
    sql.defer("DELETE FROM lake_settings WHERE name = ?", name());
  }
}
