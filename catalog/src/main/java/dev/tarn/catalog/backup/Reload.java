package dev.tarn.catalog.backup;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.Database;
import dev.tarn.catalog.Migrations;
import dev.tarn.catalog.Sql;
import dev.tarn.catalog.access.Role;
import dev.tarn.catalog.retention.Horizon;
import java.io.IOException;
import java.io.InputStream;
import java.sql.PreparedStatement;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Fills a metadata database in one transaction, so that a failure leaves it as it was. */
public final class Reload implements AutoCloseable {
  private static final int BATCH_ROWS = 500;
  private static final int BATCH_BYTES = 4 << 20;

  private final Database database;
  private final Bulk sql;
  private final Instant now;

  /** It drops the lake that the database holds, if it has one. */
  public Reload(Database database, Instant now) {
    this.database = database;
    this.now = now;
    boolean holdsLake = Catalog.existsIn(database);
    sql = new Bulk(database.store());
    try {
      database.store().begin().forEach(sql::run);
      if (holdsLake) {
        Migrations.tables(Migrations.FORMAT_VERSION)
            .forEach(table -> sql.run("DROP TABLE IF EXISTS " + table));
      }
    } catch (RuntimeException failure) {
      sql.close();
      throw failure;
    }
  }

  /** The id of the lake in a database, if it holds one. */
  public static Optional<String> lakeIn(Database database) {
    return Catalog.existsIn(database)
        ? database.reader().first("SELECT id FROM lake", row -> row.getString(1))
        : Optional.empty();
  }

  /**
   * When a node last told a database that it is running, if one has not said that it has stopped.
   */
  public static Optional<Instant> lastSignOfLife(Database database) {
    return database
        .reader()
        .list("SELECT renewed_at FROM readers", row -> Sql.instant(row.getLong(1)))
        .stream()
        .max(Comparator.naturalOrder());
  }

  public void mark() {
    sql.run("SAVEPOINT reload");
  }

  public void backToMark() {
    sql.run("ROLLBACK TO SAVEPOINT reload");
  }

  /** Takes in a backup that {@link BackupReader#verify} has passed. */
  public void from(InputStream file, String name, Header header) throws IOException {
    define(header.formatVersion());
    List<String> tables = Migrations.tables(header.formatVersion());
    tables.forEach(table -> sql.run("DELETE FROM " + table));
    Rows rows = new Rows(Set.copyOf(tables), name);
    if (!BackupReader.read(file, name, rows).equals(header)) {
      throw BackupReader.damaged(name, "it has changed while it was read");
    }
    rows.flush();
    for (int next = header.formatVersion() + 1; next <= Migrations.FORMAT_VERSION; next++) {
      run(next);
    }
    sql.update("UPDATE lake SET format_version = ?", Migrations.FORMAT_VERSION);
    Succession.afterRestore(
        sql,
        new Succession.Restored(new CommitId(header.commit()), header.time()),
        now,
        "the lake was restored from backup " + header.id());
  }

  /** Founds a lake without tables under the id of one that was lost. */
  public void empty(String lakeId) {
    define(Migrations.FORMAT_VERSION);
    Migrations.found(sql, lakeId, Sql.micros(now), Role.FOUNDER);
    sql.update("UPDATE lake SET format_version = ?", Migrations.FORMAT_VERSION);
    Succession.afterRestore(
        sql,
        new Succession.Restored(new CommitId(1), Instant.EPOCH),
        now,
        "the lake was rebuilt from its warehouse");
  }

  private void define(int version) {
    IntStream.rangeClosed(1, version).forEach(this::run);
  }

  private void run(int version) {
    List<String> statements = Migrations.statements(version);
    Migrations.requireFreeNames(database, sql, statements);
    statements.forEach(statement -> sql.run(database.store().adapt(statement)));
  }

  /** Keeps the backup's own files, so that the restore can be done again. */
  public void keep(Backup backup) {
    Backups.keep(sql, backup);
  }

  /** Of the earlier backups in files, lets go of those that have ended since this one. */
  public void forgetBackups(Predicate<String> ended) {
    sql.list("SELECT id FROM backups", row -> row.getString(1)).stream()
        .filter(ended)
        .forEach(id -> Backups.forget(sql, id));
  }

  /** Expires the history whose files clean-up has deleted since the backup. */
  public void expire(List<Horizon.Row> later) {
    Horizon.catchUp(sql, later);
  }

  /** For a lake whose master key is lost. What was sealed with it cannot be opened any more. */
  public void forgetKey() {
    sql.run("DELETE FROM data_key");
  }

  public void commit() {
    sql.run("COMMIT");
  }

  @Override
  public void close() {
    sql.close();
  }

  /** Inserts in batches. */
  private final class Rows implements BackupReader.Sink {
    private final Set<String> tables;
    private final String backup;
    private final List<List<@Nullable Object>> waiting = new ArrayList<>();
    private String insert = "";
    private long bytes;

    Rows(Set<String> tables, String backup) {
      this.tables = tables;
      this.backup = backup;
    }

    @Override
    public void table(String name, int columns) {
      flush();
      if (!tables.contains(name) || columns < 1 || columns > Byte.MAX_VALUE) {
        throw BackupReader.damaged(backup, "it holds a table that its format does not have");
      }
      insert =
          "INSERT INTO "
              + name
              + " VALUES ("
              + String.join(", ", Collections.nCopies(columns, "?"))
              + ")";
    }

    @Override
    public void row(List<@Nullable Object> values) {
      waiting.add(values);
      for (Object value : values) {
        bytes +=
            value instanceof byte[] content
                ? content.length
                : value instanceof String text ? text.length() : 0;
      }
      if (waiting.size() >= BATCH_ROWS || bytes >= BATCH_BYTES) {
        flush();
      }
    }

    void flush() {
      if (!waiting.isEmpty()) {
        int[] unused =
            sql.call(
                connection -> {
                  try (PreparedStatement statement = connection.prepareStatement(insert)) {
                    for (List<@Nullable Object> values : waiting) {
                      Bulk.bound(statement, values).addBatch();
                    }
                    return statement.executeBatch();
                  }
                });
      }
      waiting.clear();
      bytes = 0;
    }
  }
}
