package dev.tarn.engine.recovery;

import static java.util.Objects.requireNonNull;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.backup.LakeSettings;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.Periods;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Token;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.Result;
import dev.tarn.engine.command.Command;
import dev.tarn.table.backup.BackupPlan;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** {@code ALTER SYSTEM} and {@code SHOW}, for how often backups are taken and how many are kept. */
public final class BackupSettings {
  private static final String INTERVAL = "backup_interval";
  private static final String KEPT = "backups_kept";
  private static final Map<String, LakeSettings> STORED =
      Map.of(INTERVAL, LakeSettings.BACKUP_INTERVAL, KEPT, LakeSettings.BACKUPS_KEPT);
  private static final int MOST_KEPT = 1000;

  private BackupSettings() {}

  /**
   * For a cursor just after ALTER SYSTEM. It is absent if the statement is about something else.
   */
  public static Optional<Command> alter(TokenCursor cursor) {
    Optional<String> found =
        STORED.keySet().stream()
            .filter(name -> cursor.sees("set", name) || cursor.sees("reset", name))
            .findAny();
    return found.map(
        name -> {
          Optional<String> value =
              cursor.accept("reset", name) ? Optional.empty() : valueOf(cursor, name);
          return context -> {
            BackupCommands.admit(context, "ALTER SYSTEM");
            context.lake().catalog().set(requireNonNull(STORED.get(name)), value);
            return Result.done("ALTER SYSTEM");
          };
        });
  }

  private static Optional<String> valueOf(TokenCursor cursor, String name) {
    cursor.expect("set", name);
    if (!cursor.accept("to")) {
      cursor.expect("=");
    }
    if (cursor.accept("default")) {
      return Optional.empty();
    } else if (name.equals(INTERVAL)) {
      String text = cursor.accept("off") ? "off" : cursor.string();
      return Optional.of(
          text.equalsIgnoreCase("off") ? "0" : Long.toString(Periods.parse(name, text).toMillis()));
    }
    String text =
        cursor.peek().kind() == Token.Kind.STRING
            ? cursor.string()
            : Integer.toString(cursor.integer());
    if (!text.matches("[1-9][0-9]{0,3}") || Integer.parseInt(text) > MOST_KEPT) {
      throw new TarnException(
              ErrorCode.INVALID_PARAMETER_VALUE,
              "%s must be a whole number from 1 to %d",
              KEPT,
              MOST_KEPT)
          .withHint("To take none, set %s to 'off'.", INTERVAL);
    }
    return Optional.of(text);
  }

  public static void resetAll(Catalog catalog) {
    STORED.values().forEach(setting -> catalog.set(setting, Optional.empty()));
  }

  /** The value of a setting, if it is one of these. */
  public static Optional<Function<Catalog, String>> shown(
      String name, Function<Duration, String> periods) {
    return Optional.of(name)
        .filter(STORED::containsKey)
        .map(
            known ->
                catalog -> {
                  BackupPlan plan = BackupPlan.of(catalog);
                  if (known.equals(KEPT)) {
                    return Integer.toString(plan.kept());
                  }
                  return plan.interval().isZero() ? "off" : periods.apply(plan.interval());
                });
  }
}
