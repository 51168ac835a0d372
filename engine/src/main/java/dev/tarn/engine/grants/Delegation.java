package dev.tarn.engine.grants;

import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.access.Acl;
import dev.tarn.catalog.access.ColumnKey;
import dev.tarn.catalog.access.Grant;
import dev.tarn.catalog.access.Privilege;
import dev.tarn.catalog.access.RoleId;
import dev.tarn.catalog.access.Rules;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.access.Rights;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * PostgreSQL's rules for passing privileges on: in whose name a user grants, and what falls when a
 * grant option goes.
 */
public record Delegation(Rules rules) {
  /**
   * The role in whose name a statement acts, and which of its privileges that role may grant.
   *
   * @param column absent where it acts on the whole object
   */
  record Grantor(RoleId role, Set<Privilege> privileges, Optional<ColumnKey> column) {}

  /**
   * An owner and a superuser act as the owner. Others act as the role of theirs that can do most.
   */
  Grantor grantor(Rights rights, Acl acl, Set<Privilege> wanted, Optional<ColumnKey> column) {
    if (rights.isSuperuser()) {
      return new Grantor(acl.owner(), wanted, column);
    }
    Grantor best = new Grantor(rights.role().id(), Set.of(), column);
    for (RoleId role : rules.inheritedBy(rights.role().id())) {
      Set<Privilege> options =
          wanted.stream()
              .filter(
                  privilege ->
                      role.equals(acl.owner()) || hasOption(acl, Set.of(role), privilege, column))
              .collect(toSet());
      if (options.size() > best.privileges().size()) {
        best = new Grantor(role, options, column);
      }
    }
    return best;
  }

  Acl grant(Acl acl, Grantor grantor, Set<RoleId> grantees, boolean withOption) {
    if (withOption && grantees.contains(RoleId.PUBLIC)) {
      throw new TarnException(
          ErrorCode.INVALID_GRANT, "grant options can only be granted to roles");
    } else if (withOption && !grantor.role().equals(acl.owner())) {
      // A loop of grant options would keep itself alive after the owner has revoked the first.
      Acl without =
          revoke(
              acl, grant -> grantees.contains(grant.grantee()) && grant.grantable(), false, true);
      if (!grantor.privileges().stream()
          .allMatch(privilege -> mayGrant(without, grantor.role(), privilege, grantor.column()))) {
        throw new TarnException(
            ErrorCode.INVALID_GRANT, "grant options cannot be granted back to your own grantor");
      }
    }
    return acl.withGrants(
        Stream.concat(
            acl.grants(),
            grantees.stream()
                .flatMap(
                    grantee ->
                        grantor.privileges().stream()
                            .map(
                                privilege ->
                                    new Grant(
                                        grantee,
                                        privilege,
                                        grantor.role(),
                                        withOption,
                                        grantor.column())))));
  }

  /** Takes grants away, or only their grant option, with the grants that rested on them. */
  public Acl revoke(Acl acl, Predicate<Grant> chosen, boolean onlyOption, boolean cascade) {
    Acl rest =
        acl.withGrants(
            acl.grants()
                .flatMap(
                    grant ->
                        !chosen.test(grant)
                            ? Stream.of(grant)
                            : onlyOption ? Stream.of(grant.withGrantable(false)) : Stream.empty()));
    Set<RoleId> grantors = acl.grants().map(Grant::grantor).collect(toSet());
    for (Grant lost :
        acl.grants()
            .filter(chosen)
            .filter(grant -> grant.grantable() && grantors.contains(grant.grantee()))
            .toList()) {
      Acl left = rest;
      Predicate<Grant> dependent =
          grant ->
              grant.grantor().equals(lost.grantee())
                  && grant.privilege() == lost.privilege()
                  && lost.covers(grant.column())
                  && !mayGrant(left, grant.grantor(), grant.privilege(), grant.column());
      if (rest.grants().anyMatch(dependent)) {
        if (!cascade) {
          throw new TarnException(ErrorCode.DEPENDENT_OBJECTS, "dependent privileges exist")
              .withHint("Use CASCADE to revoke them too.");
        }
        rest = revoke(rest, dependent, false, true);
      }
    }
    return rest;
  }

  private boolean mayGrant(Acl acl, RoleId role, Privilege privilege, Optional<ColumnKey> column) {
    Set<RoleId> inherited = rules.inheritedBy(role);
    return inherited.contains(acl.owner()) || hasOption(acl, inherited, privilege, column);
  }

  private static boolean hasOption(
      Acl acl, Set<RoleId> roles, Privilege privilege, Optional<ColumnKey> column) {
    return acl.givesAnywhere(
        roles,
        grant -> grant.privilege() == privilege && grant.grantable() && grant.covers(column));
  }
}
