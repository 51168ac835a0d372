package dev.tarn.engine.access;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.time.Instant;

/** Turns a password or a token into a user. {@code peer} is the client's address. */
public final class Logins {
  /** A new token. Only its hash is stored. */
  public record Token(String secret, Instant expiresAt) {
    @Override
    public String toString() {
      return "a token valid until " + expiresAt;
    }
  }

  /** Throws TOO_MANY_LOGINS while this login must wait. It comes before a proof is checked. */
  public void admit(String user, String peer) {}

  /** The SCRAM verifier of a user who may log in; for any other name, a decoy. */
  public String verifier(String user) {
    throw unsupported();
  }

  /** Tells how a proof that the caller checked ended. */
  public void attempted(String user, String peer, boolean succeeded) {}

  /** Throws INVALID_PASSWORD or TOO_MANY_LOGINS unless this is the user's password. */
  public void byPassword(String user, String password, String peer) {
    throw unsupported();
  }

  /** The user whose token this is. Throws INVALID_AUTHORIZATION or TOO_MANY_LOGINS. */
  public String byToken(String token, String peer) {
    throw unsupported();
  }

  /** A short-lived token for a user who has just given their password. */
  public Token issue(String user) {
    throw unsupported();
  }

  /** A short-lived token in exchange for a valid one. Revoking the first ends both. */
  public Token exchange(String token, String peer) {
    throw unsupported();
  }

  private static TarnException unsupported() {
    return new TarnException(ErrorCode.NOT_SUPPORTED, "tokens are not supported");
  }
}
