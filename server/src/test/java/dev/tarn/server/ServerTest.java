package dev.tarn.server;

import static dev.tarn.server.TestServer.HOST;
import static dev.tarn.server.TestServer.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.common.TarnException;
import dev.tarn.engine.Lake;
import dev.tarn.engine.LakeOptions;
import dev.tarn.testing.Postgres;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class ServerTest {
  @RegisterExtension static final TestServer SERVER = new TestServer();

  @Test
  void healthFollowsTheLake(@TempDir Path folder) throws Exception {
    Lake lake = Lake.open(LakeOptions.in(folder));
    try (Server server = Server.start(lake, ServerOptions.on(HOST, 0, 0))) {
      assertThat(status(server, "/health")).isEqualTo(200);
      assertThat(status(server, "/nothing")).isEqualTo(404);
      lake.close();
      assertThat(status(server, "/health")).isEqualTo(503);
    }
  }

  private static int status(Server server, String path) throws Exception {
    URI uri = URI.create("http://" + HOST + ":" + server.httpPort() + path);
    return HttpClient.newHttpClient()
        .send(HttpRequest.newBuilder(uri).build(), HttpResponse.BodyHandlers.discarding())
        .statusCode();
  }

  @Test
  void aPortInUseIsNamedWithItsFlagAndNoOtherStaysOpen() throws IOException {
    int free = Postgres.freePort();
    assertInUse(ServerOptions.on(HOST, SERVER.pgPort(), 0), SERVER.pgPort(), "--pg-port");
    assertInUse(ServerOptions.on(HOST, free, SERVER.httpPort()), SERVER.httpPort(), "--http-port");
    try (Server server = Server.start(SERVER.lake(), ServerOptions.on(HOST, free, 0))) {
      assertThat(server.pgPort()).isEqualTo(free);
    }
  }

  private static void assertInUse(ServerOptions options, int port, String flag) {
    assertThatThrownBy(() -> Server.start(SERVER.lake(), options))
        .hasMessage("port %d on %s is already in use", port, HOST)
        .isInstanceOfSatisfying(
            TarnException.class, error -> assertThat(error.hint().orElseThrow()).contains(flag));
  }

  @Test
  void closingTellsEveryClientAndRollsBack() throws Exception {
    Server server = Server.start(SERVER.lake(), ServerOptions.on(HOST, 0, 0));
    try (RawClient idle = RawClient.loggedIn(server.pgPort());
        RawClient busy = RawClient.loggedIn(server.pgPort());
        RawClient copying = RawClient.loggedIn(server.pgPort());
        RawClient notReading = RawClient.loggedIn(server.pgPort());
        Connection afterwards = SERVER.connect()) {
      idle.query("CREATE TABLE t (n integer)").untilReady();
      assertThat(idle.query("BEGIN; INSERT INTO t VALUES (1)").untilReady()).endsWith("Z T");
      busy.query(
              "DROP TABLE IF EXISTS missing; SELECT max(hash(i)) FROM range(1000000000000000) r(i)")
          .until("N");
      copying.query("COPY t FROM STDIN").send('d', '2', '\n').until("G");
      notReading.query("SELECT repeat('x', 5000) FROM range(1000000000000)").until("D");

      server.close();

      for (RawClient client : List.of(idle, busy, copying)) {
        assertThat(client.untilReady()).endsWith("E FATAL 57P01", "closed");
      }
      assertThat(someThreadIsIn("Reply")).isFalse();
      assertThat(run(afterwards, "SELECT count(*) FROM t")).containsExactly("0");
      TestServer.assertFails("08001", () -> TestServer.connectTo(server.pgPort()));
    }
  }

  @Test
  void closingAmidWritesKeepsExactlyThoseAcknowledged() throws Exception {
    Server server = Server.start(SERVER.lake(), ServerOptions.on(HOST, 0, 0));
    ExecutorService threads = Executors.newCachedThreadPool();
    try (Connection afterwards = SERVER.connect()) {
      run(afterwards, "CREATE TABLE log (n integer)");
      CountDownLatch underWay = new CountDownLatch(12);
      List<Future<Integer>> writers = new ArrayList<>();
      for (String mode : List.of("simple", "extended", "simple", "extended")) {
        Connection writer = TestServer.connectTo(server.pgPort(), "preferQueryMode=" + mode);
        writers.add(threads.submit(() -> insertUntilRefused(writer, underWay)));
      }
      assertThat(underWay.await(2, TimeUnit.MINUTES)).isTrue();
      server.close();
      int acknowledged = 0;
      for (Future<Integer> writer : writers) {
        acknowledged += writer.get();
      }
      assertThat(run(afterwards, "SELECT count(*) FROM log")).containsExactly("" + acknowledged);
    } finally {
      threads.shutdownNow();
    }
  }

  @Test
  @Timeout(120)
  void closingLetsARequestUnderWayFinish() throws Exception {
    Server server = Server.start(SERVER.lake(), ServerOptions.on(HOST, 0, 0));
    int port = server.httpPort();
    HttpRequest login =
        HttpRequest.newBuilder(
                URI.create("http://" + HOST + ":" + port + "/iceberg/v1/oauth/tokens"))
            .header("Content-Type", "application/x-www-form-urlencoded")
            .POST(
                HttpRequest.BodyPublishers.ofString(
                    "grant_type=client_credentials&client_id=admin&client_secret=correct+horse"))
            .build();
    CompletableFuture<HttpResponse<String>> reply;
    CompletableFuture<Void> closed;
    try (Connection lock =
        DriverManager.getConnection(
            "jdbc:sqlite:" + SERVER.lake().resources().directory().resolve("metadata.db"))) {
      run(lock, "BEGIN IMMEDIATE");
      reply = HttpClient.newHttpClient().sendAsync(login, HttpResponse.BodyHandlers.ofString());
      while (!someThreadIsIn("Write")) {
        Thread.sleep(10);
      }
      closed = CompletableFuture.runAsync(server::close, task -> new Thread(task).start());
      while (!someThreadIsIn("HttpListener")) {
        Thread.sleep(10);
      }
    }

    assertThat(reply.get().body()).contains("access_token");
    closed.get();
  }

  private static boolean someThreadIsIn(String className) {
    return Thread.getAllStackTraces().values().stream()
        .flatMap(Stream::of)
        .anyMatch(frame -> frame.getClassName().endsWith("." + className));
  }

  private static int insertUntilRefused(Connection connection, CountDownLatch underWay) {
    int acknowledged = 0;
    try (connection) {
      while (true) {
        run(connection, "INSERT INTO log VALUES (1)");
        acknowledged++;
        underWay.countDown();
      }
    } catch (SQLException ended) {
      assertThat(ended.getSQLState()).isIn("57P01", "08006");
      return acknowledged;
    }
  }
}
