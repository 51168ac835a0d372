package dev.tarn.server.pgwire;

import static dev.tarn.server.RawClient.VERSION_3_0;
import static dev.tarn.server.TestServer.assertFails;
import static dev.tarn.server.TestServer.run;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.tarn.server.RawClient;
import dev.tarn.server.TestServer;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LoginTest {
  @RegisterExtension static final TestServer SERVER = new TestServer();

  @Test
  void anUnknownUserFailsAsAWrongPasswordDoes() throws Exception {
    String wrong = assertFails("28P01", () -> SERVER.connect("password=wrong")).getMessage();
    String unknown = assertFails("28P01", () -> SERVER.connect("user=nobody")).getMessage();
    assertThat(unknown).isEqualTo(wrong.replace("admin", "nobody"));
    assertThat(salt("nobody"))
        .isEqualTo(salt("nobody"))
        .isNotEqualTo(salt("other"))
        .hasSameSizeAs(salt("admin"));
  }

  @Test
  void aUserWhoMayNotLogInFailsAsAWrongPasswordDoes() throws SQLException {
    try (Connection admin = SERVER.connect()) {
      run(admin, "CREATE USER ana PASSWORD '" + TestServer.PASSWORD + "'");
      SERVER.connect("user=ana").close();

      run(admin, "ALTER USER ana NOLOGIN");
      assertFails("28P01", () -> SERVER.connect("user=ana"));
    }
  }

  @Test
  void repeatedFailuresHoldUpThatUserAndNoOther() throws SQLException {
    try (Connection admin = SERVER.connect()) {
      run(admin, "CREATE USER forgetful PASSWORD 'lost'");
    }

    assertThat(
            Stream.generate(
                    () ->
                        assertThrows(SQLException.class, () -> SERVER.connect("user=forgetful"))
                            .getSQLState())
                .limit(30)
                .distinct()
                .limit(2))
        .containsExactly("28P01", "28000");
    SERVER.connect().close();
  }

  private static String salt(String user) throws IOException {
    try (RawClient client = offered(user)) {
      String challenge = client.challenge();
      return challenge.substring(challenge.indexOf(",s="));
    }
  }

  private static RawClient offered(String user) throws IOException {
    RawClient client = new RawClient(SERVER.pgPort());
    assertThat(client.startup(VERSION_3_0, "user", user, "").next())
        .isEqualTo("R 10 SCRAM-SHA-256");
    return client;
  }

  @Test
  void aPasswordIsNormalizedAsDriversNormalizeIt() throws SQLException {
    SERVER.lake().setPassword("admin", "\u2168 caf\u00e9");
    try (Connection connection = SERVER.connect("password=IX\u00a0cafe\u0301")) {
      assertThat(run(connection, "SELECT current_user")).containsExactly("admin");
    } finally {
      SERVER.lake().setPassword("admin", TestServer.PASSWORD);
    }
  }

  @Test
  void aLoginThatWasBegunDoesNotOutlastItsPassword() throws Exception {
    try (Connection admin = SERVER.connect()) {
      run(admin, "CREATE USER slow PASSWORD '" + TestServer.PASSWORD + "'");
      try (RawClient client = offered("slow")) {
        String challenge = client.challenge();
        run(admin, "ALTER USER slow PASSWORD 'another'");

        assertThat(client.prove(challenge).untilReady()).containsExactly("E FATAL 28P01", "closed");
      }
    }
  }

  @Test
  void aProofForAnotherChallengeIsRefused() throws Exception {
    try (RawClient first = offered("admin");
        RawClient second = offered("admin")) {
      second.challenge();
      assertThat(second.prove(first.challenge()).untilReady())
          .containsExactly("E FATAL 08P01", "closed");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "n,,",
        "n,,n=,r=",
        "p=tls-server-end-point,,n=,r=a",
        "n,a=x,n=,r=a",
        "n,,m=x,n=,r=a"
      })
  void aMalformedScramMessageEndsTheLogin(String first) throws IOException {
    try (RawClient client = offered("admin")) {
      assertThat(
              client.send('p', "SCRAM-SHA-256", first.length(), first.getBytes(UTF_8)).untilReady())
          .containsExactly("E FATAL 08P01", "closed");
    }
  }

  @Test
  void noQueryRunsBeforeLogin() throws IOException {
    try (RawClient client = offered("admin")) {
      assertThat(client.query("SELECT 1").untilReady()).containsExactly("E FATAL 08P01", "closed");
    }
  }

  @Test
  void anUnknownDatabaseIsNamed() {
    assertThat(assertFails("3D000", () -> SERVER.connect("PGDBNAME=pond")).getMessage())
        .contains("pond");
  }

  @Test
  void optionsBecomeSettings() throws SQLException {
    try (Connection connection =
        SERVER.connect("options=-c search_path=a,\\ b --statement-timeout=5min")) {
      assertThat(run(connection, "SHOW search_path")).containsExactly("a, b");
      assertThat(run(connection, "SHOW statement_timeout")).containsExactly("5min");
    }
    assertFails("42601", () -> SERVER.connect("options=-x"));
  }

  @Test
  void encryptionIsDeclinedAndANewerMinorVersionNegotiatedDown() throws Exception {
    try (RawClient client = new RawClient(SERVER.pgPort())) {
      assertThat(client.startup(80877104).nextByte()).isEqualTo('N');
      assertThat(client.startup(80877103).nextByte()).isEqualTo('N');
      assertThat(
              client.startup(VERSION_3_0 + 2, "user", "admin", "_pq_.novel", "on", "").until("R"))
          .containsExactly("v " + VERSION_3_0 + " _pq_.novel", "R 10 SCRAM-SHA-256");
      assertThat(client.prove(client.challenge()).untilReady())
          .contains("R 0", "K", "S client_encoding UTF8", "S integer_datetimes on")
          .endsWith("Z I");
    }
  }

  @Test
  void aBadStartupPacketIsRefused() throws IOException {
    assertRefused("08P01", client -> client.raw("GET / HTTP/1.1\r\n\r\n"));
    assertRefused("08P01", client -> client.raw(Integer.MAX_VALUE));
    assertRefused("08P01", client -> client.raw(-1));
    assertRefused("08P01", client -> client.startup(VERSION_3_0, "user", "admin"));
    assertRefused("0A000", client -> client.startup(2 << 16, "user", "admin", ""));
    assertRefused(
        "0A000", client -> client.startup(VERSION_3_0, "user", "admin", "replication", "true", ""));
    assertRefused("28000", client -> client.startup(VERSION_3_0, ""));
  }

  private static void assertRefused(String sqlState, Consumer<RawClient> packet)
      throws IOException {
    try (RawClient client = new RawClient(SERVER.pgPort())) {
      packet.accept(client);
      assertThat(client.untilReady()).containsExactly("E FATAL " + sqlState, "closed");
    }
  }
}
