package dev.tarn.server.signon;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.Lake;
import dev.tarn.engine.access.Door;
import dev.tarn.engine.access.LoginAttempt;
import dev.tarn.engine.access.Rights;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The login of an HTTP request, by a token of Tarn's or a JWT. */
public final class BearerLogin {
  public static final String SCHEME = "Bearer";

  private static final String PREFIX = SCHEME + " ";

  private BearerLogin() {}

  /** What the request's user may do. A refusal is audited, and thrown. */
  public static Rights of(Lake lake, @Nullable String authorization, String peer) {
    if (authorization == null
        || !authorization.regionMatches(true, 0, PREFIX, 0, PREFIX.length())) {
      TarnException refusal =
          new TarnException(ErrorCode.INVALID_AUTHORIZATION, "the request has no bearer token")
              .withHint(
                  "Give the client a token from CREATE TOKEN as its API key, which it sends as \"Authorization: Bearer TOKEN\".");
      lake.witness(
          new LoginAttempt(Optional.empty(), "token", Door.REST, peer, Optional.of(refusal)));
      throw refusal;
    }
    return lake.logins().rightsByToken(authorization.substring(PREFIX.length()).strip(), peer);
  }
}
