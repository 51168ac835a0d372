package dev.tarn.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.cli.Tarn.Running;
import dev.tarn.testing.Patience;
import dev.tarn.testing.Postgres;
import dev.tarn.testing.Programs;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.StringJoiner;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A real server mirrors pgbench's tables, and is killed again and again while pgbench runs. */
class MirrorKillsTest {
  private static final String PASSWORD = "open sesame";
  private static final int SCALE = 2;

  /** pgbench adds the same amount to one row of each, in one transaction. */
  private static final Map<String, String> BALANCES =
      Map.of(
          "pgbench_accounts",
          "abalance",
          "pgbench_tellers",
          "tbalance",
          "pgbench_branches",
          "bbalance",
          "pgbench_history",
          "delta");

  @TempDir Path folder;
  private final Random random = new Random(7);
  private Postgres postgres;
  private Process pgbench;
  private Running server;

  /** What one table holds. One that is not there yet holds nothing. */
  private record Total(long rows, long balance) {}

  @AfterEach
  void stopAll() throws IOException {
    if (pgbench != null) {
      pgbench.destroyForcibly().onExit().join();
    }
    if (server != null) {
      server.close();
    }
    if (postgres != null) {
      postgres.close();
    }
  }

  @Test
  void balancesAgreeAtEveryCommitThoughTarnIsKilledAndTheSourceRestarts() throws Exception {
    mirror(1, 1);
  }

  @Test
  @Tag("long")
  void alsoAfterTwentyKills() throws Exception {
    mirror(3, 17);
  }

  private void mirror(int killsWhileCopying, int killsWhileStreaming) throws Exception {
    postgres = Postgres.startLogical();
    assertThat(pgbench("-i", "-q", "-s", String.valueOf(SCALE)).waitFor()).isZero();
    try (Connection source = postgres.connect()) {
      execute(source, "ALTER TABLE pgbench_history REPLICA IDENTITY FULL");
      execute(source, "CREATE USER tarn SUPERUSER PASSWORD '" + Postgres.PASSWORD + "'");
    }
    startLoad();
    serve();
    try (Connection lake = connect()) {
      execute(
          lake,
          "CREATE CATALOG bank USING postgres WITH (url = 'postgresql://127.0.0.1:%d/postgres', user = 'tarn', password = '%s')"
              .formatted(postgres.port(), Postgres.PASSWORD));
      execute(
          lake,
          "CREATE MIRROR m FROM bank TABLES IN SCHEMA public INTO silver WITH (history = 'bronze')");
    }

    for (int kill = 0; kill < killsWhileCopying; kill++) {
      awaitCopy();
      killAndServe();
    }
    for (int kill = 0; kill < killsWhileStreaming; kill++) {
      awaitProgress();
      if (kill % 5 == 0) {
        restartSource(kill % 10 == 5);
        awaitProgress();
      }
      // At any point of the second between two commits.
      Thread.sleep(random.nextInt(1200));
      killAndServe();
    }
    awaitProgress();
    pgbench.destroyForcibly().waitFor();

    try (Connection lake = connect();
        Connection source = postgres.connect()) {
      Patience.eventually(
          () ->
              assertThat(total(lake, "pgbench_history", "")).isEqualTo(historyOnceAtRest(source)));
      for (String table : BALANCES.keySet()) {
        List<String> expected = rows(source, "SELECT * FROM " + table);
        assertThat(rows(lake, "SELECT * FROM silver." + table).equals(expected))
            .as("%s equals its source", table)
            .isTrue();
      }
      assertThat(statesAtAllCommits(lake)).hasSizeGreaterThan(killsWhileStreaming + 1);
      assertThat(rows(lake, "SELECT count(*) FROM bronze.pgbench_history"))
          .isEqualTo(rows(source, "SELECT count(*) FROM pgbench_history"));
      execute(lake, "DROP MIRROR m");
      Patience.eventually(
          () -> assertThat(rows(source, "SELECT slot_name FROM pg_replication_slots")).isEmpty());
    }
    assertQuiet(server.terminate());
  }

