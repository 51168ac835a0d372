package dev.tarn.engine.system.postgres;

import static dev.tarn.common.SqlType.Simple.BOOLEAN;
import static dev.tarn.engine.Lake.DATABASE;
import static dev.tarn.engine.system.declare.CatalogFunction.unary;
import static dev.tarn.engine.system.declare.CatalogTypes.OID;

import dev.tarn.catalog.access.Users;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.value.PgType;
import dev.tarn.engine.system.declare.Call;
import dev.tarn.engine.system.declare.CatalogFunction;
import dev.tarn.engine.system.inventory.SchemaName;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;

/**
 * The functions that tell what a session can see and do. The only user is the superuser, who has
 * every privilege on whatever exists.
 */
public final class AccessFunctions {
  private static final String GRANT_OPTION = " with grant option";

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
        unary("pg_is_other_temp_schema", BOOLEAN, call -> false),
        privilege(
            "has_table_privilege",
            Call::relation,
            "select",
            "insert",
            "update",
            "delete",
            "truncate",
            "references",
            "trigger"),
        privilege(
            "has_any_column_privilege", Call::relation, "select", "insert", "update", "references"),
        privilege("has_schema_privilege", AccessFunctions::schema, "create", "usage"),
        privilege(
            "has_database_privilege",
            AccessFunctions::database,
            "create",
            "connect",
            "temporary",
            "temp"),
        privilege("pg_has_role", AccessFunctions::role, "member", "usage"));
  }

  private static long temporarySchema(Call call) {
    return call.relations().schemas().anyMatch(SchemaName::isTemporary)
        ? SchemaName.TEMPORARY.oid()
        : Oids.NONE;
  }

  /** A function of a user, who may be left out, an object, and privileges with commas between. */
  private static CatalogFunction privilege(
      String name, BiFunction<Call, Integer, Optional<?>> object, String... known) {
    return CatalogFunction.of(
        name,
        BOOLEAN,
        2,
        3,
        call -> {
          requireKnown(call.text(call.count() - 1), Set.of(known));
          boolean userExists = call.count() == 2 || role(call, 0).isPresent();
          return object.apply(call, call.count() - 2).map(found -> userExists);
        });
  }

  private static void requireKnown(String privileges, Set<String> known) {
    for (String privilege : privileges.split(",", -1)) {
      if (!known.contains(privilege.strip().toLowerCase(Locale.ROOT).replace(GRANT_OPTION, ""))) {
        throw new TarnException(
            ErrorCode.INVALID_PARAMETER_VALUE,
            "unrecognized privilege type: \"%s\"",
            privilege.strip());
      }
    }
  }

  private static Optional<SchemaName> schema(Call call, int index) {
    return call.isOid(index)
        ? call.relations().schema(call.oid(index))
        : Optional.of(call.relations().requireSchema(call.text(index)));
  }

  static Optional<Long> database(Call call, int index) {
    if (!call.isOid(index) && !call.text(index).equals(DATABASE)) {
      throw new TarnException(
          ErrorCode.UNDEFINED_DATABASE, "database \"%s\" does not exist", call.text(index));
    }
    return Optional.of(Oids.DATABASE).filter(oid -> !call.isOid(index) || oid == call.oid(index));
  }

  private static Optional<Long> role(Call call, int index) {
    return Optional.of(call.isOid(index) ? call.oid(index) : roleOid(call.text(index)))
        .filter(oid -> oid == Oids.SUPERUSER);
  }

  static long roleOid(String name) {
    // psql asks after PostgreSQL's predefined roles, all of whose rights the superuser has.
    if (!name.equals(Users.SUPERUSER) && !name.equals("pg_read_all_stats")) {
      throw new TarnException(ErrorCode.UNDEFINED_OBJECT, "role \"%s\" does not exist", name);
    }
    return Oids.SUPERUSER;
  }
}
