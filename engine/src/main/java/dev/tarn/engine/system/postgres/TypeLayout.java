package dev.tarn.engine.system.postgres;

import dev.tarn.dialect.value.PgType;

/**
 * How PostgreSQL would store a type. None of it applies to Parquet, but tools expect the values.
 *
 * @param alignment as in {@code typalign}
 * @param storage as in {@code typstorage}
 */
record TypeLayout(boolean byValue, String alignment, String storage, long collation) {
  static TypeLayout of(PgType type) {
    if (type.elementOid() != 0) {
      TypeLayout element = of(PgType.withOid(type.elementOid()).orElseThrow());
      return new TypeLayout(
          false, element.alignment.equals("d") ? "d" : "i", "x", element.collation);
    }
    boolean byValue = type.length() > 0 && type.length() <= Long.BYTES;
    return new TypeLayout(byValue, alignment(type), storage(type), collation(type));
  }

  private static String alignment(PgType type) {
    return switch (type.name()) {
      case "bool", "char", "name", "unknown", "uuid" -> "c";
      case "int2" -> "s";
      case "record" -> "d";
      default -> type.length() >= Long.BYTES ? "d" : "i";
    };
  }

  private static String storage(PgType type) {
    if (type.name().equals("numeric")) {
      return "m";
    }
    return type.length() == -1 ? "x" : "p";
  }

  private static long collation(PgType type) {
    if (type.name().equals("name")) {
      return Oids.C_COLLATION;
    }
    return type.category() == 'S' ? Oids.DEFAULT_COLLATION : Oids.NONE;
  }
}
