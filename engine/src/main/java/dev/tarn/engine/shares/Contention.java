package dev.tarn.engine.shares;

import dev.tarn.catalog.access.RoleId;
import dev.tarn.common.Cancellation;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.duck.DuckSession;
import java.time.Duration;
import java.util.Collections;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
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
  private final Queue<Long> turns = new ConcurrentLinkedQueue<>();

  /** The users whose latest statement ran out for good, and who may well send it again. */
  private final Set<RoleId> suspects = ConcurrentHashMap.newKeySet();

  /** Runs work, and perhaps again if after its failure it is still {@code repeatable}. */
  public <T> T run(
      RoleId user, Supplier<T> work, BooleanSupplier repeatable, Cancellation cancellation) {
    try {
      T result =
          suspects.contains(user)
              ? apart(work, cancellation)
              : withSecondChance(work, repeatable, cancellation);
      suspects.remove(user);
      return result;
    } catch (TarnException failure) {
      if (failure.code() == ErrorCode.OUT_OF_MEMORY) {
        suspects.add(user);
      }
      throw failure;
    }
  }

  private <T> T withSecondChance(
      Supplier<T> work, BooleanSupplier repeatable, Cancellation cancellation) {
    long run = runs.incrementAndGet();
    boolean joined = !running.isEmpty();
    try {
      return as(run, work);
    } catch (TarnException failure) {
      boolean inCompany = joined || runs.get() != run || !running.isEmpty();
      if (!DuckSession.mayHaveRunShort(failure) || !inCompany || !repeatable.getAsBoolean()) {
        throw failure;
      }
    }
    Set<Long> company = Set.copyOf(running);
    await(() -> Collections.disjoint(company, running), cancellation);
    return apart(work, cancellation);
  }

  /** In the order of arrival, so that a loop of greedy statements cannot keep getting in first. */
  private <T> T apart(Supplier<T> work, Cancellation cancellation) {
    Long run = runs.incrementAndGet();
    turns.add(run);
    try {
      await(() -> run.equals(turns.peek()), cancellation);
      return as(run, work);
    } finally {
      turns.remove(run);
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

  private static void await(BooleanSupplier condition, Cancellation cancellation) {
    long start = System.nanoTime();
    while (!condition.getAsBoolean()) {
      cancellation.check();
      if (System.nanoTime() - start > PATIENCE.toNanos()) {
        return;
      }
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(POLL_MILLIS));
    }
  }
}
