package dev.tarn.server.iceberg;

import static dev.tarn.server.iceberg.RestLake.PUBLIC;
import static dev.tarn.server.iceberg.RestLake.TABLES;
import static dev.tarn.server.iceberg.RestLake.named;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.server.TestServer;
import dev.tarn.testing.LocalFiles;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.JsonUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A request needs the rights of the equivalent SQL. */
class RightsTest {
  @RegisterExtension static final RestLake LAKE = new RestLake(false);

  private static final String TOKENS = "v1/oauth/tokens";

  private static void forbidden(Runnable request) {
    String before = LAKE.lastCommit();
    assertThatThrownBy(request::run).isInstanceOf(ForbiddenException.class);
    assertThat(LAKE.lastCommit()).isEqualTo(before);
  }

  private static Table tableFor(String name, String privileges) {
    LAKE.sql("CREATE TABLE " + name + " (id bigint)");
    return LAKE.clientOf(LAKE.user(name + "_user", "SELECT" + privileges + " ON " + name))
        .loadTable(named(name));
  }

  @Test
  void aPasswordOrATokenLogsIn() {
    LAKE.user("ana");
    LAKE.send("", "GET", "v1/config", "").fails(401, "NotAuthorizedException", "no bearer token");
    assertThat(
            LAKE.send("", "GET", "v1/config", "", "Authorization", "Bearer guess").is(401).body())
        .doesNotContain("guess");
    assertThat(LAKE.client("token=", "credential=ana:" + TestServer.PASSWORD).listNamespaces())
        .contains(PUBLIC);
    assertThatThrownBy(() -> LAKE.client("token=", "credential=ana:wrong"))
        .isInstanceOf(NotAuthorizedException.class);
    assertThat(
            LAKE.send("", "POST", TOKENS, "grant_type=password")
                .is(400)
                .json()
                .path("error")
                .asText())
        .isEqualTo("unsupported_grant_type");

    String basic =
        "Basic "
            + Base64.getEncoder().encodeToString(("ana:" + TestServer.PASSWORD).getBytes(UTF_8));
    String first =
        LAKE.send("", "POST", TOKENS, "grant_type=client_credentials", "Authorization", basic)
            .is(200)
            .json()
            .path("access_token")
            .asText();
    String second =
        LAKE.send(
                "",
                "POST",
                TOKENS,
                "grant_type=urn:ietf:params:oauth:grant-type:token-exchange&subject_token=" + first)
            .is(200)
            .json()
            .path("access_token")
            .asText();
    LAKE.send("", "GET", "v1/config", "", "Authorization", "Bearer " + second).is(200);
    LAKE.sql("DROP USER ana");
    LAKE.send("", "GET", "v1/config", "", "Authorization", "Bearer " + second).is(401);
  }

  @Test
  void whatACallerMayNotKnowDoesNotExist() {
    LAKE.sql(
        "CREATE SCHEMA \"hr.pay\"",
        "CREATE SCHEMA open",
        "CREATE TABLE open.a (i int); CREATE TABLE open.b (i int); CREATE TABLE open.c (i int); CREATE TABLE open.d (i int)");
    RESTCatalog catalog =
        LAKE.clientOf(
            LAKE.user("bob", "USAGE ON SCHEMA open", "SELECT ON open.b", "INSERT ON open.d"),
            "rest-page-size=1");

    assertThat(catalog.listNamespaces())
        .contains(Namespace.of("open"))
        .doesNotContain(Namespace.of("hr"));
    assertThat(catalog.namespaceExists(Namespace.of("hr", "pay"))).isFalse();
    assertThat(catalog.listTables(Namespace.of("open")))
        .extracting(TableIdentifier::name)
        .containsExactly("b", "d");
    assertThatThrownBy(() -> catalog.loadTable(TableIdentifier.of("open", "a")))
        .isInstanceOf(NoSuchTableException.class);
    forbidden(() -> catalog.loadTable(TableIdentifier.of("open", "d")));
    LAKE.sql("REVOKE SELECT ON open.b FROM bob");
    assertThat(catalog.tableExists(TableIdentifier.of("open", "b"))).isFalse();
  }

  @Test
  void aReaderChangesNothing() {
    Table table = tableFor("shown", "");
    RESTCatalog catalog = LAKE.clientOf("shown_user");

    forbidden(() -> Engine.append(table, 1));
    forbidden(() -> table.updateProperties().set("a", "b").commit());
    forbidden(() -> catalog.dropTable(named("shown")));
    forbidden(() -> catalog.renameTable(named("shown"), named("mine")));
    forbidden(() -> catalog.createNamespace(Namespace.of("mine")));
    forbidden(() -> catalog.setProperties(PUBLIC, new HashMap<>(Map.of("a", "b"))));
  }

