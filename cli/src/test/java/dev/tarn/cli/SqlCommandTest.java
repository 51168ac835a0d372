package dev.tarn.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.cli.Tarn.Outcome;
import dev.tarn.cli.Tarn.Running;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SqlCommandTest {
  @TempDir Path folder;
  private Tarn tarn;

  @BeforeEach
  void setUp() {
    tarn = Tarn.in(folder);
  }

  @Test
  void aMissingLakeIsMadeAndThatIsSaidOnce() {
    Outcome first = tarn.run("sql", "-c", "CREATE TABLE t (id int); INSERT INTO t VALUES (1), (2)");
    assertThat(first.ok()).isEqualTo("CREATE TABLE\nINSERT 0 2\n");
    assertThat(first.err()).startsWith("Made a new lake in ").hasLineCount(1);

    Outcome second =
        tarn.with("LC_ALL", "C")
            .shell(
                "\"$TARN\" sql -c \"SELECT sum(id) AS total, '$(printf '\\303\\251')\\${x}' AS word FROM t\"");
    assertThat(second.ok()).isEqualTo(" total | word\n-------+-------\n     3 | é${x}\n(1 row)\n");
    assertThat(second.err()).isEmpty();
  }

  @Test
  void aScriptKeepsWhatCameBeforeItsFirstErrorAndPointsAtIt() throws IOException {
    Files.writeString(
        folder.resolve("s.sql"),
        """
        CREATE TABLE t (id int, name text);
        COPY t FROM STDIN WITH (format csv);
        1,it's
        \\.
        SELECT id
          FROM missing;
        DELETE FROM t;
        """);
    Outcome outcome = tarn.run("sql", "-f", "s.sql");
    assertThat(outcome.status()).isEqualTo(1);
    assertThat(outcome.err())
        .contains("s.sql:6: ERROR: ", "missing", "\nLINE 6:   FROM missing;\n               ^\n");
    assertThat(tarn.csv("TABLE t")).isEqualTo("id,name\n1,it's\n");
  }

  @Test
  void copyUsesStandardInputAndOutput() {
    Outcome outcome =
        tarn.reading("1\tone\n2\t\\N\n")
            .run(
                "sql",
                "--format",
                "csv",
                "-c",
                "CREATE TABLE t (id int, name text)",
                "-c",
                "COPY t FROM STDIN",
                "-c",
                "COPY (SELECT * FROM t ORDER BY id) TO STDOUT WITH (format csv)");
    assertThat(outcome.ok()).isEqualTo("1,one\n2,\n");
    assertThat(outcome.err()).contains("COPY 2");
  }

  @Test
  void theScriptThatFillsTheClassArchiveRunsToItsEnd() {
    Path script =
        Tarn.LAUNCHER.resolveSibling("cli/src/main/resources/dev/tarn/cli/image/training.sql");
    assertThat(tarn.run("sql", "-f", script.toString()).ok()).contains("COPY 1");
  }

  @Test
  void aTransactionWithoutCommitIsRolledBackWithAWarning() {
    Outcome outcome =
        tarn.reading("CREATE TABLE t (id int);\nBEGIN;\nINSERT INTO t VALUES (1)").run("sql");
    assertThat(outcome.ok()).endsWith("INSERT 0 1\n");
    assertThat(outcome.err()).contains("rolled back");
    assertThat(tarn.csv("SELECT count(*) AS n FROM t")).isEqualTo("n\n0\n");
  }

  @Test
  void theBranchAndTheUserAreThoseAskedFor() {
    tarn.csv("CREATE BRANCH etl");
    assertThat(tarn.with("TARN_BRANCH", "etl").csv("SELECT current_branch() AS b"))
        .isEqualTo("b\netl\n");
    Outcome stranger = tarn.run("sql", "--as", "stranger", "-c", "SELECT 1");
    assertThat(stranger.status()).isEqualTo(1);
    assertThat(stranger.err()).contains("stranger");
  }

  @Test
  void asAnotherUserItHasThatUsersRights() {
    tarn.csv(
        "CREATE USER ana; CREATE TABLE open AS SELECT 1 AS n; CREATE TABLE closed (n int); GRANT SELECT ON open TO ana");
    assertThat(tarn.with("TARN_AS", "ana").csv("SELECT current_user AS who, n FROM open"))
        .isEqualTo("who,n\nana,1\n");
    Outcome refused = tarn.run("sql", "--as", "ana", "-c", "SELECT * FROM closed");
    assertThat(refused.status()).isEqualTo(1);
    assertThat(refused.err()).contains("permission denied for table closed");
  }

  @Test
  void anErrorDoesNotEchoAToken() {
    String token = tarn.csv("CREATE TOKEN").lines().toList().get(1);
    Outcome mistyped = tarn.run("sql", "-c", "DROP TOKEN '" + token + "' now");
    assertThat(mistyped.err())
        .contains("syntax error")
        .doesNotContain(token.substring(token.length() - 16));
  }

  @Test
  void anEndlessResultStreamsAndStopsQuietlyWhenItsReaderDoes() {
    tarn.csv("SELECT 1");
    Outcome outcome =
        tarn.with("TARN_JAVA_OPTS", "-Xmx48m")
            .shell(
                "\"$TARN\" sql -c 'SELECT range FROM range(100000000000)' | sed -n '2000002{p;q}'");
    assertThat(outcome.ok().strip()).isEqualTo("1999999");
    assertThat(outcome.err()).isEmpty();
  }

  @Test
  @org.junit.jupiter.api.condition.EnabledOnOs(org.junit.jupiter.api.condition.OS.LINUX)
  void outputThatCannotBeWrittenIsAFailure() {
    Outcome outcome = tarn.shell("\"$TARN\" sql -c 'SELECT 1' >/dev/full");
    assertThat(outcome.status()).isEqualTo(1);
    assertThat(outcome.err()).contains("could not write to standard output");
  }

  @Test
  void aSignalStopsAScriptBeforeItsNextStatement() {
    String script =
        "CREATE TABLE t (id int); SELECT max(hash(range)) FROM range(100000000000); DROP TABLE t";
    try (Running running = tarn.start("sql", "-c", script)) {
      running.await("CREATE TABLE");
      assertThat(running.terminate().status()).isNotZero();
    }
    assertThat(tarn.csv("TABLE t")).isEqualTo("id\n");
  }
}
