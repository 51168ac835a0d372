package dev.tarn.dialect.syntax;

import dev.tarn.dialect.token.Token;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** Tells keywords from names by the tokens around them. */
final class Keywords {
  private static final Set<String> AFTER_TABLE =
      Set.of(
          "where",
          "group",
          "having",
          "window",
          "qualify",
          "order",
          "limit",
          "offset",
          "fetch",
          "for",
          "union",
          "intersect",
          "except",
          "join",
          "inner",
          "left",
          "right",
          "full",
          "cross",
          "natural",
          "positional",
          "asof",
          "semi",
          "anti",
          "on",
          "using",
          "tablesample",
          "pivot",
          "unpivot",
          "select",
          "returning",
          "when",
          "with",
          "into");

  private Keywords() {}

  static boolean endsTable(Token token) {
    return token.kind() == Token.Kind.WORD && AFTER_TABLE.contains(token.text());
  }

  /**
   * Whether a word that PostgreSQL takes for a name and DuckDB for a keyword is a name at its
   * place.
   */
  static boolean isNameHere(IntFunction<Token> around) {
    Token next = around.apply(1);
    boolean beginsQuery = around.apply(-1).is("(") || around.apply(-1).kind() == Token.Kind.END;
    return switch (around.apply(0).text()) {
      case "at" -> !next.is("time") && !(next.is("(") && around.apply(3).is("=>"));
      case "map", "struct", "tuple", "columns", "unpack", "generated" ->
          !next.is("(") && !next.is("{");
      case "semi", "anti", "positional", "asof" ->
          Stream.of("join", "inner", "left", "right", "full", "semi", "anti").noneMatch(next::is);
      case "lambda" -> !next.isName() || !(around.apply(2).is(":") || around.apply(2).is(","));
      case "show", "describe", "summarize" -> !beginsQuery || !next.isName();
      case "by" ->
          Stream.of("group", "order", "partition", "union", "all", "distinct")
              .noneMatch(around.apply(-1)::is);
      default -> false;
    };
  }
}
