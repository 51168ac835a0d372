package dev.tarn.engine.roles;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.access.Role;
import dev.tarn.catalog.access.RoleId;
import dev.tarn.catalog.access.Rules;
import dev.tarn.catalog.audit.Actor;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.value.ScramVerifier;
import dev.tarn.engine.Client;
import dev.tarn.engine.access.Door;
import java.util.Optional;
import java.util.regex.Pattern;

/** Turns a password into what is stored of it. */
public final class Passwords {
  private static final Pattern MD5 = Pattern.compile("md5[0-9a-f]{32}");

  private Passwords() {}

  /** psql's {@code \password} sends a verifier in the password's place. */
  static String verifierOf(String password) {
    if (MD5.matcher(password).matches()) {
      throw new TarnException(ErrorCode.NOT_SUPPORTED, "an MD5 hash cannot be a password")
          .withHint("Give the password itself, or its SCRAM-SHA-256 verifier.");
    }
    return ScramVerifier.isOne(password) ? password : ScramVerifier.of(password);
  }

  /**
   * Sets the founder's password unless there is one. Of nodes that start at once, one gets true.
   */
  public static boolean setFirst(Catalog catalog, String password) {
    while (true) {
      Rules rules = catalog.access().current();
      Role founder = rules.role(RoleId.FOUNDER).orElseThrow();
      if (founder.passwordVerifier().isPresent()) {
        return false;
      }
      try {
        store(catalog, rules, founder, password);
        return true;
      } catch (TarnException failure) {
        if (failure.code() != ErrorCode.SERIALIZATION_FAILURE) {
          throw failure;
        }
      }
    }
  }

  /** For those who hold the lake's files, and so need no right to it. */
  public static void set(Catalog catalog, String user, String password) {
    Rules rules = catalog.access().current();
    Role role =
        rules
            .role(user)
            .orElseThrow(
                () ->
                    new TarnException(
                        ErrorCode.UNDEFINED_OBJECT, "role \"%s\" does not exist", user));
    store(catalog, rules, role, password);
  }

  private static void store(Catalog catalog, Rules rules, Role role, String password) {
    Rules changed = rules.with(role.withPasswordVerifier(Optional.of(verifierOf(password))));
    Actor holder =
        Actor.stranger(
            Optional.empty(),
            Optional.empty(),
            Door.LOCAL.name(),
            Optional.of(Client.localAccount()));
    catalog.audit().change(changed.edits(), holder, "set the password");
  }
}
