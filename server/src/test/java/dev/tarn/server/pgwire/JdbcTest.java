package dev.tarn.server.pgwire;

import static dev.tarn.server.TestServer.assertFails;
import static dev.tarn.server.TestServer.run;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.common.Quoting;
import dev.tarn.server.TestServer;
import java.io.StringReader;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyManager;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

class JdbcTest {
  @RegisterExtension static final TestServer SERVER = new TestServer();

  /** pgJDBC names a statement at its fifth run, and turns to binary at the sixth. */
  private static final int PAST_THE_SWITCH = 7;

  private Connection connection;

  @BeforeEach
  void connect() throws SQLException {
    connection = SERVER.connect();
    run(connection, "DROP TABLE IF EXISTS t");
  }

  @AfterEach
  void disconnect() throws SQLException {
    connection.close();
  }

  @Test
  void valuesComeBackAsTheyWentBeforeAndAfterTheSwitchToBinary() throws SQLException {
    Map<String, Object> values = new LinkedHashMap<>();
    values.put("boolean", true);
    values.put("integer", Integer.MIN_VALUE);
    values.put("bigint", Long.MAX_VALUE);
    values.put("real", 0.1f);
    values.put("double precision", -1e-300);
    values.put("numeric(38,10)", new BigDecimal("-1234567890123456789012345678.0123456789"));
    values.put("text", "it's 日本語 🙂 \\");
    values.put("date", LocalDate.of(1, 1, 1));
    values.put("time", LocalTime.of(23, 59, 59, 999_999_000));
    values.put("timestamp", LocalDateTime.of(1969, 12, 31, 23, 59, 59, 500_000_000));
    values.put("timestamptz", OffsetDateTime.of(2026, 3, 29, 0, 30, 0, 0, ZoneOffset.UTC));
    values.put("uuid", UUID.fromString("a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"));
    values.put("bytea", new byte[] {0, -1, 16});
    values.put("integer[]", new Integer[] {1, null, 3});
    values.put("text[]", new String[] {"a \"b\"", "NULL", ""});
    String columns =
        values.keySet().stream()
            .map(type -> Quoting.identifier(type) + " " + type)
            .collect(joining(", "));
    run(connection, "CREATE TABLE t (" + columns + ")");
    run(connection, "SET TIME ZONE 'Asia/Kolkata'");
    Object[] row = values.values().toArray();
    try (PreparedStatement insert =
            connection.prepareStatement(
                "INSERT INTO t VALUES (?" + ", ?".repeat(row.length - 1) + ") RETURNING *");
        PreparedStatement select =
            connection.prepareStatement("SELECT * FROM t WHERE \"uuid\" = ?")) {
      for (int round = 0; round < PAST_THE_SWITCH; round++) {
        for (int i = 0; i < row.length; i++) {
          insert.setObject(i + 1, row[i]);
        }
        select.setObject(1, values.get("uuid"));
        assertThat(firstRow(insert, row)).isEqualTo(row);
        assertThat(firstRow(select, row)).isEqualTo(row);
      }
    }
  }

  private static Object[] firstRow(PreparedStatement statement, Object[] like) throws SQLException {
    try (ResultSet rows = statement.executeQuery()) {
      assertThat(rows.next()).isTrue();
      Object[] row = new Object[like.length];
      for (int i = 0; i < row.length; i++) {
        if (like[i] instanceof Object[]) {
          row[i] = rows.getArray(i + 1).getArray();
        } else if (like[i] instanceof String) {
          row[i] = rows.getString(i + 1);
        } else {
          row[i] =
              like[i] instanceof byte[]
                  ? rows.getBytes(i + 1)
                  : rows.getObject(i + 1, like[i].getClass());
        }
      }
      return row;
    }
  }

  @Test
  void typesThatPostgresqlLacksReadTheSameOnEveryRun() throws SQLException {
    String query =
        "SELECT {'a': 1}, MAP {'k': [1]}, 'x'::variant, (1, 'a b'), 255::utinyint, timetz '10:00:00+00'";
    try (PreparedStatement select = connection.prepareStatement(query)) {
      for (int round = 0; round < PAST_THE_SWITCH; round++) {
        assertThat(firstRow(select, new Object[] {"", "", "", "", (short) 0, OffsetTime.MIN}))
            .containsExactly(
                "{\"a\":1}",
                "{\"k\":[1]}",
                "\"x\"",
                "(1,\"a b\")",
                (short) 255,
                OffsetTime.parse("10:00Z"));
      }
    }
  }

  @Test
  void aPreparedStatementOutlivesAChangeOfItsTableAndWritesOnce() throws SQLException {
    run(connection, "CREATE TABLE t (n integer)");
    try (PreparedStatement insert =
            connection.prepareStatement("INSERT INTO t VALUES (1) RETURNING n");
        PreparedStatement select = connection.prepareStatement("SELECT n FROM t")) {
      for (int round = 0; round <= PAST_THE_SWITCH; round++) {
        if (round == PAST_THE_SWITCH) {
          run(connection, "ALTER TABLE t ALTER COLUMN n TYPE bigint");
        }
        Object[] one = round == PAST_THE_SWITCH ? new Object[] {1L} : new Object[] {1};
        assertThat(firstRow(insert, one)).isEqualTo(one);
        assertThat(firstRow(select, one)).isEqualTo(one);
      }
    }
    assertThat(run(connection, "SELECT count(*) FROM t"))
        .containsExactly("" + (PAST_THE_SWITCH + 1));
  }

