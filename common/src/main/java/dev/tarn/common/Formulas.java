package dev.tarn.common;

/** What a spreadsheet would run as a formula, where a user meant text. */
public final class Formulas {
  /** Put before such a text, this makes a spreadsheet take it for text. */
  public static final char GUARD = '\'';

  private Formulas() {}

  public static boolean canBeginWith(int character) {
    return "=+-@\t\r".indexOf(character) >= 0;
  }

  public static String guarded(String text) {
    return !text.isEmpty() && canBeginWith(text.charAt(0)) ? GUARD + text : text;
  }
}
