package dev.tarn.engine.script;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.engine.LakeOptions;
import dev.tarn.engine.Storing;
import dev.tarn.engine.property.Dice;
import dev.tarn.testing.Postgres;
import dev.tarn.testing.Script;
import dev.tarn.testing.Started;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random policies and statements end as they do in PostgreSQL. Queries of several tables also hold
 * the joins that Tarn has reordered to PostgreSQL's answers. {@code -Dseed=n} plays one seed.
 */
class RowSecurityPropertyTest {
  private static final int STEPS = 160;
  private static final List<String> USERS = List.of("ana", "bob", "cat");
  private static final String SETUP =
      """
      CREATE ROLE team; CREATE USER ana IN ROLE team; CREATE USER bob IN ROLE team; CREATE USER cat;
      CREATE TABLE t (id int PRIMARY KEY, who text, n int); CREATE TABLE u (id int PRIMARY KEY, who text, n int);
      CREATE TABLE e (who text, n int); INSERT INTO e VALUES ('ana', 1), ('ana', 2), ('bob', 3), ('cat', NULL), ('cat', 0);
      GRANT ALL ON t, u, e TO PUBLIC; ALTER TABLE t ENABLE ROW LEVEL SECURITY; ALTER TABLE u ENABLE ROW LEVEL SECURITY;
      CREATE POLICY p0 ON t USING (n > 0); CREATE POLICY p0 ON u USING (who <> 'cat')""";

  @Started private static Postgres postgres;

  static LongStream fewSeeds() {
    Long chosen = Long.getLong("seed");
    return chosen == null ? LongStream.rangeClosed(1, 3) : LongStream.of(chosen);
  }

  static LongStream manySeeds() {
    return LongStream.rangeClosed(4, 40);
  }

  @ParameterizedTest
  @MethodSource("fewSeeds")
  void rowSecurityAgrees(long seed, @TempDir Path folder) throws Exception {
    Steps steps = new Steps(new Dice(seed));
    StringBuilder played = new StringBuilder("seed " + seed + ", as a script:\n");
    try (TarnSubject tarn =
            new TarnSubject(LakeOptions.in(folder), seed % 2 == 0 ? Storing.FILES : Storing.TAILS);
        PostgresSubject oracle = new PostgresSubject(postgres)) {
      for (int step = 0; step <= STEPS; step++) {
        String user = step < 3 || steps.dice.oneIn(4) ? "" : steps.dice.pick(USERS);
        String sql =
            step == 0
                ? SETUP.replace('\n', ' ')
                : step < 3
                    ? steps.fill(step == 1 ? "t" : "u")
                    : user.isEmpty() ? steps.ofOwner() : steps.ofUser();
        played.append(user).append("> ").append(sql).append('\n');
        Script.Outcome ours = tarn.run(user, sql);
        assertThat(essence(ours))
            .as("%s%s", played, ours.message())
            .isEqualTo(essence(oracle.run(user, sql)));
        String all = "SELECT 't', * FROM t UNION ALL SELECT 'u', * FROM u";
        if (!sql.startsWith("SELECT") && !sql.contains("POLICY")) {
          assertThat(essence(tarn.run("", all)))
              .as("%s", played)
              .isEqualTo(essence(oracle.run("", all)));
        }
      }
    }
  }

  @Tag("long")
  @ParameterizedTest
  @MethodSource("manySeeds")
  void rowSecurityAgreesForManySeeds(long seed, @TempDir Path folder) throws Exception {
    rowSecurityAgrees(seed, folder);
  }

  private static List<Object> essence(Script.Outcome outcome) {
    return List.of(outcome.sqlState(), outcome.tag(), outcome.rows().stream().sorted().toList());
  }

  /**
   * A key is never proposed twice, unless its row is visible: there PostgreSQL tells of hidden
   * rows.
   */
  private static final class Steps {
    final Dice dice;
    private int lastId;

    Steps(Dice dice) {
      this.dice = dice;
    }

    String fill(String table) {
      return "INSERT INTO "
          + table
          + " VALUES "
          + Stream.generate(this::row).limit(8).collect(joining(", "));
    }

    private String row() {
      return "(" + ++lastId + ", " + who() + ", " + number() + ")";
    }

    private String who() {
      return dice.pick("'ana'", "'bob'", "'cat'", "'ana'", "NULL");
    }

    private String number() {
      return dice.oneIn(10) ? "NULL" : "" + dice.below(5);
    }

    String ofOwner() {
      String table = dice.pick("t", "u");
      String policy = "p" + dice.below(5) + " ON " + table;
      return switch (dice.below(10)) {
        case 0 -> "DROP POLICY " + policy;
        case 1 ->
            "ALTER POLICY "
                + policy
                + dice.pick(" TO " + roles(), " USING (" + condition(table) + ")");
        case 2 -> fill(table);
        default ->
            "DROP POLICY IF EXISTS "
                + policy
                + "; CREATE POLICY "
                + policy
                + (dice.oneIn(5) ? " AS RESTRICTIVE" : "")
                + clauses(table);
      };
    }

    private String clauses(String table) {
      String command = dice.pick("ALL", "ALL", "SELECT", "INSERT", "UPDATE", "DELETE");
      boolean using = !command.equals("INSERT") && !dice.oneIn(10);
      boolean check =
          command.equals("INSERT") || (List.of("ALL", "UPDATE").contains(command) && dice.oneIn(2));
      return " FOR "
          + command
          + " TO "
          + roles()
          + (using ? " USING (" + condition(table) + ")" : "")
          + (check ? " WITH CHECK (" + condition(table) + ")" : "");
    }

