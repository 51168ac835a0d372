package dev.tarn.engine.cleanup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.tarn.common.Cancellation;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.TestSession;
import dev.tarn.table.cleanup.Cleanup;
import dev.tarn.table.cleanup.Scope;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.junit.jupiter.api.Test;

/** What clean-up keeps and what it deletes, whichever stores hold the lake. */
abstract class CleanupContract extends CleanupFixture {
  private static final String[] HISTORY = {
    "entries",
    "tails",
    "documents",
    "operations",
    "names",
    "commits",
    "pins",
    "horizons",
    "dependencies"
  };

  @Test
  void expiryOnOneBranchSparesWhatOtherRefsNeed() {
    run(
        "CREATE TABLE t AS SELECT 1 AS n",
        "CREATE TAG first",
        "CREATE OR REPLACE TABLE t AS SELECT 2 AS n",
        "CREATE BRANCH side",
        "CREATE OR REPLACE TABLE t AS SELECT 3 AS n",
        "CREATE OR REPLACE TABLE t AS SELECT i AS n FROM generate_series(4, 6) g(i)",
        "DELETE FROM t WHERE n = 5",
        "USE BRANCH side",
        "CREATE TAG fork",
        "INSERT INTO t VALUES (20)",
        "UPDATE t SET n = 21 WHERE n = 20",
        EXPIRE_ALL);
    Set<String> withFork = needed("t", "main", "side", "first", "fork");
    assertThat(stored()).isEqualTo(withFork);
    assertThat(
            sql.rows(
                "SELECT n FROM t UNION ALL SELECT n FROM t AT (VERSION => 'first') UNION ALL SELECT n FROM t AT (VERSION => 'main')"))
        .containsExactlyInAnyOrder("2", "21", "1", "4", "6");

    run("DROP TAG fork", EXPIRE_ALL);
    assertThat(stored()).as("a branch keeps its fork").isEqualTo(withFork);
    run("USE BRANCH main", "DROP BRANCH side", "DROP TAG first", EXPIRE_ALL);
    assertThat(stored()).isEqualTo(needed("t", "main"));
    assertSound();
  }

  @Test
  void everySnapshotThatIsServedStaysReadable() {
    run("CREATE TABLE t AS SELECT 1 AS n", "UPDATE t SET n = 2", "UPDATE t SET n = 3");
    meddler.advance(Duration.ofDays(30));
    new Cleanup(lake.resources().warehouse()).run(Scope.LAKE, new Cancellation());
    Table table = iceberg("main", "t");
    assertThat(table.snapshots())
        .extracting(
            snapshot ->
                list(IcebergGenerics.read(table).useSnapshot(snapshot.snapshotId()).build())
                    .get(0)
                    .get(0))
        .containsExactly(1, 2, 3);
    assertThat(stored()).isEqualTo(needed("t", "main"));

    run("VACUUM");
    assertThat(iceberg("main", "t").snapshots()).hasSize(1);
    meddler.advance(Duration.ofDays(8));
    run("VACUUM");
    assertThat(stored())
        .isEqualTo(needed("t", "main"))
        .filteredOn(file -> file.endsWith(".parquet"))
        .hasSize(1);
  }

  @Test
  void aDroppedTableAndViewAreReclaimedAfterTheirRetention() {
    run(
        "CREATE TABLE t AS SELECT 1 AS n",
        "CREATE VIEW v AS SELECT * FROM t",
        "CREATE OR REPLACE VIEW v AS SELECT n + 1 AS n FROM t");
    meddler.advance(Duration.ofDays(30));
    run("DROP TABLE t CASCADE");

    meddler.advance(Duration.ofDays(6));
    run("VACUUM", "BEGIN", "UNDROP TABLE t");
    assertThat(sql.rows("SELECT * FROM t")).containsExactly("1");
    run("ROLLBACK");
    meddler.advance(Duration.ofDays(2));
    run("VACUUM");
    assertThat(stored()).isEmpty();
    assertExpired("UNDROP TABLE t");
    assertThat(rowCounts("documents", "dependencies").values()).containsOnly(0L);
    assertSound();
  }

