package dev.tarn.engine.keys;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Optional;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.Mac;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** 256 secret bits. It is no record, so that no {@code toString} shows them. */
final class Key {
  static final int BYTES = 32;
  private static final int NONCE_BYTES = 12;
  private static final int TAG_BYTES = 16;

  private final byte[] bytes;

  Key(byte[] bytes) {
    this.bytes = bytes.clone();
  }

  static Key random() {
    return new Key(randomBytes(BYTES));
  }

  byte[] bytes() {
    return bytes.clone();
  }

  /** A plain digest, since each start compares it, and ciphers are slow to load. */
  String fingerprint() {
    try {
      MessageDigest digest = MessageDigest.getInstance("SHA-256");
      digest.update("tarn fingerprint".getBytes(UTF_8));
      return HexFormat.of().formatHex(digest.digest(bytes));
    } catch (GeneralSecurityException impossible) {
      throw new IllegalStateException(impossible);
    }
  }

  /** A key that tells nothing of this one, or of those for other labels. */
  Key derive(String label) {
    try {
      Mac mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(bytes, mac.getAlgorithm()));
      return new Key(mac.doFinal(label.getBytes(UTF_8)));
    } catch (GeneralSecurityException impossible) {
      throw new IllegalStateException(impossible);
    }
  }

  /** In Base64, a random nonce and then what AES-GCM gives. */
  String encrypt(byte[] plain) {
    byte[] nonce = randomBytes(NONCE_BYTES);
    byte[] sealed = Arrays.copyOf(nonce, NONCE_BYTES + plain.length + TAG_BYTES);
    try {
      cipher(Cipher.ENCRYPT_MODE, nonce).doFinal(plain, 0, plain.length, sealed, NONCE_BYTES);
    } catch (GeneralSecurityException impossible) {
      throw new IllegalStateException(impossible);
    }
    return Base64.getEncoder().encodeToString(sealed);
  }

  /** Absent unless this key encrypted it, and nothing has changed it since. */
  Optional<byte[]> decrypt(String ciphertext) {
    try {
      byte[] sealed = Base64.getDecoder().decode(ciphertext);
      return sealed.length < NONCE_BYTES + TAG_BYTES
          ? Optional.empty()
          : Optional.of(
              cipher(Cipher.DECRYPT_MODE, sealed)
                  .doFinal(sealed, NONCE_BYTES, sealed.length - NONCE_BYTES));
    } catch (AEADBadTagException | IllegalArgumentException damaged) {
      return Optional.empty();
    } catch (GeneralSecurityException impossible) {
      throw new IllegalStateException(impossible);
    }
  }

  private Cipher cipher(int mode, byte[] nonceFirst) throws GeneralSecurityException {
    Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
    cipher.init(
        mode,
        new SecretKeySpec(bytes, "AES"),
        new GCMParameterSpec(TAG_BYTES * Byte.SIZE, nonceFirst, 0, NONCE_BYTES));
    return cipher;
  }

  private static byte[] randomBytes(int count) {
    byte[] random = new byte[count];
    new SecureRandom().nextBytes(random);
    return random;
  }
}
