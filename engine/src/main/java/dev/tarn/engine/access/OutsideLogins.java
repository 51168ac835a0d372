package dev.tarn.engine.access;

import dev.tarn.catalog.Catalog;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.signon.Accounts;
import dev.tarn.engine.signon.Assertion;
import dev.tarn.engine.signon.Confinement;
import dev.tarn.engine.signon.SignOn;
import dev.tarn.engine.signon.UserNames;
import java.time.Clock;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** Logins that an identity provider decides. */
final class OutsideLogins {
  /** Three parts in Base64, of which the first is a JSON object. */
  private static final Pattern JWT = Pattern.compile("e[wy][\\w-]{12,}+\\.[\\w-]++\\.[\\w-]*+");

  /** This many guesses can be under way before the first of them has failed. */
  private static final int MOST_AT_ONCE = 8;

  private static final int SECONDS_IN_LINE = 10;

  private final Catalog catalog;
  private final Clock clock;
  private final Throttle throttle;
  private final SignOn signOn;
  private final Accounts accounts;
  private final Semaphore directoryTurns = new Semaphore(MOST_AT_ONCE, true);

  OutsideLogins(Catalog catalog, Clock clock, Throttle throttle, SignOn signOn) {
    this.catalog = catalog;
    this.clock = clock;
    this.throttle = throttle;
    this.signOn = signOn;
    this.accounts = new Accounts(catalog);
  }

  boolean includes(String user) {
    return signOn.users().includes(user);
  }

  boolean isJwt(String secret) {
    return signOn.issuer().isPresent() && JWT.matcher(secret).matches();
  }

  boolean hasDirectory() {
    return signOn.directory().isPresent();
  }

  /** A JWT that comes without a name. As with other tokens, a valid one never has to wait. */
  Proven byBearer(String jwt, Attempt attempt) {
    attempt.with(Attempt.JWT);
    Assertion assertion;
    try {
      assertion = signOn.issuer().orElseThrow().verify(jwt);
    } catch (TarnException refusal) {
      if (refusal.code() == ErrorCode.INVALID_AUTHORIZATION) {
        throttle.unknownToken(attempt.peer());
      }
      throw refusal;
    }
    return admit(assertion, attempt);
  }

  /** A JWT in the place of a user's password. */
  Proven byJwt(String user, String jwt, Attempt attempt) {
    attempt.with(Attempt.JWT);
    return throttle.guarding(
        UserNames.folded(user),
        attempt.peer(),
        () -> {
          Assertion assertion = signOn.issuer().orElseThrow().verify(jwt);
          if (!assertion.name().equals(UserNames.folded(user))) {
            throw new TarnException(
                ErrorCode.INVALID_AUTHORIZATION,
                "the token is for user \"%s\", not \"%s\"",
                Attempt.shown(assertion.name()),
                Attempt.shown(user));
          }
          return admit(assertion, attempt);
        });
  }

  /**
   * Asks the directory, unless the password is a local user's. Who is local shows neither in the
   * refusal nor in its time, since every wrong password takes both steps.
   */
  Proven byDirectory(
      String user, String password, Attempt attempt, Supplier<Optional<Proven>> locally) {
    String name = UserNames.folded(user);
    Supplier<Proven> bind =
        () -> {
          attempt.with(Attempt.LDAP);
          return admit(
              signOn
                  .directory()
                  .orElseThrow()
                  .bind(name, password)
                  .orElseThrow(() -> Logins.wrongPassword(user)),
              attempt);
        };
    awaitTurn();
    try {
      return throttle.guarding(name, attempt.peer(), () -> locally.get().orElseGet(bind));
    } finally {
      directoryTurns.release();
    }
  }

  private void awaitTurn() {
    try {
      if (directoryTurns.tryAcquire(SECONDS_IN_LINE, TimeUnit.SECONDS)) {
        return;
      }
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
    }
    throw new TarnException(
        ErrorCode.INSUFFICIENT_RESOURCES, "too many logins are waiting for the directory");
  }

  private Proven admit(Assertion assertion, Attempt attempt) {
    attempt.by(assertion.name());
    if (!includes(assertion.name())) {
      throw new TarnException(
              ErrorCode.INVALID_AUTHORIZATION,
              "the name \"%s\" is not open to single sign-on",
              Attempt.shown(assertion.name()))
          .withHint("The server's --sso-users says which are.");
    }
    Accounts.Account account = accounts.of(assertion, attempt.door(), attempt.peer());
    attempt.by(account.user().name());
    Confinement.requireKeptAtLogin(account.rules(), account.user());
    if (!account.user().mayLogInAt(clock.instant())) {
      throw new TarnException(
          ErrorCode.INVALID_AUTHORIZATION,
          "role \"%s\" is not permitted to log in",
          account.user().name());
    }
    return new Proven(
        Rights.admit(catalog, account.rules(), account.user()),
        assertion.term().map(Assertion.Term::expiresAt));
  }
}
