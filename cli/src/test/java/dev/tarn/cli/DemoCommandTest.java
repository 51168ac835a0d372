package dev.tarn.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.cli.Tarn.Outcome;
import dev.tarn.cli.Tarn.Running;
import dev.tarn.testing.Programs;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DemoCommandTest {
  @TempDir Path folder;

  @Test
  void theTourRunsInANewFolderAndItsLinesWorkAsPrinted() throws IOException {
    Path psql = Programs.postgres("psql");
    Files.createDirectory(folder.resolve("tarn-demo"));
    Files.writeString(folder.resolve("your.csv"), "id\n1\n2\n3\n");
    Tarn tarn =
        Tarn.in(folder).with("PATH", psql.getParent() + File.pathSeparator + System.getenv("PATH"));
    try (Running demo = tarn.start("demo", "--serve", "--pg-port", "0", "--http-port", "0")) {
      tarn.shell(demo.await("  (.* load --lake tarn-demo-2 .*)\n")).ok();
      String counts =
          "SELECT (SELECT count(*) FROM your_table), (SELECT count(*) FROM orders) + (SELECT count(*) FROM refunds)";
      assertThat(tarn.shell(demo.await("  (.* psql .*)\n") + " -XAtc '" + counts + "'").ok())
          .isEqualTo("3|100000\n");
      assertThat(demo.terminate().ok())
          .contains("1. Partitioned tables", "INSERT 0 100000", "MERGE 2", "on_discount");
    }
    assertThat(folder.resolve("tarn-demo")).isEmptyDirectory();
  }

  @Test
  void aFolderThatHoldsAnythingIsLeftAlone() throws IOException {
    Files.writeString(folder.resolve("mine.txt"), "");
    Outcome outcome = Tarn.in(folder).run("demo", "--lake", ".");
    assertThat(outcome.status()).isEqualTo(1);
    assertThat(outcome.err()).contains("new or empty folder");
    assertThat(folder.toFile().list()).containsOnly("mine.txt");
  }
}
