package dev.tarn.server.flight;

import static dev.tarn.server.flight.FlightUser.assertFails;
import static dev.tarn.testing.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.common.TarnException;
import dev.tarn.engine.Lake;
import dev.tarn.server.Server;
import dev.tarn.server.ServerOptions;
import dev.tarn.server.TestServer;
import dev.tarn.server.tls.TlsFiles;
import dev.tarn.testing.TestCertificate;
import java.io.ByteArrayInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.flight.CancelFlightInfoRequest;
import org.apache.arrow.flight.CloseSessionRequest;
import org.apache.arrow.flight.FlightInfo;
import org.apache.arrow.flight.FlightRuntimeException;
import org.apache.arrow.flight.FlightStatusCode;
import org.apache.arrow.flight.Location;
import org.apache.arrow.flight.client.ClientCookieMiddleware;
import org.apache.arrow.flight.sql.FlightSqlClient.PreparedStatement;
import org.apache.arrow.flight.sql.FlightSqlClient.Savepoint;
import org.apache.arrow.flight.sql.FlightSqlClient.Transaction;
import org.apache.arrow.flight.sql.util.TableRef;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Who gets in by Flight, and what they see there. */
class FlightAccessTest {
  @RegisterExtension static final TestServer SERVER = new TestServer();

  private final FlightUser admin = FlightUser.admin(SERVER.flightPort());

  @AfterEach
  void hangUp() {
    admin.close();
  }

  private FlightUser newUser(String name) {
    admin.update("CREATE USER " + name + " PASSWORD 'a:é'");
    return FlightUser.of(SERVER.flightPort(), name, "a:é");
  }

  @Test
  void aStrangerGetsNothingAndIsAudited() throws Exception {
    int port = SERVER.flightPort();
    assertThat(assertFails("28P01", () -> FlightUser.of(port, "nobody", "wrong")).status().code())
        .isEqualTo(FlightStatusCode.UNAUTHENTICATED);
    try (FlightUser anonymous = new FlightUser(port, builder -> builder);
        FlightUser guessing = FlightUser.withToken(port, "flight_guessed")) {
      assertFails("28000", () -> anonymous.query("SELECT 1"));
      assertFails("28000", () -> anonymous.sql.getSqlInfo(new int[] {0}));
      assertFails("28000", () -> guessing.update("SELECT 1"));
    }
    eventually(
        () ->
            assertThat(
                    admin.query(
                        "SELECT user_name, peer, sqlstate FROM sys.audit WHERE door = 'flight' AND event = 'login'"))
                .contains(
                    "nobody|127.0.0.1|28P01", "null|127.0.0.1|28000", "admin|127.0.0.1|null"));
  }

