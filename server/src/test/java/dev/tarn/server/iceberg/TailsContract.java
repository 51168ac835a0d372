package dev.tarn.server.iceberg;

import static dev.tarn.server.iceberg.RestLake.TABLES;
import static dev.tarn.server.iceberg.RestLake.named;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tarn.engine.Lake;
import dev.tarn.server.TestServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What an engine is served of a table whose latest changes are in no file yet. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class TailsContract {
  @RegisterExtension final RestLake lake;

  TailsContract(RestLake lake) {
    this.lake = lake;
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void aReaderSeesEveryAcknowledgedChange(int version) {
    String name = "seen" + version;
    lake.create(name, "format_version = " + version);
    lake.sql(
        "INSERT INTO " + name + " VALUES (1), (2), (3)", "DELETE FROM " + name + " WHERE id = 1");
    RESTCatalog reader = lake.clientOf(lake.user("reader" + version, "SELECT ON " + name));
    List<String> current = lake.sql("SELECT current_commit()");
    assertThat(lake.files(name)).isEmpty();

    Table table = reader.loadTable(named(name));

    assertThat(Engine.ids(table)).containsExactly(2L, 3L);
    assertThat(lake.sql("SELECT current_commit()")).isEqualTo(current);
    lake.sql("UPDATE " + name + " SET id = 20 WHERE id = 2");
    table.refresh();
    assertThat(Engine.ids(table)).containsExactly(3L, 20L);
    assertThat(lake.problems()).isEmpty();
  }

  @Test
  void anEtagEndsWithAChangeThatWroteNoFile() {
    lake.create("etag");
    lake.sql("INSERT INTO etag VALUES (1)");
    String tag = lake.get(TABLES + "/etag").headers().firstValue("ETag").orElseThrow();
    lake.get(TABLES + "/etag", "If-None-Match", tag).is(304);

    lake.sql("DELETE FROM etag");

    lake.get(TABLES + "/etag", "If-None-Match", tag).is(200);
  }

  @Test
  void aScanIsPlannedOverTheTailUnlessItNamesASnapshot() {
    lake.create("planned");
    lake.sql("INSERT INTO planned VALUES (1), (2)");
    long first = lake.table("planned").currentSnapshot().snapshotId();
    lake.sql("INSERT INTO planned VALUES (3)", "CREATE TAG planned");

    assertThat(plannedRows("main", "{\"snapshot-id\": " + first + "}")).isEqualTo(2);
    assertThat(plannedRows("planned", "{}")).isEqualTo(3);
    assertThat(lake.files("planned")).hasSize(1);
    assertThat(plannedRows("main", "{}")).isEqualTo(3);
  }

  private int plannedRows(String ref, String request) {
    return lake
        .post("v1/" + ref + "/namespaces/public/tables/planned/plan", request)
        .is(200)
        .json()
        .findValues("record-count")
        .stream()
        .mapToInt(JsonNode::asInt)
        .sum();
  }

  @Test
  void aCallerWithoutTheRightFlushesNothing() {
    lake.create("closed");
    lake.sql("INSERT INTO closed VALUES (1)");
    String user = lake.user("inserter", "INSERT ON closed");

    lake.send(user, "GET", TABLES + "/closed", "").is(403);
    lake.send(user, "POST", TABLES + "/closed/plan", "{}").is(403);
    lake.send(user, "POST", TABLES + "/closed", "{\"requirements\": [], \"updates\": []}").is(403);

    assertThat(lake.files("closed")).isEmpty();
  }

  @Test
  void loadsAtOnceOnTwoNodesShareOneFlush() {
    lake.create("shared");
    lake.sql("INSERT INTO shared VALUES (1)");
    long before = Long.parseLong(lake.lastCommit());

    assertThat(loadedAtOnce(TABLES + "/shared")).hasSize(1);

    assertThat(Long.parseLong(lake.lastCommit())).isEqualTo(before + 1);
    assertThat(lake.files("shared")).hasSize(1);
    assertThat(lake.sql("SELECT requested_by FROM sys.maintenance WHERE table_name = 'shared'"))
        .containsExactly(Lake.SUPERUSER);
  }

  private Set<String> loadedAtOnce(String path) {
    List<Integer> ports = List.of(lake.port(), lake.otherNode().httpPort());
    lake.token(Lake.SUPERUSER);
    return IntStream.range(0, 8)
        .mapToObj(
            i ->
                onItsOwnThread(
                    () -> lake.sendTo(ports.get(i % 2), Lake.SUPERUSER, "GET", path, "")))
        .toList()
        .stream()
        .map(reply -> reply.join().is(200).json().path("metadata-location").asText())
        .collect(toSet());
  }

  static <T> CompletableFuture<T> onItsOwnThread(Callable<T> work) {
    CompletableFuture<T> result = new CompletableFuture<>();
    new Thread(
            () -> {
              try {
                result.complete(work.call());
              } catch (Exception | AssertionError failure) {
                result.completeExceptionally(failure);
              }
            })
        .start();
    return result;
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void aTagIsMaterializedOnceWithoutACommit(int version) {
    String name = "tagged" + version;
    lake.create(name, "format_version = " + version);
    lake.sql(
        "INSERT INTO " + name + " VALUES (1), (2)",
        "FLUSH " + name,
        "UPDATE " + name + " SET id = 10 WHERE id = 1",
        "CREATE TAG " + name,
        "INSERT INTO " + name + " VALUES (3)",
        "CREATE TAG later" + version);
    String last = lake.lastCommit();

    assertThat(loadedAtOnce("v1/" + name + "/namespaces/public/tables/" + name)).hasSize(1);

    assertThat(Engine.ids(lake.table(name, name))).containsExactly(2L, 10L);
    assertThat(Engine.ids(lake.table("later" + version, name))).containsExactly(2L, 3L, 10L);
    assertThat(lake.lastCommit()).isEqualTo(last);
    assertThat(Engine.ids(lake.table(name))).containsExactly(2L, 3L, 10L);
    assertThat(Engine.ids(lake.table(name, name))).containsExactly(2L, 10L);
    assertThat(lake.problems()).isEmpty();
  }

  @Test
  void aTagsFilesOutliveCleanUpUntilTheTagGoes() {
    lake.create("pinned");
    lake.sql(
        "INSERT INTO pinned VALUES (1)",
        "CREATE TAG pinned",
        "INSERT INTO pinned VALUES (2)",
        "FLUSH pinned");
    Table table = lake.table("pinned", "pinned");
    String file = table.currentSnapshot().addedDataFiles(table.io()).iterator().next().location();

    lake.vacuum("pinned");
    assertThat(Engine.ids(table)).containsExactly(1L);
    assertThat(Engine.ids(lake.table("pinned", "pinned"))).containsExactly(1L);

    lake.sql("DROP TAG pinned");
    lake.vacuum("pinned");
    assertThat(table.io().newInputFile(file).exists()).isFalse();
    assertThat(Engine.ids(lake.table("pinned"))).containsExactly(1L, 2L);
  }

  @Test
  void aBranchFlushesTheTailThatItInheritsForItselfAlone() {
    lake.create("forked");
    lake.sql(
        "INSERT INTO forked VALUES (1)", "CREATE BRANCH forked", "INSERT INTO forked VALUES (2)");

    assertThat(Engine.ids(lake.table("forked", "forked"))).containsExactly(1L);
    assertThat(lake.files("forked")).isEmpty();
    assertThat(Engine.ids(lake.table("forked"))).containsExactly(1L, 2L);
  }

  @Test
  void aRestoredVersionIsServedWithItsTail() {
    lake.create("restored");
    lake.sql(
        "INSERT INTO restored VALUES (1), (2)",
        "FLUSH restored",
        "UPDATE restored SET id = 10 WHERE id = 1");
    String then = lake.lastCommit();
    lake.sql("DELETE FROM restored WHERE id = 2", "INSERT INTO restored VALUES (3)");
    Table table = lake.table("restored");
    String late = Engine.appendRequest(table, Engine.write(table, 4));

    lake.sql("RESTORE TABLE restored TO VERSION " + then);

    lake.post(TABLES + "/restored", late).is(409);
    table.refresh();
    assertThat(Engine.ids(table)).containsExactly(2L, 10L);
    Engine.append(table, 5);
    assertThat(lake.ids("restored")).containsExactly(2L, 5L, 10L);
  }

  @Test
  void whatNeedsAnEmptyTailGetsPastSteadyWriters() {
    lake.create("busy");
    lake.sql("INSERT INTO busy VALUES (0)");
    AtomicLong next = new AtomicLong();
    Set<Long> acknowledged = ConcurrentHashMap.newKeySet();
    CompletableFuture<Boolean> begun = new CompletableFuture<>();
    List<CompletableFuture<Boolean>> writers =
        Stream.of(lake.pgPort(), lake.otherNode().pgPort())
            .map(
                port ->
                    onItsOwnThread(
                        () -> {
                          try (Connection connection = TestServer.connectTo(port)) {
                            while (true) {
                              long id = next.incrementAndGet();
                              TestServer.run(connection, "INSERT INTO busy VALUES (" + id + ")");
                              acknowledged.add(id);
                              begun.complete(true);
                            }
                          } catch (SQLException gone) {
                            assertThat(gone.getSQLState()).isIn("42P01", "40001");
                            return begun.complete(true);
                          }
                        }))
            .toList();
    begun.join();
    RESTCatalog client = lake.client();

    String last;
    try {
      client.loadTable(named("busy")).updateSpec().addField(Expressions.bucket("id", 2)).commit();
    } finally {
      last =
          lake.post(TABLES + "/busy/unregister", "")
              .is(200)
              .json()
              .path("metadata-location")
              .asText();
    }

    writers.forEach(CompletableFuture::join);
    acknowledged.add(0L);
    assertThat(Engine.ids(client.registerTable(named("idle"), last)))
        .containsExactlyInAnyOrderElementsOf(acknowledged);
  }

  /**
   * One writer's transactions write both a file and a piece: a marker in the tail names its last
   * file.
   */
  @Test
  void underSteadyWritersALoadHasAllThatWasAcknowledgedAndNoHalfOfATransaction() {
    lake.create("steady", "tail_rows = 40");
    Set<Long> acknowledged = ConcurrentHashMap.newKeySet();
    AtomicLong next = new AtomicLong();
    AtomicBoolean reading = new AtomicBoolean(true);
    lake.sql("INSERT INTO steady VALUES (-1)");
    List<CompletableFuture<Boolean>> writers =
        IntStream.range(0, 3)
            .mapToObj(
                writer ->
                    onItsOwnThread(
                        () -> {
                          try (Connection connection = lake.connect()) {
                            while (reading.get()) {
                              long id = next.addAndGet(100);
                              TestServer.run(
                                  connection,
                                  writer > 0
                                      ? "INSERT INTO steady VALUES (" + id + ")"
                                      : "BEGIN; UPDATE steady SET id = -%d WHERE id < 0; INSERT INTO steady SELECT * FROM range(%d, %d); COMMIT"
                                          .formatted(id, id, id + 50));
                              acknowledged.add(id);
                            }
                          }
                          return true;
                        }))
            .toList();
    List<CompletableFuture<Boolean>> readers =
        Stream.of(lake.port(), lake.otherNode().httpPort())
            .map(port -> lake.client("uri=" + RestLake.uriOf(port)))
            .map(
                client ->
                    onItsOwnThread(
                        () -> {
                          for (int load = 0; load < 8; load++) {
                            Set<Long> before = Set.copyOf(acknowledged);
                            List<Long> ids = Engine.ids(client.loadTable(named("steady")));
                            assertThat(ids).doesNotHaveDuplicates();
                            assertThat(Set.copyOf(ids).containsAll(before))
                                .as("every acknowledged row")
                                .isTrue();
                            long lastLarge =
                                ids.stream()
                                    .filter(id -> id % 100 == 49)
                                    .mapToLong(id -> id - 49)
                                    .max()
                                    .orElse(1);
                            assertThat(ids.stream().filter(id -> id < 0))
                                .containsExactly(-lastLarge);
                          }
                          return true;
                        }))
            .toList();

    try {
      readers.forEach(CompletableFuture::join);
    } finally {
      reading.set(false);
    }
    writers.forEach(CompletableFuture::join);
    assertThat(Engine.ids(lake.table("steady")))
        .containsAll(acknowledged)
        .isEqualTo(lake.ids("steady"));
  }
}
