package dev.tarn.bench;

import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.Test;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import picocli.CommandLine;

@Tag("long")
class BenchTest {
  @Test
  void everyBenchmarkRunsAndGetsItsPeersAnswers(@TempDir Path data) {
    assertThat(new CommandLine(new Bench()).execute("--scale", "0.01", "--data", data.toString())).isZero();
  }
}
