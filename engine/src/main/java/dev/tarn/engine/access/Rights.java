package dev.tarn.engine.access;

import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.Commit;
import dev.tarn.catalog.DirectChange;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Ref;
import dev.tarn.catalog.access.Acl;
import dev.tarn.catalog.access.Grant;
import dev.tarn.catalog.access.Privilege;
import dev.tarn.catalog.access.Role;
import dev.tarn.catalog.access.RoleId;
import dev.tarn.catalog.access.RoleValues;
import dev.tarn.catalog.access.Rules;
import dev.tarn.catalog.access.Securable;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.Lake;
import dev.tarn.table.TemporaryObjects;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What one user may do, as of one moment. Each {@code require} throws 42501. The objects may be of
 * any branch or commit, since rules bind to their ids.
 */
public final class Rights {
  private final Catalog catalog;
  private final Rules rules;
  private final Role role;
  private final Set<RoleId> inherited;
  private final List<RoleId> grantees;
  private final Optional<RelationColumns> columns;

  private Rights(Catalog catalog, Rules rules, Role role, Optional<RelationColumns> columns) {
    this.columns = columns;
    this.catalog = catalog;
    this.role = role;
    this.inherited = rules.whole().inheritedBy(role.id());
    this.rules = isRecipient() ? rules.seenBy(role) : rules;
    this.grantees = Stream.concat(inherited.stream(), Stream.of(RoleId.PUBLIC)).toList();
  }

  /** The rights of a user who has proved who they are. Throws unless they may be in the lake. */
  public static Rights admit(Catalog catalog, Rules rules, Role user) {
    if (!user.is(Role.Attribute.LOGIN)) {
      throw new TarnException(
          ErrorCode.INVALID_AUTHORIZATION, "role \"%s\" is not permitted to log in", user.name());
    }
    return ofOwner(catalog, rules, user);
  }

  /** The rights with which a role's pipelines run. It may be a group, which cannot log in. */
  public static Rights ofOwner(Catalog catalog, Rules rules, Role owner) {
    Rights rights = new Rights(catalog, rules, owner, Optional.empty());
    rights.requireOnDatabase(Privilege.CONNECT);
    return rights;
  }

  public static Rights admit(Catalog catalog, String user) {
    Rules rules = catalog.access().current();
    return admit(
        catalog,
        rules,
        rules
            .role(user)
            .orElseThrow(
                () ->
                    new TarnException(
                        ErrorCode.INVALID_AUTHORIZATION, "role \"%s\" does not exist", user)));
  }

  /** The rights of the role that a user has chosen with SET ROLE, if they are still its member. */
  public Rights actingAs(String name) {
    Role other =
        rules
            .role(name)
            .orElseThrow(
                () ->
                    new TarnException(
                        ErrorCode.INVALID_PARAMETER_VALUE, "role \"%s\" does not exist", name));
    if (!isMemberOf(other.id())) {
      throw new TarnException(
              ErrorCode.INSUFFICIENT_PRIVILEGE, "permission denied to set role \"%s\"", name)
          .withHint("RESET ROLE returns to your own.");
    }
    return as(other);
  }

  /** Another role's rights, at the same moment. */
  public Rights as(Role other) {
    return new Rights(catalog, rules, other, columns);
  }

  /** The same rights for a session, whose statements can name columns. */
  public Rights seeing(RelationColumns shapes) {
    return new Rights(catalog, rules, role, Optional.of(shapes));
  }

  /** What the user may do with the columns of a table or view. */
  public ColumnRights onColumnsOf(Entry relation) {
    return new ColumnRights(this, relation, columns);
  }

  /** The rights of an object's owner, which a view lends. */
  public Rights asOwnerOf(Entry object) {
    Rules whole = rules.whole();
    return new Rights(
        catalog,
        whole,
        whole.role(whole.acl(Securable.of(object)).owner()).orElseGet(Rights::everyone),
        columns);
  }

