package dev.tarn.dialect.routine;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Respells PostgreSQL's patterns for RE2, which both DuckDB and {@link RegexRoutines} run. */
final class RegexSyntax {
  private RegexSyntax() {}

  /** A pattern that carries its flags. In PostgreSQL a dot matches a line break by default. */
  static String pattern(String source, String flags) {
    String lines = "s";
    boolean ignoreCase = false;
    boolean literal = false;
    boolean expanded = false;
    for (int i = 0; i < flags.length(); i++) {
      switch (flags.charAt(i)) {
        case 'i', 'c' -> ignoreCase = flags.charAt(i) == 'i';
        case 'n', 'm' -> lines = "m";
        case 's' -> lines = "s";
        case 'p' -> lines = "-s";
        case 'w' -> lines = "sm";
        case 'q' -> literal = true;
        case 'x', 't' -> expanded = flags.charAt(i) == 'x';
        case 'g' -> {}
        default ->
            throw new TarnException(
                ErrorCode.INVALID_PARAMETER_VALUE,
                "invalid regular expression option: \"%s\"",
                flags.charAt(i));
      }
    }
    return "(?"
        + (ignoreCase ? "i" : "")
        + lines
        + ")"
        + (literal ? com.google.re2j.Pattern.quote(source) : respell(source, expanded));
  }

  private static String respell(String source, boolean expanded) {
    StringBuilder pattern = new StringBuilder();
    int bracket = -1;
    int at = 0;
    while (at < source.length()) {
      char c = source.charAt(at++);
      if (c == '\\' && at < source.length()) {
        char escaped = source.charAt(at++);
        boolean unicode = escaped == 'u' && at + 4 <= source.length();
        pattern.append(
            unicode ? "\\x{" + source.substring(at, at + 4) + "}" : escape(escaped, bracket >= 0));
        at += unicode ? 4 : 0;
      } else if (bracket >= 0
          && c == '['
          && source.startsWith(":", at)
          && source.indexOf(":]", at) > at) {
        int end = source.indexOf(":]", at);
        pattern.append(namedClass(source.substring(at + 1, end)));
        at = end + 2;
      } else if (bracket >= 0 || !expanded || !Character.isWhitespace(c)) {
        if (bracket < 0 && c == '[') {
          bracket = source.startsWith("^", at) ? at + 1 : at;
        } else if (c == ']' && at - 1 > bracket) {
          bracket = -1;
        }
        pattern.append(c);
      }
    }
    return pattern.toString();
  }

  private static String escape(char c, boolean inBrackets) {
    return switch (c) {
      case 'y' -> "\\b";
      case 'Y' -> "\\B";
      case 'm', 'M' -> "\\b";
      case 'Z' -> "\\z";
      case 'b' -> "\\x08";
      case 'B' -> "\\\\";
      case 'w' -> inBrackets ? "\\pL\\pN_" : "[\\pL\\pN_]";
      case 'W' -> inBrackets ? "\\W" : "[^\\pL\\pN_]";
      default -> "\\" + c;
    };
  }

  /** RE2's own classes of letters hold only ASCII. */
  private static String namedClass(String name) {
    return switch (name) {
      case "alpha" -> "\\pL";
      case "alnum" -> "\\pL\\pN";
      case "upper" -> "\\p{Lu}";
      case "lower" -> "\\p{Ll}";
      default -> "[:" + name + ":]";
    };
  }

  /** The pattern of SIMILAR TO. The part between escaped double quotes is its only group. */
  static String similar(String source, String escape) {
    if (escape.length() > 1) {
      throw new TarnException(ErrorCode.INVALID_ESCAPE, "invalid escape string");
    }
    StringBuilder pattern = new StringBuilder("^(?:");
    boolean inBrackets = false;
    int quotes = 0;
    int at = 0;
    while (at < source.length()) {
      char c = source.charAt(at++);
      if (escape.indexOf(c) == 0 && at < source.length()) {
        char escaped = source.charAt(at++);
        pattern.append(escaped != '"' ? "\\" + escaped : quotes++ == 0 ? ")(" : ")(?:");
      } else if (inBrackets || c == '[') {
        inBrackets = c != ']';
        pattern.append(c == '\\' ? "\\\\" : c);
      } else {
        pattern.append(
            switch (c) {
              case '%' -> quotes == 0 ? ".*?" : ".*";
              case '_' -> ".";
              case '(' -> "(?:";
              case '.', '^', '$', '\\' -> "\\" + c;
              default -> String.valueOf(c);
            });
      }
    }
    return pattern + ")$";
  }

  /** The replacement of {@code regexp_replace}, where RE2 knows only digits after a backslash. */
  static String replacement(String source) {
    return Pattern.compile("\\\\(.?)", Pattern.DOTALL)
        .matcher(source)
        .replaceAll(
            escape ->
                Matcher.quoteReplacement(
                    escape.group(1).equals("&")
                        ? "\\0"
                        : escape.group(1).matches("[1-9\\\\]")
                            ? escape.group()
                            : "\\" + escape.group()));
  }
}
