package dev.tarn.engine.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.catalog.store.Store;
import dev.tarn.common.SqlType;
import dev.tarn.engine.LakeOptions;
import dev.tarn.engine.Parameter;
import dev.tarn.engine.Statement;
import dev.tarn.engine.TestSession;
import dev.tarn.engine.Wiring;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What of the difference between branches no script can show. */
class BranchDiffTest extends IcebergFixture {
  private static final String COUNTS =
      "SELECT table_name, change, rows_added, rows_removed FROM branch_diff('%s', '%s') ORDER BY 1";

  private final AtomicLong walks = new AtomicLong();

  @Override
  LakeOptions optionsFor(Path directory) {
    return LakeOptions.in(directory)
        .withWiring(Wiring.DIRECT.withDatabase(store -> watched(Store.class, store, "")));
  }

  /** Counts the looks for merges, which each comparison of two branches takes. */
  private <T> T watched(Class<T> type, Object target, String query) {
    return type.cast(
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> {
              if (method.getName().startsWith("execute") && query.contains("kind = 'MERGE'")) {
                walks.incrementAndGet();
              }
              Object result;
              try {
                result = method.invoke(target, arguments);
              } catch (InvocationTargetException failure) {
                throw failure.getCause();
              }
              if (result instanceof Connection) {
                return watched(Connection.class, result, "");
              }
              return method.getName().equals("prepareStatement")
                  ? watched(PreparedStatement.class, result, (String) arguments[0])
                  : result;
            }));
  }

  private long walksOf(String query, String... rows) {
    walks.set(0);
    assertThat(sql.rows(query)).containsExactly(rows);
    return walks.get();
  }

  @Test
  void aheadAndBehindAreWorkedOutOnlyWhereTheyAreAskedFor() {
    run("CREATE TABLE t (id int)", "CREATE BRANCH b0", "INSERT INTO t VALUES (1)");
    String ofOne = "SELECT ahead, behind FROM sys.branches WHERE name = 'b0'";
    long alone = walksOf(ofOne, "0|1");
    IntStream.range(1, 20).forEach(i -> run("CREATE BRANCH b" + i));
    run("INSERT INTO t VALUES (2)");
    assertThat(walksOf(ofOne, "0|2")).isPositive().isEqualTo(alone);
    assertThat(walksOf("SELECT count(name), count(expires_at) FROM sys.branches", "21|0")).isZero();
    assertThat(walksOf("SELECT sum(behind) FROM sys.branches", "21")).isGreaterThan(10 * alone);
  }

  @Test
  void versionsMayBeParametersOfAStatementThatIsDescribedFirst() {
    run("CREATE TABLE t (id int)", "CREATE TAG empty", "INSERT INTO t VALUES (1)");
    String first = sql.value("SELECT current_commit()");
    run("INSERT INTO t VALUES (2)");
    Map.of(
            "SELECT table_name, rows_added FROM branch_diff($1, $2)", "t|1",
            "SELECT * FROM table_diff($1, $2, 't')", "1|insert",
            "SELECT commit_id, branch FROM branch_log($1, $2)", first + "|main")
        .forEach(
            (text, row) -> {
              Statement query = Statement.split(text).get(0);
              for (SqlType type : List.of(SqlType.Simple.UNKNOWN, SqlType.Simple.BIGINT)) {
                assertThat(
                        sql.session()
                            .describe(query, List.of(SqlType.Simple.UNKNOWN, type))
                            .columns()
                            .orElseThrow())
                    .hasSize(2);
                List<Parameter> versions =
                    List.of(
                        new Parameter(SqlType.Simple.UNKNOWN, "empty"), new Parameter(type, first));
                assertThat(sql.read(sql.session().executeLast(query, versions)).rows())
                    .containsExactly(row);
              }
            });
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void rowsThatEqualityDeletesTookAreCountedOnce(int format) throws IOException {
    run(
        "CREATE TAG nothing",
        "CREATE TABLE t (id int PRIMARY KEY, v int) WITH (tail_rows = 0, format_version = "
            + format
            + ")",
        "INSERT INTO t SELECT i, 0 FROM generate_series(1, 10) g(i)",
        "CREATE TAG filled");
    ForeignWriter writer = new ForeignWriter(this, "t");
    writer
        .table()
        .newRowDelta()
        .addRows(writer.data(List.of(writer.row(1, 0), writer.row(2, 5))))
        .addDeletes(
            writer.equalityDeletes(
                Optional.empty(),
                List.of("id"),
                new Object[] {1},
                new Object[] {2},
                new Object[] {3},
                new Object[] {99}))
        .commit();
    writer.handOver();
    assertThat(sql.rows(COUNTS.formatted("filled", "main"))).containsExactly("t|changed|1|2");
    assertThat(sql.rows("SELECT * FROM table_diff('filled', 'main', 't') ORDER BY id, v"))
        .containsExactly("2|0|update_before", "2|5|update_after", "3|0|delete");
    assertThat(sql.rows(COUNTS.formatted("nothing", "main"))).containsExactly("t|created|9|0");
    assertThat(sql.value("SELECT sum(id) FROM table_diff('nothing', 'main', 't')")).isEqualTo("52");
    run("CREATE TAG upserted", "DROP TABLE t");
    assertThat(sql.rows(COUNTS.formatted("upserted", "main"))).containsExactly("t|dropped|0|9");
  }

  @Test
  void aLogOfManyPagesKeepsItsOrderAcrossBranches() {
    run("CREATE TABLE t (id int)", "CREATE TAG start", "CREATE BRANCH etl");
    try (TestSession other = new TestSession(lake)) {
      other.run("USE BRANCH etl");
      for (int i = 0; i < 1100; i++) {
        run("CREATE SCHEMA ours" + i);
        other.run("CREATE SCHEMA theirs" + i);
      }
    }
    run("MERGE BRANCH etl INTO main");
    long head = head().commit().value();
    List<String> newestFirst = LongStream.range(0, 2201).mapToObj(i -> "" + (head - i)).toList();
    assertThat(sql.rows("SELECT commit_id FROM branch_log('start', 'main')"))
        .isEqualTo(newestFirst);
    assertThat(
            sql.rows(
                "SELECT commit_id FROM branch_log('main') WHERE commit_id < %d LIMIT 3"
                    .formatted(head - 2000)))
        .isEqualTo(newestFirst.subList(2001, 2004));
  }
}
