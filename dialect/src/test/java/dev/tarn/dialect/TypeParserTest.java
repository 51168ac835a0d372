package dev.tarn.dialect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.common.SqlType;
import dev.tarn.common.TarnException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TypeParserTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          pg_catalog.int4                | integer
          float                          | double precision
          float(24)                      | real
          DOUBLE PRECISION               | double precision
          decimal(5)                     | numeric(5,0)
          numeric                        | numeric
          varchar                        | text
          character varying (3)          | character varying(3)
          char                           | character varying(1)
          timestamp(3) with time zone    | timestamp with time zone
          timestamp(9)                   | timestamp_ns
          time without time zone         | time without time zone
          blob                           | bytea
          fixed(16)                      | fixed(16)
          int ARRAY[3]                   | integer[]
          string[][2]                    | text[][]
          struct(a int, "B c" jsonb[])   | struct(a integer, "B c" jsonb[])
          map(text, struct(v variant))[] | map(text, struct(v variant))[]
          """)
  void readsEachSpellingAndItsOwnName(String written, String name) {
    SqlType type = TypeParser.parse(written);
    assertThat(type.sqlName()).isEqualTo(name);
    assertThat(TypeParser.parse(name)).isEqualTo(type);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          nosuch                  | 42704
          serial                  | 0A000
          inet[]                  | 0A000
          numeric(39)             | 22023
          numeric(2,3)            | 22023
          varchar(0)              | 22023
          fixed                   | 42601
          int int                 | 42601
          struct(a int, "A" int)  | 42701
          """)
  void refuses(String written, String sqlState) {
    assertThatThrownBy(() -> TypeParser.parse(written))
        .isInstanceOfSatisfying(
            TarnException.class,
            failure -> assertThat(failure.code().sqlState()).isEqualTo(sqlState));
  }
}
