package dev.tarn.engine.access;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.Lake;
import dev.tarn.engine.LakeOptions;
import dev.tarn.engine.Statement;
import dev.tarn.engine.TestSession;
import dev.tarn.testing.Postgres;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * States what each kind of statement needs, by what it does for a user who has been granted
 * nothing. A newly registered statement fails here until it has a line.
 */
class EveryStatementTest {
  /** A port on which nothing listens. */
  private static final String NO_SPARK = unusedPort();

  private static final String SETUP =
      """
      CREATE USER stranger; CREATE USER colleague; CREATE ROLE team;
      CREATE SCHEMA hush_schema; COMMENT ON SCHEMA hush_schema IS 'hush';
      CREATE TABLE hush_schema.hush_table (hush_column int PRIMARY KEY DEFAULT 7 COMMENT 'hush');
      CREATE TABLE hush_public (hush_column text NOT NULL) COMMENT 'hush';
      INSERT INTO hush_public VALUES ('hush');
      CREATE TABLE hush_filed AS SELECT 'hush' AS hush_column;
      CREATE VIEW hush_view AS SELECT * FROM hush_public;
      CREATE TABLE t (n int); CREATE VIEW v AS SELECT * FROM t; CREATE SCHEMA s;
      CREATE TABLE gone (n int);
      CREATE POLICY hush_policy ON t USING (n::text <> 'hush');
      CREATE MASK hush_mask ON t (n) USING (length('hush'));
      SECURITY LABEL ON COLUMN t.n IS 'hush_label';
      CREATE MASK hush_mask ON LABEL 'hush_label' USING (NULL);
      CREATE LOCATION hush_location URL '/hush';
      CREATE SECRET hush_secret AS 'hush';
      CREATE COMPUTE hush_compute USING spark WITH (url = 'sc://127.0.0.1:$PORT');
      CREATE SHARE hush_share; ALTER SHARE hush_share ADD TABLE hush_public;
      CREATE RECIPIENT customer; GRANT SHARE hush_share TO customer;
      GRANT SELECT ON hush_public TO colleague;
      REVOKE TEMPORARY ON DATABASE lake FROM PUBLIC
      """
          .replace("$PORT", NO_SPARK);

