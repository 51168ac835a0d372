package dev.tarn.engine.access;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Ref;
import dev.tarn.catalog.access.Users;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;

/** What one user may do, as of one moment. Each {@code require} throws 42501. */
public final class Rights {
  private final String user;

  public Rights(String user) {
    if (!user.equals(Users.SUPERUSER)) {
      throw new TarnException(ErrorCode.INVALID_AUTHORIZATION, "role \"%s\" does not exist", user);
    }
    this.user = user;
  }

  public String user() {
    return user;
  }

  public boolean isSuperuser() {
    return user.equals(Users.SUPERUSER);
  }

  /** Whether a listing may show the schema, table or view. */
  public boolean mayKnow(Entry object) {
    return isSuperuser();
  }

  /** For a table or view, this includes USAGE of its schema. */
  public boolean holds(Privilege privilege, Entry object) {
    return isSuperuser();
  }

  public boolean holds(Privilege privilege, Ref ref) {
    return isSuperuser();
  }

  public boolean owns(Entry object) {
    return isSuperuser();
  }

  /** Whether no branch is closed to the user's commits. */
  public boolean mayWriteEveryBranch() {
    return isSuperuser();
  }

  public void require(Privilege privilege, Entry object) {
    check(holds(privilege, object));
  }

  public void require(Privilege privilege, Ref ref) {
    check(holds(privilege, ref));
  }

  public void requireOwner(Entry object) {
    check(owns(object));
  }

  public void requireCreateSchema() {
    check(isSuperuser());
  }

  private static void check(boolean allowed) {
    if (!allowed) {
      throw new TarnException(ErrorCode.INSUFFICIENT_PRIVILEGE, "permission denied");
    }
  }
}
