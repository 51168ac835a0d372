package dev.tarn.engine.signon;

import dev.tarn.catalog.access.OutsideUsers;
import dev.tarn.catalog.access.Role;
import dev.tarn.catalog.access.RoleId;
import dev.tarn.catalog.access.Rules;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;

/**
 * What a provider's user may never have: a password, which would outlast their account, and a way
 * to a superuser, which would make the provider one.
 */
public final class Confinement {
  private Confinement() {}

  /** Throws if a change of this role has given any outside user either. */
  public static void requireKept(Rules rules, RoleId changed) {
    Role role = rules.role(changed).orElseThrow();
    if (role.passwordVerifier().isPresent() && OutsideUsers.of(rules, changed).isPresent()) {
      throw new TarnException(
              ErrorCode.WRONG_STATE,
              "\"%s\" cannot have both a password and single sign-on",
              role.name())
          .withHint("A superuser can take either away, with PASSWORD NULL or IDENTITY NULL.");
    } else if (leadsToSuperuser(rules, changed)) {
      for (RoleId outsider : OutsideUsers.all(rules).keySet()) {
        if (rules.groupsOf(outsider).contains(changed)) {
          throw superuser(ErrorCode.WRONG_STATE, rules.role(outsider).orElseThrow());
        }
      }
    }
  }

  /** Two transactions can do together what each would be refused, so a login checks again. */
  public static void requireKeptAtLogin(Rules rules, Role user) {
    if (leadsToSuperuser(rules, user.id())) {
      throw superuser(ErrorCode.INVALID_AUTHORIZATION, user);
    }
  }

  static boolean leadsToSuperuser(Rules rules, RoleId role) {
    return rules.groupsOf(role).stream()
        .flatMap(id -> rules.role(id).stream())
        .anyMatch(group -> group.is(Role.Attribute.SUPERUSER));
  }

  private static TarnException superuser(ErrorCode code, Role user) {
    return new TarnException(
        code,
        "\"%s\" uses single sign-on, and so can be neither a superuser nor a member of one",
        user.name());
  }
}
