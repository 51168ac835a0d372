package dev.tarn.engine.sharing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.TarnException;
import dev.tarn.duck.Rows;
import dev.tarn.engine.Lake;
import dev.tarn.engine.LakeOptions;
import dev.tarn.engine.Notice;
import dev.tarn.engine.Statement;
import dev.tarn.engine.TestSession;
import dev.tarn.engine.Wiring;
import dev.tarn.engine.access.Logins;
import dev.tarn.engine.access.Pass;
import dev.tarn.testing.MovedClock;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RecipientsTest {
  private static final String SHARED =
      """
      CREATE TABLE t (company int, title text, margin text);
      CREATE VIEW v AS SELECT company, title FROM t WHERE company::text = user_property('company');
      CREATE SHARE s; CREATE RECIPIENT acme WITH (company = '1'); GRANT SHARE s TO acme;
      ALTER SHARE s ADD TABLE t (company, title) WHERE company = user_property('company')::int;
      ALTER SHARE s ADD VIEW v;
      INSERT INTO t VALUES (1, 'lease', NULL)
      """;

  private static final List<String> HIDDEN =
      List.of(
          "UPDATE t SET margin = 'hush'; INSERT INTO t VALUES (2, 'hush', 'hush'), (0, '(', NULL)",
          "CREATE SCHEMA hush; CREATE TABLE hush.hush (hush int PRIMARY KEY); CREATE TABLE hush AS SELECT 1 AS hush",
          "GRANT ALL ON hush TO PUBLIC; GRANT ALL ON SCHEMA hush TO PUBLIC; GRANT CREATE ON DATABASE lake TO PUBLIC",
          "CREATE RECIPIENT hush WITH (company = '2'); CREATE SHARE hush; GRANT SHARE hush, s TO hush; CREATE TOKEN FOR hush",
          "ALTER SHARE hush ADD TABLE t; ALTER RECIPIENT hush SET statement_timeout = '1h'",
          "CREATE ROLE hush_team; GRANT hush_team TO acme; GRANT ALL ON t TO hush_team; ALTER TABLE t OWNER TO hush_team",
          "CREATE POLICY hush ON hush USING (true); SECURITY LABEL ON COLUMN t.margin IS 'hush'",
          "CREATE SECRET hush AS 'hush'; CREATE LOCATION hush URL '/hush'",
          "CREATE BRANCH hush",
          "CREATE TAG hush_tag");

  private static final String PROBES =
      """
      SELECT * FROM t
      SELECT * FROM v
      SELECT * FROM t WHERE title::int > 0
      SELECT * FROM v WHERE 1 / company = 1 AND title ~ title
      SELECT company + 2147483646 FROM t
      SUMMARIZE t
      SELECT * FROM hush
      SELECT * FROM hush.hush
      SELECT * FROM hush.t
      SELECT * FROM hush.public.hush
      SELECT * FROM hush.information_schema.tables
      SELECT * FROM t AT (VERSION => 'hush')
      SELECT * FROM branch_diff('main', 'hush')
      SELECT * FROM branch_log('main', 'hush')
      SELECT xmin FROM pg_class LIMIT 1
      SELECT 'hush'::regclass
      SELECT 'hush'::regrole
      SELECT 'hush'::regnamespace
      SELECT 'hush'::regtype
      SELECT n::oid::regclass::text, n::oid::regrole::text, n::oid::regnamespace::text, pg_get_userbyid(n), has_table_privilege(n::oid, 'select'), has_schema_privilege(n::oid, 'usage'), pg_has_role(n::oid, 'member'), pg_get_viewdef(n::oid) FROM generate_series(16384, 16420) n
      SELECT pg_has_role('hush_team', 'member')
      SELECT has_table_privilege('hush', 't', 'select')
      SELECT has_table_privilege('hush.public.t', 'select')
      SELECT has_column_privilege('t', 'margin', 'select')
      SELECT has_schema_privilege('hush.main', 'usage')
      SELECT has_database_privilege('public', 'lake', 'create')
      SELECT has_branch_privilege('hush', 'usage')
      SELECT pg_database_size('lake'), pg_relation_size('t')
      SELECT pg_cancel_backend(3)
      SELECT count(*) FROM pg_stat_activity
      SELECT count(*) FROM pg_stat_ssl
      SELECT DISTINCT user_name FROM sys.usage
      SELECT DISTINCT user_name FROM sys.queries
      SET ROLE hush_team
      SET search_path = hush, public; SELECT current_schemas(true)
      SET SESSION AUTHORIZATION hush
      DESCRIBE hush
      DESCRIBE hush.public.t
      SHOW TABLES FROM hush
      SHOW TABLES FROM hush.public
      SHOW SCHEMAS FROM hush
      SHOW CATALOGS
      SELECT * FROM sys.catalogs
      SHOW LOCATIONS
      SHOW SECRETS
      SHOW BRANCHES
      SHOW HISTORY FOR hush
      SHOW ALL
      COPY t TO '/hush/out.csv'
      SELECT 1 INTO hush.made
      PREPARE p AS INSERT INTO hush VALUES (1)
      USE BRANCH hush
      GRANT hush TO acme
      """;

  /** They hold times and the ids of sessions, so {@link #PROBES} asks them for the rest. */
  private static final Set<String> TIMED =
      Set.of("pg_catalog.pg_stat_activity", "pg_catalog.pg_stat_ssl", "sys.queries", "sys.usage");

  @TempDir Path folder;

  @Test
  void nothingThatARecipientSeesDependsOnWhatIsNotShared() throws Exception {
    try (Connection source =
        DriverManager.getConnection("jdbc:sqlite:" + folder.resolve("hush.db"))) {
      source.createStatement().execute("CREATE TABLE hush (n int)");
    }
    try (Lake bare = Lake.open(LakeOptions.in(folder.resolve("bare")));
        Lake full = Lake.open(LakeOptions.in(folder.resolve("full")));
        TestSession first = new TestSession(bare);
        TestSession second = new TestSession(full)) {
      first.run(SHARED);
      second.run(SHARED);
      HIDDEN.forEach(second::run);
      second.run(
          "CREATE CATALOG hush USING sqlite WITH (path = "
              + Quoting.literal(folder.resolve("hush.db").toString())
              + ")");
      List<String> probes = new ArrayList<>(PROBES.lines().toList());
      first
          .rows(
              "SELECT table_schema || '.' || table_name FROM information_schema.tables WHERE table_schema <> 'public'")
          .stream()
          .filter(name -> !TIMED.contains(name))
          .forEach(name -> probes.add("SELECT * FROM " + name));
      try (TestSession one = new TestSession(bare, "acme");
          TestSession other = new TestSession(full, "acme");
          TestSession rival = new TestSession(full, "hush")) {
        assertThat(rival.rows("SELECT title FROM s.t")).containsExactly("hush");
        assertThat(one.rows("SELECT * FROM t JOIN v USING (company)"))
            .containsExactly("1|lease|lease");
        SoftAssertions.assertSoftly(
            softly ->
                probes.forEach(
                    sql -> softly.assertThat(seen(other, sql)).as(sql).isEqualTo(seen(one, sql))));
      }
      for (Lake lake : List.of(bare, full)) {
        assertThatThrownBy(() -> lake.connect("acme", "lake/hush", Map.of(), first))
            .hasMessage("branch or tag \"hush\" does not exist");
      }
    }
  }

  private static List<String> seen(TestSession session, String sql) {
    session.notices().clear();
    try {
      return Stream.concat(
              session.rows(sql).stream().sorted(), session.notices().stream().map(Notice::message))
          .toList();
    } catch (TarnException failure) {
      assertThat(failure.code()).as(sql).isNotEqualTo(ErrorCode.INTERNAL);
      return List.of(
          failure.code().name(),
          failure.getMessage(),
          failure.detail().orElse(""),
          failure.hint().orElse(""));
    } finally {
      session.run("RESET ALL");
    }
  }

  @Test
  void aRotatedTokenWorksOnlyForItsGrace() {
    MovedClock clock = new MovedClock(Instant.now());
    try (Lake lake = Lake.open(LakeOptions.in(folder).withWiring(Wiring.DIRECT.withClock(clock)));
        TestSession admin = new TestSession(lake)) {
      admin.run(SHARED);
      String first = admin.value("CREATE TOKEN FOR acme");
      Pass pass = lake.logins().passFor(first, "peer");
      String second =
          admin.value("ALTER RECIPIENT acme ROTATE TOKEN VALID FOR '2 days' GRACE '1 hour'");
      assertThat(pass.check()).isEqualTo("acme");

      clock.advance(Duration.ofHours(2));
      assertThatThrownBy(pass::check).hasMessageContaining("the login has ended");
      assertThatThrownBy(() -> lake.logins().rightsByToken(first, "peer"))
          .hasMessageContaining("has expired");
      assertThat(lake.logins().rightsByToken(second, "peer").isRecipient()).isTrue();

      String third = admin.value("ALTER RECIPIENT acme ROTATE TOKEN");
      assertThatThrownBy(() -> lake.logins().rightsByToken(second, "peer"))
          .hasMessageContaining("revoked");
      assertThat(lake.logins().rightsByToken(third, "peer").user()).isEqualTo("acme");
    }
  }

  /** Iceberg's Java client exchanges its token, and keeps only the new one. */
  @Test
  void anExchangedTokenHasTheGraceOfItsOrigin() {
    MovedClock clock = new MovedClock(Instant.now());
    try (Lake lake = Lake.open(LakeOptions.in(folder).withWiring(Wiring.DIRECT.withClock(clock)));
        TestSession admin = new TestSession(lake)) {
      admin.run(SHARED);
      Logins logins = lake.logins();
      String before = logins.exchange(admin.value("CREATE TOKEN FOR acme"), "peer").secret();
      admin.run("ALTER RECIPIENT acme ROTATE TOKEN GRACE '10 minutes'");
      List<String> tokens = List.of(before, logins.exchange(before, "peer").secret());

      clock.advance(Duration.ofMinutes(9));
      for (String token : tokens) {
        assertThat(logins.rightsByToken(token, "peer").user()).isEqualTo("acme");
      }
      clock.advance(Duration.ofMinutes(2));
      for (String token : tokens) {
        assertThatThrownBy(() -> logins.rightsByToken(token, "peer"))
            .hasMessageContaining("has expired");
      }
    }
  }

  @Test
  void revokingStopsAResultThatIsUnderWay() {
    try (Lake lake = Lake.open(LakeOptions.in(folder));
        TestSession admin = new TestSession(lake)) {
      admin.run(SHARED + "; INSERT INTO t SELECT 1, 'many', NULL FROM range(1000000)");
      try (TestSession acme = new TestSession(lake, "acme");
          Rows rows =
              acme.session()
                  .executeLast(Statement.split("SELECT * FROM t").get(0), List.of())
                  .rows()
                  .orElseThrow()) {
        assertThat(rows.next()).isTrue();
        admin.run(
            "CREATE RECIPIENT other; GRANT SHARE s TO other; ALTER SHARE s ADD TABLE t AS more");
        assertThat(rows.next()).isTrue();
        admin.run("REVOKE SHARE s FROM acme");
        assertThatThrownBy(rows::next).hasMessageContaining("your shares have changed");
      }
    }
  }
}
