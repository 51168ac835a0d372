package dev.tarn.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Arrays;
import java.util.PrimitiveIterator;
import org.junit.jupiter.api.Test;

class RaceTest {
  @Test
  void takesTurnsAndLeavesWarmUpsOutOfTheMedian() throws Exception {
    StringBuilder order = new StringBuilder();
    Race.Medians medians =
        new Race(1, 3).run(laps(order, 't', 1000, 9, 1, 5), laps(order, 'p', 0, 2, 70, 4));
    assertThat(medians).isEqualTo(new Race.Medians(Duration.ofMillis(5), Duration.ofMillis(4)));
    assertThat(order).hasToString("tppttppt");
  }

  @Test
  void aRatioAboveTheTargetIsShownAsMissed() {
    Race.Medians medians = new Race.Medians(Duration.ofMillis(1300), Duration.ofMillis(500));
    assertThat(Finding.of("work", medians, "peer", 2, "").row())
        .isEqualTo("| work | 1.30 s | 500 ms (peer) | 2.60× | ≤ 2× | **no** |");
    assertThat(Finding.of("work", medians, "peer", 3, "").met()).isTrue();
  }

  private static Race.Lap laps(StringBuilder order, char name, int... milliseconds) {
    PrimitiveIterator.OfInt times = Arrays.stream(milliseconds).iterator();
    return () -> {
      order.append(name);
      return Duration.ofMillis(times.nextInt());
    };
  }
}