  /** PUBLIC, as a role that has nothing of its own. */
  public static Role everyone() {
    return Role.of(RoleId.PUBLIC, "public");
  }

  public Rules rules() {
    return rules;
  }

  public Role role() {
    return role;
  }

  public String user() {
    return role.name();
  }

  /** The role's own property, or else the value on which the roles that it inherits from agree. */
  public Optional<String> property(String name) {
    Function<RoleId, Optional<String>> of =
        id -> Optional.ofNullable(RoleValues.PROPERTIES.of(rules, id).get(name));
    return of.apply(role.id())
        .or(
            () -> {
              Set<String> values =
                  inherited.stream().flatMap(id -> of.apply(id).stream()).collect(toSet());
              return values.stream().filter(unused -> values.size() == 1).findAny();
            });
  }

  /** The role, those whose privileges it inherits, and PUBLIC. */
  public List<RoleId> grantees() {
    return grantees;
  }

  public boolean isSuperuser() {
    return role.is(Role.Attribute.SUPERUSER);
  }

  /** A recipient holds nothing, whatever PUBLIC or its roles do. It reads only through shares. */
  public boolean isRecipient() {
    return role.is(Role.Attribute.RECIPIENT);
  }

  /** Whether the user has a role's privileges without SET ROLE. */
  public boolean inherits(RoleId other) {
    return isSuperuser() || (isRecipient() ? other.equals(role.id()) : inherited.contains(other));
  }

  /** Whether the user may SET ROLE to it, and give it objects. */
  public boolean isMemberOf(RoleId other) {
    return isSuperuser() || rules.groupsOf(role.id()).contains(other);
  }

  /** Whether the user may add and remove its members. */
  public boolean administers(RoleId other) {
    return isSuperuser()
        || rules.groupsOf(role.id()).stream()
            .flatMap(id -> rules.role(id).stream())
            .flatMap(member -> Stream.ofNullable(member.memberships().get(other)))
            .anyMatch(Role.Membership::adminOption);
  }

  /** Whether a listing may show the schema, table or view. */
  public boolean mayKnow(Entry object) {
    return isExempt(object) || (reaches(object) && mayKnow(Securable.of(object)));
  }

  public boolean mayKnow(Securable on) {
    return mayKnowWhole(on) || rules.acl(on).givesAnywhere(grantees, any -> true);
  }

  /** As {@link #mayKnow(Securable)}, but not for the sake of some of its columns. */
  public boolean mayKnowWhole(Securable on) {
    return hasAnything(on)
        || around(on).anyMatch(outer -> owns(outer) || gives(outer, Privilege.ON_ROWS::contains));
  }

  /** An owner may know all grants on an object, and others those that they have or gave. */
  public Stream<Grant> knownGrants(Acl acl) {
    return owns(acl.on())
        ? acl.grants()
        : acl.grants()
            .filter(
                grant -> grantees.contains(grant.grantee()) || inherited.contains(grant.grantor()));
  }

  /** Those of the objects that {@link #mayKnow} admits, at a few queries for them all. */
  public List<Entry> known(List<Entry> objects) {
    if (isSuperuser()) {
      return objects;
    }
    rules.fetch(objects.stream().map(Securable::of));
    return objects.stream().filter(this::mayKnow).toList();
  }

  /** The branches and tags that a listing may show. */
  public List<Ref> knownRefs() {
    return refs().filter(ref -> isOpen(ref) && hasAnything(Securable.of(ref))).toList();
  }

  /** Whether the user may read a commit's message, which holds its author's SQL. */
  public boolean mayReadMessageOf(Commit commit) {
    return isSuperuser()
        || (commit.author().equals(role.name()) && commit.id().value() > role.namedAfter().value());
  }

  /** The message that a commit's author gave it, if the user may know of the commit. */
  public Optional<String> givenMessageOf(Commit commit) {
    return commit
        .givenMessage()
        .filter(unused -> holds(Privilege.USAGE, Securable.of(commit.branchId())));
  }

