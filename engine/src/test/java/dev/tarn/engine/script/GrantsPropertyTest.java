package dev.tarn.engine.script;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.engine.LakeOptions;
import dev.tarn.testing.Postgres;
import dev.tarn.testing.Started;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.LongStream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random grants, revocations and changes of members and owners end as they do in PostgreSQL, and
 * leave everyone with the same privileges. {@code -Dseed=n} plays one seed.
 */
class GrantsPropertyTest {
  private static final List<String> USERS = List.of("ana", "bob", "cat", "dan");
  private static final int STEPS = 250;
  private static final int STEPS_BETWEEN_SURVEYS = 10;

  private static final String SETUP =
      "CREATE USER ana; CREATE USER bob; CREATE USER cat; CREATE USER dan NOINHERIT; CREATE SCHEMA s AUTHORIZATION ana;"
          + " GRANT USAGE, CREATE ON SCHEMA s TO PUBLIC; CREATE TABLE s.t (n int, m int); CREATE TABLE s.u (n int, m int); ALTER TABLE s.u OWNER TO bob;"
          + " CREATE TABLE s.c (n int, m int); ALTER TABLE s.c OWNER TO cat";

  private static final List<String> SURVEYS =
      List.of(
          "SELECT table_name, grantee, privilege_type, grantor, is_grantable FROM information_schema.table_privileges WHERE table_schema = 's' ORDER BY 1, 2, 3, 4",
          "SELECT DISTINCT table_name, column_name, grantee, privilege_type, grantor, is_grantable FROM information_schema.column_privileges WHERE table_schema = 's' ORDER BY 1, 2, 3, 4, 5, 6",
          """
      SELECT r, t, p, has_any_column_privilege(r, t, p), has_column_privilege(r, t, 'n', p), has_column_privilege(r, t, 'm', p)
      FROM unnest(ARRAY['ana', 'bob', 'cat', 'dan']) a (r), unnest(ARRAY['s.t', 's.c']) b (t), unnest(ARRAY['select', 'update', 'insert', 'select with grant option']) c (p) ORDER BY 1, 2, 3""",
          """
      SELECT r, p, has_table_privilege(r, 's.t', p), has_table_privilege(r, 's.u', p), has_schema_privilege(r, 's', 'create'), pg_has_role(r, 'ana', 'member'), pg_has_role(r, 'bob', 'usage')
      FROM unnest(ARRAY['ana', 'bob', 'cat', 'dan']) a (r), unnest(ARRAY['select', 'update', 'select with grant option']) b (p) ORDER BY 1, 2""");

  private static final List<String> ON_COLUMNS =
      List.of(
          "SELECT (n)",
          "SELECT (m)",
          "SELECT (n, m)",
          "UPDATE (n)",
          "INSERT (m)",
          "SELECT (n), UPDATE (m), INSERT (n)",
          "ALL (m)");

  private static final List<String> USES =
      """
      SELECT n FROM ~
      SELECT * FROM ~
      SELECT count(*) FROM ~
      SELECT x FROM ~ x
      SELECT 1 FROM ~ WHERE m > 0
      SELECT n FROM ~ ORDER BY m
      SELECT max(n) FROM ~ GROUP BY m
      SELECT n FROM (SELECT * FROM ~) x
      SELECT 1 FROM ~ a JOIN ~ b USING (m)
      SELECT 1 WHERE EXISTS (SELECT 1 FROM ~ WHERE n = 1)
      INSERT INTO ~ VALUES (1, 2)
      INSERT INTO ~ VALUES (1)
      INSERT INTO ~ (m) VALUES (2)
      INSERT INTO ~ (n, m) VALUES (1, DEFAULT)
      INSERT INTO ~ DEFAULT VALUES
      INSERT INTO ~ (n) SELECT 1 RETURNING m
      UPDATE ~ SET n = 1
      UPDATE ~ SET m = 1
      UPDATE ~ SET m = n
      UPDATE ~ SET n = 1 WHERE m = 2
      UPDATE ~ SET n = 1 RETURNING n
      DELETE FROM ~ WHERE n = 1
      MERGE INTO ~ x USING (SELECT 1 AS k) y ON x.n = k WHEN MATCHED THEN UPDATE SET m = k
      MERGE INTO ~ x USING (SELECT 9 AS k) y ON x.m = k WHEN NOT MATCHED THEN INSERT (n) VALUES (k)
      """
          .lines()
          .toList();

  @Started private static Postgres postgres;

  static LongStream fewSeeds() {
    Long chosen = Long.getLong("seed");
    return chosen == null ? LongStream.rangeClosed(1, 3) : LongStream.of(chosen);
  }

  static LongStream manySeeds() {
    return LongStream.rangeClosed(4, 60);
  }

