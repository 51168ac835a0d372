package dev.tarn.catalog;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Folders given out for tables that are not committed yet. A folder becomes one table's, once, so
 * nobody can create a table over another's files.
 */
public final class Stagings {
  private static final Duration LIFETIME = Duration.ofDays(3);

  private final Database database;
  private final Clock clock;

  /** A user's claim to a folder, for a table of this name. */
  public record Staging(
      String location, BranchId branch, ObjectId schema, String name, String user) {}

  Stagings(Database database, Clock clock) {
    this.database = database;
    this.clock = clock;
  }

  public void add(Staging staging) {
    database.write(
        sql -> {
          sql.update("DELETE FROM stagings WHERE created_at < ?", oldest());
          return sql.update(
              "INSERT INTO stagings VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
              staging.location(),
              staging.branch().value(),
              staging.schema().value(),
              staging.name(),
              staging.user(),
              Sql.micros(clock.instant()));
        });
  }

  /** A user's stagings under one name, newest first. */
  public List<Staging> find(BranchId branch, ObjectId schema, String name, String user) {
    return database
        .reader()
        .list(
            "SELECT location FROM stagings WHERE schema_id = ? AND name = ? AND branch_id = ? AND staged_by = ? AND created_at >= ? ORDER BY created_at DESC",
            row -> new Staging(row.getString(1), branch, schema, name, user),
            schema.value(),
            name,
            branch.value(),
            user,
            oldest());
  }

  /** The folders that may still become a table's. */
  public List<String> folders() {
    return database
        .reader()
        .list(
            "SELECT location FROM stagings WHERE created_at >= ?",
            row -> row.getString(1),
            oldest());
  }

  /** Uses a staging up. The commit is rejected if another did first. */
  public Attachment consuming(Staging staging) {
    return new Attachment() {
      @Override
      public Optional<Conflict> check(Sql sql) {
        return sql.number("SELECT count(*) FROM stagings WHERE location = ?", staging.location())
                > 0
            ? Optional.empty()
            : Optional.of(
                new Conflict.Aborted(
                    new TarnException(
                        ErrorCode.DUPLICATE_TABLE,
                        "%s already holds a table",
                        staging.location())));
      }

      @Override
      public void write(Sql sql, CommitId commit) {
        sql.update("DELETE FROM stagings WHERE location = ?", staging.location());
      }
    };
  }

  private long oldest() {
    return Sql.micros(clock.instant().minus(LIFETIME));
  }
}
