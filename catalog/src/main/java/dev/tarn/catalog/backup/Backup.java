package dev.tarn.catalog.backup;

import dev.tarn.catalog.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * A backup that the lake keeps files for.
 *
 * @param file absent for one in the warehouse
 * @param bytes absent while it is written, or if its writer died
 */
public record Backup(
    String id,
    Optional<String> file,
    String createdBy,
    Instant createdAt,
    Instant expiresAt,
    long commit,
    OptionalLong bytes) {
  public boolean isInWarehouse() {
    return file.isEmpty();
  }

  public boolean isComplete() {
    return bytes.isPresent();
  }

  static Backup read(ResultSet row) throws SQLException {
    return new Backup(
        row.getString("id"),
        Optional.ofNullable(row.getString("file")),
        row.getString("created_by"),
        Sql.instant(row.getLong("created_at")),
        Sql.instant(row.getLong("expires_at")),
        row.getLong("commit_id"),
        Sql.optionalLong(row, "size_bytes"));
  }

  void write(Sql sql) {
    sql.append(
        "backups",
        id,
        file.orElse(null),
        createdBy,
        Sql.micros(createdAt),
        Sql.micros(expiresAt),
        commit,
        bytes.isPresent() ? bytes.getAsLong() : null);
  }
}
