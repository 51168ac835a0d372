package dev.tarn.server.iceberg;

import static dev.tarn.server.iceberg.RestLake.JSON;
import static dev.tarn.server.iceberg.RestLake.TABLES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tarn.server.iceberg.RestLake.Reply;
import dev.tarn.testing.LocalFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What is wrong gets the specification's status and error model, and changes nothing. */
class BadRequestsTest {
  @RegisterExtension static final RestLake LAKE = new RestLake(false);

  private static final String T = TABLES + "/t";
  private static final String NAMESPACES = "v1/main/namespaces";
  private static final String SCHEMA = SchemaParser.toJson(Engine.SCHEMA);

  private String commit;
  private List<Path> files;

  @BeforeAll
  static void createTable() {
    LAKE.sql(
        "CREATE TABLE t (id bigint) WITH (tail_rows = 0)",
        "INSERT INTO t VALUES (1)",
        "CREATE VIEW v AS SELECT 1 AS one");
  }

  @BeforeEach
  void note() throws IOException {
    commit = LAKE.lastCommit();
    files = metadataFiles();
  }

  @AfterEach
  void nothingChanged() throws IOException {
    assertThat(LAKE.lastCommit()).isEqualTo(commit);
    assertThat(metadataFiles()).isEqualTo(files);
  }

  private static List<Path> metadataFiles() throws IOException {
    try (Stream<Path> paths = Files.walk(LAKE.folder().resolve("lake/warehouse"))) {
      return paths.filter(path -> path.toString().endsWith(".metadata.json")).sorted().toList();
    }
  }

  private static String updates(String updates) {
    return "{\"requirements\": [], \"updates\": [" + updates + "]}";
  }

