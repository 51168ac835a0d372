package dev.tarn.server.iceberg;

import static dev.tarn.server.iceberg.RestLake.TABLES;
import static dev.tarn.server.iceberg.RestLake.named;
import static dev.tarn.server.iceberg.RestLake.uriOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.server.iceberg.RestLake.Reply;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Repeats, races and transactions. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class CommitsContract {
  @RegisterExtension final RestLake lake;

  private static final String KEY = "Idempotency-Key";
  private static final String TRANSACTION = "v1/main/transactions/commit";

  CommitsContract(RestLake lake) {
    this.lake = lake;
  }

  private Table create(String name) {
    return lake.client().createTable(named(name), Engine.SCHEMA);
  }

  private static String append(Table table, long id) {
    return Engine.appendRequest(table, Engine.write(table, id));
  }

  private static String setting(String table, String name, String requirements) {
    return """
        {"identifier": {"namespace": ["public"], "name": "%s"}, "requirements": [%s],
         "updates": [{"action": "set-properties", "updates": {"%s": "x"}}]}"""
        .formatted(table, requirements, name);
  }

  private static <T> List<T> atOnce(int count, IntFunction<T> work) {
    ExecutorService threads = Executors.newFixedThreadPool(count);
    try {
      return IntStream.range(0, count)
          .mapToObj(i -> CompletableFuture.supplyAsync(() -> work.apply(i), threads))
          .toList()
          .stream()
          .map(CompletableFuture::join)
          .toList();
    } finally {
      threads.shutdownNow();
    }
  }

  @Test
  void aRepeatUnderItsKeyGetsTheFirstReplyFromAnyNode() {
    Table table = create("keyed");
    String request = append(table, 1);
    String key = UUID.randomUUID().toString();
    Reply first = lake.post(TABLES + "/keyed", request, KEY, key).is(200);
    lake.sql("INSERT INTO keyed VALUES (2)", "ALTER TABLE keyed RENAME TO rekeyed");

    assertThat(
            lake.sendTo(
                    lake.anotherNode().httpPort(),
                    "admin",
                    "POST",
                    TABLES + "/keyed",
                    request,
                    KEY,
                    key)
                .is(200)
                .body())
        .isEqualTo(first.body());
    assertThat(lake.sql("SELECT id FROM rekeyed ORDER BY 1")).containsExactly("1", "2");
    lake.post(TABLES + "/rekeyed", setting("rekeyed", "a", ""), KEY, key)
        .fails(422, "UnprocessableEntityException", "another request");
  }

  @Test
  void aRepeatedDropLeavesTheNextTableOfThatName() {
    create("twice");
    String key = UUID.randomUUID().toString();
    lake.send("admin", "DELETE", TABLES + "/twice", "", KEY, key).is(204);
    create("twice");

    lake.send("admin", "DELETE", TABLES + "/twice", "", KEY, key).is(204);
    lake.get(TABLES + "/twice").is(200);
  }

  @Test
  void aRefusalIsFinalToo() {
    String key = UUID.randomUUID().toString();
    lake.send("admin", "DELETE", TABLES + "/later", "", KEY, key).is(404);
    create("later");

    lake.send("admin", "DELETE", TABLES + "/later", "", KEY, key)
        .fails(404, "NoSuchTableException", "public.later");
    lake.get(TABLES + "/later").is(200);
  }

  @Test
  void twinsUnderOneKeyMakeOneCommitAndAllSucceed() {
    String key = UUID.randomUUID().toString();
    String request =
        "{\"name\": \"twins\", \"schema\": " + SchemaParser.toJson(Engine.SCHEMA) + "}";

    List<String> bodies = atOnce(12, i -> lake.post(TABLES, request, KEY, key).is(200).body());
    assertThat(Set.copyOf(bodies)).hasSize(1);
    assertThat(lake.sql("SELECT count(*) FROM sys.commits WHERE message LIKE '%twins'"))
        .containsExactly("1");
  }

  @Test
  void aRepeatWithoutAKeyIsNeverRefused() {
    Table table = create("unkeyed");
    String request = append(table, 1);
    atOnce(4, i -> lake.post(TABLES + "/unkeyed", request).is(200));
    lake.sql("INSERT INTO unkeyed VALUES (2)");
    lake.post(TABLES + "/unkeyed", request).is(200);
    assertThat(lake.sql("SELECT id FROM unkeyed ORDER BY 1")).containsExactly("1", "2");

    lake.sql(
        "ALTER TABLE unkeyed SET (snapshots_kept = 1, tail_rows = 0)",
        "INSERT INTO unkeyed VALUES (3)");
    lake.post(TABLES + "/unkeyed", request).fails(500, "CommitStateUnknownException", "keep them");
    lake.send(lake.user("revoked"), "POST", "v1/dropped/namespaces/public/tables/unkeyed", request)
        .is(500);
    lake.sql("DROP TABLE unkeyed");
    lake.post(TABLES + "/unkeyed", request).fails(500, "CommitStateUnknownException", "keep them");
  }

  @Test
  void aStockClientWhoseReplyIsLostKeepsItsFiles() throws IOException {
    create("lost");
    try (LosingProxy proxy = new LosingProxy(lake)) {
      Table table = lake.client("uri=" + uriOf(proxy.port())).loadTable(named("lost"));
      Engine.append(table, 1);
      assertThat(proxy.lost()).isEqualTo(1);
    }
    assertThat(Engine.ids(lake.table("lost"))).containsExactly(1L);
    assertThat(lake.problems()).isEmpty();
  }

  @Test
  void sixtyWritersAllSucceed() {
    create("crowded");
    int other = lake.anotherNode().httpPort();

    atOnce(
        60,
        i ->
            lake.sendTo(
                    i % 2 == 0 ? other : lake.port(),
                    "admin",
                    "POST",
                    TABLES + "/crowded",
                    setting("crowded", "p" + i, ""))
                .is(200));
    assertThat(lake.table("crowded").properties())
        .containsKeys(IntStream.range(0, 60).mapToObj(i -> "p" + i).toArray(String[]::new));
  }

  @Test
  void ofRivalAppendsExactlyOneLands() {
    Table table = create("rivals");
    List<String> requests = IntStream.range(0, 6).mapToObj(i -> append(table, i)).toList();

    assertThat(atOnce(6, i -> lake.post(TABLES + "/rivals", requests.get(i)).status()))
        .containsExactlyInAnyOrder(200, 409, 409, 409, 409, 409);
    assertThat(lake.sql("SELECT count(*) FROM rivals")).containsExactly("1");
  }

  @Test
  void aTransactionIsOneCommitOrNone() {
    Table from = create("debit");
    Table to = create("credit");
    String stale = append(to, 9);
    Engine.append(to, 0);
    String before = lake.lastCommit();

    lake.post(TRANSACTION, "{\"table-changes\": [" + append(from, 1) + "," + stale + "]}")
        .fails(409, "CommitFailedException", "Requirement failed");
    assertThat(lake.lastCommit()).isEqualTo(before);
    lake.post(TRANSACTION, "{\"table-changes\": [" + append(from, 1) + "," + append(to, 2) + "]}")
        .is(204);
    assertThat(Long.parseLong(lake.lastCommit())).isEqualTo(Long.parseLong(before) + 1);
    assertThat(lake.sql("SELECT id FROM debit UNION ALL SELECT id FROM credit ORDER BY 1"))
        .containsExactly("0", "1", "2");
  }

  @Test
  void ofTwoTransactionsThatAssertEachOthersTableOneLands() {
    List<Table> tables = List.of(create("skew0"), create("skew1"));
    List<String> requests =
        IntStream.range(0, 2)
            .mapToObj(
                i ->
                    """
                {"table-changes": [%s, {"identifier": {"namespace": ["public"], "name": "skew%d"}, "updates": [],
                  "requirements": [{"type": "assert-ref-snapshot-id", "ref": "main", "snapshot-id": null}]}]}"""
                        .formatted(append(tables.get(i), i), 1 - i))
            .toList();

    assertThat(atOnce(2, i -> lake.post(TRANSACTION, requests.get(i)).status()))
        .containsExactlyInAnyOrder(204, 409);
  }

  @Test
  void historyCountsTheRowsFromTheManifests() throws SQLException {
    Table table = create("counted");
    DataFile file = Engine.append(table, 1, 2, 3);
    table.newRowDelta().addDeletes(Engine.positionDeletes(table, file, 0)).commit();
    table.manageSnapshots().rollbackTo(table.currentSnapshot().parentId()).commit();

    List<String> counts = new ArrayList<>();
    try (java.sql.Connection connection = lake.connect();
        java.sql.Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery("SHOW HISTORY FOR counted")) {
      while (rows.next()) {
        counts.add("+" + rows.getLong("rows_added") + " -" + rows.getLong("rows_removed"));
      }
    }
    assertThat(counts).containsExactlyInAnyOrder("+0 -0", "+3 -0", "+0 -1", "+1 -0");
  }
}
