package dev.tarn.engine.grants;

import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.access.Acl;
import dev.tarn.catalog.access.ColumnKey;
import dev.tarn.catalog.access.Grant;
import dev.tarn.catalog.access.Privilege;
import dev.tarn.catalog.access.RoleId;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Token;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.Notice;
import dev.tarn.engine.Result;
import dev.tarn.engine.access.RelationColumns;
import dev.tarn.engine.command.Command;
import dev.tarn.engine.command.Commands;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.ddl.Dependents;
import dev.tarn.engine.roles.Membership;
import dev.tarn.engine.roles.RoleName;
import dev.tarn.engine.sharing.ShareCommands;
import dev.tarn.table.schema.RemoteShape;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** GRANT and REVOKE of privileges. */
public final class GrantOrRevoke implements Command {
  private final boolean grants;
  private final PrivilegeList listed;
  private final Targets targets;
  private final List<RoleName> grantees;
  private final boolean grantOption;
  private final Optional<RoleName> grantedBy;
  private final boolean cascade;

  private GrantOrRevoke(boolean grants, TokenCursor cursor) {
    this.grants = grants;
    boolean onlyOption = !grants && cursor.accept("grant", "option", "for");
    listed = PrivilegeList.parse(cursor);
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
    if (ShareCommands.isGrantOfOne(cursor)) {
      return ShareCommands.parseGrant(cursor, grants);
    }
    for (int i = 0; cursor.peek(i).kind() != Token.Kind.END; i++) {
      if (cursor.peek(i).is("on")) {
        return new GrantOrRevoke(grants, cursor);
      }
    }
    return grants ? Membership.parseGrant(cursor) : Membership.parseRevoke(cursor);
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
    Set<Privilege> onWhole = listed.onWhole(targets.kind(), grants);
    Map<String, Set<Privilege>> onColumns = listed.onColumns(targets.kind());
    List<Acl> changed = new ArrayList<>();
    for (Protected target : found) {
      Edit edit = new Edit(context, target, roles);
      edit.onWhole(onWhole);
      edit.onNamedColumns(onColumns);
      changed.add(edit.result());
    }
    Stream<Protected> past =
        grants ? Stream.empty() : targets.droppedWithGrantsTo(context, roles, found);
    for (Protected gone : past.distinct().filter(Predicate.not(found::contains)).toList()) {
      // What its columns were called may have expired, so none of them keeps the privilege.
      Edit edit = new Edit(context, gone, roles);
      edit.onWhole(onWhole);
      onColumns.values().forEach(edit::revokeFromEveryColumn);
      changed.add(edit.result());
    }
    context.change(context.rules().with(changed));
    return Result.done(tag);
  }

  /** The statement's work on one object. */
  private final class Edit {
    private final Context context;
    private final Protected target;
    private final Set<RoleId> roles;
    private final Delegation delegation;
    private final Acl before;
    private Acl acl;
    private boolean wholeChanged;

    Edit(Context context, Protected target, Set<RoleId> roles) {
      this.context = context;
      this.target = target;
      this.roles = roles;
      this.delegation = new Delegation(context.rules());
      this.before = context.rules().acl(target.on());
      this.acl = before;
    }

    /** Grants on columns alone leave those on the whole the defaults. */
    Acl result() {
      return wholeChanged ? acl : before.withColumnGrantsOf(acl);
    }

    void onWhole(Set<Privilege> wanted) {
      if (wanted.isEmpty()) {
        return;
      }
      Delegation.Grantor grantor = grantor(wanted, Optional.empty());
      if (grantor.privileges().isEmpty() && !context.rights().hasAnything(target.on())) {
        throw target.denied();
      }
      warnOfShortfall(grantor, wanted, "\"" + target.name() + "\"");
      if (!grants) {
        revokeFromEveryColumn(wanted);
      }
      apply(grantor);
      wholeChanged = !grantor.privileges().isEmpty();
    }

    /** This reaches dropped columns too, whose past their grantees can still read. */
    void revokeFromEveryColumn(Set<Privilege> wanted) {
      Set<Privilege> possible =
          wanted.stream().filter(Privilege.ON_COLUMNS::contains).collect(toSet());
      before
          .grants()
          .filter(grant -> !grant.isOnWhole() && roles.contains(grant.grantee()))
          .map(Grant::column)
          .distinct()
          .forEach(column -> apply(grantor(possible, column)));
    }

    void onNamedColumns(Map<String, Set<Privilege>> wanted) {
      if (wanted.isEmpty()) {
        return;
      } else if (!context.rights().mayKnow(target.on())) {
        throw target.denied();
      }
      Entry relation = target.entry(context).orElseThrow();
      List<RelationColumns.Keyed> columns = RelationColumns.in(context).of(relation);
      wanted.forEach(
          (name, privileges) -> {
            List<RelationColumns.Keyed> former = grants ? List.of() : everNamed(relation, name);
            (former.isEmpty() ? List.of(named(columns, name)) : former)
                .forEach(column -> onColumn(relation, column, privileges));
          });
    }

    /** A source can take a column away, and bring it back. */
    private List<RelationColumns.Keyed> everNamed(Entry relation, String name) {
      return relation.isRemote()
          ? RemoteShape.everNamed(relation.version(), name).stream()
              .map(id -> new RelationColumns.Keyed(new ColumnKey.Field(id), name))
              .toList()
          : List.of();
    }

    private RelationColumns.Keyed named(List<RelationColumns.Keyed> columns, String name) {
      return columns.stream()
          .filter(column -> column.name().equals(name))
          .findAny()
          .orElseThrow(() -> RelationColumns.missing(name, target.name()));
    }

    private void onColumn(Entry relation, RelationColumns.Keyed column, Set<Privilege> wanted) {
      Delegation.Grantor grantor = grantor(wanted, Optional.of(column.key()));
      String mention = "column \"%s\" of relation \"%s\"".formatted(column.name(), target.name());
      if (grantor.privileges().isEmpty()
          && !context.rights().onColumnsOf(relation).hasAnything(column.key())) {
        throw new TarnException(
            ErrorCode.INSUFFICIENT_PRIVILEGE, "permission denied for %s", mention);
      }
      warnOfShortfall(grantor, wanted, mention);
      apply(grantor);
    }

    private Delegation.Grantor grantor(Set<Privilege> wanted, Optional<ColumnKey> column) {
      return delegation.grantor(context.rights(), before, wanted, column);
    }

    private void apply(Delegation.Grantor grantor) {
      acl =
          grants
              ? delegation.grant(acl, grantor, roles, grantOption)
              : delegation.revoke(
                  acl,
                  grant ->
                      roles.contains(grant.grantee())
                          && grant.grantor().equals(grantor.role())
                          && grant.column().equals(grantor.column())
                          && grantor.privileges().contains(grant.privilege()),
                  grantOption,
                  cascade);
    }

    private void warnOfShortfall(Delegation.Grantor grantor, Set<Privilege> wanted, String what) {
      boolean none = grantor.privileges().isEmpty();
      if (none || (!listed.all() && !grantor.privileges().equals(wanted))) {
        context.notice(
            new Notice(
                Notice.Severity.WARNING,
                grants ? "01007" : "01006",
                "%s privileges %s for %s"
                    .formatted(
                        none ? "no" : "not all",
                        grants ? "were granted" : "could be revoked",
                        what)));
      }
    }
  }
}