  @Test
  void anInserterOnlyAddsRows() {
    Table table = tableFor("added", ", INSERT");
    DataFile file = Engine.append(table, 1, 2);
    Engine.append(table, 3);
    // Manifests that are only merged remove nothing.
    table.rewriteManifests().clusterBy(any -> 0).commit();

    forbidden(() -> table.newDelete().deleteFile(file).commit());
    forbidden(
        () -> table.newRowDelta().addDeletes(Engine.positionDeletes(table, file, 0)).commit());
    forbidden(() -> table.newRowDelta().addDeletes(Engine.equalityDeletes(table, 1)).commit());
    forbidden(
        () -> table.manageSnapshots().rollbackTo(table.currentSnapshot().parentId()).commit());
    forbidden(() -> table.updateSchema().addColumn("c", Types.LongType.get()).commit());
    forbidden(
        () ->
            LAKE.clientOf("added_user")
                .buildTable(named("added"), Engine.SCHEMA)
                .replaceTransaction()
                .commitTransaction());
    assertThat(LAKE.sql("SELECT count(*) FROM added")).containsExactly("3");
  }

  @Test
  void aSnapshotIsJudgedByItsManifestsAndNotItsSummary() {
    Table table = tableFor("judged", ", INSERT");
    String first = Engine.appendRequest(table, Engine.write(table, 9));
    Engine.append(table, 1);
    String claim = Engine.appendRequest(table, Engine.write(table, 2));
    String list = JsonUtil.parse(first, json -> json.findValue("manifest-list").asText());

    LAKE.send(
            "judged_user",
            "POST",
            TABLES + "/judged",
            claim.replaceFirst("\"manifest-list\":\"[^\"]+", "\"manifest-list\":\"" + list))
        .is(403);
    LAKE.send(
            "judged_user",
            "POST",
            TABLES + "/judged",
            claim.replaceFirst("\"parent-snapshot-id\":\\d+,", ""))
        .is(403);
    LAKE.send("judged_user", "POST", TABLES + "/judged", claim).is(200);
  }

  @Test
  void aDeleterAndAnUpdaterDoOnlyTheirOwn() {
    Table deleter = tableFor("deleted", ", DELETE");
    DataFile doomed = Engine.append(LAKE.table("deleted"), 1, 2);
    deleter.refresh();
    deleter.newRowDelta().addDeletes(Engine.positionDeletes(deleter, doomed, 0)).commit();
    forbidden(() -> Engine.append(deleter, 3));

    Table updater = tableFor("updated", ", UPDATE");
    DataFile old = Engine.append(LAKE.table("updated"), 1, 2);
    updater.refresh();
    updater
        .newRowDelta()
        .addDeletes(Engine.positionDeletes(updater, old, 0))
        .addRows(Engine.write(updater, 10))
        .commit();
    forbidden(
        () -> updater.newRowDelta().addDeletes(Engine.positionDeletes(updater, old, 1)).commit());
    forbidden(
        () ->
            updater
                .newRowDelta()
                .addDeletes(Engine.positionDeletes(updater, old, 1))
                .addRows(Engine.write(updater, 20, 21))
                .commit());
    assertThat(LAKE.sql("SELECT id FROM deleted UNION ALL SELECT id FROM updated ORDER BY 1"))
        .containsExactly("2", "2", "10");
  }

  @Test
  void anOwnerCannotNameAnotherTablesFiles() {
    Table secret = LAKE.client().createTable(named("secret"), Engine.SCHEMA);
    DataFile theirs = Engine.append(secret, 42);
    RESTCatalog catalog = LAKE.clientOf(LAKE.user("eve", "CREATE ON SCHEMA public"));
    Table own = catalog.createTable(named("own"), Engine.SCHEMA);
    String around =
        own.location()
            + "/../"
            + theirs.location().substring(secret.location().lastIndexOf('/') + 1);

    forbidden(() -> own.newFastAppend().appendFile(theirs).commit());
    forbidden(
        () ->
            own.newFastAppend()
                .appendFile(DataFiles.builder(own.spec()).copy(theirs).withPath(around).build())
                .commit());
    forbidden(
        () ->
            own.newFastAppend()
                .appendFile(Engine.writeAt(own, own.location() + "x/a.parquet", 1))
                .commit());
    forbidden(() -> own.updateLocation().setLocation(secret.location()).commit());
    forbidden(() -> own.updateProperties().set("write.data.path", secret.location()).commit());
    forbidden(() -> own.updateProperties().set("s3.signer.uri", "http://127.0.0.1:1").commit());
    forbidden(
        () ->
            catalog
                .buildTable(named("over"), Engine.SCHEMA)
                .withLocation(secret.location() + "/data")
                .create());
    forbidden(
        () ->
            catalog.registerTable(
                named("over"), ((BaseTable) secret).operations().current().metadataFileLocation()));
    LAKE.send(
            "eve",
            "POST",
            TABLES + "/own",
            Engine.appendRequest(secret, theirs)
                .replace("\"secret\"", "\"own\"")
                .replace("\"sequence-number\":2", "\"sequence-number\":1")
                .replaceAll("\"parent-snapshot-id\":\\d+,|\\{\"type\": \"assert[^}]+}", ""))
        .fails(403, "ForbiddenException", "manifest list");
    assertThat(
            catalog
                .buildTable(named("beside"), Engine.SCHEMA)
                .withLocation(secret.location())
                .create()
                .location())
        .isNotEqualTo(secret.location());
  }

