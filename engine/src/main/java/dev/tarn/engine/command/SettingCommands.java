package dev.tarn.engine.command;

import static java.util.stream.Collectors.joining;

import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.SqlType;
import dev.tarn.dialect.token.Token;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.Notice;
import dev.tarn.engine.Result;
import dev.tarn.engine.TransactionStatus;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Limit;
import dev.tarn.engine.context.Setting;
import dev.tarn.engine.context.Settings;
import dev.tarn.engine.history.RetentionCommands;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** SET, RESET, SHOW and DISCARD. */
public final class SettingCommands {
  /** A setting and its new value, which is absent for DEFAULT. */
  public record Assignment(String name, Optional<String> value) {}

  private SettingCommands() {}

  public static Command set(TokenCursor cursor) {
    cursor.expect("set");
    boolean local = cursor.accept("local");
    Map<String, Optional<String>> values = new HashMap<>();
    if (cursor.accept("session", "characteristics", "as", "transaction")) {
      TransactionCommands.modes(cursor)
          .forEach((name, value) -> values.put("default_" + name, Optional.of(value)));
    } else if (cursor.accept("transaction")) {
      TransactionCommands.modes(cursor)
          .forEach((name, value) -> values.put(name, Optional.of(value)));
    } else if (cursor.sees("session", "authorization") || cursor.sees("constraints")) {
      throw cursor.unsupported("SET " + cursor.peek().text().toUpperCase(Locale.ROOT));
    } else {
      cursor.optional("session");
      Assignment assignment = assignment(cursor);
      values.put(assignment.name(), assignment.value());
    }
    return context -> {
      if (local && context.session().status() == TransactionStatus.IDLE) {
        context.notice(
            Notice.warning(
                ErrorCode.NO_ACTIVE_TRANSACTION,
                "SET LOCAL can only be used in transaction blocks"));
      }
      values.forEach(
          (name, value) -> context.session().set(context.settings().with(name, value, local)));
      values.forEach((name, value) -> value.ifPresent(text -> warnIfHeld(context, name, text)));
      if (values.keySet().stream().anyMatch(Settings.ROLE::equalsIgnoreCase)) {
        context.reconsiderRights();
        context.rights();
      }
      return Result.done("SET");
    };
  }

  /** Drivers and pg_dump turn the timeout off as a matter of course, so this is no error. */
  public static void warnIfHeld(Context context, String name, String value) {
    Limit.named(name)
        .ifPresent(
            limit -> {
              context.rights();
              Optional.ofNullable(context.session().user().allowance().ceilings().get(limit))
                  .filter(ceiling -> !limit.tighter(value, ceiling).equals(value))
                  .ifPresent(
                      ceiling ->
                          context.notice(
                              Notice.warning(
                                  ErrorCode.OVER_ALLOWANCE,
                                  "a role holds " + limit.setting() + " to " + ceiling)));
            });
  }

  /** Reads what follows SET. */
  public static Assignment assignment(TokenCursor cursor) {
    String name;
    if (cursor.accept("names")) {
      name = "client_encoding";
    } else if (cursor.accept("schema")) {
      name = "search_path";
    } else {
      boolean zone = cursor.sees("time", "zone");
      name = name(cursor);
      boolean bare =
          zone || (name.equals(Settings.ROLE) && !cursor.sees("to") && !cursor.sees("="));
      if (!bare && !cursor.accept("to")) {
        cursor.expect("=");
      }
    }
    if (cursor.accept("default") || (name.equals("TimeZone") && cursor.accept("local"))) {
      return new Assignment(name, Optional.empty());
    }
    Stream<String> items = cursor.list(() -> value(cursor)).stream();
    // Each item of a search path is one name, even if it was written as a string.
    return new Assignment(
        name,
        Optional.of(
            (name.equalsIgnoreCase("search_path")
                    ? items.filter(item -> !item.isEmpty()).map(Quoting::identifier)
                    : items)
                .collect(joining(", "))));
  }

  private static String value(TokenCursor cursor) {
    String sign = cursor.sees("-") || cursor.sees("+") ? cursor.next().text() : "";
    if (cursor.peek().kind() == Token.Kind.SYMBOL) {
      throw cursor.unexpected();
    }
    return sign + cursor.next().text();
  }

  /** Reads the name of a setting. */
  public static String name(TokenCursor cursor) {
    if (cursor.accept("time", "zone")) {
      return "TimeZone";
    } else if (cursor.accept("transaction", "isolation", "level")) {
      return "transaction_isolation";
    }
    return cursor.accept("session", "authorization")
        ? "session_authorization"
        : String.join(".", cursor.dottedName());
  }

  public static Command reset(TokenCursor cursor) {
    cursor.expect("reset");
    Optional<String> name = cursor.accept("all") ? Optional.empty() : Optional.of(name(cursor));
    return context -> {
      Settings settings = context.settings();
      context
          .session()
          .set(
              name.map(one -> settings.with(one, Optional.empty(), false))
                  .orElseGet(settings::reset));
      if (name.filter(Settings.ROLE::equalsIgnoreCase).isPresent()) {
        context.reconsiderRights();
        context.rights();
      }
      return Result.done("RESET");
    };
  }

  public static Command show(TokenCursor cursor) {
    cursor.expect("show");
    if (cursor.accept("all")) {
      return Command.listing(
          "SHOW",
          Stream.of("name", "setting", "description").map(SettingCommands::text).toList(),
          context ->
              Setting.ALL.stream()
                  .map(
                      setting ->
                          List.of(
                              setting.name(),
                              shown(context, setting.name()),
                              setting.allowed().isEmpty()
                                  ? "Read-only."
                                  : "Takes " + setting.allowed() + "."))
                  .toList());
    }
    String given = name(cursor);
    Optional<Command> stored = RetentionCommands.showOfLog(given);
    if (stored.isPresent()) {
      return stored.get();
    }
    String name = Settings.properName(given);
    return Command.listing(
        "SHOW", List.of(text(name)), context -> List.of(List.of(shown(context, name))));
  }

  /** A limit depends on the user's roles, as they are now. */
  private static String shown(Context context, String name) {
    Limit.named(name).ifPresent(limit -> context.rights());
    return context.settings().get(name);
  }

  private static Column text(String name) {
    return new Column(name, SqlType.Simple.TEXT);
  }

  public static Command discard(TokenCursor cursor) {
    cursor.expect("discard");
    boolean all = cursor.accept("all");
    if (!all && !cursor.accept("temp") && !cursor.accept("temporary")) {
      throw cursor
          .unsupported("this form of DISCARD")
          .withHint("The forms are DISCARD ALL and DISCARD TEMP.");
    }
    return context -> {
      if (all) {
        context.session().requireNoTransaction("DISCARD ALL");
        context
            .session()
            .set(context.settings().reset().with(Settings.ROLE, Optional.empty(), false));
        context.session().returnToFirstRef();
      }
      context
          .transaction()
          .temporaryObjects()
          .forEach(entry -> context.transaction().update(entry.withDropped(true)));
      return Result.done(all ? "DISCARD ALL" : "DISCARD TEMP");
    };
  }
}
