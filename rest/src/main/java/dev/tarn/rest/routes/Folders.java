package dev.tarn.rest.routes;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.access.Rights;
import dev.tarn.table.storage.Storage;
import org.jspecify.annotations.Nullable;

/** Where a new table or view goes. */
record Folders(Storage storage) {
  String fresh() {
    return storage.newFolder();
  }

  /**
   * Tarn names the folders at the top of the warehouse itself. A request for one of those, which
   * Trino makes of every table's name, says only that any will do.
   */
  String choose(@Nullable String requested, Rights rights) {
    if (requested == null || requested.isEmpty() || isAtTop(requested)) {
      return fresh();
    } else if (!rights.isSuperuser()) {
      throw refused(requested);
    }
    return requested;
  }

  boolean isAtTop(String location) {
    String root = storage.rootLocation();
    return storage.contains(root, location)
        && storage.canonical(location).indexOf('/', root.length() + 1) < 0;
  }

  static TarnException refused(String location) {
    return new TarnException(
            ErrorCode.INSUFFICIENT_PRIVILEGE,
            "permission denied: only a superuser may choose the location %s",
            location)
        .withHint("Leave the location out, and Tarn chooses one.");
  }
}
