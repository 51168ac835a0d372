package dev.tarn.server.signon;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.ECDSAVerifier;
import com.nimbusds.jose.crypto.RSASSAVerifier;
import com.nimbusds.jose.jwk.ECKey;
import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.JWKMatcher;
import com.nimbusds.jose.jwk.JWKSelector;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.RSAKey;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.signon.Assertion;
import dev.tarn.engine.signon.SignOn;
import java.text.ParseException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Checks JWTs against an OpenID Connect issuer's keys. Keys and URLs in a token's own header count
 * for nothing, and no refusal quotes the token.
 */
public final class OidcIssuer implements SignOn.Issuer {
  private static final Duration CLOCK_SKEW = Duration.ofSeconds(30);
  private static final int LEAST_RSA_BITS = 2048;

  /** An issuer signs other things too, such as notices of a logout. */
  private static final Set<String> TYPES = Set.of("jwt", "at+jwt", "application/at+jwt");

  private final OidcOptions options;
  private final Clock clock;
  private final IssuerKeys keys;

  /** It calls the issuer only when the first token comes, and then waits {@code patience}. */
  public OidcIssuer(OidcOptions options, Clock clock, Duration patience) {
    this.options = options;
    this.clock = clock;
    this.keys = new IssuerKeys(new KeySource(options, patience), clock);
  }

  @Override
  public Assertion verify(String token) {
    JWTClaimsSet claims = signedClaims(token);
    if (!options.issuer().equals(claims.getIssuer())) {
      throw refusal("is from another issuer");
    } else if (options.audiences().stream().noneMatch(claims.getAudience()::contains)) {
      throw refusal("is for another audience");
    }
    Assertion.Term term = term(claims);
    List<?> groups =
        claim(claims, options.rolesClaim())
            .<List<?>>map(value -> value instanceof List<?> many ? many : List.of(value))
            .orElse(List.of());
    return new Assertion(
        options.issuer(),
        text(claims, "sub"),
        name(claims),
        options.mapping().roles(groups::contains),
        options.mapping().properties(name -> claim(claims, name)),
        Optional.of(term));
  }

  private JWTClaimsSet signedClaims(String token) {
    SignedJWT jwt;
    JWTClaimsSet claims;
    try {
      jwt = SignedJWT.parse(token);
      claims = jwt.getJWTClaimsSet();
    } catch (ParseException | RuntimeException malformed) {
      throw refusal("is not a well-formed, signed JWT");
    }
    JWSHeader header = jwt.getHeader();
    if (!options.algorithms().contains(header.getAlgorithm().getName())) {
      throw refusal("is signed with an algorithm that the server does not allow");
    } else if (header.getType() != null
        && !TYPES.contains(header.getType().getType().toLowerCase(Locale.ROOT))) {
      throw refusal("is neither an access token nor an ID token");
    } else if (!isSignedBy(jwt, keys.current()) && !isSignedBy(jwt, keys.renewed())) {
      throw refusal("is not signed by any of the issuer's keys");
    }
    return claims;
  }

  private static boolean isSignedBy(SignedJWT jwt, JWKSet keys) {
    return new JWKSelector(JWKMatcher.forJWSHeader(jwt.getHeader()))
        .select(keys).stream().anyMatch(key -> isSignedBy(jwt, key));
  }

  private static boolean isSignedBy(SignedJWT jwt, JWK key) {
    try {
      return key instanceof RSAKey rsa
          ? rsa.size() >= LEAST_RSA_BITS && jwt.verify(new RSASSAVerifier(rsa))
          : key instanceof ECKey curve && jwt.verify(new ECDSAVerifier(curve));
    } catch (JOSEException unfitKey) {
      return false;
    }
  }

  private Assertion.Term term(JWTClaimsSet claims) {
    Instant issuedAt =
        time(claims.getIssueTime())
            .filter(Instant.EPOCH::isBefore)
            .orElseThrow(() -> missing("iat"));
    Instant expiresAt = time(claims.getExpirationTime()).orElseThrow(() -> missing("exp"));
    Instant start =
        Collections.max(List.of(issuedAt, time(claims.getNotBeforeTime()).orElse(issuedAt)));
    Instant now = clock.instant();
    if (!now.minus(CLOCK_SKEW).isBefore(expiresAt)) {
      throw refusal("has expired");
    } else if (now.plus(CLOCK_SKEW).isBefore(start)) {
      throw refusal("is not valid yet");
    }
    return new Assertion.Term(issuedAt, expiresAt.plus(CLOCK_SKEW));
  }

  private static Optional<Instant> time(@Nullable Date date) {
    return Optional.ofNullable(date).map(Date::toInstant);
  }

  private String name(JWTClaimsSet claims) {
    if (options.userClaim().equals("email")
        && claim(claims, "email_verified")
            .filter(verified -> !verified.toString().equals("true"))
            .isPresent()) {
      throw refusal("has an email address that is not verified");
    }
    return text(claims, options.userClaim());
  }

  private static String text(JWTClaimsSet claims, String name) {
    if (claim(claims, name).orElse("") instanceof String text && !text.isEmpty()) {
      return text;
    }
    throw missing(name);
  }

  /** The claim of that very name, which may be a URL, or else the one that its dots lead to. */
  private static Optional<Object> claim(JWTClaimsSet claims, String name) {
    return find(claims.toJSONObject(), name);
  }

  private static Optional<Object> find(Map<?, ?> object, String path) {
    int dot = path.indexOf('.');
    if (!object.containsKey(path)
        && dot > 0
        && object.get(path.substring(0, dot)) instanceof Map<?, ?> inner) {
      return find(inner, path.substring(dot + 1));
    }
    return Optional.ofNullable(object.get(path));
  }

  private static TarnException missing(String claim) {
    return refusal("lacks the claim \"" + claim + "\"");
  }

  private static TarnException refusal(String reason) {
    return new TarnException(ErrorCode.INVALID_AUTHORIZATION, "the token %s", reason);
  }
}
