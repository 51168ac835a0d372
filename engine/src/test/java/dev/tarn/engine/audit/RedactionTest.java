package dev.tarn.engine.audit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.engine.Statement;
import java.util.OptionalInt;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RedactionTest {
  /** A statement is seldom the first of its script. */
  private static Statement statement(String sql) {
    return Statement.split("SELECT 1;  " + sql).get(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '→',
      quoteCharacter = '~',
      textBlock =
          """
          CREATE USER a PASSWORD 'x' VALID UNTIL 'infinity' → CREATE USER a PASSWORD '***' VALID UNTIL 'infinity'
          alter role a encrypted Password/* was: password y */E'x\\'' → alter role a encrypted Password '***'
          ALTER USER a PASSWORD $q$it's$q$ → ALTER USER a PASSWORD '***'
          CREATE OR REPLACE SECRET pw AS 'x' → CREATE OR REPLACE SECRET pw AS '***'
          CREATE LOCATION l URL 's3://b/in/' WITH (id = 'x', other "y", pin 12) → CREATE LOCATION l URL 's3://b/in/' WITH (id = '***', other '***', pin '***')
          COPY t FROM 's3://b/k' WITH (secret_access_key 'x', format 'csv') → COPY t FROM 's3://b/k' WITH (secret_access_key '***', format 'csv')
          COPY t FROM 'https://u:p/q@example.com/k' → COPY t FROM '***'
          COPY t FROM 'https://example.com/k?X-Amz-Signature=1' → COPY t FROM '***'
          DROP TOKEN 'tarn_0123456789abcdef_0' → DROP TOKEN '***'
          DROP TOKEN IF EXISTS 'tarn_0123456789abcdef_0' → DROP TOKEN IF EXISTS '***'
          SELECT tarn_0123456789abcdef_0, 'Bearer eyJh.eyJz.c' → SELECT '***', '***'
          SET my.password TO unquoted → SET my.password TO '***'
          SET LOCAL secret.pin = 1234, "x" → SET LOCAL secret.pin = '***', '***'
          ALTER USER token_bot SET my.password = x → ALTER USER token_bot SET my.password = '***'
          SELECT set_config('my.password', 'x' || 'y', false), 'z' → SELECT set_config('my.password', '***' || '***', false), 'z'
          SELECT set_config($1, 'x', false) → SELECT set_config($1, '***', false)
          SELECT 'host=x password = y' → SELECT '***'
          SET app.api_token TO 'x' → SET app.api_token TO '***'
          UPDATE t SET "Password" = 'x', name = 'n' → UPDATE t SET "Password" = '***', name = 'n'
          """)
  void secretsGoAndTheRestStays(String sql, String expected) {
    assertThat(statement(sql).redacted()).isEqualTo(new Redaction(expected, true));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT /* report 7 */ password,\n  'it''s' FROM t WHERE key = 'k' AND url = 'https://example.com:80/'",
        "CREATE TABLE location (password text DEFAULT 'none')",
        "ALTER USER a SET (region = 'eu')",
        "ALTER USER a PASSWORD NULL",
        "SET search_path TO tokens, public",
        "SELECT set_config('my.region', 'eu', false)",
        "DROP TOKEN '0123456789abcdef'"
      })
  void aStatementWithoutOneIsKeptAsWritten(String sql) {
    assertThat(statement(sql).redacted()).isEqualTo(new Redaction(sql, false));
  }

  @Test
  void paddingHidesNothing() {
    String padding = "/*" + "x".repeat(10_000) + "*/" + " ".repeat(10_000);
    String constant = "'" + "x".repeat(10_000) + "'";

    assertThat(statement("SELECT" + padding + "sal FROM pay" + padding + "p").redacted())
        .isEqualTo(new Redaction("SELECT sal FROM pay p", false));
    assertThat(statement("SELECT " + constant + ", sal, " + constant).redacted().text())
        .contains("x', sal, 'x");
  }

  @Test
  void aLongStatementKeepsBothEndsWithoutTheirSecrets() {
    Redaction kept =
        statement("SELECT " + "1, ".repeat(10_000) + "sal FROM pay WHERE password = 'x'")
            .redacted();

    assertThat(kept.text())
        .hasSizeLessThanOrEqualTo(10_000)
        .startsWith("SELECT 1, 1")
        .contains(" … ")
        .endsWith("1, sal FROM pay WHERE password = '***'");
  }

  @Test
  void aSecretThatIsAParameterMakesErrorsUnfitToKeep() {
    assertThat(statement("ALTER USER a PASSWORD $1").redacted())
        .isEqualTo(new Redaction("ALTER USER a PASSWORD $1", true));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '→',
      quoteCharacter = '~',
      textBlock =
          """
          CREATE USER a PASSWORD hunter2 LOGIN → hunter2 → CREATE USER a PASSWORD ***
          CREATE USER a VALID UNTIL 'hunter2' oops → oops → CREATE USER a VALID UNTIL '***' ***
          hunter2 → hunter2 → ***
          SELECT 'a' FORM t → FORM → SELECT 'a' FORM t
          """)
  void ofAMalformedStatementOnlyTheSoundWordsStay(String sql, String mistake, String expected) {
    Statement statement = Statement.split(sql).get(0);

    assertThat(
            Redaction.ofMalformed(sql, statement.tokens(), OptionalInt.of(sql.indexOf(mistake)))
                .text())
        .isEqualTo(expected);
  }
}
