package dev.tarn.dialect.routine;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** {@code to_char} of a number, and {@code to_number}, in the C locale. */
final class NumberTemplate {
  private static final Pattern PART =
      Pattern.compile(
          "FM|MI|PL|SG|PR|TH|RN|EEEE|[09.,DGSLV]|\"[^\"]*\"?|.",
          Pattern.CASE_INSENSITIVE | Pattern.DOTALL);

  private final List<String> written;
  private final List<String> parts;
  private final boolean fill;
  private final int point;

  private NumberTemplate(String template) {
    written = PART.matcher(template).results().map(MatchResult::group).toList();
    parts =
        written.stream()
            .map(part -> part.toUpperCase(Locale.ROOT))
            .map(part -> part.equals("D") ? "." : part.equals("G") ? "," : part)
            .toList();
    fill = parts.contains("FM");
    point = parts.contains(".") ? parts.indexOf(".") : parts.size();
    for (String part : List.of("RN", "EEEE", "V")) {
      if (parts.contains(part)) {
        throw new TarnException(
            ErrorCode.NOT_SUPPORTED, "\"%s\" is not supported in the template of a number", part);
      }
    }
  }

  static String write(String number, String template) {
    return Double.isFinite(NumberRoutines.floating(number))
        ? new NumberTemplate(template).write(new BigDecimal(number))
        : Double.toString(NumberRoutines.floating(number));
  }

  static String read(String text, String template) {
    NumberTemplate parsed = new NumberTemplate(template);
    String digits = text.replaceAll(parsed.parts.contains(".") ? "[^0-9.]" : "\\..*|[^0-9]", "");
    if (!digits.matches("[0-9]{1,99}\\.?[0-9]{0,99}|\\.[0-9]{1,99}")) {
      throw InputRoutines.invalid("numeric", text);
    }
    BigDecimal value = new BigDecimal(digits);
    if (value.precision() - value.scale() > parsed.places(0, parsed.point)) {
      throw new TarnException(
          ErrorCode.NUMERIC_OUT_OF_RANGE, "\"%s\" has more digits than its template", text);
    }
    value =
        value.setScale(
            Math.min(value.scale(), parsed.places(parsed.point, parsed.parts.size())),
            RoundingMode.DOWN);
    return (text.contains("-") || text.contains("<") ? value.negate() : value).toPlainString();
  }

  private int places(int from, int to) {
    return (int) parts.subList(from, to).stream().filter(NumberTemplate::isDigit).count();
  }

  private static boolean isDigit(String part) {
    return part.equals("9") || part.equals("0");
  }

  /**
   * One character for each digit of the template, which is a blank where nothing is to be shown.
   */
  private String digits(BigDecimal rounded) {
    int before = places(0, point);
    int after = rounded.scale();
    String digits = rounded.unscaledValue().abs().toString();
    if (rounded.signum() != 0 && digits.length() > before + after) {
      return "#".repeat(before + after);
    }
    char[] padded =
        ("0".repeat(Math.max(0, before + after - digits.length())) + digits).toCharArray();
    int firstZero = parts.contains("0") ? places(0, parts.indexOf("0")) : before;
    int alwaysShown = Math.min(firstZero, after == 0 ? before - 1 : before);
    for (int i = 0; i < alwaysShown && padded[i] == '0'; i++) {
      padded[i] = ' ';
    }
    int lastZero = Math.max(before, places(0, parts.lastIndexOf("0") + 1));
    for (int i = padded.length - 1; fill && i >= lastZero && padded[i] == '0'; i--) {
      padded[i] = ' ';
    }
    if (before > 0 && new String(padded).isBlank()) {
      padded[before - 1] = '0';
    }
    return new String(padded);
  }

  private String write(BigDecimal value) {
    BigDecimal rounded = value.setScale(places(point, parts.size()), RoundingMode.HALF_UP);
    boolean negative = rounded.signum() < 0;
    String digits = digits(rounded);
    String blank = fill ? "" : " ";
    boolean signLeads = parts.contains("S") && places(0, parts.indexOf("S")) == 0;
    String sign = leadingSign(negative, signLeads, blank);
    StringBuilder text = new StringBuilder();
    boolean started = false;
    int next = 0;
    for (int i = 0; i < parts.size(); i++) {
      String part = parts.get(i);
      if (!started && (part.equals(".") || (isDigit(part) && digits.charAt(next) != ' '))) {
        text.append(sign);
        started = true;
      }
      text.append(
          switch (part) {
            case "9", "0" -> String.valueOf(digits.charAt(next++)).replace(" ", blank);
            case "." -> ".";
            case "," -> started ? "," : blank;
            case "S" -> signLeads ? "" : negative ? "-" : "+";
            case "SG" -> negative ? "-" : "+";
            case "MI" -> negative ? "-" : blank;
            case "PL" -> negative ? blank : "+";
            case "PR" -> negative ? ">" : blank;
            case "L" -> " ";
            case "FM" -> "";
            case "TH" ->
                negative || point < parts.size()
                    ? ""
                    : DateTimeWriter.ordinal(
                        rounded.remainder(BigDecimal.valueOf(100)).longValue(), written.get(i));
            default -> written.get(i).replace("\"", "");
          });
    }
    return text.toString();
  }

  private String leadingSign(boolean negative, boolean signLeads, String blank) {
    if (signLeads) {
      return negative ? "-" : "+";
    } else if (parts.contains("S") || parts.contains("MI") || parts.contains("SG")) {
      return "";
    }
    return !negative ? blank : parts.contains("PR") ? "<" : "-";
  }
}
