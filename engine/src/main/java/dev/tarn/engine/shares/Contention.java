package dev.tarn.engine.shares;

import dev.tarn.common.Cancellation;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.time.Duration;
import java.util.Collections;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * Keeps a statement that exhausts the engine's memory from taking others with it. The engine fails
 * whichever asks next, so one that fails in company is run once more: after that company, and not
 * beside another second run. Only a statement that is itself too large fails again.
 */
public final class Contention {
  /** How long a second run waits for statements that may have nothing to do with the shortage. */
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  private static final long POLL_MILLIS = 10;

  private final Set<Long> running = ConcurrentHashMap.newKeySet();
  private final AtomicLong runs = new AtomicLong();
  private final Semaphore secondRun = new Semaphore(1);

  /** Runs work, and perhaps again if after its failure it is still {@code repeatable}. */
  public <T> T run(Supplier<T> work, BooleanSupplier repeatable, Cancellation cancellation) {
    long run = runs.incrementAndGet();
    boolean joined = !running.isEmpty();
    try {
      return as(run, work);
    } catch (TarnException failure) {
      boolean inCompany = joined || runs.get() != run || !running.isEmpty();
      if (failure.code() != ErrorCode.OUT_OF_MEMORY || !inCompany || !repeatable.getAsBoolean()) {
        throw failure;
      }
    }
    Set<Long> company = Set.copyOf(running);
    await(() -> Collections.disjoint(company, running), cancellation);
    boolean onlyOne = await(secondRun::tryAcquire, cancellation);
    try {
      return as(runs.incrementAndGet(), work);
    } finally {
      if (onlyOne) {
        secondRun.release();
      }
    }
  }

  private <T> T as(long run, Supplier<T> work) {
    running.add(run);
    try {
      return work.get();
    } finally {
      running.remove(run);
    }
  }

  /** Returns false if patience ran out first. */
  private static boolean await(BooleanSupplier condition, Cancellation cancellation) {
    long start = System.nanoTime();
    while (!condition.getAsBoolean()) {
      cancellation.check();
      if (System.nanoTime() - start > PATIENCE.toNanos()) {
        return false;
      }
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(POLL_MILLIS));
    }
    return true;
  }
}
