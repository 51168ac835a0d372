package dev.tarn.engine.roles;

import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.command.Command;

/** {@code ALTER ROLE … SET} and {@code RESET} of settings. */
final class RoleSettings {
  private RoleSettings() {}

  /** The cursor stands after the role's name. */
  static Command parse(RoleName name, TokenCursor cursor) {
    TarnException refusal = cursor.unsupported("a setting for a role");
    cursor.rest();
    return context -> {
      throw refusal;
    };
  }
}
