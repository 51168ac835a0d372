package dev.tarn.dialect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.common.TarnException;
import dev.tarn.duck.tree.Expression;
import dev.tarn.duck.tree.QueryTree;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AllowListTest {
  private static final TestEngine TARN = new TestEngine();

  @AfterAll
  static void close() {
    TARN.close();
  }

  @Test
  void everyFunctionOfDuckDbHasBeenJudged() {
    Set<String> judged = new HashSet<>();
    Stream.of("functions", "table functions", "refused", "hidden")
        .map(AllowList::section)
        .forEach(judged::addAll);
    // Operators of several words, collations and Tarn's own function have no name that a call can
    // give.
    List<String> present =
        TARN.session.list(
            "SELECT DISTINCT function_name FROM duckdb_functions() WHERE NOT regexp_matches(function_name, ' |^(__internal|__tarn|collate_|icu_collate_)')",
            row -> row.getString(1));
    assertThat(judged).containsExactlyInAnyOrderElementsOf(present);
    assertThat(AllowList.section("functions"))
        .doesNotContainAnyElementsOf(AllowList.section("refused"))
        .doesNotContainAnyElementsOf(AllowList.section("hidden"));
  }

  @Test
  void noAllowedMacroReadsATableOrCallsWhatIsRefused() {
    Set<String> closed = new HashSet<>(AllowList.section("refused"));
    closed.addAll(AllowList.section("hidden"));
    List<String> bodies =
        TARN.session.list(
            "SELECT function_name, macro_definition FROM duckdb_functions() WHERE function_type = 'macro'",
            row -> AllowList.isFunction(row.getString(1)) ? row.getString(2) : "1");
    assertThat(bodies).hasSizeGreaterThan(50);
    for (String body : bodies) {
      QueryTree tree = TARN.parse("SELECT " + body);
      assertThat(tree.tableReferences()).as(body).isEmpty();
      assertThat(tree.functionScans()).as(body).isEmpty();
      assertThat(tree.expressions())
          .as(body)
          .noneMatch(
              expression ->
                  expression instanceof Expression.Call call && closed.contains(call.name()));
    }
  }

  @Test
  void everyAllowedAggregateIsKnownAsOne() {
    List<String> aggregates =
        TARN.session.list(
            "SELECT function_name FROM duckdb_functions() WHERE function_type = 'aggregate'",
            row -> row.getString(1));
    assertThat(AllowList.section("aggregates"))
        .containsAll(aggregates.stream().filter(AllowList::isFunction).toList());
  }

  @Test
  void everyLineOfPostgresFunctionsCanBeRead() {
    assertThat(Signatures.names())
        .hasSizeGreaterThan(150)
        .allSatisfy(name -> assertThat(Signatures.of(name)).isNotEmpty());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          42501 | FROM read_csv('in.csv')
          42501 | SELECT 1 LIMIT (SELECT count(*) FROM glob('*'))
          42501 | SELECT sum(1) OVER (ORDER BY (FROM query('SELECT 1')))
          42501 | FROM system.main.duckdb_settings()
          42501 | SELECT ('SELECT 1').json_serialize_plan()
          42501 | SELECT [getvariable(x) FOR x IN ['a']]
          42501 | SELECT * REPLACE (stats(a) AS a) FROM (SELECT 1 AS a)
          42501 | FROM (SELECT 1 AS a) PIVOT (max(current_query()) FOR a IN (1))
          42501 | FROM "READ_CSV"('in.csv')
          42883 | SELECT current_setting('temp_directory')
          42883 | SELECT pg_catalog.pg_get_viewdef(1)
          42883 | SELECT current_catalog
          42883 | SELECT list_aggregate([1], 'combine_aggr')
          42883 | SELECT list_aggregate([1], 's' + 'um')
          42883 | SELECT main.lower('a')
          42704 | SELECT 1::nosuch
          42704 | SELECT 'a' COLLATE nosuch
          0A000 | SELECT 'a'::enum('a')
          0A000 | WITH x AS (INSERT INTO t VALUES (1)) SELECT 1
          0A000 | WITH x AS (DELETE FROM t RETURNING *) FROM x
          0A000 | WITH x AS (COPY (SELECT 1) TO 'out.csv') SELECT 1
          0A000 | FROM (SHOW TABLES)
          0A000 | SELECT (SUMMARIZE SELECT 1)
          0A000 | PRAGMA version
          0A000 | PIVOT t ON a
          0A000 | SELECT 1 FOR UPDATE
          42601 | SELECT 1; SELECT 2
          42P01 | FROM 'in.csv'
          42P01 | FROM duckdb_views
          """)
  void refuses(String sqlState, String sql) {
    assertThatThrownBy(() -> TARN.translate(sql))
        .isInstanceOfSatisfying(
            TarnException.class,
            failure ->
                assertThat(failure.code().sqlState()).as(failure.getMessage()).isEqualTo(sqlState));
  }
}
