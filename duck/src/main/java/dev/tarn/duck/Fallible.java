package dev.tarn.duck;

/**
 * Marks an expression as one that can fail. DuckDB runs any other on rows that a secure view hides,
 * and on all values of a file's dictionary, and it takes some for safe that are not, such as LIKE.
 */
public final class Fallible {
  /**
   * DuckDB takes any lambda for fallible. With both kinds of quote, no quoted text can hold this.
   */
  private static final String OPENING = "invoke(lambda \"__tarn'\": \"__tarn'\", ";

  /** The same, as DuckDB writes it in a column's name or a message. */
  private static final String SHOWN = "invoke((lambda \"__tarn'\": \"__tarn'\"), ";

  private Fallible() {}

  /** A name or a message as it would be without the marks. */
  static String asWritten(String text) {
    String rest = text;
    for (int start = rest.lastIndexOf(SHOWN); start >= 0; start = rest.lastIndexOf(SHOWN)) {
      int from = start + SHOWN.length();
      int end = Attempts.endOfParentheses(rest, from);
      rest =
          rest.substring(0, start)
              + rest.substring(from, Math.max(from, end - 1))
              + rest.substring(end);
    }
    return rest;
  }

  public static String mark(String sql) {
    return OPENING + sql + ")";
  }

  /** The same SQL with its expressions laid open, for a plan that only prunes. */
  public static String unmarked(String sql) {
    return sql.replace(OPENING, "(");
  }
}