  /** What a listing shows of a commit: its given message, or else its SQL, as far as permitted. */
  public Optional<String> messageOf(Commit commit) {
    return givenMessageOf(commit)
        .or(() -> Optional.of(commit).filter(this::mayReadMessageOf).map(Commit::message));
  }

  /** On the whole object. For a table or view, this includes USAGE of its schema. */
  public boolean holds(Privilege privilege, Entry object) {
    return isExempt(object) || (reaches(object) && holds(privilege, Securable.of(object)));
  }

  /** On one column: a table's by its field id, or a view's by its place, counted from 1. */
  public boolean holds(Privilege privilege, Entry relation, int column) {
    return onColumnsOf(relation).holds(privilege, column);
  }

  /** On the relation, or on any of its columns. */
  public boolean holdsOnAnyColumn(Privilege privilege, Entry relation) {
    return onColumnsOf(relation).holdsOnAny(privilege);
  }

  /** WRITE counts only with USAGE, since a commit shows what it is made against. */
  public boolean holds(Privilege privilege, Ref ref) {
    return isOpen(ref)
        && holds(Privilege.USAGE, Securable.of(ref))
        && holds(privilege, Securable.of(ref));
  }

  /** Whether it has been granted, on the securable or around it, whatever else its use needs. */
  public boolean holds(Privilege privilege, Securable on) {
    if (isSuperuser()) {
      return true;
    } else if (on.kind() == Securable.Kind.SCHEMA && privilege == Privilege.USAGE) {
      // A grant on all of a schema's tables would be of no use without it.
      return gives(on, given -> given != Privilege.CREATE)
          || around(on).anyMatch(catalog -> gives(catalog, Privilege.ON_ROWS::contains));
    }
    return gives(on, privilege::equals)
        || around(on).anyMatch(outer -> gives(outer, privilege::equals));
  }

  /** Whether the user owns it, or has any grant on the whole of it. */
  public boolean hasAnything(Securable on) {
    return owns(on) || gives(on, any -> true);
  }

  public boolean mayGrant(Privilege privilege, Securable on) {
    return owns(on)
        || rules
            .acl(on)
            .gives(inherited, grant -> grant.privilege() == privilege && grant.grantable());
  }

  public boolean owns(Entry object) {
    return isExempt(object) || (reaches(object) && owns(Securable.of(object)));
  }

  public boolean owns(Securable on) {
    return isSuperuser() || inherits(rules.acl(on).owner());
  }

  /** As in PostgreSQL, the owner of a schema may drop what lies in it. */
  public boolean mayDrop(Entry object) {
    return owns(object) || (reaches(object) && around(Securable.of(object)).anyMatch(this::owns));
  }

  /** Whether names in the schema may be looked up. */
  public boolean mayUse(ObjectId schema) {
    return schema.equals(TemporaryObjects.SCHEMA)
        || schema.isRemote()
        || holds(Privilege.USAGE, Securable.schema(schema));
  }

  /** Whether the user may change the branch by other means than a merge. */
  public boolean mayWriteDirectly(Ref ref) {
    return holds(Privilege.WRITE, ref) && !isHeldToMerges(ref);
  }

  private boolean isOpen(Ref ref) {
    return !ref.isOfJob() || owns(Securable.of(ref));
  }

  private boolean isHeldToMerges(Ref ref) {
    return !owns(Securable.of(ref))
        && ref.branch().filter(rules.protectedBranches()::contains).isPresent();
  }

  /** Returns what the commit must carry, should the branch be protected before it lands. */
  public Optional<DirectChange> requireDirectWrite(Ref ref) {
    require(Privilege.WRITE, ref);
    if (isHeldToMerges(ref)) {
      throw new DirectChange(ref).refusal();
    }
    return owns(Securable.of(ref)) ? Optional.empty() : Optional.of(new DirectChange(ref));
  }

