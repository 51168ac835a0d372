package dev.tarn.common;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A connection URL in libpq's form, {@code
 * postgresql://user:password@host:port/database?name=value}, read into what pgJDBC takes. It may
 * hold a password, so no message repeats any part of it.
 */
public final class PostgresUrl {
  private static final Pattern FORM =
      Pattern.compile(
          "postgres(?:ql)?://(?:(?<user>[^:/?@]*)(?::(?<password>[^/?]*))?@)?(?<hosts>[^/?@]*)"
              + "(?:/(?<database>[^?@]*))?(?:\\?(?<query>[^@]*))?");
  private static final Pattern HOST =
      Pattern.compile("(?<name>[\\w.-]+|\\[[\\p{XDigit}:.]+])(?::(?<port>\\d{1,5}))?");
  private static final int MAX_PORT = 65_535;

  /** libpq's parameters, with pgJDBC's names for them. */
  private static final Map<String, String> PARAMETERS =
      Map.ofEntries(
          Map.entry("user", "user"),
          Map.entry("password", "password"),
          Map.entry("options", "options"),
          Map.entry("application_name", "ApplicationName"),
          Map.entry("connect_timeout", "connectTimeout"),
          Map.entry("channel_binding", "channelBinding"),
          Map.entry("sslmode", "sslmode"),
          Map.entry("sslrootcert", "sslrootcert"),
          Map.entry("sslcert", "sslcert"),
          Map.entry("sslkey", "sslkey"),
          Map.entry("sslpassword", "sslpassword"));

  private static final Map<String, String> VARIABLES =
      Map.of(
          "PGPASSWORD", "password",
          "PGSSLMODE", "sslmode",
          "PGSSLROOTCERT", "sslrootcert",
          "PGCHANNELBINDING", "channel_binding");

  private static final Map<String, List<String>> CHOICES =
      Map.of(
          "sslmode", List.of("disable", "allow", "prefer", "require", "verify-ca", "verify-full"),
          "channel_binding", List.of("disable", "prefer", "require"));

  private final String hosts;
  private final String database;
  private final Map<String, String> parameters;

  private PostgresUrl(String hosts, String database, Map<String, String> parameters) {
    this.hosts = hosts;
    this.database = database;
    this.parameters = parameters;
  }

  /**
   * Reads a URL.
   *
   * @param environment where libpq's variables give what the URL leaves out
   */
  public static PostgresUrl parse(String text, int defaultPort, Map<String, String> environment) {
    Matcher url = FORM.matcher(text);
    if (!url.matches()) {
      throw invalid("it is not of the form postgresql://user:password@host:port/database");
    }
    Map<String, String> parameters = new HashMap<>();
    VARIABLES.forEach(
        (variable, name) -> set(parameters, name, environment.getOrDefault(variable, "")));
    set(parameters, "user", decode(url.group("user")));
    set(parameters, "password", decode(url.group("password")));
    for (String parameter : requireNonNullElse(url.group("query"), "").split("&", -1)) {
      String[] pair = parameter.split("=", 2);
      if (pair.length == 2 && PARAMETERS.containsKey(pair[0])) {
        set(parameters, pair[0], decode(pair[1]));
      } else if (!parameter.isEmpty()) {
        throw invalid(
            "it has a parameter other than "
                + String.join(", ", new TreeSet<>(PARAMETERS.keySet())));
      }
    }
    check(parameters);
    String hosts =
        Stream.of(url.group("hosts").split(",", -1))
            .map(host -> address(host, defaultPort))
            .collect(joining(","));
    return new PostgresUrl(hosts, decode(url.group("database")), parameters);
  }

  private static void set(Map<String, String> parameters, String name, String value) {
    if (!value.isEmpty()) {
      parameters.put(name, value);
    }
  }

  private static void check(Map<String, String> parameters) {
    CHOICES.forEach(
        (name, choices) -> {
          if (parameters.containsKey(name) && !choices.contains(parameters.get(name))) {
            throw invalid(name + " must be one of " + String.join(", ", choices));
          }
        });
    if (!parameters.getOrDefault("connect_timeout", "1").matches("[1-9]\\d{0,3}")) {
      throw invalid("connect_timeout must be a number of seconds from 1 to 9999");
    }
    if ("system".equals(parameters.get("sslrootcert"))
        && !parameters.computeIfAbsent("sslmode", unused -> "verify-full").equals("verify-full")) {
      throw invalid("sslrootcert=system needs sslmode=verify-full");
    }
  }

  private static String address(String text, int defaultPort) {
    Matcher host = HOST.matcher(text);
    if (!host.matches()) {
      throw invalid(text.isEmpty() ? "it names no host" : "its host or port is malformed");
    }
    int port = host.group("port") == null ? defaultPort : Integer.parseInt(host.group("port"));
    if (port < 1 || port > MAX_PORT) {
      throw invalid("its port is not between 1 and " + MAX_PORT);
    }
    return host.group("name") + ":" + port;
  }

  /** Unlike in a form, a plus sign here is no space. */
  private static String decode(@Nullable String part) {
    String text;
    try {
      text = URLDecoder.decode(requireNonNullElse(part, "").replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException malformed) {
      throw invalid("a percent sign is not followed by two hexadecimal digits");
    }
    if (text.indexOf(0) >= 0) {
      throw invalid("it holds a zero byte");
    }
    return text;
  }

  private static TarnException invalid(String reason) {
    return new TarnException(
            ErrorCode.INVALID_PARAMETER_VALUE, "invalid PostgreSQL URL: %s", reason)
        .withHint("In a name or a password, write @ as %%40, / as %%2F, ? as %%3F and %% as %%25.");
  }

  /** Each host with its port, separated by commas. */
  public String hosts() {
    return hosts;
  }

  public Optional<String> database() {
    return Optional.of(database).filter(name -> !name.isEmpty());
  }

  /** The URL for pgJDBC, which holds no secret. */
  public String jdbcUrl(String databaseName) {
    return "jdbc:postgresql://" + hosts + "/" + URLEncoder.encode(databaseName, UTF_8);
  }

  /** The user, the password and the other parameters, as pgJDBC needs them to act as libpq does. */
  public Properties jdbcProperties() {
    Properties properties = new Properties();
    parameters.forEach(
        (name, value) -> properties.setProperty(requireNonNull(PARAMETERS.get(name)), value));
    if (properties.remove("sslrootcert", "system")) {
      properties.setProperty("sslfactory", "org.postgresql.ssl.DefaultJavaSSLFactory");
    } else if (parameters.containsKey("sslrootcert")) {
      // Given a root certificate, libpq checks against it under "require" too. pgJDBC would not.
      properties.replace("sslmode", "require", "verify-ca");
    }
    return properties;
  }
}
