package dev.tarn.dialect.token;

import dev.tarn.common.Quoting;

/**
 * One word, name, constant or symbol.
 *
 * @param text its meaning: folded for a word, with quotes and escapes resolved for the others
 * @param start its index in the SQL that the user sent, or -1 if Tarn made it
 * @param end the index after its last character, or -1
 */
public record Token(Kind kind, String text, int start, int end) {
  /** What a token is. Keywords are words: only their place tells them from names. */
  public enum Kind {
    WORD,
    QUOTED_NAME,
    STRING,
    NUMBER,
    /** {@code $1}, whose text is {@code 1}. */
    PARAMETER,
    SYMBOL,
    /** Stands after the last token, so that a parser can always look ahead. */
    END
  }

  public static Token of(Kind kind, String text) {
    return new Token(kind, text, -1, -1);
  }

  /** Whether this is the given lower-case keyword, or the given symbol. */
  public boolean is(String keywordOrSymbol) {
    return (kind == Kind.WORD || kind == Kind.SYMBOL) && text.equals(keywordOrSymbol);
  }

  public boolean isName() {
    return kind == Kind.WORD || kind == Kind.QUOTED_NAME;
  }

  /** 1 for an opening bracket of any kind, -1 for a closing one, else 0. */
  public int nesting() {
    if (is("(") || is("[") || is("{")) {
      return 1;
    }
    return is(")") || is("]") || is("}") ? -1 : 0;
  }

  /** The token as SQL, in the one spelling that PostgreSQL and DuckDB read alike. */
  public String sql() {
    return switch (kind) {
      case QUOTED_NAME -> Quoting.identifier(text);
      case STRING -> Quoting.literal(text);
      case PARAMETER -> "$" + text;
      case WORD, NUMBER, SYMBOL, END -> text;
    };
  }
}
