package dev.tarn.catalog.access;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.Sql;
import dev.tarn.catalog.access.OutsideUser.Identity;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The users who belong to identity providers. Two books, one for each way to look them up. */
public final class OutsideUsers {
  private static final RuleBook<Identity, RoleId> BY_IDENTITY = new ByIdentity();
  private static final RuleBook<RoleId, OutsideUser> BY_ROLE = new ByRole();

  private OutsideUsers() {}

  public static Optional<OutsideUser> of(Rules rules, RoleId role) {
    return rules.find(BY_ROLE, role);
  }

  public static Optional<Role> holderOf(Rules rules, Identity identity) {
    return rules.find(BY_IDENTITY, identity).flatMap(rules::role);
  }

  public static Map<RoleId, OutsideUser> all(Rules rules) {
    return rules.all(BY_ROLE);
  }

  /** The rules in which the role has this tie, or none. No other role may hold its identity. */
  public static Rules set(Rules rules, RoleId role, Optional<OutsideUser> user) {
    Rules changed =
        of(rules, role)
            .map(old -> rules.with(BY_IDENTITY, old.identity(), Optional.empty()))
            .orElse(rules)
            .with(BY_ROLE, role, user);
    return user.map(tie -> changed.with(BY_IDENTITY, tie.identity(), Optional.of(role)))
        .orElse(changed);
  }

  /** Notes when a token of the user's was issued. Returns false if they have shown a newer one. */
  public static boolean vouch(Sql transaction, RoleId role, Instant issuedAt) {
    long time = Sql.micros(issuedAt);
    return transaction.update(
            "UPDATE outside_users SET vouched_at = ? WHERE role_id = ? AND vouched_at <= ?",
            time,
            role.value(),
            time)
        > 0;
  }

  private static Identity identity(ResultSet row) throws SQLException {
    return new Identity(row.getString("provider"), row.getString("subject"));
  }

  /** It writes {@code outside_users}. */
  private static final class ByIdentity implements RuleBook<Identity, RoleId> {
    private static final String WHERE = " WHERE provider = ? AND subject = ?";

    @Override
    public Optional<RoleId> find(Sql sql, Identity key) {
      return sql.first(
          "SELECT role_id FROM outside_users" + WHERE,
          row -> new RoleId(row.getLong(1)),
          key.provider(),
          key.subject());
    }

    @Override
    public Map<Identity, RoleId> all(Sql sql) {
      return BY_ROLE.all(sql).entrySet().stream()
          .collect(toMap(user -> user.getValue().identity(), Map.Entry::getKey));
    }

    @Override
    public void write(Sql sql, Identity key, Optional<RoleId> before, Optional<RoleId> after) {
      sql.defer("DELETE FROM outside_users" + WHERE, key.provider(), key.subject());
      after.ifPresent(
          role ->
              sql.defer(
                  "INSERT INTO outside_users VALUES (?, ?, ?, 0)",
                  key.provider(),
                  key.subject(),
                  role.value()));
    }
  }

  /** It writes {@code outside_gifts}. */
  private static final class ByRole implements RuleBook<RoleId, OutsideUser> {
    private record Row(
        RoleId role, Identity identity, Optional<RoleId> group, Optional<String> property) {}

    @Override
    public Optional<OutsideUser> find(Sql sql, RoleId role) {
      return Optional.ofNullable(select(sql, " WHERE role_id = ?", role.value()).get(role));
    }

    @Override
    public Map<RoleId, OutsideUser> all(Sql sql) {
      return select(sql, "");
    }

    private static Map<RoleId, OutsideUser> select(Sql sql, String where, Object... parameters) {
      return sql
          .list(
              "SELECT * FROM outside_users LEFT JOIN outside_gifts USING (role_id)" + where,
              row ->
                  new Row(
                      new RoleId(row.getLong("role_id")),
                      identity(row),
                      Sql.optionalLong(row, "group_id").stream().mapToObj(RoleId::new).findAny(),
                      Optional.ofNullable(row.getString("property"))),
              parameters)
          .stream()
          .collect(groupingBy(Row::role))
          .entrySet()
          .stream()
          .collect(toMap(Map.Entry::getKey, rows -> merged(rows.getValue())));
    }

    private static OutsideUser merged(List<Row> rows) {
      return new OutsideUser(
          rows.get(0).identity(),
          rows.stream().flatMap(row -> row.group().stream()).collect(toSet()),
          rows.stream().flatMap(row -> row.property().stream()).collect(toSet()));
    }

    @Override
    public void write(
        Sql sql, RoleId role, Optional<OutsideUser> before, Optional<OutsideUser> after) {
      sql.defer("DELETE FROM outside_gifts WHERE role_id = ?", role.value());
      after.ifPresent(
          user -> {
            for (RoleId group : user.groups()) {
              sql.defer(
                  "INSERT INTO outside_gifts VALUES (?, ?, NULL)", role.value(), group.value());
            }
            for (String property : user.properties()) {
              sql.defer("INSERT INTO outside_gifts VALUES (?, NULL, ?)", role.value(), property);
            }
          });
    }
  }
}
