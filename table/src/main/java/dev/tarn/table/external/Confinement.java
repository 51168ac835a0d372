package dev.tarn.table.external;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.table.storage.Storage;

/**
 * The paths that a caller may name. Tarn reads what a commit names with its own credentials, so a
 * path outside the table's folder would let a writer read another table through this one.
 */
record Confinement(Storage storage, String folder, boolean superuser) {
  boolean holds(String location) {
    return storage.contains(folder, location);
  }

  void check(String what, String location) {
    if (!superuser && !holds(location)) {
      throw outside(what, location);
    }
  }

  /** Checks a new place for the whole table or view. */
  void checkFolder(String location) {
    if (!superuser && !location.equals(folder) && !holds(location)) {
      throw outside("location", location);
    } else if (storage.canonical(location).equals(storage.rootLocation())
        || storage.contains(location, storage.rootLocation())) {
      throw new TarnException(
          ErrorCode.INVALID_PARAMETER_VALUE,
          "the location %s holds the whole warehouse, so it cannot be one table's or view's",
          location);
    }
  }

  private TarnException outside(String what, String location) {
    return new TarnException(
            ErrorCode.INSUFFICIENT_PRIVILEGE,
            "permission denied: the %s %s lies outside %s",
            what,
            location,
            folder)
        .withHint("Only a superuser may name such a path.");
  }
}
