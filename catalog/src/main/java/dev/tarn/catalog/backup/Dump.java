package dev.tarn.catalog.backup;

import dev.tarn.catalog.Database;
import dev.tarn.catalog.Migrations;
import dev.tarn.catalog.Sql;
import dev.tarn.catalog.retention.Pin;
import java.io.IOException;
import java.io.OutputStream;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.OptionalLong;
import java.util.Set;

/** One consistent view of the metadata database, which holds no lock that a commit needs. */
public final class Dump implements AutoCloseable {
  /** What only running nodes mean anything by, and what describes files that no backup keeps. */
  private static final Set<String> PASSING =
      Set.of(
          "readers",
          "leases",
          "turns",
          "writes",
          "jobs",
          "job_reads",
          "visits",
          "projections",
          "suspensions");

  private static final Set<String> LARGE_ROWS = Set.of("documents", "tails", "receipts");

  private final Bulk view;
  private final Header header;

  Dump(Database database, String id, Instant time) {
    view = new Bulk(database.store());
    try {
      boolean unused =
          view.call(
              connection -> {
                connection.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
                connection.setAutoCommit(false);
                return true;
              });
      header =
          new Header(
              Migrations.FORMAT_VERSION,
              view.first("SELECT id FROM lake", row -> row.getString(1)).orElseThrow(),
              id,
              time,
              view.number("SELECT last_commit FROM counter"),
              view.first("SELECT fingerprint FROM data_key", row -> row.getString(1)));
    } catch (RuntimeException failure) {
      view.close();
      throw failure;
    }
  }

  public Header header() {
    return header;
  }

  Sql sql() {
    return view;
  }

  /**
   * Writes the backup, and closes the file.
   *
   * @param purge one whose last step this is, and which the backup shows as finished
   * @param pace is called after each row, and may sleep or throw
   */
  public void writeTo(OutputStream file, OptionalLong purge, Runnable pace) {
    boolean unused =
        view.call(
            connection -> {
              BackupWriter writer = new BackupWriter(file, header);
              for (String table : Migrations.tables(header.formatVersion())) {
                if (!PASSING.contains(table)) {
                  try (Statement statement = connection.createStatement()) {
                    statement.setFetchSize(LARGE_ROWS.contains(table) ? 32 : 256);
                    copy(statement.executeQuery(queryOf(table, purge)), table, writer, pace);
                  }
                }
              }
              writer.end();
              return true;
            });
  }

  private String queryOf(String table, OptionalLong purge) {
    // Backups in files outlast a restore, which replaces those in the warehouse. A purge ends all.
    String lasting =
        "FROM backups b WHERE "
            + (purge.isPresent() ? "1 = 0" : "b.file IS NOT NULL AND b.size_bytes IS NOT NULL");
    if (table.equals("backups")) {
      return "SELECT * " + lasting;
    } else if (table.equals("backup_holds")) {
      return "SELECT * FROM backup_holds WHERE backup_id IN (SELECT b.id " + lasting + ")";
    } else if (table.equals("pins")) {
      return "SELECT * FROM pins WHERE kind <> '"
          + Pin.BACKUP
          + "' OR EXISTS (SELECT 1 "
          + lasting
          + " AND pins.name LIKE b.id || '/%')";
    }
    return table.equals("purges") && purge.isPresent()
        ?
"""
SELECT * FROM purges WHERE id <> %1$d UNION ALL
SELECT id, requested_by, table_ids, table_names, NULL, time_zone, row_count, started_at, %2$d FROM purges WHERE id = %1$d
"""
            .formatted(purge.getAsLong(), Sql.micros(header.time()))
        : "SELECT * FROM " + table;
  }

  private static void copy(ResultSet rows, String table, BackupWriter writer, Runnable pace)
      throws SQLException, IOException {
    int columns = rows.getMetaData().getColumnCount();
    writer.table(table, columns);
    while (rows.next()) {
      writer.row();
      for (int column = 1; column <= columns; column++) {
        writer.value(rows.getObject(column));
      }
      pace.run();
    }
  }

  @Override
  public void close() {
    view.close();
  }
}