  /** One of each kind that reaches an object, a role or a branch, and so must be refused. */
  private static final List<String> REFUSED =
      """
      SELECT * FROM t
      WITH x AS (SELECT * FROM t) SELECT 1 FROM x
      VALUES ((SELECT max(n) FROM t))
      TABLE t
      FROM v
      PIVOT t ON n USING count(*)
      UNPIVOT t ON n
      (SELECT * FROM t)
      EXPLAIN SELECT * FROM t
      DESCRIBE t
      DESC SELECT * FROM t
      SHOW COLUMNS FROM t
      SHOW CREATE TABLE t
      SUMMARIZE t
      PREPARE p AS SELECT * FROM t
      DECLARE c CURSOR WITH HOLD FOR SELECT * FROM t
      SELECT 1 AS n INTO made
      ANALYZE t
      ANALYSE t
      LOCK t IN ACCESS SHARE MODE; SELECT 1
      INSERT INTO t VALUES (1)
      UPDATE t SET n = 1
      DELETE FROM t
      MERGE INTO t USING (SELECT 1 AS m) x ON true WHEN MATCHED THEN DO NOTHING
      TRUNCATE t
      FLUSH t
      OPTIMIZE t
      OPTIMIZE t COMPUTE hush_compute
      PURGE FROM t WHERE true
      PURGE RESUME 1
      CREATE COMPUTE made USING spark WITH (url = 'sc://127.0.0.1:$PORT')
      CREATE OR REPLACE COMPUTE hush_compute USING spark WITH (url = 'sc://127.0.0.1:$PORT')
      ALTER COMPUTE hush_compute RENAME TO made
      DROP COMPUTE hush_compute
      CREATE SHARE made
      ALTER SHARE hush_share ADD TABLE t
      DROP SHARE hush_share
      GRANT SHARE hush_share TO team
      CREATE RECIPIENT made
      ALTER RECIPIENT customer ROTATE TOKEN
      DROP RECIPIENT customer
      COPY t FROM STDIN
      COPY t TO STDOUT
      COPY made FROM STDIN WITH (create_table)
      COPY (SELECT 1) TO 'out.csv'
      ALTER TABLE t ADD COLUMN m int
      ALTER TABLE t SET SCHEMA s
      CREATE INDEX ON t (n)
      CREATE UNIQUE INDEX ON t (n)
      DROP INDEX hush_public_pkey
      ALTER VIEW v RENAME TO w
      ALTER VIEW v OWNER TO stranger
      CREATE SCHEMA mine
      ALTER SCHEMA s RENAME TO mine
      ALTER SCHEMA s OWNER TO stranger
      DROP TABLE t CASCADE
      DROP VIEW v
      DROP SCHEMA s
      COMMENT ON TABLE t IS 'mine'
      COMMENT ON VIEW v IS 'mine'
      COMMENT ON SCHEMA s IS 'mine'
      SHOW HISTORY FOR t
      RESTORE TABLE t TO VERSION 2
      UNDROP TABLE gone
      MERGE BRANCH hush_branch INTO main
      CHERRY PICK 2 AGAIN
      REVERT 2
      REVERT 3
      RESTORE BRANCH main TO VERSION 1
      VACUUM
      VACUUM DRY RUN
      VACUUM t RETAIN '0 seconds'
      VACUUM gone DRY RUN
      ALTER SYSTEM SET retention = '1 day'
      ALTER SYSTEM RESET ALL
      ALTER SYSTEM SET backups_kept = 1
      ALTER SYSTEM SUSPEND
      ALTER SYSTEM RESUME CLEANUP
      BACKUP
      DROP BACKUP 'none'
      ADOPT TABLES DRY RUN
      REPAIR TABLE t WITHOUT FILE 'none.parquet'
      IMPORT TABLE made FROM 'none'
      IMPORT TABLES FROM hush_catalog.public INTO made DRY RUN
      EXPORT TABLE t
      CREATE BRANCH mine FROM hush_branch
      CREATE TAG mine FROM hush_tag
      DROP BRANCH hush_branch
      DROP TAG hush_tag
      ALTER BRANCH main OWNER TO stranger
      ALTER BRANCH main SET (protected = true)
      ALTER BRANCH hush_branch RESET (ttl)
      ALTER TAG hush_tag OWNER TO stranger
      ALTER DATABASE lake OWNER TO stranger
      USE BRANCH hush_branch
      SET ROLE team
      CREATE USER friend
      CREATE ROLE friends
      ALTER USER colleague PASSWORD 'mine'
      ALTER ROLE team LOGIN
      DROP USER colleague
      DROP ROLE team
      GRANT SELECT ON t TO stranger
      GRANT team TO stranger
      REVOKE SELECT ON hush_public FROM colleague
      REASSIGN OWNED BY colleague TO stranger
      DROP OWNED BY colleague
      SHOW GRANTS ON t
      CREATE TOKEN FOR colleague
      DROP TOKENS FOR colleague
      CREATE POLICY mine ON t USING (true)
      CREATE OR REPLACE POLICY mine ON LABEL 'l' USING (true)
      ALTER POLICY hush_policy ON t USING (true)
      DROP POLICY hush_policy ON t
      CREATE MASK mine ON LABEL 'l' USING (NULL)
      CREATE OR REPLACE MASK hush_mask ON t (n) USING (n)
      ALTER MASK hush_mask ON t EXCEPT stranger
      DROP MASK hush_mask ON t
      SECURITY LABEL ON COLUMN t.n IS NULL
      ALTER LABEL 'l' DISABLE ROW LEVEL SECURITY
      EXPLAIN (POLICIES) SELECT * FROM t
      EXPLAIN (POLICIES) FOR colleague SELECT 1
      CREATE LOCATION mine URL '/in'
      CREATE OR REPLACE LOCATION mine URL '/in'
      ALTER LOCATION hush_location RENAME TO mine
      DROP LOCATION hush_location
      CREATE SECRET mine AS 'x'
      CREATE OR REPLACE SECRET hush_secret AS 'x'
      ALTER SECRET hush_secret AS 'x'
      DROP SECRET hush_secret
      CREATE CATALOG mine USING postgres WITH (user = 'u')
      CREATE OR REPLACE CATALOG mine USING mysql WITH (user = 'u')
      ALTER CATALOG mine RENAME TO other
      DROP CATALOG mine
      """
          .lines()
          .toList();

