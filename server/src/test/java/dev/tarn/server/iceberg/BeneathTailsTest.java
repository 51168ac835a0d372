package dev.tarn.server.iceberg;

import static dev.tarn.server.iceberg.RestLake.TABLES;
import static dev.tarn.server.iceberg.RestLake.named;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.server.TestServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.JsonUtil;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An engine's commits that meet small changes which it has not seen. */
class BeneathTailsTest {
  @RegisterExtension static final RestLake LAKE = new RestLake(false);

  private String name;
  private Table table;
  private DataFile low;
  private DataFile high;

  @BeforeEach
  void createTwoFiles() {
    name = "t" + LAKE.lastCommit();
    LAKE.create(name);
    table = LAKE.table(name);
    low = Engine.append(table, 1, 2);
    high = Engine.append(table, 11, 12);
  }

  private List<String> sql(String... statements) {
    return LAKE.sql(
        Stream.of(statements)
            .map(statement -> statement.replace("@", name))
            .toArray(String[]::new));
  }

  /** The request for a change, which an engine makes now and sends later. */
  private String request(Consumer<Table> change) {
    return Engine.request(table, change);
  }

  private RestLake.Reply send(String request) {
    return LAKE.post(TABLES + "/" + name, request);
  }

  private void bothSee(Long... ids) {
    assertThat(LAKE.ids(name)).containsExactly(ids);
    assertThat(Engine.ids(LAKE.table(name))).containsExactly(ids);
  }

  private void isRefusedAfterAFlush(String request, String reason) {
    List<String> files = LAKE.files(name);
    send(request).fails(409, "CommitFailedException", reason);
    assertThat(LAKE.files(name)).as("flushed").isNotEqualTo(files);
  }

  @Test
  void anAppendGoesBeneathTheTailWithItsSnapshotAsItWasSent() {
    String request = request(draft -> Engine.append(draft, 21));
    sql("INSERT INTO @ VALUES (3)", "DELETE FROM @ WHERE id = 1");

    send(request).is(200);

    assertThat(LAKE.files(name)).as("nothing was flushed").hasSize(3);
    bothSee(2L, 3L, 11L, 12L, 21L);
    table.refresh();
    Snapshot sent =
        SnapshotParser.fromJson(
            JsonUtil.parse(request, json -> json.findValue("snapshot")).toString());
    assertThat(SnapshotParser.toJson(table.snapshot(table.currentSnapshot().parentId())))
        .isEqualTo(SnapshotParser.toJson(sent));
  }

  private Consumer<Table> removalOf11(String how) {
    return switch (how) {
      case "position" ->
          draft -> draft.newRowDelta().addDeletes(Engine.positionDeletes(draft, high, 0)).commit();
      case "overwrite" ->
          draft -> draft.newOverwrite().deleteFile(high).addFile(Engine.write(draft, 12)).commit();
      default ->
          draft -> draft.newRewrite().deleteFile(high).addFile(Engine.write(draft, 12)).commit();
    };
  }

  @ParameterizedTest
  @ValueSource(strings = {"position", "overwrite", "replace"})
  void aChangeToAnotherFileGoesBeneathTheTail(String how) {
    String request = request(removalOf11(how));
    sql("UPDATE @ SET id = 3 WHERE id = 1");

    send(request).is(200);

    bothSee(2L, 3L, 12L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"position", "overwrite", "replace"})
  void aChangeToAFileThatTheTailDeletesFromIsRefused(String how) {
    String request = request(removalOf11(how));
    sql("DELETE FROM @ WHERE id = 12");

    isRefusedAfterAFlush(request, "file");

    bothSee(1L, 2L, 11L);
  }

  @Test
  void positionDeletesOfSeveralFilesMayTouchAny() {
    String request =
        request(
            draft ->
                draft
                    .newRowDelta()
                    .addDeletes(Engine.positionDeletes(draft, Map.of(low, 0L, high, 0L)))
                    .commit());
    sql("UPDATE @ SET id = 13 WHERE id = 11");

    isRefusedAfterAFlush(request, "file");

    bothSee(1L, 2L, 12L, 13L);
  }

  @Test
  void equalityDeletesNeverReachOrMissTheTailByChance() {
    String request =
        request(draft -> draft.newRowDelta().addDeletes(Engine.equalityDeletes(draft, 1)).commit());
    sql("INSERT INTO @ VALUES (1)");

    isRefusedAfterAFlush(request, "equality deletes");

    bothSee(1L, 1L, 2L, 11L, 12L);
    table.newRowDelta().addDeletes(Engine.equalityDeletes(table, 1)).commit();
    bothSee(2L, 11L, 12L);
  }

