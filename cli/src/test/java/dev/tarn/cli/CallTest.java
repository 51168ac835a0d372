package dev.tarn.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.cli.Tarn.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;

/** Flags, settings and exit statuses. */
class CallTest {
  @TempDir Path folder;

  @ParameterizedTest
  @org.junit.jupiter.params.provider.CsvSource(
      delimiter = '|',
      value = {
        "serv | Did you mean: tarn serve",
        "serve --pg-port 70000 | '70000' is not a whole number from 0 to 65535",
        "sql --memory-limit lots | 'lots' is not a size",
        "sql --format xml | --format",
        "sql -c x -f y | either -c or -f",
      },
      quoteCharacter = '"')
  void aWrongCallExitsWith2AndMakesNothing(String call, String message) {
    Outcome outcome = Tarn.in(folder).run(call.split(" "));
    assertThat(outcome.status()).isEqualTo(2);
    assertThat(outcome.err()).contains(message).doesNotContain("Exception");
    assertThat(outcome.out()).isEmpty();
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void aFlagOutranksTheEnvironmentWhichOutranksTheFile() throws IOException {
    Files.writeString(
        folder.resolve("tarn.toml"),
        "lake = 'here'\nformat = 'table'\npg_port = 1\n[sql]\nformat = 'json'\n");
    Tarn tarn = Tarn.in(folder).with("TARN_NO_SUCH_FLAG", "1");
    assertThat(tarn.run("sql", "-c", "SELECT 1 AS n").ok()).isEqualTo("[\n{\"n\":1}\n]\n");
    tarn = tarn.with("TARN_FORMAT", "csv");
    assertThat(tarn.run("sql", "-c", "SELECT 1 AS n").ok()).isEqualTo("n\n1\n");
    assertThat(tarn.run("sql", "-c", "SELECT 1 AS n", "--format", "table").ok())
        .endsWith("(1 row)\n");
    assertThat(folder.toFile().list()).containsOnly("tarn.toml", "here");
  }

  @Test
  void aBadSettingIsTracedToItsPlace() throws IOException {
    Outcome fromEnvironment = Tarn.in(folder).with("TARN_THREADS", "many").run("sql");
    assertThat(fromEnvironment.status()).isEqualTo(2);
    assertThat(fromEnvironment.err()).contains("'many'", "TARN_THREADS");

    Files.writeString(folder.resolve("tarn.toml"), "threads = 1\nlaek = 'x'\n");
    Outcome fromFile = Tarn.in(folder).run("sql");
    assertThat(fromFile.status()).isEqualTo(2);
    assertThat(fromFile.err()).contains("tarn.toml, line 2", "'laek'");
  }

  @Test
  void theLauncherWorksThroughALinkAndPassesJavaOptions() {
    Outcome outcome =
        Tarn.in(folder)
            .with("TARN_JAVA_OPTS", "-Xmx77m -XX:+UseParallelGC -XX:+PrintCommandLineFlags")
            .shell(
                "ln -s \"$TARN\" first && mkdir bin && ln -s ../first bin/tarn && bin/tarn --version");
    assertThat(outcome.ok()).contains("-XX:+UseParallelGC").containsPattern("tarn \\d+\\.\\d+");
    assertThat(outcome.err()).isEmpty();
  }

  @Test
  void theLauncherSaysWhenJavaIsMissingOrTooOld() throws IOException {
    Tarn tarn = Tarn.in(folder).with("JAVA_HOME", folder.toString());
    assertThat(tarn.run("--version").err()).contains("holds no bin/java");

    Path java = Files.createDirectory(folder.resolve("bin")).resolve("java");
    Files.writeString(java, "#!/bin/sh\necho 'openjdk version \"11.0.2\" 2019-01-15' >&2\n");
    assertThat(java.toFile().setExecutable(true)).isTrue();
    Outcome outcome = tarn.run("--version");
    assertThat(outcome.status()).isEqualTo(1);
    assertThat(outcome.err()).contains("is not Java 17 or newer");
  }
}
