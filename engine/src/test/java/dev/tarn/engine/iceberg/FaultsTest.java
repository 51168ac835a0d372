package dev.tarn.engine.iceberg;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.engine.TestSession;
import dev.tarn.testing.LocalFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What is left on disk after a failure, and what happens when the disk has lost something. */
class FaultsTest extends IcebergFixture {
  private Set<Path> files(String... suffixes) throws IOException {
    try (Stream<Path> paths = Files.walk(lake.resources().directory().resolve("warehouse"))) {
      return paths
          .filter(Files::isRegularFile)
          .filter(path -> Stream.of(suffixes).anyMatch(path.toString()::endsWith))
          .collect(toSet());
    }
  }

  private void create(int version) {
    run(
        "CREATE TABLE t (id int, n bigint) WITH (format_version = "
            + version
            + ", compression = uncompressed); CREATE TABLE other AS SELECT 1 AS one",
        "INSERT INTO t SELECT i, i * 1000003 FROM generate_series(1, 1000) g(i)",
        "DELETE FROM t WHERE id % 10 = 0");
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void whatIsNotCommittedLeavesNoFile(int version) throws IOException {
    create(version);
    Set<Path> before = files("");
    run(
        "BEGIN",
        "UPDATE t SET n = 0 WHERE id < 5",
        "CREATE TABLE more AS SELECT * FROM t",
        "ROLLBACK");
    run(
        "BEGIN",
        "SAVEPOINT s",
        "INSERT INTO t VALUES (0, 0)",
        "ROLLBACK TO s",
        "CREATE TABLE more AS SELECT * FROM t",
        "DROP TABLE more",
        "COMMIT");
    assertFails(
        "INSERT INTO t VALUES (0, 0); INSERT INTO t SELECT i, 1 / (300000 - i) FROM generate_series(1, 300000) g(i)",
        "22012",
        "zero");
    try (TestSession abandoned = new TestSession(lake)) {
      abandoned.run("BEGIN; INSERT INTO t VALUES (0, 0)");
      assertThat(files("")).hasSize(before.size() + 1);
    }
    assertThat(files("")).isEqualTo(before);
    try (Stream<Path> folders = Files.list(lake.resources().directory().resolve("warehouse"))) {
      assertThat(folders.filter(Files::isDirectory)).hasSize(2);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void aLoserLeavesNoFileOfAnyTable(int version) throws IOException {
    create(version);
    run("INSERT INTO other VALUES (2), (3)");
    try (TestSession loser = new TestSession(lake)) {
      loser.run("BEGIN; SELECT * FROM other");
      run("DELETE FROM t WHERE id = 1");
      Set<Path> before = files("");
      loser.run("UPDATE other SET one = 0 WHERE one = 2; UPDATE t SET n = 0 WHERE id = 1");
      assertThatThrownBy(() -> loser.run("COMMIT")).hasMessageContaining("could not serialize");
      assertThat(files("")).isEqualTo(before);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void aRebaseRewritesNoDataFile(int version) throws IOException {
    create(version);
    try (TestSession late = new TestSession(lake)) {
      late.run("BEGIN; UPDATE t SET n = 0 WHERE id = 2");
      run("UPDATE t SET n = 0 WHERE id = 1", "ALTER TABLE t RENAME n TO m");
      Set<Path> written = files(".parquet");
      late.run("COMMIT");
      assertThat(dataFiles(iceberg("t")))
          .hasSize(3)
          .allMatch(file -> written.contains(LocalFiles.path(file.location())));
    }
    assertThat(sql.rows("SELECT id FROM t WHERE m = 0 ORDER BY id")).containsExactly("1", "2");
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void planningReadsNoMetadataFromStorage(int version) throws IOException {
    create(version);
    run("CREATE VIEW v AS SELECT count(*) FROM t");
    Set<Path> metadata = files(".json", ".avro");
    for (Path file : metadata) {
      Files.delete(file);
    }
    restart();
    run("DELETE FROM t WHERE id = 1");
    assertThat(sql.value("SELECT * FROM v")).isEqualTo("899");
    assertThat(lake.check().problems())
        .hasSameSizeAs(metadata)
        .allMatch(problem -> problem.endsWith("is missing"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"data", "metadata"})
  void aWriteThatTheDiskRefusesChangesNothing(String part) throws IOException {
    create(2);
    Set<Path> before = files("");
    Path blocked = LocalFiles.path(iceberg("t").location()).resolve(part);
    Path aside = Files.move(blocked, folder.resolve("aside"));
    Files.createFile(blocked);
    assertFails(
        "INSERT INTO other VALUES (2); INSERT INTO t VALUES (0, 0)", "58030", blocked.toString());
    Files.delete(blocked);
    Files.move(aside, blocked);
    assertThat(files("")).isEqualTo(before);
    assertThat(sql.value("SELECT (SELECT count(*) FROM t), count(*) FROM other"))
        .isEqualTo("900|1");
  }

  @Test
  void planningReadsNoneOfAnotherEnginesMetadataEither() throws IOException {
    create(2);
    ForeignWriter writer = new ForeignWriter(this, "t");
    writer.append(List.of(writer.row(0, 0L)));
    writer.handOver();
    for (Path file : files(".json", ".avro")) {
      Files.delete(file);
    }
    restart();
    assertThat(sql.value("SELECT count(*) FROM t")).isEqualTo("901");
  }

  enum Harm {
    REMOVED,
    EMPTIED,
    CUT,
    ZEROED_START,
    ZEROED_FOOTER,
    FLIPPED;

    void apply(Path file) throws IOException {
      byte[] bytes = Files.readAllBytes(file);
      switch (this) {
        case REMOVED -> {
          Files.delete(file);
          return;
        }
        case EMPTIED -> bytes = new byte[0];
        case CUT -> bytes = Arrays.copyOf(bytes, 30);
        case ZEROED_START -> Arrays.fill(bytes, 4, 40, (byte) 0);
        case ZEROED_FOOTER -> Arrays.fill(bytes, bytes.length - 150, bytes.length - 12, (byte) 0);
        case FLIPPED -> bytes[file.toString().endsWith(".puffin") ? 60 : bytes.length / 2] ^= 1;
      }
      Files.write(file, bytes);
    }
  }

  @ParameterizedTest
  @CsvSource({"2, data", "2, deletes", "3, deletes"})
  void harmToAFileIsNamedAndSparesOtherTables(int version, String content) throws IOException {
    create(version);
    org.apache.iceberg.FileScanTask task = list(iceberg("t").newScan().planFiles()).get(0);
    Path file =
        LocalFiles.path((content.equals("data") ? task.file() : task.deletes().get(0)).location());
    byte[] intact = Files.readAllBytes(file);
    for (Harm harm : Harm.values()) {
      harm.apply(file);
      restart();
      // A scan reads neither a Puffin file's footer nor checksums of data pages, which DuckDB does
      // not write.
      boolean unseen =
          harm == Harm.FLIPPED
              ? content.equals("data")
              : harm == Harm.ZEROED_FOOTER && version == 3;
      if (!unseen) {
        assertFails(
            "SELECT sum(id), sum(n) FROM t -- " + harm,
            harm == Harm.REMOVED ? "58P01" : "XX001",
            file.toString());
        assertFails(
            "UPDATE t SET n = n + id -- " + harm,
            harm == Harm.REMOVED ? "58P01" : "XX001",
            file.toString());
      }
      assertThat(sql.value("SELECT * FROM other")).isEqualTo("1");
      assertThat(lake.check().problems())
          .as("%s", harm)
          .singleElement()
          .asString()
          .contains("\"t\"", file.toString());
      Files.write(file, intact);
    }
    restart();
    assertThat(sql.value("SELECT count(*) FROM t")).isEqualTo("900");
    assertThat(lake.check().problems()).isEmpty();
  }

  @Test
  void aDamagedCopyOfMetadataIsNamed() throws SQLException {
    create(2);
    org.apache.iceberg.Snapshot snapshot = iceberg("t").currentSnapshot();
    for (String location :
        List.of(
            snapshot.allManifests(new LocalFiles()).get(0).path(),
            snapshot.manifestListLocation(),
            entry("t").version())) {
      try (Connection database =
              DriverManager.getConnection("jdbc:sqlite:" + folder.resolve("lake/metadata.db"));
          PreparedStatement update =
              database.prepareStatement(
                  "UPDATE documents SET content = zeroblob(100) WHERE location = ?")) {
        update.setString(1, location);
        assertThat(update.executeUpdate()).isEqualTo(1);
      }
      restart();
      assertFails("SELECT * FROM t", "XX001", LocalFiles.path(location).toString());
      assertThat(lake.check().problems())
          .anyMatch(problem -> problem.contains(LocalFiles.path(location).toString()));
      assertThat(sql.value("SELECT * FROM other")).isEqualTo("1");
    }
  }

  @Test
  void aCheckSeesDamageThatACacheHides() throws IOException {
    create(2);
    assertThat(sql.value("SELECT count(n) FROM t")).isEqualTo("900");
    for (Path file : files(".parquet", ".avro")) {
      byte[] intact = Files.readAllBytes(file);
      Harm.ZEROED_START.apply(file);
      assertThat(lake.check().problems()).singleElement().asString().contains(file.toString());
      Files.write(file, intact);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"CREATE OR REPLACE TABLE t (id int)", "DROP TABLE t; CREATE TABLE t (id int)"})
  void aTableWithLostFilesCanStartAfresh(String statement) throws IOException {
    create(2);
    for (Path file : files(".parquet")) {
      Files.delete(file);
    }
    restart();
    run(statement, "INSERT INTO t (id) VALUES (1)");
    assertThat(sql.value("SELECT count(*) FROM t")).isEqualTo("1");
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void aMovedLakeWorks(int version) throws IOException {
    create(version);
    closeLake();
    open(Files.move(folder.resolve("lake"), folder.resolve("moved")));
    run("UPDATE t SET n = 0 WHERE id = 1", "DELETE FROM t WHERE id = 2");
    restart();
    assertThat(sql.value("SELECT count(*), min(n) FROM t")).isEqualTo("899|0");
    assertThat(lake.check().problems()).isEmpty();
    assertThat(folder.resolve("lake")).doesNotExist();
  }

  @Test
  void aCopiedLakeLeavesTheOriginalAlone() throws IOException {
    create(2);
    Set<Path> original = files("");
    closeLake();
    try (Stream<Path> paths = Files.walk(folder.resolve("lake"))) {
      for (Path path : paths.toList()) {
        Files.copy(path, folder.resolve("copy").resolve(folder.resolve("lake").relativize(path)));
      }
    }
    open(folder.resolve("copy"));
    run("DELETE FROM t WHERE id < 500", "INSERT INTO other VALUES (2)");
    Path lost =
        files(".parquet").stream()
            .filter(file -> file.toString().contains("/tarn-"))
            .findAny()
            .orElseThrow();
    Files.delete(lost);
    assertThat(lake.check().problems()).singleElement().asString().contains(lost.toString());
    closeLake();
    open(folder.resolve("lake"));
    assertThat(files("")).isEqualTo(original);
    assertThat(sql.value("SELECT count(*) FROM t")).isEqualTo("900");
  }
}