  @Test
  void aSnapshotCannotBeItsOwnParent() {
    Table table = LAKE.client().createTable(named("looped"), Engine.SCHEMA);
    Engine.append(table, 1);
    long id = table.currentSnapshot().snapshotId();
    String updates =
        """
      {"updates": [{"action": "remove-snapshots", "snapshot-ids": [%d]}, {"action": "add-snapshot", "snapshot":
        {"snapshot-id": %<d, "parent-snapshot-id": %<d, "sequence-number": 2, "timestamp-ms": 1, "manifest-list": "/x"}}]}""";

    LAKE.post(TABLES + "/looped", updates.formatted(id))
        .fails(400, "ValidationException", "already exists");
  }

  @Test
  void anInserterCannotHideRowsBehindFalseStatistics() {
    Table table = tableFor("hidden", ", INSERT");
    DataFile file = Engine.append(table, 1);
    Metrics allNull =
        new Metrics(
            1L,
            file.columnSizes(),
            Map.of(1, 0L),
            file.nullValueCounts(),
            file.nanValueCounts(),
            file.lowerBounds(),
            file.upperBounds());

    forbidden(
        () ->
            table
                .newRewrite()
                .dataSequenceNumber(1)
                .deleteFile(file)
                .addFile(DataFiles.builder(table.spec()).copy(file).withMetrics(allNull).build())
                .commit());
  }

  @Test
  void aStagedTableGetsItsOwnFolderOnce() {
    RESTCatalog catalog = LAKE.clientOf(LAKE.user("sam", "CREATE ON SCHEMA public"));
    org.apache.iceberg.Transaction staged =
        catalog.buildTable(named("staged"), Engine.SCHEMA).createTransaction();
    Engine.append(staged.table(), 1);
    assertThat(catalog.tableExists(named("staged"))).isFalse();
    staged.commitTransaction();
    catalog.renameTable(named("staged"), named("kept"));
    assertThat(LAKE.sql("SELECT id FROM kept")).containsExactly("1");
    assertThat(LAKE.sql("SELECT tableowner FROM pg_tables WHERE tablename = 'kept'"))
        .containsExactly("sam");

    String again =
        """
        {"requirements": [{"type": "assert-create"}], "updates": [
          {"action": "add-schema", "schema": %s}, {"action": "set-current-schema", "schema-id": -1},
          {"action": "add-spec", "spec": {"spec-id": 0, "fields": []}}, {"action": "set-default-spec", "spec-id": -1},
          {"action": "add-sort-order", "sort-order": {"order-id": 0, "fields": []}}, {"action": "set-default-sort-order", "sort-order-id": -1},
          {"action": "set-location", "location": "%s"}]}"""
            .formatted(SchemaParser.toJson(Engine.SCHEMA), staged.table().location());
    LAKE.send("sam", "POST", TABLES + "/staged", again)
        .fails(403, "ForbiddenException", "location");
  }

  @Test
  void aManifestThatChangesAfterItsCommitChangesNothing() throws IOException {
    Table table = LAKE.client().createTable(named("pinned"), Engine.SCHEMA);
    Engine.append(table, 1);
    Files.writeString(
        LocalFiles.path(table.currentSnapshot().allManifests(table.io()).get(0).path()), "changed");

    assertThat(LAKE.sql("SELECT id FROM pinned")).containsExactly("1");
  }

  @Test
  void aSlowBodyDoesNotOutlastARevoke() throws Exception {
    Table table = tableFor("slow", ", INSERT");
    byte[] body = Engine.appendRequest(table, Engine.write(table, 1)).getBytes(UTF_8);
    String head =
        "POST /iceberg/%s/slow HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n";
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), LAKE.port())) {
      BufferedReader replies =
          new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
      socket
          .getOutputStream()
          .write(head.formatted(TABLES, LAKE.token("slow_user"), body.length).getBytes(UTF_8));
      // The server asks for the body only once it knows the caller.
      assertThat(replies.readLine()).contains("100");
      replies.readLine();
      LAKE.sql("REVOKE INSERT ON slow FROM slow_user");
      socket.getOutputStream().write(body);

      assertThat(replies.readLine()).contains("403");
    }
  }

  @Test
  void aBranchsGrantsHold() {
    tableFor("branched", ", INSERT");
    LAKE.sql("CREATE BRANCH guarded", "REVOKE WRITE ON BRANCH guarded FROM PUBLIC");
    Table table =
        LAKE.clientOf("branched_user", "warehouse=lake/guarded").loadTable(named("branched"));

    forbidden(() -> Engine.append(table, 1));
    LAKE.sql("REVOKE USAGE ON BRANCH guarded FROM PUBLIC");
    forbidden(table::refresh);
  }
}
