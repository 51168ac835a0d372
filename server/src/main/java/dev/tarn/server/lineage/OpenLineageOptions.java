package dev.tarn.server.lineage;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.openlineage.Announcement;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;

/**
 * Where a server sends its lineage.
 *
 * @param key a bearer token for the endpoint
 * @param namespace of the jobs, and of the tables' names
 * @param firstWait before an event is sent again. It doubles each time.
 */
public record OpenLineageOptions(
    URI endpoint, Optional<String> key, String namespace, Duration firstWait) {
  public static final String DEFAULT_NAMESPACE = Announcement.DEFAULT_NAMESPACE;

  /** As for OpenLineage's own clients, a URL without a path gets the standard one. */
  public static OpenLineageOptions of(String url, Optional<String> key, String namespace) {
    if (key.filter(text -> !text.matches("\\p{Graph}+")).isPresent()) {
      throw invalid("--openlineage-key must be printable ASCII without spaces");
    } else if (namespace.isBlank()) {
      throw invalid("--openlineage-namespace cannot be empty");
    }
    return new OpenLineageOptions(endpoint(url), key, namespace, Duration.ofSeconds(1));
  }

  // No message quotes the URL, as it may hold a key.
  private static URI endpoint(String url) {
    URI given;
    try {
      given = new URI(url);
    } catch (URISyntaxException malformed) {
      throw invalid("--openlineage-url is not a URL: " + malformed.getReason());
    }
    if (given.getHost() == null
        || !Set.of("http", "https").contains(String.valueOf(given.getScheme()))) {
      throw invalid("--openlineage-url must begin with http:// or https:// and a host");
    } else if (given.getUserInfo() != null) {
      throw invalid("--openlineage-url cannot hold a user or a password")
          .withHint("Give a bearer token in TARN_OPENLINEAGE_KEY.");
    }
    return given.getRawPath().length() > 1
        ? given
        : given.resolve(
            LineageRoute.PATH + (given.getRawQuery() == null ? "" : "?" + given.getRawQuery()));
  }

  private static TarnException invalid(String message) {
    return new TarnException(ErrorCode.INVALID_PARAMETER_VALUE, "%s", message);
  }

  /** All of it that a log may show. */
  @Override
  public String toString() {
    return endpoint.getScheme() + "://" + endpoint.getRawAuthority();
  }
}
