package dev.tarn.federation.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SparkTextTest {
  @Test
  void onlyASemicolonOutsideQuotesAndCommentsEndsAStatement() {
    assertThat(
            new SparkText(
                    "-- a;\nSELECT 'b\\';', \"c;\", `d``;` /* e; /* f; */ ; */;; SELECT r'\\' -- g")
                .statements())
        .containsExactly("SELECT 'b\\';', \"c;\", `d``;`", "SELECT r'\\'");
  }

  @Test
  void quotedTextStaysOneNameOrOneString() {
    String odd = "a`b'c\\; --";
    assertThat(new SparkText(SparkText.identifier(odd) + SparkText.literal(odd) + " x").names())
        .containsExactly(odd, "x");
  }

  @ParameterizedTest
  @ValueSource(strings = {"SELECT 'a\\'", "SELECT `a", "SELECT /* /* */ 1", "SELECT '\\"})
  void whatDoesNotEndIsASyntaxError(String sql) {
    assertThatThrownBy(() -> new SparkText(sql)).hasMessageContaining("does not end");
  }
}
