package dev.tarn.pipeline.recovery;

import static dev.tarn.pipeline.recovery.Disaster.contents;
import static dev.tarn.pipeline.recovery.Disaster.files;
import static dev.tarn.pipeline.recovery.Disaster.loseMetadata;
import static dev.tarn.pipeline.recovery.Disaster.restore;
import static dev.tarn.pipeline.recovery.Disaster.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.common.TarnException;
import dev.tarn.engine.Lake;
import dev.tarn.engine.LakeOptions;
import dev.tarn.engine.recovery.AdoptTables;
import dev.tarn.engine.recovery.RestoreOptions.Leave;
import dev.tarn.engine.recovery.RestoreReport;
import dev.tarn.pipeline.TestLake;
import dev.tarn.table.storage.StorageOptions;
import dev.tarn.testing.Minio;
import dev.tarn.testing.Postgres;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RestoreTest {
  private static final String LAKE =
"""
CREATE TABLE t (id int PRIMARY KEY, note text) WITH (auto_maintenance = false);
INSERT INTO t SELECT n, 'row ' || n FROM range(3000) r(n); INSERT INTO t SELECT n, '' FROM range(3000, 6000) r(n);
DELETE FROM t WHERE id % 2 = 0; CREATE TAG launch;
CREATE TABLE v3 (id int, at timestamptz) WITH (format_version = 3); INSERT INTO v3 VALUES (1, '2026-01-01'); FLUSH v3; UPDATE v3 SET id = 2;
CREATE VIEW v AS SELECT count(*) AS n FROM t;
CREATE BRANCH side; USE BRANCH side; INSERT INTO t SELECT n, 'side' FROM range(10000, 12000) r(n); UPDATE t SET note = 'Grüße' WHERE id = 1; USE BRANCH main;
INSERT INTO t VALUES (7001, 'in the tail');
CREATE USER ana; GRANT SELECT ON t TO ana; CREATE POLICY few ON t USING (id < 6); CREATE MASK m ON t (note) USING (mask_hash(note))
""";

  @TempDir Path folder;

  private LakeOptions options() {
    return LakeOptions.in(folder.resolve("lake"));
  }

  private static String digest(TestLake lake, String table, String version) {
    try {
      return lake.value(
          "SELECT count(*), md5(string_agg(x::text, ',' ORDER BY x::text)) FROM (SELECT * FROM "
              + table
              + " AT (VERSION => "
              + version
              + ")) x");
    } catch (TarnException failure) {
      return failure.code().name();
    }
  }

  private static List<String> present(TestLake lake) {
    return Stream.of(
            Stream.of("'main'", "'side'", "'launch'")
                .flatMap(ref -> Stream.of("t", "v3", "v").map(table -> digest(lake, table, ref))),
            lake.run("ana", "SELECT * FROM t ORDER BY 1").rows().stream())
        .flatMap(rows -> rows)
        .toList();
  }

  private static List<String> past(TestLake lake) {
    return lake.rows("SELECT commit_id FROM sys.commits ORDER BY 1").stream()
        .flatMap(
            commit ->
                Stream.of("t", "v3", "v")
                    .map(table -> commit + " " + table + " " + digest(lake, table, commit)))
        .toList();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theLakeIsAsOfTheBackupThoughCompactionAndVacuumHaveRunSince(boolean inBucket)
      throws Exception {
    Minio minio = Minio.shared();
    LakeOptions options =
        inBucket
            ? options()
                .withWarehouse(
                    "s3://" + minio.newBucket() + "/lake", StorageOptions.of(minio.properties()))
            : options();
    List<String> before;
    String commit;
    try (TestLake lake = new TestLake(options)) {
      run(lake, LAKE);
      before = present(lake);
      commit = lake.value("BACKUP").split("\\|", -1)[1];
      run(
          lake,
          "DELETE FROM t WHERE id < 2000; OPTIMIZE t; DROP BRANCH side; DROP TAG launch; DROP TABLE v3; DROP POLICY few ON t; VACUUM RETAIN '0 seconds'");
    }
    loseMetadata(folder.resolve("lake"));
    assertThatThrownBy(() -> Lake.open(options))
        .isInstanceOfSatisfying(
            TarnException.class,
            refusal -> assertThat(refusal.hint().orElseThrow()).contains("tarn restore"));

    RestoreReport report = restore(options);

    assertThat(report.backup().orElseThrow().commit()).hasToString(commit);
    assertThat(report.newer()).extracting(AdoptTables.Line::table).containsExactly("t");
    try (TestLake lake = new TestLake(options)) {
      assertThat(present(lake)).isEqualTo(before);
      assertThat(lake.lake().check().problems()).isEmpty();
      assertThat(past(lake))
          .noneMatch(line -> line.contains("MISSING"))
          .anyMatch(line -> line.contains("EXPIRED"));
      assertThatThrownBy(() -> lake.run("VACUUM")).hasMessageContaining("suspended");
      run(
          lake,
          "ALTER SYSTEM RESUME; INSERT INTO t VALUES (-1, 'on'); OPTIMIZE t; VACUUM RETAIN '0 seconds'");
      assertThat(lake.lake().check().problems()).isEmpty();
      assertThat(lake.rows("SELECT * FROM sys.suspensions")).isEmpty();
    }
  }

  @Test
  void aLakeMovesToPostgresAndBackWithEveryRetainedCommit() throws Exception {
    List<String> before;
    try (TestLake lake = new TestLake(options())) {
      run(lake, LAKE + "; OPTIMIZE t; MERGE BRANCH side INTO main; BACKUP");
      before = Stream.concat(past(lake).stream(), present(lake).stream()).toList();
    }
    assertThat(before).hasSizeGreaterThan(40).noneMatch(line -> line.contains("EXPIRED"));
    try (Postgres postgres = Postgres.start()) {
      LakeOptions cluster = options().withMetadata(postgres.newDatabase());
      assertThat(restore(cluster).newer()).isEmpty();
      try (TestLake lake = new TestLake(cluster)) {
        assertThat(Stream.concat(past(lake).stream(), present(lake).stream())).isEqualTo(before);
        assertThatThrownBy(() -> restore(cluster)).hasMessageContaining("holds the lake already");
        assertThatThrownBy(() -> restore(cluster, Leave.REPLACE))
            .hasMessageContaining("a node has the lake");
        run(
            lake,
            "ALTER SYSTEM RESUME; INSERT INTO t VALUES (-1, 'in PostgreSQL'); BACKUP; INSERT INTO t VALUES (-2, 'given up')");
      }
      assertThatThrownBy(() -> Lake.open(options()))
          .hasMessageContaining("has taken over the warehouse");
      for (LakeOptions target : List.of(cluster, options())) {
        restore(target, Leave.REPLACE);
        try (TestLake lake = new TestLake(target)) {
          assertThat(lake.rows("SELECT note FROM t WHERE id < 0")).containsExactly("in PostgreSQL");
          assertThat(lake.lake().check().problems()).isEmpty();
        }
      }
    }
  }

  private static boolean inflatesTo(byte[] file, byte[] content) {
    try (GZIPInputStream in = new GZIPInputStream(new ByteArrayInputStream(file))) {
      return Arrays.equals(in.readAllBytes(), content);
    } catch (IOException damaged) {
      return false;
    }
  }

  @Test
  void aBadBackupIsRefusedWithItsCauseBeforeAnythingChanges() throws Exception {
    Path good = folder.resolve("good");
    Path foreign = folder.resolve("foreign");
    try (TestLake lake = new TestLake(options());
        TestLake other = new TestLake(LakeOptions.in(folder.resolve("other")))) {
      run(lake, LAKE);
      lake.lake().backUp(Optional.of(good), Duration.ofDays(1));
      other.lake().backUp(Optional.of(foreign), Duration.ofDays(1));
      assertThatThrownBy(() -> restore(options(), good, Leave.REPLACE))
          .hasMessageContaining("another process has the lake");
    }
    byte[] bytes = Files.readAllBytes(good);
    Map<Path, String> before = contents(folder.resolve("lake"));
    Path bad = folder.resolve("bad");
    byte[] plain = new GZIPInputStream(new ByteArrayInputStream(bytes)).readAllBytes();
    for (int place = 0;
        place < bytes.length;
        place += place < 64 || place > bytes.length - 64 ? 1 : 53) {
      Files.write(bad, Arrays.copyOf(bytes, place));
      assertThatThrownBy(() -> restore(options(), bad, Leave.REPLACE))
          .hasMessageContaining("damaged");
      byte[] changed = bytes.clone();
      changed[place] ^= (byte) 0xff;
      // A change in gzip's own header, or to a reference to equal bytes, leaves the content whole.
      if (!inflatesTo(changed, plain)) {
        Files.write(bad, changed);
        assertThatThrownBy(() -> restore(options(), bad, Leave.REPLACE))
            .hasMessageContaining("damaged");
      }
    }
    plain["Tarn backup\n".length() + 3] = 99;
    try (OutputStream newer = new GZIPOutputStream(Files.newOutputStream(bad))) {
      newer.write(plain);
    }
    assertThatThrownBy(() -> restore(options(), bad, Leave.REPLACE))
        .hasMessageContaining("format version 99");
    assertThatThrownBy(() -> restore(options(), foreign, Leave.REPLACE))
        .hasMessageContaining("is of lake");
    assertThatThrownBy(() -> restore(options(), folder.resolve("none"), Leave.REPLACE))
        .hasMessageContaining("there is no backup at");
    assertThatThrownBy(() -> restore(options(), good))
        .hasMessageContaining("holds the lake already");
    Path key =
        Files.writeString(folder.resolve("key"), Base64.getEncoder().encodeToString(new byte[32]));
    assertThatThrownBy(
            () -> restore(options().withMasterKeyFile(Optional.of(key)), good, Leave.REPLACE))
        .hasMessageContaining("is not the backup's");
    assertThatThrownBy(() -> restore(LakeOptions.in(folder.resolve("nowhere")), good))
        .hasMessageContaining("there is no warehouse");
    assertThatThrownBy(
            () ->
                restore(
                    LakeOptions.in(folder.resolve("other"))
                        .withWarehouse(
                            folder.resolve("lake/warehouse").toString(), StorageOptions.DEFAULT),
                    good,
                    Leave.REPLACE,
                    Leave.FORGET_KEY))
        .hasMessageContaining("holds another lake");

    assertThat(contents(folder.resolve("lake"))).isEqualTo(before);
    assertThat(folder.resolve("nowhere")).doesNotExist();
  }

  @Test
  void aDamagedDatabaseIsSetAsideAndALostKeyCanBeForgotten() throws Exception {
    try (TestLake lake = new TestLake(options())) {
      run(lake, LAKE + "; CREATE SECRET s AS 'old'; BACKUP");
    }
    Files.writeString(folder.resolve("lake/metadata.db"), "no database".repeat(1000));
    Files.delete(folder.resolve("lake/master.key"));
    assertThatThrownBy(() -> restore(options(), Leave.REPLACE))
        .hasMessageContaining("master.key is missing");
    assertThatThrownBy(() -> restore(options(), Leave.FORGET_KEY)).hasMessageContaining("damaged");

    assertThat(restore(options(), Leave.REPLACE, Leave.FORGET_KEY).replaced().orElseThrow())
        .content()
        .startsWith("no database");
    try (TestLake lake = new TestLake(options())) {
      assertThat(lake.run("ana", "SELECT note FROM t").rows())
          .hasSize(3)
          .noneMatch(note -> note.startsWith("row"));
      lake.run("CREATE OR REPLACE SECRET s AS 'new'");
    }
  }

  @Test
  void pipelinesWaitUntilTheyAreResumed() throws Exception {
    try (TestLake lake = new TestLake(options())) {
      run(
          lake,
          "CREATE TABLE t (n int); CREATE TABLE counts (seen bigint); CREATE TASK k AS INSERT INTO counts SELECT count(*) FROM t; EXECUTE TASK k; BACKUP");
    }
    restore(options(), Leave.REPLACE);
    try (TestLake lake = new TestLake(options())) {
      lake.start();
      assertThat(lake.rows("SELECT work FROM sys.suspensions ORDER BY 1"))
          .containsExactly("cleanup", "pipelines");
      assertThat(lake.rows("SELECT * FROM sys.task_runs")).isEmpty();
      lake.run("INSERT INTO t SELECT 0 FROM range(100000)");
      lake.run("ALTER SYSTEM RESUME PIPELINES");
      lake.await("SELECT seen FROM counts", "100000");
      assertThat(lake.rows("SELECT work FROM sys.suspensions")).containsExactly("cleanup");
      assertThat(files(folder, ".tarn-backup")).hasSize(1);
    }
  }

  @Test
  void anEarlierBackupInAFileKeepsItsFilesThroughARestore() throws Exception {
    Path kept = folder.resolve("kept");
    try (TestLake lake = new TestLake(options())) {
      lake.run("CREATE TABLE gone AS SELECT n FROM range(5000) r(n)");
      String ended =
          lake.lake().backUp(Optional.of(folder.resolve("ended")), Duration.ofDays(30)).id();
      run(lake, "DROP TABLE gone; CREATE TABLE t AS SELECT n FROM range(5000) r(n)");
      lake.lake().backUp(Optional.of(kept), Duration.ofDays(30));
      run(lake, "DROP TABLE t; BACKUP; DROP BACKUP '" + ended + "'; VACUUM RETAIN '0 seconds'");
    }
    restore(options(), Leave.REPLACE);
    try (TestLake lake = new TestLake(options())) {
      run(lake, "ALTER SYSTEM RESUME; VACUUM RETAIN '0 seconds'");
      assertThat(lake.rows("SELECT location FROM sys.backups"))
          .contains(kept.toString())
          .noneMatch(place -> place.endsWith("ended"));
      assertThat(lake.lake().check().problems()).isEmpty();
    }
    restore(options(), kept, Leave.REPLACE);
    try (TestLake lake = new TestLake(options())) {
      assertThat(lake.value("SELECT count(n) FROM t WHERE n % 2 = 0")).isEqualTo("2500");
      assertThat(lake.lake().check().problems()).isEmpty();
    }
  }

  @Test
  void aLakeIsReplacedByItsBareTablesOnlyIfThatIsAskedFor() {
    try (TestLake lake = new TestLake(options())) {
      run(lake, "CREATE TABLE t (n int); INSERT INTO t VALUES (1)");
    }
    assertThatThrownBy(() -> restore(options(), Leave.REPLACE))
        .hasMessageContaining("has no backup");
    try (TestLake lake = new TestLake(options())) {
      assertThat(lake.rows("SELECT n FROM t")).containsExactly("1");
    }
    assertThat(restore(options(), Leave.REPLACE, Leave.WITHOUT_BACKUP).newer()).hasSize(1);
  }
}
