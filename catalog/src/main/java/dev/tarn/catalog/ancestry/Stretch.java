package dev.tarn.catalog.ancestry;

import dev.tarn.catalog.BranchId;

/** The commits of a branch after one id, up to and including another. */
public record Stretch(BranchId branch, long after, long last) {
  public static Stretch of(Point point) {
    return new Stretch(point.branch(), point.commit() - 1, point.commit());
  }

  public boolean holds(Point point) {
    return branch.equals(point.branch()) && after < point.commit() && point.commit() <= last;
  }
}
