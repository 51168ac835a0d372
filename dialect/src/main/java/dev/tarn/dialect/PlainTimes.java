package dev.tarn.dialect;

import dev.tarn.common.SqlType.Simple;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.util.Optional;

/**
 * Reads the dates and timestamps of {@link Constants} from the years 1 to 9999. Java's rules for a
 * region may be of another release than DuckDB's, so only a zone of one offset is ever applied.
 */
public final class PlainTimes {
  private static final int DATE_LENGTH = "2026-01-31".length();

  private PlainTimes() {}

  /** A date or a timestamp without a zone. */
  public static Optional<LocalDateTime> local(String text) {
    try {
      return Optional.of(
              text.length() == DATE_LENGTH
                  ? LocalDate.parse(text).atStartOfDay()
                  : LocalDateTime.parse(text.replace(' ', 'T')))
          .filter(local -> local.getYear() > 0);
    } catch (DateTimeParseException unusual) {
      return Optional.empty();
    }
  }

  /** A timestamp with an offset, or else as a session in this zone reads it. */
  public static Optional<OffsetDateTime> zoned(String text, ZoneId zone) {
    int sign = Math.max(text.lastIndexOf('+'), text.lastIndexOf('-'));
    if (sign > DATE_LENGTH) {
      return local(text.substring(0, sign))
          .map(local -> local.atOffset(ZoneOffset.of(text.substring(sign))));
    }
    return offsetOf(zone).flatMap(offset -> local(text).map(local -> local.atOffset(offset)));
  }

  /** Text that the input function of {@code to} reads as the cast value. */
  static Optional<String> converted(String text, Simple from, Simple to, ZoneId zone) {
    Optional<LocalDateTime> local =
        from == Simple.TIMESTAMPTZ
            ? offsetOf(zone)
                .flatMap(
                    offset -> zoned(text, zone).map(time -> time.withOffsetSameInstant(offset)))
                .map(OffsetDateTime::toLocalDateTime)
            : local(text);
    return local
        .filter(time -> time.getYear() > 0 && time.getYear() < 10_000)
        .map(time -> to == Simple.DATE ? time.toLocalDate().toString() : time.toString());
  }

  private static Optional<ZoneOffset> offsetOf(ZoneId zone) {
    return zone.normalized() instanceof ZoneOffset offset ? Optional.of(offset) : Optional.empty();
  }
}
