package dev.tarn.catalog.access;

import java.util.Map;

/**
 * A folder of the server, or a prefix in an object store, whose files can be granted.
 *
 * @param url a path or a URL, with a last slash
 * @param options how its store is reached; credentials are sealed
 */
public record Location(String name, String url, Map<String, String> options) {
  /** The locations, by name. */
  public static final RuleBook<String, Location> BOOK = new LocationRows();

  public Location {
    options = Map.copyOf(options);
  }

  public Securable securable() {
    return new Securable(Securable.Kind.LOCATION, name);
  }
}
