package dev.tarn.engine.roles;

import dev.tarn.catalog.access.AccessStore;
import dev.tarn.catalog.access.Role;
import dev.tarn.catalog.access.RoleId;
import dev.tarn.catalog.access.Rules;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.value.ScramVerifier;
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
  public static boolean setFirst(AccessStore store, String password) {
    while (true) {
      Rules rules = store.current();
      Role founder = rules.role(RoleId.FOUNDER).orElseThrow();
      if (founder.passwordVerifier().isPresent()) {
        return false;
      }
      try {
        store.apply(
            rules.with(founder.withPasswordVerifier(Optional.of(verifierOf(password)))).edits());
        return true;
      } catch (TarnException failure) {
        if (failure.code() != ErrorCode.SERIALIZATION_FAILURE) {
          throw failure;
        }
      }
    }
  }

  /** For those who hold the lake's files, and so need no right to it. */
  public static void set(AccessStore store, String user, String password) {
    Rules rules = store.current();
    Role role =
        rules
            .role(user)
            .orElseThrow(
                () ->
                    new TarnException(
                        ErrorCode.UNDEFINED_OBJECT, "role \"%s\" does not exist", user));
    store.apply(rules.with(role.withPasswordVerifier(Optional.of(verifierOf(password)))).edits());
  }
}