  /** These concern only the session, or list only what its user may know. */
  private static final List<String> OPEN =
      """
      BEGIN
      SAVEPOINT a
      RELEASE a
      DECLARE c CURSOR FOR SELECT 1
      FETCH c
      MOVE c
      CLOSE c
      PREPARE p AS SELECT 1
      EXECUTE p
      DEALLOCATE p
      UNLISTEN *
      COMMIT
      START TRANSACTION
      END
      ROLLBACK
      ABORT
      RESET ALL
      DISCARD ALL
      SHOW ALL
      SHOW retention
      SHOW SCHEMAS
      SHOW SCHEMAS FROM lake
      SHOW TABLES
      SHOW TABLES FROM lake
      SHOW TABLES FROM lake.public
      SHOW VIEWS
      SHOW BRANCHES
      SHOW TAGS
      SHOW ROLES
      SHOW USERS
      SHOW TOKENS
      SHOW POLICIES
      SHOW MASKS
      SHOW COMPUTES
      SHOW SHARES
      SHOW RECIPIENTS
      SHOW LABELS
      SHOW GRANTS
      SHOW LOCATIONS
      SHOW SECRETS
      SHOW CATALOGS
      DROP TOKEN IF EXISTS '0123456789abcdef'
      """
          .lines()
          .toList();

  private static Lake lake;
  private static TestSession admin;

  @BeforeAll
  static void createLake(@TempDir Path folder) {
    lake = Lake.open(LakeOptions.in(folder));
    admin = new TestSession(lake);
    admin.run(SETUP);
    admin.run("DROP TABLE gone");
    admin.run("CREATE BRANCH hush_branch; CREATE TAG hush_tag; CREATE TOKEN FOR colleague");
    admin.run(
        "REVOKE ALL ON BRANCH hush_branch FROM PUBLIC; REVOKE ALL ON TAG hush_tag FROM PUBLIC");
    admin.run("USE BRANCH hush_branch; INSERT INTO hush_public VALUES ('hush')");
    admin.run("USE BRANCH main");
  }

  @AfterAll
  static void closeLake() {
    admin.close();
    lake.close();
  }

  /** The many ways to begin CREATE TABLE and CREATE VIEW are all tried. */
  static Stream<String> refused() {
    return Stream.concat(
        REFUSED.stream(),
        lake.statementBeginnings().stream()
            .filter(words -> words.matches("create .*(table|view)"))
            .map(words -> words + " made AS SELECT 1 AS n"));
  }

  @Test
  void everyRegisteredStatementHasAStatedCheck() {
    Set<String> beginnings = lake.statementBeginnings();
    Set<String> stated =
        Stream.concat(refused(), OPEN.stream())
            .map(sql -> sql.toLowerCase(Locale.ROOT).replace("(", "( ") + " ")
            .map(
                sql ->
                    beginnings.stream()
                        .filter(words -> sql.startsWith(words + " "))
                        .max(Comparator.comparing(String::length))
                        .orElseThrow())
            .collect(toSet());
    assertThat(beginnings).isSubsetOf(stated);
  }

  @ParameterizedTest
  @MethodSource("refused")
  void aStrangerIsRefused(String sql) {
    try (TestSession stranger = new TestSession(lake, "stranger")) {
      assertThatThrownBy(() -> stranger.run(sql))
          .isInstanceOfSatisfying(
              TarnException.class,
              failure ->
                  assertThat(failure.code())
                      .as(failure.getMessage())
                      .isEqualTo(ErrorCode.INSUFFICIENT_PRIVILEGE));
    }
  }

