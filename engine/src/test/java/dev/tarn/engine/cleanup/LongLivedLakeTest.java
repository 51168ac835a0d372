package dev.tarn.engine.cleanup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import dev.tarn.catalog.Database;
import dev.tarn.catalog.backup.LakeSettings;
import dev.tarn.catalog.retention.Timing;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.Lake;
import dev.tarn.engine.LakeOptions;
import dev.tarn.engine.TestSession;
import dev.tarn.table.storage.Storage;
import dev.tarn.table.storage.StorageOptions;
import dev.tarn.testing.LocalFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What happens to a lake in years: copies of its database, restores, and storage that says no. */
class LongLivedLakeTest extends CleanupFixture {
  private Path file(String location) {
    return LocalFiles.path(location);
  }

  private LakeOptions overSharedWarehouse(String directory) throws IOException {
    return LakeOptions.in(folder.resolve(directory))
        .withWarehouse(folder.toRealPath().resolve("shared").toString(), StorageOptions.DEFAULT)
        .withTailRows(0);
  }

  @Test
  void aCopyOfTheDatabaseDeletesNothingThatTheOriginalHasWrittenSince() throws IOException {
    options = overSharedWarehouse("original");
    reopen();
    run("CREATE TABLE t AS SELECT 1 AS n", "VACUUM");
    closeAll();
    Files.copy(
        options.directory().resolve("metadata.db"),
        Files.createDirectory(folder.resolve("copy")).resolve("metadata.db"));
    // A snapshot of a disk keeps its path, and so cannot tell by itself that it is a copy.
    try (Database snapshot = Database.sqlite(folder.toRealPath().resolve("copy/metadata.db"))) {
      LakeSettings.PLACE.set(snapshot.reader(), snapshot.description());
    }
    reopen();
    run("INSERT INTO t VALUES (2)", "VACUUM");
    meddler.advance(Duration.ofDays(4));
    Set<String> files = stored();
    try (Lake copy =
            Lake.open(overSharedWarehouse("copy").withWiring(meddler.wiring(Timing.DEFAULT)));
        TestSession stale = new TestSession(copy)) {
      assertFails(stale, "VACUUM", "55000", "another copy");
      assertFails(stale, "VACUUM t", "55000", "another copy");
      assertThat(stale.rows("VACUUM DRY RUN")).isNotEmpty();
    }
    assertThat(stored()).isEqualTo(files);

    // The copy might as well have come first, so the original waits for the operator too.
    assertFails(sql, "VACUUM", "55000", "another copy");
    Files.delete(file(storage().rootLocation() + "/cleaned-by"));
    run(EXPIRE_ALL, EXPIRE_ALL);
    assertThat(stored()).isEqualTo(needed("t", "main"));
    assertThat(sql.rows("SELECT n FROM t")).containsExactlyInAnyOrder("1", "2");
  }

  @Test
  void aStoreThatIsFullIsStillCleaned() {
    run("CREATE TABLE t AS SELECT 1 AS n", "VACUUM", "DROP TABLE t");
    meddler.before(
        "write",
        1,
        () -> {
          throw new TarnException(ErrorCode.DISK_FULL, "no space");
        });
    run(EXPIRE_ALL, EXPIRE_ALL);
    assertThat(meddler.hasActed()).isTrue();
    assertThat(stored()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "RESTORE TABLE t TO VERSION 'first'",
        "CREATE OR REPLACE TABLE t AS SELECT 3 AS n"
      })
  void replacingATableDoesNotShortenItsRetention(String replacement) {
    run(
        "CREATE TABLE t AS SELECT 1 AS n",
        "CREATE TAG first",
        "ALTER TABLE t SET (retention = '1 year')",
        "UPDATE t SET n = 2");
    String second = commit();
    run(replacement);
    meddler.advance(Duration.ofDays(30));
    run("VACUUM");
    assertThat(sql.rows("SELECT n FROM t AT (VERSION => " + second + ")")).containsExactly("2");

    run("CREATE OR REPLACE TABLE t WITH (retention = '1 day') AS SELECT 4 AS n", "VACUUM");
    assertExpired("SELECT n FROM t AT (VERSION => " + second + ")");
  }

  @Test
  void theChangesOfADroppedTableExpireWithIt() {
    run(
        "CREATE TABLE t AS SELECT 1 AS n",
        "CREATE TAG first",
        "UPDATE t SET n = 2",
        "DROP TABLE t",
        EXPIRE_ALL);
    reopen();
    assertExpired("SELECT * FROM table_changes('t', 'first')");
  }

  @Test
  void aTableThatIsLongGoneCostsNoRequestToStorage() {
    run("CREATE TABLE t AS SELECT 1 AS n", "DROP TABLE t", EXPIRE_ALL);
    // The first read is of the seal.
    meddler.before("read", 2, () -> fail("storage was asked for a file that is gone"));
    run("VACUUM");
    assertThat(sql.rows("SELECT * FROM sys.storage")).isEmpty();
    assertThat(meddler.hasActed()).isFalse();
  }

  @Test
  void aFileThatCannotBeDeletedHoldsBackNoOther() throws IOException {
    run("CREATE TABLE t AS SELECT 1 AS n");
    Path stuck = file(entry("main", "t").version());
    run("UPDATE t SET n = 2", "DROP TABLE t");
    Files.delete(stuck);
    Path obstacle = Files.writeString(Files.createDirectory(stuck).resolve("obstacle"), "");

    assertFails(sql, EXPIRE_ALL, "58030", "has left some files", stuck.toString());
    assertThat(stored()).containsExactly(Storage.location(obstacle));
    Files.delete(obstacle);
    run("VACUUM");
    assertThat(stuck).doesNotExist();
  }

  @Test
  void aListingThatIsRefusedLeavesOnlyOrphans() {
    run("CREATE TABLE t AS SELECT 1 AS n", "DROP TABLE t");
    meddler.before(
        "list",
        1,
        () -> {
          throw new TarnException(ErrorCode.IO_ERROR, "refused");
        });
    assertFails(sql, EXPIRE_ALL, "58030", "has left some files");
    assertThat(stored()).isEmpty();
  }

  @Test
  void aForeignFolderOfTheWarehouseNeedNotBeReadable() throws IOException {
    run("CREATE TABLE t AS SELECT 1 AS n", "DROP TABLE t");
    Path foreign =
        Files.createDirectory(
            file(storage().rootLocation() + "/lost+found"),
            PosixFilePermissions.asFileAttribute(Set.of()));
    run(EXPIRE_ALL);
    Files.delete(foreign);
    assertThat(stored()).isEmpty();
  }
}
