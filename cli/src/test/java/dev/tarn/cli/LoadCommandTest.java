package dev.tarn.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.cli.Tarn.Outcome;
import dev.tarn.testing.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code tarn load}, through the launcher. */
class LoadCommandTest {
  @TempDir Path folder;

  @Test
  void makesTheTableAndThenAddsToIt() throws IOException {
    Tarn tarn = Tarn.in(folder);
    Files.writeString(folder.resolve("it's.csv"), "Zip;Price\r\n01234;1,5\r\n");
    Outcome first = tarn.run("load", "*.csv", "--into", "Orders");
    assertThat(first.ok()).isEmpty();
    assertThat(first.err())
        .contains("made table orders (zip text, price numeric(18,1))")
        .endsWith("Loaded 1 row into orders.\n")
        .doesNotContain("\r");
    tarn.reading("{\"price\": 2, \"zip\": \"9\"}").run("load", "-", "--into", "public.orders").ok();
    assertThat(tarn.csv("SELECT * FROM orders ORDER BY zip"))
        .isEqualTo("zip,price\n01234,1.5\n9,2.0\n");
  }

  @Test
  void theFlagThatARefusalNamesSettlesIt() throws IOException {
    Tarn tarn = Tarn.in(folder);
    Files.writeString(folder.resolve("a.csv"), "1,01/02/2026\n2\n");
    Outcome ambiguous = tarn.run("load", "a.csv", "--into", "t", "--no-header");
    assertThat(ambiguous.status()).isOne();
    assertThat(ambiguous.err()).contains("\"column2\"", "--date-order");
    Outcome bad = tarn.run("load", "a.csv", "--into", "t", "--no-header", "--date-order", "dmy");
    assertThat(bad.status()).isOne();
    assertThat(bad.err()).contains("\"a.csv\", line 2", "--bad-rows");
    tarn.run(
            "load",
            "a.csv",
            "--into",
            "t",
            "--no-header",
            "--date-order",
            "dmy",
            "--bad-rows",
            "bad.jsonl")
        .ok();
    assertThat(tarn.csv("SELECT * FROM t")).isEqualTo("column1,column2\n1,2026-02-01\n");
    assertThat(folder.resolve("bad.jsonl")).content().contains("\"line\":2");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a.csv",
        "--into t",
        "a.csv --into t;x",
        "a.csv - --into t",
        "a.csv --into t --date-order ymd"
      })
  void aWrongCallMakesNoLake(String arguments) {
    assertThat(Tarn.in(folder).shell("$TARN load " + arguments.replace(";", "\\;")).status())
        .isEqualTo(2);
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void aTerminalShowsProgress() {
    Programs.require("script", "Install util-linux.");
    Outcome outcome =
        Tarn.in(folder)
            .shell("script -qec \"printf 'a\\n1\\n' | $TARN load - --into t\" /dev/null");
    assertThat(outcome.ok())
        .containsPattern("\rLoading +\\[[#.]+] +\\d+%")
        .contains("Loaded 1 row");
  }

  @Test
  void asAnotherUserItStaysOffAProtectedBranch() {
    Tarn tarn = Tarn.in(folder);
    tarn.csv(
        "CREATE USER ana; CREATE TABLE t (n int); GRANT INSERT ON t TO ana; ALTER BRANCH main SET (protected = true); CREATE BRANCH etl");
    Outcome refused = tarn.reading("n\n1\n").run("load", "-", "--into", "t", "--as", "ana");
    assertThat(refused.status()).isEqualTo(1);
    assertThat(refused.err()).contains("main, which is protected", "MERGE BRANCH");

    tarn.reading("n\n2\n").run("load", "-", "--into", "t", "--as", "ana", "--branch", "etl").ok();
    assertThat(tarn.csv("SELECT n FROM t UNION ALL SELECT n FROM t AT (VERSION => 'etl')"))
        .isEqualTo("n\n2\n");
  }
}
