package dev.tarn.engine.dml;

import dev.tarn.dialect.token.Token;
import dev.tarn.dialect.token.TokenCursor;
import java.util.List;
import java.util.stream.Stream;

/** Reads the clauses that go into a statement's query without parentheses around them. */
final class Clauses {
  private static final List<String> SET_OPERATORS = List.of("union", "intersect", "except");

  private Clauses() {}

  /**
   * Also stops at a set operator, for the caller to refuse. It would begin another query, whose
   * rows could ask for changes that the user may not make.
   */
  static List<Token> until(TokenCursor cursor, String... stops) {
    return cursor.until(
        Stream.concat(Stream.of(stops), SET_OPERATORS.stream()).toArray(String[]::new));
  }
}
