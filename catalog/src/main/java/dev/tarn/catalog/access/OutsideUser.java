package dev.tarn.catalog.access;

import java.util.Set;

/**
 * What ties a user to an identity provider.
 *
 * @param groups the roles that the user has from the provider, and not from a GRANT
 * @param properties likewise, the names of properties
 */
public record OutsideUser(Identity identity, Set<RoleId> groups, Set<String> properties) {
  /** A person as a provider knows them. The subject, unlike a name, never passes to another. */
  public record Identity(String provider, String subject) {}

  public OutsideUser {
    groups = Set.copyOf(groups);
    properties = Set.copyOf(properties);
  }

  public static OutsideUser of(Identity identity) {
    return new OutsideUser(identity, Set.of(), Set.of());
  }
}