  @Test
  void aDroppedTableThatOnlyABranchHoldsComesBackByRestore() {
    run("CREATE TABLE t AS SELECT 1 AS n", "CREATE BRANCH kept", "DROP TABLE t");
    meddler.advance(Duration.ofDays(8));
    run("VACUUM");
    assertExpired("UNDROP TABLE t");
    run("RESTORE TABLE t TO VERSION 'kept'");
    assertThat(sql.rows("SELECT * FROM t")).containsExactly("1");
    assertSound();
  }

  @Test
  void eachTableKeepsItsPastForItsOwnRetention() {
    run("ALTER SYSTEM SET retention = '10 days'");
    Map<String, String> retentions =
        Map.of(
            "brief",
            "WITH (retention = '1 day')",
            "usual",
            "",
            "lasting",
            "WITH (retention = '100 days')");
    retentions.forEach(
        (name, with) -> run("CREATE TABLE " + name + " " + with + " AS SELECT 1 AS n"));
    String then = commit();
    retentions.keySet().forEach(name -> run("UPDATE " + name + " SET n = 2"));
    UnaryOperator<String> past = name -> "SELECT n FROM " + name + " AT (VERSION => " + then + ")";

    List<String> retained = new ArrayList<>(List.of("brief", "usual", "lasting"));
    for (int days : List.of(2, 9, 90)) {
      retained.forEach(name -> assertThat(sql.rows(past.apply(name))).containsExactly("1"));
      meddler.advance(Duration.ofDays(days));
      run("VACUUM");
      assertExpired(past.apply(retained.remove(0)));
      assertSound();
    }
  }

  @Test
  void theVersionThatStoodAtTheStartOfRetentionIsStillThere() {
    run("CREATE TABLE t AS SELECT 1 AS n", "UPDATE t SET n = 2");
    meddler.advance(Duration.ofDays(30));
    run("UPDATE t SET n = 3", "VACUUM");
    assertThat(sql.rows("SELECT n FROM t AT (TIMESTAMP => now() - interval '6 days')"))
        .containsExactly("2");
  }

  @Test
  void aTimeBetweenATagAndTheHorizonHasExpired() {
    run("CREATE TABLE t AS SELECT 1 AS n", "CREATE TAG kept", "UPDATE t SET n = 2");
    String time = sql.value("SELECT max(committed_at) FROM sys.commits");
    run("UPDATE t SET n = 3", EXPIRE_ALL);
    assertExpired("SELECT n FROM t AT (TIMESTAMP => '" + time + "')");
  }

  @Test
  void aCommitThatOnlyUpkeepSeparatesFromTheHeadStillReads() {
    run(
        "CREATE TABLE t AS SELECT 1 AS n",
        "INSERT INTO t VALUES (2)",
        "CREATE TABLE u AS SELECT 0 AS n",
        "INSERT INTO t VALUES (3)");
    String last = commit();
    run("OPTIMIZE t");
    for (String vacuum : List.of("VACUUM t RETAIN '0 seconds'", EXPIRE_ALL)) {
      run(vacuum);
      assertThat(stored()).filteredOn(file -> file.endsWith(".parquet")).hasSize(2);
      assertThat(commit()).isEqualTo(last);
      assertThat(sql.value("SELECT sum(n) FROM t AT (VERSION => " + last + ")")).isEqualTo("6");
      run(
          "BEGIN",
          "RESTORE TABLE t TO VERSION " + last,
          "ROLLBACK",
          "CREATE TAG again FROM " + last);
      assertThat(sql.value("SELECT sum(n) FROM t AT (VERSION => 'again')")).isEqualTo("6");
      run("DROP TAG again");
    }
    run("INSERT INTO t VALUES (4)");
    assertThat(sql.rows("SELECT n FROM table_changes('t', " + last + ")")).containsExactly("4");
    run(EXPIRE_ALL);
    assertExpired("SELECT * FROM t AT (VERSION => " + last + ")");
  }

