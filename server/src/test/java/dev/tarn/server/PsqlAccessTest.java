package dev.tarn.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.testing.Postgres;
import dev.tarn.testing.Started;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tarn and PostgreSQL get the same roles and grants, and psql must then show them alike. */
class PsqlAccessTest {
  @RegisterExtension static final TestServer SERVER = new TestServer();

  private static final String RULES =
      """
      CREATE ROLE analysts; CREATE ROLE "Odd, ""one\"\"" NOINHERIT;
      CREATE USER ana PASSWORD 'secret-ana' IN ROLE analysts VALID UNTIL '2999-01-01';
      CREATE SCHEMA sales AUTHORIZATION ana;
      CREATE TABLE sales.orders (id bigint); CREATE TABLE sales.untouched (id bigint);
      CREATE VIEW sales.recent AS SELECT id FROM sales.orders;
      ALTER VIEW sales.recent OWNER TO analysts;
      GRANT USAGE ON SCHEMA sales TO PUBLIC;
      CREATE TABLE sales.people (id bigint, name text, pay int);
      GRANT SELECT (id, name), UPDATE (name) ON sales.people TO analysts WITH GRANT OPTION;
      GRANT ALL (id) ON sales.people, sales.recent TO ana;
      GRANT SELECT, UPDATE ON sales.orders TO analysts WITH GRANT OPTION;
      GRANT INSERT ON sales.orders TO "Odd, ""one\"\"";
      """;

  @Started private static Postgres postgres;

  @BeforeAll
  static void createRules() throws Exception {
    try (Connection founder = postgres.connect()) {
      TestServer.run(founder, "CREATE USER admin SUPERUSER PASSWORD '" + TestServer.PASSWORD + "'");
      TestServer.run(founder, "CREATE DATABASE lake");
    }
    for (int port : List.of(postgres.port(), SERVER.pgPort())) {
      try (Connection admin = TestServer.connectTo(port)) {
        TestServer.run(admin, RULES);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\\du (a|\"O\")*",
        "\\du+ ana",
        "\\dp sales.*",
        "\\dt sales.*",
        "\\dv sales.*",
        "\\dn+ sales",
        "SET ROLE ana; \\dp sales.orders"
      })
  void psqlShowsTheSame(String command) throws Exception {
    assertThat(PostgresCatalogTest.psql(SERVER.pgPort(), command))
        .doesNotContain("ERROR")
        .isEqualTo(PostgresCatalogTest.psql(postgres.port(), command));
  }

  @Test
  void aDriverSeesWhatItsUserMayKnow() throws SQLException {
    try (Connection ana = SERVER.connect("user=ana", "password=secret-ana");
        ResultSet grants = ana.getMetaData().getTablePrivileges(null, "sales", "orders")) {
      List<String> granted = new ArrayList<>();
      while (grants.next()) {
        granted.add(grants.getString("GRANTEE") + " " + grants.getString("PRIVILEGE"));
      }
      assertThat(granted)
          .contains("analysts SELECT", "analysts UPDATE")
          .doesNotContain("analysts DELETE");
      assertThat(ana.unwrap(org.postgresql.PGConnection.class).getParameterStatuses())
          .containsEntry("is_superuser", "off")
          .containsEntry("session_authorization", "ana");
      assertThat(TestServer.run(ana, "CREATE TOKEN"))
          .singleElement()
          .asString()
          .startsWith("tarn_");
    }
  }
}
