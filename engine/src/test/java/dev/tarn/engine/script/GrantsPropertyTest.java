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
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random grants, revocations and changes of members and owners end as they do in PostgreSQL, and
 * leave everyone with the same privileges. {@code -Dseed=n} plays one seed.
 */
class GrantsPropertyTest {
  private static final List<String> USERS = List.of("ana", "bob", "cat", "dan");
  private static final int STEPS = 150;
  private static final int STEPS_BETWEEN_SURVEYS = 10;

  private static final String SETUP =
      "CREATE USER ana; CREATE USER bob; CREATE USER cat; CREATE USER dan NOINHERIT; CREATE SCHEMA s AUTHORIZATION ana;"
          + " GRANT USAGE, CREATE ON SCHEMA s TO PUBLIC; CREATE TABLE s.t (n int); CREATE TABLE s.u (n int); ALTER TABLE s.u OWNER TO bob";

  private static final List<String> SURVEYS =
      List.of(
          "SELECT table_name, grantee, privilege_type, grantor, is_grantable FROM information_schema.table_privileges WHERE table_schema = 's' ORDER BY 1, 2, 3, 4",
          """
      SELECT r, p, has_table_privilege(r, 's.t', p), has_table_privilege(r, 's.u', p), has_schema_privilege(r, 's', 'create'), pg_has_role(r, 'ana', 'member'), pg_has_role(r, 'bob', 'usage')
      FROM unnest(ARRAY['ana', 'bob', 'cat', 'dan']) a (r), unnest(ARRAY['select', 'update', 'select with grant option']) b (p) ORDER BY 1, 2""");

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
        String sql = step == 0 ? SETUP : statement(random);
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

  private static String maybe(RandomGenerator random, String clause) {
    return random.nextBoolean() ? clause : "";
  }

  private static String pick(RandomGenerator random, List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
