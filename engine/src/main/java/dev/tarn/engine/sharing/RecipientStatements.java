package dev.tarn.engine.sharing;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Token;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.command.Commands;
import java.util.List;
import java.util.Set;

/**
 * The statements that a recipient may send. Its rights would refuse the others too, but in words
 * that could tell what exists.
 */
public final class RecipientStatements {
  private static final Set<String> FIRST_WORDS =
      Set.of(
          "select",
          "with",
          "values",
          "table",
          "from",
          "pivot",
          "unpivot",
          "(",
          "copy",
          "describe",
          "desc",
          "summarize",
          "show",
          "begin",
          "start",
          "commit",
          "end",
          "rollback",
          "abort",
          "savepoint",
          "release",
          "set",
          "reset",
          "discard",
          "unlisten",
          "prepare",
          "execute",
          "deallocate",
          "declare",
          "fetch",
          "move",
          "close");

  private static final Set<String> NOT_SHOWN = Set.of("history", "retention", "grants", "create");

  private RecipientStatements() {}

  public static void require(List<Token> tokens) {
    TokenCursor cursor = new TokenCursor(tokens);
    boolean allowed =
        FIRST_WORDS.stream().anyMatch(cursor::sees)
            && NOT_SHOWN.stream().noneMatch(word -> cursor.sees("show", word))
            && Commands.withClause(new TokenCursor(tokens)).isEmpty()
            && (!cursor.sees("copy") || copiesToClient(cursor));
    if (!allowed) {
      throw refusal();
    }
  }

  private static boolean copiesToClient(TokenCursor cursor) {
    cursor.until("to", "from");
    return cursor.sees("to", "stdout") || cursor.sees("to", "stdin");
  }

  public static TarnException refusal() {
    return new TarnException(
        ErrorCode.INSUFFICIENT_PRIVILEGE,
        "permission denied: a recipient can only read the present rows of its shares");
  }
}
