package dev.tarn.pipeline.recovery;

import static dev.tarn.pipeline.recovery.Disaster.contents;
import static dev.tarn.pipeline.recovery.Disaster.files;
import static dev.tarn.pipeline.recovery.Disaster.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.engine.LakeOptions;
import dev.tarn.pipeline.TestLake;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ImportTest {
  @TempDir Path folder;
  private TestLake lake;

  @BeforeEach
  void open() {
    lake = new TestLake(LakeOptions.in(folder.resolve("lake")));
  }

  @AfterEach
  void close() {
    lake.close();
  }

  private void write(String path, String query, String... options) throws Exception {
    Path file = folder.resolve(path);
    Files.createDirectories(file.getParent());
    try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
        Statement sql = duck.createStatement()) {
      sql.execute(
          "COPY ("
              + query
              + ") TO '"
              + file
              + "' (FORMAT parquet"
              + String.join("", options)
              + ")");
    }
  }

  private String from(String path) {
    return " FROM '" + folder.resolve(path) + "'";
  }

  @Test
  void aFolderOfParquetFilesBecomesAPartitionedTable() throws Exception {
    write(
        "events/day=2026-01-01/code=007/a.parquet",
        "SELECT n::int AS id, {'x': n, 'tags': ['a']} AS place, 1.5::decimal(9,2) AS price FROM range(3) r(n)");
    write(
        "events/day=2026-01-02/code=a%2Fb+c/000000_0",
        "SELECT TIMESTAMP_MS '2026-01-02 03:04:05.678' AS at, 5000000000 AS id, {'x': 1::bigint, 'y': map([1], ['one'])} AS place");
    write("events/day=__HIVE_DEFAULT_PARTITION__/code=x/c.parquet", "SELECT 9 AS id");
    Files.writeString(folder.resolve("events/_SUCCESS"), "done");
    Files.writeString(folder.resolve("events/day=2026-01-01/code=007/.a.parquet.crc"), "sum");
    Map<Path, String> source = contents(folder.resolve("events"));

    assertThat(lake.value("IMPORT TABLES" + from("events") + " INTO raw DRY RUN"))
        .startsWith("events|would be imported|0|3|");
    assertThatThrownBy(() -> lake.run("SELECT * FROM raw.events"))
        .hasMessageContaining("does not exist");
    assertThat(lake.value("IMPORT TABLES" + from("events") + " INTO raw"))
        .startsWith("events|imported");
    assertThat(lake.value("IMPORT TABLES" + from("events") + " INTO raw"))
        .startsWith("events|already imported")
        .doesNotContain("changed");

    assertThat(
            lake.rows(
                "SELECT id, place.x, place.y[1], price, at, day, code FROM raw.events WHERE id > 1 ORDER BY 1"))
        .containsExactly(
            "2|2|NULL|1.50|NULL|2026-01-01|007",
            "9|NULL|NULL|NULL|NULL|NULL|x",
            "5000000000|1|one|NULL|2026-01-02 03:04:05.678|2026-01-02|a/b+c");
    assertThat(
            lake.rows("SELECT id FROM raw.events WHERE day = '2026-01-01' AND id >= 1 ORDER BY 1"))
        .containsExactly("1", "2");
    assertThat(
            lake.rows(
                "SELECT code FROM raw.events WHERE at > '2026-01-02 03:00' AND id = 5000000000"))
        .containsExactly("a/b+c");
    run(lake, "UPDATE raw.events SET id = -id; OPTIMIZE raw.events; VACUUM RETAIN '0 seconds'");
    assertThat(lake.value("SELECT sum(id), count(day) FROM raw.events")).isEqualTo("-5000000012|4");
    assertThat(lake.lake().check().problems()).isEmpty();
    assertThat(contents(folder.resolve("events"))).isEqualTo(source);
  }

  @Test
  void onlyAManagedTablesFilesAreDeletedAndNothingBesideThem() throws Exception {
    write("t/a.parquet", "SELECT 1 AS n");
    run(lake, "IMPORT TABLE t" + from("t"));
    write("t/later.parquet", "SELECT 2 AS n");
    assertThat(lake.value("IMPORT TABLE t" + from("t") + " MANAGED"))
        .contains("now managed", "has changed since");
    run(lake, "DROP TABLE t; VACUUM RETAIN '0 seconds'");
    assertThat(files(folder.resolve("t"), "")).containsExactly(folder.resolve("t/later.parquet"));
  }

  @Test
  void filesAreReadByTheirOwnFieldIds() throws Exception {
    write("t/a.parquet", "SELECT 1 AS a, 'one' AS b", ", FIELD_IDS {a: 7, b: 1}");
    write(
        "t/b.parquet",
        "SELECT 'two' AS b, 2 AS a, TIMESTAMP_NS '2026-01-01 00:00:00.000000001' AS c");
    run(lake, "IMPORT TABLE t" + from("t"));
    assertThat(lake.rows("SELECT a, b, epoch_ns(c) % 10 FROM t ORDER BY 1"))
        .containsExactly("1|one|NULL", "2|two|1");
  }

  @Test
  void whatCannotBeReadInPlaceIsRefusedWithItsCause() throws Exception {
    write("types/a.parquet", "SELECT 1 AS n");
    write("types/b.parquet", "SELECT 'one' AS n");
    write("unsigned/a.parquet", "SELECT 1::ubigint AS n");
    write("levels/a=1/a.parquet", "SELECT 1 AS n");
    write("levels/b.parquet", "SELECT 1 AS n");
    write("mixed/a.parquet", "SELECT 1 AS n");
    Files.writeString(folder.resolve("mixed/notes.txt"), "a line of some length");
    Files.writeString(folder.resolve("no.metadata.json"), "zq7secret");
    run(lake, "CREATE TABLE own AS SELECT n FROM range(5000) r(n)");
    Path own = files(folder.resolve("lake"), ".metadata.json").get(0);
    Map.of(
            "types",
            "is both int and string",
            "unsigned",
            "UINT_64",
            "levels",
            "lies in partitions",
            "mixed",
            "notes.txt",
            "none",
            "there is no folder",
            "no.metadata.json",
            "is not the metadata file",
            "none.metadata.json",
            "is missing",
            own.toString(),
            "looks after",
            own.getParent().getParent().toString(),
            "a log of its own",
            own.getParent().resolveSibling("data").toString(),
            "looks after")
        .forEach(
            (path, cause) ->
                assertThatThrownBy(() -> lake.run("IMPORT TABLE t" + from(path)))
                    .hasMessageContaining(cause)
                    .hasMessageNotContaining("zq7"));
    assertThatThrownBy(() -> lake.run("IMPORT TABLE own" + from("levels/a=1")))
        .hasMessageContaining("already exists");
  }

  @Test
  void anExportedTableOutlastsItsLakeAndComesIntoAnotherWithItsPast() throws Exception {
    run(
        lake,
"""
CREATE TABLE t (id int PRIMARY KEY, code varchar(3)); INSERT INTO t SELECT n, 'a' FROM range(5000) r(n);
ALTER TABLE t ADD COLUMN more int; DELETE FROM t WHERE id >= 2000; INSERT INTO t VALUES (-1, 'new', 1); CREATE VIEW v AS SELECT id FROM t
""");
    assertThatThrownBy(() -> lake.run("EXPORT TABLE t")).hasMessageContaining("depend");
    String location = lake.value("EXPORT TABLE t CASCADE");
    run(lake, "VACUUM RETAIN '0 seconds'");
    assertThatThrownBy(() -> lake.run("SELECT * FROM t")).hasMessageContaining("does not exist");
    assertThat(lake.lake().check().problems()).isEmpty();

    try (TestLake other = new TestLake(LakeOptions.in(folder.resolve("other")))) {
      for (TestLake target : List.of(lake, other)) {
        target.run("IMPORT TABLE back FROM '" + location + "'");
        assertThat(target.value("SELECT count(*), sum(more) FROM back")).isEqualTo("2001|1");
      }
      String[] first =
          other
              .value(
                  "SELECT snapshot_id, committed_at FROM sys.snapshots WHERE table_name = 'back' ORDER BY committed_at LIMIT 1")
              .split("\\|", -1);
      run(
          other,
          "INSERT INTO back VALUES (-2, 'own', 2); CREATE USER ana; GRANT SELECT ON back TO ana; CREATE POLICY p ON back USING (id >= 4999)");
      assertThat(other.value("SELECT count(*) FROM back AT (VERSION => " + first[0] + ")"))
          .isEqualTo("5000");
      assertThat(other.run("ana", "SELECT * FROM back AT (TIMESTAMP => '" + first[1] + "')").rows())
          .containsExactly("4999|a");
      assertThatThrownBy(() -> other.run("INSERT INTO back VALUES (-3, 'long')"))
          .hasMessageContaining("too long");
      assertThat(other.rows("PURGE VERBOSE FROM back WHERE id = 5"))
          .anyMatch(row -> row.contains(".parquet|not reached"));
      assertThat(other.value("SELECT count(*) FROM back")).isEqualTo("2001");
      assertThat(other.lake().check().problems()).isEmpty();
    }
    assertThat(lake.value("SELECT count(*) FROM back WHERE id = 5")).isEqualTo("1");
  }

  @Test
  void filesOfOneNameInSeveralPartitionsAreToldApart() throws Exception {
    // Spark names a task's files alike in all partitions.
    String name = "/part-00000-" + UUID.randomUUID() + ".c000.snappy.parquet";
    for (int day = 1; day <= 3; day++) {
      write("t/day=" + day + name, "SELECT n + " + day + "00 AS id FROM range(10) r(n)");
    }
    run(lake, "IMPORT TABLE t" + from("t") + " MANAGED; PURGE FROM t WHERE id = 201");
    assertThat(files(folder.resolve("t"), ""))
        .containsExactly(folder.resolve("t/day=1" + name), folder.resolve("t/day=3" + name));
    assertThat(lake.value("SELECT count(*) FROM t")).isEqualTo("29");
    run(lake, "DROP TABLE t; VACUUM RETAIN '0 seconds'");
    assertThat(files(folder.resolve("t"), "")).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"t/day=1, t", "t, t/day=1"})
  void managingOneTableDoesNotTakeTheFilesOfAnother(String kept, String managed) throws Exception {
    write("t/day=1/a.parquet", "SELECT 1 AS n");
    write("t2/a.parquet", "SELECT 2 AS n");
    lake.run("IMPORT TABLE kept" + from(kept));
    for (String mode : List.of(" MANAGED DRY RUN", " MANAGED")) {
      assertThatThrownBy(() -> lake.run("IMPORT TABLE other" + from(managed) + mode))
          .hasMessageContaining("\"kept\", which is not managed");
    }
    lake.run("IMPORT TABLE beside" + from("t2") + " MANAGED");
    run(lake, "DROP TABLE kept; VACUUM RETAIN '0 seconds'");
    assertThat(files(folder.resolve("t"), "")).hasSize(1);
    lake.run("IMPORT TABLE other" + from(managed) + " MANAGED");
  }

  @Test
  void aFolderWhoseRowsWouldBeReadWronglyIsRefused() throws Exception {
    write("ids/a.parquet", "SELECT 1 AS a, 'one' AS b", ", FIELD_IDS {a: 7}");
    assertThatThrownBy(() -> lake.run("IMPORT TABLE t" + from("ids")))
        .hasMessageContaining("\"b\" has no field id");
    write("tables/delta/a.parquet", "SELECT 1 AS a");
    write("tables/delta/_delta_log/0.checkpoint.parquet", "SELECT 1 AS a");
    assertThatThrownBy(() -> lake.run("IMPORT TABLE t" + from("tables")))
        .hasMessageContaining("a log of its own");
  }

  @Test
  void aTableCannotClaimAFolderOfTheLakeForItsReaders() throws Exception {
    run(lake, "CREATE TABLE own AS SELECT n FROM range(5000) r(n); BACKUP");
    Path own = files(folder.resolve("lake"), ".parquet").get(0).getParent().getParent();
    for (Path claimed : List.of(own, own.resolveSibling("backups"))) {
      String file = claimed.getFileName() + ".metadata.json";
      Files.writeString(
          folder.resolve(file),
          TableMetadataParser.toJson(
              TableMetadata.newTableMetadata(
                  new Schema(Types.NestedField.optional(1, "n", Types.LongType.get())),
                  PartitionSpec.unpartitioned(),
                  claimed.toString(),
                  Map.of())));
      assertThatThrownBy(() -> lake.run("IMPORT TABLE t" + from(file)))
          .hasMessageContaining(claimed.toString());
    }
  }
}
