package dev.tarn.engine.dml;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Fragment;
import dev.tarn.dialect.token.Token;
import dev.tarn.dialect.token.TokenCursor;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Tells, from its neighbours alone, whether a name in an expression can be a column's. */
final class ColumnWords {
  private ColumnWords() {}

  /** It cannot be if it is a function, a type, a label, a field or a unit of time. */
  static boolean mayBeColumn(Token previous, Token token, Token next) {
    return token.isName()
        && Stream.of(".", "::", "as").noneMatch(previous::is)
        && Stream.of("(", ":=", "=>", ":").noneMatch(next::is)
        && !(next.is("from") && previous.is("("))
        && next.kind() != Token.Kind.STRING
        && previous.kind() != Token.Kind.STRING
        && previous.kind() != Token.Kind.NUMBER;
  }

  /** Puts {@code qualifier} before each bare name among {@code columns}, outside subqueries. */
  static List<Token> qualify(List<Token> expression, Set<String> columns, List<String> qualifier) {
    Fragment result = new Fragment();
    TokenCursor cursor = new TokenCursor(expression);
    Token previous = Token.of(Token.Kind.SYMBOL, ",");
    while (!cursor.atEnd()) {
      if (cursor.sees("(", "select") || cursor.sees("(", "with")) {
        result.inParentheses(cursor.parenthesized());
        continue;
      }
      Token token = cursor.next();
      boolean reserved =
          Stream.of(
                  "default", "null", "true", "false", "end", "case", "when", "then", "else", "and",
                  "or", "not", "in", "is", "from", "to")
              .anyMatch(token::is);
      if (columns.contains(token.text())
          && !reserved
          && !cursor.sees(".")
          && mayBeColumn(previous, token, cursor.peek())) {
        result.name(qualifier.toArray(String[]::new)).sql(".");
      }
      result.add(List.of(token));
      previous = token;
    }
    return result.tokens();
  }

  static List<Token> qualified(List<String> qualifier, String column) {
    return new Fragment().name(qualifier.toArray(String[]::new)).sql(".").name(column).tokens();
  }

  /**
   * Refuses a column of the relation {@code name}, outside subqueries, which may have their own.
   */
  static void refuseQualifier(List<Token> expression, String name) {
    for (TokenCursor cursor = new TokenCursor(expression); !cursor.atEnd(); ) {
      if (cursor.sees("(", "select") || cursor.sees("(", "with")) {
        cursor.parenthesized();
      } else if (cursor.accept(".")) {
        cursor.next();
      } else if (cursor.peek().isName()
          && cursor.peek().text().equals(name)
          && cursor.peek(1).is(".")) {
        throw new TarnException(
                ErrorCode.UNDEFINED_TABLE,
                "invalid reference to FROM-clause entry for table \"%s\"",
                name)
            .withHint("This WHEN clause has no row of it.")
            .at(cursor.peek().start());
      } else {
        cursor.next();
      }
    }
  }
}
