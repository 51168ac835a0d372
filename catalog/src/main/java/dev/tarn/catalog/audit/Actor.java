package dev.tarn.catalog.audit;

import dev.tarn.catalog.access.Role;
import dev.tarn.catalog.access.RoleId;
import java.util.Optional;

/**
 * Who acted, and from where.
 *
 * @param role of the user who logged in. It decides who sees a record, since a name can pass on.
 * @param actingRole the one whose rights counted
 * @param session absent outside SQL
 */
public record Actor(
    Optional<RoleId> role,
    Optional<String> user,
    Optional<String> actingRole,
    String door,
    Optional<String> peer,
    Optional<Long> session) {
  /** A user who acts as themselves, outside any session. */
  public static Actor of(Role user, String door, Optional<String> peer) {
    Optional<String> name = Optional.of(user.name());
    return new Actor(Optional.of(user.id()), name, name, door, peer, Optional.empty());
  }

  /** Someone who has not become a user, and may have given a name. */
  public static Actor stranger(
      Optional<RoleId> role, Optional<String> name, String door, Optional<String> peer) {
    return new Actor(role, name, Optional.empty(), door, peer, Optional.empty());
  }
}
