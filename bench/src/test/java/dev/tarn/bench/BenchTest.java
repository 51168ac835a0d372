package dev.tarn.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

@Tag("long")
class BenchTest {
  @Test
  void everyBenchmarkRunsAndGetsItsPeersAnswers(@TempDir Path data) {
    assertThat(new CommandLine(new Bench()).execute("--scale", "0.01", "--data", data.toString()))
        .isZero();
  }
}
