package dev.tarn.engine.signon;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.Sql;
import dev.tarn.catalog.access.OutsideUser;
import dev.tarn.catalog.access.OutsideUsers;
import dev.tarn.catalog.access.Role;
import dev.tarn.catalog.access.RoleId;
import dev.tarn.catalog.access.RoleValues;
import dev.tarn.catalog.access.Rules;
import dev.tarn.catalog.audit.Actor;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.access.Door;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives each outside identity a user, and keeps its roles and properties as the provider last
 * stated them. A login that states nothing new writes no rule.
 */
public final class Accounts {
  private static final Logger LOG = LoggerFactory.getLogger(Accounts.class);
  private static final int MOST_TRIES = 10;
  private static final int MOST_KEPT = 100_000;
  private static final Role.Membership GIVEN = new Role.Membership(RoleId.FOUNDER, false);

  private final Catalog catalog;
  private final Set<String> unfitRoles = ConcurrentHashMap.newKeySet();

  /** For each user, a time before which the database is known to take no token's word. */
  private final Cache<Holder, Instant> vouched =
      Caffeine.newBuilder().executor(Runnable::run).maximumSize(MOST_KEPT).build();

  /** A user, and committed rules that hold them. */
  public record Account(Rules rules, Role user) {}

  private record Holder(RoleId user, OutsideUser.Identity identity) {}

  /** Rolls back what an older token would change. */
  private static final class Superseded extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  public Accounts(Catalog catalog) {
    this.catalog = catalog;
  }

  /** Throws INVALID_AUTHORIZATION if the identity can have no user. */
  public Account of(Assertion assertion, Door door, String peer) {
    if (Stream.concat(Stream.of(assertion.subject()), assertion.properties().values().stream())
        .anyMatch(text -> text.indexOf('\0') >= 0)) {
      throw new TarnException(
          ErrorCode.INVALID_AUTHORIZATION, "the identity provider sent a text with a zero byte");
    }
    for (int tries = 1; ; tries++) {
      try {
        return synced(assertion, door, peer);
      } catch (TarnException failure) {
        if (failure.code() != ErrorCode.SERIALIZATION_FAILURE || tries == MOST_TRIES) {
          throw failure;
        }
      }
    }
  }

  private Account synced(Assertion assertion, Door door, String peer) {
    Rules rules = catalog.access().current();
    Role user =
        OutsideUsers.holderOf(rules, assertion.identity())
            .orElseGet(() -> newUser(rules, assertion));
    Optional<Instant> issuedAt = assertion.term().map(Assertion.Term::issuedAt);
    Holder holder = new Holder(user.id(), assertion.identity());
    Instant known = Optional.ofNullable(vouched.getIfPresent(holder)).orElse(Instant.MIN);
    if (issuedAt.filter(known::isAfter).isPresent()) {
      return new Account(rules, user);
    }
    Rules stated = stated(rules, user, assertion);
    // A newer token is noted even if it changes nothing, since one in between might.
    if (stated.edits().isEmpty() && issuedAt.filter(known::isBefore).isEmpty()) {
      return new Account(rules, user);
    }
    write(stated, holder, issuedAt, Actor.of(user, door.name(), Optional.of(peer)));
    Rules written = catalog.access().current();
    return new Account(
        written,
        OutsideUsers.holderOf(written, assertion.identity())
            .orElseThrow(
                () ->
                    new TarnException(
                        ErrorCode.SERIALIZATION_FAILURE, "the user has just been dropped")));
  }