  private Process pgbench(String... options) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(
                Programs.postgres("pgbench").toString(),
                "-h",
                "127.0.0.1",
                "-p",
                String.valueOf(postgres.port()),
                "-U",
                "postgres"));
    command.addAll(List.of(options));
    command.add("postgres");
    return new ProcessBuilder(command)
        .redirectErrorStream(true)
        .redirectOutput(ProcessBuilder.Redirect.DISCARD)
        .start();
  }

  private void startLoad() throws IOException {
    pgbench = pgbench("--no-vacuum", "--client=3", "--rate=100", "--time=3600");
  }

  private void restartSource(boolean crash) throws Exception {
    if (crash) {
      postgres.crash();
    } else {
      postgres.stop();
    }
    pgbench.destroyForcibly().waitFor();
    postgres.resume();
    startLoad();
  }

  private void serve() {
    server =
        Tarn.in(folder)
            .with("TARN_ADMIN_PASSWORD", PASSWORD)
            .start("serve", "--pg-port", "0", "--http-port", "0", "--takeover-seconds", "1");
  }

  private void killAndServe() {
    server.process().destroyForcibly();
    assertQuiet(server.finish());
    server.close();
    serve();
  }

  private static void assertQuiet(Tarn.Outcome outcome) {
    assertThat(outcome.out() + outcome.err())
        .doesNotContain("s3cret", "io.debezium", "internal error");
  }

  /** Returns while the largest table is being copied, unless that was over too soon to be seen. */
  private void awaitCopy() throws Exception {
    try (Connection source = postgres.connect()) {
      String since = rows(source, "SELECT now()").get(0);
      String underWay =
          "SELECT pid FROM pg_stat_activity WHERE backend_start > '"
              + since
              + "' AND (query LIKE 'COPY %pgbench_accounts%' OR query LIKE 'START_REPLICATION%')";
      Instant deadline = Instant.now().plus(Tarn.PATIENCE);
      while (rows(source, underWay).isEmpty()) {
        assertThat(Instant.now()).isBefore(deadline);
        Thread.sleep(5);
      }
    }
  }

  /** Waits until the lake has transactions that the source has yet to commit. */
  private void awaitProgress() throws Exception {
    try (Connection lake = connect();
        Connection source = postgres.connect()) {
      long now = Long.parseLong(rows(source, "SELECT count(*) FROM pgbench_history").get(0));
      Patience.eventually(
          () ->
              assertThat(total(lake, "pgbench_history", "").rows())
                  .as(
                      "rows of a mirror with %s",
                      rows(lake, "SELECT state, error FROM sys.mirrors"))
                  .isGreaterThan(now));
    }
  }

  private static Total historyOnceAtRest(Connection source) throws SQLException {
    assertThat(rows(source, "SELECT pid FROM pg_stat_activity WHERE application_name = 'pgbench'"))
        .isEmpty();
    return total(source, "SELECT count(*), sum(delta) FROM pgbench_history");
  }

  /** Checks each commit, and returns the different totals of the history that they show. */
  private static Set<Total> statesAtAllCommits(Connection lake) throws SQLException {
    Set<Total> states = new HashSet<>();
    long transactions = 0;
    for (long commit :
        rows(lake, "SELECT commit_id FROM sys.commits WHERE branch = 'main'").stream()
            .map(Long::valueOf)
            .sorted()
            .toList()) {
      Map<String, Total> totals = new HashMap<>();
      for (String table : BALANCES.keySet()) {
        totals.put(table, total(lake, table, " AT (VERSION => " + commit + ")"));
      }
      Total history = totals.get("pgbench_history");
      long present = totals.values().stream().anyMatch(total -> total.rows() > 0) ? SCALE : 0;
      assertThat(totals)
          .as("commit %d", commit)
          .isEqualTo(
              Map.of(
                  "pgbench_accounts", new Total(present * 100_000, history.balance()),
                  "pgbench_tellers", new Total(present * 10, history.balance()),
                  "pgbench_branches", new Total(present, history.balance()),
                  "pgbench_history", history));
      assertThat(history.rows())
          .as("transactions at commit %d", commit)
          .isGreaterThanOrEqualTo(transactions);
      transactions = history.rows();
      states.add(history);
    }
    return states;
  }

  private static Total total(Connection lake, String table, String when) throws SQLException {
    try {
      return total(
          lake,
          "SELECT count(*), sum(%s) FROM silver.%s%s".formatted(BALANCES.get(table), table, when));
    } catch (SQLException failure) {
      if (Set.of("42P01", "3F000").contains(failure.getSQLState())) {
        return new Total(0, 0);
      }
      throw failure;
    }
  }

  private static Total total(Connection connection, String query) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery(query)) {
      row.next();
      return new Total(row.getLong(1), row.getLong(2));
    }
  }

  /** Sorted, and each with its values joined. */
  private static List<String> rows(Connection connection, String query) throws SQLException {
    List<String> all = new ArrayList<>();
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(query)) {
      int width = rows.getMetaData().getColumnCount();
      while (rows.next()) {
        StringJoiner row = new StringJoiner("|");
        for (int column = 1; column <= width; column++) {
          row.add(rows.getString(column));
        }
        all.add(row.toString());
      }
    }
    Collections.sort(all);
    return all;
  }

  private Connection connect() throws SQLException {
    return DriverManager.getConnection(
        "jdbc:postgresql://" + server.await("postgresql://admin@(\\S+) "), "admin", PASSWORD);
  }

  private static void execute(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }
}
