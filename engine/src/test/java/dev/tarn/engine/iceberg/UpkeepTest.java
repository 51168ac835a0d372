package dev.tarn.engine.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.catalog.Chore;
import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.Run;
import dev.tarn.catalog.Runs;
import dev.tarn.catalog.Visits;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.Notice;
import dev.tarn.engine.TestSession;
import dev.tarn.table.upkeep.Upkeep;
import dev.tarn.table.upkeep.Window;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What background upkeep does when, driven step by step. */
class UpkeepTest extends UpkeepFixture {
  @Test
  void aTailIsFlushedByRowsBytesOrAgeAndNoSooner() {
    run(
        "CREATE TABLE by_rows (n int) WITH (tail_rows = 3, tail_age = '1 day')",
        "CREATE TABLE by_bytes (s text) WITH (tail_bytes = 1000, tail_age = '1 day')",
        "CREATE TABLE by_age (n int) WITH (tail_age = '1 hour')",
        "CREATE TABLE manual (n int) WITH (tail_age = '1 second', auto_maintenance = false)",
        "INSERT INTO by_rows VALUES (1), (2)",
        "INSERT INTO by_bytes VALUES (repeat('x', 600))",
        "INSERT INTO by_age VALUES (1)",
        "INSERT INTO manual VALUES (1)");
    pass(Duration.ofMinutes(30));
    runDue();
    assertThat(runs("table_name")).isEmpty();

    run("INSERT INTO by_rows VALUES (3)", "INSERT INTO by_bytes VALUES (repeat('x', 600))");
    runDue();
    assertThat(runs("table_name")).containsExactlyInAnyOrder("by_rows", "by_bytes");

    pass(Duration.ofMinutes(30));
    runDue();
    assertThat(runs("table_name")).hasSize(3).endsWith("by_age");

    run("ALTER TABLE manual SET (auto_maintenance = true)");
    runDue();
    assertThat(runs("kind, branch, node, requested_by, files_written, error"))
        .hasSize(4)
        .containsOnly("flush|main|a|NULL|1|NULL");
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void smallFilesAreMergedAndABigOneIsRewrittenOnlyOnceItIsWorn(int version) {
    run(
        "CREATE TABLE t WITH (tail_rows = 0, format_version = "
            + version
            + ") AS SELECT n FROM generate_series(100, 100099) g(n)");
    String big = sql.value("SELECT path FROM sys.files");
    insertOneByOne("t", 8);
    run("DELETE FROM t WHERE n >= 100 AND n % 10 = 0");
    runDue();
    assertThat(runs("kind, files_read, files_written")).containsExactly("merge_files|8|1");
    assertThat(sql.rows("SELECT path FROM sys.files")).hasSize(3).contains(big);

    run("DELETE FROM t WHERE n >= 100 AND n % 10 IN (1, 2)");
    runDue();
    assertThat(runs("kind, files_read, files_written")).hasSize(2).endsWith("apply_deletes|2|1");
    assertThat(files("t")).isEqualTo("1|0");
    assertThat(rows(iceberg("t"), all -> all)).hasSize(70_008);
  }

  @Test
  void theBytesThatItReportsAreThoseThatItWrote() throws IOException {
    run(
        "CREATE TABLE t WITH (tail_rows = 5) AS SELECT n FROM generate_series(1, 20) g(n)",
        "DELETE FROM t WHERE n < 5",
        "INSERT INTO t VALUES (0)");
    long before = warehouseBytes();
    runDue();
    assertThat(runs("kind")).containsExactly("flush", "apply_deletes");
    assertThat(sql.value("SELECT sum(bytes_written) FROM sys.maintenance"))
        .isEqualTo("" + (warehouseBytes() - before));
  }

  private String compactionLease() {
    return Chore.leaseName(Chore.Lane.COMPACTION, head().branch().orElseThrow(), entry("t").id());
  }

  private long warehouseBytes() throws IOException {
    try (Stream<Path> paths = Files.walk(folder.resolve("lake/warehouse"))) {
      // The seal of clean-up is no table's.
      return paths
          .filter(path -> Files.isRegularFile(path) && !path.endsWith("cleaned-by"))
          .mapToLong(path -> path.toFile().length())
          .sum();
    }
  }

  @Test
  void anotherEnginesEqualityDeletesAreAppliedAndItsManifestsAndSnapshotsThinnedOut()
      throws IOException {
    run("CREATE TABLE t (part int, id int) PARTITIONED BY (part) WITH (snapshots_kept = 10)");
    ForeignWriter writer = new ForeignWriter(this, "t");
    List<DataFile> files = new ArrayList<>();
    for (int part = 0; part < 20; part++) {
      files.add(writer.data(List.of(writer.row(part, 1), writer.row(part, 2))));
      writer.table().newFastAppend().appendFile(files.get(part)).commit();
    }
    writer.delete(
        writer.equalityDeletes(Optional.of(files.get(0)), List.of("id"), new Object[] {1}));
    writer.handOver();
    pass(Visits.QUIET);
    runDue();
    assertThat(runs("kind, error"))
        .containsExactly("trim_snapshots|NULL", "apply_deletes|NULL", "merge_manifests|NULL");
    assertThat(files("t")).isEqualTo("20|0");
    assertThat(iceberg("t").snapshots()).hasSize(10);
    assertThat(iceberg("t").currentSnapshot().dataManifests(io())).hasSize(1);
    assertThat(rows(iceberg("t"), all -> all)).hasSize(39).isEqualTo(cells("SELECT * FROM t"));
  }

  @Test
  void aLargeMetadataFileIsCompressedSoThatIcebergAndCleanUpReadIt() {
    run(
        "CREATE TABLE t (n int) WITH (tail_rows = 0)",
        "COMMENT ON TABLE t IS '" + "long ".repeat(10_000) + "'",
        "INSERT INTO t VALUES (1)");
    assertThat(io().newInputFile(entry("t").version()).getLength()).isLessThan(5000);
    restart();
    run("VACUUM RETAIN '0 seconds'");
    assertAgrees("t");
    assertThat(lake.check().problems()).isEmpty();
  }

  @Test
  void aWritersOwnFlushIsShownToo() {
    run("CREATE TABLE t (n int) WITH (tail_rows = 1, auto_maintenance = false)");
    insertOneByOne("t", 5);
    assertThat(runs("kind, files_written")).containsExactly("flush|1");
  }

  @Test
  void aRewriteWaitsForAnEngineThatIsAtTheTable() {
    run("CREATE TABLE t (n int) WITH (tail_rows = 0)");
    insertOneByOne("t", 8);
    lake.resources().catalog().visits().note(head().branch().orElseThrow(), entry("t").id());
    runDue();
    assertThat(files("t")).isEqualTo("8|0");
    pass(Visits.QUIET);
    runDue();
    assertThat(files("t")).isEqualTo("1|0");
  }

  @Test
  void leftAloneATableEndsAsOneFileWithNothingLeftToDo() throws IOException {
    run(
        "CREATE TABLE t (n int) WITH (tail_rows = 0, retention = '1 day')",
        "CREATE TABLE dropped (n int)",
        "INSERT INTO dropped VALUES (1)",
        "DROP TABLE dropped");
    insertOneByOne("t", 3);
    for (int day = 0; day < 10; day++) {
      runDue();
      pass(Duration.ofDays(1));
    }
    assertThat(runs("kind, error"))
        .contains("merge_files|NULL", "trim_snapshots|NULL")
        .allMatch(run -> run.endsWith("NULL"));
    assertThat(
            sql.value(
                "SELECT sum(files_deleted) > 0, count(error) FROM sys.maintenance WHERE kind = 'cleanup'"))
        .isEqualTo("t|0");
    assertThat(iceberg("t").snapshots()).hasSize(1);
    try (Stream<Path> data =
        Files.list(
            Path.of(URI.create(sql.value("SELECT location FROM sys.tables")).getPath(), "data"))) {
      assertThat(data).hasSize(1);
    }
    for (Chore.Lane lane : Chore.Lane.values()) {
      assertThat(lake.resources().catalog().chores().due(lane, 1)).isEmpty();
      assertThat(lake.resources().catalog().chores().postponed(lane, 1)).isEmpty();
    }
    assertThat(sql.rows("SELECT n FROM t ORDER BY n")).containsExactly("0", "1", "2");
    assertThat(lake.check().problems()).isEmpty();
  }

  @Test
  void aBranchMergesItsOwnFilesAndLeavesThoseThatItInherits() {
    run("ALTER SYSTEM SET retention = '1 minute'", "CREATE TABLE t (n int) WITH (tail_rows = 0)");
    insertOneByOne("t", 8);
    List<String> inherited = sql.rows("SELECT path FROM sys.files");
    run("CREATE BRANCH idle", "CREATE BRANCH busy");
    runDue();
    pass(Duration.ofHours(1));
    runDue();
    run("VACUUM RETAIN '0 seconds'", "USE BRANCH busy");
    insertOneByOne("t", 8);
    runDue();
    assertThat(runs("branch, kind, files_read, error"))
        .filteredOn(
            run ->
                !run.contains("trim_snapshots|0|NULL") && !run.contains("merge_manifests|0|NULL"))
        .containsExactly("main|merge_files|8|NULL", "busy|merge_files|8|NULL");
    assertThat(sql.rows("SELECT path FROM sys.files")).hasSize(9).containsAll(inherited);
  }

  @Test
  void outsideItsWindowItFlushesAndMergesSmallFilesButLeavesHeavyWork() {
    LocalTime now = LocalTime.now(ZoneOffset.UTC);
    Upkeep upkeep =
        new Upkeep(
            lake.resources().warehouse(), "a", new Window(now.plusHours(2), now.plusHours(4)));
    run(
        "CREATE TABLE big WITH (compression = 'uncompressed') AS SELECT n, repeat(md5(n::text), 64) AS s FROM generate_series(1, 10000) g(n)",
        "DELETE FROM big WHERE n % 2 = 0",
        "CREATE TABLE small (n int) WITH (tail_rows = 0)",
        "CREATE TABLE tailed (n int) WITH (tail_rows = 1)",
        "INSERT INTO tailed VALUES (1)");
    insertOneByOne("small", 8);
    upkeep.runDue();
    assertThat(runs("table_name")).containsExactly("tailed", "small");
    pass(Duration.ofHours(2));
    upkeep.runDue();
    assertThat(runs("table_name")).containsExactly("tailed", "small", "big");
  }

  @Test
  void aFailureIsShownAndTriedAgainEverMoreRarelyWhileOtherTablesGoOn() {
    run(
        "CREATE TABLE t (n int) WITH (tail_rows = 0)",
        "CREATE USER ana",
        "GRANT SELECT ON t TO ana");
    insertOneByOne("t", 8);
    beforeUpload =
        () -> {
          throw new TarnException(ErrorCode.IO_ERROR, "the disk is on fire");
        };
    for (int i = 0; i < 8; i++) {
      runDue();
      pass(Duration.ofHours(1));
    }
    runDue();
    List<Run> failures =
        lake.resources().catalog().runs().all().stream()
            .map(Runs.Recorded::run)
            .filter(run -> run.error().isPresent())
            .toList();
    assertThat(failures).hasSize(9);
    for (int i = 0; i < failures.size(); i++) {
      assertThat(failures.get(i).retryAt().orElseThrow())
          .isAfterOrEqualTo(failures.get(i).startedAt().plusSeconds(2L << i));
    }
    assertThat(runs("kind, error")).containsOnly("merge_files|the disk is on fire");
    try (TestSession reader = new TestSession(lake, "ana")) {
      assertThat(reader.value("SELECT DISTINCT error FROM sys.maintenance"))
          .startsWith("failed")
          .doesNotContain("fire");
    }

    beforeUpload = () -> {};
    run("INSERT INTO t VALUES (9)", "CREATE TABLE other (n int) WITH (tail_rows = 0)");
    insertOneByOne("other", 8);
    runDue();
    assertThat(List.of(files("t"), files("other"))).containsExactly("9|0", "1|0");
    pass(Duration.ofMinutes(9));
    runDue();
    assertThat(files("t")).isEqualTo("1|0");
  }

  @Test
  void aStalledNodesWorkIsTakenOverOnceItsLeaseLapses() {
    run("CREATE TABLE t (n int) WITH (tail_rows = 0)");
    insertOneByOne("t", 8);
    List<String> seen = new ArrayList<>();
    beforeUpload =
        () -> {
          beforeUpload = () -> {};
          // As if it had just renewed, for longer than this test can take.
          lake.resources().catalog().leases().seize(compactionLease(), "a", Duration.ofHours(1));
          node("b").runDue();
          seen.add(files("t"));
          pass(Duration.ofHours(1));
          node("b").runDue();
          seen.add(files("t"));
        };
    runDue();
    assertThat(seen).containsExactly("8|0", "1|0");
    assertThat(runs("node, commit_id IS NOT NULL, error")).containsExactly("b|t|NULL", "a|f|NULL");
    assertThat(sql.value("SELECT count(*) FROM t")).isEqualTo("8");
  }

  @Test
  void aRewriteThatKillsEachNodeIsTriedEverMoreRarely() {
    run("CREATE TABLE t (n int) WITH (tail_rows = 0)");
    insertOneByOne("t", 8);
    beforeUpload =
        () -> {
          throw new UnknownError("the node dies");
        };
    for (int i = 0; i < 10; i++) {
      pass(Duration.ofMinutes(10));
      assertThatThrownBy(this::runDue).hasMessageContaining("the node dies");
    }
    beforeUpload = () -> {};
    pass(Duration.ofMinutes(1));
    runDue();
    assertThat(files("t")).isEqualTo("8|0");
    pass(Duration.ofMinutes(20));
    runDue();
    assertThat(files("t")).isEqualTo("1|0");
  }

  @Test
  void aNodeThatHasLostItsLeaseCommitsNothing() {
    run("CREATE TABLE t (n int) WITH (tail_rows = 0)");
    insertOneByOne("t", 8);
    CommitId before = head().commit();
    String lease = compactionLease();
    beforeUpload = () -> lake.resources().catalog().leases().seize(lease, "b", Duration.ofHours(1));
    runDue();
    assertThat(head().commit()).isEqualTo(before);
    assertThat(runs("error")).isEmpty();
  }

  @Test
  void optimizeStartsOverWhenAFileGoesFromUnderIt() {
    run("CREATE TABLE t (n int) WITH (tail_rows = 0)");
    insertOneByOne("t", 3);
    beforeUpload =
        () -> {
          beforeUpload = () -> {};
          try (TestSession other = new TestSession(lake)) {
            other.run("DELETE FROM t WHERE n = 1");
          }
        };
    run("OPTIMIZE t");
    assertThat(files("t")).isEqualTo("1|0");
    assertThat(sql.rows("SELECT n FROM t ORDER BY n")).containsExactly("0", "2");
    assertThat(sql.notices())
        .singleElement()
        .extracting(Notice::message)
        .asString()
        .startsWith("table \"t\": merge_files read 2 files");
  }
}
