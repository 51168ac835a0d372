package dev.tarn.engine.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.common.Cancellation;
import dev.tarn.engine.TestSession;
import dev.tarn.table.Job;
import dev.tarn.table.Rewriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.TableMetadata;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Upkeep moves rows, and never decides whether a transaction succeeds. */
class MovedRowsTest extends IcebergFixture {
  private static final String SUMS = "SELECT count(*), sum(id), sum(v) FROM t";

  @Override
  boolean hasTails() {
    return true;
  }

  private void upkeep() {
    flush("t");
    compact("t", false);
  }

  /** Rows 1 to 4 are in two files, and 5 and 6 in the tail. */
  private void create(String options) {
    run(
        "DROP TABLE IF EXISTS t",
        "CREATE TABLE t (id int PRIMARY KEY, v int) " + options,
        "INSERT INTO t VALUES (1, 0), (2, 0)");
    flush("t");
    run("INSERT INTO t VALUES (3, 0), (4, 0)");
    flush("t");
    run("INSERT INTO t VALUES (5, 0), (6, 0)");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          UPDATE t SET v = 1 WHERE id IN (2, 5)              | DELETE FROM t WHERE id IN (1, 6)  | 4 14 2
          UPDATE t SET v = 1 WHERE id = 2                    | DELETE FROM t WHERE id = 2        | 40001
          DELETE FROM t WHERE id = 5                         | UPDATE t SET v = v WHERE id = 5   | 40001
          INSERT INTO t VALUES (7, 1) ON CONFLICT DO NOTHING | INSERT INTO t VALUES (7, 2)       | 40001
          INSERT INTO t VALUES (7, 1) ON CONFLICT DO NOTHING | INSERT INTO t VALUES (8, 2)       | 8 36 3
          INSERT INTO t VALUES (5, 1) ON CONFLICT (id) DO UPDATE SET v = 1 | INSERT INTO t VALUES (8, 2) | 7 29 3
          TRUNCATE t                                         | INSERT INTO t VALUES (8, 2)       | 1 8 2
          ALTER TABLE t ALTER v SET NOT NULL                 | SELECT 1                          | 6 21 0
          ALTER TABLE t ALTER v SET NOT NULL                 | INSERT INTO t VALUES (8, NULL)    | 40001
          ALTER TABLE t ADD d int DEFAULT 3; UPDATE t SET v = d | SELECT 1                       | 6 21 18
          ALTER TABLE t SET (format_version = 3); DELETE FROM t WHERE id IN (1, 5) | SELECT 1    | 4 15 0
          CREATE OR REPLACE TABLE t AS SELECT 9 AS id, 9 AS v | SELECT 1                         | 1 9 9
          DROP TABLE t; CREATE TABLE t AS SELECT 9 AS id, 9 AS v | SELECT 1                      | 1 9 9
          DROP TABLE t                                       | INSERT INTO t VALUES (8, 2)       | 40001
          """)
  void aTransactionEndsTheSameWithAndWithoutUpkeep(String ours, String theirs, String outcome) {
    for (boolean withUpkeep : List.of(false, true)) {
      create("PARTITIONED BY (bucket(2, id))");
      try (TestSession other = new TestSession(lake)) {
        run("BEGIN", ours);
        for (String statement : List.of("SELECT 1", theirs)) {
          other.run(statement);
          if (withUpkeep) {
            TestSession own = sql;
            sql = other;
            upkeep();
            sql = own;
          }
        }
      }
      if (outcome.equals("40001")) {
        assertFails("COMMIT", outcome, "concurrent");
      } else {
        run("COMMIT");
        assertThat(sql.value(SUMS)).isEqualTo(outcome.replace(' ', '|'));
      }
    }
    assertAgrees("t");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "format_version = 2",
        "format_version = 3",
        "format_version = 2, tail_rows = 0",
        "format_version = 3, tail_rows = 0"
      })
  void whatIsDeletedDuringARewriteStaysDeleted(String options) {
    create("WITH (" + options + ")");

    assertThat(
            compact(
                "t",
                false,
                () -> run("DELETE FROM t WHERE id IN (2, 5)", "UPDATE t SET v = 1 WHERE id = 3")))
        .isPresent();

    assertThat(sql.value(SUMS)).isEqualTo("4|14|1");
    restart();
    assertThat(sql.value(SUMS)).isEqualTo("4|14|1");
    assertAgrees("t");
  }

  @Test
  void whatChangesDuringAFlushStaysInTheTail() {
    create("");
    AtomicBoolean once = new AtomicBoolean();
    Runnable meanwhile =
        () -> {
          if (!once.getAndSet(true)) {
            CompletableFuture.runAsync(
                    () -> run("UPDATE t SET v = 1 WHERE id = 6", "INSERT INTO t VALUES (7, 0)"))
                .join();
          }
        };

    rewriter()
        .flush(
            head().branch().orElseThrow(),
            entry("t").id(),
            new Job("admin", "flush", List.of(), new Cancellation(), meanwhile, Optional.empty()));

    assertThat(entry("t").tail().rows()).isEqualTo(2);
    assertThat(rows(iceberg("t"), all -> all)).hasSize(6);
    assertThat(sql.value(SUMS)).isEqualTo("7|28|1");
    assertAgrees("t");
  }

  @Test
  void aRewriteThatWasOvertakenLeavesNoFile() throws IOException {
    create("");
    Path data = Path.of(URI.create(iceberg("t").location() + "/data"));
    List<String> files = new ArrayList<>();

    Optional<Rewriter.Work> work =
        compact(
            "t",
            false,
            () -> {
              compact("t", false);
              files.addAll(List.of(data.toFile().list()));
            });

    assertThat(work).isEmpty();
    assertThat(data.toFile().list()).containsExactlyInAnyOrderElementsOf(files);
  }

  /** A sort scatters more rows than a piece has runs for. Each row has a twin. */
  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void rowsAreFoundByValueAfterASort(int version) {
    run(
        "CREATE TABLE t WITH (format_version = "
            + version
            + ") AS SELECT (i * 7919) % 40000 AS id, 0 AS v, [0.5::float8] AS f, NULL::text AS s FROM generate_series(1, 80000) g(i)",
        "ALTER TABLE t SET SORTED BY (id)");
    try (TestSession winner = new TestSession(lake);
        TestSession loser = new TestSession(lake);
        TestSession lateLoser = new TestSession(lake)) {
      winner.run("BEGIN; UPDATE t SET v = 1 WHERE id IN (5, 39999)");
      loser.run("BEGIN; DELETE FROM t WHERE id = 7");
      lateLoser.run("BEGIN; DELETE FROM t WHERE id = 8");

      assertThat(
              compact(
                  "t",
                  true,
                  () ->
                      run(
                          "DELETE FROM t WHERE id BETWEEN 1000 AND 1999",
                          "DELETE FROM t WHERE id = 7")))
          .isPresent();
      run("DELETE FROM t WHERE id = 8");
      assertThat(sql.rows("SELECT id FROM t LIMIT 3")).containsExactly("0", "0", "1");
      upkeep();

      winner.run("COMMIT");
      assertThatThrownBy(() -> loser.run("COMMIT")).hasMessageContaining("same rows");
      assertThatThrownBy(() -> lateLoser.run("COMMIT")).hasMessageContaining("same rows");
    }
    assertThat(sql.value("SELECT count(*), sum(id), sum(v * id) FROM t"))
        .isEqualTo((80000 - 2004) + "|" + (39999L * 40000 - 2999 * 1000 - 30) + "|" + 2 * 40004);
  }

  @Test
  void aNewPartitioningPutsNoEntryForEachRowIntoTheCatalog() {
    run(
        "CREATE TABLE t AS SELECT i AS id, 0 AS v FROM generate_series(1, 300000) g(i)",
        "ALTER TABLE t SET PARTITIONED BY (bucket(20, id))");
    try (TestSession other = new TestSession(lake)) {
      other.run("BEGIN; UPDATE t SET v = id WHERE id IN (7, 299999)");
      compact("t", false);
      long commit = head().commit().value();
      assertThat(
              lake.resources()
                  .catalog()
                  .tails()
                  .chain(entry("t").id(), commit - 1, commit, unused -> false))
          .singleElement()
          .satisfies(piece -> assertThat(piece.content().size()).isLessThan(10_000));
      other.run("COMMIT");
    }
    assertThat(sql.value(SUMS)).isEqualTo("300000|" + 300000L * 300001 / 2 + "|300006");
  }

  @Test
  void aRewriteAppliesEqualityDeletesAndLeavesLaterOnesInForce() throws IOException {
    create("");
    deleteByValue(1);
    try (TestSession other = new TestSession(lake)) {
      other.run("BEGIN; UPDATE t SET v = 1 WHERE id = 3");

      assertThat(compact("t", false, () -> deleteByValue(2))).isPresent();
      other.run("COMMIT");
    }

    assertThat(sql.value(SUMS)).isEqualTo("4|18|1");
    assertThat(sql.value("SELECT count(*) FROM sys.files WHERE content = 'deletes'"))
        .isEqualTo("1");
    assertAgrees("t");
  }

  @Test
  void truncateTakesOnlyWhatEqualityDeletesHaveLeft() {
    for (boolean withUpkeep : List.of(false, true)) {
      create("");
      deleteByValue(2);
      String before = sql.value("SELECT current_commit()");
      try (TestSession other = new TestSession(lake)) {
        other.run("BEGIN; TRUNCATE t");
        if (withUpkeep) {
          upkeep();
        }
        other.run("COMMIT");
      }
      assertThat(sql.rows("SELECT * FROM t")).isEmpty();
      assertThat(sql.rows("SELECT id FROM table_changes('t', " + before + ")"))
          .containsExactlyInAnyOrder("1", "3", "4", "5", "6");
      assertAgrees("t");
    }
  }

  @Test
  void aSortTellsVariantsApartAndLosesNoConflictWithAnEqualityDelete() {
    run(
        "CREATE TABLE t WITH (format_version = 3) AS SELECT ((i * 7919) % 60000)::int AS id, 1::variant AS v FROM generate_series(1, 60000) g(i)",
        "INSERT INTO t VALUES (5, '1'::text::variant), (6, '1'::text::variant)",
        "ALTER TABLE t SET SORTED BY (id)");
    try (TestSession winner = new TestSession(lake);
        TestSession loser = new TestSession(lake)) {
      winner.run(
          "BEGIN; DELETE FROM t WHERE id IN (5, 6) AND (variant_typeof(v) = 'VARCHAR') = (id = 5)");
      loser.run("BEGIN; DELETE FROM t WHERE id = 7");
      assertThat(compact("t", true, () -> deleteByValue(7))).isPresent();
      winner.run("COMMIT");
      assertThatThrownBy(() -> loser.run("COMMIT")).hasMessageContaining("same rows");
    }
    assertThat(sql.rows("SELECT id, variant_typeof(v) = 'VARCHAR' FROM t WHERE id BETWEEN 5 AND 7"))
        .containsExactlyInAnyOrder("5|f", "6|t");
  }

  @Test
  void aNewDefinitionKeepsThePartitioningThatAFlushHadToDeclare() {
    run("CREATE TABLE t (id int) PARTITIONED BY (bucket(2, id))");
    // Other engines make a partitioned table without the empty partitioning.
    ForeignWriter writer = new ForeignWriter(this, "t");
    TableMetadata.Builder edit = TableMetadata.buildFrom(writer.current());
    new MetadataUpdate.RemovePartitionSpecs(Set.of(0)).applyTo(edit);
    writer.commit(writer.current(), edit.build());
    writer.handOver();
    run(
        "INSERT INTO t VALUES (-2147483648), (1)",
        "ALTER TABLE t SET PARTITIONED BY (truncate(10, id))");
    try (TestSession other = new TestSession(lake)) {
      other.run("BEGIN; ALTER TABLE t ADD c int");
      flush("t");
      other.run("COMMIT");
    }
    restart();
    assertThat(sql.rows("SELECT * FROM t")).containsExactlyInAnyOrder("-2147483648|NULL", "1|NULL");
    assertAgrees("t");
  }

  private void deleteByValue(int id) {
    flush("t");
    ForeignWriter writer = new ForeignWriter(this, "t");
    try {
      writer.delete(writer.equalityDeletes(Optional.empty(), List.of("id"), new Object[] {id}));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
    writer.submit();
  }

  @Test
  void manyRowGroupsKeepTheirFiltersAndStatistics() {
    run(
        "CREATE TABLE t AS SELECT i AS id, 'v' || i % 50 AS s, CASE WHEN i = 200000 THEN 'NaN'::float8 ELSE i END AS d FROM generate_series(1, 300000) g(i)");
    try (TestSession other = new TestSession(lake)) {
      other.run("BEGIN; DELETE FROM t WHERE id IN (1, 150000, 300000)");
      compact("t", false);
      other.run("COMMIT");
    }

    assertThat(sql.value("SELECT count(*), sum(id) FROM t WHERE s = 'v0'"))
        .isEqualTo("5998|" + (50L * 6000 * 6001 / 2 - 450000));
    assertThat(sql.value("SELECT id FROM t WHERE d > 1e9")).isEqualTo("200000");
    dataFiles(iceberg("t")).forEach(file -> new FileAudit(iceberg("t"), file).verify());
  }

  @Test
  void aStreamOfDeletesKeepsFewDeleteFilesAndSeldomRewritesAPosition() {
    run("CREATE TABLE t WITH (tail_rows = 0) AS SELECT i AS id FROM generate_series(1, 100) g(i)");
    Map<String, Long> written = new HashMap<>();
    for (int id = 1; id <= 32; id++) {
      run("DELETE FROM t WHERE id = " + id);
      List<String> files =
          sql.rows("SELECT record_count, path FROM sys.files WHERE content = 'deletes'");
      assertThat(files).hasSizeLessThanOrEqualTo(3);
      files.forEach(file -> written.put(file, Long.valueOf(file.substring(0, file.indexOf('|')))));
    }

    // One file that each delete replaces would make it 32 * 33 / 2.
    assertThat(written.values().stream().mapToLong(Long::longValue).sum()).isLessThan(32 * 6);
    assertAgrees("t");
  }
}
