package dev.tarn.engine.context;

import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The values of the TimeZone setting, as PostgreSQL reads them. */
final class TimeZones {
  /** A POSIX zone such as {@code UTC+3} or {@code <-07>+07}, whose offset counts westward. */
  private static final Pattern POSIX =
      Pattern.compile("(?:<[^>]*>|[A-Za-z]{3,})?([+-]?)(\\d{1,2})(?::(\\d{2}))?");

  private static final Pattern HOURS_EAST = Pattern.compile("[+-]?\\d{1,2}(\\.\\d+)?");

  private TimeZones() {}

  static Optional<String> normalize(String value) {
    if (value.equalsIgnoreCase("UTC")) {
      return Optional.of("UTC");
    } else if (HOURS_EAST.matcher(value).matches()) {
      long minutes = Math.round(Double.parseDouble(value) * 60);
      String whole =
          String.format(Locale.ROOT, "%02d:%02d", Math.abs(minutes) / 60, Math.abs(minutes) % 60);
      String size = minutes % 60 == 0 ? whole.substring(0, 2) : whole;
      String posix = minutes < 0 ? "<-" + size + ">+" + size : "<+" + size + ">-" + size;
      return offset(posix).map(unused -> posix);
    }
    return ZoneId.getAvailableZoneIds().stream()
        .filter(value::equalsIgnoreCase)
        .findAny()
        .or(() -> offset(value).map(unused -> value));
  }

  /** The zone of a value that {@link #normalize} gave. */
  static ZoneId zone(String name) {
    return name.equals("UTC")
        ? ZoneOffset.UTC
        : name.startsWith("Etc/") || name.equals("GMT0")
            ? ZoneId.of(name)
            : offset(name).orElseGet(() -> ZoneId.of(name));
  }

  private static Optional<ZoneId> offset(String value) {
    Matcher posix = POSIX.matcher(value);
    if (!posix.matches()) {
      return Optional.empty();
    }
    int minutes =
        Integer.parseInt(posix.group(2)) * 60
            + (posix.group(3) == null ? 0 : Integer.parseInt(posix.group(3)));
    return minutes > 18 * 60
        ? Optional.empty()
        : Optional.of(
            ZoneId.ofOffset(
                "GMT",
                ZoneOffset.ofTotalSeconds((posix.group(1).equals("-") ? 60 : -60) * minutes)));
  }
}
