package dev.tarn.catalog;

import java.util.ArrayList;
import java.util.List;

/**
 * The branches whose entries a commit sees: its own, and then each ancestor as of the fork.
 *
 * @param segments nearest first
 */
record Lineage(List<Segment> segments) {
  /**
   * Stands for a branch's head, whichever commit that is. Only the lock's holder may read there.
   */
  static final long HEAD = Long.MAX_VALUE;

  /** A branch's commits up to and including {@code last}. */
  record Segment(BranchId branch, long last) {}

  Segment own() {
    return segments.get(0);
  }

  /** The same branch, up to another of its commits. */
  Lineage upTo(long last) {
    List<Segment> changed = new ArrayList<>(segments);
    changed.set(0, new Segment(own().branch(), last));
    return new Lineage(changed);
  }
}