  @ParameterizedTest
  @MethodSource("fewSeeds")
  void privilegesAgree(long seed, @TempDir Path folder) throws Exception {
    RandomGenerator random = new SplittableRandom(seed);
    StringBuilder played = new StringBuilder("seed " + seed + ", as a script:\n");
    try (TarnSubject tarn = new TarnSubject(LakeOptions.in(folder));
        PostgresSubject oracle = new PostgresSubject(postgres)) {
      for (int step = 0; step <= STEPS; step++) {
        String user = step == 0 || random.nextInt(3) == 0 ? "" : pick(random, USERS);
        String sql =
            step == 0
                ? SETUP
                : random.nextBoolean() ? statement(random) : columnStatement(random, user);
        played.append(user).append("> ").append(sql).append('\n');
        assertThat(tarn.run(user, sql).sqlState())
            .as("%s", played)
            .isEqualTo(oracle.run(user, sql).sqlState());
        for (String survey : step % STEPS_BETWEEN_SURVEYS == 0 ? SURVEYS : List.<String>of()) {
          assertThat(tarn.run("", survey)).as("%s", played).isEqualTo(oracle.run("", survey));
        }
      }
    }
  }

  @Tag("long")
  @ParameterizedTest
  @MethodSource("manySeeds")
  void privilegesAgreeForManySeeds(long seed, @TempDir Path folder) throws Exception {
    privilegesAgree(seed, folder);
  }

  @Test
  void statementsNeedTheSameColumns(@TempDir Path folder) throws Exception {
    List<String> subsets = List.of("", "(n)", "(m)", "(n, m)");
    SoftAssertions all = new SoftAssertions();
    try (TarnSubject tarn = new TarnSubject(LakeOptions.in(folder));
        PostgresSubject oracle = new PostgresSubject(postgres)) {
      tarn.run("", SETUP);
      oracle.run("", SETUP);
      for (String read : subsets) {
        for (String written : subsets) {
          String grant =
              "REVOKE ALL ON s.c FROM dan; GRANT DELETE"
                  + (read.isEmpty() ? "" : ", SELECT " + read)
                  + (written.isEmpty() ? "" : ", INSERT " + written + ", UPDATE " + written)
                  + " ON s.c TO dan";
          assertThat(tarn.run("", grant).sqlState()).isEmpty();
          oracle.run("", grant);
          for (String use : USES) {
            String sql = use.replace("~", "s.c");
            all.assertThat(tarn.run("dan", sql).sqlState())
                .as("%s: %s", grant, sql)
                .isEqualTo(oracle.run("dan", sql).sqlState());
          }
        }
      }
    }
    all.assertAll();
  }

  // No DELETE: PostgreSQL fails a REVOKE by one who has only privileges that columns cannot have.
  private static String statement(RandomGenerator random) {
    String table = pick(random, List.of("s.t", "s.u"));
    String role = pick(random, USERS);
    String grantee = random.nextInt(8) == 0 ? "PUBLIC" : pick(random, USERS);
    String granted =
        random.nextInt(6) == 0
            ? "CREATE ON SCHEMA s"
            : pick(random, List.of("SELECT", "SELECT", "UPDATE", "SELECT, UPDATE", "ALL"))
                + " ON "
                + table;
    return switch (random.nextInt(16)) {
      case 0, 1, 2, 3, 4, 5 ->
          "GRANT " + granted + " TO " + grantee + maybe(random, " WITH GRANT OPTION");
      case 6, 7, 8 ->
          "REVOKE"
              + maybe(random, " GRANT OPTION FOR")
              + " "
              + granted
              + " FROM "
              + grantee
              + maybe(random, " CASCADE");
      case 9 ->
          "GRANT " + role + " TO " + pick(random, USERS) + maybe(random, " WITH ADMIN OPTION");
      case 10, 11 ->
          "REVOKE"
              + maybe(random, " ADMIN OPTION FOR")
              + " "
              + role
              + " FROM "
              + pick(random, USERS);
      case 12 -> "ALTER TABLE " + table + " OWNER TO " + role;
      case 13 ->
          pick(random, List.of("SET ROLE " + role, "RESET ROLE"))
              + "; SELECT * FROM "
              + table
              + "; RESET ROLE";
      default -> "UPDATE " + table + " SET n = 0" + maybe(random, " WHERE n = 1");
    };
  }

  // PostgreSQL forgets that a grant on a column rests on a grant option for its table. So s.c has
  // no such option, and only a superuser grants the other tables' columns.
  private static String columnStatement(RandomGenerator random, String user) {
    String table = user.isEmpty() ? pick(random, List.of("s.t", "s.c", "s.c")) : "s.c";
    String grantee = random.nextInt(8) == 0 ? "PUBLIC" : pick(random, USERS);
    String granted = pick(random, ON_COLUMNS) + " ON " + table;
    String option = table.equals("s.c") ? maybe(random, " WITH GRANT OPTION") : "";
    String whole = pick(random, List.of("SELECT", "UPDATE", "INSERT", "ALL")) + " ON s.c";
    String revoke = "REVOKE" + maybe(random, " GRANT OPTION FOR") + " ";
    String from = " FROM " + grantee + maybe(random, " CASCADE");
    return switch (random.nextInt(22)) {
      case 0, 1, 2, 3, 4, 5 -> "GRANT " + granted + " TO " + grantee + option;
      case 6, 7 -> revoke + granted + from;
      case 8, 9 -> revoke + whole + from;
      case 10 -> "GRANT " + whole + " TO " + grantee;
      case 11 -> "ALTER TABLE s.c OWNER TO " + pick(random, USERS);
      default -> pick(random, USES).replace("~", pick(random, List.of("s.c", "s.c", "s.t")));
    };
  }

  private static String maybe(RandomGenerator random, String clause) {
    return random.nextBoolean() ? clause : "";
  }

  private static String pick(RandomGenerator random, List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
