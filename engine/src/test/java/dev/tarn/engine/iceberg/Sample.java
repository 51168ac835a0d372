package dev.tarn.engine.iceberg;

import static java.util.stream.Collectors.joining;

import dev.tarn.common.Quoting;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A type with values at its edges, and the transforms that take it. */
record Sample(String type, int leastVersion, List<String> transforms, List<String> literals) {
  private static final String IDENTITY = "v";
  private static final String BUCKET = "bucket(5, v)";
  private static final List<String> CUT = List.of(IDENTITY, BUCKET, "truncate(2, v)");
  private static final List<String> TIMED =
      List.of(IDENTITY, BUCKET, "year(v)", "month(v)", "day(v)", "hour(v)");
  private static final String[] FLOATS = {
    "0", "-0", "1.5", "-1.5", "0.1", "3e38", "1e-38", "NaN", "Infinity", "-Infinity"
  };

  static final List<Sample> PRIMITIVE =
      List.of(
          quoted("boolean", 2, List.of(IDENTITY), "true", "false"),
          quoted("smallint", 2, CUT, "-32768", "-1", "0", "32767"),
          quoted("int", 2, CUT, "-2147483648", "-11", "-1", "0", "1", "34", "2147483647"),
          quoted(
              "bigint",
              2,
              CUT,
              "-9223372036854775808",
              "-11",
              "-1",
              "0",
              "4294967296",
              "9223372036854775807"),
          quoted("real", 2, List.of(IDENTITY), FLOATS),
          quoted("double precision", 2, List.of(IDENTITY), FLOATS),
          quoted("numeric(4,2)", 2, CUT, "-99.98", "-0.01", "0", "1.28", "14.20", "99.99"),
          quoted(
              "numeric(18,0)",
              2,
              CUT,
              "-999999999999999998",
              "-129",
              "0",
              "255",
              "999999999999999999"),
          quoted(
              "numeric(20,20)",
              2,
              CUT,
              "-0.99999999999999999998",
              "0",
              "0.00000000000000000001",
              "0.5"),
          quoted(
              "numeric(38,10)",
              2,
              CUT,
              "-9999999999999999999999999999.9999999998",
              "-0.0000000001",
              "0",
              "1",
              "9999999999999999999999999999.9999999999"),
          quoted(
              "text",
              2,
              CUT,
              "",
              " ",
              "a",
              "NULL",
              "a/b=c%2F",
              "it's",
              "e\u0301e\u0301",
              "\uFFFF",
              "a\uE000",
              "a🙂b",
              "🙂".repeat(20),
              "z".repeat(400),
              "\uDBFF\uDFFF".repeat(17)),
          quoted(
              "bytea",
              2,
              CUT,
              "\\x",
              "\\x00",
              "\\x00ff10",
              "\\x7f",
              "\\x80",
              "\\x" + "ab".repeat(300),
              "\\x" + "ff".repeat(17)),
          quoted(
              "fixed(3)",
              2,
              List.of(IDENTITY, BUCKET),
              "\\x000000",
              "\\x7f0001",
              "\\x800000",
              "\\xffffff"),
          quoted(
              "uuid",
              2,
              List.of(IDENTITY, BUCKET),
              "00000000-0000-0000-0000-000000000000",
              "019b0000-0000-7000-8000-000000000001",
              "019b0000-0000-7000-0000-000000000002",
              "7fffffff-ffff-ffff-ffff-ffffffffffff",
              "80000000-0000-0000-0000-000000000000",
              "f79c3e09-677c-4bbd-a479-3f349cb785e7",
              "ffffffff-ffff-ffff-ffff-ffffffffffff"),
          quoted(
              "date",
              2,
              TIMED.subList(0, 5),
              "0001-01-01",
              "1582-10-10",
              "1969-01-01",
              "1969-12-31",
              "1970-01-01",
              "2024-02-29",
              "9999-12-31"),
          quoted(
              "time",
              2,
              List.of(IDENTITY, BUCKET),
              "00:00:00",
              "00:00:00.000001",
              "12:30:00",
              "23:59:59.999999"),
          quoted(
              "timestamp",
              2,
              TIMED,
              "0001-01-01 00:00:00",
              "1969-12-31 23:00:00",
              "1969-12-31 23:59:59.999999",
              "1970-01-01 00:00:00",
              "2025-12-31 23:30:00",
              "9999-12-31 23:59:59.999999"),
          quoted(
              "timestamptz",
              2,
              TIMED,
              "0001-01-01 00:00:00+00",
              "1969-12-31 23:59:59.999999+00",
              "1970-01-01 00:00:00+00",
              "2026-01-01 01:00:00+05",
              "2026-03-29 01:30:00+00",
              "9999-12-31 23:59:59.999999+00"),
          quoted(
              "timestamp_ns",
              3,
              TIMED,
              "1678-01-01 00:00:00",
              "1969-12-31 23:59:59.999999999",
              "1970-01-01 00:00:00",
              "1970-01-01 00:00:00.000000001",
              "2262-01-01 00:00:00.123456789"),
          quoted(
              "timestamptz_ns",
              3,
              TIMED,
              "1678-01-01 00:00:00+00",
              "1969-12-31 23:59:59.999999999+00",
              "1970-01-01 00:00:00.000000001+00",
              "2026-01-01 01:00:00.123456789+05"));

