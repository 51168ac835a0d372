package dev.tarn.pipeline.recovery;

import static dev.tarn.pipeline.recovery.Disaster.copy;
import static dev.tarn.pipeline.recovery.Disaster.files;
import static dev.tarn.pipeline.recovery.Disaster.loseMetadata;
import static dev.tarn.pipeline.recovery.Disaster.restore;
import static dev.tarn.pipeline.recovery.Disaster.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.catalog.BranchId;
import dev.tarn.catalog.Entry;
import dev.tarn.engine.LakeOptions;
import dev.tarn.engine.context.Name;
import dev.tarn.engine.recovery.RestoreOptions.Leave;
import dev.tarn.pipeline.TestLake;
import dev.tarn.table.Job;
import dev.tarn.table.Table;
import dev.tarn.table.storage.Storage;
import dev.tarn.table.storage.StorageOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AdoptionTest {
  @TempDir Path folder;

  private LakeOptions options() {
    return LakeOptions.in(folder.resolve("lake"));
  }

  private TestLake after(String script) throws IOException {
    try (TestLake lake = new TestLake(options())) {
      run(lake, script);
    }
    loseMetadata(folder.resolve("lake"));
    restore(options());
    return new TestLake(options());
  }

  private static List<String> outcomes(TestLake lake, String sql) {
    return lake.rows(sql).stream()
        .map(row -> String.join(" ", List.of(row.split("\\|", -1)).subList(0, 3)))
        .toList();
  }

  @Test
  void newerFilesOfMainAreAdoptedOnceAndUnderTheBackupsRules() throws Exception {
    try (TestLake lake =
        after(
"""
CREATE TABLE flushed (n int); INSERT INTO flushed VALUES (1); CREATE TABLE beneath (n int); INSERT INTO beneath VALUES (-1);
CREATE TABLE still AS SELECT 1 AS n; CREATE USER ana; GRANT SELECT ON flushed TO ana; CREATE POLICY p ON flushed USING (n > 1);
CREATE DYNAMIC TABLE d TARGET_LAG DOWNSTREAM AS SELECT n FROM beneath; BACKUP;
INSERT INTO flushed VALUES (2); FLUSH flushed; ALTER TABLE flushed ADD COLUMN more text; INSERT INTO flushed VALUES (3);
INSERT INTO beneath SELECT n FROM range(5000) r(n); REFRESH DYNAMIC TABLE d;
CREATE SCHEMA "new one"; CREATE TABLE "new one".t AS SELECT n FROM range(5000) r(n);
CREATE BRANCH side; USE BRANCH side; INSERT INTO still SELECT n FROM range(5000) r(n); CREATE TABLE unmerged AS SELECT 1 AS n
""")) {
      assertThat(outcomes(lake, "ADOPT TABLES DRY RUN"))
          .containsExactly(
              "new one t would be adopted",
              "public beneath would be adopted",
              "public d left",
              "public flushed would be adopted");
      assertThat(lake.rows("SELECT * FROM flushed")).containsExactly("1");

      lake.run("ADOPT TABLES");

      assertThat(lake.rows("SELECT n, more IS NULL FROM flushed ORDER BY 1"))
          .containsExactly("1|t", "2|t");
      assertThat(lake.run("ana", "SELECT n FROM flushed").rows()).containsExactly("2");
      assertThat(lake.value("SELECT count(*), min(n) FROM beneath")).isEqualTo("5001|-1");
      assertThat(lake.value("SELECT count(*) FROM \"new one\".t")).isEqualTo("5000");
      assertThat(outcomes(lake, "ADOPT TABLES")).containsExactly("public d left");
      run(
          lake,
          "ALTER SYSTEM RESUME; REFRESH DYNAMIC TABLE d; DELETE FROM \"new one\".t WHERE n > 9; OPTIMIZE beneath; VACUUM RETAIN '0 seconds'");
      assertThat(lake.value("SELECT count(*) FROM d")).isEqualTo("5001");
      assertThat(lake.lake().check().problems()).isEmpty();
      assertThatThrownBy(() -> lake.run("ADOPT TABLES")).hasMessageContaining("nothing to adopt");
    }
  }

  @Test
  void whatWasWrittenSinceTheRestoreIsGivenUpOnlyByName() throws Exception {
    try (TestLake lake =
        after("CREATE TABLE t (n int) WITH (tail_rows = 0); BACKUP; INSERT INTO t VALUES (1)")) {
      lake.run("INSERT INTO t VALUES (2)");
      assertThat(outcomes(lake, "ADOPT TABLES")).containsExactly("public t left");
      assertThatThrownBy(() -> lake.run("ADOPT TABLES other"))
          .hasMessageContaining("no newer metadata");
      lake.run("ADOPT TABLES t");
      assertThat(lake.rows("SELECT n FROM t")).containsExactly("1");
    }
  }

  @Test
  void whatOnlyAnOwnerOrASuperuserCouldHaveWrittenIsAdoptedOnlyByName() throws Exception {
    Path outside = Files.createDirectory(folder.resolve("outside"));
    try (TestLake lake =
        after(
            "CREATE TABLE t (n int); BACKUP; ALTER TABLE t ALTER n SET DEFAULT 1 + 1; COPY (SELECT 1 AS n) TO '"
                + outside
                + "/a.parquet'; IMPORT TABLE i FROM '"
                + outside
                + "'")) {
      assertThat(lake.rows("ADOPT TABLES"))
          .satisfiesExactly(
              i -> assertThat(i).contains("|left|", "a.parquet outside its folder"),
              t -> assertThat(t).contains("|left|", "tarn.default"));
      run(lake, "ADOPT TABLES t, i; INSERT INTO t DEFAULT VALUES");
      assertThat(lake.value("SELECT * FROM t, i")).isEqualTo("2|1");
    }
  }

  @Test
  void aTableWhoseNewerFilesAreIncompleteIsLeft() throws Exception {
    try (TestLake lake =
        after("CREATE TABLE t (n int) WITH (tail_rows = 0); BACKUP; INSERT INTO t VALUES (1)")) {
      Files.delete(files(folder, ".parquet").get(0));
      assertThat(lake.value("ADOPT TABLES")).contains("|left|", ".parquet is missing");
    }
  }

  @Test
  void aTableThatWasExportedAfterTheBackupKeepsItsFiles() throws Exception {
    try (TestLake lake =
        after("CREATE TABLE t AS SELECT n FROM range(5000) r(n); BACKUP; EXPORT TABLE t")) {
      run(
          lake,
          "DROP TABLE t; ALTER SYSTEM RESUME; BACKUP; ALTER SYSTEM SET backups_kept = 1; VACUUM RETAIN '0 seconds'");
      assertThat(files(folder, ".parquet")).hasSize(1);
    }
  }

  @Test
  void withoutABackupTheTablesAreRebuiltAlsoInAnotherPlace() throws Exception {
    try (TestLake lake = new TestLake(options())) {
      run(
          lake,
"""
CREATE SCHEMA s; CREATE TABLE s.t AS SELECT 1 AS gone; DROP TABLE s.t;
CREATE TABLE s.t (id int PRIMARY KEY, code varchar(3)) PARTITIONED BY (code); INSERT INTO s.t SELECT n, 'c' || n % 2 FROM range(5000) r(n);
CREATE BRANCH side; USE BRANCH side; DELETE FROM s.t WHERE id >= 3000; CREATE TABLE merged AS SELECT n FROM range(5000) r(n); USE BRANCH main;
MERGE BRANCH side INTO main; PURGE FROM merged WHERE n < 1000; INSERT INTO s.t VALUES (-1, 'new')
""");
    }
    copy(folder.resolve("lake/warehouse"), folder.resolve("moved/warehouse"));
    Storage.discardFolder(folder.resolve("lake"));
    LakeOptions moved = LakeOptions.in(folder.resolve("moved"));

    assertThat(restore(moved).newer())
        .extracting(line -> line.schema() + "." + line.table())
        .containsExactly("public.merged", "s.t", "s.t_2");

    try (TestLake lake = new TestLake(moved)) {
      assertThat(lake.value("SELECT count(*), min(id) FROM s.t")).isEqualTo("3000|0");
      assertThat(lake.value("SELECT count(*) FROM merged")).isEqualTo("4000");
      assertThatThrownBy(() -> lake.run("INSERT INTO s.t VALUES (-2, 'long')"))
          .hasMessageContaining("too long");
      run(lake, "ALTER SYSTEM RESUME; OPTIMIZE s.t; VACUUM RETAIN '0 seconds'");
      assertThat(lake.value("SELECT count(*) FROM s.t")).isEqualTo("3000");
      assertThat(lake.lake().check().problems()).isEmpty();
    }
  }

  private static final String KEYED =
      "CREATE TABLE t (id int PRIMARY KEY, v int); INSERT INTO t SELECT n, 0 FROM range(5000) r(n);";

  @ParameterizedTest
  @ValueSource(
      strings = {
        "UPDATE t SET v = 1",
        "TRUNCATE t",
        "RESTORE TABLE t TO VERSION 'earlier'",
        "UPDATE t SET v = 1; INSERT INTO t SELECT n, 0 FROM range(5000, 9000) r(n)"
      })
  void aFileThatDoesNotFitTheBackupsTailIsTakenOnlyByName(String later) throws Exception {
    try (TestLake lake =
        after(
            KEYED
                + "INSERT INTO t VALUES (-1, 0); CREATE TAG earlier; INSERT INTO t VALUES (-2, 0); BACKUP;"
                + later)) {
      assertThat(lake.value("ADOPT TABLES")).contains("|left|", "twice");
      assertThat(lake.value("SELECT count(*), count(DISTINCT id), sum(v) FROM t"))
          .isEqualTo("5002|5002|0");
      assertThat(lake.value("ADOPT TABLES t")).contains("|adopted|", "twice");
    }
  }

  @Test
  void aCompactionBeneathTheBackupsTailBringsNoDeletedRowBack() throws Exception {
    try (TestLake lake = new TestLake(options())) {
      run(lake, KEYED + "DELETE FROM t WHERE id = 7; BACKUP");
      assertThat(
              lake.<Boolean>perform(
                  context -> {
                    Table table =
                        context
                            .transaction()
                            .table(
                                context
                                    .names()
                                    .require(new Name(List.of("t"), 0), Entry.Kind.TABLE));
                    return context
                        .lake()
                        .warehouse()
                        .rewriter()
                        .rewrite(
                            new BranchId(1),
                            table,
                            table.liveFiles(),
                            false,
                            Job.of("Compact", context.cancellation()))
                        .isPresent();
                  }))
          .isTrue();
    }
    restore(options(), Leave.REPLACE);
    try (TestLake lake = new TestLake(options())) {
      lake.run("ADOPT TABLES");
      assertThat(lake.rows("SELECT id FROM t WHERE id = 7")).isEmpty();
    }
  }

  @Test
  void theBackupsTailStaysOverFilesThatWereOnlyAdded() throws Exception {
    try (TestLake lake =
        after(
            KEYED
                + "UPDATE t SET v = 1 WHERE id = 7; BACKUP; INSERT INTO t SELECT n, 0 FROM range(5000, 9000) r(n)")) {
      assertThat(lake.value("ADOPT TABLES")).contains("|adopted|").doesNotContain("twice");
      assertThat(lake.value("SELECT count(*), sum(v) FROM t")).isEqualTo("9000|1");
    }
  }

  @Test
  void aCopyOfTheDatabaseThatTakesOverSparesWhatTheOriginalHasExported() throws Exception {
    try (TestLake lake = new TestLake(options())) {
      lake.run("CREATE TABLE t AS SELECT n FROM range(5000) r(n)");
    }
    Files.copy(
        folder.resolve("lake/metadata.db"),
        Files.createDirectory(folder.resolve("copy")).resolve("metadata.db"));
    try (TestLake lake = new TestLake(options())) {
      lake.run("EXPORT TABLE t");
    }
    try (TestLake copy =
        new TestLake(
            LakeOptions.in(folder.resolve("copy"))
                .withWarehouse(
                    folder.resolve("lake/warehouse").toString(), StorageOptions.DEFAULT))) {
      run(copy, "DROP TABLE t; ALTER SYSTEM RESUME; VACUUM RETAIN '0 seconds'");
    }
    assertThat(files(folder, ".parquet")).hasSize(1);
  }
}
