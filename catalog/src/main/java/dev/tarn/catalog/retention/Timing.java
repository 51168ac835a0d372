package dev.tarn.catalog.retention;

import java.time.Duration;

/**
 * How long clean-up waits for others. Its safety depends on none of this.
 *
 * @param grace how long a file may lie in a table's folder before a commit names it
 * @param lease how long a node that has gone silent keeps what its readers use
 * @param heartbeat whether a thread renews this node's lease. Without one, a reader that finds it
 *     overdue does, and no thread stores the audit log either.
 */
public record Timing(Duration grace, Duration lease, boolean heartbeat) {
  public static final Timing DEFAULT = new Timing(Duration.ofDays(3), Duration.ofMinutes(5), true);

  public Timing withGrace(Duration other) {
    return new Timing(other, lease, heartbeat);
  }

  public Timing withoutHeartbeat() {
    return new Timing(grace, lease, false);
  }

  Duration renewal() {
    return lease.dividedBy(20);
  }

  /** How long a node that seems to have lapsed gets to show that only a clock is wrong. */
  Duration doubt() {
    return lease.dividedBy(5);
  }
}
