package dev.tarn.engine.property;

import dev.tarn.common.Quoting;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The types of generated columns. In each list of forms, {@code #} stands for a column. */
enum Kind {
  SMALLINT(
      "smallint",
      "-32768,-1,0,7,32767",
      "# / 2;# % 5",
      "# * 1000",
      "#;bucket(3, #);truncate(4, #)"),
  INTEGER(
      "integer",
      "-2147483648,-5,0,1,2,3,2147483647",
      "# / -3;# % 4;greatest(#, 2)",
      "# + 2147483646",
      "#;bucket(3, #);truncate(4, #)"),
  BIGINT(
      "bigint",
      "-9000000000,-1,0,2,9223372036854775807",
      "# / 7;least(#, 5)",
      "# * 2",
      "#;bucket(3, #);truncate(4, #)"),
  DECIMAL(
      "numeric(6,2)",
      "-9999.96,-0.01,0,1.005,2.5,9999.99",
      "# * 0.5;# / 3;round(# * 0.1, 1);abs(#)",
      "# * 10",
      "#;bucket(3, #);truncate(4, #)"),
  DOUBLE("double precision", "-Infinity,-2.5,0,0.1,3,1e300,NaN", "# / 2;abs(#)", "# / 4", "#"),
  BOOLEAN("boolean", "true,false", "NOT #;# IS NULL", "NOT #", "#"),
  TEXT(
      "text",
      ",a,A,ab,b c,it's,é,🙂,a rather long text past sixteen",
      "# || 'x';left(#, 1);replace(#, 'a', 'bb')",
      "# || #",
      "#;bucket(3, #);truncate(1, #)"),
  VARCHAR(
      "character varying(3)",
      ",a,abc,é🙂z",
      "left(# || 'x', 3);reverse(#)",
      "# || 'xy'",
      "#;truncate(2, #)"),
  BYTEA(
      "bytea",
      "\\x,\\x00,\\x00ff,\\x80",
      "# || '\\x01'::bytea",
      "# || #",
      "#;bucket(3, #);truncate(1, #)"),
  UUID(
      "uuid",
      "00000000-0000-0000-0000-000000000001,7fffffff-0000-0000-0000-000000000000,f79c3e09-677c-4bbd-a479-3f349cb785e7",
      "#",
      "#",
      "#;bucket(3, #)"),
  DATE(
      "date",
      "1969-12-31,1970-01-01,2024-02-29,2024-03-01",
      "# + 1;# - 400",
      "# + 30",
      "#;year(#);month(#);day(#)"),
  TIMESTAMP(
      "timestamp without time zone",
      "1969-12-31 23:59:59.999999,2024-02-29 12:00:00,2024-03-01 00:00:00",
      "# + INTERVAL '1 month';date_trunc('day', #)",
      "# - INTERVAL '1 hour'",
      "#;month(#);hour(#)"),
  TIMESTAMPTZ(
      "timestamp with time zone",
      "1969-12-31 23:00:00+00,2024-03-01 00:30:00+02,2024-03-01 00:00:00+00",
      "# + INTERVAL '90 minutes'",
      "# - INTERVAL '1 day'",
      "year(#);day(#);bucket(3, #)"),
  ARRAY("integer[]", "{},{1},{NULL}", "array_append(#, 2)", "# || #", "");

  final String type;
  private final String values;
  private final String safe;

  /** A form that, where the type has limits, some values push past them. */
  final String risky;

  private final String transforms;

  Kind(String type, String values, String safe, String risky, String transforms) {
    this.type = type;
    this.values = values;
    this.safe = safe;
    this.risky = risky;
    this.transforms = transforms;
  }

  List<String> literals() {
    return Stream.of(values.split(",")).map(Quoting::literal).toList();
  }

  /** Forms that fit the column, whatever its value. */
  List<String> safe() {
    return List.of(safe.split(";"));
  }

  List<String> transforms() {
    return transforms.isEmpty() ? List.of() : List.of(transforms.split(";"));
  }

  static Kind of(String type) {
    return Stream.of(values()).filter(kind -> kind.type.equals(type)).findAny().orElseThrow();
  }

  Optional<Kind> wider() {
    return switch (this) {
      case SMALLINT -> Optional.of(INTEGER);
      case INTEGER -> Optional.of(BIGINT);
      case VARCHAR -> Optional.of(TEXT);
      default -> Optional.empty();
    };
  }
}
