package dev.tarn.dialect.routine;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.routine.DateTimeTemplate.Part;
import java.time.DateTimeException;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.Month;
import java.time.temporal.JulianFields;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** {@code to_date} and {@code to_timestamp} of a text and its template. */
final class DateTimeReader {
  private static final Set<String> WORDS =
      Set.of("", "MONTH", "MON", "DAY", "DY", "AM", "PM", "A.M.", "P.M.", "BC", "AD");

  private final String text;
  private final Map<String, Integer> fields = new HashMap<>();
  private int at;

  private DateTimeReader(String text, String template) {
    this.text = text;
    List<Part> parts = DateTimeTemplate.parse(template);
    for (int i = 0; i < parts.size() && at < text.length(); i++) {
      read(parts.get(i), i + 1 < parts.size() && !WORDS.contains(parts.get(i + 1).field()));
    }
  }

  static String date(String text, String template) {
    return DateTimeParser.duckText(new DateTimeReader(text, template).local().toLocalDate());
  }

  static String timestamp(String text, String template) {
    DateTimeReader reader = new DateTimeReader(text, template);
    String local = DateTimeParser.duckText(reader.local());
    return reader.fields.containsKey("TZH")
        ? local
            + String.format(
                Locale.ROOT,
                "%s%02d:%02d",
                reader.field("WEST", 0) == 1 ? "-" : "+",
                reader.field("TZH", 0),
                reader.field("TZM", 0))
        : local;
  }

  private void read(Part part, boolean beforeDigits) {
    String field = part.field();
    if (field.isEmpty()) {
      skip(part.text());
      return;
    }
    while (at < text.length() && text.charAt(at) == ' ') {
      at++;
    }
    switch (field) {
      case "MONTH", "MON" ->
          fields.put("MM", 1 + choice(names(Month.values(), field.equals("MON")), part));
      case "DAY", "DY" -> choice(names(DayOfWeek.values(), field.equals("DY")), part);
      case "AM", "PM" -> fields.put("PM", choice(List.of("AM", "PM"), part));
      case "A.M.", "P.M." -> fields.put("PM", choice(List.of("A.M.", "P.M."), part));
      case "BC", "AD" -> fields.put("BC", choice(List.of("AD", "BC"), part));
      case "TZH" -> {
        at += text.startsWith("+", at) || text.startsWith("-", at) ? 1 : 0;
        fields.put("WEST", text.startsWith("-", at - 1) ? 1 : 0);
        fields.put(field, number(part, 2));
      }
      case "MS", "US", "FF1", "FF2", "FF3", "FF4", "FF5", "FF6" -> {
        int start = at;
        int digits = number(part, field.equals("MS") ? 3 : 6);
        fields.put("US", digits * (int) Math.pow(10, 6 - (at - start)));
      }
      case "YYYY", "IYYY" -> fields.put(field, number(part, beforeDigits ? 4 : 6));
      case "YY" -> {
        int year = number(part, beforeDigits ? 2 : 4);
        fields.put("YYYY", year < 70 ? year + 2000 : year < 100 ? year + 1900 : year);
      }
      case "HH", "HH12" -> fields.put("HH12", number(part, beforeDigits ? 2 : 9));
      case "MM", "DD", "HH24", "MI", "SS", "IW", "TZM" ->
          fields.put(field, number(part, beforeDigits ? 2 : 9));
      case "DDD" -> fields.put(field, number(part, 3));
      case "ID", "D", "Q" -> fields.put(field, number(part, 1));
      case "J" -> fields.put(field, number(part, 9));
      default ->
          throw new TarnException(
              ErrorCode.NOT_SUPPORTED,
              "formatting field \"%s\" is only supported in to_char",
              part.text());
    }
    at += part.ordinal().length();
  }

  /** A separator in the template stands for any one separator, or for none. */
  private void skip(String literal) {
    for (int i = 0; i < literal.length() && at < text.length(); i++) {
      at +=
          Character.isLetterOrDigit(literal.charAt(i))
                  || !Character.isLetterOrDigit(text.charAt(at))
              ? 1
              : 0;
    }
  }

  private static List<String> names(Enum<?>[] values, boolean abbreviated) {
    return Arrays.stream(values)
        .map(value -> abbreviated ? value.name().substring(0, 3) : value.name())
        .toList();
  }

  private int choice(List<String> names, Part part) {
    for (int i = 0; i < names.size(); i++) {
      if (text.regionMatches(true, at, names.get(i), 0, names.get(i).length())) {
        at += names.get(i).length();
        return i;
      }
    }
    throw invalid(part);
  }

  private int number(Part part, int mostDigits) {
    int start = at;
    while (at < text.length() && at - start < mostDigits && Character.isDigit(text.charAt(at))) {
      at++;
    }
    if (at == start) {
      throw invalid(part);
    }
    return Integer.parseInt(text.substring(start, at));
  }

  private LocalDateTime local() {
    int hour = field("HH24", 0);
    if (fields.containsKey("HH12")) {
      if (field("HH12", 0) < 1 || field("HH12", 0) > 12) {
        throw new TarnException(
                ErrorCode.INVALID_DATETIME,
                "hour \"%d\" is invalid for the 12-hour clock",
                field("HH12", 0))
            .withHint("HH24 is the hour of the 24-hour clock.");
      }
      hour = field("HH12", 0) % 12 + 12 * field("PM", 0);
    }
    try {
      return day().atTime(hour, field("MI", 0), field("SS", 0), field("US", 0) * 1000);
    } catch (DateTimeException impossible) {
      throw new TarnException(
              ErrorCode.DATETIME_OUT_OF_RANGE, "date/time field value out of range: \"%s\"", text)
          .causedBy(impossible);
    }
  }

  private LocalDate day() {
    int year = field("BC", 0) == 1 ? 1 - field("YYYY", 1) : field("YYYY", 0);
    if (fields.containsKey("J")) {
      return LocalDate.EPOCH.with(JulianFields.JULIAN_DAY, field("J", 0));
    } else if (fields.containsKey("IYYY")) {
      return LocalDate.of(field("IYYY", 0), 1, 4)
          .with(DayOfWeek.of(field("ID", 1)))
          .plusWeeks(field("IW", 1) - 1L);
    } else if (fields.containsKey("DDD")) {
      return LocalDate.ofYearDay(year, field("DDD", 1));
    }
    return LocalDate.of(year, Math.max(1, field("MM", 1)), Math.max(1, field("DD", 1)));
  }

  private int field(String name, int absent) {
    return fields.getOrDefault(name, absent);
  }

  private TarnException invalid(Part part) {
    return new TarnException(
        ErrorCode.INVALID_DATETIME,
        "invalid value \"%s\" for \"%s\"",
        text.substring(Math.min(at, text.length())),
        part.text());
  }
}
