package dev.tarn.engine.history;

import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.Periods;
import dev.tarn.common.SqlType;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.Result;
import dev.tarn.engine.command.Command;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** {@code ALTER SYSTEM} and {@code SHOW retention}, for the one setting that the lake stores. */
public final class RetentionCommands {
  private static final String NAME = "retention";

  private RetentionCommands() {}

  public static Command alter(TokenCursor cursor) {
    cursor.expect("alter", "system");
    Optional<Duration> period = periodOf(cursor);
    return context -> {
      context.rights().requireSuperuser("run ALTER SYSTEM");
      context.requireReadWrite("ALTER SYSTEM");
      context.session().requireNoTransaction("ALTER SYSTEM");
      context.requireAlone("ALTER SYSTEM");
      context.lake().catalog().retention().setPeriod(period);
      return Result.done("ALTER SYSTEM");
    };
  }

  private static Optional<Duration> periodOf(TokenCursor cursor) {
    if (cursor.accept("reset")) {
      if (!cursor.accept("all")) {
        expectName(cursor);
      }
      return Optional.empty();
    }
    cursor.expect("set");
    expectName(cursor);
    if (!cursor.accept("to")) {
      cursor.expect("=");
    }
    return cursor.accept("default")
        ? Optional.empty()
        : Optional.of(Periods.parse(NAME, cursor.string()));
  }

  private static void expectName(TokenCursor cursor) {
    int position = cursor.peek().start();
    String name = String.join(".", cursor.dottedName());
    if (!name.equalsIgnoreCase(NAME)) {
      throw new TarnException(
              ErrorCode.UNDEFINED_OBJECT, "ALTER SYSTEM has no parameter \"%s\"", name)
          .withHint(
              "It sets retention. A session's parameters take SET, and a server's are flags of tarn serve.")
          .at(position);
    }
  }

  public static Command show(TokenCursor cursor) {
    cursor.expect("show", NAME);
    return Command.listing(
        "SHOW",
        List.of(new Column(NAME, SqlType.Simple.TEXT)),
        context -> List.of(List.of(text(context.lake().catalog().retention().period()))));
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
