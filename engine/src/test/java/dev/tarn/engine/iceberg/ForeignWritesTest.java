package dev.tarn.engine.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.engine.TestSession;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tarn reads what Iceberg's writers wrote, and goes on from there. */
class ForeignWritesTest extends IcebergFixture {
  private ForeignWriter writer;

  private void create(int version) {
    run(
        "CREATE TABLE t (id int, k text, note text) WITH (format_version = " + version + ")",
        "ALTER TABLE t SET PARTITIONED BY (k)");
    writer = new ForeignWriter(this, "t");
  }

  private DataFile append(String k, int... ids) throws IOException {
    return writer.append(
        IntStream.of(ids).mapToObj(id -> writer.row(id, k, id % 2 == 0 ? null : "odd")).toList());
  }

  private static Object[] key(@Nullable Object... values) {
    return values;
  }

  private void assertIds(String ids) {
    assertThat(sql.value("SELECT string_agg(id::text, ' ' ORDER BY id) FROM t")).isEqualTo(ids);
    assertThat(sql.value("SELECT count(*) FROM t")).isEqualTo("" + ids.split(" ").length);
    assertAgrees("t");
  }

  @Test
  void positionDeletesOfOneFileOrOfAPartition() throws IOException {
    create(2);
    DataFile first = append("a", 1, 2, 3, 4);
    DataFile second = append("a", 5, 6, 7, 8);
    append("b", 9, 10);
    writer.delete(writer.positionDeletes(List.of(first, second), 0));
    writer.delete(writer.positionDeletes(List.of(first), 0, 1));
    writer.handOver();
    assertIds("3 4 6 7 8 9 10");
    run("DELETE FROM t WHERE id = 3", "UPDATE t SET id = 60 WHERE id = 6");
    assertIds("4 7 8 9 10 60");
    run("ALTER TABLE t SET (format_version = 3)", "DELETE FROM t WHERE id IN (4, 7)");
    assertIds("8 9 10 60");
    assertThat(lake.check().problems()).isEmpty();
  }

