package dev.tarn.engine.cleanup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.engine.LakeOptions;
import dev.tarn.table.storage.StorageOptions;
import dev.tarn.testing.LocalFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The contract on SQLite and a folder, and what only folders can do. */
class LocalCleanupTest extends RaceContract {

  @Test
  void aCopyOfALakeCleansItsOwnFilesAndNotTheOriginals() throws IOException {
    run("CREATE TABLE t AS SELECT 1 AS n", "UPDATE t SET n = 2");
    Set<String> original = stored();
    closeAll();
    Path from = options.directory();
    Path copy = from.resolveSibling("copy");
    try (Stream<Path> paths = Files.walk(from)) {
      for (Path path : paths.toList()) {
        Files.copy(path, copy.resolve(from.relativize(path).toString()));
      }
    }
    options = LakeOptions.in(copy).withTailRows(0);
    reopen();
    meddler.advance(Duration.ofDays(30));
    run("INSERT INTO t VALUES (3)", EXPIRE_ALL);
    assertThat(stored()).isEqualTo(needed("t", "main"));
    assertThat(sql.rows("SELECT n FROM t")).containsExactlyInAnyOrder("2", "3");
    assertThat(original).allMatch(file -> Files.exists(LocalFiles.path(file)));
  }

  @Test
  void theCatalogMayLieInTheWarehouseAndThatBehindALink() throws IOException {
    Path directory = Files.createDirectory(folder.resolve("together"));
    Path link = Files.createSymbolicLink(folder.resolve("link"), directory);
    options =
        LakeOptions.in(directory).withWarehouse(link + "/", StorageOptions.DEFAULT).withTailRows(0);
    reopen();
    run("CREATE TABLE t AS SELECT 1 AS n", "UPDATE t SET n = 2");
    meddler.advance(Duration.ofDays(400));
    run(EXPIRE_ALL);
    options = options.withWarehouse("file://" + directory, StorageOptions.DEFAULT);
    reopen();
    run(EXPIRE_ALL);
    assertThat(stored()).filteredOn(file -> file.endsWith(".parquet")).hasSize(1);
    assertThat(sql.rows("SELECT n FROM t")).containsExactly("2");
    assertSound();
  }

  @Test
  void aLinkOutOfATablesFolderIsNotFollowed() throws IOException {
    run("CREATE TABLE t AS SELECT 1 AS n");
    Path table = LocalFiles.path(iceberg("main", "t").location());
    Path outside = Files.createDirectory(folder.resolve("outside"));
    Path precious = Files.writeString(outside.resolve(UUID.randomUUID() + ".parquet"), "mine");
    Files.createSymbolicLink(table.resolve("data/more"), outside);
    Files.createSymbolicLink(table.resolve("data/" + UUID.randomUUID() + ".parquet"), precious);
    run("DROP TABLE t");
    meddler.advance(Duration.ofDays(400));
    run(EXPIRE_ALL);
    assertThat(precious).hasContent("mine");
    assertThat(table.resolve("metadata")).doesNotExist();
  }

  @Test
  void nothingIsDeletedWhileSomethingLiveCannotBeRead() throws IOException {
    run(
        "CREATE USER ana",
        "CREATE TABLE hush AS SELECT 1 AS n",
        "CREATE TABLE t AS SELECT 1 AS n",
        "ALTER TABLE t OWNER TO ana");
    String then = commit();
    run("CREATE OR REPLACE TABLE t AS SELECT 2 AS n");
    String manifest =
        iceberg("main", "hush").currentSnapshot().allManifests(storage()).get(0).path();
    catalog(
        db ->
            db.update(
                "UPDATE documents SET content = ? WHERE location = ?", new byte[] {1}, manifest));
    meddler.advance(Duration.ofDays(400));
    Set<String> files = stored();

    assertFails(sql, EXPIRE_ALL, "XX001", "clean-up has stopped", "\"hush\"");
    run("SET ROLE ana");
    assertFails(sql, "VACUUM t", "XX001", "another table");
    run("RESET ROLE");
    assertThat(stored()).containsAll(files);
    assertThat(sql.rows("SELECT n FROM t AT (VERSION => " + then + ")")).containsExactly("1");

    run("DROP TABLE hush", "VACUUM hush RETAIN '0 seconds'", EXPIRE_ALL);
    assertThat(stored()).isEqualTo(needed("t", "main"));
  }
}
