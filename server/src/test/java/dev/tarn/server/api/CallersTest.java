package dev.tarn.server.api;

import static dev.tarn.server.api.ApiClient.lines;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A request has its caller's rights and limits, and is in the audit log. */
class CallersTest extends ApiFixture {
  @Test
  void everyOperationNeedsALogin() throws SQLException {
    ApiClient gone = newUser("gone");
    sql("ALTER USER gone NOLOGIN");

    for (ApiClient stranger : List.of(new ApiClient(SERVER.httpPort(), ""), gone)) {
      for (Operation operation : Operation.ALL) {
        ApiClient.Answer answer =
            stranger.raw(
                operation.method(), operation.path().replace("{name}", "main"), new byte[0]);
        answer.fails(401, "28000", "token");
        assertThat(answer.header("WWW-Authenticate")).isEqualTo("Bearer");
      }
    }
    new ApiClient(SERVER.httpPort(), "wrong").get("branches").fails(401, "28000", "unknown");
  }

  @Test
  void aClosedBranchIsHiddenAndAnothersCannotBeDropped() throws SQLException {
    ApiClient ana = newUser("ana");
    sql("CREATE BRANCH open", "CREATE BRANCH secret", "REVOKE ALL ON BRANCH secret FROM PUBLIC");

    assertThat(lines(ana.all("branches", "branches", 2), "name"))
        .contains("open")
        .doesNotContain("secret");
    ana.get("branches/secret").is(404);
    ana.get("branches/secret/log").is(404);
    ana.get("compare?target=main&source=secret").fails(403, "42501", "secret");
    ana.post("branches", "name", "copy", "from", "secret", "expected_commit", 987654)
        .fails(403, "42501", "secret");
    ana.post("merges", "source", "secret", "target", "open", "expected_source_commit", 987654)
        .fails(403, "42501", "secret");
    ana.delete("branches/open?expected_commit=987654").fails(403, "42501", "open");
    assertThat(lines(ana.all("branches/open/log", "commits", 100), "message")).containsOnly("");
  }

  @Test
  void aMergeNeedsTheRightsAndIsAudited() throws SQLException {
    ApiClient ci = newUser("ci");
    sql("CREATE TABLE pay (id int)", "GRANT SELECT ON pay TO ci");
    assertThat(ci.post("branches", "name", "raise").is(201).get("created_by").asText())
        .isEqualTo("ci");
    sql("USE BRANCH raise", "INSERT INTO pay VALUES (1)");

    ci.post("merges", "source", "raise", "target", "main").fails(403, "42501", "pay");
    sql("GRANT INSERT ON pay TO ci");
    JsonNode commit =
        ci.post("merges", "source", "raise", "target", "main").is(200).get("commit_id");

    assertThat(sql("SELECT author FROM sys.commits WHERE commit_id = " + commit))
        .containsExactly("ci");
    assertThat(
            sql(
                "SELECT concat_ws('|', door, peer, event, sqlstate, commit_id) FROM sys.audit"
                    + " WHERE user_name = 'ci' AND sql LIKE 'MERGE%' AND event <> 'read' ORDER BY event_id"))
        .containsExactly("rest|127.0.0.1|refusal|42501", "rest|127.0.0.1|write|" + commit);
  }

  @Test
  void aUserToWhomMainIsClosedWorksOnOtherBranches() throws SQLException {
    ApiClient dev = newUser("dev");
    sql("CREATE BRANCH sandbox", "REVOKE USAGE ON BRANCH main FROM PUBLIC");
    try {
      dev.post("branches", "name", "a_trial", "from", "sandbox").is(201);
      dev.post("merges", "source", "a_trial", "target", "sandbox").is(200);
      dev.post("branches", "name", "trial").fails(403, "42501", "main");
      dev.delete("branches/a_trial").is(204);
    } finally {
      sql("GRANT USAGE ON BRANCH main TO PUBLIC");
    }
  }

  @Test
  void theCallersLimitsHoldAndARefusedCreationLeavesNothing() throws SQLException {
    ApiClient tight = newUser("tight");
    sql("CREATE BRANCH second", "ALTER USER tight SET max_result_rows = 1");

    tight.get("branches").fails(429, "53400", "rows");
    tight.get("branches/main").is(200);
    sql("ALTER USER tight SET max_result_bytes = 1");
    tight.post("tags", "name", "unread").is(429);

    admin.get("tags/unread").is(404);
    assertThat(sql("SELECT count(*) FROM pg_stat_activity WHERE usename = 'tight'"))
        .containsExactly("0");
  }
}
