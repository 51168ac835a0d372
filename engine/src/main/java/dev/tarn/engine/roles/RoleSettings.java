package dev.tarn.engine.roles;

import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.command.Command;

/** {@code ALTER ROLE … SET} and {@code RESET} of settings. */
final class RoleSettings {
  private RoleSettings() {}

  /** The cursor stands after the role's name. */
  static Command parse(RoleName name, TokenCursor cursor) {
    throw cursor.unsupported("a setting for a role");
  }
}
