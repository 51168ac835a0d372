package dev.tarn.engine.ddl;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Token;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.table.schema.Term;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads the clauses that say how a table's files are laid out. */
public final class Layout {
  private Layout() {}

  /** {@code (day(ts), bucket(16, id))}, or {@code ()} for none. */
  public static List<Term> partitioning(TokenCursor cursor) {
    return cursor.accept("(", ")") ? List.of() : cursor.listInParentheses(() -> term(cursor));
  }

  static List<Term.Sorted> sorting(TokenCursor cursor) {
    return cursor.accept("(", ")") ? List.of() : cursor.listInParentheses(() -> sorted(cursor));
  }

  private static Term.Sorted sorted(TokenCursor cursor) {
    Term term = term(cursor);
    boolean descending = !cursor.accept("asc") && cursor.accept("desc");
    boolean nullsFirst =
        cursor.accept("nulls", "first") || (!cursor.accept("nulls", "last") && descending);
    return new Term.Sorted(term, descending, nullsFirst);
  }

  private static Term term(TokenCursor cursor) {
    if (!cursor.peek(1).is("(")) {
      return new Term(Term.Transform.IDENTITY, 0, cursor.dottedName());
    }
    Token name = cursor.peek();
    // Spark also spells them in the plural.
    Term.Transform transform =
        Arrays.stream(Term.Transform.values())
            .filter(
                known ->
                    known.name().equalsIgnoreCase(name.text())
                        || (known.name() + "s").equalsIgnoreCase(name.text()))
            .findAny()
            .orElseThrow(
                () ->
                    new TarnException(
                            ErrorCode.UNDEFINED_FUNCTION,
                            "there is no transform \"%s\"",
                            name.text())
                        .withHint(
                            "The transforms are year, month, day, hour, bucket(n, column), truncate(n, column), identity and void.")
                        .at(name.start()));
    cursor.next();
    cursor.expect("(");
    boolean widthFirst = transform.takesWidth() && cursor.peek().kind() == Token.Kind.NUMBER;
    int width = widthFirst ? cursor.integer() : 0;
    if (widthFirst) {
      cursor.expect(",");
    }
    List<String> path = cursor.dottedName();
    if (transform.takesWidth() && !widthFirst) {
      cursor.expect(",");
      width = cursor.integer();
    }
    cursor.expect(")");
    return new Term(transform, width, path);
  }

  /** {@code (name = value, …)}. */
  public static Map<String, String> options(TokenCursor cursor) {
    Map<String, String> options = new LinkedHashMap<>();
    cursor.listInParentheses(
        () -> {
          Token name = cursor.peek();
          String option = optionName(cursor);
          cursor.expect("=");
          if (cursor.peek().kind() == Token.Kind.SYMBOL) {
            throw cursor.unexpected();
          } else if (options.put(option, cursor.next().text()) != null) {
            throw new TarnException(
                    ErrorCode.INVALID_PARAMETER_VALUE,
                    "option \"%s\" specified more than once",
                    option)
                .at(name.start());
          }
          return option;
        });
    return options;
  }

  static String optionName(TokenCursor cursor) {
    return cursor.peek().kind() == Token.Kind.STRING
        ? cursor.string()
        : String.join(".", cursor.dottedName());
  }
}
