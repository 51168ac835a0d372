package dev.tarn.engine.system.postgres;

import static dev.tarn.common.SqlType.Simple.BOOLEAN;
import static dev.tarn.engine.Lake.DATABASE;
import static dev.tarn.engine.system.declare.CatalogFunction.unary;
import static dev.tarn.engine.system.declare.CatalogTypes.OID;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.value.PgType;
import dev.tarn.engine.system.declare.Call;
import dev.tarn.engine.system.declare.CatalogFunction;
import dev.tarn.engine.system.inventory.SchemaName;
import java.util.List;
import java.util.Optional;

/** The functions that tell what a session's search path finds. */
public final class AccessFunctions {
  private AccessFunctions() {}

  public static List<CatalogFunction> all() {
    return List.of(
        unary(
            "pg_table_is_visible",
            BOOLEAN,
            call -> call.relations().withOid(call.oid(0)).map(call.relations()::isVisible)),
        unary(
            "pg_type_is_visible",
            BOOLEAN,
            call -> PgType.withOid((int) call.oid(0)).map(type -> true)),
        unary("pg_function_is_visible", BOOLEAN, call -> Optional.empty()),
        unary(
            "pg_relation_is_publishable", BOOLEAN, call -> call.relation(0).map(relation -> false)),
        CatalogFunction.of("pg_my_temp_schema", OID, 0, 0, AccessFunctions::temporarySchema),
        unary("pg_is_other_temp_schema", BOOLEAN, call -> false));
  }

  private static long temporarySchema(Call call) {
    return call.relations().schemas().anyMatch(SchemaName::isTemporary)
        ? SchemaName.TEMPORARY.oid()
        : Oids.NONE;
  }

  static Optional<Long> database(Call call, int index) {
    if (!call.isOid(index) && !call.text(index).equals(DATABASE)) {
      throw new TarnException(
          ErrorCode.UNDEFINED_DATABASE, "database \"%s\" does not exist", call.text(index));
    }
    return Optional.of(Oids.DATABASE).filter(oid -> !call.isOid(index) || oid == call.oid(index));
  }
}