  /** Whatever a stranger is refused, a superuser cannot make a change by in a read-only session. */
  @Test
  void aReadOnlySessionChangesNothing() {
    String state =
        "SELECT (SELECT count(*) FROM sys.commits), (SELECT count(*) FROM sys.branches), (SELECT count(*) FROM sys.tags), (SELECT count(*) FROM sys.maintenance), (SELECT count(*) FROM pg_roles), (SELECT count(*) FROM sys.tokens)";
    String before = admin.value(state);
    long rules = lake.resources().catalog().access().version();
    List<String> passed = new ArrayList<>();
    for (String sql :
        refused()
            .filter(sql -> !sql.matches("COPY .* TO .*|CREATE .*TEMP.*|create .*temp.*"))
            .toList()) {
      try (TestSession reader = new TestSession(lake)) {
        reader.run("SET default_transaction_read_only = on");
        reader.run(sql);
        passed.add(sql);
      } catch (TarnException refusal) {
        assertThat(refusal.code()).as(sql).isNotEqualTo(ErrorCode.INTERNAL);
      }
    }
    assertThat(passed)
        .allMatch(
            sql ->
                sql.matches(
                    "(SELECT \\*|WITH|VALUES|TABLE|FROM|(UN)?PIVOT|\\(|EXPLAIN|DESC|SHOW|SUMMARIZE|PREPARE|DECLARE|ANALY|LOCK|USE|SET).*|.* DRY RUN"));
    assertThat(admin.value(state)).isEqualTo(before);
    assertThat(lake.resources().catalog().access().version()).isEqualTo(rules);
  }

  @Test
  void whatIsOpenToAllShowsNothingHidden() {
    try (TestSession stranger = new TestSession(lake, "stranger")) {
      OPEN.forEach(
          sql -> assertThat(stranger.rows(sql)).as(sql).noneMatch(row -> row.contains("hush")));
    }
  }

  @Test
  void noSystemRelationShowsAnythingHidden() {
    List<String> relations =
        admin.rows(
            "SELECT table_schema || '.' || table_name FROM information_schema.tables WHERE table_schema IN ('sys', 'pg_catalog', 'information_schema')");
    List<String> oids =
        admin.rows(
            "SELECT oid FROM pg_class WHERE relname LIKE 'hush%' UNION ALL SELECT oid FROM pg_namespace WHERE nspname LIKE 'hush%'");
    Predicate<String> telling =
        row -> row.contains("hush") || Arrays.stream(row.split("\\|")).anyMatch(oids::contains);
    try (TestSession stranger = new TestSession(lake, "stranger")) {
      for (String relation : relations) {
        String query = "SELECT * FROM " + relation;
        if (relation.equals("pg_catalog.pg_authid") || relation.equals("pg_catalog.pg_shadow")) {
          assertThatThrownBy(() -> stranger.rows(query)).hasMessageContaining("permission denied");
        } else {
          assertThat(stranger.rows(query)).as(relation).noneMatch(telling);
        }
      }
      assertThat(stranger.rows("SELECT * FROM sys.tokens")).isEmpty();
    }
    for (String relation :
        List.of(
            "sys.commits",
            "sys.files",
            "sys.grants",
            "sys.tags",
            "pg_attribute",
            "pg_description")) {
      assertThat(admin.rows("SELECT * FROM " + relation)).as(relation).anyMatch(telling);
    }
  }

  @Test
  void aPreparedStatementIsCheckedAtEachRun() {
    admin.run("CREATE USER regular; GRANT SELECT ON t TO regular");
    Statement query = Statement.split("SELECT count(*) FROM t").get(0);
    try (TestSession regular = new TestSession(lake, "regular")) {
      assertThat(regular.session().describe(query, List.of()).columns()).isPresent();
      assertThat(regular.read(regular.session().executeLast(query, List.of())).rows())
          .containsExactly("0");
      admin.run("REVOKE SELECT ON t FROM regular");
      assertThatThrownBy(() -> regular.session().executeLast(query, List.of()))
          .hasMessage("permission denied for table t");
      assertThatThrownBy(() -> regular.session().describe(query, List.of()))
          .hasMessage("permission denied for table t");
    }
  }

  @Test
  void aConnectionNeedsAUserWhoMayUseTheBranch() {
    assertThatThrownBy(() -> new TestSession(lake, "nobody"))
        .hasMessage("role \"nobody\" does not exist");
    assertThatThrownBy(() -> new TestSession(lake, "team"))
        .hasMessage("role \"team\" is not permitted to log in");
    assertThatThrownBy(() -> lake.connect("stranger", "lake/hush_branch", Map.of(), admin))
        .hasMessage("permission denied for branch hush_branch");
    assertThatThrownBy(() -> lake.connect("stranger", "lake", Map.of("role", "admin"), admin))
        .hasMessage("permission denied to set role \"admin\"");
  }

  private static String unusedPort() {
    try {
      return Integer.toString(Postgres.freePort());
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
