package dev.tarn.common;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class TarnExceptionTest {
  @Test
  void everyPartIsCutBetweenWholeCharacters() {
    String value = "a" + "🌊".repeat(10_000) + "z";
    TarnException failure =
        new TarnException(ErrorCode.INVALID_TEXT, "%s", value)
            .withDetail("%s", value)
            .withHint("%s", value);

    for (String part :
        List.of(
            failure.getMessage(), failure.detail().orElseThrow(), failure.hint().orElseThrow())) {
      assertThat(part).hasSizeLessThanOrEqualTo(8_000).startsWith("a🌊").endsWith("🌊z");
      assertThat(UTF_8.newEncoder().canEncode(part)).isTrue();
    }
  }
}