  @Test
  void repeatedGuessesMustWait() throws Exception {
    newUser("guessed").close();
    for (int free = 0; free < 5; free++) {
      assertFails("28P01", () -> FlightUser.of(SERVER.flightPort(), "guessed", "wrong"));
    }
    // A slow machine may outlast the first waits, which double.
    eventually(
        () ->
            assertThat(
                    assertFails(
                        "28000", () -> FlightUser.of(SERVER.flightPort(), "guessed", "wrong")))
                .hasMessageContaining("too many failed logins"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "DROP USER ended",
        "ALTER USER ended NOLOGIN",
        "ALTER USER ended PASSWORD 'other'",
        "ALTER USER ended VALID UNTIL '2000-01-01'",
        "DROP USER ended; CREATE USER ended PASSWORD 'a:é'"
      })
  void aLoginStopsAtItsNextCall(String change) throws Exception {
    admin.update("DROP USER IF EXISTS ended");
    try (FlightUser user = newUser("ended")) {
      String session =
          "SELECT 1 FROM pg_stat_activity WHERE pid = " + user.value("SELECT pg_backend_pid()");
      FlightInfo info = user.info("SELECT 1");
      admin.update(change);
      assertFails("28000", () -> user.rows(info));
      eventually(() -> assertThat(admin.query(session)).isEmpty());
    }
  }

  @Test
  void aTokenKeepsItsSessionUntilItIsRevoked() {
    admin.update("CREATE USER robot");
    List<String> token = List.of(admin.value("CREATE TOKEN FOR robot").split("\\|"));
    String secret =
        token.stream().filter(part -> part.startsWith("tarn")).findFirst().orElseThrow();
    try (FlightUser plain = FlightUser.withToken(SERVER.flightPort(), secret);
        FlightUser withCookies =
            new FlightUser(
                    SERVER.flightPort(),
                    builder -> builder.intercept(new ClientCookieMiddleware.Factory()))
                .with("authorization", "Bearer " + secret)) {
      for (FlightUser robot : List.of(plain, withCookies)) {
        assertThat(robot.value("SHOW TimeZone")).isEqualTo("UTC");
        robot.update("SET TimeZone = 'Asia/Tokyo'");
        assertThat(robot.value("SHOW TimeZone")).isEqualTo("Asia/Tokyo");
        robot.sql.closeSession(new CloseSessionRequest(), robot.options);
        assertThat(robot.value("SHOW TimeZone")).isEqualTo("UTC");
      }
      admin.update("DROP TOKENS FOR robot");
      assertFails("28000", () -> plain.query("SELECT 1"));
      assertFails("28000", () -> withCookies.query("SELECT 1"));
    }
  }

  /** Shares a table under this name with a recipient of it, and returns a token of theirs. */
  private String newRecipient(String name) {
    admin.update(
        ("CREATE TABLE @_all AS FROM (VALUES (1, 'mine', 'x'), (2, 'theirs', 'y')) v(company, title, margin);"
                + "CREATE SHARE @; CREATE RECIPIENT @ WITH (company = 1); GRANT SHARE @ TO @;"
                + "ALTER SHARE @ ADD TABLE @_all (title) AS t WHERE company = user_property('company')::int")
            .replace("@", name));
    return admin.value("CREATE TOKEN FOR " + name);
  }

  @Test
  void aRecipientSeesOnlyItsShareAndOnlyUntilItIsRevoked() {
    try (FlightUser acme = FlightUser.withToken(SERVER.flightPort(), newRecipient("acme"))) {
      assertThat(acme.query("SELECT * FROM t")).containsExactly("mine");
      assertThat(acme.rows(acme.sql.getCatalogs(acme.options))).containsExactly("lake");
      assertThat(acme.rows(acme.sql.getSchemas(null, null, acme.options)))
          .containsExactly("lake|acme", "lake|information_schema", "lake|pg_catalog");
      assertThat(
              acme.rows(acme.sql.getTables(null, null, null, List.of("TABLE"), true, acme.options)))
          .singleElement()
          .asString()
          .startsWith("lake|acme|t|TABLE|");
      assertFails("42P01", () -> acme.query("SELECT * FROM public.acme_all"));
      assertFails("42501", () -> acme.update("DELETE FROM t"));

      FlightInfo planned = acme.info("SELECT * FROM acme.t");
      admin.update("REVOKE SHARE acme FROM acme");
      assertFails("42P01", () -> acme.rows(planned));
    }
  }

  @Test
  void aRotatedTokenEndsAtItsNextCallOrAfterItsGrace() throws Exception {
    int port = SERVER.flightPort();
    try (FlightUser first = FlightUser.withToken(port, newRecipient("globex"))) {
      FlightInfo planned = first.info("SELECT * FROM t");
      String rotate = "ALTER RECIPIENT globex ROTATE TOKEN";
      try (FlightUser second = FlightUser.withToken(port, admin.value(rotate + " GRACE '1 day'"))) {
        assertThat(first.rows(planned)).containsExactly("mine");
        assertThat(second.query("SELECT * FROM t")).containsExactly("mine");

        try (FlightUser third = FlightUser.withToken(port, admin.value(rotate))) {
          assertFails("28000", () -> first.query("SELECT * FROM t"));
          assertFails("28000", () -> second.query("SELECT * FROM t"));
          assertThat(third.query("SELECT * FROM t")).containsExactly("mine");

          admin.query(rotate + " GRACE '10 milliseconds'");
          eventually(() -> assertFails("28000", () -> third.query("SELECT * FROM t")));
        }
      }
    }
  }

  @Test
  void aHandleWorksOnlyForItsUser() {
    try (FlightUser ana = newUser("ana");
        FlightUser anaElsewhere = FlightUser.of(SERVER.flightPort(), "ana", "a:é")) {
      FlightInfo info = ana.info("SELECT current_user");
      PreparedStatement statement = ana.sql.prepare("SELECT 1", ana.options);
      Transaction transaction = ana.sql.beginTransaction(ana.options);
      Savepoint savepoint = ana.sql.beginSavepoint(transaction, "s", ana.options);

      assertFails("34000", () -> admin.rows(info));
      assertFails(
          "34000",
          () -> admin.sql.cancelFlightInfo(new CancelFlightInfoRequest(info), admin.options));
      assertFails("26000", () -> statement.execute(admin.options));
      assertFails("26000", () -> statement.executeUpdate(admin.options));
      assertFails("25P01", () -> admin.sql.execute("SELECT 1", transaction, admin.options));
      assertFails("25P01", () -> admin.sql.rollback(transaction, admin.options));
      assertFails("3B001", () -> admin.sql.rollback(savepoint, admin.options));

      assertThat(anaElsewhere.rows(info)).containsExactly("ana");
      anaElsewhere.sql.commit(transaction, anaElsewhere.options);
    }
  }

  @Test
  void rowsAndListingsPassTheGate() {
    try (FlightUser bo = newUser("bo")) {
      admin.update(
          """
          CREATE SCHEMA hidden; CREATE TABLE hidden.secrets (id integer PRIMARY KEY);
          CREATE TABLE cards AS FROM (VALUES (1, '12345678'), (2, '87654321')) v(id, card);
          GRANT SELECT ON cards TO bo; CREATE POLICY one ON cards TO bo USING (id = 1);
          CREATE MASK last ON cards (card) USING (mask_show_last(card, 4))""");
      assertThat(bo.query("FROM cards")).containsExactly("1|****5678");
      assertThat(assertFails("42501", () -> bo.query("FROM hidden.secrets")).status().code())
          .isEqualTo(FlightStatusCode.UNAUTHORIZED);
      assertFails("42501", () -> bo.sql.getExecuteSchema("FROM hidden.secrets", bo.options));
      assertThat(bo.rows(bo.sql.getTables(null, null, null, List.of("TABLE"), false, bo.options)))
          .containsExactly("lake|public|cards|TABLE");
      assertThat(bo.rows(bo.sql.getSchemas(null, "hid%", bo.options))).isEmpty();
      TableRef secrets = TableRef.of(null, "hidden", "secrets");
      assertThat(bo.rows(bo.sql.getPrimaryKeys(secrets, bo.options))).isEmpty();
      assertThat(admin.rows(admin.sql.getPrimaryKeys(secrets, admin.options)))
          .containsExactly("lake|hidden|secrets|id|1|secrets_pkey");

      FlightInfo granted = bo.info("FROM cards");
      admin.update("REVOKE SELECT ON cards FROM bo");
      assertFails("42501", () -> bo.rows(granted));
    }
  }

  @Test
  void aRoleAndItsLimitsHoldInEveryTransaction() {
    try (FlightUser cy = newUser("cy")) {
      admin.update(
          "CREATE ROLE small; GRANT small TO cy; ALTER ROLE small SET max_result_rows = 10");
      cy.update("SET ROLE small");
      cy.sql.beginTransaction(cy.options);
      assertThat(cy.value("SELECT current_user")).isEqualTo("small");
      assertFails("53400", () -> cy.query("FROM range(11)"));
      admin.query("SELECT pg_terminate_backend(" + cy.value("SELECT pg_backend_pid()") + ")");
      assertThatThrownBy(() -> cy.query("SELECT 1")).hasMessageFindingMatch("57P01|28000");
    }
  }

  @Test
  void withTlsThePortTakesNothingElseAndFollowsARenewal(@TempDir Path folder) throws Exception {
    TestCertificate live = TestCertificate.ec(folder, "live");
    TestCertificate renewed = TestCertificate.ec(folder, "renewed");
    byte[] old = Files.readAllBytes(live.file());
    try (Server server =
            Server.start(
                SERVER.lake(),
                ServerOptions.on(TestServer.HOST, 0, 0)
                    .withTls(Optional.of(new TlsFiles(live.file(), live.key())), false));
        FlightUser earlier = trusting(old, server)) {
      assertThatThrownBy(() -> FlightUser.admin(server.flightPort()))
          .isInstanceOf(FlightRuntimeException.class);
      Files.copy(renewed.file(), live.file(), StandardCopyOption.REPLACE_EXISTING);
      Files.copy(renewed.key(), live.key(), StandardCopyOption.REPLACE_EXISTING);
      assertThatThrownBy(() -> trusting(old, server))
          .hasRootCauseInstanceOf(java.security.GeneralSecurityException.class);
      try (FlightUser later = trusting(Files.readAllBytes(renewed.file()), server)) {
        assertThat(later.query("FROM range(100000)"))
            .hasSize(100_000)
            .isEqualTo(earlier.query("FROM range(100000)"));
      }
    }
  }

  private static FlightUser trusting(byte[] certificate, Server server) {
    return new FlightUser(
            server.flightPort(),
            builder ->
                builder
                    .location(Location.forGrpcTls(TestServer.HOST, server.flightPort()))
                    .trustedCertificates(new ByteArrayInputStream(certificate)))
        .logIn(Lake.SUPERUSER, TestServer.PASSWORD);
  }

  @Test
  void aPortInUseIsNamed() {
    assertThatThrownBy(
            () ->
                Server.start(
                    SERVER.lake(),
                    ServerOptions.on(TestServer.HOST, 0, 0).withFlightPort(SERVER.flightPort())))
        .isInstanceOfSatisfying(
            TarnException.class,
            failure ->
                assertThat(failure.hint().orElseThrow())
                    .contains("another port with --flight-port"));
  }
}
