package dev.tarn.catalog.audit;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The thread that stores the backlog, and between times removes what has expired. */
final class Scribe {
  private static final Logger LOG = LoggerFactory.getLogger(Scribe.class);

  /** How long records gather, to share a transaction. */
  private static final Duration GATHERING = Duration.ofMillis(250);

  /** A command that ends sooner has no time to spare for pruning. */
  private static final Duration FIRST_PRUNING = Duration.ofSeconds(2);

  private static final Duration PRUNING = Duration.ofMinutes(10);

  private final Backlog backlog;
  private final BooleanSupplier pruneSome;
  private final Thread thread = new Thread(this::run, "tarn-audit");
  private final AtomicBoolean started = new AtomicBoolean();
  private volatile boolean stopped;
  private long nextPruning = System.nanoTime() + FIRST_PRUNING.toNanos();
  private boolean failing;

  Scribe(Backlog backlog, BooleanSupplier pruneSome) {
    this.backlog = backlog;
    this.pruneSome = pruneSome;
    thread.setDaemon(true);
  }

  void start() {
    if (!started.get() && started.compareAndSet(false, true)) {
      thread.start();
    }
  }

  private void run() {
    for (rest(); !stopped; rest()) {
      try {
        backlog.store();
        prune();
        failing = false;
      } catch (RuntimeException | OutOfMemoryError failure) {
        if (!failing && !stopped) {
          LOG.warn("The audit log cannot be written for now: {}", failure.getMessage());
        }
        failing = true;
      }
    }
  }

  private void rest() {
    LockSupport.parkNanos(GATHERING.toNanos());
  }

  /** Half of the time at most, so that both new records and commits get their turns. */
  private void prune() {
    long start = System.nanoTime();
    while (System.nanoTime() - nextPruning > 0
        && System.nanoTime() - start < GATHERING.toNanos()
        && !stopped) {
      if (!pruneSome.getAsBoolean()) {
        nextPruning = System.nanoTime() + PRUNING.toNanos();
      }
    }
  }

  void stop() {
    stopped = true;
    LockSupport.unpark(thread);
  }
}
