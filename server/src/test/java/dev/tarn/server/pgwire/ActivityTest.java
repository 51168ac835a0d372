package dev.tarn.server.pgwire;

import static dev.tarn.server.TestServer.assertFails;
import static dev.tarn.server.TestServer.run;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.server.RawClient;
import dev.tarn.server.TestServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyManager;

class ActivityTest {
  @RegisterExtension static final TestServer SERVER = new TestServer();

  private Connection admin;

  @BeforeEach
  void connect() throws SQLException {
    admin = SERVER.connect();
  }

  @AfterEach
  void close() throws SQLException {
    admin.close();
  }

  private Connection newUser(String name) throws SQLException {
    run(admin, "CREATE USER " + name + " PASSWORD '" + TestServer.PASSWORD + "'");
    return SERVER.connect("user=" + name);
  }

  private void awaitSessions(String condition, int count) throws SQLException {
    String query = "SELECT count(*) FROM pg_stat_activity WHERE " + condition;
    while (!run(admin, query).equals(List.of("" + count))) {
      Thread.onSpinWait();
    }
  }

  @Test
  void loginsAreRecordedWithTheirAddress() throws SQLException {
    newUser("ana").close();
    assertFails("28P01", () -> SERVER.connect("user=ana", "password=hunter2"));
    assertFails("3D000", () -> SERVER.connect("user=ana", "PGDBNAME=pond"));

    assertThat(
            run(
                admin,
                "SELECT concat_ws('|', event, door, peer, detail, allowed::text, sqlstate) FROM sys.audit WHERE user_name = 'ana'"))
        .containsExactly(
            "login|wire|127.0.0.1|password|true",
            "login|wire|127.0.0.1|password|false|28P01",
            "login|wire|127.0.0.1|password|true",
            "login|wire|127.0.0.1|session|false|3D000");
  }

  @Test
  void aRefusalWhileAStatementIsOnlyDescribedIsRecorded() throws SQLException {
    run(admin, "CREATE TABLE closed (n int)");
    try (Connection bob = newUser("bob");
        PreparedStatement statement = bob.prepareStatement("SELECT n FROM closed")) {
      assertFails("42501", statement::getMetaData);
    }

    assertThat(run(admin, "SELECT sql FROM sys.audit WHERE user_name = 'bob' AND NOT allowed"))
        .containsExactly("SELECT n FROM closed");
  }

  @Test
  void terminatingAnIdleSessionRollsItBackAndSaysWhy() throws Exception {
    run(admin, "CREATE TABLE notes (n int)");
    try (RawClient client = RawClient.loggedIn(SERVER.pgPort())) {
      client.query("BEGIN; INSERT INTO notes VALUES (1)").untilReady();
      int pid = ByteBuffer.wrap(client.cancelKey()).getInt();

      assertThat(run(admin, "SELECT pg_terminate_backend(" + pid + ")")).containsExactly("t");

      assertThat(List.of(client.next(), client.next())).containsExactly("E FATAL 57P01", "closed");
    }
    assertThat(
            run(admin, "SELECT outcome FROM sys.audit WHERE sql = 'INSERT INTO notes VALUES (1)'"))
        .containsExactly("rolled back");
  }

  @Test
  void aClientThatDoesNotReadItsResultCanBeTerminated() throws Exception {
    try (RawClient client = RawClient.loggedIn(SERVER.pgPort())) {
      client.query("SELECT repeat('x', 1000) FROM range(1000000000000)").until("D");
      int pid = ByteBuffer.wrap(client.cancelKey()).getInt();

      run(admin, "SELECT pg_terminate_backend(" + pid + ")");

      awaitSessions("pid = " + pid, 0);
    }
    assertThat(run(admin, "SELECT sqlstate FROM sys.queries WHERE sql LIKE 'SELECT repeat%'"))
        .containsExactly("57P01");
  }

  @Test
  void copyToTheClientIsHeldToTheLimitsOfAResult() throws SQLException, IOException {
    try (Connection cat = newUser("cat")) {
      CopyManager copy = cat.unwrap(PGConnection.class).getCopyAPI();
      ByteArrayOutputStream out = new ByteArrayOutputStream();
      String many = "COPY (FROM range(100000)) TO STDOUT";

      run(admin, "ALTER USER cat SET max_result_bytes = 100");
      assertFails("53400", () -> copy.copyOut(many, out));
      assertFails("53400", () -> copy.copyOut(many + " (FORMAT parquet)", out));
      run(admin, "ALTER USER cat RESET ALL; ALTER USER cat SET max_result_rows = 2");
      assertFails("53400", () -> copy.copyOut(many, out));
      assertFails("53400", () -> copy.copyOut(many + " (FORMAT parquet)", out));
      assertThat(out.size()).isZero();
      assertThat(copy.copyOut("COPY (FROM range(2)) TO STDOUT", out)).isEqualTo(2);
    }
  }
}
