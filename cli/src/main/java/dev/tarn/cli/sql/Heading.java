package dev.tarn.cli.sql;

import dev.tarn.dialect.value.PgType;

/**
 * A column of a result, with as much of its type as printing needs.
 *
 * @param kind that of its values, or of their elements if they are arrays
 */
public record Heading(String name, Kind kind, boolean array) {
  /** How a value is aligned in a table, and written in JSON. */
  public enum Kind {
    NUMBER,
    BOOLEAN,
    JSON,
    TEXT
  }

  static Heading of(String name, int typeOid) {
    int elementOid = PgType.withOid(typeOid).map(PgType::elementOid).orElse(0);
    boolean array = elementOid != 0;
    Kind kind =
        switch (PgType.withOid(array ? elementOid : typeOid).map(PgType::name).orElse("text")) {
          case "int2", "int4", "int8", "float4", "float8", "numeric", "oid" -> Kind.NUMBER;
          case "bool" -> Kind.BOOLEAN;
          case "json", "jsonb" -> Kind.JSON;
          default -> Kind.TEXT;
        };
    return new Heading(name, kind, array);
  }
}
