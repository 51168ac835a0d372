package dev.tarn.engine.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.Lake;
import dev.tarn.engine.LakeOptions;
import dev.tarn.engine.TestSession;
import dev.tarn.engine.Wiring;
import dev.tarn.table.storage.Store;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Small writes: where they go, and that no change of the table or flush loses them. */
class TailTest extends IcebergFixture {
  private final AtomicBoolean storeIsDown = new AtomicBoolean();

  @Override
  boolean hasTails() {
    return true;
  }

  @Override
  LakeOptions optionsFor(Path directory) {
    return super.optionsFor(directory).withWiring(Wiring.DIRECT.withStorage(this::failing));
  }

  private Store failing(Store store) {
    return (Store)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {Store.class},
            (proxy, method, arguments) -> {
              if (storeIsDown.get() && method.getName().startsWith("upload")) {
                throw new TarnException(ErrorCode.IO_ERROR, "the disk is on fire");
              }
              try {
                return method.invoke(store, arguments);
              } catch (InvocationTargetException thrown) {
                throw thrown.getCause();
              }
            });
  }

  private List<Path> stored() throws IOException {
    try (Stream<Path> files = Files.walk(lake.resources().directory().resolve("warehouse"))) {
      return files.filter(Files::isRegularFile).sorted().toList();
    }
  }

  private int dataFiles() {
    return Integer.parseInt(sql.value("SELECT count(*) FROM sys.files WHERE content = 'data'"));
  }

  @Test
  void smallStatementsOfEveryKindWriteNoFileAndSurviveARestart() throws IOException {
    run(
        "CREATE TABLE t (id int PRIMARY KEY, v text)",
        "INSERT INTO t SELECT i, 'filed' FROM generate_series(1, 2000) g(i)");
    List<Path> before = stored();

    run(
        "INSERT INTO t VALUES (3001, 'new')",
        "INSERT INTO t SELECT id + 3001, 'copied' FROM t WHERE id < 3",
        "UPDATE t SET v = 'updated' WHERE id IN (1, 3001)",
        "DELETE FROM t WHERE id IN (2, 3002)",
        "INSERT INTO t VALUES (3, 'upsert') ON CONFLICT (id) DO UPDATE SET v = excluded.v",
        "MERGE INTO t USING (VALUES (4), (3004)) s(id) ON t.id = s.id WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT VALUES (s.id, 'merged')");
    restart();

    assertThat(stored()).isEqualTo(before);
    assertThat(sql.rows("SELECT * FROM t WHERE id < 6 OR id > 2000 ORDER BY id"))
        .containsExactly(
            "1|updated", "3|upsert", "5|filed", "3001|updated", "3003|copied", "3004|merged");
    assertThat(sql.value("SELECT row_count FROM sys.tables")).isEqualTo("2001");
    assertAgrees("t");
  }

  @Test
  void aTailLeavesTheFilesToBeReadOnAllThreads() {
    run(
        "CREATE TABLE t AS SELECT i AS id, i % 7 AS v FROM generate_series(1, 2000) g(i)",
        "INSERT INTO t VALUES (0, 0)");

    // DuckDB feeds both aggregates from one scan, in order: by batches, or else on one thread.
    assertThat(
            String.join("\n", sql.rows("EXPLAIN ANALYZE SELECT sum(id), count(DISTINCT v) FROM t")))
        .contains("tail rows 1", "Order Mode: BATCH_INDEX");
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void rowsAreKnownByFieldIdThroughAnyChangeOfColumns(int version) {
    run(
        "CREATE TABLE t (a int, b text, r real, n numeric(4,1), s struct(x int, y text)[]) WITH (format_version = "
            + version
            + ")",
        "INSERT INTO t VALUES (1, 'old b', 0.1, 1.5, [{'x': 1, 'y': 'a\"b'}, NULL])",
        "ALTER TABLE t DROP b",
        "ALTER TABLE t ADD b text",
        "ALTER TABLE t RENAME a TO z",
        "ALTER TABLE t RENAME b TO a",
        "ALTER TABLE t ALTER z TYPE bigint, ALTER r TYPE double precision, ALTER n TYPE numeric(20,1)",
        "BEGIN; INSERT INTO t (z, a) VALUES (2, 'new b'); ALTER TABLE t ADD d int DEFAULT 7; INSERT INTO t (z, d) VALUES (3, NULL); COMMIT");
    String query = "SELECT z, a, r, n, s[1].y, d FROM t ORDER BY z";
    List<String> expected =
        List.of(
            "1|NULL|" + (double) 0.1f + "|1.5|a\"b|7",
            "2|new b|NULL|NULL|NULL|7",
            "3|NULL|NULL|NULL|NULL|NULL");

    assertThat(sql.rows(query)).isEqualTo(expected);
    assertAgrees("t");
    assertThat(sql.rows(query)).isEqualTo(expected);
  }

  @Test
  void aStructsFieldsAreKnownByIdToo() {
    run(
        "CREATE TABLE t (s struct(x int, y text))",
        "INSERT INTO t VALUES ({'x': 1, 'y': 'gone'}), (NULL)",
        "ALTER TABLE t DROP s.y",
        "ALTER TABLE t ADD s.y text",
        "ALTER TABLE t RENAME s.x TO w");

    assertThat(sql.rows("SELECT s IS NULL, s.w, s.y FROM t"))
        .containsExactlyInAnyOrder("f|1|NULL", "t|NULL|NULL");
    assertAgrees("t");
  }

  @Test
  void aColumnThatNoTailHoldsCanComeAfterItsRows() {
    run(
        "CREATE TABLE t (id int) WITH (format_version = 3)",
        "INSERT INTO t VALUES (1)",
        "ALTER TABLE t ADD v variant, ADD f fixed(2)",
        "INSERT INTO t VALUES (2, 'x', '\\x0102')");

    assertThat(sql.rows("SELECT id, v IS NULL, f FROM t ORDER BY id"))
        .containsExactly("1|t|NULL", "2|f|\\x0102");
    assertAgrees("t");
  }

  @Test
  void noRowEntersATailThatCouldNotBeFlushed() {
    for (Type type :
        List.of(Types.UnknownType.get(), Types.ListType.ofOptional(9, Types.VariantType.get()))) {
      run(
          "CREATE OR REPLACE TABLE t (id int) WITH (format_version = 3)",
          "BEGIN; INSERT INTO t VALUES (1)");
      ForeignWriter writer = new ForeignWriter(this, "t");
      writer.table().updateSchema().addColumn("strange", type).commit();
      writer.handOver();
      assertFails("COMMIT", "40001", "definition");
    }
  }

  @Test
  void aDeeplyNestedValueGoesToAFile() {
    run(
        "CREATE TABLE t (s "
            + "struct(a ".repeat(20)
            + "int"
            + ")".repeat(20)
            + ") WITH (tail_bytes = 16000000)",
        "INSERT INTO t VALUES (" + "{'a': ".repeat(20) + "1" + "}".repeat(20) + ")");
    assertThat(entry("t").tail().bytes()).isZero();
    assertThat(sql.value("SELECT s" + ".a".repeat(20) + " FROM t")).isEqualTo("1");
  }

  @Test
  void aFlushBringsBackNoOlderValueAndChangesNoPast() {
    run("CREATE TABLE t (id int, v int)", "INSERT INTO t VALUES (1, 0)");
    Map<String, String> values = new LinkedHashMap<>();
    for (int v = 1; v <= 6; v++) {
      run("UPDATE t SET v = " + v);
      String commit = sql.value("SELECT current_commit()");
      values.put(commit, "" + v);
      if (v % 2 == 0) {
        flush("t");
        assertThat(sql.value("SELECT current_commit()")).isEqualTo(commit);
      }
    }
    restart();

    values.forEach(
        (commit, v) ->
            assertThat(sql.value("SELECT v FROM t AT (VERSION => " + commit + ")")).isEqualTo(v));
    assertThat(sql.rows("SHOW HISTORY FOR t")).hasSize(8);
    assertThat(sql.value("SELECT count(*) FROM sys.commits WHERE upkeep")).isEqualTo("3");
  }

  @Test
  void aTailGoesWithItsTableIntoBranchesRestoresAndUndrops() {
    run(
        "CREATE TABLE t (id int)",
        "INSERT INTO t VALUES (1), (2)",
        "CREATE TAG two",
        "CREATE BRANCH side",
        "DELETE FROM t WHERE id = 1");
    flush("t");
    run(
        "USE BRANCH side",
        "DELETE FROM t WHERE id = 2",
        "INSERT INTO t VALUES (3)",
        "DROP TABLE t",
        "UNDROP TABLE t");
    assertThat(sql.rows("SELECT * FROM t")).containsExactlyInAnyOrder("1", "3");
    assertAgrees("t");

    run(
        "USE BRANCH main",
        "INSERT INTO t VALUES (4)",
        "BEGIN; RESTORE TABLE t TO VERSION 'two'; UPDATE t SET id = 5 WHERE id = 2; COMMIT");
    assertThat(sql.rows("SELECT * FROM t")).containsExactlyInAnyOrder("1", "5");
    assertAgrees("t");

    run("INSERT INTO t VALUES (6)", "CREATE OR REPLACE TABLE t (id int)");
    assertThat(sql.rows("SELECT * FROM t")).isEmpty();
  }

  @Test
  void whatExceedsALimitGoesToFilesAlsoWhenSmallStatementsAddUp() {
    run(
        "CREATE TABLE t (v text) WITH (tail_rows = 3, tail_bytes = 100)",
        "INSERT INTO t VALUES ('a'), ('b'), ('c')");
    assertThat(dataFiles()).isZero();
    run(
        "INSERT INTO t VALUES ('d'), ('e'), ('f'), ('g')",
        "INSERT INTO t VALUES (repeat('x', 101))",
        "INSERT INTO t SELECT repeat('y', 101)");
    assertThat(dataFiles()).isEqualTo(3);

    run("BEGIN");
    for (int i = 0; i < 5; i++) {
      run("INSERT INTO t VALUES ('" + i + "')");
    }
    run("DELETE FROM t WHERE v IN ('0', '4', 'a', 'd')", "COMMIT");

    assertThat(dataFiles()).isEqualTo(4);
    assertThat(sql.value("SELECT string_agg(left(v, 1), '' ORDER BY v) FROM t"))
        .isEqualTo("123bcefgxy");
    assertAgrees("t");
  }

  @Test
  void badLimitsAreRefused() {
    for (String option :
        List.of(
            "tail_rows = 100001",
            "tail_bytes = 0",
            "tail_age = 'soon'",
            "retention = '3 fortnights'",
            "auto_maintenance = 2")) {
      assertFails(
          "CREATE TABLE t (id int) WITH (" + option + ")",
          "22023",
          option.substring(0, option.indexOf(' ')));
    }
  }

  @Test
  void aRowThatALaterPartitioningCannotPlaceIsStillFlushed() {
    run(
        "CREATE TABLE t (id int) PARTITIONED BY (bucket(2, id))",
        "INSERT INTO t VALUES (-2147483648), (1)",
        "ALTER TABLE t SET PARTITIONED BY (truncate(10, id))");

    assertAgrees("t");
    assertThat(sql.value("SELECT count(*) FROM t")).isEqualTo("2");
  }

  @Test
  void aConstraintMayRestOnADeleteThatIsStillInTheTail() {
    run(
        "CREATE TABLE t AS SELECT nullif(i, 2) AS id FROM generate_series(1, 3) g(i)",
        "DELETE FROM t WHERE id IS NULL",
        "ALTER TABLE t ALTER id SET NOT NULL");
    compact("t", false);
    flush("t");
    compact("t", false);

    assertThat(sql.rows("SELECT * FROM t")).containsExactlyInAnyOrder("1", "3");
    assertAgrees("t");
  }

  @Test
  void writersKeepATailBoundedAndFailWithTheCauseWhenTheyCannot() {
    run("CREATE TABLE t (id int) WITH (tail_rows = 1, auto_maintenance = false)");
    for (int i = 0; i < 12; i++) {
      run("INSERT INTO t VALUES (" + i + ")");
      assertThat(entry("t").tail().rows()).isLessThanOrEqualTo(4);
    }

    storeIsDown.set(true);
    for (int i = 12; i < 18; i++) {
      run("INSERT INTO t VALUES (" + i + ")");
    }
    assertFails("INSERT INTO t VALUES (-1)", "53000", "\"t\"", "the disk is on fire");
    assertThat(entry("t").tail().rows()).isEqualTo(10);

    storeIsDown.set(false);
    run("INSERT INTO t VALUES (18)");
    assertThat(sql.value("SELECT count(*), sum(id) FROM t")).isEqualTo("19|" + 18 * 19 / 2);
  }

  @Test
  void anotherNodesStreamOfAppendsShutsNoChangeOut() throws Exception {
    run("CREATE TABLE t (id int PRIMARY KEY, n int)");
    AtomicBoolean stop = new AtomicBoolean();
    try (Lake twin = Lake.open(optionsFor(lake.resources().directory()));
        TestSession writer = new TestSession(twin)) {
      CountDownLatch begun = new CountDownLatch(200);
      CompletableFuture<Integer> appended =
          CompletableFuture.supplyAsync(
              () -> {
                int count = 0;
                for (; !stop.get(); begun.countDown()) {
                  writer.run("INSERT INTO t (id, n) VALUES (" + ++count + ", 0)");
                }
                return count;
              });
      try {
        assertThat(begun.await(2, TimeUnit.MINUTES)).isTrue();
        run(
            "INSERT INTO t VALUES (-1, 1) ON CONFLICT DO NOTHING",
            "ALTER TABLE t ADD note text",
            "ALTER TABLE t ALTER n SET NOT NULL",
            "INSERT INTO t SELECT -i, 1 FROM generate_series(1, 2000) g(i) ON CONFLICT DO NOTHING");
      } finally {
        stop.set(true);
      }
      int count = appended.get();
      assertThat(sql.value("SELECT count(*), sum(n) FROM t")).isEqualTo((count + 2000) + "|2000");
    }
  }

  @Test
  void writersOnTwoNodesLoseNothingToEachOtherOrToUpkeep() throws Exception {
    run("CREATE TABLE t (id int, n int)", "INSERT INTO t VALUES (0, 0)");
    ExecutorService threads = Executors.newCachedThreadPool();
    try (Lake twin = Lake.open(optionsFor(lake.resources().directory()))) {
      List<CompletableFuture<Void>> writers = new ArrayList<>();
      for (Lake node : List.of(lake, twin, lake, twin)) {
        writers.add(
            CompletableFuture.runAsync(
                () -> {
                  try (TestSession writer = new TestSession(node)) {
                    for (int i = 1; i <= 25; i++) {
                      writer.run("INSERT INTO t VALUES (" + i + ", 0)");
                      writer.run("UPDATE t SET n = n + 1 WHERE id = 0");
                    }
                  }
                },
                threads));
      }
      CompletableFuture<Void> all =
          CompletableFuture.allOf(writers.toArray(CompletableFuture[]::new));
      while (!all.isDone()) {
        flush("t");
        compact("t", false);
      }
      all.get();
    } finally {
      threads.shutdownNow();
    }

    assertThat(sql.value("SELECT count(*), sum(id), sum(n) FROM t"))
        .isEqualTo("101|" + 4 * 325 + "|100");
    assertAgrees("t");
  }
}
