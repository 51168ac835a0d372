package dev.tarn.engine.system.lake;

import static dev.tarn.common.SqlType.Simple.BIGINT;
import static dev.tarn.common.SqlType.Simple.BOOLEAN;
import static dev.tarn.common.SqlType.Simple.TEXT;
import static dev.tarn.engine.Lake.DATABASE;
import static dev.tarn.engine.system.declare.CatalogFunction.unary;
import static dev.tarn.engine.system.declare.CatalogTypes.NAME;
import static dev.tarn.engine.system.declare.CatalogTypes.TEXTS;
import static dev.tarn.engine.system.inventory.SchemaName.PG_CATALOG;

import dev.tarn.common.SqlType;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Setting;
import dev.tarn.engine.context.Settings;
import dev.tarn.engine.system.declare.Call;
import dev.tarn.engine.system.declare.CatalogFunction;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** The functions that tell of the session. */
public final class SessionFunctions {
  private SessionFunctions() {}

  public static List<CatalogFunction> all() {
    return List.of(
        nullary(
            "current_commit",
            BIGINT,
            context -> context.transaction().snapshot().lastChange().value()),
        nullary("current_branch", TEXT, context -> context.transaction().ref().name()),
        nullary("current_user", NAME, Context::user),
        nullary("session_user", NAME, context -> context.login().user()),
        nullary("current_database", NAME, context -> DATABASE),
        nullary("current_catalog", NAME, context -> DATABASE),
        nullary(
            "current_schema", NAME, context -> context.names().searchPath().stream().findFirst()),
        nullary("pg_client_encoding", NAME, context -> context.settings().get("client_encoding")),
        nullary("pg_is_in_recovery", BOOLEAN, context -> false),
        // Drivers read the number that follows PostgreSQL's name.
        nullary("version", TEXT, context -> "PostgreSQL " + Setting.SERVER_VERSION + " (Tarn)"),
        unary("user_property", TEXT, call -> call.context().rights().property(call.text(0))),
        unary("current_schemas", TEXTS, SessionFunctions::schemas),
        CatalogFunction.of("current_setting", TEXT, 1, 2, SessionFunctions::setting));
  }

  private static CatalogFunction nullary(
      String name, SqlType result, Function<Context, Object> value) {
    return CatalogFunction.of(name, result, 0, 0, call -> value.apply(call.context()));
  }

  private static List<String> schemas(Call call) {
    List<String> path = new ArrayList<>(call.context().names().searchPath());
    if (call.isTrue(0) && !path.contains(PG_CATALOG.name())) {
      path.add(0, PG_CATALOG.name());
    }
    return path;
  }

  private static Object setting(Call call) {
    Settings settings = call.context().settings();
    return call.isTrue(1) ? settings.find(call.text(0)) : settings.get(call.text(0));
  }
}
