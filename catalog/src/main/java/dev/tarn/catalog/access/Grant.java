package dev.tarn.catalog.access;

/** One privilege that one role has from another. If it is grantable, the grantee may pass it on. */
public record Grant(RoleId grantee, Privilege privilege, RoleId grantor, boolean grantable) {
  public Grant withGrantable(boolean nowGrantable) {
    return new Grant(grantee, privilege, grantor, nowGrantable);
  }
}
