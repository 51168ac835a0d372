package dev.tarn.engine.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Skipping files never changes an answer, in Tarn or in Iceberg's planner; and files are skipped.
 */
class PruningTest extends IcebergFixture {
  private static final List<String> OPERATORS =
      List.of("=", "<>", "<", "<=", ">", ">=", "IS DISTINCT FROM", "IS NOT DISTINCT FROM");

  static List<Sample> samples() {
    return Sample.PRIMITIVE;
  }

  @ParameterizedTest
  @MethodSource("dev.tarn.engine.iceberg.Sample#few")
  void skippingFilesChangesNoAnswer(Sample sample) throws IOException {
    compare(sample, 12);
  }

  @Tag("long")
  @ParameterizedTest
  @MethodSource("samples")
  void skippingFilesChangesNoAnswerOfMany(Sample sample) throws IOException {
    compare(sample, 300);
  }

  /**
   * The table holds each value once under every transform, and in files of several values by both
   * writers.
   */
  private void compare(Sample sample, int predicates) throws IOException {
    List<String> values = sample.values();
    run("SET TIME ZONE 'America/St_Johns'", "BEGIN", sample.create("t", 2, ""));
    for (int i = 0; i < values.size(); i += 2) {
      run(
          "INSERT INTO t SELECT * FROM ("
              + sample.select()
              + ") s WHERE id IN ("
              + i
              + ", "
              + (i + 1)
              + ")");
    }
    for (String transform : sample.transforms()) {
      run(
          "ALTER TABLE t SET PARTITIONED BY (" + transform + ")",
          "INSERT INTO t " + sample.select());
    }
    run("COMMIT");
    addForeignFiles(values.size());
    Random random = new Random(sample.type().hashCode());
    for (int i = 0; i < predicates; i++) {
      String predicate = predicate(random, values, 1);
      // An aggregate's own filter reaches no scan.
      assertThat(sql.value("SELECT count(*), sum(id) FROM t WHERE " + predicate))
          .as(predicate)
          .isEqualTo(
              sql.value(
                  "SELECT count(*) FILTER (WHERE %1$s), sum(id) FILTER (WHERE %1$s) FROM t"
                      .formatted(predicate)));
    }
  }

  private void addForeignFiles(int values) throws IOException {
    List<Record> rows =
        dataFiles(iceberg("t")).stream()
            .filter(file -> file.specId() == 0)
            .flatMap(file -> new FileAudit(iceberg("t"), file).rows().stream())
            .sorted(Comparator.comparing(row -> (Integer) row.get(0)))
            .toList();
    assertThat(rows).hasSize(values);
    run("ALTER TABLE t SET PARTITIONED BY ()");
    ForeignWriter writer = new ForeignWriter(this, "t");
    writer.append(rows.subList(0, values / 2));
    writer.append(rows.subList(values / 2, values));
    writer.append(rows.subList(0, values - 2));
    writer.handOver();
  }

  private static String predicate(Random random, List<String> values, int depth) {
    Supplier<String> value = () -> values.get(random.nextInt(values.size()));
    return switch (random.nextInt(depth > 0 ? 11 : 8)) {
      case 0 -> random.nextBoolean() ? "v IS NULL" : "v IS NOT NULL";
      case 1 ->
          "v "
              + (random.nextBoolean() ? "NOT " : "")
              + "IN ("
              + value.get()
              + ", "
              + value.get()
              + ")";
      case 2 -> "v BETWEEN " + value.get() + " AND " + value.get();
      case 8 -> "NOT (" + predicate(random, values, 0) + ")";
      case 9 -> predicate(random, values, 0) + " OR " + predicate(random, values, 0);
      case 10 -> predicate(random, values, 0) + " AND " + predicate(random, values, 0);
      default -> "v " + OPERATORS.get(random.nextInt(OPERATORS.size())) + " " + value.get();
    };
  }

