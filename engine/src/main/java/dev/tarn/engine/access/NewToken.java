package dev.tarn.engine.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tarn.catalog.access.RoleId;
import dev.tarn.catalog.access.StoredToken;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A token as it is made: {@code tarn_<id>_<256 random bits>}, and what is stored of it. */
public record NewToken(String secret, StoredToken stored) {
  private static final String PREFIX = "tarn_";
  private static final Pattern ID_OR_TOKEN =
      Pattern.compile("(?:" + PREFIX + ")?([0-9a-f]{16})(?:_[0-9a-f]{64})?");
  private static final int ID_BYTES = 8;
  private static final int SECRET_BYTES = 32;
  private static final SecureRandom RANDOM = new SecureRandom();

  /** Without a {@code family}, it is the first of its own. */
  public static NewToken of(
      RoleId user,
      StoredToken.Origin origin,
      Optional<String> family,
      Instant now,
      Instant expiresAt) {
    String id = random(ID_BYTES);
    String secret = secret(id);
    return new NewToken(
        secret,
        new StoredToken(
            id,
            hash(secret),
            user,
            origin,
            family.orElse(id),
            now.truncatedTo(ChronoUnit.MICROS),
            expiresAt.truncatedTo(ChronoUnit.MICROS)));
  }

  static String newSecret() {
    return secret(random(ID_BYTES));
  }

  private static String secret(String id) {
    return PREFIX + id + "_" + random(SECRET_BYTES);
  }

  /** The id in a text that is an id or a whole token. */
  public static Optional<String> idIn(String text) {
    return Optional.of(ID_OR_TOKEN.matcher(text))
        .filter(Matcher::matches)
        .map(match -> match.group(1));
  }

  static String hash(String secret) {
    try {
      return HexFormat.of()
          .formatHex(MessageDigest.getInstance("SHA-256").digest(secret.getBytes(UTF_8)));
    } catch (GeneralSecurityException missing) {
      throw new IllegalStateException("every Java platform has SHA-256", missing);
    }
  }

  private static String random(int length) {
    byte[] bytes = new byte[length];
    RANDOM.nextBytes(bytes);
    return HexFormat.of().formatHex(bytes);
  }

  @Override
  public String toString() {
    return stored.toString();
  }
}
