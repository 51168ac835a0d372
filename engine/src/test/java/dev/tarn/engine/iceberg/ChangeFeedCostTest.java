package dev.tarn.engine.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.catalog.store.Store;
import dev.tarn.engine.LakeOptions;
import dev.tarn.engine.Wiring;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * What a feed reads. Calls of the metadata database are counted. The engine reads local files by
 * itself, so what it must not touch of them is destroyed.
 */
class ChangeFeedCostTest extends IcebergFixture {
  private static final String MANUAL = " WITH (auto_maintenance = false)";

  /** It joins one write in many, such as a renewal of the lease. */
  private static final String RANDOM_SWEEP = "DELETE FROM writes ";

  private final AtomicLong queries = new AtomicLong();
  private final AtomicLong rows = new AtomicLong();
  private final Thread tester = Thread.currentThread();

  @Override
  LakeOptions optionsFor(Path directory) {
    return LakeOptions.in(directory)
        .withWiring(Wiring.DIRECT.withDatabase(store -> counted(Store.class, store)));
  }

  private <T> T counted(Class<T> type, Object target) {
    return type.cast(
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> {
              Object result;
              try {
                result = method.invoke(target, arguments);
              } catch (InvocationTargetException failure) {
                throw failure.getCause();
              }
              if (Thread.currentThread().equals(tester)) {
                queries.addAndGet(method.getName().startsWith("execute") ? 1 : 0);
                rows.addAndGet(method.getName().equals("next") && result.equals(true) ? 1 : 0);
              }
              Class<?> kind = method.getReturnType();
              boolean leadsOn =
                  Set.of(Connection.class, PreparedStatement.class, ResultSet.class).contains(kind);
              boolean random =
                  method.getName().equals("prepareStatement")
                      && ((String) arguments[0]).startsWith(RANDOM_SWEEP);
              return leadsOn && result != null && !random ? counted(kind, result) : result;
            }));
  }

  private String commit() {
    return sql.value("SELECT current_commit()");
  }

  /** The queries and rows that a feed takes from the catalog, on a node that has just started. */
  private List<Long> costOf(String query, String... expected) {
    restart();
    sql.run("SELECT 1");
    queries.set(0);
    rows.set(0);
    assertThat(sql.rows(query)).containsExactly(expected);
    return List.of(queries.get(), rows.get());
  }

  private static Path pathOf(DataFile file) {
    return Path.of(file.location().replaceFirst("^file:(//)?", ""));
  }

  private static void destroy(DataFile file, long from, long bytes) throws IOException {
    try (RandomAccessFile content = new RandomAccessFile(pathOf(file).toFile(), "rw")) {
      content.seek(from);
      content.write(new byte[(int) bytes]);
    }
  }

  @Test
  void neitherEarlierNorLaterCommitsNorOtherFilesAreRead() throws IOException {
    List<List<Long>> costs = new ArrayList<>();
    for (int size : List.of(1, 12)) {
      String table = "t" + size;
      Runnable history =
          () -> {
            for (int i = 0; i < size; i++) {
              run("INSERT INTO " + table + " SELECT i FROM generate_series(1, 2000) g(i)");
              IntStream.range(0, 10).forEach(row -> run("INSERT INTO " + table + " VALUES (0)"));
            }
            flush(table);
          };
      run("CREATE TABLE " + table + " (id int)" + MANUAL);
      history.run();
      List<DataFile> earlier = dataFiles(iceberg(table));
      String after = commit();
      run(
          "INSERT INTO " + table + " VALUES (-1), (-2)",
          "INSERT INTO " + table + " SELECT -i FROM generate_series(3, 5002) g(i)",
          "DELETE FROM " + table + " WHERE id = -1");
      flush(table);
      String upTo = commit();
      history.run();
      for (DataFile file : earlier) {
        Files.delete(pathOf(file));
      }
      costs.add(
          costOf(
              "SELECT _change, count(id) FROM table_changes('%s', %s, %s) GROUP BY 1 ORDER BY 1"
                  .formatted(table, after, upTo),
              "delete|1",
              "insert|5002"));
    }
    assertThat(costs.get(1)).isEqualTo(costs.get(0));
  }

  @Test
  void aChangedRowOfALargeFileCostsItsRowGroup() throws IOException {
    run(
        "CREATE TABLE t"
            + MANUAL
            + " AS SELECT i AS id, i * 7 AS v FROM generate_series(1, 500000) g(i)");
    DataFile file = dataFiles(iceberg("t")).get(0);
    String after = commit();
    run(
        "UPDATE t SET v = 0 WHERE id = (SELECT id FROM t LIMIT 1)",
        "DELETE FROM t WHERE id = 500000");
    List<String> changes = sql.rows("SELECT * FROM table_changes('t', " + after + ") ORDER BY ALL");
    assertThat(changes).hasSize(3);
    List<Long> groups = file.splitOffsets();
    destroy(file, groups.get(1), groups.get(groups.size() - 1) - groups.get(1));
    restart();
    assertThat(sql.rows("SELECT * FROM table_changes('t', " + after + ") ORDER BY ALL"))
        .isEqualTo(changes);
    assertFails("SELECT sum(v) FROM t", "XX001", "damaged");
  }

  @Test
  void columnsThatAQueryDoesNotUseAreNotRead() throws IOException {
    String after = commit();
    run(
        "CREATE TABLE t"
            + MANUAL
            + " AS SELECT md5(i::text) AS note, i AS id FROM generate_series(1, 5000) g(i)");
    DataFile file = dataFiles(iceberg("t")).get(0);
    destroy(file, file.splitOffsets().get(0), file.columnSizes().get(1));
    assertThat(sql.value("SELECT sum(id) FROM table_changes('t', " + after + ")"))
        .isEqualTo("12502500");
    assertFails("SELECT max(note) FROM table_changes('t', " + after + ")", "XX001", "damaged");
  }

  @Test
  void compactionsAndFilesThatAnEqualityDeleteCannotReachAreNotRead() throws IOException {
    run("CREATE TABLE t (id int)" + MANUAL);
    ForeignWriter writer = new ForeignWriter(this, "t");
    DataFile far = writer.append(List.of(writer.row(1), writer.row(2)));
    writer.append(List.of(writer.row(8), writer.row(9)));
    writer.handOver();
    String after = commit();

    writer = new ForeignWriter(this, "t");
    writer.delete(writer.equalityDeletes(Optional.empty(), List.of("id"), new Object[] {9}));
    writer.handOver();
    writer = new ForeignWriter(this, "t");
    DataFile rewritten = writer.data(List.of(writer.row(2), writer.row(1)));
    Table table = writer.table();
    table
        .newRewrite()
        .validateFromSnapshot(table.currentSnapshot().snapshotId())
        .deleteFile(far)
        .addFile(rewritten)
        .commit();
    writer.handOver();
    compact("t", false);

    Files.delete(pathOf(far));
    Files.delete(pathOf(rewritten));
    assertThat(sql.rows("SELECT id, _change FROM table_changes('t', " + after + ")"))
        .containsExactly("9|delete");
  }

  @Test
  void manyCommitsAreReadInPages() {
    oneRowCommits(2500);
  }

  @Tag("long")
  @Test
  void soAreAHundredThousand() {
    oneRowCommits(100_000);
  }

  private void oneRowCommits(long count) {
    run("CREATE TABLE t (id bigint, note text)" + MANUAL);
    String after = commit();
    for (int i = 1; i <= count; i++) {
      run("INSERT INTO t VALUES (" + i + ", '" + "x".repeat(200) + "')");
    }
    List<Long> cost =
        costOf(
            "SELECT count(DISTINCT _commit), sum(id), min(length(note)) FROM table_changes('t', "
                + after
                + ")",
            count + "|" + count * (count + 1) / 2 + "|200");
    assertThat(cost.get(0)).isLessThan(30 + count / 50);
    assertThat(cost.get(1)).isLessThan(3 * count);
  }
}
