package dev.tarn.engine.command;

import static java.util.stream.Collectors.joining;

import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.SqlType;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Token;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.Notice;
import dev.tarn.engine.Result;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Limit;
import dev.tarn.engine.context.SessionState;
import dev.tarn.engine.context.Setting;
import dev.tarn.engine.context.SettingChange;
import dev.tarn.engine.context.Settings;
import dev.tarn.engine.history.RetentionCommands;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** SET, RESET, SHOW and DISCARD. */
public final class SettingCommands {
  private static final Pattern OFFSET = Pattern.compile("([+-]?)(\\d{1,2})(?::(\\d{2}))?");

  /** A setting and its new value, which is absent for DEFAULT. */
  public record Assignment(String name, Optional<String> value) {}

  private SettingCommands() {}

  public static Command set(TokenCursor cursor) {
    cursor.expect("set");
    boolean local = acceptScope(cursor, "local");
    if (!local
        && !cursor.sees("session", "characteristics")
        && !cursor.sees("session", "authorization")) {
      acceptScope(cursor, "session");
    }
    if (cursor.accept("session", "characteristics", "as", "transaction")) {
      return setting(
          changes(TransactionCommands.modes(cursor), "default_", local), Optional.empty());
    } else if (cursor.sees("transaction", "snapshot")) {
      throw cursor
          .unsupported("SET TRANSACTION SNAPSHOT")
          .withHint("Sessions can read the same version with AT (VERSION => …), or with USE TAG.");
    } else if (acceptScope(cursor, "transaction")) {
      return setting(
          changes(TransactionCommands.modes(cursor), "", true), Optional.of("SET TRANSACTION"));
    } else if (acceptScope(cursor, "constraints")) {
      return constraints(cursor);
    }
    Assignment assignment = assignment(cursor);
    return setting(
        List.of(new SettingChange(assignment.name(), assignment.value(), local)),
        Optional.of("SET LOCAL").filter(unused -> local));
  }

  /** The same word may begin the name of a user's own setting. */
  private static boolean acceptScope(TokenCursor cursor, String word) {
    return !cursor.peek(1).is(".") && cursor.accept(word);
  }

  static List<SettingChange> changes(Map<String, String> modes, String prefix, boolean local) {
    return modes.entrySet().stream()
        .map(mode -> new SettingChange(prefix + mode.getKey(), Optional.of(mode.getValue()), local))
        .toList();
  }

  /** {@code forBlock} names the statement, if it ends with its transaction. */
  private static Command setting(List<SettingChange> changes, Optional<String> forBlock) {
    return context -> {
      forBlock.ifPresent(statement -> warnOutsideBlock(context, statement));
      changes.forEach(change -> change.apply(context));
      return Result.done("SET");
    };
  }

  private static void warnOutsideBlock(Context context, String statement) {
    if (context.isAlone()) {
      context.notice(
          Notice.warning(
              ErrorCode.NO_ACTIVE_TRANSACTION,
              statement + " can only be used in transaction blocks"));
    }
  }

  /** It concerns only deferrable constraints, of which there are none. */
  private static Command constraints(TokenCursor cursor) {
    if (!cursor.accept("all")) {
      throw cursor
          .unsupported("SET CONSTRAINTS with names")
          .withHint("No constraint is deferrable.");
    }
    if (!cursor.accept("deferred")) {
      cursor.expect("immediate");
    }
    return context -> {
      warnOutsideBlock(context, "SET CONSTRAINTS");
      return Result.done("SET CONSTRAINTS");
    };
  }

  /** Reads what follows SET. */
  public static Assignment assignment(TokenCursor cursor) {
    String name;
    if (acceptScope(cursor, "names")) {
      name = "client_encoding";
      if (cursor.atEnd()) {
        return new Assignment(name, Optional.empty());
      }
    } else if (acceptScope(cursor, "schema")) {
      name = "search_path";
    } else {
      boolean phrase = cursor.sees("time", "zone") || cursor.sees("session", "authorization");
      name = name(cursor);
      boolean bare =
          phrase || (name.equals(Settings.ROLE) && !cursor.sees("to") && !cursor.sees("="));
      if (!bare && !cursor.accept("to")) {
        cursor.expect("=");
      }
    }
    if (cursor.accept("default") || (name.equals("TimeZone") && cursor.accept("local"))) {
      return new Assignment(name, Optional.empty());
    }
    if (name.equals("TimeZone") && cursor.accept("interval")) {
      return new Assignment(name, Optional.of(hoursEast(cursor)));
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

  /**
   * Reads {@code '+05:30' HOUR TO MINUTE}, whose offset counts eastward, as a number of hours does.
   */
  private static String hoursEast(TokenCursor cursor) {
    Matcher offset = OFFSET.matcher(cursor.string());
    if (!offset.matches()) {
      throw new TarnException(
              ErrorCode.INVALID_PARAMETER_VALUE, "invalid interval for parameter \"TimeZone\"")
          .withHint("Write it as in INTERVAL '-08:00' HOUR TO MINUTE.");
    }
    cursor.optional("hour");
    cursor.optional("to", "minute");
    int minutes = offset.group(3) == null ? 0 : Integer.parseInt(offset.group(3));
    return offset.group(1) + (Integer.parseInt(offset.group(2)) + minutes / 60.0);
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
        ? Settings.SESSION_USER
        : String.join(".", cursor.dottedName());
  }

  public static Command reset(TokenCursor cursor) {
    cursor.expect("reset");
    Optional<String> name = cursor.accept("all") ? Optional.empty() : Optional.of(name(cursor));
    return context -> {
      name.ifPresentOrElse(
          one -> new SettingChange(one, Optional.empty(), false).apply(context),
          () -> context.session().set(context.settings().reset()));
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
              Setting.all().stream()
                  .map(
                      setting ->
                          List.of(
                              setting.name(),
                              shown(context, setting.name()),
                              setting.description()))
                  .toList());
    }
    String given = name(cursor);
    Optional<Command> stored = RetentionCommands.showStored(given);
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
    if (cursor.sees("plans") || cursor.sees("sequences")) {
      // A session keeps neither.
      String tag = "DISCARD " + cursor.next().text().toUpperCase(Locale.ROOT);
      return context -> Result.done(tag);
    }
    if (cursor.accept("all")) {
      return new DiscardAll();
    } else if (!cursor.accept("temp") && !cursor.accept("temporary")) {
      throw cursor.unexpected().withHint("Expected ALL, PLANS, SEQUENCES or TEMP here.");
    }
    return context -> {
      dropTemporaryObjects(context);
      return Result.done("DISCARD TEMP");
    };
  }

  private static void dropTemporaryObjects(Context context) {
    context
        .transaction()
        .temporaryObjects()
        .forEach(entry -> context.transaction().update(entry.withDropped(true)));
  }

  /**
   * As in PostgreSQL, it commits at once. Otherwise an error in what a pool sends after it would
   * bring back the role, the settings and the tables of the connection's last user.
   */
  private record DiscardAll() implements Command {
    private static final String TAG = "DISCARD ALL";

    @Override
    public Result execute(Context context) {
      SessionState session = context.session();
      session.requireNoTransaction(TAG);
      if (session.hasChanges()) {
        context.requireAlone(TAG);
      }
      session.set(context.settings().reset().with(Settings.ROLE, Optional.empty(), false));
      session.returnToFirstRef();
      session.names().clear();
      dropTemporaryObjects(context);
      session.commit(context.cancellation());
      return Result.done(TAG);
    }

    @Override
    public boolean endsTransaction() {
      return true;
    }
  }
}
