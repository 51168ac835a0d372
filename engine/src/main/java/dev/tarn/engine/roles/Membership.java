package dev.tarn.engine.roles;

import dev.tarn.catalog.access.Role;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.Notice;
import dev.tarn.engine.Result;
import dev.tarn.engine.command.Command;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.signon.Confinement;
import dev.tarn.engine.signon.Gifts;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;

/** GRANT and REVOKE of roles. */
public record Membership(List<RoleName> groups, List<RoleName> members, boolean adminOption) {
  /** Reads what follows GRANT. */
  public static Command parseGrant(TokenCursor cursor) {
    List<RoleName> groups = RoleName.parseList(cursor);
    cursor.expect("to");
    Membership membership =
        new Membership(
            groups, RoleName.parseList(cursor), cursor.accept("with", "admin", "option"));
    return context -> {
      context.requireReadWrite("GRANT ROLE");
      membership.grant(context);
      return Result.done("GRANT ROLE");
    };
  }

  /** Reads what follows REVOKE. */
  public static Command parseRevoke(TokenCursor cursor) {
    boolean onlyOption = cursor.accept("admin", "option", "for");
    List<RoleName> groups = RoleName.parseList(cursor);
    cursor.expect("from");
    Membership membership = new Membership(groups, RoleName.parseList(cursor), onlyOption);
    // As in PostgreSQL 15, no membership depends on the one who granted it.
    cursor.optional(cursor.sees("cascade") ? "cascade" : "restrict");
    return context -> {
      context.requireReadWrite("REVOKE ROLE");
      membership.forEach(context, (group, member) -> membership.remove(context, group, member));
      return Result.done("REVOKE ROLE");
    };
  }

  /** Reads IN ROLE, ROLE or ADMIN in CREATE ROLE. */
  static Membership parseOption(TokenCursor cursor, RoleName created) {
    if (cursor.accept("in", "role") || cursor.accept("in", "group")) {
      return new Membership(RoleName.parseList(cursor), List.of(created), false);
    }
    boolean admin = cursor.accept("admin");
    if (!admin && !cursor.accept("role") && !cursor.accept("user")) {
      throw cursor.unexpected();
    }
    return new Membership(List.of(created), RoleName.parseList(cursor), admin);
  }

  void grant(Context context) {
    forEach(context, (group, member) -> add(context, group, member));
  }

  private void forEach(Context context, BiConsumer<Role, Role> action) {
    members.forEach(member -> member.require(context));
    for (RoleName name : groups) {
      Role group = name.require(context);
      if (group.is(Role.Attribute.SUPERUSER)) {
        context.rights().requireSuperuser("choose the members of a superuser");
      } else if (!context.rights().administers(group.id())) {
        throw new TarnException(
            ErrorCode.INSUFFICIENT_PRIVILEGE,
            "must have admin option on role \"%s\"",
            group.name());
      }
      members.forEach(member -> action.accept(group, member.require(context)));
    }
  }

  private void add(Context context, Role group, Role member) {
    Role.Membership present = member.memberships().get(group.id());
    if (group.is(Role.Attribute.RECIPIENT)) {
      throw new TarnException(
          ErrorCode.INVALID_GRANT,
          "\"%s\" is a recipient, and so can have no members",
          group.name());
    } else if (context.rules().groupsOf(group.id()).contains(member.id())) {
      throw new TarnException(
          ErrorCode.INVALID_GRANT,
          "role \"%s\" is a member of role \"%s\"",
          group.name(),
          member.name());
    } else if (present != null
        && (present.adminOption() || !adminOption)
        && !Gifts.includeRole(context.rules(), member.id(), group.id())) {
      context.notice(
          Notice.of(
              "role \""
                  + member.name()
                  + "\" is already a member of role \""
                  + group.name()
                  + "\""));
    } else {
      context.change(
          Gifts.withoutRole(context.rules(), member.id(), group.id())
              .with(
                  member.withMembership(
                      group.id(),
                      Optional.of(
                          new Role.Membership(context.rights().role().id(), adminOption)))));
      Confinement.requireKept(context.rules(), member.id());
    }
  }

  private void remove(Context context, Role group, Role member) {
    Role.Membership present = member.memberships().get(group.id());
    if (present == null) {
      context.notice(
          new Notice(
              Notice.Severity.WARNING,
              "01000",
              "role \"" + member.name() + "\" is not a member of role \"" + group.name() + "\""));
    } else {
      context.change(
          context
              .rules()
              .with(
                  member.withMembership(
                      group.id(),
                      adminOption
                          ? Optional.of(new Role.Membership(present.grantor(), false))
                          : Optional.empty())));
    }
  }
}
