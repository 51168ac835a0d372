package dev.tarn.catalog.sharing;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;

import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Sql;
import dev.tarn.catalog.access.RoleId;
import dev.tarn.catalog.access.RuleBook;
import dev.tarn.catalog.access.Rules;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The shares that each role has been granted. They are kept by role, so that neither a grant nor a
 * query costs more with many recipients. One of them may have been dropped.
 */
public final class ShareGrants implements RuleBook<RoleId, Set<ObjectId>> {
  private static final ShareGrants BOOK = new ShareGrants();

  private ShareGrants() {}

  public static Set<ObjectId> of(Rules rules, RoleId role) {
    return rules.find(BOOK, role).orElse(Set.of());
  }

  public static Map<RoleId, Set<ObjectId>> ofAll(Rules rules) {
    return rules.all(BOOK);
  }

  /** The rules in which the role has the share, or has not. */
  public static Rules set(Rules rules, RoleId role, ObjectId share, boolean granted) {
    Set<ObjectId> shares = new HashSet<>(of(rules, role));
    shares.remove(share);
    if (granted) {
      shares.add(share);
    }
    return rules.with(BOOK, role, Optional.of(Set.copyOf(shares)).filter(some -> !some.isEmpty()));
  }

  /** For a role that is being dropped. */
  public static void forget(Sql sql, RoleId role) {
    sql.defer("DELETE FROM share_grants WHERE role_id = ?", role.value());
  }

  @Override
  public Optional<Set<ObjectId>> find(Sql sql, RoleId role) {
    return Optional.ofNullable(select(sql, " WHERE role_id = ?", role.value()).get(role));
  }

  @Override
  public Map<RoleId, Set<ObjectId>> all(Sql sql) {
    return select(sql, "");
  }

  private static Map<RoleId, Set<ObjectId>> select(
      Sql sql, String condition, Object... parameters) {
    return sql
        .list(
            "SELECT role_id, share_id FROM share_grants" + condition,
            row -> Map.entry(new RoleId(row.getLong(1)), new ObjectId(row.getLong(2))),
            parameters)
        .stream()
        .collect(
            groupingBy(
                Map.Entry::getKey, mapping(Map.Entry::getValue, Collectors.toUnmodifiableSet())));
  }

  @Override
  public void write(
      Sql sql, RoleId role, Optional<Set<ObjectId>> before, Optional<Set<ObjectId>> after) {
    forget(sql, role);
    after
        .orElse(Set.of())
        .forEach(share -> sql.append("share_grants", role.value(), share.value()));
  }
}
