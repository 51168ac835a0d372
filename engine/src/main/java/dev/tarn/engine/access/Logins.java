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
import java.util.function.Predicate;

/** Turns a password or a token into a user. {@code peer} is the client's address. */
public final class Logins {
  /** How long a token lasts that was given for a password or for another token. */
  private static final Duration SHORT_LIFE = Duration.ofHours(1);

  private static final String PASSWORD = "password";
  private static final String TOKEN = "token";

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

  /**
   * Lets a wire client in whose proof fits the user's verifier as it is now. Throws
   * INVALID_PASSWORD or TOO_MANY_LOGINS otherwise.
   */
  public void byProof(String user, String peer, Predicate<ScramVerifier> proof) {
    attempt(Door.WIRE, PASSWORD, peer)
        .by(user)
        .reported(
            () -> Rights.admit(catalog, catalog.access().current(), prove(user, peer, proof)));
  }

  /** Reports a wire login that failed before there was a proof to check. */
  public void brokeOff(String user, String peer, TarnException reason) {
    attempt(Door.WIRE, PASSWORD, peer).by(user).refused(reason);
  }

  /**
   * A short-lived token, which a change of the password ends. Throws INVALID_PASSWORD or
   * TOO_MANY_LOGINS unless this is the user's password.
   */
  public Token issueFor(String user, String password, String peer) {
    return attempt(Door.REST, PASSWORD, peer)
        .by(user)
        .reported(() -> issue(prove(user, peer, verifier -> verifier.isOf(password))));
  }

  private Attempt attempt(Door door, String method, String peer) {
    return new Attempt(witness, door, method, peer);
  }

  private Role prove(String user, String peer, Predicate<ScramVerifier> proof) {
    throttle.admit(user, peer);
    Optional<Role> role = catalog.access().read(user);
    if (!proof.test(ScramVerifier.parse(verifierOf(user, role))) || role.isEmpty()) {
      throttle.failed(user, peer);
      throw new TarnException(
          ErrorCode.INVALID_PASSWORD,
          "password authentication failed for user \"%s\"",
          Attempt.shown(user));
    }
    throttle.succeeded(user, peer);
    return role.get();
  }

  /**
   * What the token's user may do now. Throws INVALID_AUTHORIZATION or TOO_MANY_LOGINS, but a valid
   * token never has to wait.
   */
  public Rights rightsByToken(String token, String peer) {
    Attempt attempt = attempt(Door.REST, TOKEN, peer);
    return attempt.reported(() -> bearer(token, attempt).rights());
  }

  private Bearer bearer(String secret, Attempt attempt) {
    Rules rules = catalog.access().current();
    Optional<StoredToken> token = rules.tokenWithHash(NewToken.hash(secret));
    if (token.isEmpty()) {
      throttle.unknownToken(attempt.peer());
    }
    token.flatMap(stored -> rules.role(stored.user())).map(Role::name).ifPresent(attempt::by);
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
    Attempt attempt = attempt(Door.REST, "token exchange", peer);
    return attempt.reported(() -> exchange(bearer(token, attempt)));
  }

  private Token exchange(Bearer bearer) {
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
