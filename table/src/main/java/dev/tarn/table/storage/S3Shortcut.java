package dev.tarn.table.storage;

import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.S3Utilities;
import software.amazon.awssdk.utils.http.SdkHttpUtils;

/**
 * One attempt at a GET, a HEAD or a small PUT without the SDK's pipeline, which is most of such a
 * request's cost. Whatever does not simply succeed is left to the SDK.
 */
final class S3Shortcut {
  /** The answers of a bucket that needs another region, host or kind of signature. */
  private static final Set<Integer> DETOURS = Set.of(301, 307, 400, 403);

  /** The SDK obeys these variables, and the JDK does not. */
  private static final boolean PROXIED =
      System.getenv().keySet().stream().anyMatch(name -> name.matches("(?i)https?_proxy"));

  /** What fits a socket's buffer, so that a dead store cannot block the write. */
  private static final int MOST_BYTES = 64 << 10;

  private static final String ANY_KEY = "k";

  private final S3Access access;
  private final S3Utilities addresses;

  /** Each bucket's address, or nothing once the bucket has needed the SDK. */
  private final Map<String, Optional<String>> buckets = new ConcurrentHashMap<>();

  @FunctionalInterface
  private interface Reply<T> {
    T read(HttpURLConnection head, InputStream body) throws IOException;
  }

  S3Shortcut(S3Access access, S3Utilities addresses) {
    this.access = access;
    this.addresses = addresses;
  }

  Optional<Store.Slice> get(ObjectUrl url, long offset, int length) {
    return send(
        "GET",
        url,
        Map.of("range", S3Store.range(offset, length)),
        new byte[0],
        (head, body) ->
            S3Store.sliceOf(
                head.getHeaderField("Content-Range"),
                head.getContentLengthLong() < 0 ? null : head.getContentLengthLong(),
                body,
                offset,
                length));
  }

  Optional<Store.Listed> head(ObjectUrl url, String location) {
    return send(
            "HEAD",
            url,
            Map.of(),
            new byte[0],
            (head, body) ->
                new Store.Listed(
                    location,
                    head.getContentLengthLong(),
                    Optional.of(head.getLastModified())
                        .filter(millis -> millis > 0)
                        .map(Instant::ofEpochMilli),
                    Optional.ofNullable(head.getHeaderField("ETag"))))
        .filter(found -> found.bytes() >= 0);
  }

  /** Returns whether the object is stored. */
  boolean put(ObjectUrl url, byte[] content, Map<String, String> encryption) {
    Map<String, String> headers = new HashMap<>(encryption);
    headers.put("content-type", S3Store.CONTENT_TYPE);
    return content.length <= MOST_BYTES
        && send("PUT", url, headers, content, (head, body) -> true).isPresent();
  }

  private <T> Optional<T> send(
      String method, ObjectUrl url, Map<String, String> headers, byte[] content, Reply<T> reply) {
    try {
      Optional<String> bucket = buckets.computeIfAbsent(url.bucket(), this::addressOf);
      if (bucket.isEmpty() || !url.isPlain()) {
        return Optional.empty();
      }
      HttpURLConnection request =
          open(
              method,
              URI.create(bucket.get() + SdkHttpUtils.urlEncodeIgnoreSlashes(url.key())),
              headers,
              content);
      int status = request.getResponseCode();
      if (DETOURS.contains(status)) {
        buckets.put(url.bucket(), Optional.empty());
      }
      if (status != HttpURLConnection.HTTP_OK && status != HttpURLConnection.HTTP_PARTIAL) {
        request.disconnect();
        return Optional.empty();
      }
      try (InputStream body = request.getInputStream()) {
        return Optional.of(reply.read(request, body));
      }
    } catch (IOException | SdkException leftToTheSdk) {
      return Optional.empty();
    }
  }

  private Optional<String> addressOf(String bucket) {
    String url = addresses.getUrl(object -> object.bucket(bucket).key(ANY_KEY)).toString();
    return PROXIED
        ? Optional.empty()
        : Optional.of(url.substring(0, url.length() - ANY_KEY.length()));
  }

  private HttpURLConnection open(String method, URI uri, Map<String, String> given, byte[] content)
      throws IOException {
    HttpURLConnection request = (HttpURLConnection) uri.toURL().openConnection();
    request.setRequestMethod(method);
    request.setInstanceFollowRedirects(false);
    request.setConnectTimeout((int) S3Store.CONNECT_TIMEOUT.toMillis());
    request.setReadTimeout((int) S3Store.SILENCE_TIMEOUT.toMillis());
    Map<String, String> headers = new HashMap<>(given);
    headers.put(S3Signature.CONTENT_HASH, S3Signature.hash(content));
    new S3Signature(access.credentials().resolveCredentials(), access.region(), Instant.now())
        .headersFor(method, uri.getRawAuthority(), uri.getRawPath(), "", headers)
        .forEach(request::setRequestProperty);
    if (method.equals("PUT")) {
      request.setDoOutput(true);
      request.getOutputStream().write(content);
    }
    return request;
  }
}
