package dev.tarn.catalog.access;

import dev.tarn.catalog.BranchId;
import dev.tarn.catalog.BranchOptions;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Ref;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Roles, grants and tokens, no older than the moment when {@link AccessStore#current} gave them,
 * with one transaction's edits laid over them. An edit gives new rules and writes nothing.
 */
public final class Rules {
  private final StoredRules stored;
  private final RuleEdits edits;
  private final Optional<Blinkers> blinkers;

  Rules(StoredRules stored, RuleEdits edits) {
    this(stored, edits, Optional.empty());
  }

  private Rules(StoredRules stored, RuleEdits edits, Optional<Blinkers> blinkers) {
    this.stored = stored;
    this.edits = edits;
    this.blinkers = blinkers;
  }

  /**
   * The rules as a recipient knows them: no other role, no grant, and no book to leaf through. What
   * is {@linkplain #find found} by an id, such as a table's policies, is as it is.
   */
  public Rules seenBy(Role recipient) {
    return new Rules(stored, edits, Optional.of(new Blinkers(recipient)));
  }

  /** Undoes {@link #seenBy}. Nothing of these may be shown to the recipient. */
  public Rules whole() {
    return blinkers.isEmpty() ? this : new Rules(stored, edits);
  }

  /** It is equal for two sets of committed rules only if they are the same. */
  public Object version() {
    return stored.version();
  }

  public RuleEdits edits() {
    return edits;
  }

  /** The committed rules under these edits. */
  public Rules under(RuleEdits others) {
    return new Rules(stored, others, blinkers);
  }

  /**
   * Throws if another transaction has changed what the edits were made against. An edit stands for
   * a whole role or list of grants, so it would hide that change from its own session.
   *
   * @param earlier rules under which the edits are known to hold
   */
  public void requireEditsCurrent(Optional<Rules> earlier) {
    if (!edits.isEmpty() && earlier.filter(known -> known.stored.equals(stored)).isEmpty()) {
      RuleWriter.requireCurrent(edits, stored);
    }
  }

  /** The only branches and tags that can be closed to anyone. Some may have been dropped. */
  public Stream<Securable> refsWithExplicitGrants() {
    return overlaid(stored.explicitOnRefs().stream(), Acl::on, edits.acls())
        .map(Acl::on)
        .filter(on -> on.kind() == Securable.Kind.BRANCH || on.kind() == Securable.Kind.TAG);
  }

  /** It costs one query for each version of the rules, however many branches there are. */
  public Set<BranchId> protectedBranches() {
    if (edits.pages().isEmpty()) {
      return stored.protectedBranches();
    }
    Set<BranchId> branches = new HashSet<>(stored.protectedBranches());
    for (Page<?, ?> edited : edits.pages().keySet()) {
      edited
          .in(BranchOptions.BOOK)
          .map(Page::key)
          .ifPresent(
              branch -> {
                if (find(BranchOptions.BOOK, branch)
                    .filter(BranchOptions::isProtected)
                    .isPresent()) {
                  branches.add(branch);
                } else {
                  branches.remove(branch);
                }
              });
    }
    return branches;
  }

  /** The options with which a branch was read, unless this transaction has changed them. */
  public BranchOptions optionsOf(Ref ref) {
    return ref.branch()
        .filter(branch -> edits.pages().containsKey(new Page<>(BranchOptions.BOOK, branch)))
        .flatMap(branch -> find(BranchOptions.BOOK, branch))
        .orElse(ref.options());
  }

  public Optional<Role> role(RoleId id) {
    if (blinkers.isPresent()) {
      return blinkers.get().roles().filter(role -> role.id().equals(id)).findAny();
    }
    RuleEdits.Edit<Role> edit = edits.roles().get(id);
    return edit != null ? edit.after() : stored.role(id);
  }

  public Optional<Role> role(String name) {
    if (blinkers.isPresent()) {
      return blinkers.get().roles().filter(role -> role.name().equals(name)).findAny();
    }
    return edits
        .lastNamed(name)
        .flatMap(this::role)
        .filter(role -> role.name().equals(name))
        .or(() -> stored.role(name).filter(role -> !edits.roles().containsKey(role.id())));
  }

  public List<Role> roles() {
    return blinkers
        .map(Blinkers::roles)
        .orElseGet(
            () -> overlaid(new RoleRows(stored.sql()).all().stream(), Role::id, edits.roles()))
        .sorted(Comparator.comparing(Role::name))
        .toList();
  }

  /** The direct members of a role. */
  public List<Role> membersOf(RoleId group) {
    return overlaid(new RoleRows(stored.sql()).membersOf(group).stream(), Role::id, edits.roles())
        .filter(role -> role.memberships().containsKey(group))
        .toList();
  }

  /** The role and those of which it is a member, directly or not. */
  public Set<RoleId> groupsOf(RoleId member) {
    return reached(member, role -> true);
  }

  /** The role and those whose privileges it inherits, the nearest first. */
  public Set<RoleId> inheritedBy(RoleId member) {
    return reached(member, role -> role.is(Role.Attribute.INHERIT));
  }

  private Set<RoleId> reached(RoleId start, Predicate<Role> leadsOn) {
    Set<RoleId> found = new LinkedHashSet<>(List.of(start));
    for (Deque<RoleId> waiting = new ArrayDeque<>(found); !waiting.isEmpty(); ) {
      role(waiting.pop())
          .filter(leadsOn)
          .ifPresent(
              role ->
                  role.memberships().keySet().stream()
                      .sorted(Comparator.comparing(RoleId::value))
                      .filter(found::add)
                      .forEach(waiting::add));
    }
    return found;
  }

  /** What has no rules yet, as an object that is not committed, is the founder's. */
  public Acl acl(Securable on) {
    return blinkers
        .map(narrow -> narrow.acl(on))
        .or(() -> findAcl(on))
        .orElseGet(() -> Acl.initial(on, RoleId.FOUNDER, Optional.empty()));
  }

  /** Those whose grants cover it too: its schema, and the other catalog in which it lies. */
  public List<Securable> around(Securable on) {
    ObjectId parent = acl(on).schema().orElse(null);
    if (parent == null) {
      return List.of();
    } else if (on.kind() == Securable.Kind.SCHEMA) {
      return List.of(Securable.catalog(parent));
    }
    Securable schema = Securable.schema(parent);
    return parent.isRemote()
        ? Stream.concat(Stream.of(schema), around(schema).stream()).toList()
        : List.of(schema);
  }

  private Optional<Acl> findAcl(Securable on) {
    RuleEdits.Edit<Acl> edit = edits.acls().get(on);
    return edit != null ? edit.after() : stored.acl(on);
  }

  /** Reads the rules of many securables at once, which {@link #acl} would read one by one. */
  public void fetch(Stream<Securable> securables) {
    stored.fetch(securables);
  }

  /** The rules of all that the role owns, or has or gave a grant on, dropped or not. */
  public List<Acl> involving(RoleId role) {
    AclRows rows = new AclRows(stored.sql());
    return overlaid(rows.findAll(rows.involving(role)).stream(), Acl::on, edits.acls())
        .filter(acl -> acl.byGrantee().containsKey(role) || acl.involved().contains(role))
        .toList();
  }

  /** A committed token, which may have expired. */
  public Optional<StoredToken> tokenWithHash(String hash) {
    return stored.token(hash);
  }

  public Optional<StoredToken> tokenWithId(String id) {
    return overlaid(
            new TokenRows(stored.sql()).withId(id).stream(), StoredToken::id, edits.tokens())
        .filter(token -> token.id().equals(id))
        .findAny();
  }

  /** The tokens of one user, or else of all. Some may have expired. */
  public List<StoredToken> tokens(Optional<RoleId> user) {
    TokenRows rows = new TokenRows(stored.sql());
    return overlaid(
            user.map(rows::of).orElseGet(rows::all).stream(), StoredToken::id, edits.tokens())
        .filter(token -> user.map(token.user()::equals).orElse(true))
        .toList();
  }

  public <K, T> Optional<T> find(RuleBook<K, T> book, K key) {
    if (blinkers.isPresent() && book.isHiddenFromRecipients()) {
      return Optional.empty();
    }
    Page<K, T> page = new Page<>(book, key);
    RuleEdits.Edit<Object> edit = edits.pages().get(page);
    return edit != null ? page.typed(edit.after()) : stored.page(page);
  }

  /**
   * Whether {@link #find} has given a rule of a later version. Rules that hide something may then
   * have been seen half before and half after a change, with a gap that neither version has.
   */
  public boolean isOvertaken() {
    return stored.isOvertaken();
  }

  /** Reads the whole book, past the cache. */
  public <K, T> Map<K, T> all(RuleBook<K, T> book) {
    if (blinkers.isPresent()) {
      return Map.of();
    }
    Map<K, T> all = new HashMap<>(book.all(stored.sql()));
    edits
        .pages()
        .forEach(
            (edited, edit) ->
                edited
                    .in(book)
                    .ifPresent(
                        page ->
                            all.compute(
                                page.key(),
                                (unused, old) -> page.typed(edit.after()).orElse(null))));
    return all;
  }

  /** The rules in which the book has this rule under the key, or none. */
  public <K, T> Rules with(RuleBook<K, T> book, K key, Optional<T> rule) {
    return under(
        edits.page(
            new Page<>(book, key),
            new RuleEdits.Edit<>(
                find(book, key).map(Object.class::cast), rule.map(Object.class::cast))));
  }

  public Rules with(Role role) {
    return under(edits.role(role.id(), new RuleEdits.Edit<>(role(role.id()), Optional.of(role))));
  }

  /** By the commit, nothing may involve the role any more, and it may have no members. */
  public Rules without(Role role) {
    return under(edits.role(role.id(), new RuleEdits.Edit<>(role(role.id()), Optional.empty())));
  }

  public Rules with(Acl acl) {
    return with(List.of(acl));
  }

  public Rules with(Collection<Acl> acls) {
    RuleEdits all = edits;
    for (Acl acl : acls) {
      requireNoRecipient(acl);
      all = all.acl(acl.on(), new RuleEdits.Edit<>(findAcl(acl.on()), Optional.of(acl)));
    }
    return under(all);
  }

  private void requireNoRecipient(Acl acl) {
    Set<RoleId> known = acl(acl.on()).involved();
    acl.involved().stream()
        .filter(id -> !known.contains(id))
        .flatMap(id -> role(id).stream())
        .filter(role -> role.is(Role.Attribute.RECIPIENT))
        .findAny()
        .ifPresent(
            recipient -> {
              throw new TarnException(
                      ErrorCode.INVALID_GRANT,
                      "\"%s\" is a recipient, and so can have only shares",
                      recipient.name())
                  .withHint("Add the object to a share, and use GRANT SHARE.");
            });
  }

  public Rules with(StoredToken token) {
    return under(
        edits.token(token.id(), new RuleEdits.Edit<>(Optional.empty(), Optional.of(token))));
  }

  /** The token ends then, and so at the latest do those that were exchanged for it. */
  public Rules ending(StoredToken token, Instant end) {
    StoredToken shortened =
        new StoredToken(
            token.id(),
            token.hash(),
            token.user(),
            token.origin(),
            token.family(),
            token.createdAt(),
            end);
    return under(
        edits.token(token.id(), new RuleEdits.Edit<>(Optional.of(token), Optional.of(shortened))));
  }

  /** The commit ends the token's whole family. */
  public Rules without(StoredToken token) {
    return under(
        edits.token(token.id(), new RuleEdits.Edit<>(Optional.of(token), Optional.empty())));
  }

  private static <K, T> Stream<T> overlaid(
      Stream<T> committed, Function<T, K> key, Map<K, RuleEdits.Edit<T>> edits) {
    return Stream.concat(
        committed.filter(value -> !edits.containsKey(key.apply(value))),
        edits.values().stream().flatMap(edit -> edit.after().stream()));
  }
}
