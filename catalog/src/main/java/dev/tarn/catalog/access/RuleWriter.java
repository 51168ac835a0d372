package dev.tarn.catalog.access;

import dev.tarn.catalog.Attachment;
import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.Conflict;
import dev.tarn.catalog.Sql;
import dev.tarn.catalog.sharing.ShareGrants;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Checks a transaction's edits against the rules as they are now, and writes them. Edits of
 * different roles and objects do not conflict, unless together they would break the rules' shape.
 */
record RuleWriter(RuleEdits edits) implements Attachment {
  @Override
  public Optional<Conflict> check(Sql sql) {
    return objection(sql).map(Conflict.Aborted::new);
  }

  Optional<TarnException> objection(Sql sql) {
    StoredRules now = new StoredRules(sql);
    Rules after = new Rules(now, edits);
    boolean holds =
        isCurrent(edits, now)
            && edits.roles().entrySet().stream()
                .allMatch(edit -> roleHolds(edit.getKey(), edit.getValue(), now, after))
            && edits.acls().values().stream().allMatch(edit -> aclHolds(edit, after))
            && newTokens()
                .allMatch(
                    token ->
                        after
                            .role(token.user())
                            .filter(user -> user.is(Role.Attribute.LOGIN))
                            .isPresent());
    return holds ? Optional.empty() : Optional.of(lostRace());
  }

  static void requireCurrent(RuleEdits edits, StoredRules now) {
    if (!isCurrent(edits, now)) {
      throw lostRace();
    }
  }

  private static boolean isCurrent(RuleEdits edits, StoredRules now) {
    List<Acl> acls =
        edits.acls().values().stream().flatMap(edit -> edit.before().stream()).toList();
    now.fetch(acls.stream().map(Acl::on));
    return acls.stream()
            .allMatch(before -> now.acl(before.on()).filter(before::hasRulesOf).isPresent())
        && edits.pages().entrySet().stream()
            .allMatch(edit -> now.page(edit.getKey()).equals(edit.getValue().before()))
        && edits.tokens().values().stream()
            .filter(edit -> edit.after().isPresent())
            .flatMap(edit -> edit.before().stream())
            .allMatch(
                before -> new TokenRows(now.sql()).withId(before.id()).equals(Optional.of(before)))
        && edits.roles().values().stream()
            .flatMap(edit -> edit.before().stream())
            .allMatch(before -> now.role(before.id()).equals(Optional.of(before)));
  }

  private static TarnException lostRace() {
    return new TarnException(
            ErrorCode.SERIALIZATION_FAILURE,
            "could not serialize access due to a concurrent change of users or privileges")
        .withHint("Run the transaction again.");
  }

  private boolean roleHolds(RoleId id, RuleEdits.Edit<Role> edit, StoredRules now, Rules after) {
    if (edit.after().isEmpty()) {
      return after.involving(id).isEmpty() && after.membersOf(id).isEmpty();
    }
    Role role = edit.after().get();
    return now.role(role.name()).map(holder -> edits.roles().containsKey(holder.id())).orElse(true)
        && role.memberships().keySet().stream()
            .allMatch(
                group -> after.role(group).isPresent() && !after.groupsOf(group).contains(id));
  }

  private static boolean aclHolds(RuleEdits.Edit<Acl> edit, Rules after) {
    Set<RoleId> known = edit.before().map(Acl::involved).orElse(Set.of());
    return edit.after().orElseThrow().involved().stream()
        .allMatch(role -> known.contains(role) || after.role(role).isPresent());
  }

  private Stream<StoredToken> newTokens() {
    return edits.tokens().values().stream().flatMap(edit -> edit.after().stream());
  }

  @Override
  public void write(Sql sql, CommitId commit) {
    write(sql);
  }

  void write(Sql sql) {
    RoleRows roles = new RoleRows(sql);
    TokenRows tokens = new TokenRows(sql);
    // All go before any comes back, since two may have swapped their names.
    edits.roles().keySet().forEach(roles::delete);
    for (RuleEdits.Edit<Role> edit : edits.roles().values()) {
      edit.after().ifPresent(roles::insert);
      edit.before().ifPresent(before -> endTokens(before, edit.after(), tokens));
    }
    edits
        .acls()
        .values()
        .forEach(edit -> new AclRows(sql).write(edit.before(), edit.after().orElseThrow()));
    edits.tokens().values().forEach(edit -> write(edit, tokens));
    edits.pages().forEach((page, edit) -> page.write(sql, edit));
    edits
        .roles()
        .forEach(
            (id, edit) -> {
              if (edit.after().isEmpty()) {
                RoleValues.forget(sql, id);
                ShareGrants.forget(sql, id);
              }
            });
    if (!edits.pages().isEmpty()
        || Stream.<Map<?, ? extends RuleEdits.Edit<?>>>of(
                edits.roles(), edits.acls(), edits.tokens())
            .anyMatch(some -> some.values().stream().anyMatch(edit -> edit.before().isPresent()))) {
      StoredRules.outdate(sql);
    }
  }

  private static void write(RuleEdits.Edit<StoredToken> edit, TokenRows tokens) {
    if (edit.before().isEmpty()) {
      edit.after().ifPresent(tokens::insert);
    } else if (edit.after().isEmpty()) {
      tokens.deleteFamily(edit.before().get().family());
    } else {
      tokens.shortenFamily(edit.after().get().family(), edit.after().get().expiresAt());
    }
  }

  private static void endTokens(Role before, Optional<Role> after, TokenRows tokens) {
    Optional<Role> user = after.filter(role -> role.is(Role.Attribute.LOGIN));
    if (user.isEmpty()) {
      tokens.deleteOf(before.id(), StoredToken.Origin.STATEMENT);
    }
    if (user.filter(role -> role.passwordVerifier().equals(before.passwordVerifier())).isEmpty()) {
      tokens.deleteOf(before.id(), StoredToken.Origin.PASSWORD);
    }
  }
}
