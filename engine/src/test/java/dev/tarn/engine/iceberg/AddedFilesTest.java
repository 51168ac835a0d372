package dev.tarn.engine.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.common.Quoting;
import dev.tarn.common.TarnException;
import dev.tarn.duck.DuckSession;
import dev.tarn.engine.LakeOptions;
import dev.tarn.engine.storage.Buckets;
import dev.tarn.testing.Minio;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Files that were not written for their table, as {@code add_files} brings them into one in a
 * bucket.
 */
class AddedFilesTest extends IcebergFixture {
  private ForeignWriter writer;

  @Override
  LakeOptions optionsFor(Path directory) {
    return Buckets.lakeIn(directory).withTailRows(0);
  }

  @Override
  FileIO io() {
    return lake.resources().warehouse().storage();
  }

  private void create(String definition) {
    run("CREATE TABLE t " + definition);
    writer = new ForeignWriter(this, "t");
  }

  private void mapNames() {
    writer
        .table()
        .updateProperties()
        .set(
            TableProperties.DEFAULT_NAME_MAPPING,
            NameMappingParser.toJson(MappingUtil.create(writer.table().schema())))
        .commit();
  }

  private Path written(String query, String options) {
    Path file = folder.resolve(UUID.randomUUID() + ".parquet");
    try (DuckSession session = lake.resources().fileDuck().session()) {
      session.execute(
          "COPY ("
              + query
              + ") TO "
              + Quoting.literal(file.toString())
              + " (FORMAT parquet"
              + options
              + ")");
    }
    return file;
  }

  private void add(Path file, long rows, UnaryOperator<DataFiles.Builder> described)
      throws IOException {
    OutputFile stored = writer.newFile("-added.parquet");
    try (OutputStream out = stored.create()) {
      Files.copy(file, out);
    }
    DataFiles.Builder builder =
        DataFiles.builder(writer.table().spec())
            .withPath(stored.location())
            .withFileSizeInBytes(Files.size(file))
            .withRecordCount(rows);
    writer.table().newAppend().appendFile(described.apply(builder).build()).commit();
  }

  private void add(String query) throws IOException {
    add(written(query, ""), 1, file -> file);
  }

  @Test
  void aFileWithoutFieldIdsOrAMappingIsNeverReadAsNulls() throws IOException {
    create("(id int, name text)");
    add("SELECT 1 AS id, 'one' AS name");
    writer.handOver();
    assertFails("SELECT * FROM t", "0A000", "added.parquet", "field ids");
  }

  @Test
  void aNameMappingFindsColumnsInAnyOrderAndAfterARename() throws IOException {
    create("(id bigint, name text, file_row_number int)");
    mapNames();
    add("SELECT 1 AS id, 'one' AS name, 7 AS file_row_number");
    add("SELECT 'two' AS name, true AS extra, 2 AS id");
    add("SELECT 3 AS id");
    writer.handOver();
    run("ALTER TABLE t RENAME name TO label", "ALTER TABLE t ADD later text");
    assertThat(sql.rows("SELECT * FROM t ORDER BY id"))
        .containsExactly("1|one|7|NULL", "2|two|NULL|NULL", "3|NULL|NULL|NULL");

    run("DELETE FROM t WHERE id = 2", "UPDATE t SET id = 10 WHERE label = 'one'");
    assertThat(sql.rows("SELECT id, label FROM t ORDER BY id")).containsExactly("3|NULL", "10|one");
    assertThat(lake.check().problems()).isEmpty();
  }

  @Test
  void aNameMappingReachesIntoStructsListsAndMaps() throws IOException {
    create(
        "(id int, s struct(a bigint, b struct(p bigint, q text)[], c text), m map(text, struct(v bigint)))");
    mapNames();
    add(
        "SELECT 1 AS id, {'b': [{'q': 'x', 'p': 5}, NULL], 'z': 0, 'a': 1} AS s, MAP {'k': {'w': 0, 'v': 3}} AS m");
    add("SELECT 2 AS id, NULL::STRUCT(a INT) AS s, NULL::MAP(TEXT, STRUCT(v INT)) AS m");
    writer.handOver();
    assertThat(
            sql.rows(
                "SELECT s IS NULL, s.a, (s.b[1]).p, (s.b[1]).q, s.b[2] IS NULL, s.c, (m['k']).v, m IS NULL FROM t ORDER BY id"))
        .containsExactly("f|1|5|x|t|NULL|3|f", "t|NULL|NULL|NULL|t|NULL|NULL|t");
  }