  @Test
  void deletionVectors() throws IOException {
    create(3);
    writer.delete(
        writer
            .vectors(List.of(append("a", 1, 2, 3, 4), append("b", 5, 6, 7, 8)), 0, 2)
            .toArray(DeleteFile[]::new));
    writer.handOver();
    assertIds("2 4 6 8");
    run("UPDATE t SET id = 20 WHERE id = 2");
    assertIds("4 6 8 20");
    assertThat(lake.check().problems()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void equalityDeletesReachOnlyOlderRowsOfTheirPartition(int version) throws IOException {
    create(version);
    DataFile a = append("a", 1, 2, 3);
    append("b", 1, 2, 3);
    writer
        .table()
        .newRowDelta()
        .addDeletes(writer.equalityDeletes(Optional.of(a), List.of("id"), key(1), key(2), key(4)))
        .addRows(writer.data(List.of(writer.row(2, "a", "same commit"))))
        .commit();
    writer.delete(writer.equalityDeletes(Optional.empty(), List.of("id"), key(3)));
    append("a", 4);
    writer.handOver();
    assertIds("1 2 2 4");
    run("INSERT INTO t VALUES (3, 'a', 'by Tarn')");
    assertThat(sql.run("UPDATE t SET note = 'x' WHERE id < 3").tag()).isEqualTo("UPDATE 3");
    assertIds("1 2 2 3 4");
    assertThat(sql.run("DELETE FROM t").tag()).isEqualTo("DELETE 5");
    assertAgrees("t");
    assertThat(lake.check().problems()).isEmpty();
  }

  @Test
  void equalityDeletesMatchNullsAndOutliveTheirColumn() throws IOException {
    create(2);
    run("INSERT INTO t VALUES (6, 'a', NULL), (7, 'a', 'odd')");
    writer = new ForeignWriter(this, "t");
    append("a", 1, 2, 3, 4);
    writer.delete(
        writer.equalityDeletes(
            Optional.empty(),
            List.of("id", "note"),
            key(2, null),
            key(3, null),
            key(1, "odd"),
            key(6, null)));
    writer.handOver();
    assertIds("3 4 7");
    run("ALTER TABLE t RENAME note TO remark", "ALTER TABLE t ALTER id TYPE bigint");
    assertIds("3 4 7");
    run("ALTER TABLE t DROP remark", "ALTER TABLE t ADD note text");
    assertThat(sql.rows("SELECT id FROM t ORDER BY id")).containsExactly("3", "4", "7");
  }

  @Test
  void equalityDeletesOnAFieldOfAStruct() throws IOException {
    run(
        "CREATE TABLE t (id int, s struct(a int, b text))",
        "INSERT INTO t VALUES (1, {'a': 1, 'b': 'x'}), (2, {'a': 2, 'b': 'y'}), (3, {'a': NULL, 'b': 'z'})");
    writer = new ForeignWriter(this, "t");
    Types.StructType part = writer.table().schema().select("s.a").findType("s").asStructType();
    writer.delete(
        writer.equalityDeletes(
            Optional.empty(), List.of("s.a"), key(ForeignWriter.record(part, 1))));
    writer.handOver();
    assertThat(sql.rows("SELECT id, s.b FROM t ORDER BY id")).containsExactly("2|y", "3|z");
  }

  @Test
  void aTransactionLosesToAnEqualityDeleteThatMayNameItsRows() throws IOException {
    create(2);
    append("a", 1, 2);
    writer.handOver();
    try (TestSession other = new TestSession(lake)) {
      other.run("BEGIN; UPDATE t SET note = 'back' WHERE id = 1");
      writer.delete(writer.equalityDeletes(Optional.empty(), List.of("id"), key(1)));
      writer.handOver();
      assertThatThrownBy(() -> other.run("COMMIT")).hasMessageContaining("could not serialize");
    }
    assertIds("2");
  }

  @Test
  void requiredNestedFieldsStayRequired() throws IOException {
    run("CREATE TABLE t (id int)");
    writer = new ForeignWriter(this, "t");
    writer
        .table()
        .updateSchema()
        .addColumn("s", Types.StructType.of(NestedField.required(1, "a", Types.IntegerType.get())))
        .addColumn("l", Types.ListType.ofRequired(1, Types.StringType.get()))
        .addColumn(
            "m", Types.MapType.ofRequired(1, 2, Types.StringType.get(), Types.LongType.get()))
        .commit();
    Record struct = ForeignWriter.record(writer.table().schema().findType("s").asStructType(), 5);
    writer.append(
        List.of(
            writer.row(1, struct, List.of("x"), Map.of("k", 1L)), writer.row(2, null, null, null)));
    writer.handOver();
    assertIds("1 2");
    assertThat(sql.rows("SELECT id FROM t WHERE s.a IS NULL")).containsExactly("2");
    assertFails("INSERT INTO t (s) VALUES ({'a': NULL})", "23502", "\"s\"");
    assertFails("INSERT INTO t (l) VALUES (['x', NULL])", "23502", "\"l\"");
    assertFails("INSERT INTO t (m) VALUES (MAP {'k': NULL})", "23502", "\"m\"");
    run("UPDATE t SET id = id + 10");
    assertIds("11 12");
  }

  @Test
  void nestedDefaultsFillOldRows() throws IOException {
    run(
        "CREATE TABLE t (id int, s struct(a int)) WITH (format_version = 3)",
        "INSERT INTO t VALUES (1, {'a': 1}), (2, NULL)");
    writer = new ForeignWriter(this, "t");
    writer
        .table()
        .updateSchema()
        .addColumn("s", "b", Types.StringType.get(), null, Literal.of("it's"))
        .addRequiredColumn("r", Types.LongType.get(), null, Literal.of(7L))
        .commit();
    writer.handOver();
    assertThat(cells("SELECT * FROM t")).containsExactly("1|(1|'it's')|7", "2|NULL|7");
    run("INSERT INTO t (id) VALUES (3)");
    assertIds("1 2 3");
  }

  @ParameterizedTest
  @ValueSource(strings = {"geometry", "geography", "unknown"})
  void aColumnOfAnotherTypeFailsAloneAndClearly(String type) throws IOException {
    create(3);
    append("a", 1, 2);
    writer.table().updateSchema().addColumn("odd", Types.fromPrimitiveString(type)).commit();
    writer.handOver();
    assertThat(sql.rows("SELECT id FROM t WHERE k = 'a' ORDER BY id")).containsExactly("1", "2");
    assertFails("SELECT * FROM t", "0A000", "\"odd\"", type);
    assertFails("SELECT id FROM t WHERE odd IS NULL", "0A000", "\"odd\"", type);
    assertFails("UPDATE t SET id = 0", "0A000", type);
    run("DELETE FROM t WHERE id = 1", "ALTER TABLE t DROP odd", "INSERT INTO t (id) VALUES (3)");
    assertIds("2 3");
  }

  @Test
  void aCompactionByAnotherEngineChangesNoRow() throws IOException {
    create(2);
    run("INSERT INTO t VALUES (1, 'a', NULL), (2, 'a', NULL)", "DELETE FROM t WHERE id = 1");
    writer = new ForeignWriter(this, "t");
    writer
        .table()
        .newRewrite()
        .validateFromSnapshot(writer.table().currentSnapshot().snapshotId())
        .deleteFile(dataFiles(writer.table()).get(0))
        .addFile(writer.data(List.of(writer.row(2, "a", null))))
        .commit();
    writer.table().rewriteManifests().clusterBy(file -> 0).commit();
    writer.handOver();
    assertIds("2");
    run("UPDATE t SET id = 3");
    assertIds("3");
  }
}
