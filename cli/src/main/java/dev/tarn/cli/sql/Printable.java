package dev.tarn.cli.sql;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import org.jline.utils.WCWidth;

/** Makes text from data fit for a terminal, which would obey the control characters in it. */
public final class Printable {
  private Printable() {}

  /** The text on one line, with an escape for each character that moves or reorders others. */
  public static String line(String text) {
    StringBuilder shown = null;
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (isControl(c)) {
        shown = shown == null ? new StringBuilder().append(text, 0, i) : shown;
        shown.append(escape(c));
      } else if (shown != null) {
        shown.append(c);
      }
    }
    return shown == null ? text : shown.toString();
  }

  /** The same, but keeping its line feeds. */
  public static String lines(String text) {
    return Arrays.stream(text.split("\n", -1)).map(Printable::line).collect(joining("\n"));
  }

  /** The columns that a printable line takes: two for an ideograph, none for an accent. */
  static int width(String line) {
    int width = 0;
    for (int i = 0; i < line.length(); ) {
      int c = line.codePointAt(i);
      width += c < 0x7f ? 1 : Math.max(0, WCWidth.wcwidth(c));
      i += Character.charCount(c);
    }
    return width;
  }

  private static boolean isControl(char c) {
    boolean separatesOrReorders = (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
    return Character.isISOControl(c) || separatesOrReorders;
  }

  private static String escape(char c) {
    return switch (c) {
      case '\n' -> "\\n";
      case '\r' -> "\\r";
      case '\t' -> "\\t";
      default -> c < 0x80 ? String.format("\\x%02X", (int) c) : String.format("\\u%04X", (int) c);
    };
  }
}
