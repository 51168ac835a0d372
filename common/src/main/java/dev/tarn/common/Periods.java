package dev.tarn.common;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Lengths of time as people write them in options, such as {@code 1 hour 30 minutes}. */
public final class Periods {
  private static final Pattern PART =
      Pattern.compile("\\G\\s*(\\d{1,9}(?:\\.\\d{1,9})?)\\s*([a-z]+)");
  private static final Duration LONGEST = Duration.ofDays(365_000);
  private static final Map<String, Duration> UNITS = new HashMap<>();

  static {
    unit(Duration.ofMillis(1), "ms", "millisecond", "milliseconds");
    unit(Duration.ofSeconds(1), "s", "sec", "secs", "second", "seconds");
    unit(Duration.ofMinutes(1), "min", "mins", "minute", "minutes");
    unit(Duration.ofHours(1), "h", "hour", "hours");
    unit(Duration.ofDays(1), "d", "day", "days");
    unit(Duration.ofDays(7), "w", "week", "weeks");
    unit(Duration.ofDays(30), "mon", "mons", "month", "months");
    unit(Duration.ofDays(365), "y", "year", "years");
  }

  private Periods() {}

  private static void unit(Duration length, String... names) {
    for (String name : names) {
      UNITS.put(name, length);
    }
  }

  /** A month is 30 days, and a year 365. {@code what} names the option in an error. */
  public static Duration parse(String what, String text) {
    String words = text.strip().toLowerCase(Locale.ROOT);
    Matcher part = PART.matcher(words);
    double millis = 0;
    int end = 0;
    while (part.find() && UNITS.containsKey(part.group(2))) {
      millis +=
          Double.parseDouble(part.group(1)) * requireNonNull(UNITS.get(part.group(2))).toMillis();
      end = part.end();
    }
    if (end == 0 || end < words.length() || millis > LONGEST.toMillis()) {
      throw new TarnException(
              ErrorCode.INVALID_PARAMETER_VALUE,
              "%s must be a length of time of at most 1000 years, not \"%s\"",
              what,
              text)
          .withHint("Write a number and a unit, such as '10 seconds', '12 hours' or '30 days'.");
    }
    return Duration.ofMillis(Math.round(millis));
  }
}
