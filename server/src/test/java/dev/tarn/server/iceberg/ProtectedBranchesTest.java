package dev.tarn.server.iceberg;

import static dev.tarn.server.iceberg.RestLake.PUBLIC;
import static dev.tarn.server.iceberg.RestLake.named;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableCommit;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What another engine may do on a protected branch, and to the files that it shares. */
class ProtectedBranchesTest {
  @RegisterExtension
  static final RestLake LAKE = new RestLake(false, RestLake.Stores.POSTGRES_AND_MINIO);

  /** Makes a user who owns a table with one flushed row and one in its tail, and then a branch. */
  private static RESTCatalog ownerOn(String name, boolean isProtected) {
    LAKE.user(name, "CREATE ON SCHEMA public", "CREATE ON DATABASE lake");
    LAKE.create(name);
    LAKE.sql(
        "ALTER TABLE %1$s OWNER TO %1$s; INSERT INTO %1$s VALUES (1)".formatted(name),
        "FLUSH " + name,
        "INSERT INTO %s VALUES (2)".formatted(name),
        "CREATE VIEW %1$s_view AS SELECT 1 AS n; ALTER VIEW %1$s_view OWNER TO %1$s"
            .formatted(name),
        "CREATE SCHEMA %1$s_schema; ALTER SCHEMA %1$s_schema OWNER TO %1$s".formatted(name),
        "CREATE BRANCH %s WITH (protected = %s)".formatted(name, isProtected));
    return LAKE.clientOf(name, "warehouse=lake/" + name);
  }

  private static void refused(Runnable request) {
    String before = LAKE.lastCommit();
    assertThatThrownBy(request::run)
        .isInstanceOf(ForbiddenException.class)
        .hasMessageContainingAll("which is protected", "MERGE BRANCH");
    assertThat(LAKE.lastCommit()).isEqualTo(before);
  }

  @Test
  void aLoadFlushesAndEveryChangeIsRefused() {
    RESTCatalog catalog = ownerOn("ana", true);
    Table table = catalog.loadTable(named("ana"));
    assertThat(Engine.ids(table)).containsExactlyInAnyOrder(1L, 2L);
    Namespace schema = Namespace.of("ana_schema");
    TableIdentifier view = named("ana_view");

    refused(() -> table.updateProperties().set("a", "b").commit());
    refused(() -> table.updateSchema().addColumn("more", Types.LongType.get()).commit());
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
                    named("ana"),
                    metadataOf(table),
                    metadataOf(table).replaceProperties(Map.of("a", "b")))));
    refused(() -> catalog.createTable(named("made"), Engine.SCHEMA));
    refused(() -> catalog.newCreateTableTransaction(named("made"), Engine.SCHEMA));
    refused(() -> catalog.registerTable(named("made"), metadataOf(table).metadataFileLocation()));
    refused(() -> catalog.renameTable(named("ana"), named("made")));
    refused(() -> catalog.dropTable(named("ana"), false));
    refused(() -> catalog.dropTable(named("ana"), true));
    refused(() -> catalog.createNamespace(Namespace.of("made")));
    refused(() -> catalog.setProperties(schema, new HashMap<>(Map.of("a", "b"))));
    refused(() -> catalog.dropNamespace(schema));
    refused(
        () ->
            catalog
                .buildView(named("made"))
                .withSchema(Engine.SCHEMA)
                .withDefaultNamespace(PUBLIC)
                .withQuery("spark", "SELECT 1")
                .create());
    refused(() -> catalog.loadView(view).updateProperties().set("a", "b").commit());
    refused(() -> catalog.renameView(view, named("made")));
    refused(() -> catalog.dropView(view));

    LAKE.sql("ALTER BRANCH ana OWNER TO ana");
    Table own = catalog.loadTable(named("ana"));
    Engine.append(own, 3);
    assertThat(Engine.ids(own)).containsExactlyInAnyOrder(1L, 2L, 3L);
    LAKE.sql("DROP BRANCH ana");
  }

  private static TableMetadata metadataOf(Table table) {
    return ((HasTableOperations) table).operations().current();
  }

  @Test
  void protectionStopsACommitThatIsAlreadyPlanned() {
    Table table = ownerOn("bob", false).loadTable(named("bob"));
    LAKE.beforeNextCommit(() -> LAKE.sql("ALTER BRANCH bob SET (protected = true)"));

    refused(() -> Engine.append(table, 3));
    assertThat(Engine.ids(LAKE.table("bob", "bob"))).containsExactlyInAnyOrder(1L, 2L);
    LAKE.sql("DROP BRANCH bob");
  }

  @Test
  void noFileOfItCanBeWrittenFromItNorDeletedFromAnotherBranch() {
    RESTCatalog protectedOne = ownerOn("eve", true);
    String shared = LAKE.files("eve").get(0);
    Table there = protectedOne.loadTable(named("eve"));
    Table signed =
        LAKE.clientOf(
                "eve", "warehouse=lake/eve", "header.X-Iceberg-Access-Delegation=remote-signing")
            .loadTable(named("eve"));
    Table onMain = LAKE.clientOf("eve").loadTable(named("eve"));

    assertThatThrownBy(() -> Engine.write(there, 3)).hasStackTraceContaining("Access Denied");
    assertThatThrownBy(() -> Engine.write(signed, 3)).hasStackTraceContaining("ForbiddenException");
    // The client is told to skip deletes, so this one is made to send them.
    Map<String, String> deleting = new HashMap<>(onMain.io().properties());
    deleting.put("s3.delete-enabled", "true");
    try (FileIO io = CatalogUtil.loadFileIO(onMain.io().getClass().getName(), deleting, null)) {
      assertThatThrownBy(() -> io.deleteFile(shared)).hasStackTraceContaining("signs no delete");
    }
    Engine.append(onMain, 4);

    assertThat(Engine.ids(there)).containsExactlyInAnyOrder(1L, 2L);
    assertThat(LAKE.ids("eve")).containsExactly(1L, 2L, 4L);
    assertThat(onMain.io().properties()).containsEntry("s3.remote-signing-enabled", "true");
    LAKE.sql("DROP BRANCH eve");
    assertThat(LAKE.clientOf("eve").loadTable(named("eve")).io().properties())
        .containsEntry("s3.remote-signing-enabled", "false");
  }
}
