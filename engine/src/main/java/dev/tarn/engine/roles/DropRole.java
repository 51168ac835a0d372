package dev.tarn.engine.roles;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Namespace;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Ref;
import dev.tarn.catalog.access.Acl;
import dev.tarn.catalog.access.OutsideUsers;
import dev.tarn.catalog.access.Role;
import dev.tarn.catalog.access.RoleId;
import dev.tarn.catalog.access.Rules;
import dev.tarn.catalog.access.Securable;
import dev.tarn.catalog.access.StoredToken;
import dev.tarn.catalog.pipeline.Pipeline;
import dev.tarn.catalog.sources.SourceCatalog;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.Lake;
import dev.tarn.engine.Notice;
import dev.tarn.engine.Result;
import dev.tarn.engine.command.Command;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.govern.RoleTies;
import dev.tarn.engine.grants.Delegation;
import dev.tarn.engine.sources.RemoteNames;
import dev.tarn.table.Transaction;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * DROP ROLE. What a branch still holds stands in the way. What only the past holds passes to the
 * founder, so that it can still be read and brought back.
 */
record DropRole(boolean ifExists, List<RoleName> names) implements Command {
  private static final int MOST_NAMED = 10;

  static DropRole parse(TokenCursor cursor) {
    cursor.expect("drop");
    cursor.next();
    return new DropRole(cursor.accept("if", "exists"), RoleName.parseList(cursor));
  }

  @Override
  public Result execute(Context context) {
    context.requireReadWrite("DROP ROLE");
    context.rights().requireSuperuser("drop roles");
    for (RoleName name : names) {
      if (ifExists && name.find(context).isEmpty()) {
        context.notice(Notice.of("role \"" + name.text() + "\" does not exist, skipping"));
      } else {
        drop(context, name.require(context));
      }
    }
    return Result.done("DROP ROLE");
  }

  private static void drop(Context context, Role role) {
    if (context.isActingAs(role)) {
      throw new TarnException(ErrorCode.OBJECT_IN_USE, "the session's own user cannot be dropped");
    } else if (role.id().equals(RoleId.FOUNDER)) {
      throw new TarnException(
          ErrorCode.DEPENDENT_OBJECTS,
          "cannot drop role \"%s\" because it is required by the lake",
          role.name());
    }
    List<Acl> involved = context.rules().involving(role.id());
    requireNothingPresent(context, role, involved);
    RoleTies.requireNoPolicy(context, role);
    Delegation delegation = new Delegation(context.rules());
    Rules rules =
        context
            .rules()
            .with(involved.stream().map(acl -> bequeathed(delegation, acl, role.id())).toList());
    for (Role member : rules.membersOf(role.id())) {
      rules = rules.with(member.withMembership(role.id(), Optional.empty()));
    }
    for (StoredToken token : rules.tokens(Optional.of(role.id()))) {
      rules = rules.without(token);
    }
    rules = OutsideUsers.set(RoleTies.without(rules, role.id()), role.id(), Optional.empty());
    context.change(rules.without(role));
  }

  private static Acl bequeathed(Delegation delegation, Acl acl, RoleId gone) {
    if (!acl.owner().equals(gone)) {
      return delegation.revoke(
          acl, grant -> grant.grantee().equals(gone) || grant.grantor().equals(gone), false, true);
    }
    Acl passed = acl.ownedBy(RoleId.FOUNDER);
    // Were the view ever to return to main, it would lend a superuser's rights to its readers.
    return acl.on().kind() == Securable.Kind.VIEW
        ? passed.without(grant -> !grant.grantee().equals(RoleId.FOUNDER))
        : passed;
  }

  private static void requireNothingPresent(Context context, Role role, List<Acl> involved) {
    List<Ref> refs = involved.isEmpty() ? List.of() : context.lake().catalog().refs().all();
    Map<String, Function<ObjectId, Optional<Entry>>> branches = new LinkedHashMap<>();
    refs.stream()
        .filter(ref -> !ref.isTag())
        .forEach(branch -> branches.put(branch.name(), objectsOf(context, branch)));
    List<String> ties =
        involved.stream()
            .flatMap(
                acl ->
                    RoleTies.pipeline(context.rules(), acl.on())
                        .map(Pipeline::title)
                        .or(() -> describe(context, acl.on(), refs, branches))
                        .map(
                            what ->
                                (acl.owner().equals(role.id()) ? "owner of " : "privileges for ")
                                    + what)
                        .stream())
            .limit(MOST_NAMED)
            .toList();
    if (!ties.isEmpty()) {
      throw new TarnException(
              ErrorCode.DEPENDENT_OBJECTS,
              "role \"%s\" cannot be dropped because some objects depend on it",
              role.name())
          .withDetail("%s", String.join("\n", ties))
          .withHint(
              "REASSIGN OWNED BY passes on what it owns, and DROP OWNED BY then revokes the rest.");
    }
  }

  /** The objects at a branch's head, as this transaction will leave them. */
  private static Function<ObjectId, Optional<Entry>> objectsOf(Context context, Ref branch) {
    Namespace head = context.lake().catalog().at(branch.commit());
    Transaction transaction = context.transaction();
    Namespace own = transaction.namespace();
    boolean inUse = branch.branch().equals(transaction.ref().branch());
    return id ->
        inUse && !own.entry(id).equals(transaction.snapshot().entry(id))
            ? own.live(id)
            : head.live(id);
  }

  /** Absent if it is gone from every branch. */
  private static Optional<String> describe(
      Context context,
      Securable on,
      List<Ref> refs,
      Map<String, Function<ObjectId, Optional<Entry>>> branches) {
    Stream<String> names =
        switch (on.kind()) {
          case DATABASE -> Stream.of(Lake.DATABASE);
          case LOCATION, COMPUTE -> Stream.of(on.identity());
          case CATALOG ->
              context.rules().all(SourceCatalog.BOOK).values().stream()
                  .filter(catalog -> catalog.securable().equals(on))
                  .map(SourceCatalog::name);
          case PIPELINE -> Stream.empty();
          case BRANCH, TAG ->
              refs.stream().filter(ref -> Securable.of(ref).equals(on)).map(Ref::name);
          case SCHEMA, TABLE, VIEW ->
              branches.entrySet().stream()
                  .flatMap(
                      branch ->
                          on
                              .object()
                              .flatMap(branch.getValue())
                              .map(
                                  entry ->
                                      entry.isRemote()
                                          ? new RemoteNames(context).sqlNameOf(entry)
                                          : entry.name() + " on branch " + branch.getKey())
                              .stream());
        };
    return names.findFirst().map(name -> on.kind().noun() + " " + name);
  }
}
