package dev.tarn.dialect.syntax;

import dev.tarn.dialect.token.Token;
import dev.tarn.dialect.token.Token.Kind;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.duck.tree.Expression;
import dev.tarn.duck.tree.Expression.Constant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads a long VALUES list of plain constants, many times faster than DuckDB's parser would. */
final class LiteralRows {
  private static final int LEAST_ROWS = 16;
  private static final Set<String> USUAL_DEFAULTS =
      Set.of(
          "now",
          "current_timestamp",
          "current_date",
          "localtimestamp",
          "current_user",
          "gen_random_uuid",
          "uuidv7",
          "random");

  private final TokenCursor cursor;

  /** The rows, and how many tokens they took. */
  record Read(List<List<Expression>> rows, int length) {}

  private LiteralRows(List<Token> tokens) {
    this.cursor = new TokenCursor(tokens);
  }

  /** Reads what follows VALUES. It is absent if the list is short or holds anything else. */
  static Optional<Read> read(List<Token> tokens) {
    LiteralRows reader = new LiteralRows(tokens);
    List<List<Expression>> rows = new ArrayList<>();
    do {
      Optional<List<Expression>> row = reader.row();
      if (row.isEmpty()) {
        return Optional.empty();
      }
      rows.add(row.get());
    } while (reader.cursor.accept(","));
    return rows.size() < LEAST_ROWS
        ? Optional.empty()
        : Optional.of(new Read(rows, tokens.size() - reader.cursor.rest().size()));
  }

  private Optional<List<Expression>> row() {
    return cursor.accept("(") ? cells(")") : Optional.empty();
  }

  private Optional<List<Expression>> cells(String closing) {
    List<Expression> cells = new ArrayList<>();
    do {
      Expression cell = cell();
      if (cell == null) {
        return Optional.empty();
      }
      cells.add(cell);
    } while (cursor.accept(","));
    return cursor.accept(closing) ? Optional.of(cells) : Optional.empty();
  }

  private @Nullable Expression cell() {
    int position = cursor.peek().start();
    // A cast binds tighter than a sign.
    if (cursor.sees("-") && cursor.peek(1).kind() == Kind.NUMBER && !cursor.peek(2).is("::")) {
      cursor.next();
      return new Constant(Constant.Kind.NUMBER, "-" + cursor.next().text(), position);
    }
    Expression value = primary(position);
    while (value != null && cursor.accept("::")) {
      value = cast(value, position);
    }
    return value;
  }

  private @Nullable Expression primary(int position) {
    if (cursor.accept("(")) {
      Expression inside = cell();
      return cursor.accept(")") ? inside : null;
    }
    if (cursor.accept("cast", "(")) {
      Expression inside = cell();
      Expression cast = inside != null && cursor.accept("as") ? cast(inside, position) : null;
      return cursor.accept(")") ? cast : null;
    }
    Token token = cursor.peek();
    if (cursor.accept("array", "[")) {
      return cells("]")
          .map(
              elements ->
                  new Expression.Operation(Expression.Operation.Kind.ARRAY, elements, position))
          .orElse(null);
    }
    if (token.kind() == Kind.WORD && USUAL_DEFAULTS.contains(token.text())) {
      cursor.next();
      return cursor.accept("(", ")")
          ? new Expression.Call(
              List.of(), token.text(), List.of(), false, Expression.Aggregation.NONE, position)
          : new Expression.Name(List.of(token.text()), position);
    }
    if (token.is("date") && cursor.peek(1).kind() == Kind.STRING) {
      cursor.next();
      return new Expression.Cast(
          new Constant(Constant.Kind.STRING, cursor.next().text(), position),
          "date",
          false,
          position);
    }
    Constant.Kind kind =
        switch (token.kind()) {
          case STRING -> Constant.Kind.STRING;
          case NUMBER -> Constant.Kind.NUMBER;
          default ->
              token.is("null")
                  ? Constant.Kind.NULL
                  : token.is("true") || token.is("false") ? Constant.Kind.BOOLEAN : null;
        };
    return kind == null ? null : new Constant(kind, cursor.next().text(), position);
  }

  private @Nullable Expression cast(Expression value, int position) {
    return cursor.peek().kind() == Kind.QUOTED_NAME
        ? new Expression.Cast(value, cursor.next().text(), false, position)
        : null;
  }
}
