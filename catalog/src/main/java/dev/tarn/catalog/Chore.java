package dev.tarn.catalog;

import java.time.Instant;
import java.util.Locale;

/**
 * A table that upkeep has to look at, as its row was when it was read.
 *
 * @param commit the last that changed the table and asked for this
 * @param failures how many tries in a row have failed
 */
public record Chore(
    BranchId branch, ObjectId table, Lane lane, CommitId commit, Instant dueAt, int failures) {
  /** Each lane has a worker of its own, so that quick work never waits for slow work. */
  public enum Lane {
    FLUSH,
    COMPACTION
  }

  /** The lease under which a lane works on a table. */
  public static String leaseName(Lane lane, BranchId branch, ObjectId table) {
    return lane.name().toLowerCase(Locale.ROOT) + "/" + branch.value() + "/" + table.value();
  }

  public String leaseName() {
    return leaseName(lane, branch, table);
  }
}
