package dev.tarn.catalog.access;

import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/** The SQL of roles and their memberships. */
record RoleRows(Sql sql) {
  // One statement, so that a role and its memberships are of one moment.
  private static final String SELECT =
      "SELECT * FROM roles r LEFT JOIN memberships m ON m.member_id = r.id";

  Optional<Role> withId(RoleId id) {
    return select(" WHERE r.id = ?", id.value()).stream().findAny();
  }

  Optional<Role> named(String name) {
    // PostgreSQL refuses a text with a zero byte, which no name has.
    return name.indexOf('\0') >= 0
        ? Optional.empty()
        : select(" WHERE r.name = ?", name).stream().findAny();
  }

  Collection<Role> all() {
    return select("");
  }

  Collection<Role> membersOf(RoleId group) {
    return select(
        " WHERE r.id IN (SELECT member_id FROM memberships WHERE role_id = ?)", group.value());
  }

  private Collection<Role> select(String condition, Object... parameters) {
    Map<RoleId, Role> roles = new HashMap<>();
    for (Role row : sql.list(SELECT + condition, RoleRows::read, parameters)) {
      Role role = roles.getOrDefault(row.id(), row);
      for (Map.Entry<RoleId, Role.Membership> membership : row.memberships().entrySet()) {
        role = role.withMembership(membership.getKey(), Optional.of(membership.getValue()));
      }
      roles.put(role.id(), role);
    }
    return roles.values();
  }

  private static Role read(ResultSet row) throws SQLException {
    OptionalLong group = Sql.optionalLong(row, "role_id");
    return new Role(
            new RoleId(row.getLong("id")),
            row.getString("name"),
            new CommitId(row.getLong("named_after")),
            Set.of(),
            Optional.ofNullable(row.getString("password_verifier")),
            Sql.optionalLong(row, "valid_until").stream().mapToObj(Sql::instant).findAny(),
            group.isEmpty()
                ? Map.of()
                : Map.of(
                    new RoleId(group.getAsLong()),
                    new Role.Membership(
                        new RoleId(row.getLong("grantor_id")), row.getInt("admin_option") != 0)))
        .with(Role.Attribute.LOGIN, row.getInt("can_login") != 0)
        .with(Role.Attribute.SUPERUSER, row.getInt("superuser") != 0)
        .with(Role.Attribute.INHERIT, row.getInt("inherit") != 0)
        .with(Role.Attribute.RECIPIENT, row.getInt("recipient") != 0);
  }

  void insert(Role role) {
    sql.defer(
        "INSERT INTO roles VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        role.id().value(),
        role.name(),
        Math.min(role.namedAfter().value(), sql.number("SELECT max(id) FROM commits")),
        role.is(Role.Attribute.LOGIN) ? 1 : 0,
        role.is(Role.Attribute.SUPERUSER) ? 1 : 0,
        role.is(Role.Attribute.INHERIT) ? 1 : 0,
        role.is(Role.Attribute.RECIPIENT) ? 1 : 0,
        role.passwordVerifier().orElse(null),
        role.validUntil().map(Sql::micros).orElse(null));
    role.memberships()
        .forEach(
            (group, membership) ->
                sql.defer(
                    "INSERT INTO memberships VALUES (?, ?, ?, ?)",
                    role.id().value(),
                    group.value(),
                    membership.grantor().value(),
                    membership.adminOption() ? 1 : 0));
  }

  void delete(RoleId id) {
    sql.defer("DELETE FROM memberships WHERE member_id = ?", id.value());
    sql.defer("DELETE FROM roles WHERE id = ?", id.value());
  }
}
