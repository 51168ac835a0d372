package dev.tarn.pipeline.recovery;

import static dev.tarn.pipeline.recovery.Disaster.contents;
import static dev.tarn.pipeline.recovery.Disaster.copy;
import static dev.tarn.pipeline.recovery.Disaster.files;
import static dev.tarn.pipeline.recovery.Disaster.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.engine.LakeOptions;
import dev.tarn.pipeline.TestLake;
import dev.tarn.table.storage.Storage;
import dev.tarn.table.storage.StorageOptions;
import dev.tarn.table.upkeep.Upkeep;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CheckTest {
  @TempDir Path folder;

  private TestLake open(String name) {
    return new TestLake(LakeOptions.in(folder.resolve(name)));
  }

  @Test
  void aLostFileNamesItsCommitsAndARemedyThatWorks() throws Exception {
    try (TestLake lake = open("lake")) {
      run(lake, "CREATE TABLE t WITH (tail_rows = 0) AS SELECT 1 AS n");
      Path first = files(folder, ".parquet").get(0);
      run(lake, "INSERT INTO t VALUES (2); INSERT INTO t VALUES (3)");
      Path second =
          Path.of(
              Storage.nameOf(
                  lake.value(
                      "SELECT path FROM sys.files WHERE path NOT LIKE '%"
                          + first.getFileName()
                          + "'  LIMIT 1")));
      run(lake, "DELETE FROM t WHERE n = 1");
      Files.write(first, new byte[10]);
      Files.delete(second);

      assertThat(lake.lake().check().findings())
          .satisfiesExactlyInAnyOrder(
              past -> {
                assertThat(past.problem()).contains(first.toString());
                assertThat(past.affected())
                    .contains("It is needed by table \"t\" on main from commit 2 to 4.");
                assertThat(past.remedy()).contains("VACUUM t RETAIN");
              },
              present -> {
                assertThat(present.affected().orElseThrow()).endsWith(" on.");
                assertThat(lake.run(present.remedy().replaceAll(".*(REPAIR .*)\\.$", "$1")).tag())
                    .isEqualTo("REPAIR TABLE 1");
              });
      run(lake, "VACUUM t RETAIN '0 seconds'");
      assertThat(lake.value("SELECT count(n) FROM t WHERE n > 1")).isEqualTo("1");
      assertThat(lake.lake().check().problems()).isEmpty();
    }
  }

  @Test
  void metadataFilesAreWrittenAnewFromTheCatalog() throws Exception {
    try (TestLake lake = open("lake")) {
      run(
          lake,
          "CREATE TABLE t AS SELECT n FROM range(5000) r(n); CREATE VIEW v AS SELECT 1 AS one");
      Map<Path, String> whole = contents(folder.resolve("lake/warehouse"));
      for (Path file : files(folder, ".avro")) {
        Files.delete(file);
      }
      for (Path file : files(folder, ".json")) {
        Files.writeString(file, "{");
      }
      assertThat(lake.lake().check().findings())
          .hasSize(4)
          .allMatch(finding -> finding.remedy().contains("--repair"));
      assertThat(lake.lake().check(true).problems()).isEmpty();
      assertThat(contents(folder.resolve("lake/warehouse"))).isEqualTo(whole);
    }
  }

  @Test
  void aDamagedBackupAndInconsistentRowsAreFound() throws Exception {
    try (TestLake lake = open("lake")) {
      run(lake, "CREATE TABLE t (n int); CREATE TABLE u (n int); CREATE TAG launch; BACKUP");
      Path backup = files(folder, ".tarn-backup").get(0);
      Files.write(backup, Arrays.copyOf(Files.readAllBytes(backup), 200));
      try (Connection database =
              DriverManager.getConnection("jdbc:sqlite:" + folder.resolve("lake/metadata.db"));
          Statement sql = database.createStatement()) {
        sql.execute("DELETE FROM pins WHERE kind = 'tag'");
        sql.execute("DELETE FROM entries WHERE name = 'u'");
      }
      assertThat(String.join("\n", lake.lake().check().problems()))
          .contains("ends too early", "\"launch\" has no pin", "the name \"u\"");
    }
  }

  @Test
  void aCopyWorksAndTouchesNoFileOfTheOriginal() throws Exception {
    try (TestLake lake = open("lake")) {
      run(
          lake,
          "CREATE TABLE t AS SELECT n FROM range(5000) r(n); CREATE TASK k AS INSERT INTO t VALUES (1); BACKUP");
    }
    copy(folder.resolve("lake"), folder.resolve("copy"));
    Map<Path, String> original = contents(folder.resolve("lake"));
    try (TestLake copy = open("copy")) {
      assertThat(copy.rows("SELECT work FROM sys.suspensions")).containsExactly("pipelines");
      assertThat(copy.lake().check().misplaced()).isEqualTo(1);
      assertThatThrownBy(() -> copy.run("EXPORT TABLE t")).hasMessageContaining("former place");
      run(copy, "OPTIMIZE t; PURGE FROM t WHERE n < 10; VACUUM RETAIN '0 seconds'");
      assertThat(copy.lake().check().misplaced()).isZero();
      assertThat(copy.lake().check().problems()).isEmpty();
      assertThat(Files.readString(Path.of(Storage.nameOf(copy.value("EXPORT TABLE t")))))
          .doesNotContain(folder.resolve("lake").toString());
    }
    assertThat(contents(folder.resolve("lake"))).isEqualTo(original);
  }

  @Test
  void aCopyThatSharesTheWarehouseDeletesNothingThere() throws Exception {
    String warehouse = folder.resolve("warehouse").toString();
    try (TestLake lake =
        new TestLake(
            LakeOptions.in(folder.resolve("lake"))
                .withWarehouse(warehouse, StorageOptions.DEFAULT))) {
      run(lake, "CREATE TABLE t AS SELECT n FROM range(5000) r(n); BACKUP");
    }
    copy(folder.resolve("lake"), folder.resolve("copy"));
    Map<Path, String> original = contents(Path.of(warehouse));
    try (TestLake copy =
        new TestLake(
            LakeOptions.in(folder.resolve("copy"))
                .withWarehouse(warehouse, StorageOptions.DEFAULT))) {
      copy.run("DROP TABLE t");
      for (String sql :
          List.of("VACUUM RETAIN '0 seconds'", "PURGE FROM t WHERE n = 1", "BACKUP")) {
        assertThatThrownBy(() -> copy.run(sql)).hasMessageContaining("is a copy of");
      }
      new Upkeep(copy.lake().resources().warehouse(), "node").runDue();
    }
    assertThat(contents(Path.of(warehouse))).isEqualTo(original);

    Files.move(folder.resolve("lake"), folder.resolve("moved"));
    try (TestLake moved =
        new TestLake(
            LakeOptions.in(folder.resolve("moved"))
                .withWarehouse(warehouse, StorageOptions.DEFAULT))) {
      assertThat(moved.lake().suspensions()).isEmpty();
    }
  }
}
