package dev.tarn.catalog.compute;

import static java.util.stream.Collectors.toMap;

import dev.tarn.catalog.Sql;
import dev.tarn.catalog.access.RuleBook;
import dev.tarn.catalog.access.Securable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A Spark Connect server.
 *
 * @param options never empty; credentials are sealed
 */
public record Compute(String name, Map<String, String> options) {
  /** The computes, by name. */
  public static final RuleBook<String, Compute> BOOK = new Rows();

  public Compute {
    options = Map.copyOf(options);
  }

  public Securable securable() {
    return new Securable(Securable.Kind.COMPUTE, name);
  }

  private static final class Rows implements RuleBook<String, Compute> {
    @Override
    public Optional<Compute> find(Sql sql, String name) {
      return Optional.ofNullable(select(sql, " WHERE compute = ?", name).get(name));
    }

    @Override
    public Map<String, Compute> all(Sql sql) {
      return select(sql, "");
    }

    private static Map<String, Compute> select(Sql sql, String condition, Object... parameters) {
      Map<String, Map<String, String>> options = new HashMap<>();
      sql.list(
              "SELECT compute, name, value FROM compute_options" + condition,
              row -> List.of(row.getString(1), row.getString(2), row.getString(3)),
              parameters)
          .forEach(
              row ->
                  options
                      .computeIfAbsent(row.get(0), unused -> new HashMap<>())
                      .put(row.get(1), row.get(2)));
      return options.entrySet().stream()
          .collect(toMap(Map.Entry::getKey, each -> new Compute(each.getKey(), each.getValue())));
    }

    @Override
    public void write(Sql sql, String name, Optional<Compute> before, Optional<Compute> after) {
      sql.defer("DELETE FROM compute_options WHERE compute = ?", name);
      after.ifPresent(
          compute ->
              compute
                  .options()
                  .forEach((option, value) -> sql.append("compute_options", name, option, value)));
    }
  }
}
