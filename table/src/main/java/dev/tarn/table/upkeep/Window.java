package dev.tarn.table.upkeep;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;

/**
 * A part of each day, in UTC, which may span midnight. If it ends when it begins, it is the whole
 * day.
 */
public record Window(LocalTime from, LocalTime until) {
  public static final Window ALWAYS = new Window(LocalTime.MIDNIGHT, LocalTime.MIDNIGHT);

  /** Reads {@code 22:00-06:00}. */
  public static Window parse(String text) {
    int dash = text.indexOf('-');
    try {
      return new Window(
          LocalTime.parse(text.substring(0, Math.max(dash, 0)).strip()),
          LocalTime.parse(text.substring(dash + 1).strip()));
    } catch (DateTimeParseException failure) {
      throw new TarnException(
          ErrorCode.INVALID_PARAMETER_VALUE,
          "'%s' is not two times of day in UTC, such as 22:00-06:00",
          text);
    }
  }

  boolean isOpen(Instant time) {
    LocalTime now = LocalTime.ofInstant(time, ZoneOffset.UTC);
    boolean begun = !now.isBefore(from);
    boolean ended = !now.isBefore(until);
    return from.isBefore(until) ? begun && !ended : begun || !ended;
  }

  /** This time if the window is open then, else when it next opens. */
  Instant nextOpen(Instant time) {
    if (isOpen(time)) {
      return time;
    }
    Instant today = time.atOffset(ZoneOffset.UTC).with(from).toInstant();
    return today.isAfter(time) ? today : today.plus(Duration.ofDays(1));
  }
}
