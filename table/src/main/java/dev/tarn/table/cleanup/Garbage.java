package dev.tarn.table.cleanup;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.retention.Condemned;
import java.util.Optional;

/**
 * A file that nothing keeps.
 *
 * @param object the table or view whose expired versions named it, if any did
 */
public record Garbage(String location, long bytes, Reason reason, Optional<Entry> object) {
  /** Why a file goes. */
  public enum Reason {
    /** Only versions that have expired reach it. */
    EXPIRED,
    /** No commit names it, and it is older than the grace period. */
    ORPHANED,
    /** An earlier run condemned it, and did not get to delete it. */
    CONDEMNED
  }

  Condemned.File file() {
    return new Condemned.File(new Place(location).id(), location, bytes);
  }
}
