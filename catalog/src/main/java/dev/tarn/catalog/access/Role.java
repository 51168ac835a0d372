package dev.tarn.catalog.access;

import dev.tarn.catalog.CommitId;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A user, or a group of them. As in PostgreSQL, a user is a role that can log in.
 *
 * @param namedAfter the last commit before it had its name, up to which that name is another's
 * @param memberships by the role of which it is a direct member
 */
public record Role(
    RoleId id,
    String name,
    CommitId namedAfter,
    Set<Attribute> attributes,
    Optional<String> passwordVerifier,
    Optional<Instant> validUntil,
    Map<RoleId, Membership> memberships) {
  /** The name of {@link RoleId#FOUNDER}, which never changes. */
  public static final String FOUNDER = "admin";

  private static final CommitId NOT_YET = new CommitId(Long.MAX_VALUE);

  /** What a role is. Its members do not inherit these. */
  public enum Attribute {
    LOGIN,
    SUPERUSER,
    /** It has the privileges of the roles of which it is a member, without SET ROLE. */
    INHERIT,
    /**
     * It is from outside, and has only what shares give it. No role becomes one, or stops being
     * one.
     */
    RECIPIENT
  }

  /** A role's place in another. With the admin option, it may add and remove members there. */
  public record Membership(RoleId grantor, boolean adminOption) {}

  public Role {
    attributes = Set.copyOf(attributes);
    memberships = Map.copyOf(memberships);
  }

  public static Role of(RoleId id, String name) {
    return new Role(
        id, name, NOT_YET, Set.of(Attribute.INHERIT), Optional.empty(), Optional.empty(), Map.of());
  }

  public boolean is(Attribute attribute) {
    return attributes.contains(attribute);
  }

  /** Whether its password and its tokens count at this time. */
  public boolean mayLogInAt(Instant time) {
    return is(Attribute.LOGIN) && validUntil.map(time::isBefore).orElse(true);
  }

  public Role named(String newName) {
    return new Role(id, newName, NOT_YET, attributes, passwordVerifier, validUntil, memberships);
  }

  public Role with(Attribute attribute, boolean present) {
    Set<Attribute> changed = new HashSet<>(attributes);
    changed.remove(attribute);
    if (present) {
      changed.add(attribute);
    }
    return new Role(id, name, namedAfter, changed, passwordVerifier, validUntil, memberships);
  }

  public Role withPasswordVerifier(Optional<String> verifier) {
    return new Role(id, name, namedAfter, attributes, verifier, validUntil, memberships);
  }

  public Role withValidUntil(Optional<Instant> end) {
    return new Role(id, name, namedAfter, attributes, passwordVerifier, end, memberships);
  }

  public Role withMembership(RoleId group, Optional<Membership> membership) {
    Map<RoleId, Membership> changed = new HashMap<>(memberships);
    changed.compute(group, (unused, old) -> membership.orElse(null));
    return new Role(id, name, namedAfter, attributes, passwordVerifier, validUntil, changed);
  }

  /** Leaves the verifier out. */
  @Override
  public String toString() {
    return "role " + name;
  }
}
