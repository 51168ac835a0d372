package dev.tarn.dialect;

import dev.tarn.common.SqlType;
import dev.tarn.common.SqlType.Simple;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * The current time as constants, since a transaction's statements all see the time of its start.
 */
final class Clock {
  private Clock() {}

  /** The value of {@code now()} or one of its like. */
  static Optional<Term> function(String name, SessionClock values) {
    return Optional.ofNullable(
        switch (name) {
          case "now", "current_timestamp", "transaction_timestamp", "get_current_timestamp" ->
              at(values.transactionStart(), Simple.TIMESTAMPTZ, values);
          case "statement_timestamp" -> at(values.statementStart(), Simple.TIMESTAMPTZ, values);
          case "current_date", "today" -> at(values.transactionStart(), Simple.DATE, values);
          case "localtimestamp", "current_localtimestamp" ->
              at(values.transactionStart(), Simple.TIMESTAMP, values);
          case "localtime", "current_localtime" ->
              at(values.transactionStart(), Simple.TIME, values);
          case "current_time", "get_current_time" ->
              at(values.transactionStart(), Simple.TIMETZ, values);
          case "clock_timestamp" -> Term.computed("get_current_timestamp()", Simple.TIMESTAMPTZ);
          default -> null;
        });
  }

  /**
   * Spells out {@code 'now'}, {@code 'today'} and their like before they are read as {@code type}.
   */
  static Term readRelative(Term value, SqlType type, SessionClock values) {
    if (!value.isUntyped() || !(TypeRules.isInstant(type) || TypeRules.isTime(type))) {
      return value;
    }
    String word = value.constant().orElse("").trim().toLowerCase(Locale.ROOT);
    int day = List.of("yesterday", "today", "tomorrow").indexOf(word);
    if (day >= 0) {
      return Term.untyped(
          LocalDate.ofInstant(values.transactionStart(), values.timeZone())
              .plusDays(day - 1L)
              .toString());
    }
    return word.equals("now") ? at(values.transactionStart(), type, values) : value;
  }

  private static Term at(Instant instant, SqlType type, SessionClock values) {
    OffsetDateTime local =
        OffsetDateTime.ofInstant(instant.truncatedTo(ChronoUnit.MICROS), values.timeZone());
    return Literals.parse(local.toString(), type);
  }
}
