package dev.tarn.rest.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.SortedMap;
import java.util.TreeMap;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;

/**
 * AWS's signature for a request whose body Tarn never sees. The SDK's signers cannot make it: they
 * put their own hash of the body in place of the one that the client is going to send.
 */
final class SignatureV4 {
  private static final String CONTENT_HASH = "x-amz-content-sha256";
  private static final String ALGORITHM = "AWS4-HMAC-SHA256";
  private static final String MAC = "HmacSHA256";
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("yyyyMMdd'T'HHmmss'Z'", Locale.ROOT).withZone(ZoneOffset.UTC);

  private SignatureV4() {}

  /** The request with all its headers signed, and with those that carry the signature. */
  static S3Request sign(S3Request request, AwsCredentials credentials, String region, Instant now) {
    String time = TIME.format(now);
    SortedMap<String, String> headers = new TreeMap<>(request.headers());
    headers.put("host", request.origin().getAuthority());
    headers.put("x-amz-date", time);
    headers.putIfAbsent(
        CONTENT_HASH,
        headers.containsKey("x-amz-trailer")
            ? "STREAMING-UNSIGNED-PAYLOAD-TRAILER"
            : "UNSIGNED-PAYLOAD");
    if (credentials instanceof AwsSessionCredentials session) {
      headers.put("x-amz-security-token", session.sessionToken());
    }
    String names = String.join(";", headers.keySet());
    String canonical =
        String.join(
            "\n",
            request.method(),
            request.encodedPath(),
            request.encodedQuery(),
            headers.entrySet().stream()
                .map(
                    header ->
                        header.getKey() + ":" + header.getValue().replaceAll(" +", " ") + "\n")
                .collect(joining()),
            names,
            headers.get(CONTENT_HASH));
    List<String> steps = List.of(time.substring(0, 8), region, "s3", "aws4_request");
    String scope = String.join("/", steps);
    headers.put(
        "authorization",
        "%s Credential=%s/%s, SignedHeaders=%s, Signature=%s"
            .formatted(
                ALGORITHM,
                credentials.accessKeyId(),
                scope,
                names,
                signature(
                    credentials, steps, String.join("\n", ALGORITHM, time, scope), canonical)));
    // Each client derives it from the URI.
    headers.remove("host");
    return request.withHeaders(headers);
  }

  private static String signature(
      AwsCredentials credentials, List<String> steps, String preamble, String canonical) {
    try {
      byte[] key = ("AWS4" + credentials.secretAccessKey()).getBytes(UTF_8);
      for (String step : steps) {
        key = hmac(key, step);
      }
      byte[] hash = MessageDigest.getInstance("SHA-256").digest(canonical.getBytes(UTF_8));
      return HexFormat.of().formatHex(hmac(key, preamble + "\n" + HexFormat.of().formatHex(hash)));
    } catch (GeneralSecurityException missing) {
      throw new IllegalStateException("every JDK has SHA-256", missing);
    }
  }

  private static byte[] hmac(byte[] key, String text) throws GeneralSecurityException {
    Mac mac = Mac.getInstance(MAC);
    mac.init(new SecretKeySpec(key, MAC));
    return mac.doFinal(text.getBytes(UTF_8));
  }
}
