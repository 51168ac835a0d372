package dev.tarn.dialect.token;

import dev.tarn.dialect.token.Token.Kind;
import java.util.ArrayList;
import java.util.List;

/** Composes SQL from Tarn's own words and a user's tokens, which keep their places for errors. */
public final class Fragment {
  private final List<Token> tokens = new ArrayList<>();

  /** Starts with SQL that is a constant of Tarn's source. */
  public static Fragment of(String constantSql) {
    return new Fragment().sql(constantSql);
  }

  /** Adds SQL that is a constant of Tarn's source, or that Tarn rendered from tokens or types. */
  public Fragment sql(String constantSql) {
    Lexer.tokens(constantSql).forEach(token -> tokens.add(Token.of(token.kind(), token.text())));
    return this;
  }

  public Fragment add(List<Token> more) {
    tokens.addAll(more);
    return this;
  }

  public Fragment inParentheses(List<Token> more) {
    return symbol("(").add(more).symbol(")");
  }

  /** Adds the items with commas between. */
  public Fragment list(List<List<Token>> items) {
    for (int i = 0; i < items.size(); i++) {
      (i == 0 ? this : symbol(",")).add(items.get(i));
    }
    return this;
  }

  /** Adds a name, or several joined by dots. */
  public Fragment name(String... parts) {
    for (int i = 0; i < parts.length; i++) {
      (i == 0 ? this : symbol(".")).tokens.add(Token.of(Kind.QUOTED_NAME, parts[i]));
    }
    return this;
  }

  public Fragment string(String text) {
    tokens.add(Token.of(Kind.STRING, text));
    return this;
  }

  public Fragment number(long value) {
    return sql(Long.toString(value));
  }

  private Fragment symbol(String symbol) {
    tokens.add(Token.of(Kind.SYMBOL, symbol));
    return this;
  }

  public List<Token> tokens() {
    return List.copyOf(tokens);
  }

  /** Tokens as readable SQL that gives the same tokens again. */
  public static String render(List<Token> tokens) {
    StringBuilder sql = new StringBuilder();
    for (int i = 0; i < tokens.size(); i++) {
      if (i > 0 && needsSpace(tokens.get(i - 1), tokens.get(i))) {
        sql.append(' ');
      }
      sql.append(tokens.get(i).sql());
    }
    return sql.toString();
  }

  private static boolean needsSpace(Token before, Token after) {
    if (before.is(".") || after.is(".") || before.is("::") || after.is("::")) {
      return before.kind() == after.kind()
          || ((before.is(".") || after.is("."))
              && (before.kind() == Kind.NUMBER || after.kind() == Kind.NUMBER));
    }
    boolean touched = before.end() == after.start() && before.end() >= 0;
    return !(before.nesting() > 0
        || after.nesting() < 0
        || after.is(",")
        || (touched && after.nesting() > 0));
  }
}
