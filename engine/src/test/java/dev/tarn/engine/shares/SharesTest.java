package dev.tarn.engine.shares;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.SqlType;
import dev.tarn.common.TarnException;
import dev.tarn.duck.Rows;
import dev.tarn.engine.Lake;
import dev.tarn.engine.LakeOptions;
import dev.tarn.engine.Notice;
import dev.tarn.engine.Parameter;
import dev.tarn.engine.Result;
import dev.tarn.engine.Session;
import dev.tarn.engine.Statement;
import dev.tarn.engine.TestSession;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SharesTest {
  private static final String ENDLESS =
      "SELECT count(*) FROM range(1000000000000000) r(i) WHERE hash(i) = 7";

  @TempDir Path folder;
  private Lake lake;
  private TestSession admin;
  private TestSession ana;
  private TestSession bob;

  @BeforeEach
  void open() {
    lake = Lake.open(LakeOptions.in(folder).withEngine(Optional.of("128MB"), OptionalInt.of(2)));
    admin = new TestSession(lake);
    admin.run("CREATE ROLE team; CREATE USER ana IN ROLE team; CREATE USER bob IN ROLE team");
    ana = new TestSession(lake, "ana");
    bob = new TestSession(lake, "bob");
  }

  @AfterEach
  void close() {
    List.of(admin, ana, bob).forEach(TestSession::close);
    lake.close();
  }

  private static Statement statement(String sql) {
    return Statement.split(sql).get(0);
  }

  private static Rows leaveOpen(TestSession user) {
    return user.session().executeLast(statement("SELECT 1"), List.of()).rows().orElseThrow();
  }

  private static void assertFails(ErrorCode code, TestSession user, String sql) {
    assertThatThrownBy(() -> user.run(sql))
        .isInstanceOfSatisfying(
            TarnException.class, failure -> assertThat(failure.code()).isEqualTo(code));
  }

  @Test
  void membersShareTheirRolesStatementsAndCanAlwaysCommit() {
    bob.run("BEGIN; CREATE TEMP TABLE notes (n int)");
    Rows first = leaveOpen(ana);
    admin.run("ALTER ROLE team SET max_concurrent_statements = 1");

    bob.run("SET max_concurrent_statements = 9; COMMIT");
    assertFails(ErrorCode.OVER_ALLOWANCE, bob, "SELECT 1");
    assertThat(admin.value("SELECT 1")).isEqualTo("1");
    assertThat(bob.notices())
        .extracting(Notice::message)
        .containsExactly("a role holds max_concurrent_statements to 1");

    first.close();
    assertThat(bob.value("SELECT 1")).isEqualTo("1");
  }

  @Test
  void aPlaceIsFreeAgainAfterAFailureOrWithItsSession() {
    admin.run("ALTER ROLE team SET max_concurrent_statements = 1");
    assertFails(ErrorCode.DIVISION_BY_ZERO, ana, "SELECT 1 / 0");
    TestSession leaving = new TestSession(lake, "ana");
    Rows forgotten = leaveOpen(leaving);
    leaving.close();

    assertThat(bob.value("SELECT count(*) FROM pg_stat_activity")).isEqualTo("3");
    forgotten.close();
  }

  @Test
  void aCancelFreesThePlaceOfAResultThatNobodyReads() {
    admin.run("ALTER ROLE team SET max_concurrent_statements = 1");
    try (Rows idle = leaveOpen(ana)) {
      assertFails(ErrorCode.OVER_ALLOWANCE, bob, "SELECT 1");
      admin.run("SELECT pg_cancel_backend(" + ana.session().pid() + ")");

      assertThat(bob.value("SELECT 1")).isEqualTo("1");
      assertThatThrownBy(idle::next).hasMessageContaining("user request");
    }
  }

  @Test
  void soDoesATimeout() {
    admin.run("ALTER ROLE team SET max_concurrent_statements = 1");
    ana.run("SELECT 1; SET statement_timeout = '2s'");
    try (Rows idle = leaveOpen(ana)) {
      while (isRefused(bob)) {
        LockSupport.parkNanos(20_000_000);
      }

      assertThatThrownBy(idle::next).hasMessageContaining("statement timeout");
    }
  }

  private static boolean isRefused(TestSession user) {
    try {
      user.run("SELECT 1");
      return false;
    } catch (TarnException refusal) {
      assertThat(refusal.code()).isEqualTo(ErrorCode.OVER_ALLOWANCE);
      return true;
    }
  }

  @Test
  void anErrorIsNoWayRoundTheLimitOnBytes() {
    assertThatThrownBy(() -> ana.run("SELECT error('a' || repeat('x', 1000000) || 'z')"))
        .message()
        .hasSizeLessThanOrEqualTo(8_000)
        .contains("axx", "x … x", "xxz");
  }

  @Test
  void aRolesSettingsAreBoundedButLeaveRoomForLimits() {
    assertFails(
        ErrorCode.LIMIT_EXCEEDED, ana, "ALTER USER ana SET a.k = '" + "x".repeat(5000) + "'");
    IntStream.range(0, 100).forEach(i -> ana.run("ALTER USER ana SET a.k" + i + " = 1"));
    assertFails(ErrorCode.LIMIT_EXCEEDED, ana, "ALTER USER ana SET a.more = 1");

    admin.run("ALTER USER ana SET max_result_rows = 5");
    ana.run("ALTER USER ana SET a.k0 = 2; ALTER USER ana RESET a.k1");
    assertThat(ana.value("SHOW max_result_rows")).isEqualTo("5");
  }

  @Test
  void aLimitForAllCountsEachUserApart() {
    admin.run("ALTER ROLE ALL SET max_concurrent_statements = 1");
    try (Rows unused = leaveOpen(ana);
        TestSession again = new TestSession(lake, "ana")) {
      assertFails(ErrorCode.OVER_ALLOWANCE, again, "SELECT 1");
      assertThat(bob.value("SELECT 1")).isEqualTo("1");
    }
  }

  @Test
  void aStartupOptionOverridesASettingButNoLimit() {
    admin.run("ALTER USER ana SET max_result_rows = 1; ALTER USER ana SET TimeZone = 'Asia/Tokyo'");
    Map<String, String> options = Map.of("max_result_rows", "0", "timezone", "Europe/Paris");
    try (Session session = lake.connect("ana", Lake.DATABASE, options, ana)) {
      assertThat(session.timeZone().getId()).isEqualTo("Europe/Paris");
      Result result = session.executeLast(statement("VALUES (1), (2)"), List.of());
      assertThatThrownBy(() -> ana.read(result)).hasMessageContaining("max_result_rows");
    }
  }

  @Test
  void returnedRowsThatWereMeasuredAheadArriveWhole() {
    admin.run(
        "CREATE TABLE t (n bigint); GRANT ALL ON t TO ana; ALTER ROLE team SET max_result_bytes = '1MB'");

    assertThat(ana.rows("INSERT INTO t FROM range(20000) RETURNING n, [n::text]"))
        .hasSize(20_000)
        .doesNotHaveDuplicates()
        .contains("0|{0}", "19999|{19999}");
  }

  @Test
  void describingACancelDoesNothingAndRunningItStopsTheStatement() {
    CompletableFuture<Void> running =
        CompletableFuture.runAsync(() -> assertFails(ErrorCode.CANCELED, ana, ENDLESS));
    int pid = ana.session().pid();
    String state = "SELECT state FROM pg_stat_activity WHERE pid = " + pid;
    while (!admin.value(state).equals("active") && !running.isDone()) {
      Thread.onSpinWait();
    }

    admin.session().describe(statement("SELECT pg_terminate_backend(" + pid + ")"), List.of());
    List<Parameter> target = List.of(new Parameter(SqlType.Simple.INTEGER, "" + pid));
    Result cancelled =
        admin.session().executeLast(statement("SELECT pg_cancel_backend($1)"), target);

    assertThat(cancelled.rows().orElseThrow().columns())
        .extracting(Column::name)
        .containsExactly("pg_cancel_backend");
    assertThat(admin.read(cancelled).rows()).containsExactly("t");
    running.join();
    assertThat(ana.rows("SELECT sqlstate FROM sys.queries")).containsExactly("57014");
  }

  @Test
  void aSortThatIsLargerThanMemorySpills() {
    assertThat(
            ana.value(
                "SELECT max(place) FROM (SELECT row_number() OVER (ORDER BY md5(i::text)) FROM range(3000000) r(i)) s(place)"))
        .isEqualTo("3000000");
  }

  @Test
  void aStatementThatCannotSpillFailsAlone() {
    admin.run("CREATE TABLE t (n bigint); GRANT ALL ON t TO bob");
    String greedy = "SELECT len(list(i)) FROM range(100000000) r(i)";
    CompletableFuture<Void> hog =
        CompletableFuture.runAsync(
            () ->
                IntStream.range(0, 12)
                    .forEach(i -> assertFails(ErrorCode.OUT_OF_MEMORY, ana, greedy)));

    String modest = "SELECT len(list(i)) FROM range(1500000) r(i)";
    int rounds = 0;
    for (; !hog.isDone(); rounds++) {
      assertThat(bob.value(modest)).isEqualTo("1500000");
      bob.run("INSERT INTO t " + modest);
    }
    hog.join();

    assertThat(bob.value("SELECT count(*) FROM t")).isEqualTo("" + rounds);
    assertThat(ana.value(modest)).isEqualTo("1500000");
  }
}
