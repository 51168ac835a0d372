package dev.tarn.catalog.access;

/** What stays the same when a user or role is renamed. It is also its oid. */
public record RoleId(long value) {
  /** Stands for every role, present and future. */
  public static final RoleId PUBLIC = new RoleId(0);

  /** The superuser that every lake has, under the oid that PostgreSQL gives its own. */
  public static final RoleId FOUNDER = new RoleId(10);
}
