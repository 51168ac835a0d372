package dev.tarn.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.cli.Tarn.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CheckCommandTest {
  @TempDir Path folder;

  @Test
  void aMissingLakeIsRefusedAndNotMade() {
    Outcome outcome = Tarn.in(folder).run("check");
    assertThat(outcome.status()).isEqualTo(1);
    assertThat(outcome.err()).contains("there is no lake in");
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void aMissingFileIsNamed() throws IOException {
    Tarn tarn = Tarn.in(folder);
    tarn.csv("CREATE TABLE t AS SELECT 1 AS id");
    Path data;
    try (Stream<Path> files = Files.walk(folder)) {
      data = files.filter(file -> file.toString().endsWith(".parquet")).findFirst().orElseThrow();
    }
    Files.delete(data);
    Outcome outcome = tarn.run("check");
    assertThat(outcome.status()).isEqualTo(1);
    assertThat(outcome.err()).contains(data.getFileName().toString());
    assertThat(outcome.out()).contains("1 problem");
  }
}
