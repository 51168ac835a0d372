package dev.tarn.cli.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tarn.engine.Lake;
import dev.tarn.server.ServerOptions;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;

/**
 * A server's address in libpq's form: {@code
 * postgresql://user:password@host:port/database?options}. It may hold a password, so no message
 * repeats it.
 */
public final class ServerUrl {
  private final URI uri;

  private ServerUrl(URI uri) {
    this.uri = uri;
  }

  public static Optional<ServerUrl> parse(String text) {
    try {
      URI uri = new URI(text);
      boolean valid =
          ("postgresql".equals(uri.getScheme()) || "postgres".equals(uri.getScheme()))
              && uri.getHost() != null
              && uri.getPort() != 0
              && uri.getPort() <= 65535;
      return valid ? Optional.of(new ServerUrl(uri)) : Optional.empty();
    } catch (URISyntaxException malformed) {
      return Optional.empty();
    }
  }

  String address() {
    return uri.getHost()
        + ":"
        + (uri.getPort() < 0 ? ServerOptions.DEFAULT_PG_PORT : uri.getPort());
  }

  /** The URL for pgJDBC. A branch replaces the one in the database's name. */
  String jdbcUrl(Optional<String> branch) {
    String path = uri.getPath();
    String database = path.length() > 1 ? path.substring(1) : Lake.DATABASE;
    if (branch.isPresent()) {
      database = database.split("/", 2)[0] + "/" + branch.get();
    }
    return "jdbc:postgresql://" + address() + "/" + URLEncoder.encode(database, UTF_8);
  }

  /** The user, the password and the options, as far as the URL has them. */
  Properties properties() {
    Properties properties = new Properties();
    if (uri.getRawUserInfo() != null) {
      String[] login = uri.getRawUserInfo().split(":", 2);
      properties.setProperty("user", decode(login[0]));
      if (login.length == 2) {
        properties.setProperty("password", decode(login[1]));
      }
    }
    for (String option : Objects.toString(uri.getRawQuery(), "").split("&", -1)) {
      String[] pair = option.split("=", 2);
      if (pair.length == 2) {
        properties.setProperty(decode(pair[0]), decode(pair[1]));
      }
    }
    return properties;
  }

  /** Unlike in a form, a plus sign here is no space. */
  private static String decode(String part) {
    return URLDecoder.decode(part.replace("+", "%2B"), UTF_8);
  }
}
