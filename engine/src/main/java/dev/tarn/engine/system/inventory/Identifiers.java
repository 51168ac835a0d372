package dev.tarn.engine.system.inventory;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.routine.Routines;
import dev.tarn.dialect.token.Lexer;
import dev.tarn.dialect.token.TokenCursor;
import java.util.List;

/** Writes and reads names as PostgreSQL's catalog functions do. */
public final class Identifiers {
  private Identifiers() {}

  /** The name as it must be written in SQL, with quotes only if it needs them. */
  public static String quote(String name) {
    return requireNonNull(Routines.call("text.quote_ident", name));
  }

  public static String list(List<String> names) {
    return names.stream().map(Identifiers::quote).collect(joining(", "));
  }

  /** The parts of a name such as {@code sales."Order Lines"}. */
  public static List<String> parse(String text) {
    try {
      TokenCursor cursor = new TokenCursor(Lexer.tokens(text));
      List<String> parts = cursor.dottedName();
      cursor.expectEnd();
      return parts;
    } catch (TarnException malformed) {
      throw new TarnException(ErrorCode.INVALID_NAME, "invalid name syntax: \"%s\"", text)
          .causedBy(malformed);
    }
  }
}
