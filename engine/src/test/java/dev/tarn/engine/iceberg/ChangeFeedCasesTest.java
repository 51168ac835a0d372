package dev.tarn.engine.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.common.Column;
import dev.tarn.common.SqlType;
import dev.tarn.engine.Parameter;
import dev.tarn.engine.Statement;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.data.Record;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The feed over histories that a random one seldom meets. */
class ChangeFeedCasesTest extends IcebergFixture {
  private static final String MANUAL = "WITH (tail_rows = 12, auto_maintenance = false)";

  @Override
  boolean hasTails() {
    return true;
  }

  private long commit() {
    return head().commit().value();
  }

  @Test
  void versionsMayBeParametersOfAStatementThatIsDescribedFirst() {
    run("CREATE TABLE t (id int)", "CREATE TAG empty", "INSERT INTO t VALUES (1)");
    String first = sql.value("SELECT current_commit()");
    run("INSERT INTO t VALUES (2)");
    Statement query = Statement.split("SELECT id, _change FROM table_changes('t', $1, $2)").get(0);
    for (SqlType type :
        List.of(SqlType.Simple.UNKNOWN, SqlType.Simple.BIGINT, SqlType.Simple.TEXT)) {
      assertThat(sql.session().describe(query, List.of(SqlType.Simple.UNKNOWN, type)).columns())
          .contains(
              List.of(
                  new Column("id", SqlType.Simple.INTEGER),
                  new Column("_change", SqlType.Simple.TEXT)));
      List<Parameter> range =
          List.of(new Parameter(SqlType.Simple.UNKNOWN, "empty"), new Parameter(type, first));
      assertThat(sql.read(sql.session().executeLast(query, range)).rows())
          .containsExactly("1|insert");
    }
  }

  @Test
  void aRowThatIsRemovedWhileItsFileIsRewrittenShowsOnce() {
    run(
        "CREATE TABLE t (id int PRIMARY KEY, v int) " + MANUAL,
        "INSERT INTO t SELECT i, 0 FROM generate_series(1, 50) g(i)");
    long after = commit();
    assertThat(
            compact(
                "t",
                false,
                () -> run("UPDATE t SET v = 1 WHERE id = 7", "DELETE FROM t WHERE id = 8")))
        .isPresent();
    run("UPDATE t SET v = 2 WHERE id = 7", "DELETE FROM t WHERE id > 6");
    assertThat(
            sql.rows(
                "SELECT id, v, _change FROM table_changes('t', "
                    + after
                    + ") WHERE id < 10 ORDER BY _commit, id, v"))
        .containsExactly(
            "7|0|update_before",
            "7|1|update_after",
            "8|0|delete",
            "7|1|update_before",
            "7|2|update_after",
            "7|2|delete",
            "9|0|delete");
  }

  @Test
  void filesOfAPartitioningThatARestoreForgotAreRead() throws IOException {
    run("CREATE TABLE t (id int, region text) " + MANUAL);
    long empty = commit();
    run("ALTER TABLE t SET PARTITIONED BY (region)");
    ForeignWriter writer = new ForeignWriter(this, "t");
    writer.append(List.of(writer.row(1, "eu")));
    writer.handOver();
    run(
        "RESTORE TABLE t TO VERSION " + empty,
        "ALTER TABLE t SET PARTITIONED BY (id)",
        "ALTER TABLE t RENAME COLUMN region TO place");
    assertThat(
            sql.rows(
                "SELECT id, place, _change FROM table_changes('t', "
                    + empty
                    + ") ORDER BY _commit"))
        .containsExactly("1|eu|insert", "1|eu|delete");
  }

  @Test
  void aRewriteThatLosesRowsIsNotTakenForACompaction() throws IOException {
    run(
        "CREATE TABLE t (id int, v int) " + MANUAL,
        "INSERT INTO t SELECT i, 0 FROM generate_series(1, 20) g(i)");
    long after = commit();
    ForeignWriter writer = new ForeignWriter(this, "t");
    List<Record> rows = IntStream.rangeClosed(2, 20).mapToObj(id -> writer.row(id, 0)).toList();
    writer
        .table()
        .newRewrite()
        .deleteFile(dataFiles(writer.table()).get(0))
        .addFile(writer.data(rows))
        .commit();
    writer.handOver();
    assertThat(sql.rows("SELECT id, _change FROM table_changes('t', " + after + ")"))
        .containsExactly("1|delete");
  }

  @Test
  void aRestoredFileComesBackWithoutWhatItsTailHadRemoved() {
    run(
        "CREATE TABLE t " + MANUAL + " AS SELECT i FROM generate_series(1, 20) g(i)",
        "DELETE FROM t WHERE i = 1");
    long before = commit();
    run("DELETE FROM t");
    long emptied = commit();
    run("RESTORE TABLE t TO VERSION " + before);
    assertThat(sql.value("SELECT count(*), min(i) FROM table_changes('t', " + emptied + ")"))
        .isEqualTo("19|2");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3})
  void aDroppedFieldThatComesBackIsNullMeanwhileWhateverUpkeepDid(int flushes) {
    run(
        "CREATE TABLE t (id int PRIMARY KEY, c int, s struct(a int, b int)) " + MANUAL,
        "INSERT INTO t VALUES (1, 5, ROW(6, 7))");
    if (flushes % 2 == 1) {
      flush("t");
    }
    long whole = commit();
    run("ALTER TABLE t DROP COLUMN c, DROP COLUMN s.b");
    if (flushes >= 2) {
      flush("t");
      compact("t", false);
    }
    run("RESTORE TABLE t TO VERSION " + whole);
    assertThat(
            sql.rows(
                "SELECT c, s.a, s.b, _change FROM table_changes('t', "
                    + whole
                    + ") ORDER BY _commit, _change DESC"))
        .containsExactly(
            "5|6|7|update_before",
            "NULL|6|NULL|update_after",
            "NULL|6|NULL|update_before",
            "5|6|7|update_after");
  }
}
