package dev.tarn.engine.roles;

import dev.tarn.catalog.access.OutsideUsers;
import dev.tarn.catalog.access.Role;
import dev.tarn.catalog.access.RoleId;
import dev.tarn.catalog.access.Rules;
import dev.tarn.catalog.access.StoredToken;
import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.SqlType;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.Notice;
import dev.tarn.engine.Result;
import dev.tarn.engine.access.NewToken;
import dev.tarn.engine.command.Command;
import dev.tarn.engine.context.Context;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** CREATE TOKEN and DROP TOKEN. A user has a say over their own, and a superuser over all. */
final class TokenCommands {
  private static final String USUAL_LIFE = "90 days";
  private static final List<Column> COLUMNS = List.of(new Column("token", SqlType.Simple.TEXT));

  private TokenCommands() {}

  static Command create(TokenCursor cursor) {
    cursor.expect("create", "token");
    Optional<RoleName> user =
        cursor.accept("for") ? Optional.of(RoleName.parse(cursor)) : Optional.empty();
    Function<Context, Optional<Instant>> end = parseEnd(cursor);
    return Command.listing(
        "CREATE TOKEN",
        COLUMNS,
        context -> {
          context.requireReadWrite("CREATE TOKEN");
          Role role =
              user.map(name -> name.require(context)).orElseGet(() -> context.login().role());
          requireSay(context, role.id());
          if (OutsideUsers.of(context.rules(), role.id()).isPresent()) {
            context
                .rights()
                .requireSuperuser(
                    "make a token for a user of single sign-on, whose account it could outlast");
          }
          return List.of(List.of(issue(context, role, end.apply(context))));
        });
  }

  /** Reads what follows {@code ALTER RECIPIENT name ROTATE TOKEN}. */
  static Command rotate(RoleName name, TokenCursor cursor) {
    Function<Context, Optional<Instant>> end = parseEnd(cursor);
    Optional<String> grace =
        cursor.accept("grace") ? Optional.of(cursor.string()) : Optional.empty();
    return Command.listing(
        RecipientCommands.ALTER,
        COLUMNS,
        context -> {
          context.requireReadWrite(RecipientCommands.ALTER);
          Role recipient = RecipientCommands.require(context, name);
          Instant last =
              grace
                  .flatMap(interval -> Times.after(context, interval))
                  .orElse(context.statementStart());
          Rules rules = context.rules();
          for (StoredToken old : rules.tokens(Optional.of(recipient.id()))) {
            if (old.origin() == StoredToken.Origin.STATEMENT
                && old.id().equals(old.family())
                && old.expiresAt().isAfter(last)) {
              rules =
                  last.isAfter(context.statementStart())
                      ? rules.ending(old, last)
                      : rules.without(old);
            }
          }
          context.change(rules);
          return List.of(List.of(issue(context, recipient, end.apply(context))));
        });
  }

  private static Function<Context, Optional<Instant>> parseEnd(TokenCursor cursor) {
    if (cursor.accept("valid", "until")) {
      String time = cursor.string();
      return context -> Times.at(context, time);
    }
    String life = cursor.accept("valid", "for") ? cursor.string() : USUAL_LIFE;
    return context -> Times.after(context, life);
  }

  private static String issue(Context context, Role user, Optional<Instant> end) {
    if (!user.is(Role.Attribute.LOGIN)) {
      throw new TarnException(
              ErrorCode.WRONG_STATE, "role \"%s\" is not permitted to log in", user.name())
          .withHint("A token is for a user. Make one, and grant it the role.");
    }
    Instant expiry =
        end.filter(context.statementStart()::isBefore)
            .orElseThrow(
                () ->
                    new TarnException(
                        ErrorCode.INVALID_PARAMETER_VALUE,
                        "a token must expire, and at a time in the future"));
    NewToken token =
        NewToken.of(
            user.id(),
            StoredToken.Origin.STATEMENT,
            Optional.empty(),
            context.statementStart(),
            expiry);
    context.change(context.rules().with(token.stored()));
    return token.secret();
  }

  /** It takes the token itself too, which is all that one who finds a leaked token has. */
  static Command drop(TokenCursor cursor) {
    cursor.expect("drop", "token");
    boolean ifExists = cursor.accept("if", "exists");
    Optional<String> id = NewToken.idIn(cursor.string());
    return context -> {
      context.requireReadWrite("DROP TOKEN");
      Optional<StoredToken> token =
          id.flatMap(context.rules()::tokenWithId).filter(found -> hasSay(context, found.user()));
      if (token.isPresent()) {
        context.change(context.rules().without(token.get()));
      } else if (ifExists) {
        context.notice(Notice.of("the token does not exist, skipping"));
      } else {
        throw new TarnException(ErrorCode.UNDEFINED_OBJECT, "the token does not exist")
            .withHint("SHOW TOKENS lists their ids.");
      }
      return Result.done("DROP TOKEN");
    };
  }

  static Command dropAll(TokenCursor cursor) {
    cursor.expect("drop", "tokens", "for");
    RoleName name = RoleName.parse(cursor);
    return context -> {
      context.requireReadWrite("DROP TOKENS");
      RoleId user = name.require(context).id();
      requireSay(context, user);
      Rules rules = context.rules();
      for (StoredToken token : rules.tokens(Optional.of(user))) {
        rules = rules.without(token);
      }
      context.change(rules);
      return Result.done("DROP TOKENS");
    };
  }

  private static boolean hasSay(Context context, RoleId user) {
    return context.rights().isSuperuser() || context.login().role().id().equals(user);
  }

  private static void requireSay(Context context, RoleId user) {
    if (!hasSay(context, user)) {
      context.rights().requireSuperuser("make or drop another user's tokens");
    }
  }
}
