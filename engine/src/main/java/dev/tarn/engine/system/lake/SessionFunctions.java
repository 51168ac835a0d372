package dev.tarn.engine.system.lake;

import static dev.tarn.common.SqlType.Simple.BIGINT;
import static dev.tarn.common.SqlType.Simple.BOOLEAN;
import static dev.tarn.common.SqlType.Simple.TEXT;
import static dev.tarn.engine.Lake.DATABASE;
import static dev.tarn.engine.system.declare.CatalogFunction.unary;
import static dev.tarn.engine.system.declare.CatalogTypes.NAME;
import static dev.tarn.engine.system.declare.CatalogTypes.TEXTS;
import static dev.tarn.engine.system.inventory.SchemaName.PG_CATALOG;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.SqlType;
import dev.tarn.common.TarnException;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Limit;
import dev.tarn.engine.context.Setting;
import dev.tarn.engine.context.SettingChange;
import dev.tarn.engine.context.Settings;
import dev.tarn.engine.shares.Signals;
import dev.tarn.engine.sharing.RecipientStatements;
import dev.tarn.engine.system.declare.Call;
import dev.tarn.engine.system.declare.CatalogFunction;
import dev.tarn.table.Transaction;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.Function;
import java.util.stream.Stream;

/** The functions that tell of the session. */
public final class SessionFunctions {
  private SessionFunctions() {}

  public static List<CatalogFunction> all() {
    return Stream.concat(working().stream(), refused()).toList();
  }

  private static Stream<CatalogFunction> refused() {
    Stream<String> locks =
        Stream.of(
                "pg_advisory_lock",
                "pg_advisory_xact_lock",
                "pg_try_advisory_lock",
                "pg_try_advisory_xact_lock",
                "pg_advisory_unlock")
            .flatMap(name -> Stream.of(name, name + "_shared"));
    return Stream.concat(
        locks.map(
            name ->
                refused(
                    name,
                    "Tarn has no locks. Of two transactions that change one row, the second fails at COMMIT.")),
        Stream.of(refused("pg_notify", "A stream tells of a table's changes: see CREATE STREAM.")));
  }

  private static CatalogFunction refused(String name, String hint) {
    return new CatalogFunction(
        name,
        BOOLEAN,
        1,
        2,
        0,
        false,
        call -> {
          throw new TarnException(ErrorCode.NOT_SUPPORTED, "%s is not supported", name)
              .withHint("%s", hint);
        });
  }

  private static List<CatalogFunction> working() {
    return List.of(
        nullary("current_commit", BIGINT, SessionFunctions::commit),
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
        CatalogFunction.of("current_setting", TEXT, 1, 2, SessionFunctions::setting),
        new CatalogFunction(
            Signals.SET_CONFIG, TEXT, 3, 3, 0, false, true, SessionFunctions::setConfig),
        // No session can take one, so none has any to release.
        nullary("pg_advisory_unlock_all", TEXT, context -> ""));
  }

  private static CatalogFunction nullary(
      String name, SqlType result, Function<Context, Object> value) {
    return CatalogFunction.of(name, result, 0, 0, call -> value.apply(call.context()));
  }

  /** Its rise would tell a recipient how busy the lake is. */
  private static long commit(Context context) {
    Transaction transaction = context.transaction();
    if (context.rights().isRecipient()) {
      throw RecipientStatements.refusal();
    }
    return transaction.snapshot().lastChange().value();
  }

  private static List<String> schemas(Call call) {
    List<String> path = new ArrayList<>(call.context().names().searchPath());
    if (call.isTrue(0) && !path.contains(PG_CATALOG.name())) {
      path.add(0, PG_CATALOG.name());
    }
    return path;
  }

  private static Object setting(Call call) {
    // A limit depends on the user's roles, as they are now.
    Limit.named(call.text(0))
        .filter(limit -> call.constant())
        .ifPresent(limit -> call.context().rights());
    Settings settings = call.context().settings();
    if (call.isTrue(1)) {
      return settings.find(call.text(0));
    }
    // A policy, a view or a prepared statement is checked before its reader has set what it reads.
    boolean unset = call.text(0).contains(".") && settings.find(call.text(0)).isEmpty();
    return unset && call.constant() ? CatalogFunction.LATER : settings.get(call.text(0));
  }

  private static Object setConfig(Call call) {
    if (call.context().session().user().mandate().isPresent()) {
      throw new TarnException(ErrorCode.NOT_SUPPORTED, "a pipeline cannot call set_config")
          .withDetail("It runs with its owner's rights and the settings of its creation.");
    } else if (!call.has(0)) {
      throw new TarnException(ErrorCode.NULL_NOT_ALLOWED, "SET requires parameter name");
    }
    SettingChange change = new SettingChange(call.text(0), call.arguments().get(1), call.isTrue(2));
    String value = change.appliedTo(call.context().settings(), true).get(change.name());
    Queue<SettingChange> changes = call.context().settingChanges();
    // A query may call it for any number of rows, and of equal calls only the last counts.
    changes.removeIf(
        earlier ->
            earlier.local() == change.local() && earlier.name().equalsIgnoreCase(change.name()));
    changes.add(change);
    Settings.requireRoomFor(
        changes.size(),
        changes.stream()
            .mapToLong(each -> each.name().length() + each.value().orElse("").length())
            .sum());
    return value;
  }
}
