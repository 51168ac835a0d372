package dev.tarn.duck.plan;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tarn.common.Cancellation;
import dev.tarn.common.Column;
import dev.tarn.duck.DuckOptions;
import dev.tarn.duck.DuckTypes;
import java.io.IOException;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FlowsTest {
  private static final List<Planner.Relation> RELATIONS =
      List.of(
          table(
              "t",
              "a INTEGER",
              "b INTEGER",
              "c VARCHAR",
              "l INTEGER[]",
              "s STRUCT(x INTEGER, y VARCHAR)"),
          table("u", "k INTEGER", "d INTEGER", "e VARCHAR"),
          new Planner.Relation(
              "v", List.of(), Optional.of("SELECT a + d AS total, c FROM t JOIN u ON b = k")));

  @TempDir static Path folder;
  private static Planner planner;

  @BeforeAll
  static void open() {
    planner = new Planner(DuckOptions.spillingTo(folder), duck -> {});
  }

  @AfterAll
  static void close() {
    planner.close();
  }

  private static Planner.Relation table(String name, String... columns) {
    return new Planner.Relation(
        name,
        Stream.of(columns)
            .map(column -> column.split(" ", 2))
            .map(parts -> new Column(parts[0], DuckTypes.parse(parts[1])))
            .toList(),
        Optional.empty());
  }

  private static List<Flow> flows(String sql, int width) {
    return planner.flows(sql, width, RELATIONS, ZoneOffset.UTC, new Cancellation());
  }

  private static String text(Flow flow) {
    return flow.origins().stream()
        .map(origin -> String.join(".", origin.path()))
        .sorted()
        .reduce((one, other) -> one + " " + other)
        .orElse("-");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
          SELECT b, a + b, 1 FROM t WHERE c = 'x' ORDER BY l LIMIT 3                           ; b, a b, -
          SELECT CASE WHEN a > 1 THEN c END, coalesce(a, b), a IN (1, b), a BETWEEN 1 AND b FROM t ; a c, a b, a b, a b
          SELECT try(c::INT), c COLLATE nocase, a IS NULL OR b = 1, rowid FROM t               ; c, c, a b, -
          SELECT c, sum(a), count(*), count(b), grouping(c) FROM t GROUP BY ROLLUP (c)         ; c, a, -, b, -
          SELECT sum(a) FILTER (WHERE b > 0), string_agg(c ORDER BY a) FROM t HAVING max(l) > [] ; a b, a c
          SELECT quantile_cont(a, 0.5), mode() WITHIN GROUP (ORDER BY c), arg_max(c, b) FROM t ; a, c, b c
          SELECT lag(a, 1, b) OVER (PARTITION BY c ORDER BY l), rank() OVER (PARTITION BY c ORDER BY b) FROM t ; a b, b
          SELECT sum(a) OVER (ORDER BY c ROWS b PRECEDING), sum(a) OVER (ORDER BY b RANGE 2 PRECEDING) FROM t ; a b, a b
          SELECT c FROM t QUALIFY row_number() OVER (ORDER BY a) = 1                           ; c
          SELECT DISTINCT ON (a) c FROM t USING SAMPLE 3                                       ; c
          SELECT e, c FROM t JOIN u ON a = k                                                   ; e, c
          SELECT e, c FROM t FULL JOIN u ON a + k > 1 OR b = d                                 ; e, c
          SELECT a FROM t FULL JOIN (SELECT k AS a FROM u) USING (a)                           ; a k
          SELECT e FROM t ASOF JOIN u ON a >= k                                                ; e
          SELECT e, c FROM t POSITIONAL JOIN u                                                 ; e, c
          SELECT c FROM t ANTI JOIN u ON a = k                                                 ; c
          SELECT d FROM t, range(3), u                                                         ; d
          SELECT a, c FROM t UNION SELECT d, e FROM u UNION ALL SELECT b, 'x' FROM t           ; a b d, c e
          SELECT a, c FROM t UNION BY NAME SELECT e AS c, k FROM u                             ; a, c e, k
          SELECT a FROM t INTERSECT SELECT d FROM u EXCEPT SELECT b FROM t                     ; a d
          WITH w AS MATERIALIZED (SELECT a, c FROM t) SELECT x.c, y.a FROM w x, w y            ; c, a
          WITH RECURSIVE r(x, y, z) AS (SELECT a, b, 0 FROM t UNION ALL SELECT y, d, x FROM r JOIN u ON x = k) FROM r ; a b d, b d, a b d
          SELECT (SELECT max(d) FROM u WHERE k = a), (SELECT count(*) FROM u WHERE k > b) FROM t ; d, -
          SELECT (SELECT c || d FROM u WHERE e = c LIMIT 1) FROM t                             ; c d
          SELECT (SELECT (SELECT a + d FROM range(1)) FROM u WHERE k = b) FROM t               ; a d
          SELECT b IN (SELECT d FROM u WHERE k > 0), EXISTS (FROM u WHERE k > a) FROM t        ; b d, a
          SELECT c FROM t WHERE a IN (SELECT d FROM u) AND NOT EXISTS (FROM u WHERE k = b)     ; c
          SELECT (WITH RECURSIVE r(n) AS (SELECT a UNION ALL SELECT n + b FROM r WHERE n < 3) SELECT max(n) FROM r) FROM t ; a b
          SELECT x, c FROM t, LATERAL (SELECT d + a AS x FROM u WHERE k = b)                   ; a d, c
          SELECT unnest(l), c FROM t                                                           ; l, c
          SELECT x, n, c FROM t, unnest(l) z(x), generate_series(1, a) g(n)                    ; l, a, c
          SELECT * FROM (VALUES (1, 2), ((SELECT max(d) FROM u), 3))                           ; d, -
          SELECT x FROM t, (VALUES (a), (b)) z(x)                                              ; a b
          SELECT list_transform(l, lambda x: x + b), list_filter([1], lambda x: x > a) FROM t  ; b l, a
          SELECT list_transform([1], lambda x: list_transform([2], lambda y: x + y + b)) FROM t ; b
          SELECT invoke(lambda x: invoke(lambda y: x + y + b, 1), a) FROM t                    ; a b
          SELECT s, s.y, s IS NULL, s::VARCHAR FROM t                                          ; s.x s.y, s.y, s.x s.y, s.x s.y
          SELECT p.q, p.r FROM (SELECT CASE WHEN b > 0 THEN {q: a, r: c} ELSE {q: 1, r: s.y} END AS p FROM t) ; a b, b c s.y
          SELECT p.x FROM (SELECT {x: a, y: c} AS p FROM t UNION ALL SELECT e::STRUCT(x INT, y TEXT) FROM u) ; a e
          SELECT ({x: a, y: b}::STRUCT(x BIGINT, y BIGINT)).y, ({x: a, y: b}::STRUCT(y INT, z INT)).y FROM t ; b, a b
          SELECT u FROM u                                                                      ; d e k
          PIVOT u ON e IN ('p', 'q') USING sum(d) GROUP BY k                                   ; k, d e, d e
          SELECT k, _21 FROM (PIVOT u ON e IN (_1, _2, _3, _4, _5, _6, _7, _8, _9, _10, _11, _12, _13, _14, _15, _16, _17, _18, _19, _20, _21) USING sum(d) GROUP BY k) ; k, d e
          UNPIVOT u ON k, d                                                                    ; e, -, d k
          SELECT c, total FROM v                                                               ; c, a d
          """)
  void eachColumnHasTheOriginsOfItsValues(String sql, String expected) {
    assertThat(
            flows(sql, expected.split(",", -1).length).stream()
                .map(FlowsTest::text)
                .collect(joining(", ")))
        .isEqualTo(expected);
  }

  @Test
  void whatChoseAStructIsKeptApartFromItsFields() {
    Flow row =
        flows(
                "SELECT CASE WHEN k IS NULL THEN {p: a, q: c} WHEN d > b THEN {p: 0, q: e} END FROM t LEFT JOIN u ON a = k",
                1)
            .get(0);

    assertThat(text(row.field("q"))).isEqualTo("b c d e k");
    assertThat(text(row.unconditional().field("q"))).isEqualTo("c e");
  }

  @Test
  void aPlanThatDoesNotSerializeTakesFromEveryColumn() {
    String sql =
        "WITH RECURSIVE r(x, y) USING KEY (x) AS (SELECT a, b FROM t UNION SELECT y, x FROM r) FROM r";

    assertThat(flows(sql, 2))
        .extracting(FlowsTest::text)
        .containsExactly("a b c d e k l s", "a b c d e k l s");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'type': 'LOGICAL_NOVELTY'}",
        "{'type': 'LOGICAL_PROJECTION', 'children': [$], 'expressions': [{'expression_class': 'BOUND_NOVELTY'}]}",
        "{'type': 'LOGICAL_PROJECTION', 'children': [$], 'expressions': [{'expression_class': 'BOUND_REF', 'index': 1}]}",
        "{'type': 'LOGICAL_COMPARISON_JOIN', 'children': [$, $], 'join_type': 'NOVEL'}"
      })
  void nothingIsSaidOfAPlanWithAnUnclassifiedPart(String plan) throws IOException {
    String json = plan.replace("$", "{'type': 'LOGICAL_DUMMY_SCAN'}").replace('\'', '"');

    assertThat(PlanFlows.of(new ObjectMapper().readTree(json))).isEmpty();
  }
}
