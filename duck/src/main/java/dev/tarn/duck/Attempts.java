package dev.tarn.duck;

import java.util.List;

/** SQL that gives NULL where an expression would fail. A bare TRY is not enough for that. */
public final class Attempts {
  private static final String VARIABLE = "__tarn_attempt";

  /** How each {@link DuckErrors#raise} begins. */
  private static final String RAISE = "error(concat('tarn-error:";

  private static final String FAILURE =
      "(CASE WHEN CAST(concat('!', " + VARIABLE + ") AS BOOLEAN) THEN NULL END)";

  private Attempts() {}

  /** The optimizer moves what two expressions share out of a TRY, but not out of a lambda. */
  public static String orNull(String sql) {
    return orNull(sql, List.of());
  }

  /** TRY takes no subquery, so these parts of the SQL are computed first, and may still fail. */
  public static String orNull(String sql, List<String> subqueries) {
    StringBuilder variables = new StringBuilder(VARIABLE);
    StringBuilder values = new StringBuilder("0");
    String body = sql;
    for (String subquery : subqueries) {
      String variable = VARIABLE + variables.length();
      body = body.replace(subquery, variable);
      variables.append(", ").append(variable);
      values.append(", ").append(subquery);
    }
    return "invoke(lambda "
        + variables
        + ": TRY("
        + withCatchableErrors(body)
        + "), "
        + values
        + ")";
  }

  /**
   * TRY refuses {@code error()}, as volatile. A cast that depends on the variable fails as late.
   */
  private static String withCatchableErrors(String sql) {
    StringBuilder result = new StringBuilder();
    for (int i = 0; i < sql.length(); ) {
      boolean raises = sql.startsWith(RAISE, i);
      int end = raises ? endOfParentheses(sql, sql.indexOf('(', i) + 1) : endOfPiece(sql, i);
      result.append(raises ? FAILURE : sql.substring(i, end));
      i = end;
    }
    return result.toString();
  }

  /** The place after the parenthesis that closes one opened just before {@code start}. */
  static int endOfParentheses(String sql, int start) {
    int end = start;
    for (int depth = 1; depth > 0 && end < sql.length(); end = endOfPiece(sql, end)) {
      depth += sql.charAt(end) == '(' ? 1 : sql.charAt(end) == ')' ? -1 : 0;
    }
    return end;
  }

  /** A piece is a character, or what stands between two quotes. */
  private static int endOfPiece(String sql, int start) {
    char first = sql.charAt(start);
    return (first == '\'' || first == '"' ? Math.max(start, sql.indexOf(first, start + 1)) : start)
        + 1;
  }
}
