package dev.tarn.engine.roles;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.command.Command;
import java.util.function.Function;

/** Parses a statement that may hold a password or a token, which a syntax error would quote. */
public record Secretly(Function<TokenCursor, Command> parser)
    implements Function<TokenCursor, Command> {
  @Override
  public Command apply(TokenCursor cursor) {
    try {
      Command command = parser.apply(cursor);
      cursor.expectEnd();
      return command;
    } catch (TarnException failure) {
      if (!failure.getMessage().startsWith("syntax error at or near")) {
        throw failure;
      }
      throw new TarnException(ErrorCode.SYNTAX_ERROR, "syntax error")
          .withHint(
              "%s", failure.hint().orElse("The place is not quoted, since it may be a secret."))
          .at(failure.position().orElse(-1));
    }
  }
}
