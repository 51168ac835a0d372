package dev.tarn.files.convert;

import static dev.tarn.files.convert.Spellings.BEFORE_CLOCK;
import static dev.tarn.files.convert.Spellings.CLOCK;
import static dev.tarn.files.convert.Spellings.TIME_OF_DAY;
import static dev.tarn.files.convert.Spellings.ZONE;
import static dev.tarn.files.convert.Spellings.contains;
import static dev.tarn.files.convert.Spellings.matches;
import static dev.tarn.files.convert.Spellings.trimmed;
import static java.util.stream.Collectors.joining;

import dev.tarn.common.Quoting;
import dev.tarn.common.SqlType;
import dev.tarn.common.SqlType.Simple;
import dev.tarn.files.LoadOptions.DateOrder;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** SQL that reads text as a date, a time or a timestamp, and drops no part of it. */
final class DateReading {
  private static final String ISO_DATE = "\\d{4}-\\d\\d-\\d\\d";
  private static final String ISO_CLOCK = "(?:[01]\\d|2[0-3]):\\d\\d:\\d\\d(?:\\.\\d{1,6})?";
  private static final String CLOCK_PARTS =
      "(\\d+):(\\d\\d)(:\\d\\d(?:[.,]\\d+)?)?[ \u202f]?([AaPp]?)[Mm]? ?(" + ZONE + "?)$";
  private static final String POSTGRES_ONLY = "\\d{8}|\\d{4,}-.* BC|\\d{5,}-.*";

  private DateReading() {}

  /** The shapes that can be read, given what is known about the order. */
  static Set<Shape> shapes(Optional<DateOrder> order) {
    Set<Shape> shapes = EnumSet.of(Shape.YEAR_FIRST, Shape.NAMED_MONTH);
    order.ifPresent(
        known ->
            shapes.addAll(
                List.of(
                    Shape.EITHER_ORDER,
                    known == DateOrder.DMY ? Shape.DAY_FIRST : Shape.MONTH_FIRST)));
    return shapes;
  }

  /** The WHEN clauses for dates or timestamps. A {@code guessed} type takes nothing finer. */
  static String cases(String cell, SqlType type, Evidence evidence, boolean guessed) {
    Optional<DateOrder> order = evidence.dateOrder();
    String text = trimmed(cell);
    boolean zoned = type == Simple.TIMESTAMPTZ || type == Simple.TIMESTAMPTZ_NS;
    String accepted = Shape.matchesAny(text, shapes(order));
    if (!guessed && evidence.options().dateOrder().isPresent()) {
      accepted =
          "("
              + accepted
              + " OR "
              + matches(text, "\\d\\d?[-.]\\d\\d?[-.]\\d\\d" + TIME_OF_DAY)
              + ")";
    }
    String value = date(text, order);
    if (type == Simple.DATE) {
      accepted +=
          " AND "
              + (guessed
                  ? "NOT contains(" + text + ", ':')"
                  : matches(clock(text), "00:00:00(?:\\.0*)?"));
    } else {
      accepted +=
          zoned ? "" : " AND " + (guessed ? zone(text) + " = ''" : matches(zone(text), "[-+0:]*"));
      boolean microseconds = type == Simple.TIMESTAMP || type == Simple.TIMESTAMPTZ;
      accepted += guessed && microseconds ? " AND NOT " + hasNanoseconds(text) : "";
      value =
          Conversion.cast(
              "strftime("
                  + value
                  + ", '%Y-%m-%d ') || "
                  + clock(text)
                  + (zoned ? " || " + zone(text) : ""),
              type);
    }
    String usual =
        type == Simple.DATE
            ? ISO_DATE
            : ISO_DATE + "[ T]" + ISO_CLOCK + (zoned ? "(?:Z|[-+]\\d\\d(?::\\d\\d)?)" : "");
    // LIKE costs a third of a regular expression, and the cast refuses whatever else it lets by.
    String like = type == Simple.DATE ? "'____-__-__'" : "'____-__-_____:__:__'";
    String asIs = " THEN " + Conversion.cast(cell, type);
    return (zoned ? "" : " WHEN " + cell + " LIKE " + like + " AND " + cell + " >= '1'" + asIs)
        + " WHEN "
        + matches(cell, usual)
        + asIs
        + " WHEN "
        + accepted
        + " THEN "
        + value
        + (guessed
            ? ""
            : " WHEN "
                + matches(text, POSTGRES_ONLY)
                + " THEN "
                + Conversion.assigned(text, Simple.TEXT, type));
  }

  /** The WHEN clause for times of day. */
  static String timeCase(String cell, boolean guessed) {
    String text = trimmed(cell);
    String accepted =
        guessed
            ? matches(text, CLOCK) + " AND NOT " + hasNanoseconds(text)
            : matches(text, CLOCK + "|24:00:00");
    return " WHEN " + accepted + " THEN " + Conversion.cast(clock(text), Simple.TIME);
  }

  private static String hasNanoseconds(String text) {
    return contains(text, ":\\d\\d[.,]\\d{6}0*[1-9]");
  }

  private static String date(String text, Optional<DateOrder> order) {
    String dateOnly =
        "regexp_replace(" + text + ", " + Quoting.literal(BEFORE_CLOCK + "\\d+:.*") + ", '')";
    String spaced = "regexp_replace(" + dateOnly + ", '[-./, ]+', ' ', 'g')";
    String numeric = order.equals(Optional.of(DateOrder.MDY)) ? "%m %d" : "%d %m";
    // %Y would also take two digits, as a year of the first century.
    return "CAST(CASE WHEN "
        + contains(text, "^\\d{4}")
        + " THEN strptime("
        + spaced
        + ", '%Y %m %d')"
        + " WHEN "
        + contains(dateOnly, "\\d{4}$")
        + " THEN strptime("
        + spaced
        + ", "
        + formats(numeric, "%Y")
        + ")"
        + " ELSE strptime("
        + spaced
        + ", "
        + formats(numeric, "%y")
        + ") END AS DATE)";
  }

  private static String formats(String numeric, String year) {
    return Stream.of(numeric, "%d %b", "%d %B", "%b %d", "%B %d")
        .map(start -> "'" + start + " " + year + "'")
        .collect(joining(", ", "[", "]"));
  }

  /** The time of day as {@code HH:MM:SS.F}; midnight if there is none. */
  private static String clock(String text) {
    String hour = "CAST(" + part(text, 1) + " AS INTEGER)";
    String hour24 =
        "CASE lower("
            + part(text, 4)
            + ") WHEN '' THEN "
            + hour
            + " WHEN 'a' THEN "
            + hour
            + " % 12 ELSE "
            + hour
            + " % 12 + 12 END";
    String seconds = "coalesce(nullif(replace(" + part(text, 3) + ", ',', '.'), ''), ':00')";
    return "CASE WHEN contains("
        + text
        + ", ':') THEN printf('%02d:', "
        + hour24
        + ") || "
        + part(text, 2)
        + " || "
        + seconds
        + " ELSE '00:00:00' END";
  }

  private static String zone(String text) {
    return "regexp_replace(" + part(text, 5) + ", '^[A-Z]+', '+00')";
  }

  private static String part(String text, int group) {
    return "regexp_extract(" + text + ", " + Quoting.literal(CLOCK_PARTS) + ", " + group + ")";
  }
}
