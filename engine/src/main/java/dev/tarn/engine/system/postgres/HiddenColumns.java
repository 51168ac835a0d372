package dev.tarn.engine.system.postgres;

import static dev.tarn.engine.system.declare.CatalogTypes.OID;
import static dev.tarn.engine.system.declare.CatalogTypes.XID;

import dev.tarn.common.SqlType;
import dev.tarn.dialect.SqlFunction;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.system.inventory.BuiltInRelation;
import dev.tarn.engine.system.inventory.Relation;
import java.util.Optional;

/** The system columns of PostgreSQL's catalog tables. Its views have none. */
public final class HiddenColumns {
  private HiddenColumns() {}

  /**
   * Tools compare {@code xmin} to see what has changed, so every row counts as written by the last
   * commit.
   */
  public static Optional<SqlFunction.Expansion> valueOf(
      BuiltInRelation relation, String column, Context context) {
    if (relation.kind() != Relation.Kind.TABLE) {
      return Optional.empty();
    }
    return switch (column) {
      case "tableoid" -> number(relation.oid(), OID);
      case "xmin" ->
          number(
              context.rights().isRecipient()
                  ? 0
                  : context.transaction().snapshot().lastChange().value(),
              XID);
      case "xmax" -> number(0, XID);
      default -> Optional.empty();
    };
  }

  private static Optional<SqlFunction.Expansion> number(long value, SqlType type) {
    return Optional.of(
        new SqlFunction.Expansion(
            "CAST(" + Integer.toUnsignedLong((int) value) + " AS BIGINT)", type));
  }
}
