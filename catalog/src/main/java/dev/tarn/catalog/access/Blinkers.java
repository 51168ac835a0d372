package dev.tarn.catalog.access;

import dev.tarn.catalog.BranchId;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * All that a recipient may know of roles and grants: itself, the founder as the owner of
 * everything, and that it may read main. It is the same whatever else the lake holds.
 */
record Blinkers(Role recipient) {
  private static final Role FOUNDER = Role.of(RoleId.FOUNDER, Role.FOUNDER);
  private static final Securable MAIN = Securable.of(new BranchId(1));

  Stream<Role> roles() {
    return Stream.of(
        FOUNDER,
        new Role(
            recipient.id(),
            recipient.name(),
            recipient.namedAfter(),
            recipient.attributes(),
            recipient.passwordVerifier(),
            recipient.validUntil(),
            Map.of()));
  }

  Acl acl(Securable on) {
    Optional<Privilege> held =
        on.equals(Securable.DATABASE)
            ? Optional.of(Privilege.CONNECT)
            : Optional.of(Privilege.USAGE).filter(unused -> on.equals(MAIN));
    return Acl.initial(on, RoleId.FOUNDER, Optional.empty())
        .withGrants(
            held.stream()
                .map(privilege -> new Grant(recipient.id(), privilege, RoleId.FOUNDER, false)));
  }
}
