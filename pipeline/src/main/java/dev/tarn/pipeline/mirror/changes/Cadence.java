package dev.tarn.pipeline.mirror.changes;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;

/** Decides when a batch ends: about once each lag, and less often while a backlog is worked off. */
public final class Cadence {
  private final long lag;
  private final Clock clock;
  private long lastCut;
  private long readingSince = System.nanoTime();
  private Instant readingSinceTime;

  public Cadence(Duration lag, Clock clock) {
    this.lag = lag.toNanos();
    this.clock = clock;
    this.lastCut = readingSince - this.lag;
    this.readingSinceTime = clock.instant();
  }

  /** Whether a batch may end, if the source has nothing more for now. */
  boolean isDue() {
    return System.nanoTime() - lastCut >= lag;
  }

  /**
   * Whether a batch ends with a transaction of this time. The source's clock only hastens that, so
   * it need not be right.
   */
  boolean endsWith(Instant committed) {
    return isDue()
        && (!committed.isBefore(readingSinceTime)
            || System.nanoTime() - readingSince >= Math.max(lag, 2 * (readingSince - lastCut)));
  }

  void cut() {
    lastCut = System.nanoTime();
  }

  /** Tells that the last batch has been applied. */
  public void resume() {
    readingSince = System.nanoTime();
    readingSinceTime = clock.instant();
  }
}
