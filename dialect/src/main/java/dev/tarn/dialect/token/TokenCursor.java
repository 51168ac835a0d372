package dev.tarn.dialect.token;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Token.Kind;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Reads a statement's tokens from left to right, for a recursive-descent parser. */
public final class TokenCursor {
  private final List<Token> tokens;
  private int at;

  public TokenCursor(List<Token> tokens) {
    this.tokens = tokens;
  }

  public Token peek() {
    return peek(0);
  }

  public Token peek(int ahead) {
    if (at + ahead < tokens.size()) {
      return tokens.get(at + ahead);
    }
    int end = tokens.isEmpty() ? -1 : tokens.get(tokens.size() - 1).end();
    return new Token(Kind.END, "", end, end);
  }

  public Token next() {
    if (atEnd()) {
      throw unexpected();
    }
    return tokens.get(at++);
  }

  public boolean atEnd() {
    return at == tokens.size();
  }

  /** Whether these keywords or symbols come next. */
  public boolean sees(String... sequence) {
    for (int i = 0; i < sequence.length; i++) {
      if (!peek(i).is(sequence[i])) {
        return false;
      }
    }
    return true;
  }

  /** Steps over these keywords or symbols if all of them come next. */
  public boolean accept(String... sequence) {
    boolean found = sees(sequence);
    at += found ? sequence.length : 0;
    return found;
  }

  /** Steps over words that may be left out and change nothing. */
  public void optional(String... sequence) {
    at += sees(sequence) ? sequence.length : 0;
  }

  public void expect(String... sequence) {
    for (String expected : sequence) {
      if (!accept(expected)) {
        throw unexpected().withHint("Expected %s here.", expected.toUpperCase(Locale.ROOT));
      }
    }
  }

  public void expectEnd() {
    if (!atEnd()) {
      throw unexpected();
    }
  }

  public String name() {
    if (!peek().isName()) {
      throw unexpected().withHint("Expected a name here.");
    }
    return next().text();
  }

  /** Names joined by dots. */
  public List<String> dottedName() {
    return separated(".", this::name);
  }

  public String string() {
    if (peek().kind() != Kind.STRING) {
      throw unexpected().withHint("Expected a string in single quotes here.");
    }
    return next().text();
  }

  /** A whole number without a sign. */
  public int integer() {
    String text = peek().text();
    if (peek().kind() != Kind.NUMBER || !text.chars().allMatch(Character::isDigit)) {
      throw unexpected().withHint("Expected a whole number here.");
    }
    if (new BigInteger(text).bitLength() > 31) {
      throw new TarnException(
              ErrorCode.NUMERIC_OUT_OF_RANGE, "%s is out of range for type integer", text)
          .at(peek().start());
    }
    return Integer.parseInt(next().text());
  }

  /** One or more items with commas between. */
  public <T> List<T> list(Supplier<T> item) {
    return separated(",", item);
  }

  /** One or more items with commas between, in parentheses. */
  public <T> List<T> listInParentheses(Supplier<T> item) {
    expect("(");
    List<T> items = list(item);
    expect(")");
    return items;
  }

  /** What stands between the next parenthesis and its partner. */
  public List<Token> parenthesized() {
    expect("(");
    List<Token> inside = until();
    expect(")");
    return inside;
  }

  /**
   * An expression or a clause, unparsed and not empty. It ends before the first of {@code stops}
   * that stands outside brackets and outside CASE, before an unmatched bracket, or at the end.
   */
  public List<Token> until(String... stops) {
    return until(cursor -> Arrays.stream(stops).anyMatch(cursor.peek()::is));
  }

  /** As {@link #until(String...)}, for stops that take more than one token to tell. */
  public List<Token> until(Predicate<TokenCursor> stop) {
    int start = at;
    int brackets = 0;
    int cases = 0;
    for (; !atEnd(); at++) {
      Token token = peek();
      // After a dot or AS, and in IS DISTINCT FROM, a keyword does not begin a clause.
      boolean keyword = at == start || token.kind() != Kind.WORD || !followsLabelOrDistinct();
      if (brackets == 0 && (token.nesting() < 0 || (cases == 0 && keyword && stop.test(this)))) {
        break;
      }
      brackets += token.nesting();
      if (brackets == 0 && keyword) {
        cases += token.is("case") ? 1 : token.is("end") && cases > 0 ? -1 : 0;
      }
    }
    if (at == start || brackets != 0) {
      throw unexpected();
    }
    return tokens.subList(start, at);
  }

  private boolean followsLabelOrDistinct() {
    Token before = tokens.get(at - 1);
    return before.is(".") || before.is("as") || (before.is("distinct") && peek().is("from"));
  }

  /** All that is left, which may be nothing. */
  public List<Token> rest() {
    List<Token> rest = tokens.subList(at, tokens.size());
    at = tokens.size();
    return rest;
  }

  /** The error for a next token that fits no rule. */
  public TarnException unexpected() {
    Token token = peek();
    TarnException failure =
        token.kind() == Kind.END
            ? new TarnException(ErrorCode.SYNTAX_ERROR, "syntax error at end of input")
            : new TarnException(
                ErrorCode.SYNTAX_ERROR,
                "syntax error at or near \"%s\"",
                token.kind() == Kind.STRING ? token.sql() : token.text());
    return failure.at(token.start());
  }

  /** The error for valid SQL, beginning at the next token, that Tarn does not do. */
  public TarnException unsupported(String what) {
    return new TarnException(ErrorCode.NOT_SUPPORTED, "%s is not supported", what)
        .at(peek().start());
  }

  private <T> List<T> separated(String separator, Supplier<T> item) {
    List<T> items = new ArrayList<>();
    do {
      items.add(item.get());
    } while (accept(separator));
    return items;
  }
}
