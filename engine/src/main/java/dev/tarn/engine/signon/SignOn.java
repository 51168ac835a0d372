package dev.tarn.engine.signon;

import java.util.Optional;

/**
 * The identity providers that a server trusts.
 *
 * @param users the names that they may vouch for
 */
public record SignOn(UserNames users, Optional<Issuer> issuer, Optional<Directory> directory) {
  public static final SignOn NONE = new SignOn(UserNames.NONE, Optional.empty(), Optional.empty());

  /** A provider that signs tokens. */
  @FunctionalInterface
  public interface Issuer {
    /** Throws INVALID_AUTHORIZATION for a bad token, and CONNECTION_FAILURE if it cannot tell. */
    Assertion verify(String jwt);
  }

  /** A provider that checks passwords. */
  @FunctionalInterface
  public interface Directory {
    /** Absent for a wrong name or password. Throws CONNECTION_FAILURE if it cannot tell. */
    Optional<Assertion> bind(String name, String password);
  }
}
