package dev.tarn.pipeline.dynamic;

import java.util.List;
import java.util.Random;
import java.util.function.Consumer;

/**
 * Queries of the shapes that refresh incrementally, nested in each other. Each gives the columns
 * {@code k int, g text, v int}, as the tables do, so any can be the input of any other.
 */
final class RandomQueries {

  /** {@code %1$s} and {@code %2$s} are inputs. Every window orders by all that it shows. */
  static final List<String> SHAPES =
      List.of(
          "SELECT k, upper(g) AS g, v * 2 %% 7 AS v FROM %1$s a",
          "SELECT * FROM %1$s a WHERE v > 1 OR g IS NULL",
          "SELECT k, g, unnest(ARRAY[v, k]) AS v FROM %1$s a",
          "SELECT k, g, u AS v FROM %1$s a, unnest(ARRAY[v, v, k]) AS e(u)",
          "SELECT k, g, u AS v FROM %1$s a LEFT JOIN LATERAL generate_series(1, a.v %% 3) AS e(u) ON true",
          "SELECT a.k, b.g, a.v + b.v AS v FROM %1$s a JOIN %2$s b ON a.k = b.k",
          "SELECT k, a.g, b.v FROM %1$s a JOIN %2$s b USING (k) WHERE a.v <> b.v",
          "SELECT a.k, b.g, b.v FROM %1$s a, %2$s b WHERE a.g IS NOT DISTINCT FROM b.g AND a.v = b.k",
          "SELECT a.k, b.g, coalesce(b.v, -1) AS v FROM %1$s a LEFT JOIN %2$s b ON a.k = b.k",
          "SELECT a.k, a.g, b.v FROM %1$s a LEFT JOIN %2$s b ON a.k = b.k AND a.v < b.v",
          "SELECT a.* FROM %1$s a LEFT JOIN %2$s b ON a.k = b.v WHERE b.v IS NULL",
          "SELECT k, a.g, b.v FROM %1$s a RIGHT JOIN %2$s b USING (k)",
          "SELECT k, a.g, b.v FROM %1$s a FULL JOIN %2$s b USING (k)",
          "SELECT * FROM %1$s a UNION ALL SELECT v, 'x', k FROM %2$s b",
          "SELECT k, g, NULL AS v FROM %1$s a UNION SELECT * FROM %2$s b",
          "SELECT DISTINCT k, g, v %% 2 AS v FROM %1$s a",
          "SELECT k, g, count(*)::int AS v FROM %1$s a GROUP BY k, g",
          "SELECT k %% 3 AS k, max(g) AS g, min(v) AS v FROM %1$s a GROUP BY k %% 3",
          "SELECT count(v)::int AS k, g, sum(v)::int AS v FROM %1$s a GROUP BY 2 HAVING count(*) > 1",
          "SELECT max(k) AS k, min(g) AS g, sum(v) FILTER (WHERE k > 1)::int AS v FROM %1$s a",
          "SELECT k, round(avg(v * 1.5), 3)::text AS g, max(v) - min(v) AS v FROM %1$s a GROUP BY ALL",
          "SELECT k, string_agg(g, '' ORDER BY g) AS g, count(DISTINCT v)::int AS v FROM %1$s a GROUP BY k",
          "SELECT k, g, v FROM (SELECT *, row_number() OVER (PARTITION BY k ORDER BY v DESC, g) AS n FROM %1$s a) r WHERE n = 1",
          "SELECT * FROM %1$s a QUALIFY rank() OVER (PARTITION BY g, k %% 2 ORDER BY v) <= 2",
          "SELECT k, g, (sum(v) OVER (PARTITION BY g ORDER BY k))::int AS v FROM %1$s a",
          "SELECT max(v) OVER (PARTITION BY k) AS k, lag(g) OVER (PARTITION BY v ORDER BY k, g) AS g, v FROM %1$s a QUALIFY count(*) OVER (PARTITION BY k, g, v) = 1",
          "SELECT k, g, (rank() OVER (PARTITION BY g ORDER BY sum(v)))::int AS v FROM %1$s a GROUP BY k, g",
          "SELECT DISTINCT ON (g) k, g, v FROM %1$s a ORDER BY g, v DESC, k",
          "WITH c(x, y, z) AS (SELECT * FROM %1$s a) SELECT l.x AS k, r.y AS g, l.z AS v FROM c l JOIN c r ON l.z = r.x");

  private final Random random;
  private final List<String> tables;
  private final Consumer<String> statements;
  private int views;

  /** {@code statements} runs those that make views. */
  RandomQueries(Random random, List<String> tables, Consumer<String> statements) {
    this.random = random;
    this.tables = tables;
    this.statements = statements;
  }

  /** A query of this shape, whose inputs nest so much deeper at most. */
  String query(int shape, int depth) {
    return SHAPES.get(shape % SHAPES.size()).formatted(input(depth), input(depth - 1));
  }

  private String input(int depth) {
    if (depth <= 0 || random.nextInt(4) == 0) {
      return tables.get(random.nextInt(tables.size()));
    }
    String query = query(random.nextInt(SHAPES.size()), depth - 1);
    if (random.nextInt(4) > 0) {
      return "(" + query + ")";
    }
    String view = "view" + ++views;
    statements.accept("CREATE VIEW " + view + " AS " + query);
    return view;
  }
}
