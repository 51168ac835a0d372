package dev.tarn.engine.iceberg;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.engine.TestSession;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What a merge leaves on disk, as Iceberg's own reader sees it, and what it has to read for that.
 */
class MergedFilesTest extends IcebergFixture {
  private static final String MANUAL = "auto_maintenance = false";

  private Set<String> files(String table) {
    return dataFiles(iceberg(table)).stream().map(DataFile::location).collect(toSet());
  }

  private void lose(Set<String> files) throws IOException {
    for (String location : files) {
      Files.delete(Path.of(location.replaceFirst("^file:(//)?", "")));
    }
    restart();
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void theSourcesFilesAreListedAgainAndNoneIsCopied(int format) {
    run(
        "CREATE TABLE t (id int PRIMARY KEY, v text) PARTITIONED BY (bucket(2, id)) WITH (format_version = "
            + format
            + ")",
        "INSERT INTO t SELECT i, 'base' FROM generate_series(1, 100) g(i)",
        "CREATE BRANCH etl",
        "USE BRANCH etl",
        "UPDATE t SET v = 'etl' WHERE id <= 10",
        "INSERT INTO t SELECT i, 'etl' FROM generate_series(101, 200) g(i)",
        "DELETE FROM t WHERE id > 110");
    Set<String> expected = new HashSet<>(files("t"));
    run("USE BRANCH main", "UPDATE t SET v = 'main' WHERE id BETWEEN 11 AND 15");
    expected.addAll(files("t"));
    long parent = iceberg("t").currentSnapshot().snapshotId();

    run("MERGE BRANCH etl INTO main");

    assertThat(sql.rows("SELECT v, count(*) FROM t GROUP BY 1 ORDER BY 1"))
        .containsExactly("base|85", "etl|20", "main|5");
    assertThat(files("t")).isEqualTo(expected);
    assertThat(iceberg("t").currentSnapshot().parentId()).isEqualTo(parent);
    assertThat(sql.rows("SHOW HISTORY FOR t").get(0)).contains("|20|10");
    assertAgrees("t");
    run("DROP BRANCH etl", "VACUUM RETAIN '0 seconds'");
    assertAgrees("t");
    assertThat(lake.check().problems()).isEmpty();
  }

  @Test
  void aFewNewRowsOfACompactedFileAreCopiedAndTheTargetKeepsItsFiles() {
    run(
        "CREATE TABLE t AS SELECT i AS id FROM generate_series(1, 100) g(i)",
        "CREATE BRANCH etl",
        "USE BRANCH etl",
        "INSERT INTO t VALUES (101)");
    compact("t", false);
    Set<String> compacted = files("t");
    run("USE BRANCH main", "VACUUM RETAIN '0 seconds'");
    Set<String> own = files("t");
    try (TestSession other = new TestSession(lake)) {
      other.run("BEGIN; DELETE FROM t WHERE id = 1");
      run("MERGE BRANCH etl INTO main");
      other.run("COMMIT");
    }

    assertThat(files("t")).hasSize(2).containsAll(own).doesNotContainAnyElementsOf(compacted);
    assertThat(sql.value("SELECT sum(id) FROM t")).isEqualTo("" + (101 * 102 / 2 - 1));
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void equalityDeletesReachOnlyTheRowsThatTheySaw(int format) throws IOException {
    run(
        "CREATE TABLE t (id int, v text) WITH (format_version = " + format + ")",
        "INSERT INTO t VALUES (1, 'base'), (2, 'base'), (3, 'base')",
        "CREATE BRANCH etl",
        "USE BRANCH etl");
    ForeignWriter source = new ForeignWriter(this, "t");
    source.append(List.of(source.row(2, "etl"), source.row(9, "etl")));
    source.delete(
        source.equalityDeletes(
            Optional.empty(), List.of("id"), new Object[] {1}, new Object[] {9}));
    source.submit();
    run("USE BRANCH main", "INSERT INTO t VALUES (1, 'main')", "INSERT INTO t VALUES (9, 'main')");
    ForeignWriter target = new ForeignWriter(this, "t");
    target.delete(target.equalityDeletes(Optional.empty(), List.of("id"), new Object[] {2}));
    target.submit();

    run("MERGE BRANCH etl INTO main");
    assertThat(sql.rows("SELECT * FROM t ORDER BY 1"))
        .containsExactly("1|main", "2|etl", "3|base", "9|main");
    assertAgrees("t");
    run("MERGE BRANCH main INTO etl", "USE BRANCH etl");
    assertThat(sql.rows("SELECT * FROM t ORDER BY 1"))
        .containsExactly("1|main", "2|etl", "3|base", "9|main");
    assertAgrees("t");
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void columnsAndPartitioningsOfBothSidesNeverMix(int format) {
    run(
        "CREATE TABLE t (id int, old text) PARTITIONED BY (old) WITH (format_version = "
            + format
            + ")",
        "INSERT INTO t VALUES (1, 'o')",
        "CREATE BRANCH etl",
        "USE BRANCH etl",
        "INSERT INTO t VALUES (2, 'o')",
        "ALTER TABLE t ADD COLUMN colour text",
        "ALTER TABLE t SET PARTITIONED BY (colour, truncate(10, id))",
        "INSERT INTO t VALUES (3, 'o', 'red')",
        "ALTER TABLE t SET PARTITIONED BY (old)",
        "USE BRANCH main",
        "ALTER TABLE t ADD COLUMN size text",
        "ALTER TABLE t SET PARTITIONED BY (size)",
        "ALTER TABLE t DROP COLUMN old",
        "ALTER TABLE t ALTER COLUMN id TYPE bigint",
        "INSERT INTO t VALUES (4, 'red')");

    play("MERGE BRANCH etl INTO main");

    assertThat(sql.rows("SELECT id, colour, size FROM t ORDER BY 1"))
        .containsExactly("1|NULL|NULL", "2|NULL|NULL", "3|red|NULL", "4|NULL|red");
    assertThat(rows(iceberg("t"), scan -> scan.where(Expressions.equal("colour", "red"))))
        .hasSize(1);
    play(
        "DELETE FROM t WHERE colour = 'red'",
        "ALTER TABLE t ADD COLUMN third int",
        "MERGE BRANCH main INTO etl",
        "USE BRANCH etl");
    assertThat(sql.rows("SELECT id, size FROM t ORDER BY 1"))
        .containsExactly("1|NULL", "2|NULL", "4|red");
  }

  @Test
  void rowIdsStayUniqueAndAnUpdatedRowKeepsItsOwn() {
    run(
        "CREATE TABLE t (id int, v text) WITH (format_version = 3)",
        "INSERT INTO t VALUES (1, 'a'), (2, 'a')");
    Map<Object, Object> before = rowIds();
    run(
        "CREATE BRANCH etl",
        "USE BRANCH etl",
        "UPDATE t SET v = 'b' WHERE id = 1",
        "INSERT INTO t VALUES (3, 'etl')",
        "USE BRANCH main",
        "INSERT INTO t VALUES (4, 'main')",
        "MERGE BRANCH etl INTO main");

    assertThat(rowIds()).hasSize(4).containsAllEntriesOf(before);
    assertThat(rowIds().values()).doesNotHaveDuplicates();
  }

  private Map<Object, Object> rowIds() {
    Table table = iceberg("t");
    return list(
            IcebergGenerics.read(table)
                .project(MetadataColumns.schemaWithRowLineage(table.schema()))
                .build())
        .stream()
        .collect(toMap((Record row) -> row.getField("id"), row -> row.getField("_row_id")));
  }

  @Test
  void aKeyWithinAStructIsHeeded() throws IOException {
    run("CREATE TABLE t (k struct(id int, note text), v text)");
    ForeignWriter writer = new ForeignWriter(this, "t");
    writer
        .table()
        .updateSchema()
        .allowIncompatibleChanges()
        .requireColumn("k")
        .requireColumn("k.id")
        .setIdentifierFields("k.id")
        .commit();
    writer.submit();
    run(
        "INSERT INTO t VALUES ({'id': 1, 'note': 'a'}, 'base'), ({'id': 2, 'note': 'a'}, 'base')",
        "CREATE BRANCH etl",
        "USE BRANCH etl",
        "UPDATE t SET k = {'id': 1, 'note': 'b'} WHERE (k).id = 2",
        "USE BRANCH main");

    assertFails("MERGE BRANCH etl INTO main", "23505", "duplicate key");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void updatedRowsOfALargeTableAreMergedWithoutReadingIt(boolean compacted) throws IOException {
    run(
        "CREATE TABLE t (id int PRIMARY KEY, v int) WITH (" + MANUAL + ")",
        "INSERT INTO t SELECT i, 0 FROM generate_series(1, 600000) g(i)",
        "CREATE BRANCH etl");
    Set<String> large = new HashSet<>(files("t"));
    run(
        "USE BRANCH etl",
        "UPDATE t SET v = 1 WHERE id % 1000 = 0",
        "USE BRANCH main",
        "DELETE FROM t WHERE id = 1");
    if (compacted) {
      compact("t", false);
      large.addAll(files("t"));
    }
    lose(large);

    run("MERGE BRANCH etl INTO main");

    assertThat(lake.resources().warehouse().table(entry("t")).rowCount()).isEqualTo(599_999);
    assertThat(sql.rows("SHOW HISTORY FOR t").get(0)).contains("|600|600");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theSourcesCompactionIsNotRead(boolean sorted) throws IOException {
    run(
        "CREATE TABLE t (id int, v text) WITH (" + MANUAL + ")",
        "INSERT INTO t SELECT i, md5(i::text) FROM generate_series(1, 60000) g(i)",
        "ALTER TABLE t SET SORTED BY (v)",
        "CREATE BRANCH etl");
    Set<String> large = new HashSet<>(files("t"));
    compact("t", sorted);
    large.addAll(files("t"));
    run("INSERT INTO t VALUES (0, 'new')");
    lose(large);

    run("MERGE BRANCH main INTO etl", "USE BRANCH etl");

    assertThat(lake.resources().warehouse().table(entry("t")).rowCount()).isEqualTo(60_001);
  }

  /**
   * In a large table, rows are first merged as they lie, and compared only if that meets an
   * obstacle.
   */
  @Test
  void aLargeTableMergesByTheSameRules() {
    run(
        "CREATE TABLE t (id int PRIMARY KEY, v int) WITH (" + MANUAL + ")",
        "INSERT INTO t SELECT i, 0 FROM generate_series(1, 600000) g(i)",
        "CREATE BRANCH idle; CREATE BRANCH clash; CREATE BRANCH rekeyed; CREATE BRANCH forgotten",
        "USE BRANCH idle; UPDATE t SET v = CASE id WHEN 2 THEN 2 ELSE v END WHERE id <= 2",
        "USE BRANCH clash; UPDATE t SET v = 5 WHERE id IN (1, 500000)",
        "USE BRANCH rekeyed; UPDATE t SET id = 9 WHERE id = 8",
        "USE BRANCH forgotten; INSERT INTO t VALUES (9, 9)",
        "UPDATE t SET v = 7 WHERE id = 7",
        "USE BRANCH main; UPDATE t SET v = 1 WHERE id = 1");

    run("MERGE BRANCH idle INTO main");
    assertFails("MERGE BRANCH clash INTO main", "40001", "1 row conflict");
    assertFails("MERGE BRANCH rekeyed INTO main", "23505", "duplicate key");
    compact("t", false);
    run("VACUUM RETAIN '0 seconds'");
    assertFails("MERGE BRANCH forgotten INTO main", "23505", "duplicate key");
    run("MERGE BRANCH clash INTO main ON CONFLICT KEEP TARGET");

    assertThat(sql.rows("SELECT * FROM t WHERE v <> 0 ORDER BY 1"))
        .containsExactly("1|1", "2|2", "500000|5");
    assertThat(sql.value("SELECT count(*) FROM t")).isEqualTo("600000");
  }
}
