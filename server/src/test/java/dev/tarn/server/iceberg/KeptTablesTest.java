package dev.tarn.server.iceberg;

import static dev.tarn.server.iceberg.RestLake.named;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableCommit;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Another engine reads a table that a pipeline keeps, and cannot change it, even as the superuser.
 */
class KeptTablesTest {
  @RegisterExtension
  static final RestLake LAKE = new RestLake(false, RestLake.Stores.POSTGRES_AND_MINIO);

  @BeforeAll
  static void createTables() {
    LAKE.sql(
        "CREATE TABLE source AS SELECT 1::bigint AS id",
        "CREATE DYNAMIC TABLE kept TARGET_LAG '1 hour' AS SELECT id FROM source",
        "FLUSH kept",
        "CREATE BRANCH side");
  }

  private static void refused(Runnable request) {
    String before = LAKE.lastCommit();
    assertThatThrownBy(request::run).hasMessageContaining("is a dynamic table");
    assertThat(LAKE.lastCommit()).isEqualTo(before);
  }

  @ParameterizedTest
  @ValueSource(strings = {"main", "side"})
  void everyCommitAndDropIsRefused(String branch) {
    RESTCatalog catalog = LAKE.client("warehouse=lake/" + branch);
    Table table = catalog.loadTable(named("kept"));
    TableMetadata metadata = ((HasTableOperations) table).operations().current();
    String path = "v1/" + branch + "/namespaces/public/";

    refused(() -> table.updateSchema().addColumn("more", Types.LongType.get()).commit());
    refused(() -> table.updateProperties().set("a", "b").commit());
    refused(
        () ->
            table
                .manageSnapshots()
                .createTag("mine", table.currentSnapshot().snapshotId())
                .commit());
    refused(
        () ->
            catalog.commitTransaction(
                TableCommit.create(
                    named("kept"), metadata, metadata.replaceProperties(Map.of("a", "b")))));
    refused(
        () ->
            catalog
                .newReplaceTableTransaction(named("kept"), Engine.SCHEMA, false)
                .commitTransaction());
    refused(() -> catalog.dropTable(named("kept"), false));
    refused(() -> catalog.dropTable(named("kept"), true));
    assertThat(
            LAKE.post(
                    path + "register",
                    "{\"name\": \"kept\", \"overwrite\": true, \"metadata-location\": \"%s\"}"
                        .formatted(metadata.metadataFileLocation()))
                .body())
        .contains("is a dynamic table");
    assertThat(Engine.ids(LAKE.table(branch, "kept"))).containsExactly(1L);
  }

  @ParameterizedTest
  @CsvSource({
    "main, vended-credentials, Access Denied",
    "side, vended-credentials, Access Denied",
    "main, remote-signing, ForbiddenException"
  })
  void noFileOfItCanBeWritten(String branch, String delegation, String refusal) {
    RESTCatalog catalog =
        LAKE.client("warehouse=lake/" + branch, "header.X-Iceberg-Access-Delegation=" + delegation);
    Table table = catalog.loadTable(named("kept"));

    assertThat(Engine.write(catalog.loadTable(named("source")), 2).recordCount()).isEqualTo(1);
    assertThatThrownBy(() -> Engine.write(table, 2)).hasStackTraceContaining(refusal);
    assertThat(Engine.ids(table)).containsExactly(1L);
  }
}
