package dev.tarn.engine.shares;

import dev.tarn.catalog.access.Role;
import dev.tarn.catalog.access.RoleId;
import dev.tarn.catalog.access.Rules;
import dev.tarn.engine.context.Limit;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * The limits that a user's roles impose. The strictest of each counts.
 *
 * @param roles all of which the user is a member, whether or not they inherit from them
 * @param pools how many statements the members of a role may run at once, together
 */
public record Allowance(Set<RoleId> roles, Map<Limit, String> ceilings, Map<Role, Long> pools) {
  public static final Allowance NONE = new Allowance(Set.of(), Map.of(), Map.of());

  /** The rules must be committed ones, or a transaction could lift a limit and then roll back. */
  public static Allowance of(Rules rules, RoleId user, RoleId acting) {
    Set<RoleId> roles = new HashSet<>(rules.groupsOf(user));
    if (!roles.contains(acting)) {
      roles.addAll(rules.groupsOf(acting));
    }
    roles.add(RoleId.PUBLIC);
    Map<Limit, String> ceilings = new EnumMap<>(Limit.class);
    Map<Role, Long> pools = new HashMap<>();
    for (RoleId role : roles) {
      RoleDefaults defaults = RoleDefaults.of(rules, role);
      if (defaults.stored().isEmpty()) {
        continue;
      }
      for (Limit limit : Limit.values()) {
        defaults.imposed(limit).ifPresent(value -> ceilings.merge(limit, value, limit::tighter));
      }
      defaults
          .imposed(Limit.MAX_CONCURRENT_STATEMENTS)
          .map(Limit.MAX_CONCURRENT_STATEMENTS::amount)
          .filter(size -> size > 0 && !role.equals(RoleId.PUBLIC))
          .ifPresent(size -> rules.role(role).ifPresent(known -> pools.put(known, size)));
    }
    return new Allowance(roles, ceilings, pools);
  }
}
