package dev.tarn.server.iceberg;

import static dev.tarn.server.iceberg.RestLake.PUBLIC;
import static dev.tarn.server.iceberg.RestLake.TABLES;
import static dev.tarn.server.iceberg.RestLake.named;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tarn.server.TestServer;
import dev.tarn.testing.LocalFiles;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.SnapshotUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** SQL and another engine on the same tables, on branches and in the past. */
class SharedTablesTest {
  @RegisterExtension static final RestLake LAKE = new RestLake(false);

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void eachSeesWhatTheOtherCommitted(int version) {
    String name = "turns" + version;
    LAKE.sql(
        "CREATE TABLE " + name + " (id bigint) WITH (format_version = " + version + ")",
        "INSERT INTO " + name + " VALUES (1), (2)");
    Table table = LAKE.table(name);
    Engine.append(table, 3, 4);
    String afterAppend = LAKE.lastCommit();
    LAKE.sql("DELETE FROM " + name + " WHERE id = 3");
    table.refresh();
    assertThat(Engine.ids(table)).containsExactly(1L, 2L, 4L);

    table.newRowDelta().addDeletes(Engine.equalityDeletes(table, 1)).commit();
    table.updateSchema().addColumn("note", Types.StringType.get()).commit();
    LAKE.sql("UPDATE " + name + " SET note = 'x' WHERE id = 2");

    assertThat(LAKE.sql("SELECT id || coalesce(note, '') FROM " + name + " ORDER BY 1"))
        .containsExactly("2x", "4");
    assertThat(
            LAKE.sql("SELECT id FROM " + name + " AT (VERSION => " + afterAppend + ") ORDER BY 1"))
        .containsExactly("1", "2", "3", "4");
    assertThat(LAKE.sql("SELECT message FROM sys.commits WHERE commit_id = " + afterAppend))
        .containsExactly("Iceberg REST: APPEND public." + name);
    assertThat(LAKE.problems()).isEmpty();
  }

  @Test
  void aBranchHasItsRealAncestry() {
    LAKE.sql(
        "CREATE TABLE forked (id bigint) WITH (tail_rows = 0)",
        "INSERT INTO forked VALUES (1)",
        "INSERT INTO forked VALUES (2)",
        "CREATE BRANCH 'etl/x y'",
        "INSERT INTO forked VALUES (30)");
    Table branch = LAKE.client("warehouse=lake/etl/x y").loadTable(named("forked"));
    Engine.append(branch, 3);

    List<Long> ancestry = SnapshotUtil.currentAncestorIds(branch);
    assertThat(ancestry).hasSize(3);
    assertThat(Engine.ids(branch)).containsExactly(1L, 2L, 3L);
    assertThat(Engine.ids(IcebergGenerics.read(branch).useSnapshot(ancestry.get(2))))
        .containsExactly(1L);
    assertThat(Engine.ids(IcebergGenerics.read(branch).appendsAfter(ancestry.get(2))))
        .containsExactly(2L, 3L);
    assertThat(Engine.ids(LAKE.table("forked"))).containsExactly(1L, 2L, 30L);
  }

  @Test
  void aTagIsReadOnly() {
    LAKE.sql(
        "CREATE TABLE tagged (id bigint)",
        "INSERT INTO tagged VALUES (1)",
        "CREATE TAG tables",
        "INSERT INTO tagged VALUES (2)");
    Table table = LAKE.client("warehouse=lake/tables").loadTable(named("tagged"));

    assertThat(Engine.ids(table)).containsExactly(1L);
    assertThatThrownBy(() -> Engine.append(table, 3))
        .isInstanceOf(ForbiddenException.class)
        .hasMessageContaining("read-only");
  }

