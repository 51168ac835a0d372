package dev.tarn.catalog.access;

import static java.util.stream.Collectors.groupingBy;

import dev.tarn.catalog.Sql;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Texts by name that a role has. They go with the role. */
public enum RoleValues implements RuleBook<RoleId, Map<String, String>> {
  /** What policies and masks may ask about a user. */
  PROPERTIES,
  /** What the role's sessions begin with, and their limits. */
  SETTINGS;

  private record Row(RoleId role, String name, String value) {}

  @Override
  public Optional<Map<String, String>> find(Sql sql, RoleId role) {
    return Optional.ofNullable(select(sql, " AND role_id = ?", name(), role.value()).get(role));
  }

  @Override
  public Map<RoleId, Map<String, String>> all(Sql sql) {
    return select(sql, "", name());
  }

  private static Map<RoleId, Map<String, String>> select(
      Sql sql, String condition, Object... parameters) {
    return sql
        .list(
            "SELECT role_id, name, value FROM role_values WHERE kind = ?" + condition,
            row -> new Row(new RoleId(row.getLong(1)), row.getString(2), row.getString(3)),
            parameters)
        .stream()
        .collect(groupingBy(Row::role, Collectors.toUnmodifiableMap(Row::name, Row::value)));
  }

  @Override
  public void write(
      Sql sql,
      RoleId role,
      Optional<Map<String, String>> before,
      Optional<Map<String, String>> after) {
    sql.defer("DELETE FROM role_values WHERE role_id = ? AND kind = ?", role.value(), name());
    after
        .orElse(Map.of())
        .forEach((name, value) -> sql.append("role_values", role.value(), name(), name, value));
  }

  public Map<String, String> of(Rules rules, RoleId role) {
    return rules.find(this, role).orElse(Map.of());
  }

  /** The rules in which the role has just these values. */
  public Rules set(Rules rules, RoleId role, Map<String, String> values) {
    return rules.with(this, role, Optional.of(Map.copyOf(values)).filter(some -> !some.isEmpty()));
  }

  static void forget(Sql sql, RoleId role) {
    sql.defer("DELETE FROM role_values WHERE role_id = ?", role.value());
  }
}
