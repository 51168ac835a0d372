package dev.tarn.engine.query.portable;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.common.Column;
import dev.tarn.common.SqlType;
import dev.tarn.common.SqlType.Simple;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * What the subset leaves out. The module {@code interop} holds what it takes to Spark's answers.
 */
class PortableQueryTest {
  private static final List<Column> COLUMNS =
      List.of(
          new Column("id", Simple.BIGINT),
          new Column("Word", Simple.TEXT),
          new Column("ratio", Simple.REAL),
          new Column("wide", SqlType.Decimal.DEFAULT),
          new Column("user", Simple.TEXT),
          new Column("doc", Simple.JSONB));

  private static String translate(String dialect, String sql) {
    return PortableQuery.translate(dialect, sql, List.of("Word", "id"), table -> COLUMNS);
  }

  @Test
  void namesAreResolvedAsTheirEngineWouldAndOperatorsKeepTheirRank() {
    assertThat(translate("spark", "SELECT WORD FROM Orders WHERE NOT `ID` = 1 + 2 * 3 OR true"))
        .isEqualToIgnoringWhitespace(
            """
            SELECT "orders"."Word" FROM "Orders" AS "orders"
            WHERE ((NOT ("orders"."id" = ((1) + ((2) * (3))))) or (true))
            """);
    assertThat(translate("trino", "SELECT \"word\" FROM Orders"))
        .endsWith("FROM \"orders\" AS \"orders\"");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          spark  | SELECT id / 2 FROM t                        | "/"
          duckdb | SELECT id // 2 FROM t                       | "//"
          spark  | SELECT "id" FROM t                          | a "
          trino  | SELECT `id` FROM t                          | a `
          spark  | SELECT 'it''s' FROM t                       | spelling
          spark  | SELECT 'a`b' FROM t                         | spelling
          spark  | SELECT id FROM t WHERE word LIKE 'a\\_'     | a \\
          spark  | SELECT '${name}' FROM t                     | a $
          spark  | SELECT id /* /* */ FROM t                   | a /*
          spark  | SELECT 1L FROM t                            | 1L
          spark  | SELECT 1e3 FROM t                           | 1e3
          spark  | SELECT id FROM t ORDER BY word LIMIT 1      | "order"
          spark  | SELECT id FROM t GROUP BY 1                 | "1"
          spark  | SELECT avg(id) FROM t                       | "avg"
          spark  | SELECT cast(wide AS int) FROM t             | "cast"
          trino  | SELECT id FROM t WHERE ratio = 0.1          | real
          trino  | SELECT DISTINCT doc FROM t                  | jsonb
          spark  | SELECT id FROM t WHERE word = 1             | comparison
          spark  | SELECT wide * wide FROM t                   | 38 digits
          spark  | SELECT user FROM t                          | "user"
          spark  | SELECT id FROM t a JOIN t b ON true         | "id"
          spark  | SELECT * FROM t                             | a *
          duckdb | SELECT t.id FROM t SEMI JOIN u ON true      | "semi"
          duckdb | SELECT id ISNULL FROM t                     | "isnull"
          duckdb | SELECT id = 1 IS NULL FROM t                | "is"
          duckdb | SELECT id FROM range(3)                     | table function
          trino  | SELECT id FROM t UNION SELECT id FROM u     | "union"
          trino  | SELECT 1                                    | early end
          """)
  void whatTheEnginesMayReadDifferentlyIsNamed(String dialect, String sql, String obstacle) {
    assertThatThrownBy(() -> translate(dialect, sql))
        .isInstanceOf(PortableQuery.Obstacle.class)
        .hasMessageContaining(obstacle);
  }
}
