package dev.tarn.server.tls;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PublicKey;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The contents of a PEM file. No message repeats any of them. */
record Pem(Path file, String flag, String text) {
  private static final int MAX_BYTES = 1 << 20;
  private static final Pattern BLOCK =
      Pattern.compile("-----BEGIN ([A-Z0-9 ]+)-----(.*?)-----END \\1-----", Pattern.DOTALL);

  private static final int SEQUENCE = 0x30;
  private static final int OCTET_STRING = 0x04;
  private static final byte[] VERSION_ZERO = {0x02, 1, 0};

  static Pem read(Path file, String flag) {
    try (InputStream in = Files.newInputStream(file)) {
      return new Pem(file, flag, new String(in.readNBytes(MAX_BYTES), StandardCharsets.ISO_8859_1));
    } catch (IOException failure) {
      throw TarnException.ofIo(failure, "could not read " + flag + " " + file);
    }
  }

  List<X509Certificate> certificates() {
    List<X509Certificate> chain = new ArrayList<>();
    try {
      CertificateFactory factory = CertificateFactory.getInstance("X.509");
      for (MatchResult block : blocks("CERTIFICATE")) {
        chain.add(
            (X509Certificate) factory.generateCertificate(new ByteArrayInputStream(decode(block))));
      }
    } catch (CertificateException damaged) {
      throw unfit("holds a damaged certificate");
    }
    if (chain.isEmpty()) {
      throw unfit("holds no certificate in PEM form");
    }
    return chain;
  }

  /** The private key, taken to be of the same kind as {@code partner}. */
  PKCS8EncodedKeySpec privateKey(PublicKey partner) {
    MatchResult block =
        blocks("PRIVATE KEY").stream()
            .findFirst()
            .orElseThrow(() -> unfit("holds no private key in PEM form"));
    if (block.group(1).startsWith("ENCRYPTED") || block.group(2).contains("Proc-Type:")) {
      throw unfit("is encrypted")
          .withHint(
              "Give a copy without a passphrase that only the server can read: openssl pkey -in KEY -out COPY");
    }
    byte[] key = decode(block);
    if (block.group(1).equals("PRIVATE KEY")) {
      return new PKCS8EncodedKeySpec(key);
    }
    // Java reads only PKCS #8, which is a PKCS #1 or SEC 1 key behind the name of its algorithm.
    return new PKCS8EncodedKeySpec(
        element(SEQUENCE, VERSION_ZERO, algorithmOf(partner), element(OCTET_STRING, key)));
  }

  private List<MatchResult> blocks(String labelEnd) {
    return BLOCK
        .matcher(text)
        .results()
        .filter(block -> block.group(1).endsWith(labelEnd))
        .toList();
  }

  private byte[] decode(MatchResult block) {
    try {
      return Base64.getDecoder().decode(block.group(2).replaceAll("\\s", ""));
    } catch (IllegalArgumentException damaged) {
      throw unfit("is damaged");
    }
  }

  /** The first element of a public key's DER sequence. It is shorter than 128 bytes. */
  private static byte[] algorithmOf(PublicKey key) {
    byte[] der = key.getEncoded();
    int start = der[1] < 0 ? 2 + (der[1] & 0x7f) : 2;
    return Arrays.copyOfRange(der, start, start + 2 + (der[start + 1] & 0x7f));
  }

  private static byte[] element(int tag, byte[]... parts) {
    ByteArrayOutputStream content = new ByteArrayOutputStream();
    Stream.of(parts).forEach(content::writeBytes);
    int length = content.size();
    ByteArrayOutputStream der = new ByteArrayOutputStream();
    der.write(tag);
    if (length > 0xff) {
      der.write(0x82);
      der.write(length >> 8);
    } else if (length > 0x7f) {
      der.write(0x81);
    }
    der.write(length);
    der.writeBytes(content.toByteArray());
    return der.toByteArray();
  }

  TarnException unfit(String reason) {
    return new TarnException(ErrorCode.INVALID_PARAMETER_VALUE, "%s %s %s", flag, file, reason);
  }

  @Override
  public String toString() {
    return file.toString();
  }
}
