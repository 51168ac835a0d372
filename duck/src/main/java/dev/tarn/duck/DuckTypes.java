package dev.tarn.duck;

import static java.util.stream.Collectors.joining;

import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.SqlType;
import dev.tarn.common.SqlType.Simple;
import dev.tarn.common.TarnException;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Tarn's types in DuckDB's words, and back. */
public final class DuckTypes {
  private DuckTypes() {}

  /** The DuckDB type that holds values of {@code type}, as SQL. */
  public static String sql(SqlType type) {
    if (type instanceof Simple simple) {
      return simpleSql(simple);
    } else if (type instanceof SqlType.Decimal decimal) {
      return "DECIMAL(" + decimal.precision() + "," + decimal.scale() + ")";
    } else if (type instanceof SqlType.Varchar) {
      return "VARCHAR";
    } else if (type instanceof SqlType.Fixed) {
      return "BLOB";
    } else if (type instanceof SqlType.ArrayOf array) {
      return sql(array.element()) + "[]";
    } else if (type instanceof SqlType.MapOf map) {
      return "MAP(" + sql(map.key()) + ", " + sql(map.value()) + ")";
    } else if (type instanceof SqlType.Struct struct) {
      return struct.fields().stream()
          .map(field -> Quoting.identifier(field.name()) + " " + sql(field.type()))
          .collect(joining(", ", "STRUCT(", ")"));
    }
    throw new TarnException(ErrorCode.NOT_SUPPORTED, "type %s is not supported", type.sqlName());
  }

  private static String simpleSql(Simple simple) {
    return switch (simple) {
      case REAL -> "FLOAT";
      case NUMERIC -> sql(SqlType.Decimal.DEFAULT);
      case TEXT, UNKNOWN -> "VARCHAR";
      case BYTEA -> "BLOB";
      case JSONB -> "JSON";
      default -> simple.name();
    };
  }

  /** The narrowest of Tarn's types that holds every value of a type that DuckDB named. */
  public static SqlType parse(String name) {
    if (name.endsWith("]")) {
      return new SqlType.ArrayOf(parse(name.substring(0, name.lastIndexOf('['))));
    }
    int open = name.indexOf('(');
    if (open < 0) {
      return simple(name);
    }
    List<String> arguments = split(name.substring(open + 1, name.length() - 1));
    return switch (name.substring(0, open)) {
      case "DECIMAL" ->
          new SqlType.Decimal(
              Integer.parseInt(arguments.get(0)), Integer.parseInt(arguments.get(1)));
      case "MAP" -> new SqlType.MapOf(parse(arguments.get(0)), parse(arguments.get(1)));
      case "STRUCT" -> new SqlType.Struct(arguments.stream().map(DuckTypes::field).toList());
      case "TUPLE" ->
          new SqlType.Struct(arguments.stream().map(type -> new Column("", parse(type))).toList());
      default -> simple(name.substring(0, open));
    };
  }

  static List<Column> columnsOf(ResultSetMetaData metadata) throws SQLException {
    List<Column> columns = new ArrayList<>();
    for (int i = 1; i <= metadata.getColumnCount(); i++) {
      columns.add(new Column(metadata.getColumnLabel(i), parse(metadata.getColumnTypeName(i))));
    }
    return columns;
  }

  private static SqlType simple(String name) {
    return switch (name) {
      case "BOOLEAN" -> Simple.BOOLEAN;
      case "TINYINT", "UTINYINT", "SMALLINT" -> Simple.SMALLINT;
      case "USMALLINT", "INTEGER" -> Simple.INTEGER;
      case "UINTEGER", "BIGINT" -> Simple.BIGINT;
      case "UBIGINT" -> new SqlType.Decimal(20, 0);
      case "HUGEINT" -> new SqlType.Decimal(38, 0);
      case "FLOAT" -> Simple.REAL;
      case "DOUBLE" -> Simple.DOUBLE;
      case "VARCHAR" -> Simple.TEXT;
      case "BLOB" -> Simple.BYTEA;
      case "DATE" -> Simple.DATE;
      case "TIME" -> Simple.TIME;
      case "TIME WITH TIME ZONE" -> Simple.TIMETZ;
      case "TIMESTAMP", "TIMESTAMP_S", "TIMESTAMP_MS" -> Simple.TIMESTAMP;
      case "TIMESTAMP WITH TIME ZONE" -> Simple.TIMESTAMPTZ;
      case "TIMESTAMP_NS" -> Simple.TIMESTAMP_NS;
      case "TIMESTAMPTZ_NS" -> Simple.TIMESTAMPTZ_NS;
      case "INTERVAL" -> Simple.INTERVAL;
      case "UUID" -> Simple.UUID;
      case "JSON" -> Simple.JSON;
      case "VARIANT" -> Simple.VARIANT;
      case "\"NULL\"", "NULL" -> Simple.UNKNOWN;
      default -> new SqlType.Other(name.toLowerCase(Locale.ROOT));
    };
  }

  private static Column field(String text) {
    if (!text.startsWith("\"")) {
      int space = text.indexOf(' ');
      return new Column(text.substring(0, space), parse(text.substring(space + 1)));
    }
    int close = text.indexOf('"', 1);
    while (text.charAt(close + 1) == '"') {
      close = text.indexOf('"', close + 2);
    }
    String name = text.substring(1, close).replace("\"\"", "\"");
    return new Column(name, parse(text.substring(close + 2)));
  }

  /** Splits at the commas that stand outside quotes and parentheses. */
  private static List<String> split(String text) {
    List<String> parts = new ArrayList<>();
    int depth = 0;
    int start = 0;
    char quote = 0;
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (quote != 0) {
        quote = c == quote ? 0 : quote;
      } else if (c == '"' || c == '\'') {
        quote = c;
      } else if (c == '(' || c == ')') {
        depth += c == '(' ? 1 : -1;
      } else if (c == ',' && depth == 0) {
        parts.add(text.substring(start, i).strip());
        start = i + 1;
      }
    }
    if (!text.isEmpty()) {
      parts.add(text.substring(start).strip());
    }
    return parts;
  }
}
