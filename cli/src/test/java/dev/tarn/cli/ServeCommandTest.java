package dev.tarn.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.cli.Tarn.Outcome;
import dev.tarn.cli.Tarn.Running;
import dev.tarn.testing.Patience;
import dev.tarn.testing.TestCertificate;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ServeCommandTest {
  private static final String[] SERVE = {"serve", "--pg-port", "0", "--http-port", "0"};
  private static final String ADDRESS = "postgresql://admin@(\\S+) ";

  @TempDir Path folder;

  @Test
  void aGeneratedPasswordIsShownOnceAndSigtermIsACleanStop() throws SQLException {
    String password;
    try (Running first = Tarn.in(folder).start(SERVE)) {
      password = first.await("this once: (\\w+)\n");
      first.await(ADDRESS);
      Outcome outcome = first.terminate();
      assertThat(outcome.ok()).isEmpty();
      assertThat(outcome.err()).startsWith("Made a new lake in ").endsWith("Stopped.\n");
    }
    try (Running second = Tarn.in(folder).with("TARN_ADMIN_PASSWORD", "too late").start(SERVE);
        Connection connection = connect(second, password)) {
      assertThat(connection.isValid(60)).isTrue();
      Outcome outcome = second.terminate();
      assertThat(outcome.status()).isZero();
      assertThat(outcome.err()).doesNotContain(password, "Made a new lake");
    }
  }

  @Test
  void commandsWorkBesideAServerWhoseNextStatementSeesThem() throws SQLException {
    Tarn tarn = Tarn.in(folder).with("TARN_ADMIN_PASSWORD", "open sesame");
    try (Running server = tarn.start(SERVE);
        Connection connection = connect(server, "open sesame");
        java.sql.Statement statement = connection.createStatement()) {
      statement.execute("CREATE TABLE t AS SELECT 1 AS id");
      tarn.csv("INSERT INTO t SELECT id + 1 FROM t");
      try (ResultSet sum = statement.executeQuery("SELECT sum(id) FROM t")) {
        assertThat(sum.next()).isTrue();
        assertThat(sum.getLong(1)).isEqualTo(3);
      }
      assertThat(tarn.run("check").ok()).contains("1 table", "no problems");
      assertThat(server.terminate().err()).doesNotContain("sesame");
    }
  }

  @Test
  void withACertificateTheCommandLineVerifiesTheServer() throws Exception {
    TestCertificate own = TestCertificate.ec(folder, "own");
    TestCertificate other = TestCertificate.ec(folder, "other");
    Tarn tarn =
        Tarn.in(folder).with("TARN_ADMIN_PASSWORD", "sesame").with("TARN_PASSWORD", "sesame");
    assertThat(tarn.run("serve", "--tls-key", own.key().toString()).status()).isEqualTo(2);
    assertThat(
            tarn.run(
                    "serve",
                    "--tls-cert",
                    own.file().toString(),
                    "--tls-key",
                    other.key().toString())
                .err())
        .contains("is not the key of the certificate");
    assertThat(folder.resolve("lake")).doesNotExist();

    try (Running server =
        tarn.with("TARN_TLS_CERT", own.file().toString())
            .with("TARN_TLS_KEY", own.key().toString())
            .start(SERVE)) {
      server.await("REST catalog is at https://127.0.0.1:\\d+/iceberg\n");
      String url = "postgresql://" + server.await(ADDRESS) + "?sslmode=";
      assertThat(
              tarn.with(
                      "TARN_URL",
                      url + "verify-full&channel_binding=require&sslrootcert=" + own.file())
                  .csv("SELECT 1 AS n"))
          .isEqualTo("n\n1\n");
      assertThat(
              tarn.run(
                      "sql", "--url", url + "require&sslrootcert=" + other.file(), "-c", "SELECT 1")
                  .err())
          .contains("certificate is not trusted");
      assertThat(tarn.run("sql", "--url", url + "disable", "-c", "SELECT 1").err())
          .contains("only connections with TLS");
    }
  }

  @Test
  void aServerFlushesWhatOthersWriteAndRefusesBadUpkeepFlags() {
    Tarn tarn = Tarn.in(folder);
    Outcome window = tarn.run("serve", "--upkeep-window", "night");
    assertThat(window.status()).isEqualTo(2);
    assertThat(window.err()).contains("--upkeep-window", "22:00-06:00");
    assertThat(tarn.run("serve", "--upkeep-budget", "101").err()).contains("0 to 100");

    tarn.csv("CREATE TABLE t (n int) WITH (tail_age = '1 second'); INSERT INTO t VALUES (1)");
    try (Running server = tarn.with("TARN_UPKEEP_WINDOW", "03:00-03:01").start(SERVE)) {
      server.await(ADDRESS);
      Instant deadline = Instant.now().plus(Tarn.PATIENCE);
      while (!tarn.csv("SELECT kind FROM sys.maintenance").contains("flush")) {
        assertThat(Instant.now()).isBefore(deadline);
      }
      assertThat(server.terminate().status()).isZero();
    }
  }

  @Test
  void aQueryNodeLeavesPipelinesAndUpkeepToABackgroundNodeWhichServesNoClient() throws Exception {
    Tarn tarn = Tarn.in(folder).with("TARN_ADMIN_PASSWORD", "sesame");
    try (Running query = tarn.start(serve("query"));
        Connection connection = connect(query, "sesame");
        java.sql.Statement statement = connection.createStatement()) {
      statement.execute("CREATE TABLE t (n int) WITH (tail_age = '1 second')");
      statement.execute("INSERT INTO t VALUES (1)");
      statement.execute("CREATE TASK k AS INSERT INTO t VALUES (2)");
      statement.execute("EXECUTE TASK k");

      // A pipeline stays with the node that takes it first, so it would stay with the query node.
      try (Running background = tarn.start(serve("background"))) {
        String http = background.await("health is at (\\S+)/health");
        assertThat(statusOf(http + "/health")).isEqualTo(200);
        assertThat(statusOf(http + "/iceberg/v1/config")).isEqualTo(404);
        assertThat(statusOf(query.await("REST catalog is at (\\S+)\n") + "/v1/config"))
            .isEqualTo(401);

        Patience.eventually(
            () -> {
              assertThat(valueOf(statement, "SELECT sum(n) FROM t")).isEqualTo("3");
              assertThat(valueOf(statement, "SELECT string_agg(kind, ',') FROM sys.maintenance"))
                  .contains("flush");
            });
        assertThat(valueOf(statement, "SELECT node FROM sys.task_runs"))
            .contains(Long.toString(background.process().pid()));
        assertThat(background.terminate().err())
            .doesNotContain("postgresql://")
            .endsWith("Stopped.\n");
      }
      assertThat(valueOf(statement, "SELECT state FROM sys.tasks")).isEqualTo("waiting");
    }
  }

  private static String[] serve(String role) {
    return Stream.concat(Stream.of(SERVE), Stream.of("--role", role)).toArray(String[]::new);
  }

  private static int statusOf(String url) throws IOException, InterruptedException {
    return HttpClient.newHttpClient()
        .send(
            HttpRequest.newBuilder(URI.create(url)).build(), HttpResponse.BodyHandlers.discarding())
        .statusCode();
  }

  private static String valueOf(java.sql.Statement statement, String sql) throws SQLException {
    try (ResultSet rows = statement.executeQuery(sql)) {
      assertThat(rows.next()).as(sql).isTrue();
      return rows.getString(1);
    }
  }

  @Test
  void aPortInUseIsNamed() throws IOException {
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String port = "" + taken.getLocalPort();
      Outcome outcome = Tarn.in(folder).run("serve", "--pg-port", port, "--http-port", "0");
      assertThat(outcome.status()).isEqualTo(1);
      assertThat(outcome.err()).contains(port, "in use").doesNotContain("Exception");
    }
  }

  private static Connection connect(Running server, String password) throws SQLException {
    return DriverManager.getConnection(
        "jdbc:postgresql://" + server.await(ADDRESS), "admin", password);
  }
}
