package dev.tarn.engine.compute;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.audit.Secrets;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.keys.Keys;
import dev.tarn.federation.spark.SparkAddress;
import dev.tarn.federation.spark.SparkSession;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What {@code WITH (…)} says of a compute. */
public record ComputeOptions(Map<String, String> stored) {
  private static final String URL = "url";
  private static final String CATALOG_URL = "catalog_url";
  private static final String TOKEN = "token";
  private static final String SETTINGS = "spark.";

  /**
   * The options after a statement. It checks before it seals, so that a mistake does not make the
   * master key.
   */
  ComputeOptions edited(Map<String, String> set, List<String> reset, Keys keys) {
    Map<String, String> options = new HashMap<>(stored);
    for (String name : reset) {
      if (options.remove(name) == null) {
        throw new TarnException(
            ErrorCode.UNDEFINED_OBJECT, "the compute has no option \"%s\"", name);
      }
    }
    set.forEach(ComputeOptions::check);
    if (!options.containsKey(URL) && !set.containsKey(URL)) {
      throw invalid("a compute needs a url").withHint("Write WITH (url = 'sc://host:15002').");
    }
    set.forEach((name, value) -> options.put(name, isSealed(name) ? keys.seal(value) : value));
    return new ComputeOptions(options);
  }

  private static void check(String name, String value) {
    if (name.equals(URL)) {
      SparkAddress unused = SparkAddress.parse(value);
    } else if (name.equals(CATALOG_URL)) {
      checkCatalog(value);
    } else if (name.equals(TOKEN)) {
      if (value.isEmpty()
          || !value.chars().allMatch(character -> character > ' ' && character <= '~')) {
        throw invalid("a token is made of visible ASCII characters");
      }
    } else if (!name.startsWith(SETTINGS)) {
      throw invalid("a compute has no option \"" + Secrets.masked(name) + "\"")
          .withHint(
              "The options are url, catalog_url, token, and Spark's settings such as \"spark.sql.shuffle.partitions\".");
    } else if (SparkSettings.isFixed(name)) {
      throw invalid("Tarn sets " + name + " itself");
    }
  }

  private static void checkCatalog(String url) {
    try {
      URI uri = new URI(url);
      if (("http".equals(uri.getScheme()) || "https".equals(uri.getScheme()))
          && uri.getHost() != null
          && uri.getRawUserInfo() == null
          && uri.getRawQuery() == null) {
        return;
      }
    } catch (URISyntaxException malformed) {
      // Its message would quote what may be a password.
    }
    throw invalid("catalog_url is not the URL of a REST catalog")
        .withHint("Write it as Spark reaches Tarn, such as https://tarn.example.com:8181/iceberg.");
  }

  private static TarnException invalid(String message) {
    return new TarnException(ErrorCode.INVALID_PARAMETER_VALUE, "%s", message);
  }

  /** Any of Spark's settings may be a credential. */
  private static boolean isSealed(String name) {
    return name.equals(TOKEN) || name.startsWith(SETTINGS);
  }

  public String url() {
    return requireNonNull(stored.get(URL));
  }

  public Optional<String> catalogUrl() {
    return Optional.ofNullable(stored.get(CATALOG_URL));
  }

  /** The names of those whose values are never shown. */
  public List<String> sealedNames() {
    return stored.keySet().stream().filter(ComputeOptions::isSealed).sorted().toList();
  }

  Optional<String> token(Keys keys) {
    return Optional.ofNullable(stored.get(TOKEN)).map(keys::open);
  }

  Map<String, String> settings(Keys keys) {
    return stored.entrySet().stream()
        .filter(option -> option.getKey().startsWith(SETTINGS))
        .collect(toMap(Map.Entry::getKey, option -> keys.open(option.getValue())));
  }

  /** A session with the server, which has not been called yet. */
  SparkSession connect(Context context, Set<String> moreSecrets) {
    Keys keys = context.lake().keys();
    Set<String> secrets = new HashSet<>(moreSecrets);
    token(keys).ifPresent(secrets::add);
    settings(keys)
        .forEach(
            (name, value) -> {
              if (!value.isEmpty()
                  && (Secrets.isNameOfOne(name.replace('.', '_')) || Secrets.isIn(value))) {
                secrets.add(value);
              }
            });
    return new SparkSession(
        SparkAddress.parse(url()), token(keys), context.user(), secrets, context.cancellation());
  }
}
