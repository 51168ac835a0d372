package dev.tarn.pipeline.define;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class SpecsTest {
  record Inner(Map<String, List<String>> options) {}

  record Outer(String name, Optional<Duration> lag, Inner inner) {
    public boolean isNamed() {
      return !name.isEmpty();
    }
  }

  @Test
  void aRecordIsStoredAsItsComponentsAndNothingElse() {
    Outer spec =
        new Outer("a", Optional.of(Duration.ofSeconds(2)), new Inner(Map.of("k", List.of("v"))));
    String json = "{\"name\":\"a\",\"lag\":\"PT2S\",\"inner\":{\"options\":{\"k\":[\"v\"]}}}";
    assertThat(Specs.write(spec)).isEqualTo(json);
    assertThat(Specs.read(json, Outer.class)).isEqualTo(spec);
  }
}
