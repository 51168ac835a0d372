package dev.tarn.dialect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.common.Column;
import dev.tarn.common.Quoting;
import dev.tarn.common.SqlType;
import dev.tarn.common.SqlType.Simple;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Fragment;
import dev.tarn.dialect.token.Lexer;
import dev.tarn.dialect.token.Token;
import dev.tarn.duck.DuckTypes;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AssignmentTest {
  private static final TestEngine TARN = new TestEngine();

  @AfterAll
  static void close() {
    TARN.close();
  }

  /**
   * Each case runs on the expression itself, which may be folded, and on a column that holds it.
   */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          int                       | 2.5                                | 3
          int                       | 3000000000                         | 22003
          int                       | '1'::text                          | 42804
          int                       | true                               | 42804
          smallint                  | 1e5::float8                        | 22003
          numeric(4,2)              | 1.005                              | 1.01
          numeric(4,2)              | 99.995                             | 22003
          numeric(4,2)              | 'NaN'::float8                      | 22003
          numeric                   | 1 / 3.0                            | 0.3333333333
          numeric                   | 1e30                               | 22003
          real                      | 1e300::float8                      | 22003
          boolean                   | 1                                  | 42804
          text                      | 1.50                               | 1.50
          text                      | ARRAY[1, 2]                        | {1,2}
          varchar(3)                | 'äöü  '::text                      | äöü
          varchar(3)                | 'abcd'::text                       | 22001
          varchar(3)                | 1234                               | 22001
          fixed(2)                  | 'ab'::bytea                        | \\x6162
          fixed(2)                  | 'a'::bytea                         | 22026
          date                      | TIMESTAMP '2026-01-31 10:00'       | 2026-01-31
          date                      | DATE 'infinity'                    | 22008
          timestamptz               | TIMESTAMP '-infinity'              | 22008
          timestamp_ns              | TIMESTAMP 'infinity'               | 22008
          timestamptz_ns            | TIMESTAMPTZ '2026-01-31 10:00+01'  | 2026-01-31 09:00:00+00
          timestamp                 | 1                                  | 42804
          jsonb                     | '{"b":1,"a":1,"a":2}'::json        | {"a": 2, "b": 1}
          jsonb                     | '{}'::text                         | 42804
          variant                   | {a: [1]}                           | {"a":[1]}
          bigint[]                  | ARRAY[1, NULL]                     | {1,NULL}
          int[]                     | ARRAY['1'::text]                   | 42804
          varchar(1)[]              | ARRAY['ab']                        | 22001
          date[]                    | ARRAY[DATE 'infinity']             | 22008
          struct(a int, b text)     | ROW(1, 2)                          | {"a":1,"b":"2"}
          struct(a int, b text)     | {b: 'x'}                           | {"a":null,"b":"x"}
          struct(a int, b text)     | {a: 1, c: 2}                       | 42804
          struct(a varchar(1))[]    | [{a: 'ab'}]                        | 22001
          map(text, smallint)       | MAP {'k': 1}                       | {"k":1}
          map(text, smallint)       | MAP {'k': 99999}                   | 22003
          """)
  void convertsAnExpression(String type, String value, String expected) {
    Column target = new Column("c", TypeParser.parse(type));
    assertThat(outcome(target, () -> select(value, "", target))).isEqualTo(expected);
    assertThat(outcome(target, () -> select("x", "FROM (SELECT " + value + " AS x)", target)))
        .isEqualTo(expected);
  }

  /** Each case runs as a literal in a statement, and as a field that a loader has read. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          int                       | ` 7 `                              | 7
          int                       | 2.5                                | 22P02
          int                       | 3000000000                         | 22003
          numeric(4,2)              | 1.005                              | 1.01
          numeric(4,2)              | 1e2                                | 22003
          numeric                   | 1234567890123456789012345678.0123456789 | 1234567890123456789012345678.0123456789
          float8                    | -Infinity                          | -Infinity
          real                      | 1e39                               | 22003
          boolean                   | on                                 | t
          varchar(3)                | abcd                               | 22001
          bytea                     | \\x00ff                            | \\x00ff
          fixed(2)                  | \\x00                              | 22026
          date                      | 0001-01-01                         | 0001-01-01
          date                      | 2026-02-30                         | 22008
          date                      | infinity                           | 22008
          date                      | soon                               | 22007
          time                      | 23:59:59.999999                    | 23:59:59.999999
          time                      | 24:00                              | 22008
          timestamptz               | 2026-03-29 02:30:00+02             | 2026-03-29 00:30:00+00
          timestamp_ns              | 2026-01-31 01:02:03.123456789      | 2026-01-31 01:02:03.123456789
          timestamp_ns              | 2300-01-01                         | 22008
          timestamptz_ns            | 2026-01-31 01:02:03.123456789+01   | 2026-01-31 00:02:03.123456789+00
          uuid                      | 1                                  | 22P02
          json                      | {"a": 1,  "a": 2}                  | {"a": 1,  "a": 2}
          json                      | {"a": NaN}                         | 22P02
          jsonb                     | {"bb":1e1,"c":[]}                  | {"c": [], "bb": 10}
          text[]                    | {a,"b,c",NULL}                     | {a,"b,c",NULL}
          int[][]                   | {{1},{2,3}}                        | {{1},{2,3}}
          int[]                     | [1, null]                          | {1,NULL}
          struct(a int, b date)     | (1,2026-01-31)                     | {"a":1,"b":"2026-01-31"}
          struct(a int, b int[])    | {"b": [1], "a": null}              | {"a":null,"b":[1]}
          struct(a int, b text)     | {"c": 1}                           | 22P02
          struct(a int, b text)     | (1)                                | 22P02
          map(int, text)            | {"1": "x"}                         | {"1":"x"}
          """)
  void readsText(String type, String text, String expected) {
    Column target = new Column("c", TypeParser.parse(type));
    String literal = Quoting.literal(text);
    assertThat(outcome(target, () -> select(literal, "", target))).isEqualTo(expected);
    assertThat(
            outcome(
                target,
                () ->
                    "SELECT "
                        + Assignment.sql("x", Simple.UNKNOWN, target)
                        + " FROM (VALUES ("
                        + literal
                        + "), (NULL)) v(x)"))
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          unnest(ARRAY[7, 8])                          | 0A000
          1 + generate_series(1, 2)                    | 0A000
          row_number() OVER ()                         | 42P20
          count(*)                                     | 42803
          median(1)::int                               | 42803
          (SELECT sum(x) FROM unnest(ARRAY[7, 8]) x)   | 15
          """)
  void aValueComesFromOneRow(String value, String expected) {
    Column target = new Column("c", Simple.INTEGER);
    assertThat(outcome(target, () -> select(value, "", target))).isEqualTo(expected);
  }

  @Test
  void aParameterTakesTheColumnsType() {
    List<Token> cell = Assignment.of(Lexer.tokens("$1"), new Column("c", Simple.DATE));
    assertThat(TARN.translate(Fragment.of("VALUES").inParentheses(cell).tokens()).parameterTypes())
        .containsExactly(Map.entry(1, Simple.DATE));
  }

  @Test
  void anErrorNamesTheColumn() {
    assertThatThrownBy(() -> select("'abcd'", "", new Column("co\"de", new SqlType.Varchar(3))))
        .hasMessage("value too long for type character varying(3) in column \"co\"de\"");
  }

  private static String select(String value, String from, Column target) {
    return TARN.translate(
            Fragment.of("SELECT")
                .add(Assignment.of(Lexer.tokens(value), target))
                .sql(from)
                .tokens())
        .sql();
  }

  private static String outcome(Column target, Supplier<String> query) {
    try {
      String sql = query.get();
      assertThat(TARN.session.describe(sql).get(0).type())
          .isEqualTo(
              DuckTypes.parse(
                  TARN.session
                      .list(
                          "SELECT typeof(NULL::" + DuckTypes.sql(target.type()) + ")",
                          row -> row.getString(1))
                      .get(0)));
      return TARN.read(sql, List.of(target)).rows().get(0).get(0);
    } catch (TarnException failure) {
      return failure.code().sqlState();
    }
  }
}