  @Test
  void aDryRunListsWhatGoesAndChangesNothing() {
    run(
        "CREATE TABLE t AS SELECT 1 AS n",
        "INSERT INTO t VALUES (2)",
        "CREATE TAG kept",
        "UPDATE t SET n = n + 1",
        "DELETE FROM t WHERE n = 2",
        "CREATE TABLE u AS SELECT 1 AS n",
        "UPDATE u SET n = 2",
        "CREATE TABLE gone AS SELECT 1 AS n",
        "DROP TABLE gone");
    orphan("u");
    meddler.advance(Duration.ofDays(4));
    renew(lake);
    for (String vacuum : List.of("VACUUM u", "VACUUM gone RETAIN '1 day'", EXPIRE_ALL)) {
      Set<String> before = stored();
      int transactions = meddler.transactions();
      List<String> listed =
          sql.rows(vacuum + " DRY RUN").stream()
              .map(row -> row.substring(0, row.indexOf('|')))
              .toList();
      assertThat(meddler.transactions()).isEqualTo(transactions);
      assertThat(stored()).isEqualTo(before);
      run(vacuum);
      before.removeAll(stored());
      assertThat(listed).as(vacuum).isNotEmpty().containsExactlyInAnyOrderElementsOf(before);
    }
  }

  private String orphan(String table) {
    String location =
        iceberg("main", table).location() + "/data/00000-0-" + UUID.randomUUID() + ".parquet";
    storage().writeOnce(location, new byte[] {1});
    return location;
  }

  @Test
  void anOrphanOutlivesTheGracePeriodWhichRetainCannotShorten() {
    run("CREATE TABLE t AS SELECT 1 AS n");
    String orphan = orphan("t");
    String ofNoTable =
        storage().newFolder() + "/metadata/00000-" + UUID.randomUUID() + ".metadata.json";
    storage().writeOnce(ofNoTable, new byte[] {1});
    meddler.advance(Duration.ofDays(2));
    run(EXPIRE_ALL);
    assertThat(stored()).contains(orphan, ofNoTable);
    meddler.advance(Duration.ofDays(2));
    run("VACUUM");
    assertThat(stored()).isEqualTo(needed("t", "main"));
  }

  @Test
  void foreignFilesAreLeftAlone() {
    run("CREATE TABLE t AS SELECT 1 AS n");
    String table = iceberg("main", "t").location();
    String root = storage().rootLocation();
    List<String> foreign =
        List.of(
            table + "/notes.txt",
            table + "/data/export.parquet",
            table + "/data/" + UUID.randomUUID() + ".csv",
            root + "/catalog.db",
            root + "/" + UUID.randomUUID() + ".parquet",
            root + "/" + UUID.randomUUID() + "/data/tarn-" + UUID.randomUUID() + ".parquet");
    foreign.forEach(location -> storage().writeOnce(location, new byte[] {1}));
    run("DROP TABLE t");
    meddler.advance(Duration.ofDays(400));
    run(EXPIRE_ALL);
    assertThat(stored()).containsExactlyInAnyOrderElementsOf(foreign);
  }

  @Test
  void monthsOfSingleRowsDoNotFillTheDatabase() {
    run("CREATE TABLE t (n int) WITH (tail_rows = 10000)");
    List<Map<String, Long>> counts = new ArrayList<>();
    int rows = 0;
    for (int inserts : List.of(10, 10, 1100)) {
      run(
          "CREATE BRANCH etl",
          "USE BRANCH etl",
          "INSERT INTO t VALUES (0)",
          "CREATE TABLE s (n int)",
          "USE BRANCH main",
          "DROP BRANCH etl",
          "ALTER TABLE t RENAME TO u",
          "ALTER TABLE u RENAME TO t");
      for (int i = 0; i < inserts; i++, rows++) {
        run("INSERT INTO t VALUES (1)");
      }
      run("FLUSH t");
      run("INSERT INTO t VALUES (0)", "INSERT INTO t VALUES (0)");
      meddler.advance(Duration.ofDays(30));
      run("VACUUM t RETAIN '0 seconds'", "VACUUM");
      assertThat(sql.value("SELECT sum(n) FROM t")).isEqualTo("" + rows);
      counts.add(rowCounts(HISTORY));
    }
    assertThat(counts.get(2))
        .containsEntry("tails", 2L)
        .containsEntry("names", 2L)
        .containsEntry("pins", 0L);
    assertThat(counts.get(2).values()).allMatch(count -> count < 10);
    reopen();
    assertThat(sql.value("SELECT sum(n) FROM t")).isEqualTo("" + rows);
    assertSound();
  }

