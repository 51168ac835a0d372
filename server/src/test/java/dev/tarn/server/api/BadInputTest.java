package dev.tarn.server.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What is wrong with a request is named, and nothing is done. */
class BadInputTest extends ApiFixture {
  private static final String[] JSON = {"Content-Type", "application/json"};

  @AfterEach
  void nothingWasMade() throws SQLException {
    assertThat(sql("SELECT name FROM sys.branches UNION ALL SELECT name FROM sys.tags"))
        .containsExactly("main");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          branches | {}                                                   | "name" is missing
          branches | {"name": 7}                                          | "name" must be a string
          branches | {"name": ""}                                         | not empty
          branches | {"name": "b", "expect": 1}                           | unknown field "expect"
          branches | {"name": "b", "expected_commit": null}               | a commit's number, not null
          branches | {"name": "b", "expected_commit": "1"}                | a commit's number, not "1"
          branches | {"name": "b", "expected_commit": 1.5}                | a commit's number
          branches | {"name": "b", "expected_commit": -1}                 | a commit's number
          branches | {"name": "b", "from": 18446744073709551617}          | a name or a commit's number
          branches | {"name": "b", "from": ["main"]}                      | a name or a commit's number
          branches | {"name": "b", "protected": "yes"}                    | true or false
          branches | {"name": "b", "ttl": 7}                              | "ttl" must be a string
          tags     | {"name": "t", "ttl": "1 day"}                        | unknown field "ttl"
          merges   | {"source": "b"}                                      | "target" is missing
          merges   | {"source": "b", "target": "main", "dry_run": 1}      | true or false
          merges   | {"source": "b", "target": "main", "at": "b"}         | a commit's number
          merges   | {"source": "b", "target": "main", "on_conflict": ""} | "keep_source" or "keep_target"
          """)
  void aBodyThatTheDescriptionForbidsIsRefused(String path, String body, String words)
      throws IOException {
    admin.invalid("POST", path, body).fails(400, "22023", words);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          GET    | branches?limit=0                    | from 1 to 1000
          GET    | branches?limit=1001                 | from 1 to 1000
          GET    | tags?limit=99999999999999999999     | from 1 to 1000
          GET    | tags?offset=3                       | unknown query parameter "offset"
          GET    | compare?target=main                 | "source" is missing
          DELETE | branches/b?expected_commit=         | has no value
          DELETE | branches/b?expected_commit=null     | a whole number
          DELETE | tags/t?expected=1                   | unknown query parameter
          """)
  void aQueryThatTheDescriptionForbidsIsRefused(String method, String target, String words)
      throws IOException {
    admin.invalid(method, target, "").fails(400, "22023", words);
  }

  @Test
  void aGuardInTheWrongPlaceIsNotIgnored() throws IOException {
    admin
        .invalid("DELETE", "branches/b", "{\"expected_commit\": 1}")
        .fails(400, "22023", "takes no body");
    admin
        .invalid("POST", "branches?expected_commit=1", "{\"name\": \"b\"}")
        .fails(400, "22023", "unknown query parameter");
    admin.delete("branches/b?expected_commit=1&expected_commit=2").fails(400, "22023", "twice");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "[]",
        "null",
        "name=b",
        "{\"name\": \"b\"",
        "{\"name\": \"b\"} {}",
        "{\"name\": \"b\"} x",
        "{\"name\": \"a\", \"name\": \"b\"}"
      })
  void aBodyMustBeOneJsonObject(String body) {
    post(body).fails(400, "22P02", "JSON");
  }

  @Test
  void textMustBeWellFormed() {
    post("{\"name\": \"a\\u0000\"}").fails(400, "22021", "zero character");
    post("{\"name\": \"a\\ud800\"}").fails(400, "22021", "surrogate");
    admin
        .raw("POST", "branches", "{\"name\": \"é\"}".getBytes(StandardCharsets.ISO_8859_1), JSON)
        .fails(400, "22021", "0xe9");
    admin.raw("GET", "branches/%E9", new byte[0]).fails(400, "22021", "0xe9");
    admin.raw("GET", "compare?target=main&source=a%00", new byte[0]).fails(400, "22021", "0x00");
  }

  @Test
  void aPageTokenMustBeTheListsOwn() {
    String ofAName = Base64.getUrlEncoder().withoutPadding().encodeToString("main".getBytes(UTF_8));

    admin.get("branches?page_token=*").fails(400, "22023", "page_token");
    admin.get("branches/main/log?page_token=" + ofAName).fails(400, "22023", "page_token");
    admin
        .get("compare?target=main&source=main&page_token=" + ofAName)
        .fails(400, "22023", "page_token");
  }

  @Test
  void aHugeOrDeepBodyIsRefused() {
    post("{\"name\": \"b\"}" + " ".repeat(Body.MAX_BYTES))
        .fails(413, "54000", "larger than 65536 bytes");
    post("{\"name\": " + "[".repeat(50_000)).fails(400, "22P02", "JSON");
  }

  @Test
  void aBodyMustSayThatItIsJson() {
    byte[] body = "{\"name\": \"b\"}".getBytes(UTF_8);

    admin.raw("POST", "branches", body).fails(415, "0A000", "JSON");
    admin
        .raw("POST", "branches", body, "Content-Type", "application/x-www-form-urlencoded")
        .is(415);
    admin
        .raw(
            "POST",
            "branches",
            body,
            "Content-Type",
            "application/json",
            "Content-Encoding",
            "gzip")
        .is(415);
    admin
        .raw("POST", "merges", body, "Content-Type", "Application/JSON; charset=utf-8")
        .fails(400, "22023", "unknown field");
  }

  @Test
  void aWrongMethodOrPathNamesTheRightOnes() throws IOException {
    ApiClient.Answer put = admin.invalid("PUT", "branches/main", "");
    put.fails(405, "0A000", "PUT");
    assertThat(put.header("Allow")).isEqualTo("GET, DELETE");
    assertThat(admin.invalid("GET", "merges", "").header("Allow")).isEqualTo("POST");
    admin.invalid("POST", "openapi.yaml", "").is(405);

    for (String path : List.of("", "branch", "branches/", "branches/team/etl", "tags/t/log")) {
      assertThat(admin.invalid("GET", path, "").fails(404, "42704", "no path").get("hint").asText())
          .contains("%2F");
    }
  }

  private ApiClient.Answer post(String body) {
    return admin.raw("POST", "branches", body.getBytes(UTF_8), JSON);
  }
}
