package dev.tarn.engine.roles;

import dev.tarn.catalog.access.Role;
import dev.tarn.catalog.access.RoleId;
import dev.tarn.catalog.access.Rules;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Token;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.Notice;
import dev.tarn.engine.Result;
import dev.tarn.engine.command.Command;
import dev.tarn.engine.command.Commands;
import dev.tarn.engine.context.Context;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;

/** CREATE and ALTER of users and roles. */
public final class RoleCommands {
  private RoleCommands() {}

  public static void register(Commands commands) {
    commands.register(
        new Secretly(RoleCommands::create), "create user", "create role", "create recipient");
    commands.register(new Secretly(RoleCommands::alter), "alter user", "alter role");
    commands.register(DropRole::parse, "drop user", "drop role");
    commands.register(TokenCommands::create, "create token");
    commands.register(new Secretly(TokenCommands::drop), "drop token");
    commands.register(new Secretly(TokenCommands::dropAll), "drop tokens");
  }

  private static Command create(TokenCursor cursor) {
    cursor.expect("create");
    Token kind = cursor.next();
    boolean recipient = kind.is("recipient");
    String tag = recipient ? "CREATE RECIPIENT" : "CREATE ROLE";
    boolean ifNotExists = cursor.accept("if", "not", "exists");
    RoleName name = RoleName.parse(cursor);
    cursor.optional("with");
    RoleOptions options = new RoleOptions();
    List<Membership> memberships = new ArrayList<>();
    while (!cursor.atEnd()) {
      if (!options.accept(cursor)) {
        memberships.add(Membership.parseOption(cursor, name));
      }
    }
    return context -> {
      context.requireReadWrite(tag);
      context.rights().requireSuperuser(recipient ? "create recipients" : "create roles");
      if (ifNotExists && name.find(context).isPresent()) {
        context.notice(Notice.of("role \"" + name.text() + "\" already exists, skipping"));
      } else {
        String free = name.requireFree(context);
        Role role =
            Role.of(new RoleId(context.lake().catalog().newObjectId().value()), free)
                .with(Role.Attribute.LOGIN, !kind.is("role"))
                .with(Role.Attribute.RECIPIENT, recipient);
        context.change(options.applyTo(context, role));
        memberships.forEach(membership -> membership.grant(context));
      }
      return Result.done(tag);
    };
  }

  private static Command alter(TokenCursor cursor) {
    cursor.expect("alter");
    cursor.next();
    return alter(RoleName.parse(cursor), cursor);
  }

  /** Reads what follows the role's name. */
  static Command alter(RoleName name, TokenCursor cursor) {
    if (((cursor.sees("set") || cursor.sees("reset")) && !cursor.peek(1).is("("))
        || cursor.sees("in", "database")) {
      return RoleSettings.parse(name, cursor);
    }
    BiFunction<Context, Role, Rules> change =
        cursor.accept("rename", "to") ? renaming(RoleName.parse(cursor)) : altering(cursor);
    return context -> {
      context.requireReadWrite("ALTER ROLE");
      Role role = name.require(context);
      Rules rules = change.apply(context, role);
      requireFounderIntact(rules.role(role.id()).orElseThrow());
      context.change(rules);
      return Result.done("ALTER ROLE");
    };
  }

  private static BiFunction<Context, Role, Rules> renaming(RoleName newName) {
    return (context, role) -> {
      if (context.isActingAs(role)) {
        throw new TarnException(
            ErrorCode.NOT_SUPPORTED, "the session's own user cannot be renamed");
      }
      context.rights().requireSuperuser("rename roles");
      return context.rules().with(role.named(newName.requireFree(context)));
    };
  }

  private static BiFunction<Context, Role, Rules> altering(TokenCursor cursor) {
    cursor.optional("with");
    RoleOptions options = new RoleOptions();
    while (!cursor.atEnd()) {
      if (!options.accept(cursor)) {
        throw cursor.unexpected();
      }
    }
    return (context, role) -> {
      // Not the role of SET ROLE, whose password would outlast the membership.
      if (!options.setsOnlyPassword() || !role.id().equals(context.login().role().id())) {
        context.rights().requireSuperuser("change a role, other than by setting your own password");
      }
      return options.applyTo(context, role);
    };
  }

  private static void requireFounderIntact(Role role) {
    if (role.id().equals(RoleId.FOUNDER)
        && !(role.name().equals(Role.FOUNDER)
            && role.is(Role.Attribute.SUPERUSER)
            && role.is(Role.Attribute.LOGIN))) {
      throw new TarnException(
              ErrorCode.NOT_SUPPORTED,
              "\"%s\" must stay a superuser of that name who can log in",
              Role.FOUNDER)
          .withDetail("It is how those who hold the lake's files get back in.")
          .withHint("VALID UNTIL '-infinity' stops its password and its tokens from working.");
    }
  }
}
