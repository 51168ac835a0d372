package dev.tarn.engine.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.engine.Lake;
import dev.tarn.engine.TestSession;
import dev.tarn.testing.LocalFiles;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Version 3's row ids, as Iceberg's reader derives them. */
class RowLineageTest extends IcebergFixture {
  private Map<Integer, Long> read(NestedField column) {
    Table table = iceberg("t");
    Map<Integer, Long> values = new TreeMap<>();
    list(IcebergGenerics.read(table)
            .project(MetadataColumns.schemaWithRowLineage(table.schema()))
            .build())
        .forEach(
            row -> values.put((Integer) row.getField("id"), (Long) row.getField(column.name())));
    assertThat(values).doesNotContainValue(null);
    return values;
  }

  private Map<Integer, Long> rowIds() {
    Map<Integer, Long> ids = read(MetadataColumns.ROW_ID);
    assertThat(ids.values()).doesNotHaveDuplicates();
    return ids;
  }

  private void create(int version) {
    run(
        "CREATE TABLE t (id int PRIMARY KEY, n int) PARTITIONED BY (bucket(2, n)) WITH (format_version = "
            + version
            + ")",
        "INSERT INTO t SELECT i, i FROM generate_series(1, 8) g(i)");
  }

  @Test
  void anUpdatedRowKeepsItsIdAndTakesTheNewSequenceNumber() {
    create(3);
    Map<Integer, Long> before = rowIds();
    play(
        "UPDATE t SET n = n + 1 WHERE id < 3",
        "UPDATE t SET n = 0 WHERE id = 1; UPDATE t SET n = 1 WHERE id IN (1, 3)",
        "INSERT INTO t VALUES (4, 0), (40, 0) ON CONFLICT (id) DO UPDATE SET n = 0",
        "ALTER TABLE t ADD r int DEFAULT (random() * 0)::int",
        "MERGE INTO t USING (VALUES (5), (50)) s(id) ON t.id = s.id WHEN MATCHED THEN UPDATE SET n = 0 WHEN NOT MATCHED THEN INSERT (id) VALUES (s.id)");
    assertThat(rowIds()).containsAllEntriesOf(before).hasSize(10);
    long last = iceberg("t").currentSnapshot().sequenceNumber();
    assertThat(read(MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER))
        .containsEntry(5, last)
        .containsEntry(50, last)
        .containsEntry(6, last - 1);
  }

  @Test
  void aRewriteKeepsIdsAndTheNumbersOfLastUpdatesAndATailKeepsIds() {
    create(3);
    run("UPDATE t SET n = 0 WHERE id = 1");
    Map<Integer, Long> ids = rowIds();
    Map<Integer, Long> updates = read(MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER);

    compact("t", false);
    compact("t", false);
    assertThat(rowIds()).isEqualTo(ids);
    assertThat(read(MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER)).isEqualTo(updates);

    run(
        "ALTER TABLE t SET (tail_rows = 10)",
        "UPDATE t SET n = 5 WHERE id = 2",
        "UPDATE t SET n = 6 WHERE id = 2",
        "INSERT INTO t VALUES (9, 9)");
    flush("t");
    assertThat(rowIds()).containsAllEntriesOf(ids).hasSize(9);
  }

  @Test
  void idsSurviveWholeFileDeletesAndRebases() {
    create(3);
    Map<Integer, Long> before = rowIds();
    try (TestSession other = new TestSession(lake)) {
      other.run("BEGIN; UPDATE t SET n = 0 WHERE id = 1; INSERT INTO t VALUES (20, 0)");
      run(
          "INSERT INTO t SELECT i, i FROM generate_series(30, 39) g(i)",
          "UPDATE t SET n = n WHERE id BETWEEN 2 AND 8");
      other.run("COMMIT");
    }
    assertThat(rowIds()).containsAllEntriesOf(before).hasSize(19);
  }

  @Test
  void idsNeverRepeatAcrossBranchesOrAfterARestore() {
    create(3);
    Map<Integer, Long> all = new HashMap<>(rowIds());
    run("CREATE TAG start", "CREATE BRANCH side");
    int id = 100;
    for (String step :
        List.of(
            "USE BRANCH side",
            "USE BRANCH main",
            "RESTORE TABLE t TO VERSION 'start'",
            "CREATE OR REPLACE TABLE t (id int, n int)",
            "USE BRANCH side")) {
      run(step, "INSERT INTO t VALUES (" + id++ + ", 0)");
      all.putAll(rowIds());
    }
    assertThat(all.values()).hasSize(13).doesNotHaveDuplicates();
  }

  @Test
  void twoOpenLakesThatRaceNeitherLoseARowNorRepeatAnId() throws Exception {
    create(3);
    Map<Integer, Long> before = rowIds();
    String step = "UPDATE t SET n = n + 1 WHERE id = 1; INSERT INTO t VALUES (%d, 0)";
    try (Lake twin = Lake.open(optionsFor(lake.resources().directory()));
        TestSession other = new TestSession(twin)) {
      CompletableFuture<Void> racing =
          CompletableFuture.runAsync(
              () -> IntStream.range(100, 106).forEach(id -> other.run(step.formatted(id))));
      IntStream.range(200, 206).forEach(id -> run(step.formatted(id)));
      racing.get();
    }
    assertThat(sql.value("SELECT n FROM t WHERE id = 1")).isEqualTo("13");
    assertThat(rowIds()).containsAllEntriesOf(before).hasSize(20);
    assertThat(lake.check().problems()).isEmpty();
  }

  @Test
  void rowsGetIdsWithTheFirstChangeAfterAnUpgrade() {
    create(2);
    play(
        "DELETE FROM t WHERE id = 8",
        "ALTER TABLE t SET (format_version = 3)",
        "UPDATE t SET n = 0 WHERE id = 1");
    Map<Integer, Long> before = rowIds();
    play("UPDATE t SET n = 0 WHERE id < 5");
    assertThat(rowIds()).isEqualTo(before).hasSize(7);
  }

  @Tag("long")
  @Test
  void idsSurviveTheMergingOfManifests() {
    create(3);
    Map<Integer, Long> before = rowIds();
    for (int i = 100; i < 205; i++) {
      run("INSERT INTO t VALUES (" + i + ", 0)");
    }
    assertThat(iceberg("t").currentSnapshot().dataManifests(new LocalFiles())).hasSizeLessThan(20);
    Map<Integer, Long> merged = rowIds();
    assertThat(merged).containsAllEntriesOf(before);
    run("UPDATE t SET n = 1 WHERE id % 3 = 0");
    assertThat(rowIds()).isEqualTo(merged);
  }
}
