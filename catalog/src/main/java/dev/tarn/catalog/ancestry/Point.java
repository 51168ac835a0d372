package dev.tarn.catalog.ancestry;

import dev.tarn.catalog.BranchId;
import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.CommitId;

/** A commit, and the branch that made it. */
public record Point(BranchId branch, long commit) {
  public static Point of(CatalogSnapshot snapshot) {
    return new Point(snapshot.branch(), snapshot.commit().value());
  }

  public CommitId id() {
    return new CommitId(commit);
  }
}