  @Test
  void twoBranchesNeverGiveOneIdToDifferentColumns() {
    LAKE.sql("CREATE TABLE ids (id bigint)", "CREATE BRANCH ids");
    Table onMain = LAKE.table("ids");
    Table onBranch = LAKE.client("warehouse=lake/ids").loadTable(named("ids"));
    UpdateSchema late = onMain.updateSchema().addColumn("b", Types.StringType.get());
    onBranch.updateSchema().addColumn("a", Types.LongType.get()).commit();

    assertThatThrownBy(late::commit).isInstanceOf(CommitFailedException.class);
    LAKE.post(
            TABLES + "/ids",
            """
        {"requirements": [], "updates": [{"action": "add-schema", "schema": {"type": "struct", "fields": [
          {"id": 2, "name": "b", "required": false, "type": "string"}]}}]}""")
        .fails(409, "CommitFailedException", "another branch");
    onMain.refresh();
    onMain.updateSchema().addColumn("b", Types.StringType.get()).commit();
    assertThat(onBranch.schema().findField("a").fieldId()).isEqualTo(2);
    assertThat(onMain.schema().findField("b").fieldId()).isEqualTo(3);
  }

  @Test
  void anOpenClientGetsPastRowIdsThatAnotherBranchTook() {
    LAKE.sql("CREATE TABLE rowids (id bigint) WITH (format_version = 3)", "CREATE BRANCH rowids");
    Table onMain = LAKE.table("rowids");
    String request = Engine.appendRequest(onMain, Engine.write(onMain, 9));
    Engine.append(LAKE.client("warehouse=lake/rowids").loadTable(named("rowids")), 1, 2);

    LAKE.post(TABLES + "/rowids", request).fails(409, "CommitFailedException", "first-row-id");
    JsonNode served = LAKE.get(TABLES + "/rowids").json();
    assertThat(
            TableMetadataParser.read(new LocalFiles(), served.path("metadata-location").asText())
                .nextRowId())
        .isEqualTo(2);
    Engine.append(onMain, 3);
    assertThat(onMain.currentSnapshot().firstRowId()).isEqualTo(2);
  }

  @Test
  void clientsCannotTurnOnGarbageCollection() {
    Table table = LAKE.client().createTable(named("kept"), Engine.SCHEMA);

    assertThat(table.properties()).containsEntry("gc.enabled", "false");
    assertThatThrownBy(() -> table.updateProperties().set("gc.enabled", "true").commit())
        .isInstanceOf(ForbiddenException.class)
        .hasMessageContaining("--allow-client-gc");
    assertThatThrownBy(
            () ->
                table
                    .updateProperties()
                    .set("write.metadata.delete-after-commit.enabled", "true")
                    .commit())
        .isInstanceOf(ForbiddenException.class);
    assertThatThrownBy(() -> table.updateProperties().remove("gc.enabled").commit())
        .isInstanceOf(ForbiddenException.class);
    assertThatThrownBy(() -> table.updateProperties().set("tarn.default.1", "1").commit())
        .isInstanceOf(ForbiddenException.class);
    assertThatThrownBy(
            () ->
                LAKE.client()
                    .buildTable(named("unkept"), Engine.SCHEMA)
                    .withProperty("gc.enabled", "true")
                    .create())
        .isInstanceOf(ForbiddenException.class);
  }

  @Test
  void aPurgeOnOneBranchLeavesTheFilesOfAnother() {
    LAKE.sql(
        "CREATE TABLE purged (id bigint)",
        "INSERT INTO purged VALUES (1)",
        "CREATE BRANCH purging");
    RESTCatalog branch = LAKE.client("warehouse=lake/purging");

    assertThat(branch.dropTable(named("purged"), true)).isTrue();
    assertThat(branch.tableExists(named("purged"))).isFalse();
    assertThat(Engine.ids(LAKE.table("purged"))).containsExactly(1L);
  }