  @ParameterizedTest
  @MethodSource("samples")
  void aLookupSkipsFilesInBothEngines(Sample sample) {
    List<String> values = sample.values();
    run("BEGIN", sample.create("t", 2, ""));
    for (int i = 0; i < values.size(); i++) {
      run("INSERT INTO t SELECT " + i + ", " + values.get(i));
    }
    run("COMMIT");
    String probe = values.get(Math.min(2, values.size() - 2));
    assertThat(filesRead("v = " + probe)).isBetween(1, values.size() / 2);
    assertThat(filesRead("v IS NULL")).isEqualTo(1);

    Table table = iceberg("t");
    for (Record row : list(IcebergGenerics.read(table).build())) {
      Object value =
          new InternalRecordWrapper(table.schema().asStruct()).wrap(row).get(1, Object.class);
      assertThat(rows(table, scan -> scan.where(equalTo(value, table.schema().findType("v")))))
          .contains(Cells.ofRow(row, 2));
    }
  }

  private static Expression equalTo(@Nullable Object value, Type type) {
    if (value == null) {
      return Expressions.isNull("v");
    } else if (value instanceof Number number && Double.isNaN(number.doubleValue())) {
      return Expressions.isNaN("v");
    }
    return type instanceof Types.TimestampNanoType
        ? Expressions.predicate(Expression.Operation.EQ, "v", Expressions.nanos((Long) value))
        : Expressions.equal("v", value);
  }

  private int filesRead(String predicate) {
    Matcher scan =
        Pattern.compile("files read (\\d+)")
            .matcher(sql.rows("EXPLAIN SELECT * FROM t WHERE " + predicate).get(0));
    assertThat(scan.find()).isTrue();
    return Integer.parseInt(scan.group(1));
  }

  @Test
  void aConstantAtTheEndOfItsTypeDoesNotWrapAround() {
    run(
        "CREATE TABLE t (i int, l bigint) PARTITIONED BY (truncate(10, i), truncate(10, l))",
        "INSERT INTO t VALUES (5, 5)");
    for (String predicate :
        List.of(
            "i >= -2147483647",
            "i > -2147483647",
            "l >= -9223372036854775807",
            "l > -9223372036854775807",
            "i < 3000000000",
            "i <= 2147483647")) {
      assertThat(sql.value("SELECT count(*) FROM t WHERE " + predicate))
          .as(predicate)
          .isEqualTo("1");
    }
    run(
        "CREATE TABLE h (v timestamp) PARTITIONED BY (hour(v))",
        "INSERT INTO h VALUES ('2026-01-01')");
    for (String end : List.of("200000-01-01", "250000-01-01", "infinity")) {
      assertThat(sql.value("SELECT count(*) FROM h WHERE v < '" + end + "'"))
          .as(end)
          .isEqualTo("1");
    }
  }

  @Test
  void filesFromBeforeASchemaChangeAreJudgedByIt() {
    run(
        "CREATE TABLE t (i int, f real, n numeric(4,2), s struct(a int)) PARTITIONED BY (i, f, truncate(5, n)) WITH (format_version = 3)",
        "INSERT INTO t VALUES (1, 0.1, 1.25, {'a': 1}), (2, 2.5, -1.25, NULL)",
        "ALTER TABLE t ALTER i TYPE bigint, ALTER f TYPE double precision, ALTER n TYPE numeric(30,2), ADD d int DEFAULT 7, ADD e int, ADD s.b int");
    for (String predicate :
        List.of(
            "i = 1",
            "f = 0.1::real::double precision",
            "f > 0.1 AND f < 1",
            "n = 1.25",
            "d = 7 AND i < 2",
            "d IS NOT NULL AND i = 1",
            "e IS NULL AND i = 1",
            "s.a = 1",
            "s.a IS NULL",
            "s.b IS NULL AND i = 2",
            "s IS NULL")) {
      assertThat(sql.value("SELECT count(*) FROM t WHERE " + predicate))
          .as(predicate)
          .isEqualTo("1");
    }
    assertThat(filesRead("i = 1")).isEqualTo(1);
    assertThat(filesRead("s.a = 1")).isEqualTo(1);
  }
}