  @Test
  void aBatchIsAllOrNothing() throws SQLException {
    run(connection, "CREATE TABLE t (n integer NOT NULL)");
    try (PreparedStatement insert = connection.prepareStatement("INSERT INTO t VALUES (?)")) {
      for (int n = 1; n <= 20; n++) {
        insert.setInt(1, n);
        insert.addBatch();
      }
      assertThat(insert.executeBatch()).hasSize(20).containsOnly(1);
      insert.addBatch();
      insert.setNull(1, java.sql.Types.INTEGER);
      insert.addBatch();
      assertThat((Throwable) assertFails("23502", insert::executeBatch))
          .isInstanceOf(BatchUpdateException.class);
    }
    assertThat(run(connection, "SELECT sum(n) FROM t")).containsExactly("210");
  }

  @Test
  void aRecipientFetchesNoMoreOnceItsShareIsRevoked() throws SQLException {
    run(
        connection,
        "CREATE TABLE offered AS FROM range(10); CREATE SHARE s; ALTER SHARE s ADD TABLE offered;"
            + "CREATE RECIPIENT acme PASSWORD 'secret'; GRANT SHARE s TO acme");
    try (Connection acme = SERVER.connect("user=acme", "password=secret");
        Statement statement = acme.createStatement()) {
      acme.setAutoCommit(false);
      statement.setFetchSize(1);
      ResultSet rows = statement.executeQuery("SELECT * FROM s.offered");
      assertThat(rows.next()).isTrue();
      assertThat(rows.next()).isTrue();
      run(connection, "REVOKE SHARE s FROM acme");
      assertThatThrownBy(rows::next).hasMessageContaining("your shares have changed");
    }
  }

  @Test
  void aResultTooLargeToHoldIsFetchedInParts() throws SQLException {
    connection.setAutoCommit(false);
    try (Statement statement = connection.createStatement()) {
      statement.setFetchSize(5000);
      ResultSet rows = statement.executeQuery("SELECT * FROM range(1000000000000)");
      for (long expected = 0; expected < 30_000; expected++) {
        assertThat(rows.next()).isTrue();
        assertThat(rows.getLong(1)).isEqualTo(expected);
        if (expected == 12_000) {
          assertThat(run(connection, "SELECT 'meanwhile'")).containsExactly("meanwhile");
        }
      }
    }
    connection.commit();
  }

  @Test
  void anErrorLateInAResultSpoilsTheTransaction() throws SQLException {
    connection.setAutoCommit(false);
    assertFails("22012", () -> run(connection, "SELECT 1 / (i - 900000) FROM range(1000000) r(i)"));
    assertFails("25P02", () -> run(connection, "SELECT 1"));
    connection.rollback();
    assertThat(run(connection, "SELECT 1")).containsExactly("1");
  }

  @Test
  void anErrorsPositionCountsCharacters() {
    SQLException failure = assertFails("42P01", () -> run(connection, "SELECT '🙂é' FROM missing"));
    ServerErrorMessage error = ((PSQLException) failure).getServerErrorMessage();
    assertThat(error.getPosition()).isEqualTo("SELECT 'xx' FROM ".length() + 1);
  }

  @Test
  void aNoticeBecomesAWarning() throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute("DROP TABLE IF EXISTS missing");
      assertThat(statement.getWarnings().getMessage()).contains("missing");
    }
  }

  @Test
  void copyCarriesRowsBothWays() throws Exception {
    run(connection, "CREATE TABLE t (n integer, s text)");
    String csv =
        IntStream.range(0, 20_000).mapToObj(n -> n + ",\"a,\n" + n + "\"\n").collect(joining());
    CopyManager copy = connection.unwrap(PGConnection.class).getCopyAPI();
    assertThat(copy.copyIn("COPY t FROM STDIN (FORMAT csv)", new StringReader(csv)))
        .isEqualTo(20_000);
    StringWriter back = new StringWriter();
    assertThat(copy.copyOut("COPY (SELECT * FROM t ORDER BY n) TO STDOUT (FORMAT csv)", back))
        .isEqualTo(20_000);
    assertThat(back.toString()).isEqualTo(csv);
  }

  @Test
  void sixteenClientsThatEachAddOneFiftyTimesReach800() throws Exception {
    run(connection, "CREATE TABLE t (id integer, n integer)");
    run(connection, "INSERT INTO t VALUES (1, 0)");
    List<Callable<Integer>> clients = new ArrayList<>();
    for (int i = 0; i < 16; i++) {
      String mode = i % 2 == 0 ? "simple" : "extended";
      clients.add(() -> increment(mode, 50));
    }
    ExecutorService threads = Executors.newFixedThreadPool(clients.size());
    try {
      for (Future<Integer> updated : threads.invokeAll(clients)) {
        assertThat(updated.get()).isEqualTo(50);
      }
    } finally {
      threads.shutdownNow();
    }
    assertThat(run(connection, "SELECT n FROM t")).containsExactly("800");
  }

  private static int increment(String queryMode, int times) throws SQLException {
    try (Connection client = SERVER.connect("preferQueryMode=" + queryMode);
        PreparedStatement update = client.prepareStatement("UPDATE t SET n = n + 1 WHERE id = 1")) {
      int updated = 0;
      for (int i = 0; i < times; i++) {
        updated += update.executeUpdate();
      }
      return updated;
    }
  }
}
