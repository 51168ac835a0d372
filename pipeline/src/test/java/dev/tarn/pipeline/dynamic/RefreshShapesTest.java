package dev.tarn.pipeline.dynamic;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.engine.LakeOptions;
import dev.tarn.pipeline.TestLake;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Queries over many types, with the way in which each refreshes. The oracle is the query run
 * afresh.
 */
class RefreshShapesTest {

  private static final String ROWS =
      """
      SELECT i, (ARRAY['0', '-0', 'NaN', 'Infinity', '1.5', NULL]::float8[])[1 + i %% 6], (i * 1.25)::numeric(9, 2),
        ('v' || i %% 4)::varchar(5), timestamptz '2026-01-01' + i * interval '7 hours', jsonb_build_object('n', i %% 3, 'l', ARRAY[i, 1]),
        CASE WHEN i %% 4 > 0 THEN ARRAY[i %% 3, NULL] END, struct_pack(a := nullif(i %% 3, 0), b := 'x'), i %% 2 = 0
      FROM generate_series(%d, %d) g(i)""";

  private static final Map<String, String> QUERIES = new LinkedHashMap<>();

  private static TestLake lake;

  static {
    incremental("SELECT f, j, l, s FROM t");
    incremental(
        "SELECT id, id AS again, 'x' AS x, NULL AS nothing, n / 3 AS third FROM t ORDER BY id");
    incremental(
        "SELECT l, s, count(*) AS c, sum(n) AS sn, avg(n) AS an, avg(id) AS ai, bool_or(b) AS any_b FROM t GROUP BY l, s");
    incremental(
        "SELECT s.a + 1 AS a, max(f) AS mf, min(ts) AS first, max(v) AS mv, sum(id::bigint) AS si FROM t GROUP BY s");
    incremental(
        "SELECT date_trunc('day', ts) AS d, sum(n::float8) AS f, array_agg(id ORDER BY id) AS ids, percentile_cont(0.5) WITHIN GROUP (ORDER BY id) AS m FROM t GROUP BY d");
    incremental(
        "SELECT (id % 3) * 2 AS twice, count(*) AS c FROM t GROUP BY id % 3 HAVING c > 1 AND sum(id) > 0");
    incremental(
        "SELECT j ->> 'n' AS n, e.value AS e FROM t, jsonb_array_elements_text(j -> 'l') e");
    incremental("SELECT id, u.x, u.o FROM t LEFT JOIN unnest(l) WITH ORDINALITY u(x, o) ON true");
    incremental("SELECT id, h FROM t, LATERAL (SELECT id / 2 AS h) x WHERE h > 2");
    incremental("SELECT 1 AS one FROM (SELECT unnest(l) FROM t) u");
    incremental("SELECT DISTINCT 'x' AS x FROM t WHERE id < 3");
    incremental("SELECT count(*) AS c FROM t a, t b");
    incremental(
        "SELECT x, count(id) AS c FROM (VALUES ('v1'), ('v9')) k(x) LEFT JOIN t ON v = x GROUP BY x");
    incremental(
        "SELECT id, to_jsonb(r) AS r FROM (SELECT id, v FROM t) r NATURAL JOIN (SELECT id, b FROM t) q");
    incremental(
        "SELECT * EXCLUDE (ts) FROM t QUALIFY row_number() OVER (PARTITION BY s, l ORDER BY id DESC) = 1");
    incremental(
        "SELECT id, sum(n) OVER w AS running FROM t WINDOW w AS (PARTITION BY b ORDER BY id ROWS 2 PRECEDING)");
    incremental("SELECT n FROM t UNION ALL SELECT id FROM t UNION ALL SELECT '7'");
    incremental("SELECT id FROM t WHERE v LIKE 'v%' AND current_user = 'admin'");
    full("SELECT id FROM t WHERE ts < now()", "the query reads the time");
    full("SELECT id FROM t WHERE ts < 'tomorrow'", "the query reads the time");
    full("SELECT id FROM t WHERE random() < 2", "the query calls random()");
    full(
        "SELECT id FROM t WHERE current_setting('TimeZone') <> ''",
        "the query calls current_setting()");
    full("SELECT id FROM t, sys.branches", "the query reads a system relation");
    full("SELECT id FROM t AT (VERSION => 'main')", "the query reads another version");
    full("SELECT id FROM t ORDER BY id LIMIT 3", "the query has LIMIT");
    full(
        "SELECT id FROM t WHERE id IN (SELECT id * 2 FROM t)",
        "the query has a subquery outside FROM");
    full(
        "SELECT id, rank() OVER (ORDER BY id) AS r FROM t",
        "the query has a window function without PARTITION BY");
    full("SELECT v, b, count(*) AS c FROM t GROUP BY ROLLUP (v, b)", "the query has GROUPING SETS");
    full("SELECT id FROM t ORDER BY unnest(l)", "the query has an unnest in ORDER BY");
    full("SELECT id FROM t EXCEPT SELECT id * 2 FROM t", "the query has EXCEPT");
    full(
        "SELECT array_agg(id) AS ids FROM (SELECT id FROM t ORDER BY id DESC) s",
        "the query has an aggregate or a window function over a sorted");
    full(
        "SELECT count(*) AS c FROM t GROUP BY ts - timestamptz '2026-01-02'",
        "the query's parts cannot be computed or stored");
  }

  private static void incremental(String query) {
    QUERIES.put(query, "incremental|NULL");
  }

  private static void full(String query, String reason) {
    QUERIES.put(query, "full|" + reason);
  }

  static Set<String> queries() {
    return QUERIES.keySet();
  }

  private static String tableOf(String query) {
    return "d" + List.copyOf(queries()).indexOf(query);
  }

  @BeforeAll
  static void changeTheSourceOfAll(@TempDir Path folder) {
    lake = new TestLake(LakeOptions.in(folder));
    lake.run(
        "CREATE TABLE t (id int, f float8, n numeric(9, 2), v varchar(5), ts timestamptz, j jsonb, l int[], s struct(a int, b text), b boolean)");
    lake.run("INSERT INTO t " + ROWS.formatted(1, 20));
    lake.run("FLUSH t");
    queries()
        .forEach(
            query ->
                lake.run(
                    "CREATE DYNAMIC TABLE "
                        + tableOf(query)
                        + " TARGET_LAG DOWNSTREAM AS "
                        + query));
    lake.run("INSERT INTO t " + ROWS.formatted(15, 30).replace("SELECT i,", "SELECT i + 100,"));
    lake.run("DELETE FROM t WHERE id < 9");
    lake.run("UPDATE t SET f = -f, n = NULL, v = 'v9' WHERE id IN (12, 13, 20)");
  }

  @AfterAll
  static void close() {
    lake.close();
  }

  @ParameterizedTest
  @MethodSource("queries")
  void aRefreshGivesTheQuerysRows(String query) {
    String table = tableOf(query);
    lake.run("REFRESH DYNAMIC TABLE " + table);
    lake.run("CREATE OR REPLACE TEMP TABLE afresh AS " + query);

    assertThat(lake.rows("SELECT * FROM " + table))
        .containsExactlyInAnyOrderElementsOf(lake.rows("SELECT * FROM afresh"));
    assertThat(
            lake.rows(
                "SELECT mode, reason FROM sys.refreshes WHERE table_name = '"
                    + table
                    + "' ORDER BY started_at"))
        .hasSize(2)
        .last(InstanceOfAssertFactories.STRING)
        .startsWith(QUERIES.get(query));
  }
}
