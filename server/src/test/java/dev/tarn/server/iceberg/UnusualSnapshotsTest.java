package dev.tarn.server.iceberg;

import static dev.tarn.server.iceberg.RestLake.TABLES;
import static dev.tarn.server.iceberg.RestLake.named;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestWriter;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What the table specification allows, though few engines write it. */
class UnusualSnapshotsTest {
  @RegisterExtension static final RestLake LAKE = new RestLake(false);

  @Test
  void aManifestInheritsItsSequenceNumberFromEachListThatNamesIt() throws IOException {
    LAKE.sql("CREATE TABLE inherits (id bigint)", "CREATE BRANCH later");
    Table early = LAKE.table("inherits");
    Table late = LAKE.client("warehouse=lake/later").loadTable(named("inherits"));
    ManifestWriter<DataFile> writer =
        ManifestFiles.write(
            2,
            early.spec(),
            early.io().newOutputFile(early.location() + "/metadata/shared.avro"),
            null);
    try (writer) {
      writer.add(Engine.write(early, 1, 2));
    }

    early.newFastAppend().appendManifest(writer.toManifestFile()).commit();
    early.newRowDelta().addDeletes(Engine.equalityDeletes(early, 1)).commit();
    Engine.append(late, 3);
    late.newRowDelta().addDeletes(Engine.equalityDeletes(late, 1)).commit();
    late.newFastAppend().appendManifest(writer.toManifestFile()).commit();

    assertThat(Engine.ids(early)).containsExactly(2L);
    assertThat(LAKE.sql("SELECT id FROM inherits")).containsExactly("2");
    assertThat(Engine.ids(late)).containsExactly(1L, 2L, 3L);
    assertThat(LAKE.sql("SELECT id FROM inherits AT (VERSION => 'later') ORDER BY 1"))
        .containsExactly("1", "2", "3");
  }

  @Test
  void aSnapshotWithoutASummaryIsListedAndBuiltOn() throws IOException {
    LAKE.sql("CREATE TABLE terse (id bigint)");
    Table table = LAKE.table("terse");
    JsonNode request = RestLake.JSON.readTree(Engine.appendRequest(table, Engine.write(table, 1)));
    ((ObjectNode) request.findValue("snapshot")).remove("summary");

    LAKE.post(TABLES + "/terse", request.toString()).is(200);

    assertThat(
            LAKE.sql("SELECT cardinality(summary) FROM sys.snapshots WHERE table_name = 'terse'"))
        .containsExactly("0");
    LAKE.sql("INSERT INTO terse VALUES (2)", "DELETE FROM terse WHERE id = 1");
    assertThat(Engine.ids(LAKE.table("terse"))).containsExactly(2L);
    assertThat(LAKE.problems()).isEmpty();
  }
}
