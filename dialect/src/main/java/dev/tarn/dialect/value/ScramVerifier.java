package dev.tarn.dialect.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.ongres.saslprep.SASLprep;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Base64;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * What proves a password without holding it (RFC 5802), stored as PostgreSQL stores it: {@code
 * SCRAM-SHA-256$iterations:salt$storedKey:serverKey}.
 */
public final class ScramVerifier {
  public static final String MECHANISM = "SCRAM-SHA-256";

  private static final int ITERATIONS = 4096;
  private static final int MAX_ITERATIONS = 1_000_000;
  private static final int SALT_BYTES = 16;
  private static final int KEY_BYTES = 32;
  private static final SecureRandom RANDOM = new SecureRandom();

  private final int iterations;
  private final byte[] salt;
  private final byte[] storedKey;
  private final byte[] serverKey;

  private ScramVerifier(int iterations, byte[] salt, byte[] storedKey, byte[] serverKey) {
    this.iterations = iterations;
    this.salt = salt;
    this.storedKey = storedKey;
    this.serverKey = serverKey;
  }

  /** The text to store for a password, under a new salt. */
  public static String of(String password) {
    if (password.isEmpty()) {
      throw new TarnException(ErrorCode.INVALID_PARAMETER_VALUE, "a password cannot be empty");
    }
    return derive(password, random(SALT_BYTES), ITERATIONS).stored();
  }

  private static ScramVerifier derive(String password, byte[] salt, int iterations) {
    byte[] salted = salted(prepare(password).getBytes(UTF_8), salt, iterations);
    return new ScramVerifier(
        iterations, salt, sha256(hmac(salted, "Client Key")), hmac(salted, "Server Key"));
  }

  /** The text that {@link #parse} reads. */
  public String stored() {
    return String.join(
        "$",
        MECHANISM,
        iterations + ":" + base64(salt),
        base64(storedKey) + ":" + base64(serverKey));
  }

  /**
   * Whether a text is a verifier, and not a password. It throws for one that is too costly to
   * check.
   */
  public static boolean isOne(String text) {
    ScramVerifier verifier;
    try {
      verifier = parse(text);
    } catch (IllegalArgumentException | TarnException notAVerifier) {
      return false;
    }
    if (verifier.iterations < 1 || verifier.iterations > MAX_ITERATIONS) {
      throw new TarnException(
          ErrorCode.INVALID_PARAMETER_VALUE,
          "a verifier must have 1 to %d iterations",
          MAX_ITERATIONS);
    }
    return verifier.storedKey.length == KEY_BYTES && verifier.serverKey.length == KEY_BYTES;
  }

  /** Whether it was made from this password. */
  public boolean isOf(String password) {
    return !password.isEmpty()
        && MessageDigest.isEqual(derive(password, salt, iterations).storedKey, storedKey);
  }

  /** Reads what {@link #of} gave. */
  public static ScramVerifier parse(String stored) {
    String[] parts = stored.split("[$:]", -1);
    if (parts.length != 5 || !parts[0].equals(MECHANISM)) {
      throw new TarnException(ErrorCode.DAMAGED_DATA, "a stored password is damaged");
    }
    Base64.Decoder base64 = Base64.getDecoder();
    return new ScramVerifier(
        Integer.parseInt(parts[1]),
        base64.decode(parts[2]),
        base64.decode(parts[3]),
        base64.decode(parts[4]));
  }

  /**
   * Stands in for a user who does not exist: it accepts no password, and its salt is the same at
   * every attempt, as a real user's is.
   */
  public static ScramVerifier decoy(String user, byte[] secret) {
    byte[] salt = Arrays.copyOf(hmac(secret, user), SALT_BYTES);
    return new ScramVerifier(ITERATIONS, salt, random(KEY_BYTES), random(KEY_BYTES));
  }

  public int iterations() {
    return iterations;
  }

  /** The salt, in Base64. */
  public String salt() {
    return base64(salt);
  }

  /** Whether a client's proof over the messages exchanged shows that it knows the password. */
  public boolean accepts(String messages, byte[] proof) {
    if (proof.length != KEY_BYTES) {
      return false;
    }
    byte[] clientKey = hmac(storedKey, messages);
    xorInto(clientKey, proof);
    return MessageDigest.isEqual(sha256(clientKey), storedKey);
  }

  /** The server's own proof over the messages exchanged, in Base64. */
  public String signature(String messages) {
    return base64(hmac(serverKey, messages));
  }

  // Like PostgreSQL and libpq, take a password that SASLprep refuses as it stands.
  private static String prepare(String password) {
    try {
      String prepared = new SASLprep().prepareStored(password);
      return prepared.isEmpty() ? password : prepared;
    } catch (IllegalArgumentException | IndexOutOfBoundsException refused) {
      return password;
    }
  }

  private static byte[] salted(byte[] password, byte[] salt, int iterations) {
    Mac mac = mac(password);
    mac.update(salt);
    byte[] round = mac.doFinal(new byte[] {0, 0, 0, 1});
    byte[] salted = round.clone();
    for (int i = 1; i < iterations; i++) {
      round = mac.doFinal(round);
      xorInto(salted, round);
    }
    return salted;
  }

  private static void xorInto(byte[] target, byte[] other) {
    for (int i = 0; i < target.length; i++) {
      target[i] ^= other[i];
    }
  }

  private static byte[] hmac(byte[] key, String message) {
    return mac(key).doFinal(message.getBytes(UTF_8));
  }

  private static Mac mac(byte[] key) {
    try {
      Mac mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(key, mac.getAlgorithm()));
      return mac;
    } catch (GeneralSecurityException missing) {
      throw new IllegalStateException("every Java platform has HmacSHA256", missing);
    }
  }

  private static byte[] sha256(byte[] bytes) {
    try {
      return MessageDigest.getInstance("SHA-256").digest(bytes);
    } catch (GeneralSecurityException missing) {
      throw new IllegalStateException("every Java platform has SHA-256", missing);
    }
  }

  private static byte[] random(int length) {
    byte[] bytes = new byte[length];
    RANDOM.nextBytes(bytes);
    return bytes;
  }

  private static String base64(byte[] bytes) {
    return Base64.getEncoder().encodeToString(bytes);
  }
}
