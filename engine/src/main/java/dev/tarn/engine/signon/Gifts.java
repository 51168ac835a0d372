package dev.tarn.engine.signon;

import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.access.OutsideUser;
import dev.tarn.catalog.access.OutsideUsers;
import dev.tarn.catalog.access.RoleId;
import dev.tarn.catalog.access.Rules;
import java.util.Optional;
import java.util.Set;

/**
 * What a statement has decided is no longer a provider's gift, and so not the provider's to take.
 */
public final class Gifts {
  private Gifts() {}

  public static boolean includeRole(Rules rules, RoleId user, RoleId group) {
    return OutsideUsers.of(rules, user).filter(tie -> tie.groups().contains(group)).isPresent();
  }

  public static Rules withoutRole(Rules rules, RoleId user, RoleId group) {
    return without(rules, user, Set.of(group), Set.of());
  }

  public static Rules withoutProperties(Rules rules, RoleId user, Set<String> names) {
    return without(rules, user, Set.of(), names);
  }

  private static Rules without(
      Rules rules, RoleId user, Set<RoleId> groups, Set<String> properties) {
    return OutsideUsers.of(rules, user)
        .map(
            tie ->
                new OutsideUser(
                    tie.identity(),
                    minus(tie.groups(), groups),
                    minus(tie.properties(), properties)))
        .map(tie -> OutsideUsers.set(rules, user, Optional.of(tie)))
        .orElse(rules);
  }

  private static <T> Set<T> minus(Set<T> all, Set<T> some) {
    return all.stream().filter(one -> !some.contains(one)).collect(toSet());
  }
}
