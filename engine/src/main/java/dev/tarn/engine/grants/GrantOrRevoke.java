package dev.tarn.engine.grants;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.access.Acl;
import dev.tarn.catalog.access.Privilege;
import dev.tarn.catalog.access.RoleId;
import dev.tarn.catalog.access.Securable;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Token;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.Notice;
import dev.tarn.engine.Result;
import dev.tarn.engine.command.Command;
import dev.tarn.engine.command.Commands;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.ddl.Dependents;
import dev.tarn.engine.roles.Membership;
import dev.tarn.engine.roles.RoleName;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** GRANT and REVOKE of privileges. */
public final class GrantOrRevoke implements Command {
  private final boolean grants;
  private final Optional<Set<Privilege>> listed;
  private final Targets targets;
  private final List<RoleName> grantees;
  private final boolean grantOption;
  private final Optional<RoleName> grantedBy;
  private final boolean cascade;

  private GrantOrRevoke(boolean grants, TokenCursor cursor) {
    this.grants = grants;
    boolean onlyOption = !grants && cursor.accept("grant", "option", "for");
    listed = privileges(cursor);
    cursor.expect("on");
    targets = Targets.parse(cursor);
    cursor.expect(grants ? "to" : "from");
    grantees =
        cursor.list(
            () -> {
              cursor.optional("group");
              return RoleName.parse(cursor);
            });
    grantOption = grants ? cursor.accept("with", "grant", "option") : onlyOption;
    grantedBy =
        cursor.accept("granted", "by") ? Optional.of(RoleName.parse(cursor)) : Optional.empty();
    cascade = !grants && Dependents.parseCascade(cursor);
  }

  public static void register(Commands commands) {
    commands.register(GrantOrRevoke::parse, "grant", "revoke");
    commands.register(Owners::parseAlter, "alter branch", "alter tag", "alter database");
    commands.register(Owners::parseReassign, "reassign owned");
    commands.register(Owners::parseDrop, "drop owned");
    commands.register(GrantListing::parse, "show grants");
  }

  private static Command parse(TokenCursor cursor) {
    boolean grants = cursor.next().is("grant");
    for (int i = 0; cursor.peek(i).kind() != Token.Kind.END; i++) {
      if (cursor.peek(i).is("on")) {
        return new GrantOrRevoke(grants, cursor);
      }
    }
    return grants ? Membership.parseGrant(cursor) : Membership.parseRevoke(cursor);
  }

  /** Absent for ALL. */
  private static Optional<Set<Privilege>> privileges(TokenCursor cursor) {
    Optional<Set<Privilege>> listed =
        cursor.accept("all", "privileges") || cursor.accept("all")
            ? Optional.empty()
            : Optional.of(EnumSet.copyOf(cursor.list(() -> privilege(cursor))));
    if (cursor.sees("(")) {
      throw cursor
          .unsupported("a privilege on columns")
          .withHint("Grant SELECT on a view of those columns.");
    }
    return listed;
  }

  private static Privilege privilege(TokenCursor cursor) {
    int position = cursor.peek().start();
    String word = cursor.name();
    return Privilege.named(word)
        .orElseThrow(
            () ->
                new TarnException(
                        ErrorCode.SYNTAX_ERROR, "unrecognized privilege type \"%s\"", word)
                    .at(position));
  }

  @Override
  public Result execute(Context context) {
    String tag = grants ? "GRANT" : "REVOKE";
    context.requireReadWrite(tag);
    if (grantedBy
        .filter(name -> !name.require(context).id().equals(context.rights().role().id()))
        .isPresent()) {
      throw new TarnException(ErrorCode.NOT_SUPPORTED, "grantor must be current user");
    }
    // A dropped table can still be read in the past, so its grants must stay revocable.
    List<Protected> found = targets.find(context, !grants);
    Set<RoleId> roles = grantees.stream().map(name -> name.grantee(context)).collect(toSet());
    Set<Privilege> wanted = wanted();
    Stream<Protected> past =
        grants ? Stream.empty() : targets.droppedWithGrantsTo(context, roles, found);
    context.change(
        context
            .rules()
            .with(
                Stream.concat(found.stream(), past)
                    .distinct()
                    .map(target -> changed(context, target, wanted, roles))
                    .toList()));
    return Result.done(tag);
  }

  /** On a schema, GRANT ALL gives what it does in PostgreSQL, and REVOKE ALL leaves nothing. */
  private Set<Privilege> wanted() {
    Securable.Kind kind = targets.kind();
    Set<Privilege> wanted = listed.orElse(grants ? kind.all() : kind.grantable());
    for (Privilege privilege : wanted) {
      if (!kind.grantable().contains(privilege)) {
        throw new TarnException(
                ErrorCode.INVALID_GRANT, "invalid privilege type %s for %s", privilege, kind.noun())
            .withHint(
                "A %s has %s.",
                kind.noun(), kind.grantable().stream().map(Privilege::name).collect(joining(", ")));
      }
    }
    return wanted;
  }

  private Acl changed(Context context, Protected target, Set<Privilege> wanted, Set<RoleId> roles) {
    Delegation delegation = new Delegation(context.rules());
    Acl acl = context.rules().acl(target.on());
    Delegation.Grantor grantor = delegation.grantor(context.rights(), acl, wanted);
    if (grantor.privileges().isEmpty() && !context.rights().hasAnything(target.on())) {
      throw target.denied();
    } else if (grantor.privileges().isEmpty()
        || (listed.isPresent() && !grantor.privileges().equals(wanted))) {
      context.notice(
          new Notice(
              Notice.Severity.WARNING,
              grants ? "01007" : "01006",
              "%s privileges %s for \"%s\""
                  .formatted(
                      grantor.privileges().isEmpty() ? "no" : "not all",
                      grants ? "were granted" : "could be revoked",
                      target.name())));
    }
    Acl changed =
        grants
            ? delegation.grant(acl, grantor, roles, grantOption)
            : delegation.revoke(
                acl,
                grant ->
                    roles.contains(grant.grantee())
                        && grant.grantor().equals(grantor.role())
                        && grantor.privileges().contains(grant.privilege()),
                grantOption,
                cascade);
    return grantor.privileges().isEmpty() ? acl : changed;
  }
}
