package dev.tarn.engine.history;

import static java.util.stream.Collectors.toMap;

import dev.tarn.catalog.audit.Log;
import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.Periods;
import dev.tarn.common.SqlType;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.Notice;
import dev.tarn.engine.Result;
import dev.tarn.engine.command.Command;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.recovery.BackupSettings;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;

/** {@code ALTER SYSTEM} and {@code SHOW}, for the retentions of history and of the two logs. */
public final class RetentionCommands {
  private static final String NAME = "retention";
  private static final String AUDIT = "audit_retention";
  private static final Map<String, Log> LOGS =
      Map.of(AUDIT, Log.AUDIT, "query_retention", Log.QUERIES);

  /**
   * Under a shorter one, a superuser could act and see the record gone before anyone has looked.
   */
  private static final Duration LEAST_AUDIT = Duration.ofDays(1);

  private RetentionCommands() {}

  public static Command alter(TokenCursor cursor) {
    cursor.expect("alter", "system");
    return BackupSettings.alter(cursor).orElseGet(() -> alterPeriods(cursor));
  }

  private static Command alterPeriods(TokenCursor cursor) {
    boolean all = cursor.sees("reset", "all");
    Map<String, Optional<Duration>> periods = periodsOf(cursor);
    return context -> {
      context.rights().requireSuperuser("run ALTER SYSTEM");
      context.requireReadWrite("ALTER SYSTEM");
      context.session().requireNoTransaction("ALTER SYSTEM");
      context.requireAlone("ALTER SYSTEM");
      periods.forEach((name, period) -> set(context, name, period));
      if (all) {
        BackupSettings.resetAll(context.lake().catalog());
      }
      return Result.done("ALTER SYSTEM");
    };
  }

  private static void set(Context context, String name, Optional<Duration> period) {
    Log log = LOGS.get(name);
    if (log == null) {
      context.lake().catalog().retention().setPeriod(period);
      return;
    }
    Duration next = period.orElse(log.defaultRetention());
    if (log == Log.AUDIT && next.compareTo(log.retention(context.rules())) < 0) {
      context.notice(Notice.of("the records so far keep the retention under which they were made"));
    }
    context.change(log.retaining(context.rules(), next, context.lake().clock().instant()));
  }

  private static Map<String, Optional<Duration>> periodsOf(TokenCursor cursor) {
    if (cursor.accept("reset")) {
      return (cursor.accept("all")
              ? Stream.concat(Stream.of(NAME), LOGS.keySet().stream())
              : Stream.of(name(cursor)))
          .collect(toMap(name -> name, name -> Optional.empty()));
    }
    cursor.expect("set");
    String name = name(cursor);
    if (!cursor.accept("to")) {
      cursor.expect("=");
    }
    if (cursor.accept("default")) {
      return Map.of(name, Optional.empty());
    }
    Duration period = Periods.parse(name, cursor.string());
    if (name.equals(AUDIT) && period.compareTo(LEAST_AUDIT) < 0) {
      throw new TarnException(
          ErrorCode.INVALID_PARAMETER_VALUE, "%s must be at least %s", AUDIT, text(LEAST_AUDIT));
    }
    return Map.of(name, Optional.of(period));
  }

  private static String name(TokenCursor cursor) {
    int position = cursor.peek().start();
    String given = String.join(".", cursor.dottedName());
    String name = given.toLowerCase(Locale.ROOT);
    if (!name.equals(NAME) && !LOGS.containsKey(name)) {
      throw new TarnException(
              ErrorCode.UNDEFINED_OBJECT, "ALTER SYSTEM has no parameter \"%s\"", given)
          .withHint(
              "It sets retention, audit_retention, query_retention, backup_interval and backups_kept. A session's parameters take SET, and a server's are flags of tarn serve.")
          .at(position);
    }
    return name;
  }

  /** SHOW of the name, if it is that of a log's retention or a setting of backups. */
  public static Optional<Command> showStored(String name) {
    return Optional.ofNullable(LOGS.get(name))
        .map(log -> showing(name, context -> text(log.retention(context.rules()))))
        .or(
            () ->
                BackupSettings.shown(name, RetentionCommands::text)
                    .map(value -> showing(name, context -> value.apply(context.lake().catalog()))));
  }

  public static Command show(TokenCursor cursor) {
    cursor.expect("show", NAME);
    return showing(NAME, context -> text(context.lake().catalog().retention().period()));
  }

  private static Command showing(String name, Function<Context, String> value) {
    return Command.listing(
        "SHOW",
        List.of(new Column(name, SqlType.Simple.TEXT)),
        context -> List.of(List.of(value.apply(context))));
  }

  /** In the largest unit of which it is a whole number. */
  private static String text(Duration period) {
    long millis = period.toMillis();
    TimeUnit unit =
        Stream.of(TimeUnit.DAYS, TimeUnit.HOURS, TimeUnit.MINUTES, TimeUnit.SECONDS)
            .filter(
                each -> millis % each.toMillis(1) == 0 && (millis > 0 || each == TimeUnit.SECONDS))
            .findFirst()
            .orElse(TimeUnit.MILLISECONDS);
    long count = unit.convert(period);
    String word = unit.name().toLowerCase(Locale.ROOT);
    return count + " " + (count == 1 ? word.substring(0, word.length() - 1) : word);
  }
}
