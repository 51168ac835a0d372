package dev.tarn.server.api;

import static dev.tarn.server.api.ApiClient.lines;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tarn.common.Quoting;
import java.net.URLEncoder;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Branches and tags: making, listing, comparing and dropping them. */
class RefsTest extends ApiFixture {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "team/etl",
        "a/log",
        "a//b/",
        "two words",
        " edge ",
        "a+b",
        "it's",
        "say \"hi\"",
        "Größe 東京 🌊",
        "100%",
        "%2F",
        "a?b=c&d#e",
        "a;b",
        "back\\slash",
        "line\nbreak",
        "..",
        ".",
        "$1",
        "select",
        "x'; DROP BRANCH main; --"
      })
  void aNameStaysAsItIs(String name) throws SQLException {
    String path = ApiClient.encoded(name);
    String table = "t" + HexFormat.of().formatHex(name.getBytes(UTF_8));

    ApiClient.Answer created = admin.post("branches", "name", name);
    assertThat(created.is(201).get("name").asText()).isEqualTo(name);
    assertThat(admin.get(created.header("Location").substring("/api/v1/".length())).is(200))
        .isEqualTo(created.json());
    assertThat(sql("SELECT name FROM sys.branches")).contains(name);
    sql("USE BRANCH " + Quoting.identifier(name), "CREATE TABLE " + table + " (id int)");

    assertThat(
            lines(
                admin.all(
                    "compare?target=main&source=" + URLEncoder.encode(name, UTF_8), "changes", 9),
                "table_name"))
        .containsExactly(table);
    assertThat(admin.get("branches/" + path + "/log").is(200).at("/commits/0/branch").asText())
        .isEqualTo(name);
    admin.post("tags", "name", "of " + name, "from", name).is(201);
    admin.post("merges", "source", name, "target", "main", "message", name).is(200);
    assertThat(
            sql("SELECT message FROM sys.commits WHERE NOT upkeep ORDER BY commit_id DESC LIMIT 1"))
        .containsExactly(name);
    admin.post("merges", "source", "main", "target", name).is(200);

    admin.delete("tags/of%20" + path).is(204);
    admin.delete("branches/" + path).is(204);
    admin.get("branches/" + path).fails(404, "42704", name);
  }

  @Test
  void aPlusSignInAPathIsOne() {
    admin.post("tags", "name", "v1+fix").is(201);

    assertThat(admin.get("tags/v1+fix").is(200).get("name").asText()).isEqualTo("v1+fix");
  }

  @Test
  void aBranchShowsItsOptionsAndHowFarItIsFromMain() throws SQLException {
    sql("CREATE TABLE far (id int)");
    long start = admin.commitOf("main");
    JsonNode created = admin.post("branches", "name", "far", "ttl", "2 days").is(201);
    sql(
        "INSERT INTO far VALUES (1)",
        "INSERT INTO far VALUES (2)",
        "USE BRANCH far",
        "INSERT INTO far VALUES (3)");

    assertThat(
            lines(
                List.of(created, admin.get("branches/far").is(200)),
                "created_by",
                "protected",
                "ahead",
                "behind"))
        .containsExactly("admin|false|0|0", "admin|false|1|2");
    assertThat(created.get("commit_id").asLong()).isEqualTo(start);
    assertThat(
            sql(
                "SELECT name FROM sys.branches WHERE created_at = '"
                    + created.get("created_at").asText()
                    + "' AND expires_at = '"
                    + created.get("expires_at").asText()
                    + "' AND expires_at > now() + INTERVAL '1 day'"))
        .containsExactly("far");
    assertThat(admin.post("tags", "name", "start", "from", start).is(201).get("commit_id").asLong())
        .isEqualTo(start);
    assertThat(
            lines(
                List.of(
                    admin
                        .post("branches", "name", "again", "from", "start", "protected", true)
                        .is(201)),
                "commit_id",
                "protected",
                "expires_at"))
        .containsExactly(start + "|true|");
  }

  @Test
  void pagesGiveEachItemOnceWhileOthersComeAndGo() throws SQLException {
    for (String name : List.of("~a", "~b/", "~c'", "~d\n", "~é")) {
      admin.post("tags", "name", name).is(201);
    }
    List<String> names = sql("SELECT name FROM sys.tags ORDER BY name");
    for (int limit : List.of(1, 2, names.size(), 1000)) {
      assertThat(lines(admin.all("tags", "tags", limit), "name")).isEqualTo(names);
    }

    String token =
        admin.get("tags?limit=" + (names.size() - 3)).is(200).get("next_page_token").asText();
    admin.delete("tags/~a").is(204);
    admin.delete("tags/~b%2F").is(204);
    assertThat(lines(admin.get("tags?page_token=" + token).is(200).get("tags"), "name"))
        .containsExactly("~c'", "~d\n", "~é");
  }

  @Test
  void aComparisonAndALogArePaged() throws SQLException {
    sql(
        "CREATE SCHEMA d",
        "CREATE TABLE d.kept AS SELECT 1 AS id",
        "CREATE TABLE d.twice AS SELECT 1 AS id",
        "CREATE BRANCH diff");
    sql(
        "USE BRANCH diff",
        "INSERT INTO d.kept VALUES (2), (3)",
        "DELETE FROM d.kept WHERE id = 1",
        "DROP TABLE d.twice",
        "CREATE TABLE d.twice AS SELECT 7 AS id",
        "CREATE SCHEMA e",
        "CREATE VIEW e.v AS SELECT 1 AS one");

    for (int limit : List.of(1, 100)) {
      assertThat(
              lines(
                  admin.all("compare?target=main&source=diff", "changes", limit),
                  "schema_name",
                  "table_name",
                  "kind",
                  "change",
                  "rows_added",
                  "rows_removed"))
          .containsExactly(
              "d|kept|table|changed|2|1",
              "d|twice|table|created|1|0",
              "d|twice|table|dropped|0|1",
              "e||schema|created||",
              "e|v|view|created||");
    }
    assertThat(admin.all("compare?target=diff&source=main", "changes", 1)).isEmpty();
    List<JsonNode> log = admin.all("branches/diff/log", "commits", 4);
    assertThat(lines(log, "commit_id"))
        .isEqualTo(sql("SELECT commit_id FROM branch_log('diff') ORDER BY 1 DESC"));
    assertThat(lines(log, "branch", "author", "message").subList(5, 7))
        .containsExactly(
            "diff|admin|INSERT INTO d.kept VALUES (2), (3)",
            "main|admin|CREATE TABLE d.twice AS SELECT 1 AS id");
  }

  @ParameterizedTest
  @ValueSource(strings = {"branches", "tags"})
  void aChangeIsRefusedIfItsBranchHasMoved(String kind) throws SQLException {
    String origin = "origin_" + kind;
    String name = "from_" + kind;
    sql("CREATE BRANCH " + origin, "USE BRANCH " + origin, "CREATE TABLE moved (id int)");
    long stale = admin.commitOf(origin);
    sql("USE BRANCH " + origin, "INSERT INTO moved VALUES (1)");
    long latest = admin.commitOf(origin);
    sql("USE BRANCH " + origin, "FLUSH moved");
    long flushed = admin.commitOf(origin);
    assertThat(flushed).isGreaterThan(latest);

    for (long wrong : List.of(stale, flushed + 1000)) {
      admin
          .post(kind, "name", name, "from", origin, "expected_commit", wrong)
          .fails(409, "40001", origin);
      admin.get(kind + "/" + name).is(404);
    }
    for (long right : List.of(latest, flushed)) {
      admin.post(kind, "name", name, "from", origin, "expected_commit", right).is(201);
      admin.delete(kind + "/" + name + "?expected_commit=" + stale).fails(409, "40001", name);
      admin.delete(kind + "/" + name + "?expected_commit=" + right).is(204);
    }
  }

  @Test
  void whatCannotBeDoneSaysWhy() {
    admin.post("tags", "name", "taken").is(201);

    admin.post("branches", "name", "taken").fails(409, "42710", "already exists");
    admin.post("branches", "name", "42").fails(400, "42602", "commit's number");
    admin.post("branches", "name", "x".repeat(5000)).fails(400, "42622", "longer than");
    admin.post("branches", "name", "new", "from", "nowhere").fails(404, "22023", "nowhere");
    admin.post("branches", "name", "new", "from", 987654).fails(404, "22023", "987654");
    admin
        .post("branches", "name", "new", "from", 1, "expected_commit", 1)
        .fails(400, "22023", "EXPECT");
    assertThat(
            admin.post("branches", "name", "new", "ttl", "soon'").is(400).get("message").asText())
        .contains("soon'");
    admin.get("branches/new").is(404);
    admin.get("branches/taken").is(404);
    admin.get("branches/taken/log").is(404);
    admin.get("compare?target=main&source=nowhere").is(404);
    admin.delete("branches/taken").fails(400, "42809", "not a branch");
    admin.delete("branches/main").fails(409, "55000", "cannot be dropped");
    admin.delete("tags/nowhere").fails(404, "42704", "nowhere");
  }
}
