package dev.tarn.server.iceberg;

import static dev.tarn.server.iceberg.RestLake.TABLES;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class AuditTest {
  @RegisterExtension
  static final RestLake LAKE = new RestLake(false, RestLake.Stores.POSTGRES_AND_MINIO);

  private static List<String> audited(String columns, String condition) {
    return LAKE.sql(
        "SELECT concat_ws('|', %s) FROM sys.audit WHERE door = 'rest' AND %s ORDER BY event_id"
            .formatted(columns, condition));
  }

  @Test
  void readsWritesAndRefusalsAreRecordedAndATokensLoginsAreFolded() {
    LAKE.create("orders");
    LAKE.create("inbox");
    String ana = LAKE.user("ana", "SELECT ON orders", "INSERT ON inbox", "CREATE ON DATABASE lake");

    LAKE.send(ana, "HEAD", TABLES + "/orders?token=hunter2", "").is(204);
    LAKE.send(ana, "GET", TABLES + "/inbox", "").is(403);
    LAKE.send(ana, "GET", TABLES + "/missing", "").is(404);
    LAKE.send(ana, "POST", "v1/main/namespaces", "{\"namespace\": [\"Sales\"]}").is(200);
    String commit = LAKE.lastCommit();

    assertThat(
            audited(
                "event, allowed::text, branch, sql, array_to_string(objects, ' '), sqlstate, detail, outcome, commit_id",
                "user_name = 'ana' AND event <> 'login' AND peer = '127.0.0.1'"))
        .containsExactly(
            "read|true|main|HEAD /" + TABLES + "/orders|public.orders",
            "refusal|false|main|GET /" + TABLES + "/inbox|public.inbox|42501|HTTP 403",
            "refusal|false|main|GET /" + TABLES + "/missing|public.missing|HTTP 404",
            "write|true|main|POST /v1/main/namespaces|\"Sales\"|committed|" + commit);
    assertThat(audited("allowed::text, detail", "user_name = 'ana' AND event = 'login'"))
        .startsWith("true|token")
        .hasSizeLessThan(4);
  }

  @Test
  void aHiddenTableIsRecordedAsRefusedJustLikeAMissingOne() {
    LAKE.create("pay");
    String eve = LAKE.user("eve", "CREATE ON DATABASE lake");
    LAKE.sql("CREATE SCHEMA hr");
    LAKE.sql("ALTER TABLE pay SET SCHEMA hr");
    String rename =
        "{\"source\": %s, \"destination\": {\"namespace\": [\"public\"], \"name\": \"b\"}}";
    String commit =
        "{\"table-changes\": [{\"identifier\": %s, \"requirements\": [], \"updates\": []}]}";

    for (String table : List.of("pay", "nil")) {
      String name = "{\"namespace\": [\"hr\"], \"name\": \"" + table + "\"}";
      LAKE.send(eve, "GET", "v1/main/namespaces/hr/tables/" + table, "").is(404);
      LAKE.send(eve, "POST", "v1/main/tables/rename", rename.formatted(name)).is(404);
      LAKE.send(eve, "POST", "v1/main/transactions/commit", commit.formatted(name)).is(404);
    }

    assertThat(audited("event, array_to_string(objects, ' ')", "user_name = 'eve' AND NOT allowed"))
        .containsExactly(
            "refusal|hr.pay",
            "refusal|hr.pay public.b",
            "refusal|hr.pay",
            "refusal|hr.nil",
            "refusal|hr.nil public.b",
            "refusal|hr.nil");
  }

  @Test
  void aSecretInThePlaceOfANameIsNotKept() {
    String kim = LAKE.user("kim", "CREATE ON DATABASE lake");
    String token = LAKE.token(kim);
    String form = "grant_type=client_credentials&client_id=kim:hunter2&client_secret=x";

    LAKE.send(kim, "GET", "v1/" + token + "/namespaces", "").is(404);
    LAKE.send(kim, "GET", TABLES + "/" + token.replace("_", "%5F"), "").is(404);
    LAKE.send("", "POST", "v1/oauth/tokens", form).is(401);

    assertThat(
            audited(
                "branch, sql, array_to_string(objects, '')",
                "user_name = 'kim' AND event <> 'login'"))
        .containsExactly("***|GET /***|", "main|GET /***|***");
    assertThat(audited("user_name", "event = 'login' AND NOT allowed AND user_name IS NOT NULL"))
        .containsExactly("***");
  }

  @Test
  void aRequestWithoutATokenIsARefusedLogin() {
    LAKE.send("", "GET", TABLES, "").is(401);

    assertThat(audited("event, sqlstate", "user_name IS NULL AND NOT allowed"))
        .containsExactly("login|28000");
  }

  @Test
  void credentialsAndSignaturesAreRecordedWithoutTheirSecrets() {
    LAKE.create("files");
    String bob = LAKE.user("bob", "ALL ON files");
    String table = TABLES + "/files";
    JsonNode vended =
        LAKE.send(bob, "GET", table, "", "X-Iceberg-Access-Delegation", "vended-credentials")
            .is(200)
            .json();
    String object =
        vended.path("metadata").path("location").asText().replace("s3://", "/") + "/data/a.parquet";
    String request =
        "{\"region\": \"us-east-1\", \"method\": \"%s\", \"uri\": \"%s\", \"headers\": {}}";
    String store = LAKE.minio().endpoint().toString();

    LAKE.send(bob, "POST", table + "/sign", request.formatted("GET", store + object)).is(200);
    LAKE.send(bob, "POST", table + "/sign", request.formatted("PUT", store + object)).is(200);
    LAKE.send(bob, "POST", table + "/sign", request.formatted("GET", store + "/other/key")).is(403);

    assertThat(audited("event, detail", "user_name = 'bob' AND event <> 'login'"))
        .containsExactly(
            "read|storage credentials",
            "read|signing GET " + object,
            "write|signing PUT " + object,
            "refusal|HTTP 403, signing GET /other/key");
  }
}
