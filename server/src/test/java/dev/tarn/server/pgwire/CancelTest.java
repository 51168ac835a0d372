package dev.tarn.server.pgwire;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.server.RawClient;
import dev.tarn.server.Server;
import dev.tarn.server.ServerOptions;
import dev.tarn.server.TestServer;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

class CancelTest {
  @RegisterExtension static final TestServer SERVER = new TestServer();

  private static final String ENDLESS = "SELECT max(hash(i)) FROM range(1000000000000000) r(i)";

  /** The notice shows that the server is at work on the script. */
  private static void start(RawClient client, String sql) throws IOException {
    assertThat(client.query("DROP TABLE IF EXISTS missing; " + sql).next()).startsWith("N");
  }

  private static void cancel(byte[] key) throws IOException {
    try (RawClient canceller = new RawClient(SERVER.pgPort())) {
      assertThat(canceller.startup(80877102, key).next()).isEqualTo("closed");
    }
  }

  @Test
  void aCancelledQueryLeavesTheConnectionUsable() throws Exception {
    try (RawClient client = RawClient.loggedIn(SERVER.pgPort())) {
      start(client, ENDLESS);
      cancel(client.cancelKey());
      assertThat(client.untilReady()).endsWith("E ERROR 57014", "Z I");
      assertThat(client.query("SELECT 1").untilReady()).contains("D 1");
    }
  }

  @Test
  void aStreamingResultCanBeCancelled() throws Exception {
    try (RawClient client = RawClient.loggedIn(SERVER.pgPort())) {
      client.query("BEGIN; SELECT * FROM range(1000000000000)").until("D");
      cancel(client.cancelKey());
      assertThat(client.untilReady()).endsWith("E ERROR 57014", "Z E");
    }
  }

  @Test
  void aPortalCanBeCancelledAfterOtherStatementsHaveRun() throws Exception {
    try (RawClient client = RawClient.loggedIn(SERVER.pgPort())) {
      client.query("BEGIN").untilReady();
      client.parse(
          "", "SELECT i FROM range(1000000000000000) r(i) WHERE i < 3000000 OR hash(i) = 7");
      assertThat(client.bind("p", "").execute("p", 1).sync().untilReady()).endsWith("s", "Z T");
      client.query("SELECT 1").untilReady();
      client.execute("p", 0).sync();
      String message;
      do {
        message = client.next();
      } while (!message.equals("D 1"));
      cancel(client.cancelKey());
      assertThat(client.untilReady()).endsWith("E ERROR 57014", "Z E");
    }
  }

  @Test
  void aWriteThatHasCommittedIsNotReportedAsCancelled() throws Exception {
    try (RawClient client = RawClient.loggedIn(SERVER.pgPort())) {
      client.query("CREATE TABLE written (n bigint)").untilReady();
      client
          .query("INSERT INTO written FROM range(100000) RETURNING lpad(n::text, 300)")
          .until("D");
      cancel(client.cancelKey());
      List<String> replies = client.untilReady();
      assertThat(replies.get(replies.size() - 2)).isEqualTo("C INSERT 0 100000");
    }
  }

  @Test
  void aWrongKeyCancelsNothing() throws Exception {
    try (RawClient client = RawClient.loggedIn(SERVER.pgPort())) {
      client.query("SELECT * FROM range(1000000)").until("D");
      byte[] key = client.cancelKey();
      key[7] ^= 1;
      cancel(key);
      assertThat(client.untilReady()).endsWith("C SELECT 1000000", "Z I");
    }
  }

  @Test
  void aRequestThatComesTooLateCancelsNothing() throws Exception {
    try (RawClient client = RawClient.loggedIn(SERVER.pgPort())) {
      client.query("BEGIN").untilReady();
      client
          .parse("", "SELECT * FROM range(20000)")
          .bind("p", "")
          .execute("p", 1)
          .sync()
          .untilReady();
      cancel(client.cancelKey());
      assertThat(client.execute("p", 0).sync().untilReady()).endsWith("C SELECT 19999", "Z T");
    }
  }

  @Test
  @Timeout(120)
  void aClientThatVanishesFreesItsPlace() throws Exception {
    ServerOptions one =
        ServerOptions.on(TestServer.HOST, 0, 0).withLimits(1, ServerOptions.DEFAULT_LOGIN_TIMEOUT);
    try (Server server = Server.start(SERVER.lake(), one)) {
      try (RawClient client = RawClient.loggedIn(server.pgPort())) {
        start(client, "CREATE TABLE abandoned (n integer); " + ENDLESS);
      }
      try (Connection next = connectOnceFree(server)) {
        TestServer.assertFails("42P01", () -> TestServer.run(next, "SELECT * FROM abandoned"));
      }
    }
  }

  private static Connection connectOnceFree(Server server) throws InterruptedException {
    while (true) {
      try {
        return TestServer.connectTo(server.pgPort());
      } catch (SQLException full) {
        assertThat(full.getSQLState()).isEqualTo("53300");
        Thread.sleep(50);
      }
    }
  }
}
