package dev.tarn.server.pgwire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.server.TestServer;
import dev.tarn.testing.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class PsqlTest {
  @RegisterExtension static final TestServer SERVER = new TestServer();

  @TempDir Path folder;

  @Test
  void copiesAFileInAndOut() throws Exception {
    String csv = "id,name\n1,\"Ana, née B\"\n2,\n";
    Files.writeString(folder.resolve("in.csv"), csv);
    assertThat(
            psql(
                """
                CREATE TABLE people (id integer, name text);
                \\copy people FROM 'in.csv' CSV HEADER
                \\copy (SELECT * FROM people ORDER BY id) TO 'out.csv' CSV HEADER
                """))
        .containsExactly("CREATE TABLE", "COPY 2", "COPY 2");
    assertThat(folder.resolve("out.csv")).usingCharset(UTF_8).hasContent(csv);
  }

  @Test
  void listsAndDescribesTables() throws Exception {
    assertThat(
            psql(
                """
                CREATE TABLE prices (id bigint NOT NULL, amount numeric(9,2));
                \\dt prices
                \\d prices
                """))
        .contains("public|prices|table|admin", "id|bigint||not null|", "amount|numeric(9,2)|||");
  }

  @Test
  void mergesABranchWithoutComplaint() throws Exception {
    assertThat(
            psql(
                """
                CREATE BRANCH work;
                USE BRANCH work;
                CREATE TABLE made (n integer);
                MERGE BRANCH work INTO main DRY RUN;
                MERGE BRANCH work INTO main;
                """))
        .containsExactly("CREATE BRANCH", "USE BRANCH", "CREATE TABLE", "BRANCH MERGE");
  }

  @Test
  void pointsAtAnErrorAndGoesOn() throws Exception {
    assertThat(psql("SELECT 1 FROM missing;\nSELECT 'still here';\n"))
        .containsSubsequence("LINE 1: SELECT 1 FROM missing;", " ".repeat(22) + "^", "still here");
  }

  private List<String> psql(String script) throws IOException, InterruptedException {
    String url = "postgresql://admin@" + TestServer.HOST + ":" + SERVER.pgPort() + "/lake";
    ProcessBuilder builder =
        new ProcessBuilder(Programs.postgres("psql").toString(), "-XAt", url)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectInput(Files.writeString(folder.resolve("script.sql"), script).toFile());
    builder.environment().put("PGPASSWORD", TestServer.PASSWORD);
    Process process = builder.start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    return output.lines().toList();
  }
}
