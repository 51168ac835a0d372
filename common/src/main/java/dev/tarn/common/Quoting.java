package dev.tarn.common;

/** The only way that a name or a text enters SQL. PostgreSQL and DuckDB read both forms alike. */
public final class Quoting {
  private Quoting() {}

  public static String identifier(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  /** For showing a name to people. It leaves keywords bare, so it is not for building SQL. */
  public static String identifierIfNeeded(String name) {
    boolean plain =
        !name.isEmpty()
            && !Character.isDigit(name.charAt(0))
            && name.chars()
                .allMatch(c -> (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '_');
    return plain ? name : identifier(name);
  }

  public static String literal(String text) {
    return '\'' + text.replace("'", "''") + '\'';
  }
}
