package dev.tarn.pipeline.mirror.postgres;

import static java.util.stream.Collectors.joining;

import dev.tarn.common.Quoting;
import java.util.List;
import java.util.stream.IntStream;

/** A table with a column of every kind, and values at their edges. */
final class EveryType {
  /** The type in the source, that in the lake, and values. */
  record Kind(String source, String lake, List<String> values) {}

  static final List<Kind> KINDS =
      List.of(
          kind("boolean", "boolean", "t", "f"),
          kind("smallint", "smallint", "-32768", "32767"),
          kind("integer", "integer", "-2147483648", "2147483647"),
          kind("bigint", "bigint", "-9223372036854775808", "9223372036854775807"),
          kind("oid", "bigint", "4294967295"),
          kind("real", "real", "1.1754944e-38", "3.4028235e38", "NaN", "-Infinity", "0.1", "-0"),
          kind(
              "float8",
              "double precision",
              "5e-324",
              "1.7976931348623157e308",
              "NaN",
              "Infinity",
              "0.30000000000000004"),
          kind(
              "numeric(38,10)",
              "numeric(38,10)",
              "9999999999999999999999999999.9999999999",
              "-0.0000000001"),
          kind("numeric(3,-2)", "numeric(5,0)", "12300"),
          kind("numeric(2,5)", "numeric(5,5)", "0.00012"),
          kind("numeric(39,0)", "text", "9".repeat(39)),
          kind("numeric", "text", "1.500", "NaN", "-Infinity", "1e-60"),
          kind("money", "text", "12.34"),
          kind(
              "text",
              "text",
              "",
              "a,\"b\"\r\n\\.",
              "\\.",
              "NULL",
              "é😀\t ",
              "__debezium_unavailable_value"),
          kind("varchar(3)", "character varying(3)", "äöü", ""),
          kind("char(4)", "text", "ab"),
          kind("bytea", "bytea", "\\x", "\\x00ff5c22"),
          kind("uuid", "uuid", "ffffffff-0000-4000-8000-00000000000a"),
          kind("json", "json", "{\"b\": 1.50,\n \"b\" :2}", "null"),
          kind("jsonb", "jsonb", "{\"b\": 1.50, \"a\": [1e30]}", "\"\""),
          kind(
              "date",
              "date",
              "0044-03-15 BC",
              "1582-10-10",
              "infinity",
              "-infinity",
              "12345-01-01"),
          kind("time", "time without time zone", "00:00", "23:59:59.999999"),
          kind("timetz", "text", "12:00:00.5+05:45"),
          kind(
              "timestamp",
              "timestamp without time zone",
              "0001-12-31 23:59:59.999999 BC",
              "2024-03-31 02:30",
              "infinity",
              "-infinity"),
          kind(
              "timestamptz",
              "timestamp with time zone",
              "1800-01-01 00:00 Europe/Amsterdam",
              "2024-10-27 02:30:00.000001+02",
              "infinity",
              "-infinity",
              "0044-03-15 12:00+00 BC"),
          kind("interval", "text", "-1 year 2 mons -3 days 2562047:00:00.000001"),
          kind("mood", "text", "so, so", "ok"),
          kind("price", "numeric(8,2)", "12.30"),
          kind("pair", "text", "(1,\"a b\")", "(,)"),
          kind("tstzrange", "text", "[2024-01-01 00:00+02,)", "empty"),
          kind("inet", "text", "::1/64"),
          kind("bit varying", "text", "00101"),
          kind("point", "text", "(0.1,2)"),
          kind("tsvector", "text", "a:1 b"),
          kind("xml", "text", "<a b=\"1\"/>"),
          kind("int[]", "integer[]", "{}", "{1,NULL}"),
          kind("text[]", "text[]", "{\"\",NULL,\"NULL\",\"a,\\\"b\\\\\",\" {x} \",it's}"),
          kind("bytea[]", "bytea[]", "{\"\\\\x00\",NULL}"),
          kind("timestamptz[]", "timestamp with time zone[]", "{\"2024-01-01 00:00+02\",infinity}"),
          kind("price[]", "numeric(8,2)[]", "{1.5}"),
          kind("mood[]", "text[]", "{ok,\"so, so\"}"),
          kind("jsonb[]", "jsonb[]", "{\"{\\\"a\\\": 1}\"}"),
          kind("box[]", "text", "{(1,1),(0,0);(2,2),(1,1)}"),
          kind("int[][]", "text", "{{1,2},{3,4}}", "[0:1]={1,2}"));

  private static final int ROWS = 7;

  private EveryType() {}

  private static Kind kind(String source, String lake, String... values) {
    return new Kind(source, lake, List.of(values));
  }

  static String create() {
    return "CREATE TYPE mood AS ENUM ('ok', 'so, so'); CREATE DOMAIN price AS numeric(8,2); CREATE TYPE pair AS (n int, s text); "
        + IntStream.range(0, KINDS.size())
            .mapToObj(i -> "c" + i + " " + KINDS.get(i).source())
            .collect(joining(", ", "CREATE TABLE t (id int PRIMARY KEY, ", ")"));
  }

  /** All values, and NULL in each column. */
  static String insert(int firstId) {
    return IntStream.range(0, ROWS)
        .mapToObj(
            row ->
                KINDS.stream()
                    .map(
                        kind ->
                            row < kind.values().size()
                                ? Quoting.literal(kind.values().get(row))
                                : "NULL")
                    .collect(joining(", ", "(" + (firstId + row) + ", ", ")")))
        .collect(joining(", ", "INSERT INTO t VALUES ", ""));
  }
}
