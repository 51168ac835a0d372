package dev.tarn.catalog.access;

import java.util.Optional;

/**
 * One privilege that one role has from another. If it is grantable, the grantee may pass it on.
 *
 * @param column absent for a grant on the whole object
 */
public record Grant(
    RoleId grantee,
    Privilege privilege,
    RoleId grantor,
    boolean grantable,
    Optional<ColumnKey> column) {
  public Grant(RoleId grantee, Privilege privilege, RoleId grantor, boolean grantable) {
    this(grantee, privilege, grantor, grantable, Optional.empty());
  }

  public Grant withGrantable(boolean nowGrantable) {
    return new Grant(grantee, privilege, grantor, nowGrantable, column);
  }

  public boolean isOnWhole() {
    return column.isEmpty();
  }

  /** Whether it holds for a column, or if that is absent, for the whole object. */
  public boolean covers(Optional<ColumnKey> part) {
    return isOnWhole() || column.equals(part);
  }
}
