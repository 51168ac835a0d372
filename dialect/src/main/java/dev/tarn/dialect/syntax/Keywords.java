package dev.tarn.dialect.syntax;

import dev.tarn.dialect.token.Token;
import java.util.Set;

/** The words that cannot be an alias without AS. */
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
}