  @Test
  void aSqlTransactionRebasesOverAnAppendButNotOverAReplacement() throws SQLException {
    LAKE.sql("CREATE TABLE raced (id bigint)", "INSERT INTO raced VALUES (1)");
    try (java.sql.Connection connection = LAKE.connect()) {
      TestServer.run(connection, "BEGIN; UPDATE raced SET id = 10");
      Engine.append(LAKE.table("raced"), 2);
      TestServer.run(connection, "COMMIT");
      assertThat(Engine.ids(LAKE.table("raced"))).containsExactly(2L, 10L);

      TestServer.run(connection, "BEGIN; INSERT INTO raced VALUES (3)");
      LAKE.client()
          .buildTable(named("raced"), Engine.SCHEMA)
          .replaceTransaction()
          .commitTransaction();
      TestServer.assertFails("40001", () -> TestServer.run(connection, "COMMIT"));
    }
    assertThat(LAKE.sql("SELECT count(*) FROM raced")).containsExactly("0");
  }

  @Test
  void aReplacementForgetsWhatSqlDeclared() {
    LAKE.sql("CREATE TABLE declared (id smallint DEFAULT 7)", "INSERT INTO declared VALUES (1)");
    LAKE.client()
        .buildTable(
            named("declared"),
            new Schema(Types.NestedField.optional(1, "id", Types.IntegerType.get())))
        .replaceTransaction()
        .commitTransaction();

    assertThat(
            LAKE.sql(
                "INSERT INTO declared VALUES (100000), (DEFAULT)",
                "SELECT id FROM declared ORDER BY 1"))
        .containsExactly("100000", null);
  }

  @Test
  void whatAViewReadsCannotGo() {
    LAKE.sql(
        "CREATE TABLE viewed (id bigint, a text, b text)",
        "CREATE VIEW viewer AS SELECT a FROM viewed");
    Table table = LAKE.table("viewed");

    table.updateSchema().deleteColumn("b").renameColumn("a", "c").commit();
    assertThatThrownBy(() -> table.updateSchema().deleteColumn("c").commit())
        .isInstanceOf(BadRequestException.class)
        .hasMessageContaining("a view uses");
    assertThatThrownBy(() -> LAKE.client().dropTable(named("viewed")))
        .isInstanceOf(BadRequestException.class)
        .hasMessageContaining("view viewer");
    LAKE.client().loadView(named("viewer")).updateProperties().set("team", "x").commit();
    assertThatThrownBy(() -> LAKE.sql("DROP TABLE viewed")).hasMessageStartingWith("2BP01");
    assertThat(LAKE.sql("SELECT count(a) FROM viewer")).containsExactly("0");
  }

  @Test
  void anotherEnginesViewIsServedAsWritten() {
    String query = "SELECT explode(array(1L)) AS `id` -- Spark's";
    LAKE.client()
        .buildView(named("sparks"))
        .withSchema(Engine.SCHEMA)
        .withDefaultNamespace(PUBLIC)
        .withQuery("spark", query)
        .create();
    LAKE.sql("COMMENT ON VIEW sparks IS 'theirs'", "ALTER VIEW sparks RENAME TO sparks2");

    org.apache.iceberg.view.View view = LAKE.client().loadView(named("sparks2"));
    assertThat(view.sqlFor("spark").sql()).isEqualTo(query);
    assertThat(view.properties()).containsEntry("comment", "theirs");
    assertThatThrownBy(() -> LAKE.sql("SELECT * FROM sparks2"))
        .hasMessageStartingWith("0A000")
        .hasMessageContaining("spark");
  }

  @Test
  void aTableIsHandedOverAndTakenBackWithoutCopies() {
    LAKE.sql("CREATE TABLE moved (id bigint)", "INSERT INTO moved VALUES (1), (2)");
    String location =
        LAKE.post(TABLES + "/moved/unregister", "")
            .is(200)
            .json()
            .path("metadata-location")
            .asText();
    assertThatThrownBy(() -> LAKE.sql("SELECT * FROM moved")).hasMessageStartingWith("42P01");

    LAKE.client().registerTable(named("back"), location);
    LAKE.sql("DELETE FROM back WHERE id = 1");
    assertThat(Engine.ids(LAKE.table("back"))).containsExactly(2L);
    LAKE.client().registerTable(named("back"), location, true);
    assertThat(LAKE.sql("SELECT id FROM back ORDER BY 1")).containsExactly("1", "2");
  }

