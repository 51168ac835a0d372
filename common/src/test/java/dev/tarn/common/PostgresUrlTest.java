package dev.tarn.common;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PostgresUrlTest {
  private static PostgresUrl parse(String text) {
    return PostgresUrl.parse(text, 5432, Map.of("PGPASSWORD", "ambient", "PGSSLMODE", "require"));
  }

  @Test
  void theUrlOutranksTheEnvironment() {
    PostgresUrl url =
        parse("postgresql://an%40a:p%3F+w@one,db_2:7/my%20lake?sslmode=disable&connect_timeout=3");

    assertThat(url.jdbcUrl(url.database().orElseThrow()))
        .isEqualTo("jdbc:postgresql://one:5432,db_2:7/my+lake");
    assertThat(url.jdbcProperties())
        .isEqualTo(
            Map.of(
                "user", "an@a", "password", "p?+w", "sslmode", "disable", "connectTimeout", "3"));
    assertThat(parse("postgres://host").jdbcProperties())
        .isEqualTo(Map.of("password", "ambient", "sslmode", "require"));
  }

  @Test
  void aRootCertificateIsCheckedAsLibpqChecksIt() {
    assertThat(parse("postgres://host?sslrootcert=root.crt").jdbcProperties())
        .containsEntry("sslmode", "verify-ca");
    assertThat(
            PostgresUrl.parse("postgres://host?sslrootcert=system", 1, Map.of()).jdbcProperties())
        .containsEntry("sslmode", "verify-full")
        .doesNotContainKey("sslrootcert");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      mysql://u:hunter2@host/db                             | not of the form
      postgresql://u:12/hunter2@host/db                     | not of the form
      postgresql://u:12?hunter2@host/db                     | not of the form
      postgresql://u:hunter2/db                             | host or port
      postgresql://u:hunter2@/db                            | names no host
      postgresql://u:hunter2@host:0/db                      | port is not between
      postgresql://u:hunter2%@host/db                       | percent sign
      postgresql://u:hunter2%00@host/db                     | zero byte
      postgresql://host/db?password=a&hunter2               | parameter other than
      postgresql://host/db?socketFactory=hunter2            | parameter other than
      postgresql://host/db?sslmode=hunter2                  | sslmode must be one of
      postgresql://host/db?connect_timeout=hunter2          | seconds
      postgresql://u:hunter2@host/db?sslrootcert=system     | needs sslmode=verify-full
      """)
  void aBadUrlIsExplainedAndNotRepeated(String text, String cause) {
    assertThatThrownBy(() -> parse(text))
        .hasMessageContaining(cause)
        .hasMessageNotContaining("hunter2")
        .hasNoCause();
  }
}
