package dev.tarn.engine.access;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.access.OutsideUser;
import dev.tarn.catalog.access.OutsideUser.Identity;
import dev.tarn.catalog.access.OutsideUsers;
import dev.tarn.catalog.access.Role;
import dev.tarn.catalog.access.Rules;
import dev.tarn.catalog.access.StoredToken;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.value.ScramVerifier;
import dev.tarn.engine.signon.SignOn;
import dev.tarn.engine.signon.UserNames;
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

  /** How long one lasts at most that was given for a JWT, with which it otherwise expires. */
  private static final Duration LIFE_FOR_A_JWT = Duration.ofDays(1);

  private final Catalog catalog;
  private final Clock clock;
  private final Throttle throttle;
  private volatile OutsideLogins outside;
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
    this.outside = new OutsideLogins(catalog, clock, throttle, SignOn.NONE);
  }

  /** Sets the identity providers. It comes before the first login. */
  public void trust(SignOn signOn) {
    outside = new OutsideLogins(catalog, clock, throttle, signOn);
  }

  /** Whether the name is one for single sign-on, which says nothing about whether a user has it. */
  public boolean isForSignOn(String user) {
    return outside.includes(user);
  }

  /** The users with a password whose names are for single sign-on. */
  public List<String> localUsersForSignOn() {
    return catalog.access().current().roles().stream()
        .filter(role -> role.passwordVerifier().isPresent())
        .map(Role::name)
        .filter(outside::includes)
        .toList();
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
    attempt(Door.WIRE, Attempt.PASSWORD, peer).by(user).reported(() -> prove(user, peer, proof));
  }

  /**
   * Lets a wire client in that has sent its password itself, or a JWT in its place. Returns the
   * name of its user, which a provider may spell otherwise.
   */
  public String byPassword(String user, String password, String peer) {
    Attempt attempt = attempt(Door.WIRE, Attempt.PASSWORD, peer).by(user);
    return attempt.reported(() -> check(user, password, attempt).rights().user());
  }

  /**
   * Lets a Flight client in by its password, or a JWT in its place. A new password ends the pass.
   */
  public Pass passFor(String user, String password, String peer) {
    Attempt attempt = attempt(Door.FLIGHT, Attempt.PASSWORD, peer).by(user);
    return pass(attempt, attempt.reported(() -> check(user, password, attempt)));
  }

  /** It holds while the user has the same password, and belongs to the same subject. */
  private Pass pass(Attempt attempt, Proven proven) {
    Role user = proven.rights().role();
    Optional<Identity> identity = identityOf(proven.rights().rules(), user);
    return new Pass(
        catalog,
        clock,
        attempt,
        proven,
        (rules, role) ->
            role.passwordVerifier().equals(user.passwordVerifier())
                && identityOf(rules, role).equals(identity));
  }

  private static Optional<Identity> identityOf(Rules rules, Role user) {
    return OutsideUsers.of(rules, user.id()).map(OutsideUser::identity);
  }

  /** Lets a Flight client in by a token or a JWT, for as long as that is valid. */
  public Pass passFor(String token, String peer) {
    Attempt attempt = attempt(Door.FLIGHT, Attempt.TOKEN, peer);
    if (outside.isJwt(token)) {
      return pass(attempt, attempt.reported(() -> outside.byBearer(token, attempt)));
    }
    Bearer bearer = attempt.reported(() -> bearer(token, attempt));
    return new Pass(
        catalog,
        clock,
        attempt,
        new Proven(bearer.rights(), Optional.of(bearer.token().expiresAt())),
        (rules, role) ->
            rules
                .tokenWithHash(NewToken.hash(token))
                .filter(stored -> clock.instant().isBefore(stored.expiresAt()))
                .isPresent());
  }

  /** Reports a wire login that failed before there was a proof to check. */
  public void brokeOff(String user, String peer, TarnException reason) {
    attempt(Door.WIRE, Attempt.PASSWORD, peer).by(user).refused(reason);
  }

  /**
   * A short-lived token, which a change of a local password ends. Throws unless this is the user's
   * password, or their JWT.
   */
  public Token issueFor(String user, String password, String peer) {
    Attempt attempt = attempt(Door.REST, Attempt.PASSWORD, peer).by(user);
    return attempt.reported(() -> issue(check(user, password, attempt)));
  }

  private Attempt attempt(Door door, String method, String peer) {
    return new Attempt(witness, door, method, peer);
  }

  private Proven check(String user, String password, Attempt attempt) {
    Predicate<ScramVerifier> proof = verifier -> verifier.isOf(password);
    if (outside.includes(user) && outside.isJwt(password)) {
      return outside.byJwt(user, password, attempt);
    } else if (outside.includes(user) && outside.hasDirectory()) {
      return outside.byDirectory(
          user, password, attempt, () -> localUser(user, proof).map(this::admit));
    }
    return prove(user, attempt.peer(), proof);
  }

  private Proven prove(String user, String peer, Predicate<ScramVerifier> proof) {
    return admit(
        throttle.guarding(
            user, peer, () -> localUser(user, proof).orElseThrow(() -> wrongPassword(user))));
  }

  private Optional<Role> localUser(String name, Predicate<ScramVerifier> proof) {
    Optional<Role> role = catalog.access().read(name);
    return proof.test(ScramVerifier.parse(verifierOf(name, role))) ? role : Optional.empty();
  }

  private Proven admit(Role user) {
    return new Proven(Rights.admit(catalog, catalog.access().current(), user), Optional.empty());
  }

  static TarnException wrongPassword(String user) {
    return new TarnException(
        ErrorCode.INVALID_PASSWORD,
        "password authentication failed for user \"%s\"",
        Attempt.shown(user));
  }

  /**
   * What the user of a token or a JWT may do now. Throws INVALID_AUTHORIZATION or TOO_MANY_LOGINS,
   * but a valid token never has to wait.
   */
  public Rights rightsByToken(String token, String peer) {
    Attempt attempt = attempt(Door.REST, Attempt.TOKEN, peer);
    return attempt.reported(
        () ->
            outside.isJwt(token)
                ? outside.byBearer(token, attempt).rights()
                : bearer(token, attempt).rights());
  }

  /**
   * As {@link #rightsByToken}, and also takes the token of a job, whose owner need not be one who
   * logs in.
   */
  public Caller callerByToken(String token, String peer) {
    return JobTokens.callerOf(catalog, token)
        .orElseGet(() -> new Caller(rightsByToken(token, peer), Optional.empty()));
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

  private Token issue(Proven proven) {
    Role user = proven.rights().role();
    Instant now = clock.instant();
    Instant end =
        proven
            .until()
            .map(expiry -> Collections.min(List.of(expiry, now.plus(LIFE_FOR_A_JWT))))
            .orElse(now.plus(SHORT_LIFE));
    return store(
        NewToken.of(user.id(), StoredToken.Origin.PASSWORD, Optional.empty(), now, end),
        user,
        Optional.empty());
  }

  /**
   * A short-lived token in exchange for a valid one. Revoking either ends both, and no exchange
   * outlasts a token of CREATE TOKEN or a JWT.
   */
  public Token exchange(String token, String peer) {
    Attempt attempt = attempt(Door.REST, Attempt.EXCHANGE, peer);
    return attempt.reported(
        () ->
            outside.isJwt(token)
                ? issue(outside.byBearer(token, attempt))
                : exchange(bearer(token, attempt)));
  }

  /** Whether it is this user's token from single sign-on, which only a new login renews. */
  public boolean needsNewLogin(String token, String user) {
    Rules rules = catalog.access().current();
    return rules
        .tokenWithHash(NewToken.hash(token))
        .filter(stored -> isFromProvider(rules, stored))
        .flatMap(stored -> rules.role(stored.user()))
        .filter(role -> role.name().equals(UserNames.folded(user)))
        .isPresent();
  }

  /** Whether an identity provider vouched for the login that gave the token. */
  public static boolean isFromProvider(Rules rules, StoredToken token) {
    return token.origin() == StoredToken.Origin.PASSWORD
        && OutsideUsers.of(rules, token.user()).isPresent();
  }

  private Token exchange(Bearer bearer) {
    StoredToken parent = bearer.token();
    if (isFromProvider(bearer.rights().rules(), parent)) {
      // Else a chain of exchanges would outlast the account.
      throw new TarnException(
          ErrorCode.INVALID_AUTHORIZATION,
          "a token from single sign-on is renewed only by logging in again");
    }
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
