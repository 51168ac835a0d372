package dev.tarn.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A limit on the size of files fails writes as a full disk does, and needs no privilege. */
class FullDiskTest {
  @TempDir Path folder;

  @Test
  void aWriteThatDoesNotFitNamesTheCauseAndLeavesNothing() throws IOException {
    Tarn tarn = Tarn.in(folder);
    tarn.csv("CREATE TABLE t AS SELECT 'kept' AS text");
    List<Path> before = warehouseFiles();

    Tarn.Outcome outcome =
        tarn.shell(
            "ulimit -f 4000; \"$TARN\" sql -c 'INSERT INTO t SELECT md5(i::text) FROM generate_series(1, 300000) g(i)'");

    assertThat(outcome.status()).isEqualTo(1);
    assertThat(outcome.err()).contains("File too large").doesNotContain("\tat ", "exception_type");
    assertThat(warehouseFiles()).isEqualTo(before);
    assertThat(tarn.csv("SELECT * FROM t")).isEqualTo("text\nkept\n");
    assertThat(tarn.run("check").status()).isZero();
  }

  private List<Path> warehouseFiles() throws IOException {
    try (Stream<Path> files = Files.walk(folder.resolve("lake/warehouse"))) {
      return files.sorted().toList();
    }
  }
}
