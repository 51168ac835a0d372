package dev.tarn.bench;

import java.io.IOException;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;

/** Several connections that insert into one table, of Tarn or of PostgreSQL, a row at a time. */
final class Inserts implements AutoCloseable {
  static final int WRITERS = 8;
  static final String COLUMNS =
      "(id bigint NOT NULL, at timestamptz, amount numeric(12,2), note text)";

  private static final OffsetDateTime START = OffsetDateTime.parse("2026-01-01T00:00Z");

  private final String table;
  private final List<Writer> writers = new ArrayList<>();
  private final AtomicLong rows = new AtomicLong();

  private record Writer(Database database, PreparedStatement insert) {}

  /** Creates the table. */
  Inserts(String url, Properties login, String table) throws SQLException {
    this.table = table;
    while (writers.size() < WRITERS) {
      Connection connection = DriverManager.getConnection(url, login);
      writers.add(
          new Writer(
              new Database(connection),
              connection.prepareStatement("INSERT INTO " + table + " VALUES (?, ?, ?, ?)")));
    }
    first().execute("CREATE TABLE " + table + " " + COLUMNS);
  }

  private Database first() {
    return writers.get(0).database();
  }

  /** Inserts a row with a prepared statement. */
  Duration prepared() throws IOException, SQLException {
    return Race.time(() -> insert(writers.get(0).insert()));
  }

  /** Inserts a row with a statement that the server has never seen. */
  Duration literal() throws IOException, SQLException {
    long id = rows.getAndIncrement();
    String sql =
        Finding.format(
            "INSERT INTO %s VALUES (%d, '%s', %s, 'row %d')",
            table, id, START.plusSeconds(id), amount(id), id);
    return Race.time(() -> first().execute(sql));
  }

  private void insert(PreparedStatement insert) throws SQLException {
    long id = rows.getAndIncrement();
    insert.setLong(1, id);
    insert.setObject(2, START.plusSeconds(id));
    insert.setBigDecimal(3, amount(id));
    insert.setString(4, "row " + id);
    insert.executeUpdate();
  }

  private static BigDecimal amount(long id) {
    return BigDecimal.valueOf(id, 2);
  }

  /** Has every connection insert so many rows, all at once. Any failure ends the benchmark. */
  Duration together(long each) throws IOException, SQLException {
    List<Callable<Writer>> tasks = new ArrayList<>();
    for (Writer writer : writers) {
      tasks.add(
          () -> {
            for (long i = 0; i < each; i++) {
              insert(writer.insert());
            }
            return writer;
          });
    }
    return Race.time(() -> Race.atOnce(tasks));
  }

  /** Gives the empty table the rows of another, in one statement. */
  void loadFrom(Inserts other) throws SQLException {
    rows.set(first().execute("INSERT INTO " + table + " SELECT * FROM " + other.table));
  }

  /** Reads every row, and throws unless they are those that were acknowledged. */
  Duration scan() throws IOException, SQLException {
    long count = rows.get();
    long sum = count * (count - 1) / 2;
    String sql = "SELECT count(note), sum(id), sum(amount) * 100, count(DISTINCT at) FROM " + table;
    List<Object> totals = new ArrayList<>();
    Duration taken = Race.time(() -> totals.addAll(first().query(sql).rows().get(0)));
    if (!totals.stream()
        .map(total -> ((Number) total).longValue())
        .toList()
        .equals(List.of(count, sum, sum, count))) {
      throw new IllegalStateException(
          table + " does not have the rows that were inserted: " + totals);
    }
    return taken;
  }

  @Override
  public void close() throws SQLException {
    for (Writer writer : writers) {
      writer.database().close();
    }
  }
}
