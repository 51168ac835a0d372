package dev.tarn.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.cli.Tarn.Outcome;
import dev.tarn.cli.Tarn.Running;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Builds a copy of the sources from nothing, in a folder whose name has a space. */
@Tag("long")
class LauncherTest {
  private static final String COMMANDS = "cli/src/main/java/dev/tarn/cli/TarnCommand.java";

  @TempDir Path folder;

  @Test
  void buildsOnceForTwoStartsAndAgainAfterAChangeWithoutHarmingAServer() throws IOException {
    Path copy = Files.createDirectory(folder.resolve("a copy"));
    Tarn tarn = Tarn.in(copy).with("TARN_ADMIN_PASSWORD", "x").with("TARN_PASSWORD", "x");
    tarn.shell(
            "(cd \"${TARN%/*}\" && tar -cf - tarn .mvn pom.xml */pom.xml interop/*/pom.xml */src/main) | tar -xf -")
        .ok();

    try (Running server = tarn.startShell("exec ./tarn serve --pg-port 0 --http-port 0")) {
      Outcome beside = tarn.shell("./tarn --version");
      assertThat(beside.ok()).startsWith("tarn ");
      assertThat(beside.err()).isEmpty();
      String url = server.await("(postgresql://\\S+) ");
      assertThat(builds(copy)).hasSize(1);

      String source = Files.readString(copy.resolve(COMMANDS));
      Files.writeString(copy.resolve(COMMANDS), source + "not Java");
      assertThat(tarn.shell("./tarn --version").err())
          .contains("TarnCommand.java", "the build failed");

      Files.writeString(copy.resolve(COMMANDS), source.replace("\"tarn \"", "\"changed \""));
      assertThat(tarn.shell("./tarn --version").ok()).startsWith("changed ");
      assertThat(builds(copy)).hasSize(2);
      assertThat(
              tarn.shell("./tarn sql --url " + url + " -c 'CREATE TABLE t AS SELECT 42; TABLE t'")
                  .ok())
          .contains("42");
      server.terminate().ok();
    }

    Files.writeString(copy.resolve(COMMANDS), "\n", StandardOpenOption.APPEND);
    tarn.shell("./tarn --version").ok();
    assertThat(builds(copy)).hasSize(1);
  }

  private static File[] builds(Path copy) {
    return copy.resolve(".build").toFile().listFiles(File::isDirectory);
  }
}
