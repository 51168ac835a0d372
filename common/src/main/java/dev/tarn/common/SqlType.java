package dev.tarn.common;

import static java.util.stream.Collectors.joining;

import java.util.List;

/** A type as users write and see it. */
public sealed interface SqlType {
  /** The name that PostgreSQL's {@code format_type} would give. It parses back to this type. */
  String sqlName();

  /** The types that take no argument. */
  enum Simple implements SqlType {
    BOOLEAN("boolean"),
    SMALLINT("smallint"),
    INTEGER("integer"),
    BIGINT("bigint"),
    REAL("real"),
    DOUBLE("double precision"),
    /** {@code numeric} without a precision. A column stores it as {@link Decimal#DEFAULT}. */
    NUMERIC("numeric"),
    TEXT("text"),
    BYTEA("bytea"),
    DATE("date"),
    TIME("time without time zone"),
    TIMETZ("time with time zone"),
    TIMESTAMP("timestamp without time zone"),
    TIMESTAMPTZ("timestamp with time zone"),
    TIMESTAMP_NS("timestamp_ns"),
    TIMESTAMPTZ_NS("timestamptz_ns"),
    INTERVAL("interval"),
    UUID("uuid"),
    JSON("json"),
    JSONB("jsonb"),
    VARIANT("variant"),
    /** The type of a bare NULL. */
    UNKNOWN("unknown");

    private final String sqlName;

    Simple(String sqlName) {
      this.sqlName = sqlName;
    }

    @Override
    public String sqlName() {
      return sqlName;
    }
  }

  /** An exact number. */
  record Decimal(int precision, int scale) implements SqlType {
    public static final int MAX_PRECISION = 38;
    public static final Decimal DEFAULT = new Decimal(MAX_PRECISION, 10);

    @Override
    public String sqlName() {
      return "numeric(" + precision + "," + scale + ")";
    }
  }

  /** Text of at most {@code length} characters. */
  record Varchar(int length) implements SqlType {
    @Override
    public String sqlName() {
      return "character varying(" + length + ")";
    }
  }

  /** Exactly {@code length} bytes. */
  record Fixed(int length) implements SqlType {
    @Override
    public String sqlName() {
      return "fixed(" + length + ")";
    }
  }

  /** A list of any length. */
  record ArrayOf(SqlType element) implements SqlType {
    @Override
    public String sqlName() {
      return element.sqlName() + "[]";
    }
  }

  /** Values by key. */
  record MapOf(SqlType key, SqlType value) implements SqlType {
    @Override
    public String sqlName() {
      return "map(" + key.sqlName() + ", " + value.sqlName() + ")";
    }
  }

  /** Named fields. The fields of a row constructor have empty names. */
  record Struct(List<Column> fields) implements SqlType {
    public Struct {
      fields = List.copyOf(fields);
    }

    @Override
    public String sqlName() {
      return fields.stream()
          .map(field -> Quoting.identifierIfNeeded(field.name()) + " " + field.type().sqlName())
          .collect(joining(", ", "struct(", ")"));
    }
  }

  /** A type of Iceberg or DuckDB that Tarn can name but not store, such as {@code geometry}. */
  record Other(String sqlName) implements SqlType {}
}
