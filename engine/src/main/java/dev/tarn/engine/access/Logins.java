package dev.tarn.engine.access;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.access.Role;
import dev.tarn.catalog.access.Rules;
import dev.tarn.catalog.access.StoredToken;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.value.ScramVerifier;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Turns a password or a token into a user. {@code peer} is the client's address. */
public final class Logins {
  /** How long a token lasts that was given for a password or for another token. */
  private static final Duration SHORT_LIFE = Duration.ofHours(1);

  private final Catalog catalog;
  private final Clock clock;
  private final Throttle throttle;
  private volatile Optional<byte[]> decoySecret = Optional.empty();

  private volatile Consumer<LoginAttempt> witness = attempt -> {};

  /** A new token. Only its hash is stored. */
  public record Token(String secret, Instant expiresAt) {
    @Override
    public String toString() {
      return "a token valid until " + expiresAt;
    }
  }

  private record Bearer(StoredToken token, Rights rights) {}

  public Logins(Catalog catalog, Clock clock) {
    this.catalog = catalog;
    this.clock = clock;
    this.throttle = new Throttle(clock);
  }

  /**
   * Throws TOO_MANY_LOGINS while this login must wait. It comes once, just before a proof is
   * checked.
   */
  public void admit(String user, String peer) {
    throttle.admit(user, peer);
  }

  /** Sets who is told how each login has ended. */
  public void reportTo(Consumer<LoginAttempt> listener) {
    witness = listener;
  }

  /** The SCRAM verifier of a user who may log in; for any other name, a decoy. */
  public String verifier(String user) {
    return verifierOf(user, catalog.access().read(user));
  }

  private String verifierOf(String name, Optional<Role> user) {
    if (decoySecret.isEmpty()) {
      decoySecret = Optional.of(catalog.access().decoySecret());
    }
    // Made for everyone, so that the time taken tells nothing.
    String decoy = ScramVerifier.decoy(name, decoySecret.orElseThrow()).stored();
    return user.filter(role -> role.mayLogInAt(clock.instant()))
        .flatMap(Role::passwordVerifier)
        .orElse(decoy);
  }

  /** Tells how a proof that the caller checked ended. */
  public void attempted(String user, String peer, boolean succeeded) {
    if (succeeded) {
      throttle.succeeded(user, peer);
    } else {
      throttle.failed(user, peer);
    }
  }

  /**
   * A short-lived token, which a change of the password ends. Throws INVALID_PASSWORD or
   * TOO_MANY_LOGINS unless this is the user's password.
   */
  public Token issueFor(String user, String password, String peer) {
    return issue(prove(user, password, peer));
  }

  private Role prove(String user, String password, String peer) {
    admit(user, peer);
    Optional<Role> role = catalog.access().read(user);
    boolean right = ScramVerifier.parse(verifierOf(user, role)).isOf(password);
    attempted(user, peer, right);
    return role.filter(unused -> right)
        .orElseThrow(
            () -> new TarnException(ErrorCode.INVALID_PASSWORD, "password authentication failed"));
  }

  /**
   * What the token's user may do now. Throws INVALID_AUTHORIZATION or TOO_MANY_LOGINS, but a valid
   * token never has to wait.
   */
  public Rights rightsByToken(String token, String peer) {
    return bearer(token, peer).rights();
  }

  private Bearer bearer(String secret, String peer) {
    Rules rules = catalog.access().current();
    Optional<StoredToken> token = rules.tokenWithHash(NewToken.hash(secret));
    if (token.isEmpty()) {
      throttle.unknownToken(peer);
    }
    Instant now = clock.instant();
    return token
        .filter(stored -> now.isBefore(stored.expiresAt()))
        .flatMap(
            stored ->
                rules
                    .role(stored.user())
                    .filter(user -> user.mayLogInAt(now))
                    .map(user -> new Bearer(stored, Rights.admit(catalog, rules, user))))
        .orElseThrow(Logins::invalidToken);
  }

  private Token issue(Role user) {
    Instant now = clock.instant();
    return store(
        NewToken.of(
            user.id(), StoredToken.Origin.PASSWORD, Optional.empty(), now, now.plus(SHORT_LIFE)),
        user,
        Optional.empty());
  }

  /**
   * A short-lived token in exchange for a valid one. Revoking either ends both, and no exchange
   * outlasts a token of CREATE TOKEN.
   */
  public Token exchange(String token, String peer) {
    Bearer bearer = bearer(token, peer);
    StoredToken parent = bearer.token();
    Instant now = clock.instant();
    Instant end = now.plus(SHORT_LIFE);
    if (parent.origin() == StoredToken.Origin.STATEMENT) {
      StoredToken first =
          bearer.rights().rules().tokenWithId(parent.family()).orElseThrow(Logins::invalidToken);
      end = Collections.min(List.of(end, first.expiresAt()));
    }
    return store(
        NewToken.of(parent.user(), parent.origin(), Optional.of(parent.family()), now, end),
        bearer.rights().role(),
        Optional.of(parent));
  }

  private Token store(NewToken token, Role user, Optional<StoredToken> parent) {
    if (!catalog.access().issue(token.stored(), user, parent)) {
      throw new TarnException(
          ErrorCode.INVALID_AUTHORIZATION, "the credentials have just been changed or revoked");
    }
    return new Token(token.secret(), token.stored().expiresAt());
  }

  private static TarnException invalidToken() {
    return new TarnException(
            ErrorCode.INVALID_AUTHORIZATION,
            "the token is unknown, has expired or has been revoked")
        .withHint("Log in again, or get another with CREATE TOKEN.");
  }
}
