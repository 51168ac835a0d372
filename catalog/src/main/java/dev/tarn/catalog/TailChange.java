package dev.tarn.catalog;

import java.util.Optional;

/**
 * What a commit does to a table's tail.
 *
 * @param flushes whether the tail that the change was made against is now in files
 */
public record TailChange(Optional<Addition> piece, boolean flushes, Tolerance tolerance) {
  public static final TailChange NONE = tolerating(Tolerance.NOTHING);

  /**
   * A new piece.
   *
   * @param rows how many rows it adds and removes; none if it only says where rows have moved
   */
  public record Addition(Bytes content, long rows, boolean removes) {}

  /** The pieces that may arrive between a change's making and its commit. They stay in the tail. */
  public enum Tolerance {
    NOTHING,
    APPENDS,
    ANYTHING
  }

  public static TailChange tolerating(Tolerance tolerance) {
    return new TailChange(Optional.empty(), false, tolerance);
  }

  /** Whether a change that was made against {@code before} applies to {@code now}. */
  boolean appliesTo(Entry before, Entry now) {
    return before.equals(now)
        || (tolerance != Tolerance.NOTHING
            && before.withTail(now.tail()).equals(now)
            && before.tail().after() == now.tail().after()
            && (tolerance == Tolerance.ANYTHING
                || before.tail().lastRemoval() == now.tail().lastRemoval()));
  }
}
