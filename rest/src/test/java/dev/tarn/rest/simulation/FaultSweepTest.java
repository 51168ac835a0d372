package dev.tarn.rest.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.catalog.Ref;
import dev.tarn.engine.LakeOptions;
import dev.tarn.rest.simulation.Calls.Failure;
import dev.tarn.rest.simulation.Calls.Fault;
import dev.tarn.table.upkeep.Upkeep;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.ManifestFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Whichever call to storage or to the database fails, nothing acknowledged is lost and nothing is
 * half visible. {@code -Doperation=regex} picks operations by name.
 */
class FaultSweepTest {
  private static final String UPDATE = "UPDATE t SET v = 'b' WHERE id IN (1, 10)";
  private static final String FILES =
      "SELECT count(*), sum(record_count) FROM sys.files WHERE table_name = 't' AND content = 'data'";
  private static final String LARGE_INSERT =
      "INSERT INTO t SELECT i, 'b' FROM generate_series(20, 49) g(i)";

  private static final List<String> GARBAGE =
      List.of(
          "OPTIMIZE t",
          "CREATE TABLE u WITH (tail_rows = 0) AS SELECT 1 AS one",
          "DROP TABLE u",
          "INSERT INTO t VALUES (0, 'a')",
          "FLUSH t",
          "DELETE FROM t WHERE id = 0");

  /** Each file has a manifest and a partition of its own, so only the manifests can be merged. */
  private static final List<String> MANY_MANIFESTS =
      Stream.concat(
              Stream.of("CREATE TABLE m (id int) PARTITIONED BY (id) WITH (tail_rows = 0)"),
              IntStream.range(0, 17).mapToObj(id -> "INSERT INTO m VALUES (" + id + ")"))
          .toList();

  private static final List<String> CHANGE_ON_A_BRANCH =
      List.of(
          "CREATE BRANCH other",
          "USE BRANCH other",
          "BEGIN",
          LARGE_INSERT,
          UPDATE,
          "CREATE TABLE u (id int)",
          "COMMIT",
          "CREATE TAG chosen FROM other",
          "USE BRANCH main",
          "INSERT INTO t VALUES (0, 'a')",
          "OPTIMIZE t",
          "DELETE FROM t WHERE id = 0");

  private static final List<String> CHANGE_TAKEN_BACK =
      List.of(
          LARGE_INSERT,
          UPDATE,
          "CREATE TABLE u (id int)",
          "CREATE TAG changed",
          "BEGIN",
          "DELETE FROM t WHERE id >= 20",
          "UPDATE t SET v = 'a' WHERE v = 'b'",
          "DROP TABLE u",
          "COMMIT",
          "CREATE TAG chosen",
          "OPTIMIZE t");

  private static final String NEW_BRANCH = "SELECT 1 FROM sys.branches WHERE name = 'other'";

  private static List<Operation> operations() {
    return Stream.of(workOnTables(), workOnBranches(), workBesideCommits())
        .flatMap(Function.identity())
        .filter(
            operation ->
                Pattern.compile(System.getProperty("operation", ""))
                    .matcher(operation.name())
                    .find())
        .toList();
  }

  private static Stream<Operation> workBesideCommits() {
    return Stream.of(
        Operation.of("new tag", "CREATE TAG other FROM 3")
            .markedBy("SELECT 1 FROM sys.tags WHERE name = 'other'"),
        Operation.of("new branch", "CREATE BRANCH other").markedBy(NEW_BRANCH),
        Operation.of("dropped branch", "DROP BRANCH other")
            .following(List.of("CREATE BRANCH other"))
            .markedBy("SELECT 1 WHERE NOT EXISTS (" + NEW_BRANCH + ")"),
        Operation.of("new role", "CREATE ROLE reader")
            .markedBy("SELECT 1 FROM sys.roles WHERE name = 'reader'"),
        Operation.of("grant", "GRANT SELECT ON t TO reader")
            .following(List.of("CREATE ROLE reader"))
            .markedBy("SELECT 1 FROM sys.grants WHERE grantee = 'reader'"));
  }