  @Test
  void aColumnThatAFileLeavesToItsFolderComesFromItsPartition() throws IOException {
    create("(id int, region text, day date) PARTITIONED BY (region, day)");
    mapNames();
    add(
        written("SELECT 1 AS id", ""),
        1,
        file -> file.withPartitionValues(List.of("it's", "2024-02-29")));
    add(
        written("SELECT 2 AS id", ""),
        1,
        file -> file.withPartitionValues(Arrays.asList(null, "2024-03-01")));
    writer.handOver();
    assertThat(sql.rows("SELECT * FROM t ORDER BY id"))
        .containsExactly("1|it's|2024-02-29", "2|NULL|2024-03-01");
    assertThat(sql.rows("SELECT id FROM t WHERE region = 'it''s'")).containsExactly("1");
  }

  @Test
  void hivesTimestampsAndListsMeanTheSameInEveryZone() throws IOException {
    create("(moment timestamptz, numbers int[], bare int[])");
    mapNames();
    MessageType type =
        MessageTypeParser.parseMessageType(
            "message hive { optional int96 moment; optional group numbers (LIST) { repeated int32 array; } repeated int32 bare; }");
    Group row =
        new SimpleGroup(type)
            .append("moment", new NanoTime(2_440_589, Duration.ofHours(3).toNanos()))
            .append("bare", 9);
    row.addGroup("numbers").append("array", 4).append("array", 5);
    Path file = folder.resolve("hive.parquet");
    try (ParquetWriter<Group> out =
        ExampleParquetWriter.builder(new LocalOutputFile(file))
            .withType(type)
            .withBloomFilterEnabled(true)
            .build()) {
      out.write(row);
    }
    add(file, 1, described -> described);
    writer.handOver();
    run("SET TIME ZONE 'Asia/Tokyo'");
    assertThat(sql.value("SELECT * FROM t")).isEqualTo("1970-01-02 12:00:00+09|{4,5}|{9}");
  }

  @Test
  void aFieldOfAnotherShapeFailsAloneAndClearly() throws IOException {
    create("(id int, tags int[])");
    add(
        written(
            "SELECT 1 AS id, {'element': 2} AS tags",
            ", FIELD_IDS {id: 1, tags: {__duckdb_field_id: 2, element: 3}}"),
        1,
        file -> file);
    writer.handOver();
    assertFails("SELECT tags FROM t", "42804", "added.parquet", "\"tags\" as a struct");
    assertThat(sql.value("SELECT id FROM t")).isEqualTo("1");
  }

  @ParameterizedTest
  @EnumSource(names = {"ORC", "AVRO"})
  void anotherFormatIsRefusedByName(FileFormat format) throws IOException {
    create("(id int)");
    add(written("SELECT 1 AS id", ""), 1, file -> file.withFormat(format));
    writer.handOver();
    assertFails("SELECT * FROM t", "0A000", format.name(), "only Parquet");
  }

  @ParameterizedTest
  @ValueSource(longs = {20, 1L << 30, 1L << 50})
  void aWrongSizeIsNamedAndLeavesNothingInTheCache(long size) throws IOException {
    create("(id int)");
    add(written("SELECT 1 AS id", ""), 1, file -> file.withFileSizeInBytes(size));
    writer.handOver();
    assertThatThrownBy(() -> sql.run("FROM t"))
        .hasMessageContainingAll("added.parquet", " " + size);
    assertThat(lake.resources().cache().toFile().list())
        .satisfiesAnyOf(
            names -> assertThat(names).isNull(),
            names -> assertThat(names).containsExactly("lock"));
  }

  @Test
  void aLocalFileOutsideTheLakeIsReadThoughUsersSqlCannotReachIt() throws IOException {
    create("(id int)");
    mapNames();
    Path outside = written("SELECT 1 AS id", "");
    add(outside, 1, file -> file.withPath(outside.toString()));
    writer.handOver();
    assertThat(sql.value("SELECT id FROM t")).isEqualTo("1");
    try (DuckSession users = lake.resources().duck().session()) {
      assertThatThrownBy(
              () -> users.execute("FROM read_parquet(" + Quoting.literal(outside.toString()) + ")"))
          .isInstanceOf(TarnException.class);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aTableOutsideTheWarehouseIsReadAndWritten(boolean local) {
    create("(id int)");
    String place =
        local
            ? "file://" + folder.resolve("elsewhere")
            : "s3a://" + Minio.shared().newBucket() + "/t";
    writer.table().updateLocation().setLocation(place).commit();
    writer.handOver();
    run("INSERT INTO t VALUES (1), (2), (3)", "DELETE FROM t WHERE id = 2");
    Buckets.clearCache(lake);
    assertThat(sql.rows("SELECT * FROM t ORDER BY id")).containsExactly("1", "3");
    assertThat(sql.rows("SELECT path FROM sys.files"))
        .hasSize(2)
        .allMatch(path -> path.startsWith(place.replace("s3a", "s3") + "/data/"));
    assertThat(lake.check().problems()).isEmpty();
  }
}
