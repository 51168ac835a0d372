package dev.tarn.pipeline.recovery;

import static dev.tarn.pipeline.recovery.Disaster.files;
import static dev.tarn.pipeline.recovery.Disaster.loseMetadata;
import static dev.tarn.pipeline.recovery.Disaster.restore;
import static dev.tarn.pipeline.recovery.Disaster.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.engine.LakeOptions;
import dev.tarn.engine.Wiring;
import dev.tarn.engine.recovery.RestoreOptions.Leave;
import dev.tarn.pipeline.TestLake;
import dev.tarn.table.upkeep.Budget;
import dev.tarn.table.upkeep.Upkeep;
import dev.tarn.table.upkeep.UpkeepService;
import dev.tarn.table.upkeep.Window;
import dev.tarn.testing.Decoded;
import dev.tarn.testing.MovedClock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BackupTest {
  private static final String HELD =
      "SELECT DISTINCT held_by, holder FROM sys.storage WHERE table_name = 't' AND held_by NOT IN ('current', 'history') AND files > 0";

  @TempDir Path folder;
  private final MovedClock clock = new MovedClock(Instant.now());

  private LakeOptions options() {
    return LakeOptions.in(folder.resolve("lake")).withWiring(Wiring.DIRECT.withClock(clock));
  }

  @Test
  void aBackupKeepsItsFilesUntilItIsDropped() throws Exception {
    try (TestLake lake = new TestLake(options())) {
      run(lake, "CREATE TABLE t AS SELECT n FROM range(5000) r(n)");
      List<Path> first = files(folder, ".parquet");
      String commit = lake.value("SELECT current_commit()");
      String id = lake.value("BACKUP").split("\\|", -1)[0];
      run(
          lake,
          "CREATE OR REPLACE TABLE t AS SELECT -n AS n FROM range(5000) r(n); VACUUM RETAIN '0 seconds'");

      assertThat(files(folder, ".parquet")).containsAll(first);
      assertThat(lake.rows(HELD)).containsExactly("backup|" + id);
      assertThatThrownBy(() -> lake.run("SELECT * FROM t AT (VERSION => " + commit + ")"))
          .hasMessageContaining("expired");

      run(lake, "DROP BACKUP '" + id + "'; VACUUM RETAIN '0 seconds'");
      assertThat(files(folder, ".parquet")).hasSize(1).doesNotContainAnyElementsOf(first);
      assertThat(files(folder, ".tarn-backup")).isEmpty();
    }
  }

  @Test
  void aBackupInAFileKeepsThemForItsTimeAndIsThenRefused() throws Exception {
    Path file = folder.resolve("one");
    try (TestLake lake = new TestLake(options())) {
      run(lake, "CREATE TABLE t AS SELECT n FROM range(5000) r(n)");
      lake.lake().backUp(Optional.of(file), Duration.ofDays(2));
      clock.advance(Duration.ofDays(1));
      run(lake, "DROP TABLE t; VACUUM RETAIN '0 seconds'");
      assertThat(files(folder, ".parquet")).hasSize(1);
      clock.advance(Duration.ofDays(2));
      run(lake, "VACUUM RETAIN '0 seconds'");
      assertThat(files(folder, ".parquet")).isEmpty();
    }
    assertThatThrownBy(() -> restore(options(), file, Leave.REPLACE))
        .hasMessageContaining("has expired");
    restore(options(), file, Leave.REPLACE, Leave.EXPIRED);
    try (TestLake lake = new TestLake(options())) {
      assertThat(lake.lake().check().problems())
          .anyMatch(problem -> problem.contains(".parquet is missing"));
    }
  }

  @Test
  void aBackupReplacesNoOtherFile() throws Exception {
    Path notes = Files.writeString(folder.resolve("notes"), "mine");
    try (TestLake lake = new TestLake(options())) {
      assertThatThrownBy(() -> lake.lake().backUp(Optional.of(notes), Duration.ofDays(1)))
          .hasMessageContaining("is not a backup");
      assertThatThrownBy(
              () -> lake.lake().backUp(Optional.of(folder.resolve("no/such")), Duration.ofDays(1)))
          .hasMessageContaining("folder does not exist");
      assertThat(lake.rows("SELECT * FROM sys.backups")).isEmpty();
    }
    assertThat(notes).hasContent("mine");
  }

  @Test
  void theScheduleKeepsABoundedNumberAndSkipsALakeAtRest() throws Exception {
    try (TestLake lake = new TestLake(options())) {
      Upkeep upkeep = new Upkeep(lake.lake().resources().warehouse(), "node");
      Runnable look = upkeep::backUpIfDue;
      run(lake, "CREATE TABLE t (n int); ALTER SYSTEM SET backups_kept = 3");
      look.run();
      assertThat(files(folder, ".tarn-backup")).isEmpty();
      for (int hour = 0; hour < 5; hour++) {
        lake.run("INSERT INTO t VALUES (" + hour + ")");
        clock.advance(Duration.ofMinutes(61));
        look.run();
        look.run();
      }
      List<Path> kept = files(folder, ".tarn-backup");
      assertThat(kept).hasSize(3);
      assertThat(lake.value("SELECT count(*) FROM sys.maintenance WHERE kind = 'backup'"))
          .isEqualTo("5");

      clock.advance(Duration.ofDays(30));
      look.run();
      run(lake, "VACUUM");
      assertThat(files(folder, ".tarn-backup")).containsExactly(kept.get(2));

      run(lake, "ALTER SYSTEM SET backup_interval = 'off'; INSERT INTO t VALUES (9)");
      look.run();
      assertThat(files(folder, ".tarn-backup")).containsExactly(kept.get(2));
    }
  }

  @Test
  void aRunningNodeTakesThemUnasked() throws Exception {
    try (TestLake lake = new TestLake(options());
        UpkeepService unused = lake.lake().startUpkeep(Budget.of(25, Window.ALWAYS))) {
      clock.advance(Duration.ofMinutes(61));
      lake.await("SELECT state, created_by FROM sys.backups", "complete|tarn");
    }
  }

  @Test
  void itHoldsNoSecretAndNoKey() throws Exception {
    try (TestLake lake = new TestLake(options())) {
      run(
          lake,
          "CREATE SECRET s AS 'zq7secret'; CREATE TABLE t (note text); INSERT INTO t VALUES ('zq7row'); BACKUP");
    }
    assertThat(Decoded.text(files(folder, ".tarn-backup").get(0)))
        .contains("zq7row")
        .doesNotContain("zq7secret", Files.readString(folder.resolve("lake/master.key")).strip());
  }

  @Test
  void aPurgeLeavesOneFreshBackupAndTheMarkerInNone() throws Exception {
    Path outside = folder.resolve("outside");
    try (TestLake lake = new TestLake(options())) {
      run(
          lake,
          "CREATE TABLE t (note text); INSERT INTO t VALUES ('zq7marker'), ('filed'); BACKUP; FLUSH t; INSERT INTO t VALUES ('zq7marker'), ('tail'); BACKUP");
      lake.lake().backUp(Optional.of(outside), Duration.ofDays(1));
      assertThat(Decoded.holding("zq7marker", folder.resolve("lake/warehouse/backups"))).hasSize(2);

      assertThat(lake.rows("PURGE VERBOSE FROM t WHERE note = 'zq7marker'"))
          .anyMatch(row -> row.startsWith("backups|replaced|2"))
          .anyMatch(row -> row.startsWith(outside + "|not reached"));
      assertThat(Decoded.holding("zq7marker", folder.resolve("lake"))).isEmpty();
      assertThat(files(folder, ".tarn-backup")).hasSize(1);
    }
    loseMetadata(folder.resolve("lake"));
    assertThatThrownBy(() -> restore(options(), outside)).hasMessageContaining("has expired");
    assertThat(restore(options()).newer()).isEmpty();
    try (TestLake lake = new TestLake(options())) {
      assertThat(lake.rows("SELECT note FROM t ORDER BY 1")).containsExactly("filed", "tail");
      assertThat(lake.rows("SELECT state FROM sys.purges")).containsExactly("finished");
      assertThat(lake.lake().check().problems()).isEmpty();
    }
  }

  @Test
  void aStreamReadsOnFromTheBackupThoughItsChangesWereConsumedAndCleanedUp() throws Exception {
    try (TestLake lake = new TestLake(options())) {
      run(
          lake,
"""
CREATE TABLE t WITH (tail_rows = 0) AS SELECT 1 AS n; CREATE TABLE sink (n int); CREATE STREAM s ON TABLE t;
TRUNCATE t; INSERT INTO t VALUES (2); BACKUP;
INSERT INTO sink SELECT n FROM s; TRUNCATE t; INSERT INTO sink SELECT n FROM s; VACUUM RETAIN '0 seconds'
""");
    }
    loseMetadata(folder.resolve("lake"));
    restore(options());
    try (TestLake lake = new TestLake(options())) {
      assertThat(lake.rows("SELECT n, _change FROM s ORDER BY 1"))
          .containsExactly("1|delete", "2|insert");
      assertThat(lake.lake().check().problems()).isEmpty();
    }
  }
}
