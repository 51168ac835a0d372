package dev.tarn.table.upkeep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WindowTest {
  @ParameterizedTest
  @CsvSource({
    "01:00-05:00, 01T00:59, 01T01:00",
    "01:00-05:00, 01T01:00, 01T01:00",
    "01:00-05:00, 01T05:00, 02T01:00",
    "22:00-06:00, 01T23:00, 01T23:00",
    "22:00-06:00, 01T05:59, 01T05:59",
    "22:00-06:00, 01T06:00, 01T22:00",
    "03:00-03:00, 01T02:00, 01T02:00"
  })
  void opensAtItsNextBeginning(String window, String now, String opens) {
    assertThat(Window.parse(window).nextOpen(Instant.parse("2026-01-" + now + ":00Z")))
        .isEqualTo(Instant.parse("2026-01-" + opens + ":00Z"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "night", "01:00", "1-5", "01:00-25:00", "01:00-02:00-03:00"})
  void anythingElseIsRefusedWithAnExample(String text) {
    assertThatThrownBy(() -> Window.parse(text)).hasMessageContaining("22:00-06:00");
  }
}
