package dev.tarn.rest.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.table.storage.S3Signature;
import java.net.URI;
import java.net.URLDecoder;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.utils.http.SdkHttpUtils;

/**
 * A request to the store, taken apart. What is signed is put together from these parts again, so
 * the store cannot read more into it than was checked.
 *
 * @param origin scheme, host and port
 * @param bucketInPath false if the host names the bucket
 * @param key empty for a request about the bucket
 * @param headers by their names in lower case
 */
record S3Request(
    String method,
    URI origin,
    boolean bucketInPath,
    String bucket,
    String key,
    SortedMap<String, String> query,
    SortedMap<String, String> headers) {
  private static final Pattern HEADER_NAME = Pattern.compile("[a-z0-9_.-]+");

  /** Refuses a request that goes anywhere but to the store, or that could be read in two ways. */
  static S3Request parse(Store store, String method, URI uri, Map<String, List<String>> headers) {
    if (uri.getHost() == null || uri.getRawUserInfo() != null || uri.getRawFragment() != null) {
      throw malformed("its URI is not that of an object or a bucket");
    }
    String host = uri.getHost().toLowerCase(Locale.ROOT);
    String path = decode(uri.getRawPath()).replaceFirst("^/", "");
    for (URI address : store.addresses()) {
      if (!address.getScheme().equals(uri.getScheme()) || port(address) != port(uri)) {
        continue;
      }
      String service = address.getHost().toLowerCase(Locale.ROOT);
      boolean inPath = host.equals(service);
      if (inPath || host.endsWith("." + service)) {
        String whole =
            inPath ? path : host.substring(0, host.length() - service.length() - 1) + "/" + path;
        String[] parts = whole.split("/", 2);
        return new S3Request(
            method,
            origin(uri),
            inPath,
            parts[0],
            checked(parts.length == 2 ? parts[1] : ""),
            parseQuery(uri.getRawQuery()),
            parseHeaders(headers));
      }
    }
    throw new TarnException(
        ErrorCode.INSUFFICIENT_PRIVILEGE,
        "Tarn signs requests to %s only, not to %s",
        store.service(),
        origin(uri));
  }

  /** Some stores resolve such keys as a file system would. */
  static String checked(String key) {
    boolean ambiguous =
        key.startsWith("/")
            || key.contains("//")
            || key.chars().anyMatch(c -> c == '\\' || Character.isISOControl(c))
            || Pattern.compile("/")
                .splitAsStream(key)
                .map(String::strip)
                .anyMatch(Set.of(".", "..")::contains);
    if (ambiguous) {
      throw malformed(
          "its path has a dot segment, an empty one, a backslash or a control character");
    }
    return key;
  }

  S3Request withHeaders(SortedMap<String, String> others) {
    return new S3Request(method, origin, bucketInPath, bucket, key, query, others);
  }

  /** With all its headers signed, and those that carry the signature. Tarn never sees the body. */
  S3Request signed(S3Signature signature) {
    Map<String, String> all = new HashMap<>(headers);
    all.putIfAbsent(
        S3Signature.CONTENT_HASH,
        all.containsKey("x-amz-trailer")
            ? "STREAMING-UNSIGNED-PAYLOAD-TRAILER"
            : "UNSIGNED-PAYLOAD");
    return withHeaders(
        signature.headersFor(method, origin.getAuthority(), encodedPath(), encodedQuery(), all));
  }

  private String encodedPath() {
    String object = "/" + SdkHttpUtils.urlEncodeIgnoreSlashes(key);
    return bucketInPath ? "/" + bucket + (key.isEmpty() ? "" : object) : object;
  }

  private String encodedQuery() {
    return query.entrySet().stream()
        .map(
            pair ->
                SdkHttpUtils.urlEncode(pair.getKey())
                    + "="
                    + SdkHttpUtils.urlEncode(pair.getValue()))
        .collect(joining("&"));
  }

  URI uri() {
    return URI.create(origin + encodedPath() + (query.isEmpty() ? "" : "?" + encodedQuery()));
  }

  // Clients leave the scheme's own port out of the Host header.
  static URI origin(URI uri) {
    String host = uri.getScheme() + "://" + uri.getHost().toLowerCase(Locale.ROOT);
    return URI.create(port(uri) == defaultPort(uri) ? host : host + ":" + port(uri));
  }

  private static int port(URI uri) {
    return uri.getPort() < 0 ? defaultPort(uri) : uri.getPort();
  }

  private static int defaultPort(URI uri) {
    return "https".equals(uri.getScheme()) ? 443 : 80;
  }

  private static SortedMap<String, String> parseQuery(@Nullable String raw) {
    SortedMap<String, String> query = new TreeMap<>();
    if (raw != null && !raw.isEmpty()) {
      for (String pair : raw.split("&", -1)) {
        String[] parts = pair.split("=", 2);
        if (query.put(decode(parts[0]), parts.length == 2 ? decode(parts[1]) : "") != null) {
          throw malformed("its query has a parameter twice");
        }
      }
    }
    return query;
  }

  private static SortedMap<String, String> parseHeaders(Map<String, List<String>> given) {
    SortedMap<String, String> headers = new TreeMap<>();
    given.forEach(
        (spelling, values) -> {
          String name = spelling.toLowerCase(Locale.ROOT);
          String value = values.stream().map(String::strip).collect(joining(","));
          if (!HEADER_NAME.matcher(name).matches()
              || value.chars().anyMatch(Character::isISOControl)) {
            throw malformed("a header's name or value has a character that it may not have");
          } else if (headers.put(name, value) != null) {
            throw malformed("it has a header twice");
          }
        });
    return headers;
  }

  // To S3, a plus in a path is a plus. No client writes a space that way in a query.
  private static String decode(String encoded) {
    String text = URLDecoder.decode(encoded.replace("+", "%2B"), UTF_8);
    if (text.indexOf(0xFFFD) >= 0) {
      throw malformed("its URI is not in UTF-8");
    }
    return text;
  }

  private static TarnException malformed(String reason) {
    return new TarnException(
        ErrorCode.INVALID_PARAMETER_VALUE, "cannot sign the request: %s", reason);
  }
}