  private void write(Rules stated, Holder holder, Optional<Instant> issuedAt, Actor actor) {
    Consumer<Sql> unlessSuperseded =
        transaction -> {
          if (!issuedAt
              .map(time -> OutsideUsers.vouch(transaction, holder.user(), time))
              .orElse(true)) {
            throw new Superseded();
          }
        };
    Optional<Instant> floor = issuedAt;
    try {
      if (stated.edits().isEmpty()) {
        catalog.access().apply(stated.edits(), unlessSuperseded);
      } else {
        catalog.audit().change(stated.edits(), actor, described(stated, holder), unlessSuperseded);
      }
    } catch (Superseded older) {
      floor = issuedAt.map(time -> time.plusNanos(1));
    }
    floor.ifPresent(
        time ->
            vouched.asMap().merge(holder, time, (one, other) -> one.isAfter(other) ? one : other));
  }

  private static String described(Rules rules, Holder holder) {
    OutsideUser user = OutsideUsers.of(rules, holder.user()).orElseThrow();
    return "%s gives the roles %s and the properties %s"
        .formatted(
            holder.identity().provider(),
            user.groups().stream()
                .flatMap(id -> rules.role(id).stream())
                .map(Role::name)
                .sorted()
                .toList(),
            user.properties().stream().sorted().toList());
  }

  private Role newUser(Rules rules, Assertion assertion) {
    Optional<Role> namesake = rules.role(assertion.name());
    if (namesake.isEmpty()) {
      return Role.of(new RoleId(catalog.newObjectId().value()), assertion.name())
          .with(Role.Attribute.LOGIN, true);
    } else if (OutsideUsers.holderOf(catalog.access().current(), assertion.identity())
        .isPresent()) {
      throw new TarnException(ErrorCode.SERIALIZATION_FAILURE, "the user has just been made");
    }
    throw new TarnException(
            ErrorCode.INVALID_AUTHORIZATION,
            "the name \"%s\" is taken by a role that is not this identity's",
            assertion.name())
        .withDetail("The identity is '%s' from '%s'.", assertion.subject(), assertion.provider())
        .withHint("A superuser can rename that role, or hand it over with ALTER USER … IDENTITY.");
  }

  /**
   * The rules as the assertion would have them. What a GRANT gave is not the provider's to take.
   */
  private Rules stated(Rules rules, Role user, Assertion assertion) {
    OutsideUser earlier =
        OutsideUsers.of(rules, user.id()).orElseGet(() -> OutsideUser.of(assertion.identity()));
    Set<RoleId> wanted =
        assertion.roles().stream()
            .flatMap(name -> openRole(rules, user, name).stream())
            .map(Role::id)
            .collect(Collectors.toSet());
    Set<RoleId> given = new HashSet<>();
    Role member = user;
    for (RoleId group : earlier.groups()) {
      if (wanted.contains(group)) {
        given.add(group);
      } else {
        member = member.withMembership(group, Optional.empty());
      }
    }
    for (RoleId group : wanted) {
      if (!user.memberships().containsKey(group)) {
        given.add(group);
        member = member.withMembership(group, Optional.of(GIVEN));
      }
    }
    Map<String, String> properties = new HashMap<>(RoleValues.PROPERTIES.of(rules, user.id()));
    properties.keySet().removeAll(earlier.properties());
    properties.putAll(assertion.properties());
    return OutsideUsers.set(
        RoleValues.PROPERTIES.set(rules.with(member), user.id(), properties),
        user.id(),
        Optional.of(new OutsideUser(assertion.identity(), given, assertion.properties().keySet())));
  }

  /** A member can SET ROLE, so the role must be no user, and must lead to no superuser. */
  private Optional<Role> openRole(Rules rules, Role user, String name) {
    Optional<Role> role =
        rules
            .role(name)
            .filter(group -> !group.is(Role.Attribute.LOGIN))
            .filter(group -> OutsideUsers.of(rules, group.id()).isEmpty())
            .filter(group -> !rules.groupsOf(group.id()).contains(user.id()))
            .filter(group -> !Confinement.leadsToSuperuser(rules, group.id()));
    if (role.isEmpty() && unfitRoles.add(name)) {
      LOG.warn(
          "Single sign-on does not give the role \"{}\": it is missing, is a user, or leads to a superuser",
          name);
    }
    return role;
  }
}
