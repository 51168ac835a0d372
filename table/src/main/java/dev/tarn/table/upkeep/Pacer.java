package dev.tarn.table.upkeep;

import java.time.Duration;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;

/**
 * Holds a job to a share of the time. It rests often and briefly, so that no query meets a long
 * burst. While one of the job's threads rests, the others wait for it at their next chunk.
 */
final class Pacer implements Runnable {
  private static final long STRETCH_NANOS = Duration.ofMillis(5).toNanos();

  /** A longer stretch was a wait for storage, for which nothing is owed. */
  private static final long LONGEST_STRETCH_NANOS = Duration.ofMillis(250).toNanos();

  private final double share;
  private final LongSupplier nanoTime;
  private final LongConsumer sleep;
  private long workingSince;

  Pacer(double share, LongSupplier nanoTime, LongConsumer sleep) {
    this.share = share;
    this.nanoTime = nanoTime;
    this.sleep = sleep;
    this.workingSince = nanoTime.getAsLong();
  }

  @Override
  public synchronized void run() {
    long worked = nanoTime.getAsLong() - workingSince;
    if (worked >= STRETCH_NANOS && share < 1) {
      sleep.accept(Math.round(Math.min(worked, LONGEST_STRETCH_NANOS) * (1 - share) / share));
      workingSince = nanoTime.getAsLong();
    }
  }
}
