package dev.tarn.table.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;

/**
 * AWS's Signature Version 4 for S3. The SDK's signers are slow, and cannot sign for an engine: they
 * put their own hash of the body in place of the one that it is going to send.
 */
public record S3Signature(AwsCredentials credentials, String region, Instant now) {
  public static final String CONTENT_HASH = "x-amz-content-sha256";
  private static final String ALGORITHM = "AWS4-HMAC-SHA256";
  private static final String MAC = "HmacSHA256";
  private static final Pattern SPACES = Pattern.compile(" {2,}");
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("yyyyMMdd'T'HHmmss'Z'", Locale.ROOT).withZone(ZoneOffset.UTC);

  /**
   * The given headers, all signed, and those that carry the signature. {@code Host} is signed too,
   * and left for the client to send.
   *
   * @param path encoded, as is the query
   * @param given by names in lower case, {@link #CONTENT_HASH} among them
   */
  public SortedMap<String, String> headersFor(
      String method, String host, String path, String query, Map<String, String> given) {
    String time = TIME.format(now);
    SortedMap<String, String> headers = new TreeMap<>(given);
    headers.put("host", host);
    headers.put("x-amz-date", time);
    if (credentials instanceof AwsSessionCredentials session) {
      headers.put("x-amz-security-token", session.sessionToken());
    }
    StringBuilder lines = new StringBuilder();
    headers.forEach(
        (name, value) ->
            lines
                .append(name)
                .append(':')
                .append(SPACES.matcher(value).replaceAll(" "))
                .append('\n'));
    String names = String.join(";", headers.keySet());
    String canonical =
        String.join("\n", method, path, query, lines, names, headers.get(CONTENT_HASH));
    List<String> steps = List.of(time.substring(0, 8), region, "s3", "aws4_request");
    String scope = String.join("/", steps);
    String signature =
        sign(steps, String.join("\n", ALGORITHM, time, scope, hash(canonical.getBytes(UTF_8))));
    headers.put(
        "authorization",
        ALGORITHM
            + " Credential="
            + credentials.accessKeyId()
            + "/"
            + scope
            + ", SignedHeaders="
            + names
            + ", Signature="
            + signature);
    headers.remove("host");
    return headers;
  }

  static String hash(byte[] content) {
    try {
      return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(content));
    } catch (GeneralSecurityException missing) {
      throw new IllegalStateException("every JDK has SHA-256", missing);
    }
  }

  private String sign(List<String> steps, String text) {
    try {
      Mac mac = Mac.getInstance(MAC);
      mac.init(new SecretKeySpec(("AWS4" + credentials.secretAccessKey()).getBytes(UTF_8), MAC));
      for (String step : steps) {
        mac.init(new SecretKeySpec(mac.doFinal(step.getBytes(UTF_8)), MAC));
      }
      return HexFormat.of().formatHex(mac.doFinal(text.getBytes(UTF_8)));
    } catch (GeneralSecurityException missing) {
      throw new IllegalStateException("every JDK has " + MAC, missing);
    }
  }
}
