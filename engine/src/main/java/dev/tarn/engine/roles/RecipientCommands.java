package dev.tarn.engine.roles;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.catalog.access.Role;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.Result;
import dev.tarn.engine.command.Command;
import dev.tarn.engine.command.Commands;
import dev.tarn.engine.context.Context;

/**
 * ALTER and DROP RECIPIENT. A recipient is a user, so each does what its namesake for roles does.
 */
public final class RecipientCommands {
  static final String ALTER = "ALTER RECIPIENT";
  private static final String DROP = "DROP RECIPIENT";

  private RecipientCommands() {}

  public static void register(Commands commands) {
    commands.register(new Secretly(RecipientCommands::alter), "alter recipient");
    commands.register(RecipientCommands::drop, "drop recipient");
  }

  private static Command alter(TokenCursor cursor) {
    cursor.expect("alter", "recipient");
    RoleName name = RoleName.parse(cursor);
    if (cursor.accept("rotate", "token")) {
      return TokenCommands.rotate(name, cursor);
    }
    Command change = RoleCommands.alter(name, cursor);
    return context -> {
      require(context, name);
      change.execute(context);
      return Result.done(ALTER);
    };
  }

  private static Command drop(TokenCursor cursor) {
    DropRole drop = DropRole.parse(cursor);
    return context -> {
      context.rights().requireSuperuser("drop recipients");
      drop.names().stream()
          .filter(name -> !drop.ifExists() || name.find(context).isPresent())
          .forEach(name -> require(context, name));
      drop.execute(context);
      return Result.done(DROP);
    };
  }

  /** The recipient, for a superuser. */
  @CanIgnoreReturnValue
  static Role require(Context context, RoleName name) {
    context.rights().requireSuperuser("change recipients");
    Role role =
        name.find(context)
            .orElseThrow(
                () ->
                    new TarnException(
                            ErrorCode.UNDEFINED_OBJECT,
                            "recipient \"%s\" does not exist",
                            name.text())
                        .at(name.token().start()));
    if (!role.is(Role.Attribute.RECIPIENT)) {
      throw new TarnException(ErrorCode.WRONG_OBJECT_TYPE, "\"%s\" is not a recipient", role.name())
          .withHint("It is a role of the lake's own.");
    }
    return role;
  }

  static void requireUnprivileged(Role role) {
    if (role.is(Role.Attribute.RECIPIENT) && role.is(Role.Attribute.SUPERUSER)) {
      throw new TarnException(
          ErrorCode.INVALID_GRANT,
          "\"%s\" is a recipient, and so cannot be a superuser",
          role.name());
    }
  }
}