  private static Stream<Operation> workOnTables() {
    return Stream.of(
        Operation.of("tail insert", "INSERT INTO t VALUES (20, 'b')")
            .leaving(rows -> Stream.concat(rows, Stream.of("20|b"))),
        Operation.of("tail update", UPDATE).leaving(FaultSweepTest::updated),
        Operation.of("file commit", LARGE_INSERT).leaving(FaultSweepTest::withLargeInsert),
        Operation.of(
                "mixed commit", "BEGIN", LARGE_INSERT, UPDATE, "INSERT INTO u VALUES (1)", "COMMIT")
            .following(List.of("CREATE TABLE u (id int)"))
            .leaving(rows -> withLargeInsert(updated(rows)))
            .provedBy("SELECT count(*) FROM u", "1"),
        Operation.of("new column", "ALTER TABLE t ADD COLUMN c int DEFAULT 7")
            .leaving(rows -> rows.map(row -> row + "|7")),
        Operation.of("replacement", "CREATE OR REPLACE TABLE t AS SELECT 1 AS one")
            .leaving(rows -> Stream.of("1")),
        Operation.of("REST commit", FaultSweepTest::restCommit)
            .leaving(rows -> rows.filter(row -> !row.equals("2|a"))),
        Operation.of("REST load", stage -> () -> stage.request(Ref.MAIN, ""))
            .provedBy(FILES, "3|10"),
        Operation.of("tag materialization", FaultSweepTest::tagLoad),
        Operation.of("flush", "FLUSH t").provedBy(FILES, "3|10"),
        Operation.of("compaction", "OPTIMIZE t")
            .following(List.of("FLUSH t"))
            .provedBy(FILES, "1|8"),
        Operation.of("manifest merge", "OPTIMIZE m")
            .following(MANY_MANIFESTS)
            .provedBy(FaultSweepTest::hasOneManifest),
        Operation.of("automatic upkeep", FaultSweepTest::automaticUpkeep).provedBy(FILES, "1|8"),
        Operation.of("clean-up", "VACUUM RETAIN '0 seconds'")
            .following(GARBAGE)
            .provedBy(
                "SELECT count(*) FROM sys.commits WHERE message LIKE 'CREATE TABLE u%'", "0"));
  }

  /** Each changes t and makes u, on a main whose files are no longer those of the base. */
  private static Stream<Operation> workOnBranches() {
    String merge = "MERGE BRANCH other INTO main";
    return Stream.of(
            Operation.of("branch merge", merge)
                .following(CHANGE_ON_A_BRANCH)
                // Were the merge not on record with its rows, this would bring them a second time.
                .provedBy(stage -> stage.node().run(Ref.MAIN, merge).succeeded()),
            Operation.of("cherry pick", stage -> onTaggedCommit(stage, "CHERRY PICK "))
                .following(CHANGE_ON_A_BRANCH)
                .provedBy(stage -> stage.node().run(Ref.MAIN, merge).succeeded()),
            Operation.of("revert", stage -> onTaggedCommit(stage, "REVERT "))
                .following(CHANGE_TAKEN_BACK),
            Operation.of("branch restore", "RESTORE BRANCH main TO VERSION 'changed'")
                .following(CHANGE_TAKEN_BACK))
        .map(
            operation ->
                operation
                    .leaving(rows -> withLargeInsert(updated(rows)))
                    .markedBy("SELECT 1 FROM information_schema.tables WHERE table_name = 'u'"));
  }

  private static Supplier<Reply> onTaggedCommit(Sweep.Stage stage, String verb) {
    Ref tag = stage.node().lake.resources().catalog().refs().find("chosen").orElseThrow();
    return () -> stage.node().run(Ref.MAIN, verb + tag.commit().value());
  }

  private static Stream<String> updated(Stream<String> rows) {
    return rows.map(row -> row.matches("10?\\|a") ? row.replace('a', 'b') : row);
  }

