package dev.tarn.table.upkeep;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;

/**
 * Holds a job to a share of the time. It rests often and briefly, so that no query meets a long
 * burst. While one of the job's threads rests, the others wait for it at their next chunk.
 */
public final class Pacer implements Runnable {
  private static final long STRETCH_NANOS = Duration.ofMillis(5).toNanos();

  /** A longer stretch was a wait for storage, for which nothing is owed. */
  private static final long LONGEST_STRETCH_NANOS = Duration.ofMillis(250).toNanos();

  private final double share;
  private final long stretchNanos;
  private final LongSupplier nanoTime;
  private final LongConsumer sleep;
  private long workingSince;

  Pacer(double share, LongSupplier nanoTime, LongConsumer sleep) {
    this(share, STRETCH_NANOS, nanoTime, sleep);
  }

  /** For work beside commits, which would notice a wait for the processor of even a millisecond. */
  public static Pacer besideCommits() {
    return new Pacer(
        0.4, Duration.ofMillis(1).toNanos() / 5, System::nanoTime, LockSupport::parkNanos);
  }

  private Pacer(double share, long stretchNanos, LongSupplier nanoTime, LongConsumer sleep) {
    this.stretchNanos = stretchNanos;
    this.share = share;
    this.nanoTime = nanoTime;
    this.sleep = sleep;
    this.workingSince = nanoTime.getAsLong();
  }

  @Override
  public synchronized void run() {
    long worked = nanoTime.getAsLong() - workingSince;
    if (worked >= stretchNanos && share < 1) {
      sleep.accept(Math.round(Math.min(worked, LONGEST_STRETCH_NANOS) * (1 - share) / share));
      workingSince = nanoTime.getAsLong();
    }
  }
}
