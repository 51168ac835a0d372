package dev.tarn.common;

/** Shortens a text in its middle, since either end may be the one that matters. */
public final class Excerpt {
  private static final String GAP = " … ";

  private Excerpt() {}

  /** At most so many characters, of which none is half a pair. */
  public static String of(String text, int most) {
    if (text.length() <= most) {
      return text;
    }
    int each = (most - GAP.length()) / 2;
    int head = Character.isHighSurrogate(text.charAt(each - 1)) ? each - 1 : each;
    int tail = text.length() - each;
    return text.substring(0, head)
        + GAP
        + text.substring(Character.isLowSurrogate(text.charAt(tail)) ? tail + 1 : tail);
  }

  public static boolean mayBeOne(String text) {
    return text.contains(GAP);
  }
}