  private static Stream<String> withLargeInsert(Stream<String> rows) {
    return Stream.concat(rows, IntStream.range(20, 50).mapToObj(id -> id + "|b"));
  }

  private static Supplier<Reply> restCommit(Sweep.Stage stage) {
    String request = stage.load(Ref.MAIN).deletePositions(Set.of(2));
    return () -> stage.request(Ref.MAIN, request);
  }

  private static Supplier<Reply> tagLoad(Sweep.Stage stage) {
    return () -> {
      Reply reply = stage.request("start", "");
      if (!reply.failed()) {
        assertThat(new OtherEngine(reply, stage.clock()).rows()).isEqualTo(Sweep.BEFORE);
      }
      return reply;
    };
  }

  private static void hasOneManifest(Sweep.Stage stage) {
    OtherEngine engine =
        new OtherEngine(
            stage.node().request(stage.token(), OtherEngine.path(Ref.MAIN, "m"), ""),
            stage.clock());
    assertThat(engine.current().currentSnapshot().dataManifests(engine.io()))
        .singleElement()
        .extracting(ManifestFile::existingFilesCount)
        .isEqualTo(MANY_MANIFESTS.size() - 1);
  }

  private static Supplier<Reply> automaticUpkeep(Sweep.Stage stage) {
    stage.clock().advance(Duration.ofDays(8));
    Node node = stage.node();
    return () -> node.call(new Upkeep(node.lake.resources().warehouse(), node.name)::runDue);
  }

  /** The calls that change anything each leave another state behind. This takes every third. */
  @Test
  void aCrashAfterAWriteLeavesTheLakeWhole() throws InterruptedException {
    Cases.play(
        operations(),
        (operation, folder) ->
            assertThat(
                    new Sweep(operation, folder)
                        .run(nth -> new Fault(3 * nth - 1, true, true, Failure.CRASH)))
                .as("cases of %s", operation)
                .isPositive());
  }

  /** Such work is short, and no record of a commit could settle a wrong reply later. */
  @Test
  void workBesideCommitsIsNeverDoneAndReportedAsFailed() throws InterruptedException {
    Cases.play(
        workBesideCommits().toList(),
        (operation, folder) ->
            assertThat(
                    new Sweep(operation, folder)
                        .run(nth -> new Fault(nth, false, true, Failure.CRASH)))
                .as("cases of %s", operation)
                .isPositive());
  }

  @Test
  void aBranchThatAFailedMessageCannotTakeBackIsReported(@TempDir Path folder) {
    LakeOptions options = LakeOptions.in(folder);
    SimulatedClock clock = new SimulatedClock();
    try (Node node = new Node("failing", options, clock);
        SqlClient client = new SqlClient(node.lake, Ref.MAIN)) {
      client.begin("CREATE BRANCH other");
      node.calls.crash();

      Reply reply = client.run("CREATE TABLE t (id int)");

      assertThat(reply.code()).isEqualTo("08007");
      assertThat(reply.text()).contains("\"other\"", Reply.INJECTED);
    }
    try (Node node = new Node("reopened", options, clock)) {
      assertThat(node.run(Ref.MAIN, NEW_BRANCH).succeeded().rows()).containsExactly("1");
    }
  }

  @Tag("long")
  @Test
  void anyFaultAtAnyCallLeavesTheLakeWhole() throws InterruptedException {
    Cases.play(
        operations(),
        (operation, folder) -> {
          Sweep sweep = new Sweep(operation, folder);
          int cases = 0;
          for (boolean late : List.of(false, true)) {
            cases += sweep.run(nth -> new Fault(nth, false, late, Failure.ERROR));
            cases += sweep.run(nth -> new Fault(nth, false, late, Failure.CRASH));
            cases += sweep.run(nth -> new Fault(nth, true, late, Failure.CUT));
          }
          System.out.printf("Swept %s: %d cases%n", operation, cases);
          assertThat(cases).as("cases of %s", operation).isPositive();
        });
  }
}
