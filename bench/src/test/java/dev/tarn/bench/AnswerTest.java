package dev.tarn.bench;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.util.List;
import org.junit.jupiter.api.Test;

class AnswerTest {
  private final Answer expected =
      new Answer(List.of(List.of("a", 1.0 / 3), List.of("b", 10_000_000_000_000L)));

  @Test
  void orderAndTheTypeOfANumberDoNotMatter() {
    Answer same =
        new Answer(
            List.of(
                List.of("b", new BigDecimal("10000000000000.00")),
                List.of("a", new BigDecimal("0.333333333333"))));
    org.assertj.core.api.Assertions.assertThatCode(() -> same.requireSameAs(expected, "q"))
        .doesNotThrowAnyException();
  }

  @Test
  void aWrongNumberOrAMissingRowIsCaught() {
    List<List<List<Object>>> wrong =
        List.of(
            List.of(List.of("a", 1.0 / 3)),
            List.of(List.of("a", 0.33333), List.of("b", 10_000_000_000_000L)),
            List.of(List.of("a", 1.0 / 3), List.of("b", 10_000_000_000_001L)));
    for (List<List<Object>> rows : wrong) {
      assertThatThrownBy(() -> new Answer(rows).requireSameAs(expected, "q"))
          .hasMessageStartingWith("q gave");
    }
  }
}