  @Test
  void aTagAndARestoreKeepTheirTails() {
    run(
        "CREATE TABLE t (n int) WITH (tail_rows = 100)",
        "INSERT INTO t VALUES (1)",
        "INSERT INTO t VALUES (2)",
        "DELETE FROM t WHERE n = 1",
        "CREATE TAG kept",
        "INSERT INTO t VALUES (3)");
    run("FLUSH t");
    run(
        "INSERT INTO t VALUES (4)",
        EXPIRE_ALL,
        "RESTORE TABLE t TO VERSION 'kept'",
        "INSERT INTO t VALUES (5)",
        "DROP TAG kept",
        EXPIRE_ALL);
    reopen();
    assertThat(sql.rows("SELECT n FROM t")).containsExactlyInAnyOrder("2", "5");
    assertSound();

    catalog(
        db -> db.update("DELETE FROM tails WHERE commit_id = (SELECT min(commit_id) FROM tails)"));
    assertThat(lake.check().problems()).singleElement().asString().contains("table \"t\"", "tail");
  }

  @Test
  void aRunThatDiesAtAnyStepIsFinishedByTheNext() {
    Runnable death =
        () -> {
          throw new TarnException(ErrorCode.INTERNAL, "died");
        };
    run("CREATE TABLE t AS SELECT 0 AS n");
    for (String method : List.of("begin", "delete")) {
      for (int step = 1; ; step++) {
        run("UPDATE t SET n = " + step);
        meddler.before(method, step, death);
        Throwable failure = catchThrowable(() -> run(EXPIRE_ALL));
        if (!meddler.hasActed()) {
          assertThat(failure).isNull();
          assertThat(step).isGreaterThan(3);
          break;
        }
        assertThat(failure).hasMessage("died");
        assertSound();
        run(EXPIRE_ALL);
        assertThat(sql.rows("SELECT n FROM t")).containsExactly("" + step);
        assertThat(stored()).as("after %s %d", method, step).isEqualTo(needed("t", "main"));
        assertThat(rowCounts("documents"))
            .containsValue(stored().stream().filter(file -> file.contains("/metadata/")).count());
      }
    }
  }

  @Test
  void storageShowsWhatHoldsEachFile() {
    run(
        "CREATE TABLE t AS SELECT 1 AS n",
        "CREATE TAG kept",
        "CREATE OR REPLACE TABLE t AS SELECT 2 AS n");
    TestSession reader = session(lake);
    reader.run("BEGIN; SELECT * FROM t");
    run(
        "CREATE OR REPLACE TABLE t AS SELECT 3 AS n",
        EXPIRE_ALL,
        "CREATE OR REPLACE TABLE t WITH (tail_rows = 9) AS SELECT 4 AS n");
    run("FLUSH t");
    run(
        "CREATE BRANCH side",
        "USE BRANCH side",
        "INSERT INTO t SELECT * FROM generate_series(1, 100)",
        "USE BRANCH main",
        "INSERT INTO t VALUES (5), (6)",
        "CREATE TABLE gone AS SELECT 1 AS n",
        "DROP TABLE gone");
    // The branch holds its own file, and that of the replaced snapshot which its fork still serves.
    assertThat(
            sql.rows(
                "SELECT table_name, dropped, held_by, holder, files, tail_rows FROM sys.storage"))
        .containsExactlyInAnyOrder(
            "t|f|current|NULL|1|2",
            "t|f|tag|kept|1|0",
            "t|f|branch|side|2|0",
            "t|f|history|NULL|0|0",
            "t|f|reader|NULL|1|0",
            "gone|t|history|NULL|1|0");
    long bytes =
        stored().stream().mapToLong(file -> storage().find(file).orElseThrow().bytes()).sum();
    assertThat(
            sql.value(
                "SELECT sum(files + metadata_files), sum(size_bytes + metadata_bytes) FROM sys.storage"))
        .isEqualTo(stored().size() + "|" + bytes);
  }
}
