package dev.tarn.table.upkeep;

import dev.tarn.common.Cancellation;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/**
 * What a node's background compaction may take.
 *
 * @param cores how many processors' time, which may be a fraction
 * @param window when heavy work may begin
 */
public record Budget(double cores, Window window) {
  public static final int DEFAULT_PERCENT = 25;

  /** Outside the window, a job reads at most this much. So small files do not pile up by day. */
  static final long LIGHT_BYTES = 16L << 20;

  /** A percentage of this machine's processors. */
  public static Budget of(int percent, Window window) {
    return new Budget(Runtime.getRuntime().availableProcessors() * percent / 100.0, window);
  }

  public int threads() {
    return (int) Math.ceil(cores);
  }

  /** Each job needs a pacer of its own. */
  Runnable newPacer(Cancellation cancellation) {
    return new Pacer(cores / threads(), System::nanoTime, nanos -> rest(nanos, cancellation));
  }

  private static void rest(long nanos, Cancellation cancellation) {
    long end = System.nanoTime() + nanos;
    for (long left = nanos; left > 0; left = end - System.nanoTime()) {
      cancellation.check();
      LockSupport.parkNanos(Math.min(left, Duration.ofMillis(50).toNanos()));
    }
  }
}
