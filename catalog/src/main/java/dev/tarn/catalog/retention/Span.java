package dev.tarn.catalog.retention;

import dev.tarn.catalog.BranchId;
import dev.tarn.catalog.Entry;

/**
 * An entry, and the commits of its branch that show it.
 *
 * @param until the commit of the branch's next entry for the object, or {@link #OPEN}
 */
public record Span(BranchId branch, long from, long until, Entry entry) {
  public static final long OPEN = Long.MAX_VALUE;

  Span endingAt(long commit) {
    return new Span(branch, from, commit, entry);
  }
}
