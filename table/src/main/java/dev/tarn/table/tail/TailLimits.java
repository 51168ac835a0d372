package dev.tarn.table.tail;

import dev.tarn.catalog.TailRef;
import java.time.Duration;

/** How much a table's tail holds before it is due for a flush. With no rows, the table has none. */
public record TailLimits(long rows, long bytes, Duration age) {
  /** Whether a change of this size may go into a tail. */
  public boolean admit(long changedRows, long changedBytes) {
    return rows > 0 && changedRows <= rows && changedBytes <= bytes;
  }

  /** How many times over a tail has reached the nearer of the limits on its size. */
  public double fill(TailRef tail) {
    return Math.max((double) tail.rows() / Math.max(rows, 1), (double) tail.bytes() / bytes);
  }
}