  static final List<Sample> OTHER =
      List.of(
          quoted("json", 2, List.of(), "{\"b\": 1,  \"a\": [null]}", "null", "\"🙂\""),
          quoted("jsonb", 2, List.of(), "{\"a\": [1, 2.50]}", "1"),
          quoted("varchar(2)", 2, List.of(), "", "🙂🙂"),
          nested("int[]", 2, "ARRAY[1, NULL, 3]", "[]"),
          nested("text[][]", 2, "[['a'], [], NULL, [NULL, 'b']]"),
          nested(
              "struct(a int, b struct(c uuid, d numeric(20,2), e timestamptz))",
              2,
              "{'a': 1, 'b': {'c': 'f79c3e09-677c-4bbd-a479-3f349cb785e7', 'd': -1.25, 'e': '1969-01-01 00:00:00+00'}}",
              "{'a': NULL, 'b': NULL}"),
          nested(
              "map(text, struct(x double precision, y date[]))",
              2,
              "MAP {'k': {'x': 1.5, 'y': [DATE '1969-01-01']}, 'n': NULL}",
              "MAP {}"),
          nested("map(int, time)", 2, "MAP {1: TIME '01:02:03', -1: NULL}"),
          nested(
              "struct(f fixed(2), l fixed(1)[], t timestamp, u uuid)",
              2,
              "{'f': '\\x00ff'::bytea, 'l': ['\\x01'::bytea, NULL], 't': '1969-01-01', 'u': 'f79c3e09-677c-4bbd-a479-3f349cb785e7'}"),
          nested(
              "struct(n timestamp_ns[])",
              3,
              "{'n': ['1969-12-31 23:59:59.999999999'::timestamp_ns]}"),
          nested(
              "variant",
              3,
              "42",
              "'text'::text",
              "true",
              "1.25",
              "[1, 2]",
              "{'a': 1, 'b': {'c': ['x']}}"),
          nested("map(fixed(1), numeric(38,0))", 2, "MAP {'\\x01'::bytea: -1}"));

  /** The types that are easiest to get wrong. Sweeps over all of them are long tests. */
  static Stream<Sample> few() {
    return PRIMITIVE.stream()
        .filter(
            sample ->
                Set.of("double precision", "text", "uuid", "timestamptz_ns")
                    .contains(sample.type()));
  }

  private static Sample quoted(
      String type, int leastVersion, List<String> transforms, String... texts) {
    return new Sample(
        type, leastVersion, transforms, Stream.of(texts).map(Quoting::literal).toList());
  }

  private static Sample nested(String type, int leastVersion, String... literals) {
    return new Sample(type, leastVersion, List.of(), List.of(literals));
  }

  /** Each value as an expression of the type, and NULL last. */
  List<String> values() {
    return Stream.concat(literals.stream(), Stream.of("NULL"))
        .map(literal -> "CAST(" + literal + " AS " + type + ")")
        .toList();
  }

  /** A query for columns {@code id} and {@code v}, with a row for each value. */
  String select() {
    List<String> values = values();
    return IntStream.range(0, values.size())
        .mapToObj(i -> "SELECT " + i + " AS id, " + values.get(i) + " AS v")
        .collect(joining(" UNION ALL "));
  }

  String create(String name, int version, String layout) {
    return "CREATE TABLE %s (id int, v %s) %s WITH (format_version = %d)"
        .formatted(name, type, layout, Math.max(version, leastVersion));
  }

  @Override
  public String toString() {
    return type;
  }
}
