package dev.tarn.engine.system.declare;

import dev.tarn.common.SqlType;
import dev.tarn.common.SqlType.Simple;
import dev.tarn.dialect.value.PgType;
import java.util.List;

/** The types of PostgreSQL's catalogs that no table's column has. */
public final class CatalogTypes {
  public static final SqlType OID = new SqlType.Other("oid");
  public static final SqlType NAME = new SqlType.Other("name");

  /** PostgreSQL's {@code "char"}: one letter, or none. */
  public static final SqlType LETTER = new SqlType.Other("char");

  public static final SqlType TEXTS = new SqlType.ArrayOf(Simple.TEXT);
  public static final SqlType OIDS = new SqlType.ArrayOf(OID);
  public static final SqlType SMALLINTS = new SqlType.ArrayOf(Simple.SMALLINT);

  private CatalogTypes() {}

  /** The type with this {@code typname}. */
  public static SqlType named(String name) {
    if (name.startsWith("_")) {
      return new SqlType.ArrayOf(named(name.substring(1)));
    }
    SqlType other = new SqlType.Other(name);
    return List.of(OID, NAME, LETTER).contains(other)
        ? other
        : PgType.named(name).orElseThrow().sqlType();
  }

  /**
   * The type that queries see. Names and letters are text there, so that all of its rules apply.
   */
  public static SqlType queried(SqlType type) {
    if (type instanceof SqlType.ArrayOf array) {
      return new SqlType.ArrayOf(queried(array.element()));
    }
    return type.equals(NAME) || type.equals(LETTER) ? Simple.TEXT : type;
  }

  /** The type in which DuckDB holds such values. A {@code regclass} and its like are oids. */
  public static SqlType stored(SqlType type) {
    if (type instanceof SqlType.ArrayOf array) {
      return new SqlType.ArrayOf(stored(array.element()));
    }
    return queried(type) instanceof SqlType.Other ? Simple.BIGINT : queried(type);
  }
}