  @Test
  void aSchemaChangeIsRefusedOnce() {
    UpdateSchema update = table.updateSchema().addColumn("note", Types.StringType.get());
    sql("INSERT INTO @ VALUES (3)");

    assertThatThrownBy(update::commit)
        .isInstanceOf(CommitFailedException.class)
        .hasMessageContaining("definition");

    assertThat(LAKE.files(name)).hasSize(3);
    table.updateSchema().addColumn("note", Types.StringType.get()).commit();
    assertThat(sql("SELECT count(*) FROM @ WHERE note IS NULL")).containsExactly("5");
  }

  @Test
  void aCommitWithoutASnapshotIsAnsweredWithEveryRow() {
    String request = request(draft -> draft.updateProperties().set("owner", "ana").commit());
    sql("INSERT INTO @ VALUES (3)");

    JsonNode reply = send(request).is(200).json();

    assertThat(reply.at("/metadata/properties/owner").asText()).isEqualTo("ana");
    assertThat(reply.findValuesAsText("total-records")).contains("5");
  }

  @Test
  void aRollbackNeitherDropsNorKeepsUnseenChangesInSilence() {
    long first = table.currentSnapshot().parentId();
    String request = request(draft -> draft.manageSnapshots().rollbackTo(first).commit());
    sql("UPDATE @ SET id = 13 WHERE id = 11");

    isRefusedAfterAFlush(request, "rolls it back");

    bothSee(1L, 2L, 12L, 13L);
    table.manageSnapshots().rollbackTo(first).commit();
    bothSee(1L, 2L);
  }

  @Test
  void whatWasAuditedOnATablesOwnBranchIsPublishedBeneathTheTail() {
    table.manageSnapshots().createBranch("audit").commit();
    table.newFastAppend().appendFile(Engine.write(table, 21)).toBranch("audit").commit();
    String publish =
        request(draft -> draft.manageSnapshots().fastForwardBranch("main", "audit").commit());
    sql("UPDATE @ SET id = 3 WHERE id = 1");

    send(publish).is(200);

    bothSee(2L, 3L, 11L, 12L, 21L);
  }

  @Test
  void aReplacementLeavesNoRowOfTheTail() {
    Transaction replacement =
        LAKE.client().buildTable(named(name), Engine.SCHEMA).replaceTransaction();
    sql("INSERT INTO @ VALUES (3)");

    replacement.commitTransaction();

    bothSee();
  }

  @Test
  void aTableThatATransactionOnlyAssertsHasChangedIfItHasATail() {
    String asserted =
        """
        {"table-changes": [{"identifier": {"namespace": ["public"], "name": "%s"}, "updates": [],
          "requirements": [{"type": "assert-ref-snapshot-id", "ref": "main", "snapshot-id": %d}]}]}"""
            .formatted(name, table.currentSnapshot().snapshotId());
    LAKE.post("v1/main/transactions/commit", asserted).is(204);
    sql("INSERT INTO @ VALUES (3)");

    LAKE.post("v1/main/transactions/commit", asserted).is(409);
  }

  @Test
  void aRenameADropAndAPurgeKeepTheTail() {
    RESTCatalog client = LAKE.client();
    sql("UPDATE @ SET id = 3 WHERE id = 1");
    client.renameTable(named(name), named(name + "_renamed"));
    name += "_renamed";
    sql("INSERT INTO @ VALUES (4)");

    client.dropTable(named(name), true);
    assertThat(Engine.ids(client.createTable(named(name), Engine.SCHEMA))).isEmpty();
    client.renameTable(named(name), named(name + "_new"));
    sql("UNDROP TABLE @");

    bothSee(2L, 3L, 4L, 11L, 12L);
  }

  @Test
  void anUnregisteredTableLeavesWithItsTail() {
    sql("UPDATE @ SET id = 3 WHERE id = 1");

    String last =
        LAKE.post(TABLES + "/" + name + "/unregister", "")
            .is(200)
            .json()
            .path("metadata-location")
            .asText();

    LAKE.client().registerTable(named(name), last);
    bothSee(2L, 3L, 11L, 12L);
  }

