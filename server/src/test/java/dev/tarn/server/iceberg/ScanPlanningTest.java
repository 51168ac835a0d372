package dev.tarn.server.iceberg;

import static dev.tarn.server.iceberg.RestLake.TABLES;
import static dev.tarn.server.iceberg.RestLake.named;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.StreamSupport;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.metrics.InMemoryMetricsReporter;
import org.apache.iceberg.rest.requests.ReportMetricsRequest;
import org.apache.iceberg.rest.requests.ReportMetricsRequestParser;
import org.apache.iceberg.util.SnapshotUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The server's plans, held to those that the client makes itself. */
class ScanPlanningTest {
  @RegisterExtension static final RestLake LAKE = new RestLake(false);

  private static Table planned(String name) {
    return LAKE.client("scan-planning-mode=server").loadTable(named(name));
  }

  private static List<String> describe(org.apache.iceberg.Scan<?, FileScanTask, ?> scan)
      throws IOException {
    try (CloseableIterable<FileScanTask> tasks = scan.planFiles()) {
      return StreamSupport.stream(tasks.spliterator(), false)
          .map(
              task ->
                  task.file().location()
                      + task.deletes().stream()
                          .map(delete -> delete.location() + delete.contentOffset())
                          .sorted()
                          .toList())
          .sorted()
          .toList();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void plannedTasksCarryTheirDeletesAndSequenceNumbers(int version) throws IOException {
    String name = "deletes" + version;
    LAKE.sql(
        "CREATE TABLE "
            + name
            + " (id bigint) WITH (tail_rows = 0, format_version = "
            + version
            + ")",
        "INSERT INTO " + name + " VALUES (1), (2), (3)",
        "INSERT INTO " + name + " VALUES (4), (5)",
        "DELETE FROM " + name + " WHERE id IN (2, 4)");
    Table own = LAKE.table(name);
    own.newRowDelta().addDeletes(Engine.equalityDeletes(own, 1)).commit();
    Engine.append(own, 1);
    Table table = planned(name);
    long first = SnapshotUtil.oldestAncestor(own).snapshotId();

    assertThat(table.getClass().getSimpleName()).isEqualTo("RESTTable");
    assertThat(Engine.ids(table)).containsExactly(1L, 3L, 5L);
    assertThat(describe(table.newScan())).isEqualTo(describe(own.newScan()));
    assertThat(Engine.ids(IcebergGenerics.read(table).where(Expressions.greaterThan("id", 3))))
        .containsExactly(5L);
    assertThat(Engine.ids(IcebergGenerics.read(table).useSnapshot(first)))
        .containsExactly(1L, 2L, 3L);

    JsonNode plan = LAKE.post(TABLES + "/" + name + "/plan", "{}").is(200).json();
    assertThat(plan.path("file-scan-tasks").findValuesAsText("data-sequence-number"))
        .containsExactlyInAnyOrder("1", "2", "5");
    assertThat(plan.path("delete-files").findValuesAsText("data-sequence-number"))
        .containsExactlyInAnyOrder("3", "3", "4");
    JsonNode appends =
        LAKE.post(
                TABLES + "/" + name + "/plan",
                "{\"start-snapshot-id\": "
                    + first
                    + ", \"end-snapshot-id\": "
                    + own.currentSnapshot().snapshotId()
                    + "}")
            .is(200)
            .json();
    assertThat(appends.path("file-scan-tasks").findValuesAsText("data-sequence-number"))
        .containsExactlyInAnyOrder("2", "5");
  }

  @Test
  void aLargePlanComesInPagesFromAnyNodeAndIgnoresLaterCommits() throws IOException {
    Table own =
        LAKE.client()
            .buildTable(named("large"), Engine.SCHEMA)
            .withPartitionSpec(PartitionSpec.builderFor(Engine.SCHEMA).identity("id").build())
            .create();
    AppendFiles append = own.newFastAppend();
    for (int id = 0; id < 1200; id++) {
      append.appendFile(
          DataFiles.builder(own.spec())
              .withPath("/unread/" + id + ".parquet")
              .withPartitionPath("id=" + id)
              .withRecordCount(1)
              .withFileSizeInBytes(1)
              .build());
    }
    append.commit();
    Expression filter = Expressions.lessThan("id", 1100);
    assertThat(describe(planned("large").newScan().filter(filter)))
        .hasSize(1100)
        .isEqualTo(describe(own.newScan().filter(filter)));

    JsonNode plan = LAKE.post(TABLES + "/large/plan", "{}").json();
    own.newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();
    int other = LAKE.anotherNode().httpPort();
    List<String> files = new ArrayList<>(plan.findValuesAsText("file-path"));
    for (JsonNode task : plan.path("plan-tasks")) {
      files.addAll(
          LAKE.sendTo(
                  other, "admin", "POST", TABLES + "/large/tasks", "{\"plan-task\": " + task + "}")
              .is(200)
              .json()
              .findValuesAsText("file-path"));
    }
    assertThat(files).hasSize(1200).doesNotHaveDuplicates();

    String route = TABLES + "/large/plan/" + plan.path("plan-id").asText();
    assertThat(LAKE.get(route).json().path("status").asText()).isEqualTo("completed");
    LAKE.send(LAKE.user("ana", "SELECT ON large"), "GET", route, "").is(404);
    LAKE.send("admin", "DELETE", route, "").is(204);
    LAKE.get(route).fails(404, "NoSuchPlanIdException", "does not exist");
    LAKE.post(TABLES + "/large/tasks", "{\"plan-task\": " + plan.at("/plan-tasks/0") + "}")
        .fails(404, "NoSuchPlanTaskException", "does not exist");
  }

  @Test
  void aPastSnapshotIsPlannedUnderTheSchemaAskedFor() {
    LAKE.sql(
        "CREATE TABLE renamed (id bigint) WITH (tail_rows = 0)",
        "INSERT INTO renamed VALUES (1)",
        "INSERT INTO renamed VALUES (2)",
        "ALTER TABLE renamed RENAME COLUMN id TO key");
    String request =
        "{\"snapshot-id\": "
            + LAKE.table("renamed").currentSnapshot().parentId()
            + ", \"use-snapshot-schema\": %s, \"filter\": {\"type\": \"gt\", \"term\": \"%s\", \"value\": 0}, \"stats-fields\": [\"%2$s\"]}";
    String route = TABLES + "/renamed/plan";

    assertThat(
            LAKE.post(route, request.formatted(true, "id"))
                .is(200)
                .json()
                .findValues("lower-bounds"))
        .hasSize(1);
    assertThat(
            LAKE.post(route, request.formatted(false, "key"))
                .is(200)
                .json()
                .findValues("lower-bounds"))
        .hasSize(1);
    LAKE.post(route, request.formatted(false, "id"))
        .fails(400, "BadRequestException", "names a column");
    LAKE.post(route, "{\"snapshot-id\": 7}").fails(400, "ValidationException", "7");
  }

  @Test
  void aStockClientsReportsAreTaken() throws IOException {
    LAKE.sql("CREATE TABLE reported (id bigint)", "INSERT INTO reported VALUES (1)");
    InMemoryMetricsReporter reports = new InMemoryMetricsReporter();
    describe(LAKE.table("reported").newScan().metricsReporter(reports));
    String report =
        ReportMetricsRequestParser.toJson(ReportMetricsRequest.of(reports.scanReport()));

    LAKE.post(TABLES + "/reported/metrics", report).is(204);
    LAKE.post(TABLES + "/absent/metrics", report).is(404);
  }
}