  @Test
  void aTableOfFormatVersionOneTakesInsertsAndSaysWhatADeleteNeeds() {
    LAKE.client()
        .buildTable(named("old"), Engine.SCHEMA)
        .withProperty("format-version", "1")
        .create();
    LAKE.sql("INSERT INTO old VALUES (1), (2)");

    assertThatThrownBy(() -> LAKE.sql("DELETE FROM old WHERE id = 1"))
        .hasMessageContaining("format version 1");
    LAKE.sql("ALTER TABLE old SET (format_version = 2)", "DELETE FROM old WHERE id = 1");
    assertThat(Engine.ids(LAKE.table("old"))).containsExactly(2L);
  }

  @Test
  void aTableOfFormatVersionOneKeepsItsNewestSnapshots() {
    LAKE.client()
        .buildTable(named("trimmed"), Engine.SCHEMA)
        .withProperty("format-version", "1")
        .withProperty("write.parquet.compression-codec", "brotli")
        .create();
    LAKE.sql("ALTER TABLE trimmed SET (snapshots_kept = 2)");
    IntStream.range(0, 4).forEach(id -> LAKE.sql("INSERT INTO trimmed VALUES (" + id + ")"));

    Table table = LAKE.table("trimmed");
    assertThat(table.snapshots())
        .extracting(Snapshot::snapshotId)
        .containsExactly(table.currentSnapshot().parentId(), table.currentSnapshot().snapshotId());
  }

  @Test
  void aTableWhoseMetadataFileIsCompressedIsServedAndCommittedTo() {
    LAKE.sql(
        "CREATE TABLE wordy AS SELECT 1::bigint AS id",
        "COMMENT ON TABLE wordy IS '" + "long ".repeat(10_000) + "'");
    assertThat(
            LAKE.sql("SELECT metadata_location FROM sys.tables WHERE table_name = 'wordy'").get(0))
        .endsWith(".gz.metadata.json");
    Table table = LAKE.table("wordy");
    assertThat(Engine.ids(table)).containsExactly(1L);
    table.updateProperties().set("a.b", "c").commit();
    assertThat(LAKE.sql("SELECT id FROM wordy")).containsExactly("1");
  }

  @Test
  void aSpecOrSchemaThatASnapshotUsesStays() {
    LAKE.sql(
        "CREATE TABLE evolved (id bigint) WITH (tail_rows = 0)",
        "INSERT INTO evolved VALUES (1)",
        "ALTER TABLE evolved SET PARTITIONED BY (id)",
        "ALTER TABLE evolved ADD COLUMN b int");
    int schema = LAKE.table("evolved").currentSnapshot().schemaId();

    LAKE.post(
            TABLES + "/evolved",
            "{\"updates\": [{\"action\": \"remove-partition-specs\", \"spec-ids\": [0]}]}")
        .fails(409, "CommitFailedException", "still uses");
    LAKE.post(
            TABLES + "/evolved",
            "{\"updates\": [{\"action\": \"remove-schemas\", \"schema-ids\": [" + schema + "]}]}")
        .fails(409, "CommitFailedException", "still needs");
  }

  @Test
  void aTableThatSqlCannotReadBreaksNoListing() {
    Schema odd =
        new Schema(
            Types.NestedField.optional(1, "a", Types.LongType.get()),
            Types.NestedField.optional(2, "A", Types.GeometryType.crs84()),
            Types.NestedField.optional(3, "u", Types.UnknownType.get()),
            Types.NestedField.optional(4, "s", Types.StructType.of()));
    LAKE.client().buildTable(named("odd"), odd).withProperty("format-version", "3").create();

    assertThat(LAKE.sql("SELECT count(*) FROM information_schema.columns WHERE table_name = 'odd'"))
        .containsExactly("4");
    assertThat(LAKE.sql("SELECT table_name FROM sys.tables")).contains("odd");
    assertThatThrownBy(() -> LAKE.sql("SELECT * FROM odd")).hasMessageNotContaining("XX000");
  }
}
