package dev.tarn.engine.audit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.catalog.retention.Timing;
import dev.tarn.common.SqlType;
import dev.tarn.common.TarnException;
import dev.tarn.duck.Rows;
import dev.tarn.engine.Lake;
import dev.tarn.engine.LakeOptions;
import dev.tarn.engine.Parameter;
import dev.tarn.engine.Statement;
import dev.tarn.engine.TestSession;
import dev.tarn.engine.Wiring;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TrailTest {
  @TempDir Path folder;
  private Lake lake;
  private TestSession admin;

  /** Without its threads, a node stores no record unless it must. */
  @BeforeEach
  void open() {
    Wiring still = Wiring.DIRECT.withTiming(Timing.DEFAULT.withoutHeartbeat());
    lake = Lake.open(LakeOptions.in(folder).withWiring(still));
    admin = new TestSession(lake);
    admin.run("CREATE TABLE t (n int); INSERT INTO t VALUES (1)");
  }

  @AfterEach
  void close() {
    admin.close();
    lake.close();
  }

  private static Statement statement(String sql) {
    return Statement.split(sql).get(0);
  }

  @Test
  void aRuleChangeIsOnDiskWithItsRecordWhileReadsStillWait() {
    admin.run("CREATE USER ana");
    admin.run("BEGIN; INSERT INTO t VALUES (2); GRANT SELECT ON t TO ana; COMMIT");
    lake.setPassword("ana", "hunter2");
    String commit = admin.value("SELECT current_commit()");

    try (Lake other = Lake.open(LakeOptions.in(folder));
        TestSession reader = new TestSession(other)) {
      assertThat(
              reader.rows(
                  "SELECT coalesce(sql, detail), outcome, commit_id FROM sys.audit WHERE event <> 'login'"))
          .containsExactly(
              "CREATE USER ana|committed|NULL",
              "GRANT SELECT ON t TO ana|committed|" + commit,
              "set the password|committed|NULL");
    }
  }

  @Test
  void aReadIsOnRecordBeforeItsRowsAreTaken() {
    try (TestSession slow = new TestSession(lake);
        Rows unread =
            slow.session().executeLast(statement("TABLE t"), List.of()).rows().orElseThrow()) {
      assertThat(admin.rows("SELECT objects FROM sys.audit WHERE sql = 'TABLE t'"))
          .containsExactly("{public.t}");
      assertThat(admin.rows("SELECT 1 FROM sys.queries WHERE sql = 'TABLE t'")).isEmpty();
      assertThat(unread.next()).isTrue();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "UPDATE k SET n = n",
        "DELETE FROM k",
        "INSERT INTO k VALUES (1, 2) ON CONFLICT (id) DO UPDATE SET n = k.n",
        "MERGE INTO k USING (SELECT 1 AS one) s ON id = one WHEN MATCHED THEN DELETE"
      })
  void aWriteThatReturnsRowsIsARead(String write) {
    admin.run("CREATE TABLE k (id int PRIMARY KEY, n int); INSERT INTO k VALUES (1, 1)");
    admin.run("BEGIN; " + write + " RETURNING n; ROLLBACK");

    assertThat(
            admin.rows(
                "SELECT sql FROM sys.audit WHERE event = 'read' AND 'public.k' = ANY (objects)"))
        .containsExactly(write + " RETURNING n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"SELECT upper($1)::int", "SELECT error($1)", "SELECT $1::regclass"})
  void noErrorInTheHistoryQuotesAParameter(String sql) {
    List<Parameter> values = List.of(new Parameter(SqlType.Simple.TEXT, "hunter2"));
    assertThatThrownBy(() -> admin.read(admin.session().executeLast(statement(sql), values)))
        .isInstanceOf(TarnException.class);

    assertThat(admin.rows("SELECT sql, error FROM sys.queries WHERE sqlstate IS NOT NULL"))
        .containsExactly(sql + "|NULL");
  }

  @Test
  void branchesTagsAndLocationsAreObjects() {
    List.of(
            "CREATE BRANCH IF NOT EXISTS dev",
            "GRANT USAGE ON BRANCH dev TO PUBLIC",
            "CREATE TAG 'v1'",
            "DROP TAG v1",
            "DROP LOCATION IF EXISTS inbox, outbox",
            "CREATE TABLE tag (n int)",
            "GRANT SELECT ON tag TO PUBLIC")
        .forEach(admin::run);

    assertThat(
            admin.rows("SELECT objects FROM sys.audit WHERE outcome IS NOT NULL ORDER BY event_id"))
        .endsWith(
            "{dev}", "{dev}", "{v1}", "{v1}", "{inbox,outbox}", "{public.tag}", "{public.tag}");
  }

  @Test
  void describingIsAReadOnlyWhereItShowsValues() {
    admin.session().describe(statement("TABLE t"), List.of());
    admin.session().describe(statement("PIVOT t ON n"), List.of());

    assertThat(admin.rows("SELECT sql, objects FROM sys.audit WHERE event = 'read'"))
        .containsExactly("PIVOT t ON n|{public.t}");
  }

  @Test
  void statementsThatLostARaceAndRanAgainAreRecordedBothTimes() {
    admin.session().execute(statement("UPDATE t SET n = n + 1"), List.of());
    try (TestSession rival = new TestSession(lake)) {
      rival.run("UPDATE t SET n = 10");
    }
    admin.session().sync();

    assertThat(admin.rows("SELECT outcome FROM sys.audit WHERE sql = 'UPDATE t SET n = n + 1'"))
        .containsExactly("rolled back", "committed");
  }

  @Test
  void filtersOnTimeAndUserReachTheDatabase() throws SQLException {
    try (Connection database =
            DriverManager.getConnection("jdbc:sqlite:" + folder.resolve("metadata.db"));
        java.sql.Statement insert = database.createStatement()) {
      insert.execute(
          "INSERT INTO audit_events (at, id, user_name, door, kind, allowed, objects) VALUES (1, 1, 'old', '', 'unreadable', 1, '')");
    }
    String writes = "SELECT count(*) FROM sys.audit WHERE event = 'write'";

    assertThat(admin.value(writes + " AND occurred_at > now() - interval '1 hour'")).isEqualTo("2");
    assertThat(admin.value(writes + " AND user_name = 'admin'")).isEqualTo("2");
    assertThatThrownBy(() -> admin.run(writes)).isInstanceOf(TarnException.class);
  }
}
