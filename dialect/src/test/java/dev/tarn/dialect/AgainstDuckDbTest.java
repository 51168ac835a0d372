package dev.tarn.dialect;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * What only DuckDB has must come through the translation with the answer that DuckDB itself gives.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class AgainstDuckDbTest {
  private final TestEngine tarn = new TestEngine();

  @BeforeAll
  void createTable() {
    tarn.create(
        "t",
        "id int, k text, s text, n numeric(6,2), l int[], st struct(a int, b text), m map(text, int)",
        "(1, 'a', 'ab', 1.5, [1, 2, 3], {a: 1, b: 'x'}, MAP {'x': 1}), (2, 'a', NULL, 2.25, [], (2, 'y'), MAP {}), (3, 'b', '7', 0, NULL, NULL, NULL)");
    tarn.session.execute("CREATE TEMP VIEW t AS FROM stored_t");
  }

  @AfterAll
  void close() {
    tarn.close();
  }

  static List<String> queries() {
    return AllowList.resource("corpus/duckdb.sql");
  }

  @ParameterizedTest
  @MethodSource("queries")
  void answersAsDuckDbDoes(String sql) {
    assertThat(tarn.run(sql).rows())
        .as(sql)
        .isEqualTo(tarn.read(sql, tarn.session.describe(sql)).rows());
  }
}
