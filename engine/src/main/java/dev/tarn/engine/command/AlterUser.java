package dev.tarn.engine.command;

import dev.tarn.catalog.Catalog;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Token;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.dialect.value.ScramVerifier;
import dev.tarn.engine.Result;
import dev.tarn.engine.query.Gate;

/**
 * {@code ALTER USER admin PASSWORD '…'}. It makes no commit, so no message records the password.
 */
public final class AlterUser {
  private AlterUser() {}

  public static Command parse(TokenCursor cursor) {
    cursor.expect("alter");
    cursor.next();
    String user = cursor.name();
    cursor.optional("with");
    cursor.optional("encrypted");
    // An error would otherwise quote the token that it stopped at, which may be the password.
    if (!cursor.accept("password")
        || cursor.peek().kind() != Token.Kind.STRING
        || cursor.peek(1).kind() != Token.Kind.END) {
      throw new TarnException(
          ErrorCode.NOT_SUPPORTED, "the one form of ALTER USER is ALTER USER name PASSWORD 'text'");
    }
    String password = cursor.string();
    return context -> {
      context.requireAlone("ALTER USER");
      setPassword(context.lake().catalog(), user, password);
      return Result.done("ALTER ROLE");
    };
  }

  /** psql's {@code \password} sends a verifier in the password's place. */
  public static void setPassword(Catalog catalog, String user, String password) {
    Gate.admit(user);
    if (password.isEmpty()) {
      throw new TarnException(ErrorCode.INVALID_PARAMETER_VALUE, "a password cannot be empty");
    }
    catalog.users().setPasswordVerifier(user, verifierOf(password));
  }

  private static String verifierOf(String password) {
    if (!password.startsWith(ScramVerifier.MECHANISM + "$")) {
      return ScramVerifier.of(password);
    }
    try {
      ScramVerifier.parse(password);
      return password;
    } catch (IllegalArgumentException | TarnException notAVerifier) {
      return ScramVerifier.of(password);
    }
  }
}