  @Test
  void noRouteTakesABodyThatIsNotItsMessage() {
    List<String> bodies =
        List.of(
            "",
            "{",
            "null",
            "[]",
            "7",
            "\"x\"",
            "{} {}",
            "[".repeat(5000),
            "{\"name\": [], \"namespace\": 7, \"updates\": 7, \"source\": 7, \"table-changes\": 7, \"snapshot-id\": \"x\"}");
    for (JsonNode endpoint : LAKE.get("v1/config").json().path("endpoints")) {
      String path =
          endpoint
              .asText()
              .replace("POST /", "")
              .replace("{prefix}", "main")
              .replace("{namespace}", "public")
              .replace("{table}", "t")
              .replace("{view}", "v");
      for (String body :
          endpoint.asText().startsWith("POST")
                  && !path.endsWith("unregister")
                  && !path.endsWith("sign")
              ? bodies
              : List.<String>of()) {
        Reply reply = LAKE.post(path, body);
        assertThat(reply.status()).as("%s with %.40s: %s", path, body, reply.body()).isEqualTo(400);
        assertThat(reply.json().at("/error/message").asText()).isNotBlank();
      }
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"action": "levitate"} | 400 | levitate
          {"action": "set-current-schema", "schema-id": 9} | 400 | unknown schema
          {"action": "set-default-spec", "spec-id": 9} | 400 | missing
          {"action": "set-snapshot-ref", "ref-name": "main", "type": "branch", "snapshot-id": 9} | 400 | unknown snapshot
          {"action": "upgrade-format-version", "format-version": 1} | 400 | downgrade
          {"action": "upgrade-format-version", "format-version": 4} | 406 | format version 4
          {"action": "assign-uuid", "uuid": "2cc52516-5e73-41f2-b139-545d41a4e151"} | 400 | UUID
          {"action": "set-current-view-version", "view-version-id": 1} | 400 | table
          {"action": "set-properties", "updates": {"commit.retry.num-retries": "many"}} | 400 | commit.retry.num-retries
          {"action": "set-properties", "updates": {"commit.manifest.min-count-to-merge": "many"}} | 400 | commit.manifest.min-count-to-merge
          {"action": "set-properties", "updates": {"encryption.key-id": "k"}} | 406 | encryption
          {"action": "add-snapshot", "snapshot": {"snapshot-id": 5, "sequence-number": 9, "timestamp-ms": 1, "manifest-list": "/x"}} | 400 | skips sequence
          {"action": "set-location", "location": "ABOVE"} | 400 | whole warehouse
          {"action": "set-location", "location": "ftp://host/x"} | 406 | ftp://
          {"action": "add-schema", "schema": {"type": "struct", "fields": [{"id": 2, "name": "__tarn_row", "required": false, "type": "int"}]}}, {"action": "set-current-schema", "schema-id": -1} | 400 | reserved
          {"action": "add-snapshot", "snapshot": {"snapshot-id": 5, "sequence-number": 2, "timestamp-ms": 1, "manifests": []}} | 406 | no manifest list
          {"action": "add-snapshot", "snapshot": {"snapshot-id": 5, "parent-snapshot-id": 5, "sequence-number": 2, "timestamp-ms": 1, "manifest-list": "/x"}} | 409 | parent
          """)
  void aWrongUpdateIsRefusedWithItsCause(String update, int status, String cause) {
    Reply reply =
        LAKE.post(
                T,
                updates(
                    "{\"action\": \"set-properties\", \"updates\": {\"a\": \"b\"}}, "
                        + update.replace("ABOVE", LAKE.folder().toString())))
            .is(status);
    assertThat(reply.json().at("/error/message").asText()).contains(cause);
  }

  @Test
  void requirementsAreKnownAndHold() {
    LAKE.post(T, "{\"requirements\": [{\"type\": \"assert-luck\"}], \"updates\": []}")
        .fails(400, "BadRequestException", "assert-luck");
    LAKE.post(
            T,
            "{\"requirements\": [{\"type\": \"assert-current-schema-id\", \"current-schema-id\": 4}], \"updates\": []}")
        .fails(409, "CommitFailedException", "current schema changed");
    LAKE.post(T, "{\"requirements\": [{\"type\": \"assert-create\"}], \"updates\": []}")
        .fails(409, "CommitFailedException", "already exists");
    LAKE.post(TABLES + "/u", "{\"requirements\": [{\"type\": \"assert-create\"}], \"updates\": []}")
        .is(400);
  }

  @Test
  void aSnapshotsFilesMustBeThereAndWhole() throws IOException {
    Table table = LAKE.table("t");
    DataFile file = Engine.write(table, 2);
    String request = Engine.appendRequest(table, file);
    Path list = LocalFiles.path(JSON.readTree(request).findValue("manifest-list").asText());

    table.io().deleteFile(file.location());
    LAKE.post(T, request)
        .fails(400, "BadRequestException", LocalFiles.path(file.location()).toString());
    Files.writeString(list, "not Avro");
    LAKE.post(T, request).fails(400, "BadRequestException", "not an Iceberg manifest");
    Files.delete(list);
    LAKE.post(T, request).fails(400, "BadRequestException", list.toString());
  }

  @Test
  void aSnapshotThatEnginesCouldNotLoadIsRefused() {
    Table table = LAKE.table("t");
    String request = Engine.appendRequest(table, Engine.write(table, 2));

    LAKE.post(T, request.replaceFirst("\"timestamp-ms\":\\d+", "\"timestamp-ms\":99999999999999"))
        .is(400);
    LAKE.post(T, request.replaceFirst("\"schema-id\":\\d+", "\"schema-id\":77")).is(400);
  }

  @Test
  void aFileCannotComeFromTheFuture() {
    Table table = LAKE.table("t");
    DataFile file = table.currentSnapshot().addedDataFiles(table.io()).iterator().next();

    assertThatThrownBy(
            () ->
                table
                    .newRewrite()
                    .dataSequenceNumber(1000)
                    .deleteFile(file)
                    .addFile(Engine.write(table, 1))
                    .commit())
        .hasMessageContaining("sequence number");
  }

  @Test
  void anOversizedBodyIsRefused() {
    LAKE.post(
            T,
            updates(
                "{\"action\": \"set-properties\", \"updates\": {\"a\": \""
                    + "x".repeat(16 << 20)
                    + "\"}}"))
        .fails(413, "RequestTooLargeException", "larger than");
  }

  @Test
  void aWrongNameIsRefused() {
    for (String name : List.of("", "a\\u0000b", "\\ud800", "x".repeat(256))) {
      LAKE.post(TABLES, "{\"name\": \"" + name + "\", \"schema\": " + SCHEMA + "}").is(400);
      LAKE.post(NAMESPACES, "{\"namespace\": [\"" + name + "\"]}").is(400);
    }
    for (String levels : List.of("", "\"sys\"", "\"pg_x\"", "\"a\\u001fb\"", "null")) {
      LAKE.post(NAMESPACES, "{\"namespace\": [" + levels + "]}").is(400);
    }
    LAKE.post(NAMESPACES, "{\"namespace\": [\"n\"], \"properties\": {\"a\": null}}").is(400);
    LAKE.post(
            NAMESPACES + "/public/properties",
            "{\"removals\": [\"a\"], \"updates\": {\"a\": \"b\"}}")
        .fails(422, "UnprocessableEntityException", "a");
  }

  @Test
  void aWrongUrlIsRefused() {
    LAKE.get("v1/config?warehouse=pond")
        .fails(404, "NoSuchWarehouseException", "lake/ and a branch");
    LAKE.get("v1/config?warehouse=lake/none").fails(404, "NoSuchWarehouseException", "none");
    LAKE.get("v1/none/namespaces").fails(404, "NoSuchWarehouseException", "none");
    LAKE.get("v2/config").fails(404, "NotFoundException", "no such route");
    LAKE.send("admin", "PUT", T, "{}").fails(405, "MethodNotAllowedException", "GET");
    LAKE.get(NAMESPACES + "/public/functions")
        .fails(406, "UnsupportedOperationException", "functions");
    LAKE.get(TABLES + "/%FF").fails(400, "BadRequestException", "UTF-8");
    LAKE.get(TABLES + "/v").fails(404, "NoSuchTableException", "public.v");
    LAKE.get(T + "?snapshots=some").fails(400, "BadRequestException", "snapshots");
    LAKE.get(TABLES + "?pageToken=x&pageSize=5").fails(400, "BadRequestException", "pageToken");
    LAKE.get(TABLES + "?pageToken=&pageSize=0").fails(400, "BadRequestException", "pageSize");
    LAKE.send("admin", "DELETE", T + "?purgeRequested=yes", "")
        .fails(400, "BadRequestException", "purgeRequested");
    LAKE.send("admin", "DELETE", T, "", "Idempotency-Key", "7")
        .fails(400, "BadRequestException", "UUID");
  }

  @Test
  void onlyMetadataCanBeRegistered() throws IOException {
    Path secret = Files.writeString(LAKE.folder().resolve("00000-secret.metadata.json"), "hunter2");
    for (String route : List.of("register", "register-view")) {
      String request = "{\"name\": \"r\", \"metadata-location\": \"" + secret + "\"}";
      assertThat(
              LAKE.post(NAMESPACES + "/public/" + route, request)
                  .fails(400, "BadRequestException", "not the metadata file")
                  .body())
          .doesNotContain("hunter2");
      LAKE.post(NAMESPACES + "/public/" + route, request.replace("secret.", "absent."))
          .fails(400, "BadRequestException", "absent");
    }
  }
}