    private String roles() {
      return dice.pick("PUBLIC", "PUBLIC", "team", "ana", "bob, cat");
    }

    private String condition(String table) {
      return switch (dice.below(12)) {
        case 0 -> "who = current_user";
        case 1 -> "n " + dice.pick("<", ">", "<>", "=") + " " + dice.below(5);
        case 2 ->
            "n " + dice.pick("IN", "NOT IN") + " (SELECT e.n FROM e WHERE e.who = current_user)";
        case 3 ->
            dice.pick("", "NOT ")
                + "EXISTS (SELECT 1 FROM e WHERE e.n = "
                + table
                + ".n AND e.who = "
                + table
                + ".who)";
        case 4 -> table.equals("t") ? "n IN (SELECT n FROM u)" : "id % 2 = 0";
        case 5 ->
            "("
                + condition(table)
                + ") "
                + dice.pick("AND", "OR", "OR")
                + " ("
                + condition(table)
                + ")";
        case 6 -> "NOT (" + condition(table) + ")";
        case 7 -> "coalesce(n, 0) + id % 3 < (SELECT max(n) FROM e)";
        case 8 ->
            dice.pick(
                "n IS NOT NULL",
                "n BETWEEN 1 AND 3",
                "who IN ('ana', 'bob')",
                "who = ANY (ARRAY['ana', 'cat'])");
        default -> dice.pick("true", "true", "true", "false", "NULL");
      };
    }

    String ofUser() {
      String table = dice.pick("t", "u");
      String where = dice.pick("", " WHERE n > 1", " WHERE id % 3 = 0", " WHERE true");
      String returning = dice.pick("", "", " RETURNING id, n", " RETURNING 1");
      String set = dice.pick("n = " + number(), "n = " + table + ".n + 1", "who = " + who());
      return switch (dice.below(12)) {
        case 0, 1 -> "UPDATE " + table + " SET " + set + where + returning;
        case 2 ->
            "DELETE FROM "
                + table
                + dice.pick(" WHERE id % 5 = 0", " WHERE n = 4", where)
                + returning;
        case 3, 4 ->
            "INSERT INTO "
                + table
                + " VALUES "
                + row()
                + dice.pick("", " ON CONFLICT DO NOTHING", " ON CONFLICT (id) DO NOTHING")
                + returning;
        case 5 ->
            "INSERT INTO %1$s SELECT id, %2$s, %3$s::int FROM %1$s WHERE id %% 4 = %4$d ON CONFLICT (id) DO UPDATE SET %5$s%6$s%7$s"
                .formatted(
                    table,
                    who(),
                    number(),
                    dice.below(4),
                    set,
                    dice.pick("", " WHERE " + table + ".n > 2"),
                    returning);
        case 6 ->
            "MERGE INTO %s USING (VALUES (%d), (%d)) s(key) ON id = key WHEN MATCHED%s THEN %s WHEN NOT MATCHED AND key = %3$d THEN INSERT VALUES %s"
                .formatted(
                    table,
                    1 + dice.below(lastId),
                    ++lastId,
                    dice.pick("", " AND n > 1"),
                    dice.pick("DELETE", "UPDATE SET " + set, "DO NOTHING"),
                    "(key, " + who() + ", " + number() + ")")
                .replace("  ", " ");
        default -> query();
      };
    }

    private String query() {
      String join = dice.pick("JOIN", "JOIN", "LEFT JOIN", "FULL JOIN", "RIGHT JOIN");
      return dice.pick(
          "SELECT * FROM t",
          "SELECT who, count(*), min(n), max(id) FROM u GROUP BY who",
          "SELECT t.id, u.id, e.who FROM t, e, u WHERE t.n = u.n AND u.who = e.who AND e.n > 0",
          "SELECT t.id, u.id, e.n FROM t "
              + join
              + " u ON t.n = u.n "
              + join
              + " e ON e.who = u.who",
          "SELECT a.who, sum(b.n), count(DISTINCT c.id) FROM t a, t b, u c WHERE a.who = b.who AND b.n = c.n GROUP BY ROLLUP (a.who)",
          "SELECT id, (SELECT count(*) FROM u WHERE u.n < t.n) FROM t WHERE n NOT IN (SELECT n FROM e WHERE n > 2)",
          "SELECT t.id, rank() OVER (PARTITION BY t.who ORDER BY u.n) FROM t JOIN u USING (who) WHERE EXISTS (SELECT 1 FROM e WHERE e.n = u.n)",
          "SELECT t.id, u.id FROM t JOIN u ON t.n = u.n JOIN e ON e.n = t.n ORDER BY 1 DESC, 2 LIMIT 3 OFFSET 1",
          "SELECT * FROM (WITH x AS (SELECT n, max(id) m FROM t GROUP BY n) SELECT a.m, b.m, u.id FROM x a, x b, u WHERE a.n = b.n + 1 AND u.n = a.n) s",
          "SELECT n FROM t EXCEPT ALL SELECT u.n FROM u JOIN e USING (who)",
          "SELECT DISTINCT ON (t.who) t.who, t.id, x.top FROM t, e, LATERAL (SELECT max(id) top FROM u WHERE u.n = t.n) x WHERE e.who = t.who ORDER BY t.who, t.id");
    }
  }
}
