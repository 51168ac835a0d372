package dev.tarn.engine.property;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.common.TarnException;
import dev.tarn.engine.Lake;
import dev.tarn.engine.LakeOptions;
import dev.tarn.engine.Storing;
import dev.tarn.engine.TestSession;
import dev.tarn.engine.storage.Buckets;
import dev.tarn.testing.Postgres;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.function.Consumer;

/** Tarn and PostgreSQL side by side. It keeps what it played as a script for {@code ScriptTest}. */
final class Twins implements AutoCloseable {
  private final long seed;
  private final Postgres postgres;
  private final Lake lake;
  private final Storing storing;
  private final Consumer<Lake> afterEachStatement;
  private final Map<String, Connection> oracles = new HashMap<>();
  private final Map<String, TestSession> sessions = new HashMap<>();
  private final StringBuilder script = new StringBuilder();

  /** How a statement ended: its rows in sorted order and their count, or else a SQLSTATE. */
  record Outcome(List<String> rows, long count, String state, String message) {
    static Outcome failure(String state, String message) {
      return new Outcome(List.of(), 0, state, message);
    }

    boolean failed() {
      return !state.isEmpty();
    }

    boolean matches(Outcome other) {
      return failed() ? other.state.startsWith(state.substring(0, 2)) : equals(other);
    }
  }

  Twins(long seed, Postgres postgres, LakeOptions options, Storing storing) throws SQLException {
    this.seed = seed;
    this.postgres = postgres;
    this.lake = Lake.open(storing.applyTo(options));
    this.storing = storing;
    this.afterEachStatement = storing.afterEachStatement();
    assertThat(onPostgres("", "DROP SCHEMA public CASCADE; CREATE SCHEMA public").state())
        .isEmpty();
  }

  Outcome both(String connection, String sql) throws SQLException {
    return both(connection, sql, "");
  }

  /** Plays a statement on both, with a clause at its end that only Tarn knows. */
  Outcome both(String connection, String sql, String tarnOnly) throws SQLException {
    Outcome expected = onPostgres(connection, sql);
    expect(connection, sql + tarnOnly, expected);
    return expected;
  }

  /** Plays a statement on Tarn alone, and fails unless it ends so. */
  void expect(String connection, String sql, Outcome expected) {
    Outcome actual = onTarn(connection, sql);
    if (expected.failed()) {
      script.append("ERROR ").append(expected.state(), 0, 2).append('\n');
    } else if (!expected.matches(actual)) {
      expected.rows().forEach(row -> script.append(row).append('\n'));
    }
    if (!expected.matches(actual)) {
      throw failure(sql + "\nexpected " + expected + "\nbut got  " + actual);
    }
  }

  /** Plays a statement on Tarn alone, and fails unless it succeeds. */
  void succeed(String connection, String sql) {
    Outcome outcome = onTarn(connection, sql);
    if (outcome.failed()) {
      throw failure(sql + " gave " + outcome);
    }
  }

  private AssertionError failure(String difference) {
    return new AssertionError(
        "seed "
            + seed
            + " (replay with -Dseed="
            + seed
            + "), storing "
            + storing
            + ": "
            + difference
            + "\n\nAs a script:\n"
            + script);
  }

  private Outcome onTarn(String connection, String sql) {
    Buckets.clearCache(lake);
    script.append(connection).append("> ").append(sql).append('\n');
    try {
      TestSession.Answer answer =
          sessions.computeIfAbsent(connection, unused -> new TestSession(lake)).run(sql);
      String last = answer.tag().substring(answer.tag().lastIndexOf(' ') + 1);
      return new Outcome(
          answer.rows().stream().sorted().toList(),
          last.matches("\\d+") ? Long.parseLong(last) : 0,
          "",
          "");
    } catch (TarnException failure) {
      return Outcome.failure(failure.code().sqlState(), failure.getMessage());
    } finally {
      afterEachStatement.accept(lake);
    }
  }

  Outcome onPostgres(String connection, String sql) throws SQLException {
    if (!oracles.containsKey(connection)) {
      oracles.put(
          connection, DriverManager.getConnection(postgres.jdbcUrl() + "&preferQueryMode=simple"));
      onPostgres(connection, "SET TIME ZONE 'UTC'; SET lock_timeout = '10s'");
    }
    try (Statement statement = oracles.get(connection).createStatement()) {
      statement.setEscapeProcessing(false);
      if (!statement.execute(sql)) {
        return new Outcome(List.of(), statement.getUpdateCount(), "", "");
      }
      List<String> rows = read(statement.getResultSet());
      return new Outcome(rows.stream().sorted().toList(), rows.size(), "", "");
    } catch (SQLException failure) {
      return Outcome.failure(failure.getSQLState(), failure.getMessage());
    }
  }

  private static List<String> read(ResultSet result) throws SQLException {
    List<String> rows = new ArrayList<>();
    while (result.next()) {
      StringJoiner row = new StringJoiner("|");
      for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
        row.add(Objects.requireNonNullElse(result.getString(i), "NULL"));
      }
      rows.add(row.toString());
    }
    return rows;
  }

  List<String> problems() {
    return lake.check().problems();
  }

  @Override
  public void close() throws SQLException {
    sessions.values().forEach(TestSession::close);
    lake.close();
    for (Connection oracle : oracles.values()) {
      oracle.close();
    }
  }
}
