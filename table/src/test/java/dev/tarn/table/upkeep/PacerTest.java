package dev.tarn.table.upkeep;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PacerTest {
  private long now;

  @ParameterizedTest
  @ValueSource(doubles = {0.05, 0.5, 0.75, 1})
  void aJobWorksForItsShareOfTheTime(double share) {
    Pacer pacer = new Pacer(share, () -> now, rest -> now += rest);
    long worked = 0;
    for (int chunk = 0; chunk < 10_000; chunk++) {
      long nanos = 100_000L * (1 + chunk % 30);
      now += nanos;
      worked += nanos;
      pacer.run();
    }
    assertThat((double) worked / now).isBetween(share * 0.99, share * 1.01);
  }
}
