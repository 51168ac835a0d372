package dev.tarn.dialect.value;

import static java.util.stream.Collectors.joining;

import dev.tarn.common.Quoting;
import dev.tarn.common.SqlType;
import dev.tarn.common.SqlType.Simple;
import dev.tarn.duck.DuckTypes;

/** Casts away the types that do not survive DuckDB's export to Arrow. */
public final class Exports {
  private Exports() {}

  /**
   * The expression that a result's last projection must select for {@link Codec} to show a column
   * of this type. For most types it is {@code columnSql} itself.
   */
  public static String exportable(String columnSql, SqlType type) {
    return needsCast(type) ? "CAST(" + columnSql + " AS " + target(type) + ")" : columnSql;
  }

  // Arrow drops the offset of a timetz, keeps an enum's labels outside the batch, has only opaque
  // bytes for variant, bit, bignum and geometry, and takes a large uhugeint for a negative number.
  private static boolean needsCast(SqlType type) {
    if (type instanceof SqlType.ArrayOf array) {
      return needsCast(array.element());
    } else if (type instanceof SqlType.MapOf map) {
      return needsCast(map.key()) || needsCast(map.value());
    } else if (type instanceof SqlType.Struct struct) {
      return struct.fields().stream().anyMatch(field -> needsCast(field.type()));
    }
    return type == Simple.VARIANT || type == Simple.TIMETZ || type instanceof SqlType.Other;
  }

  private static String target(SqlType type) {
    if (type instanceof SqlType.ArrayOf array) {
      return target(array.element()) + "[]";
    } else if (type instanceof SqlType.MapOf map) {
      return "MAP(" + target(map.key()) + ", " + target(map.value()) + ")";
    } else if (type instanceof SqlType.Struct struct) {
      boolean row = Codec.isRow(struct);
      return struct.fields().stream()
          .map(field -> (row ? "" : Quoting.identifier(field.name()) + " ") + target(field.type()))
          .collect(joining(", ", row ? "TUPLE(" : "STRUCT(", ")"));
    } else if (type == Simple.VARIANT) {
      return "JSON";
    } else if (type.equals(new SqlType.Other("oid"))) {
      return "BIGINT";
    }
    return needsCast(type) ? "VARCHAR" : DuckTypes.sql(type);
  }
}
