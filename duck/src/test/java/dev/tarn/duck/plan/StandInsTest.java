package dev.tarn.duck.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.common.Cancellation;
import dev.tarn.common.Column;
import dev.tarn.common.SqlType;
import dev.tarn.duck.Duck;
import dev.tarn.duck.DuckOptions;
import dev.tarn.duck.DuckSession;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StandInsTest {
  private static final String STAR =
      "SELECT count(*), sum(f.n) FROM temp.main.__tarn_%1$s_a a, temp.main.__tarn_%1$s_b b, temp.main.__tarn_%1$s_f f WHERE f.n %% 100 = a.n AND f.m = b.n AND b.m <> length('__tarn_at0')";

  private Duck duck;
  private DuckSession session;

  @BeforeEach
  void start(@TempDir Path folder) {
    duck = Duck.confined(DuckOptions.spillingTo(folder), List.of());
    StandIns.registerOn(duck);
    session = duck.session();
  }

  @AfterEach
  void stop() {
    session.close();
    duck.close();
  }

  @Test
  void aStarOfSecureViewsLosesItsCrossProductUnderAnyNames() {
    for (String run : List.of("first", "second")) {
      List<Planner.Relation> relations = new ArrayList<>();
      for (String table : List.of("a", "b", "f")) {
        String name = "__tarn_" + run + "_" + table;
        session.execute(
            "CREATE TEMP SECURE VIEW "
                + name
                + " AS SELECT i AS n, i % 50 AS m FROM range("
                + (table.equals("f") ? 10_000 : 100)
                + ") t(i)");
        relations.add(
            new Planner.Relation(
                name,
                List.of(
                    new Column("n", SqlType.Simple.BIGINT), new Column("m", SqlType.Simple.BIGINT)),
                Optional.empty()));
      }
      String written = STAR.formatted(run);
      String reordered =
          new StandIns(duck, relations, name -> name.endsWith("f") ? 6_000_000 : 10_000)
              .reordered(written, ZoneOffset.UTC, new Cancellation())
              .orElseThrow();

      assertThat(plan(written)).contains("Cross Product");
      assertThat(plan(reordered)).doesNotContain("Cross Product");
      assertThat(answer(reordered)).isEqualTo(answer(written));
    }
  }

  @Test
  void noPlanIsKeptThatHoldsTheTimeOrTheSession() {
    List<String> changing =
        session.list(
            """
        WITH own AS (SELECT DISTINCT function_name AS name FROM duckdb_functions() WHERE stability = 'CONSISTENT_WITHIN_QUERY')
        SELECT name FROM own UNION SELECT function_name FROM duckdb_functions(), own WHERE regexp_matches(macro_definition, '\\b' || name || '\\b')
        """,
            row -> row.getString(1));
    assertThat(changing)
        .contains("now")
        .allMatch(name -> StandIns.CLOCK.matcher(name + "(").find());
  }

  private String plan(String sql) {
    return session.list("EXPLAIN " + sql, row -> row.getString(2)).get(0);
  }

  private List<String> answer(String sql) {
    return session.list(sql, row -> row.getString(1) + "|" + row.getString(2));
  }
}