  @Test
  void registeringAVersionOverItsTableGivesThatVersionAndKeepsThePast() throws SQLException {
    String version = LAKE.get(TABLES + "/" + name).json().path("metadata-location").asText();
    sql("UPDATE @ SET id = 3 WHERE id = 1");
    String then = LAKE.lastCommit();
    try (Connection connection = LAKE.connect()) {
      TestServer.run(connection, "BEGIN; DELETE FROM " + name + " WHERE id = 3");

      LAKE.client().registerTable(named(name), version, true);

      TestServer.assertFails("40001", () -> TestServer.run(connection, "COMMIT"));
    }
    sql("INSERT INTO @ VALUES (4)");
    bothSee(1L, 2L, 4L, 11L, 12L);
    assertThat(sql("SELECT id FROM @ AT (VERSION => " + then + ") ORDER BY 1"))
        .containsExactly("2", "3", "11", "12");
  }

  @Test
  void aSnapshotThatCallsItselfAReplacementIsNoUpkeep() throws SQLException {
    try (Connection connection = LAKE.connect()) {
      TestServer.run(connection, "BEGIN; UPDATE " + name + " SET id = 13 WHERE id = 11");

      removalOf11("replace").accept(table);

      assertThat(sql("SELECT current_commit()")).containsExactly(LAKE.lastCommit());
      TestServer.assertFails("40001", () -> TestServer.run(connection, "COMMIT"));
    }
    bothSee(1L, 2L, 12L);
  }

  @Test
  void anEngineThatLosesToUpkeepAppendsOnItsRetry() {
    String request = request(draft -> Engine.append(draft, 21));
    AppendFiles append = table.newAppend().appendFile(Engine.write(table, 22));
    sql("OPTIMIZE @");

    send(request).fails(409, "CommitFailedException", "has changed");
    append.commit();

    bothSee(1L, 2L, 11L, 12L, 22L);
  }

  @Test
  void onlyAnEngineThatMayWriteHoldsCompactionOff() {
    LAKE.create("visited");
    LAKE.clientOf(LAKE.user("reader", "SELECT ON visited")).loadTable(named("visited"));
    assertThat(LAKE.isLeftAlone("visited")).isFalse();

    LAKE.table("visited");

    assertThat(LAKE.isLeftAlone("visited")).isTrue();
  }

  @ParameterizedTest
  @CsvSource({
    "append,    DELETE FROM @ WHERE id = 12, 200, 1 2 11 21",
    "replace,   INSERT INTO @ VALUES (3),    200, 1 2 3 12",
    "replace,   DELETE FROM @ WHERE id = 1,  200, 2 12",
    "replace,   DELETE FROM @ WHERE id = 12, 409, 1 2 11",
    "equality,  INSERT INTO @ VALUES (11),   409, 1 2 11 11 12",
    "schema,    INSERT INTO @ VALUES (3),    409, 1 2 3 11 12",
    "rollback,  INSERT INTO @ VALUES (3),    409, 1 2 3 11 12"
  })
  void aCommitIsHeldToTheTailThatItLandsOn(String change, String rival, int status, String ids) {
    long first = table.currentSnapshot().parentId();
    String request =
        request(
            switch (change) {
              case "append" -> draft -> Engine.append(draft, 21);
              case "equality" ->
                  draft ->
                      draft.newRowDelta().addDeletes(Engine.equalityDeletes(draft, 11)).commit();
              case "schema" ->
                  draft -> draft.updateSchema().addColumn("note", Types.StringType.get()).commit();
              case "rollback" -> draft -> draft.manageSnapshots().rollbackTo(first).commit();
              default -> removalOf11(change);
            });
    LAKE.beforeNextCommit(() -> sql(rival));

    send(request).is(status);

    bothSee(Stream.of(ids.split(" ")).map(Long::valueOf).toArray(Long[]::new));
  }

  @Test
  void aFlushThatFailsFailsTheLoadAndLeavesARefusalCertain() {
    Runnable outage =
        () -> {
          throw new TarnException(ErrorCode.STORAGE_UNAVAILABLE, "the store is down");
        };
    String request = request(removalOf11("overwrite"));
    sql("DELETE FROM @ WHERE id = 12");

    LAKE.beforeNextCommit(outage);
    LAKE.get(TABLES + "/" + name).fails(503, "ServiceUnavailableException", "the store is down");
    LAKE.beforeNextCommit(outage);
    send(request).is(409);

    bothSee(1L, 2L, 11L);
  }
}
