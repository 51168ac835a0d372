package dev.tarn.cli;

import dev.tarn.engine.Lake;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Optional;

/** The superuser's first password. It has no flag, since every user can read a command line. */
final class AdminPassword {
  static final String VARIABLE = "TARN_ADMIN_PASSWORD";

  private static final int RANDOM_BYTES = 12;

  private AdminPassword() {}

  /** Gives the superuser a password if they have none. Returns it if it had to be made up. */
  static Optional<String> ensure(Lake lake) {

    String chosen = System.getenv().getOrDefault(VARIABLE, "");
    String password = chosen.isEmpty() ? generate() : chosen;
    return lake.setFirstPassword(password) && chosen.isEmpty()
        ? Optional.of(password)
        : Optional.empty();
  }

  private static String generate() {
    byte[] bytes = new byte[RANDOM_BYTES];
    new SecureRandom().nextBytes(bytes);
    return HexFormat.of().formatHex(bytes);
  }
}
