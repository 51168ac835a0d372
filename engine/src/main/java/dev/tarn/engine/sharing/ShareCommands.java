package dev.tarn.engine.sharing;

import dev.tarn.catalog.access.Role;
import dev.tarn.catalog.access.Rules;
import dev.tarn.catalog.sharing.Share;
import dev.tarn.catalog.sharing.ShareGrants;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.Notice;
import dev.tarn.engine.Result;
import dev.tarn.engine.command.Command;
import dev.tarn.engine.command.Commands;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Names;
import dev.tarn.engine.roles.RoleName;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/** The statements about shares, which are a superuser's. */
public final class ShareCommands {
  private ShareCommands() {}

  public static void register(Commands commands) {
    commands.register(ShareCommands::create, "create share");
    commands.register(ShareCommands::alter, "alter share");
    commands.register(ShareCommands::drop, "drop share");
  }

  private static Command command(String tag, Consumer<Context> work) {
    return context -> {
      context.requireReadWrite(tag);
      context.rights().requireSuperuser("manage shares");
      work.accept(context);
      return Result.done(tag);
    };
  }

  private static Command create(TokenCursor cursor) {
    cursor.expect("create", "share");
    boolean ifNotExists = cursor.accept("if", "not", "exists");
    String name = cursor.name();
    return command(
        "CREATE SHARE",
        context -> {
          if (ifNotExists && Share.named(context.rules(), name).isPresent()) {
            context.notice(Notice.of("share \"" + name + "\" already exists, skipping"));
          } else {
            Share share =
                new Share(
                    context.lake().catalog().newObjectId(),
                    requireFree(context, name),
                    context.statementStart(),
                    List.of());
            context.change(share.putIn(context.rules()));
          }
        });
  }

  private static String requireFree(Context context, String name) {
    if (context.system().isSchema(name) || name.startsWith("pg_")) {
      throw new TarnException(ErrorCode.RESERVED_NAME, "share name \"%s\" is reserved", name)
          .withDetail("A recipient sees a share as a schema of its name.");
    } else if (Share.named(context.rules(), name).isPresent()) {
      throw new TarnException(ErrorCode.DUPLICATE_OBJECT, "share \"%s\" already exists", name);
    }
    return Names.checkNew(name);
  }

  private static Share require(Context context, String name) {
    return Share.named(context.rules(), name)
        .orElseThrow(
            () ->
                new TarnException(ErrorCode.UNDEFINED_OBJECT, "share \"%s\" does not exist", name));
  }

  private static Command alter(TokenCursor cursor) {
    cursor.expect("alter", "share");
    String name = cursor.name();
    BiFunction<Context, Share, Share> change = change(cursor);
    return command(
        "ALTER SHARE",
        context -> {
          Share changed = change.apply(context, require(context, name));
          context.change(changed.putIn(context.rules()));
        });
  }

  private static BiFunction<Context, Share, Share> change(TokenCursor cursor) {
    if (cursor.accept("rename", "to")) {
      String newName = cursor.name();
      return (context, share) -> share.renamed(requireFree(context, newName));
    } else if (cursor.accept("drop") || cursor.accept("remove")) {
      return ItemClause.parseName(cursor)::removeFrom;
    } else if (cursor.accept("set")) {
      return ItemClause.parse(cursor)::replaceIn;
    } else if (cursor.accept("add")) {
      return ItemClause.parse(cursor)::addTo;
    }
    throw cursor.unexpected().withHint("The forms are ADD, SET, DROP and RENAME TO.");
  }

  private static Command drop(TokenCursor cursor) {
    cursor.expect("drop", "share");
    boolean ifExists = cursor.accept("if", "exists");
    List<String> names = cursor.list(cursor::name);
    return command(
        "DROP SHARE",
        context -> {
          for (String name : names) {
            if (ifExists && Share.named(context.rules(), name).isEmpty()) {
              context.notice(Notice.of("share \"" + name + "\" does not exist, skipping"));
            } else {
              context.change(require(context, name).removeFrom(context.rules()));
            }
          }
        });
  }

  /** For what follows GRANT or REVOKE. A role may be named {@code share} too. */
  public static boolean isGrantOfOne(TokenCursor cursor) {
    return cursor.sees("share")
        && cursor.peek(1).isName()
        && !cursor.peek(1).is("to")
        && !cursor.peek(1).is("from");
  }

  public static Command parseGrant(TokenCursor cursor, boolean grants) {
    cursor.expect("share");
    List<String> names = cursor.list(cursor::name);
    cursor.expect(grants ? "to" : "from");
    List<RoleName> grantees = RoleName.parseList(cursor);
    return command(
        grants ? "GRANT" : "REVOKE",
        context -> {
          for (String name : names) {
            Share share = require(context, name);
            grantees.forEach(grantee -> setGrant(context, share, grantee.require(context), grants));
          }
        });
  }

  private static void setGrant(Context context, Share share, Role role, boolean granted) {
    if (granted && role.is(Role.Attribute.LOGIN) && !role.is(Role.Attribute.RECIPIENT)) {
      throw new TarnException(ErrorCode.INVALID_GRANT, "\"%s\" is not a recipient", role.name())
          .withHint(
              "A share is for recipients, or for a role whose members they are. Users get GRANT SELECT and policies.");
    }
    Rules rules = ShareGrants.set(context.rules(), role.id(), share.id(), granted);
    if (!granted && Share.grantedTo(rules, role.id()).contains(share)) {
      context.notice(
          new Notice(
              Notice.Severity.WARNING,
              "01006",
              "\"%s\" still has share \"%s\" through a role of which it is a member"
                  .formatted(role.name(), share.name())));
    }
    context.change(rules);
  }
}
