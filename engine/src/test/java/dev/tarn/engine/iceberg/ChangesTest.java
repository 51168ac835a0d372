package dev.tarn.engine.iceberg;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.engine.TestSession;
import dev.tarn.testing.LocalFiles;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.view.SQLViewRepresentation;
import org.apache.iceberg.view.ViewMetadata;
import org.apache.iceberg.view.ViewMetadataParser;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Iceberg's reader gives Tarn's rows after every kind of write and schema change. */
class ChangesTest extends IcebergFixture {
  private static final String ROWS =
      "INSERT INTO t SELECT i, 'k' || i %% 3, i FROM generate_series(%d, %d) g(i)";

  private void create(int version, String layout) {
    run(
        "CREATE TABLE t (id int PRIMARY KEY, k text, n int) "
            + layout
            + " WITH (format_version = "
            + version
            + ")");
    play(ROWS.formatted(1, 12));
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void rowChanges(int version) {
    create(version, "PARTITIONED BY (k) SORTED BY (n DESC)");
    play(
        "DELETE FROM t WHERE id = 1",
        "DELETE FROM t WHERE id = 4",
        "UPDATE t SET k = NULL WHERE id IN (2, 3)",
        "INSERT INTO t VALUES (5, 'x', 0), (50, 'x', 1) ON CONFLICT (id) DO UPDATE SET n = -t.n",
        "MERGE INTO t USING (VALUES (6), (7), (70)) s(id) ON t.id = s.id WHEN MATCHED AND s.id = 6 THEN DELETE WHEN MATCHED THEN UPDATE SET n = 0 WHEN NOT MATCHED THEN INSERT (id) VALUES (s.id)",
        "DELETE FROM t WHERE k = 'k1'",
        ROWS.formatted(100, 108)
            + "; DELETE FROM t WHERE id IN (100, 8); UPDATE t SET n = 1 WHERE id > 105");
    assertThat(sql.value("SELECT count(*), sum(id) FROM t")).isEqualTo("16|998");
    assertThat(iceberg("t").schema().identifierFieldNames()).containsExactly("id");
    play("TRUNCATE t");
    assertThat(iceberg("t").currentSnapshot().summary())
        .containsEntry("total-records", "0")
        .containsEntry("total-delete-files", "0");
    play(ROWS.formatted(1, 2));
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void schemaChanges(int version) {
    create(version, "PARTITIONED BY (bucket(2, id), truncate(5, n))");
    play(
        "DELETE FROM t WHERE id = 1",
        "ALTER TABLE t RENAME k TO kind",
        "ALTER TABLE t ADD k real",
        "UPDATE t SET k = 0.1 WHERE id < 4",
        "ALTER TABLE t ALTER k TYPE double precision, ALTER id TYPE bigint, ALTER n TYPE bigint",
        "DELETE FROM t WHERE id = 7",
        "ALTER TABLE t DROP kind",
        "ALTER TABLE t ADD kind numeric(4,2) NOT NULL DEFAULT 1.5",
        "ALTER TABLE t ALTER kind TYPE numeric(30,2)",
        "INSERT INTO t (id, n) VALUES (4294967296, -1)",
        "ALTER TABLE t ALTER kind SET DEFAULT 2, ALTER kind DROP NOT NULL",
        "INSERT INTO t (id) VALUES (0)",
        "ALTER TABLE t RENAME k TO swap; ALTER TABLE t RENAME kind TO k; ALTER TABLE t RENAME swap TO kind");
    assertThat(sql.value("SELECT count(*), sum(k), count(kind) FROM t")).isEqualTo("12|18.50|2");
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void nestedSchemaChanges(int version) {
    run(
        "CREATE TABLE t (id int, s struct(a int, b text), l struct(x real, w int)[], m map(text, struct(y int))) PARTITIONED BY (bucket(2, s.a)) SORTED BY (s.a) WITH (format_version = "
            + version
            + ")");
    play(
        "INSERT INTO t VALUES (1, {'a': 1, 'b': 'one'}, [{'x': 1.5, 'w': 1}, NULL], MAP {'k': {'y': 2}}), (2, NULL, NULL, NULL)",
        "ALTER TABLE t RENAME s.a TO c",
        "ALTER TABLE t DROP s.b, ADD s.b int, ALTER s.c TYPE bigint",
        "ALTER TABLE t ALTER l.element.x TYPE double precision, DROP l.element.w, ADD m.value.z text[]",
        "INSERT INTO t VALUES (3, {'c': 3, 'b': 4}, [{'x': 0.1}], MAP {'n': {'y': 5, 'z': ['z']}})",
        "ALTER TABLE t RENAME m.value.y TO v");
    assertThat(cells("SELECT * FROM t WHERE id < 3"))
        .containsExactly("1|(1|NULL)|[(1.5), NULL]|[('k'|(2|NULL))]", "2|NULL|NULL|NULL");
    play("UPDATE t SET s.b = 9 WHERE id = 1");
  }

  @Test
  void aStructWhoseOldFieldsAreAllGoneIsStillThere() {
    run(
        "CREATE TABLE t (id int, s struct(a int), l struct(a int)[])",
        "INSERT INTO t VALUES (1, {'a': 1}, [{'a': 1}, {'a': 2}]), (2, NULL, NULL)",
        "ALTER TABLE t ADD s.b int, DROP s.a, ADD l.element.b int, DROP l.element.a");
    assertThat(cells("SELECT * FROM t"))
        .containsExactly("1|(NULL)|[(NULL), (NULL)]", "2|NULL|NULL");
  }

  static List<Sample> samples() {
    return Sample.PRIMITIVE;
  }

  @Tag("long")
  @ParameterizedTest
  @MethodSource("samples")
  void oldRowsTakeADefaultOfEveryType(Sample sample) {
    oldRowsTakeANewColumnsDefault(sample);
  }

  @ParameterizedTest
  @MethodSource("dev.tarn.engine.iceberg.Sample#few")
  void oldRowsTakeANewColumnsDefault(Sample sample) {
    run("CREATE TABLE t (id int) WITH (format_version = 3)", "INSERT INTO t VALUES (1)");
    List<String> values = sample.values();
    play(
        IntStream.range(0, values.size())
            .mapToObj(i -> "ADD c" + i + " " + sample.type() + " DEFAULT " + values.get(i))
            .collect(joining(", ", "ALTER TABLE t ", "")));
    List<String> expected = cells("SELECT 1, " + String.join(", ", values));
    assertThat(cells("SELECT * FROM t")).isEqualTo(expected);
    // A column with the name of one of the reader's own makes it read by field id.
    run(
        "CREATE TABLE u (filename int) WITH (format_version = 3)",
        "INSERT INTO u VALUES (1)",
        IntStream.range(0, values.size())
            .mapToObj(i -> "ADD c" + i + " " + sample.type() + " DEFAULT " + values.get(i))
            .collect(joining(", ", "ALTER TABLE u ", "")));
    restart();
    assertThat(cells("SELECT * FROM u")).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void partitioningChanges(int version) {
    create(version, "");
    play(
        "ALTER TABLE t SET PARTITIONED BY (k, bucket(2, n))",
        ROWS.formatted(21, 32),
        "ALTER TABLE t SET PARTITIONED BY (truncate(100, id), void(n))",
        ROWS.formatted(41, 44),
        "DELETE FROM t WHERE id IN (1, 21, 41)",
        "ALTER TABLE t SET PARTITIONED BY (k)",
        ROWS.formatted(51, 56),
        "ALTER TABLE t SET PARTITIONED BY (bucket(2, id))",
        "ALTER TABLE t DROP k",
        "DELETE FROM t WHERE id IN (2, 22, 23, 51)",
        "ALTER TABLE t ADD k date",
        "ALTER TABLE t SET PARTITIONED BY (k)",
        "UPDATE t SET k = '2026-01-01' WHERE id % 4 = 0",
        "ALTER TABLE t DROP n",
        "DELETE FROM t WHERE id = 25");
    restart();
    assertThat(sql.value("SELECT count(*), count(k) FROM t WHERE id > 2")).isEqualTo("26|9");
    play("TRUNCATE t");
    assertThat(lake.check().problems()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void aColumnThatPartitionedRowsOfTheSameTransactionCanBeDropped(int version) {
    create(version, "PARTITIONED BY (k)");
    play(
        ROWS.formatted(13, 20)
            + "; ALTER TABLE t SET PARTITIONED BY (); ALTER TABLE t DROP k; DELETE FROM t WHERE id IN (1, 13)");
    assertThat(sql.rows("SELECT DISTINCT partition FROM sys.files ORDER BY 1"))
        .containsExactly("k=k0", "k=k1", "k=k2");
  }

  @Test
  void partitioningKeepsTheOrderAndTheNamesThatWereGiven() {
    run(
        "CREATE TABLE t (a int, b timestamp, \"b.c\" int, \"1 x\" text) PARTITIONED BY (a, day(b))");
    play(
        "ALTER TABLE t SET PARTITIONED BY (hour(b), \"b.c\", \"1 x\", bucket(2, a), bucket(3, a))",
        "INSERT INTO t VALUES (1, '2026-01-01', 2, 'x')",
        "ALTER TABLE t ADD b_hour int, ADD b_day int",
        "ALTER TABLE t RENAME a TO z; ALTER TABLE t ADD a text",
        "ALTER TABLE t SET PARTITIONED BY (a, z, day(b))",
        "INSERT INTO t VALUES (2, '2026-01-02', 3, 'y', 4, 5, 'a')",
        "ALTER TABLE t RENAME b_day TO other; ALTER TABLE t RENAME \"b.c\" TO b_day");
    Table table = iceberg("t");
    assertThat(table.spec().fields())
        .map(field -> table.schema().findColumnName(field.sourceId()))
        .containsExactly("a", "z", "b");
    assertThat(org.apache.iceberg.Partitioning.partitionType(table).fields())
        .map(NestedField::name)
        .doesNotHaveDuplicates();
    assertFails("ALTER TABLE t SET PARTITIONED BY (a, a)", "42P16", "twice");
    play(
        "CREATE OR REPLACE TABLE t (b timestamp, a date, "
            + table.spec().fields().get(2).name()
            + " int) PARTITIONED BY (a, day(b))",
        "INSERT INTO t VALUES ('2026-01-01', '2026-01-01', 1)");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "PARTITIONED BY (bucket(2, id))"})
  void eachFileIsSorted(String partitioning) {
    sort(partitioning, 20_000, "100000");
  }

  @Tag("long")
  @ParameterizedTest
  @ValueSource(strings = {"", "PARTITIONED BY (bucket(2, id))"})
  void eachFileOfALargeInputIsSorted(String partitioning) {
    sort(partitioning, 1_500_000, "4000000");
  }

  private void sort(String partitioning, int rows, String fileBytes) {
    run(
        "CREATE TABLE t (id int, k text) "
            + partitioning
            + " SORTED BY (truncate(1, k) DESC NULLS LAST, bucket(3, id), id DESC) WITH (target_file_bytes = "
            + fileBytes
            + ")",
        "INSERT INTO t SELECT (i::bigint * 7919) % 1000003, nullif(i % 11, 0)::text FROM generate_series(1, "
            + rows
            + ") g(i)");
    Table table = iceberg("t");
    assertThat(dataFiles(table))
        .allMatch(file -> file.sortOrderId() == table.sortOrder().orderId())
        .allSatisfy(file -> new FileAudit(table, file).verify());
    assertThat(dataFiles(table).stream().mapToLong(DataFile::recordCount).sum()).isEqualTo(rows);
  }

  @Tag("long")
  @Test
  void moreSortedPartitionsThanTheEngineKeepsOpen() {
    run("CREATE TABLE t (id int, k int) PARTITIONED BY (k) SORTED BY (id DESC)");
    play("INSERT INTO t SELECT i, i % 300 FROM generate_series(1, 600000) g(i)");
    assertThat(dataFiles(iceberg("t"))).hasSize(300);
  }

  @Test
  void rowsAreNotRebasedOntoAnotherOrderOfTheSameId() {
    create(2, "");
    run("CREATE TAG unsorted", "ALTER TABLE t SET SORTED BY (n)");
    try (TestSession other = new TestSession(lake)) {
      other.run("BEGIN; " + ROWS.formatted(20, 22));
      run("RESTORE TABLE t TO VERSION 'unsorted'", "ALTER TABLE t SET SORTED BY (n DESC)");
      assertThatThrownBy(() -> other.run("COMMIT")).hasMessageContaining("could not serialize");
    }
  }

  @Test
  void aDefaultThatOldRowsTakeWidensWithItsColumn() {
    create(3, "");
    play(
        "ALTER TABLE t ADD f real DEFAULT 0.1, ADD i int DEFAULT -1, ADD d numeric(3,1) DEFAULT 1.5",
        "ALTER TABLE t ALTER f TYPE double precision, ALTER i TYPE bigint, ALTER d TYPE numeric(30,1)",
        "ALTER TABLE t ALTER i DROP DEFAULT, ALTER d SET DEFAULT 2; ALTER TABLE t SET PARTITIONED BY (i); INSERT INTO t (id) VALUES (0)");
    assertThat(sql.rows("SELECT f, i, d FROM t WHERE id < 2 ORDER BY id"))
        .containsExactly("0.1|NULL|2.0", "0.10000000149011612|-1|1.5");
  }

  @Test
  void anUpgradeKeepsPositionDeletesAndThenReplacesThemByVectors() {
    create(2, "PARTITIONED BY (k)");
    play(
        "DELETE FROM t WHERE id IN (1, 2)",
        "ALTER TABLE t SET (format_version = 3)",
        "DELETE FROM t WHERE id IN (3, 4)",
        "UPDATE t SET n = 0 WHERE id = 7");
    assertThat(
            list(iceberg("t").newScan().planFiles()).stream()
                .flatMap(task -> task.deletes().stream())
                .map(DeleteFile::format))
        .containsExactlyInAnyOrder(FileFormat.PUFFIN, FileFormat.PUFFIN, FileFormat.PARQUET);
    assertThat(sql.value("SELECT min(id), count(*) FROM t")).isEqualTo("5|8");
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void rebasedCommits(int version) {
    create(version, "PARTITIONED BY (truncate(100, id))");
    try (TestSession other = new TestSession(lake)) {
      other.run(
          "BEGIN; UPDATE t SET n = -1 WHERE id = 1; DELETE FROM t WHERE id = 2; INSERT INTO t VALUES (20, 'new', 0)");
      play(
          "DELETE FROM t WHERE id = 3",
          "ALTER TABLE t ALTER id TYPE bigint, ADD z int; ALTER TABLE t SET PARTITIONED BY (k)");
      other.run("COMMIT");
      assertAgrees("t");
      other.run(
          "BEGIN; ALTER TABLE t DROP z, ADD y text; ALTER TABLE t SET SORTED BY (n); UPDATE t SET y = 'y' WHERE id = 4");
      play("UPDATE t SET z = 1 WHERE id = 5");
      other.run("COMMIT");
      assertAgrees("t");
      other.run("BEGIN; UPDATE t SET n = 0 WHERE id = 6");
      play("ALTER TABLE t SET (format_version = 3)", "DELETE FROM t WHERE id = 7");
      other.run("COMMIT");
      assertAgrees("t");
    }
    assertThat(sql.value("SELECT count(*), sum(n), count(y) FROM t")).isEqualTo("10|58|1");
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void replacingAndRestoring(int version) {
    create(version, "PARTITIONED BY (k) SORTED BY (n)");
    run("DELETE FROM t WHERE id = 1", "CREATE TAG before");
    List<String> before = cells("SELECT * FROM t");
    play(
        "CREATE OR REPLACE TABLE t AS SELECT id::bigint AS id, n AS k FROM t",
        "DELETE FROM t WHERE id = 2",
        "CREATE OR REPLACE TABLE t (k date, n int) PARTITIONED BY (k)",
        "INSERT INTO t VALUES ('2026-01-01', 1)",
        "RESTORE TABLE t TO VERSION 'before'");
    assertThat(cells("SELECT * FROM t")).isEqualTo(before);
    play(
        "DELETE FROM t WHERE id = 4",
        "ALTER TABLE t ADD x int",
        "DROP TABLE t; UNDROP TABLE t",
        "UPDATE t SET x = 1 WHERE id = 7");
    assertThat(lake.check().problems()).isEmpty();
  }

  @Test
  void aRestoreNeverLowersTheFormatVersion() {
    create(2, "");
    play(
        "DELETE FROM t WHERE id = 1",
        "CREATE TAG before",
        "ALTER TABLE t SET (format_version = 3)",
        "DELETE FROM t WHERE id = 2",
        "RESTORE TABLE t TO VERSION 'before'",
        "DELETE FROM t WHERE id = 3");
    assertThat(iceberg("t").operations().current().formatVersion()).isEqualTo(3);
    assertThat(sql.value("SELECT min(id), count(*) FROM t")).isEqualTo("2|10");
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void everySnapshotThatIsKeptGivesTheRowsOfItsTime(int version) {
    create(version, "");
    run("ALTER TABLE t SET (snapshots_kept = 3)");
    Map<Long, List<String>> past = new HashMap<>();
    for (int id = 1; id <= 6; id++) {
      run("UPDATE t SET n = 0 WHERE id = " + id);
      past.put(iceberg("t").currentSnapshot().snapshotId(), cells("SELECT * FROM t"));
    }
    Table table = iceberg("t");
    assertThat(table.snapshots())
        .hasSize(3)
        .allSatisfy(
            snapshot ->
                assertThat(rows(table, scan -> scan.useSnapshot(snapshot.snapshotId())))
                    .isEqualTo(past.get(snapshot.snapshotId())));
    assertThat(table.history()).hasSize(3);
  }

  @Test
  void aViewIsIcebergViewMetadata() {
    run("CREATE TABLE t (id int, tags text[])", "CREATE VIEW v AS SELECT id FROM t");
    ViewMetadata first =
        ViewMetadataParser.read(new LocalFiles().newInputFile(entry("v").version()));
    run(
        "CREATE OR REPLACE VIEW v AS SELECT id, tags, INTERVAL '1 day' AS span FROM t",
        "COMMENT ON VIEW v IS 'why'");
    ViewMetadata view =
        ViewMetadataParser.read(new LocalFiles().newInputFile(entry("v").version()));
    assertThat(view.uuid()).isEqualTo(first.uuid());
    assertThat(view.currentVersionId()).isGreaterThan(first.currentVersionId());
    assertThat(view.schema().columns())
        .map(field -> field.name() + " " + field.type())
        .containsExactly("id int", "tags list<string>", "span string");
    assertThat(((SQLViewRepresentation) view.currentVersion().representations().get(0)).sql())
        .contains("tags", "from t");
    assertThat(view.properties()).containsEntry("comment", "why");
  }
}