  /** Whether no branch is closed to the user's commits, or protected from them. */
  public boolean mayWriteEveryBranch() {
    return (isSuperuser()
            || rules.protectedBranches().stream().map(Securable::of).allMatch(this::owns))
        && holdsOnEveryRef(
            on ->
                on.kind() == Securable.Kind.TAG
                    || (holds(Privilege.USAGE, on) && holds(Privilege.WRITE, on)));
  }

  /** Whether no branch or tag is closed to the user's reading. */
  public boolean mayUseEveryBranch() {
    return holdsOnEveryRef(on -> holds(Privilege.USAGE, on));
  }

  /** Each load of a table asks this, so the refs are read only if one of them may be closed. */
  private boolean holdsOnEveryRef(Predicate<Securable> open) {
    return isSuperuser()
        || rules.refsWithExplicitGrants().allMatch(open)
        || refs().filter(ref -> !ref.isOfJob()).map(Securable::of).allMatch(open);
  }

  private Stream<Ref> refs() {
    List<Ref> refs = catalog.refs().all();
    if (!isSuperuser()) {
      rules.fetch(refs.stream().map(Securable::of));
    }
    return refs.stream();
  }

  public void require(Privilege privilege, Entry object) {
    if (!holds(privilege, object)) {
      throw denied(object.kind().noun(), object.name())
          .withDetail("This needs %s.", reaches(object) ? privilege : "USAGE on its schema");
    }
  }

  public void require(Privilege privilege, Ref ref) {
    if (!holds(privilege, ref)) {
      throw denied(Securable.of(ref).kind().noun(), ref.name())
          .withDetail("This needs %s.", holds(Privilege.USAGE, ref) ? privilege : Privilege.USAGE);
    }
  }

  public void requireOwner(Entry object) {
    if (!owns(object)) {
      throw notOwner(object.kind().noun(), object.name());
    }
  }

  public void requireOwner(Ref ref) {
    if (!owns(Securable.of(ref))) {
      throw notOwner(Securable.of(ref).kind().noun(), ref.name());
    }
  }

  public void requireDrop(Entry object) {
    if (!mayDrop(object)) {
      throw notOwner(object.kind().noun(), object.name());
    }
  }

  public void requireCreateSchema() {
    requireOnDatabase(Privilege.CREATE);
  }

  public void requireOnDatabase(Privilege privilege) {
    if (!holds(privilege, Securable.DATABASE)) {
      throw denied("database", Lake.DATABASE).withDetail("This needs %s.", privilege);
    }
  }

  /** {@code action} completes "must be superuser to". */
  public void requireSuperuser(String action) {
    if (!isSuperuser()) {
      throw new TarnException(ErrorCode.INSUFFICIENT_PRIVILEGE, "must be superuser to %s", action);
    }
  }

  public void requireMemberOf(Role other) {
    if (!isMemberOf(other.id())) {
      throw new TarnException(
          ErrorCode.INSUFFICIENT_PRIVILEGE, "must be member of role \"%s\"", other.name());
    }
  }

  public static TarnException denied(String noun, String name) {
    return new TarnException(
        ErrorCode.INSUFFICIENT_PRIVILEGE, "permission denied for %s %s", noun, name);
  }

  public static TarnException notOwner(String noun, String name) {
    return new TarnException(
        ErrorCode.INSUFFICIENT_PRIVILEGE, "must be owner of %s %s", noun, name);
  }

  /** A temporary object is its session's, and no other session can name it. */
  private boolean isExempt(Entry object) {
    return isSuperuser() || object.parent().equals(TemporaryObjects.SCHEMA);
  }

  /** Both schemas count, or a branch or the past would still show what was moved out of reach. */
  boolean reaches(Entry object) {
    return object.kind() == Entry.Kind.SCHEMA
        || (mayUse(object.parent())
            && rules.acl(Securable.of(object)).schema().map(this::mayUse).orElse(true));
  }

  private Stream<Securable> around(Securable on) {
    return rules.around(on).stream();
  }

  private boolean gives(Securable on, Predicate<Privilege> wanted) {
    return rules.acl(on).gives(grantees, grant -> wanted.test(grant.privilege()));
  }
}
