package dev.tarn.catalog.access;

import static java.util.stream.Collectors.toMap;

import dev.tarn.catalog.Sql;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** The SQL of locations. */
final class LocationRows implements RuleBook<String, Location> {
  @Override
  public Optional<Location> find(Sql sql, String name) {
    return Optional.ofNullable(select(sql, " WHERE l.name = ?", name).get(name));
  }

  @Override
  public Map<String, Location> all(Sql sql) {
    return select(sql, "");
  }

  /** One query, so that no URL is ever paired with the credentials of another. */
  private static Map<String, Location> select(Sql sql, String condition, Object... parameters) {
    return sql
        .list(
            "SELECT l.name, l.url, o.name, o.value FROM locations l LEFT JOIN location_options o ON o.location = l.name"
                + condition,
            row -> {
              String option = row.getString(3);
              return new Location(
                  row.getString(1),
                  row.getString(2),
                  option == null ? Map.of() : Map.of(option, row.getString(4)));
            },
            parameters)
        .stream()
        .collect(toMap(Location::name, location -> location, LocationRows::merged));
  }

  private static Location merged(Location one, Location other) {
    Map<String, String> options = new HashMap<>(one.options());
    options.putAll(other.options());
    return new Location(one.name(), one.url(), options);
  }

  @Override
  public void write(Sql sql, String name, Optional<Location> before, Optional<Location> after) {
    sql.defer("DELETE FROM location_options WHERE location = ?", name);
    sql.defer("DELETE FROM locations WHERE name = ?", name);
    after.ifPresent(
        location -> {
          sql.append("locations", name, location.url());
          location
              .options()
              .forEach((option, value) -> sql.append("location_options", name, option, value));
        });
  }
}
