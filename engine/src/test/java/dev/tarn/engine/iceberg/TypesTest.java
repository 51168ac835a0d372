package dev.tarn.engine.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every type, at its edges and under every transform, as Iceberg's library reads and writes it. */
class TypesTest extends IcebergFixture {
  static List<Sample> primitive() {
    return Sample.PRIMITIVE;
  }

  static Stream<Sample> all() {
    return Stream.concat(Sample.PRIMITIVE.stream(), Sample.OTHER.stream());
  }

  @ParameterizedTest
  @MethodSource("all")
  void valuesSurviveTarnsWriterAndIcebergs(Sample sample) throws IOException {
    List<String> expected = cells(sample.select());
    for (int version = sample.leastVersion(); version <= 3; version++) {
      run("DROP TABLE IF EXISTS t", sample.create("t", version, ""));
      play("INSERT INTO t " + sample.select());
      assertThat(cells("SELECT * FROM t")).isEqualTo(expected);

      List<Record> rows = list(IcebergGenerics.read(iceberg("t")).build());
      play("TRUNCATE t");
      ForeignWriter writer = new ForeignWriter(this, "t");
      writer.append(rows);
      writer.handOver();
      assertThat(cells("SELECT * FROM t")).isEqualTo(expected);
      play("UPDATE t SET id = id + 100 WHERE id > 0");
    }
  }

  @ParameterizedTest
  @MethodSource("primitive")
  void partitionsAreThoseOfIcebergsTransforms(Sample sample) {
    run("SET TIME ZONE 'Asia/Kathmandu'", sample.create("t", 2, ""));
    for (String transform : sample.transforms()) {
      run("TRUNCATE t; ALTER TABLE t SET PARTITIONED BY (" + transform + ")");
      play("INSERT INTO t " + sample.select() + "; DELETE FROM t WHERE id = 1");
      assertThat(cells("SELECT * FROM t"))
          .isEqualTo(cells("SELECT * FROM (" + sample.select() + ") s WHERE id <> 1"));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      int          | truncate(10, v) | -2147483648
      bigint       | truncate(10, v) | -9223372036854775808
      numeric(4,2) | truncate(10, v) | -99.99
      numeric(38,0)| truncate(10, v) | -99999999999999999999999999999999999999
      timestamp    | hour(v)         | 290000-01-01
      """)
  void aValueThatHasNoPartitionIsRefusedByColumn(String type, String transform, String value) {
    run("CREATE TABLE t (v " + type + ") PARTITIONED BY (" + transform + ")");
    assertFails("INSERT INTO t VALUES ('" + value + "')", "22", transform, "partition");
    assertThat(sql.value("SELECT count(*) FROM t")).isEqualTo("0");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      time           | '24:00:00'
      date           | 'infinity'
      timestamptz[]  | ['-infinity'::timestamptz]
      time[]         | [TIME '24:00:00']
      struct(a time) | {'a': TIME '24:00:00'}
      """)
  void aMomentThatIcebergLacksIsRefused(String type, String value) {
    run("CREATE TABLE t (closes " + type + ")");
    assertFails("INSERT INTO t VALUES (" + value + ")", "22008", "closes");
  }

  static List<Sample> other() {
    return Sample.OTHER;
  }

  /** DuckDB lays a variant out anew for each file's values. */
  @ParameterizedTest
  @MethodSource("other")
  void filesOfUnlikeValuesAreReadTogether(Sample sample) throws IOException {
    List<String> values = sample.values();
    run(
        "BEGIN; CREATE TABLE t (id int) WITH (format_version = 3); INSERT INTO t VALUES ("
            + (values.size() - 1)
            + "); ALTER TABLE t ADD v "
            + sample.type());
    for (int i = 0; i < values.size() - 1; i++) {
      run("INSERT INTO t SELECT " + i + ", " + values.get(i));
    }
    play("COMMIT");
    assertThat(cells("SELECT * FROM t")).isEqualTo(cells(sample.select()));
    // An equality delete makes Tarn read by field id.
    ForeignWriter writer = new ForeignWriter(this, "t");
    writer.delete(writer.equalityDeletes(Optional.empty(), List.of("id"), new Object[] {-1}));
    writer.handOver();
    assertThat(cells("SELECT * FROM t")).isEqualTo(cells(sample.select()));
  }

  @Test
  void aVariantIsAWholeColumn() {
    run("CREATE TABLE t (s struct(a int)) WITH (format_version = 3)");
    assertFails("ALTER TABLE t ADD s.v variant", "0A000", "\"s\"", "variant");
    assertFails("ALTER TABLE t ADD l variant[]", "0A000", "\"l\"", "variant");
  }

  @ParameterizedTest
  @ValueSource(strings = {"snappy", "zstd", "gzip", "uncompressed"})
  void icebergReadsEachCodec(String codec) {
    run("CREATE TABLE t (id int, s text, d double precision) WITH (compression = " + codec + ")");
    play(
        "INSERT INTO t SELECT i, 'v' || i % 7, i / 3.0 FROM generate_series(1, 3000) g(i); DELETE FROM t WHERE id % 5 = 0");
  }
}
