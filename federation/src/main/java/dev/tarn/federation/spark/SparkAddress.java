package dev.tarn.federation.spark;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Objects;
import java.util.Set;

/** Where a Spark Connect server listens. */
public record SparkAddress(String host, int port, boolean tls) {
  private static final int DEFAULT_PORT = 15002;
  private static final int MAX_PORT = 65_535;

  /**
   * Reads {@code sc://host[:port][/;use_ssl=true]}. Its errors quote nothing, since Spark's URLs
   * may hold a token.
   */
  public static SparkAddress parse(String url) {
    URI uri;
    try {
      uri = new URI(url);
    } catch (URISyntaxException malformed) {
      throw unfit();
    }
    String path = Objects.requireNonNullElse(uri.getRawPath(), "");
    if (!"sc".equals(uri.getScheme())
        || uri.getHost() == null
        || uri.getPort() == 0
        || uri.getPort() > MAX_PORT
        || uri.getRawUserInfo() != null
        || uri.getRawQuery() != null
        || uri.getRawFragment() != null
        || !Set.of("", "/", "/;use_ssl=true", "/;use_ssl=false").contains(path)) {
      throw unfit();
    }
    return new SparkAddress(
        uri.getHost(), uri.getPort() < 0 ? DEFAULT_PORT : uri.getPort(), path.endsWith("true"));
  }

  private static TarnException unfit() {
    return new TarnException(
            ErrorCode.INVALID_PARAMETER_VALUE, "the url is not that of a Spark Connect server")
        .withHint(
            "Write sc://host:15002, or sc://host:15002/;use_ssl=true. A token goes in the option token.");
  }

  @Override
  public String toString() {
    return host + ":" + port;
  }
}
