package dev.tarn.dialect.routine;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A template of {@code to_char}, {@code to_date} and {@code to_timestamp}, split into its parts.
 */
final class DateTimeTemplate {
  private static final Pattern PART =
      Pattern.compile(
          "(?:(FM|fm)|TM|FX)*+(HH24|HH12|HH|MI|SSSSS|SSSS|SS|MS|US|FF[1-6]|A\\.M\\.|P\\.M\\.|AM|PM|Y,YYY|YYYY|YYY|YY|Y|IYYY|IYY|IY|IDDD|ID|IW|I|BC|AD"
              + "|MONTH|MON|MM|DAY|DY|DDD|DD|D|WW|W|CC|J|Q|RM|TZH|TZM|TZ|OF)(TH)?|\"((?:[^\"\\\\]|\\\\.)*+)\"?|\\\\(\")|(.)",
          Pattern.CASE_INSENSITIVE | Pattern.DOTALL);

  /**
   * A field, or text to copy.
   *
   * @param field in upper case, and empty for text
   * @param text as it was written
   * @param fill whether FM turns padding off
   * @param ordinal the suffix TH as written, or empty
   */
  record Part(String field, String text, boolean fill, String ordinal) {}

  private DateTimeTemplate() {}

  static List<Part> parse(String template) {
    List<Part> parts = new ArrayList<>();
    Matcher match = PART.matcher(template);
    int at = 0;
    while (match.find(at)) {
      String field = match.group(2);
      at = match.end();
      if (field == null) {
        String text =
            match.group(4) != null
                ? match.group(4).replaceAll("\\\\(.)", "$1")
                : match.group(match.group(5) != null ? 5 : 6);
        parts.add(new Part("", text, false, ""));
      } else if (isKeyword(field)) {
        parts.add(
            new Part(
                field.toUpperCase(Locale.ROOT),
                field,
                match.group(1) != null,
                Objects.requireNonNullElse(match.group(3), "")));
      } else {
        at = match.start(2) + 1;
        parts.addAll(parse(field.substring(0, 1)));
      }
    }
    return parts;
  }

  /** A field is all in one case, but for the names that may be capitalized. */
  private static boolean isKeyword(String field) {
    return field.equals(field.toUpperCase(Locale.ROOT))
        || field.equals(field.toLowerCase(Locale.ROOT))
        || Set.of("Month", "Mon", "Day", "Dy").contains(field);
  }
}
