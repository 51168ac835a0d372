package dev.tarn.table.upkeep;

import dev.tarn.catalog.BranchId;
import dev.tarn.catalog.Chore;
import dev.tarn.catalog.Chores;
import dev.tarn.catalog.ObjectId;
import dev.tarn.common.TarnException;
import dev.tarn.duck.Duck;
import dev.tarn.table.Warehouse;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a node's {@link Upkeep} in the background. Each kind of work has a thread, and waits for no
 * other.
 */
public final class UpkeepService implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(UpkeepService.class);
  private static final Duration POLL = Duration.ofSeconds(1);
  private static final Duration EXPIRY_POLL = Duration.ofSeconds(5);
  private static final Duration BACKUP_POLL = Duration.ofSeconds(5);
  private static final Duration PAUSE_AFTER_OUTAGE = Duration.ofSeconds(10);
  private static final Duration STOP_PATIENCE = Duration.ofSeconds(30);

  private final Warehouse warehouse;
  private final Upkeep upkeep;
  private final Budget budget;
  private final IntFunction<Duck> engines;
  private final Set<Place> fullTails = ConcurrentHashMap.newKeySet();
  private final Loop flusher;
  private final Loop compactor;
  private final List<Loop> loops;
  private volatile @Nullable Duck duck;

  private record Place(BranchId branch, ObjectId table) {}

  /** A thread that repeats a step: at once while that finds work, else after a pause or a call. */
  private final class Loop {
    private final Semaphore calls = new Semaphore(0);
    private final Thread thread;

    Loop(String name, Duration pause, BooleanSupplier step) {
      thread = new Thread(() -> repeat(pause, step), "tarn-upkeep-" + name);
      thread.setDaemon(true);
    }

    private void repeat(Duration pause, BooleanSupplier step) {
      Duration wait = pause;
      while (await(wait)) {
        try {
          wait = step.getAsBoolean() ? Duration.ZERO : pause;
        } catch (RuntimeException | Error failure) {
          LOG.warn("Upkeep could not use the catalog: {}", TarnException.of(failure).getMessage());
          wait = PAUSE_AFTER_OUTAGE;
        }
      }
    }

    /** Returns whether to go on. */
    private boolean await(Duration wait) {
      try {
        boolean unused = calls.tryAcquire(wait.toNanos(), TimeUnit.NANOSECONDS);
        calls.drainPermits();
        return !upkeep.holdings().isStopped();
      } catch (InterruptedException interruption) {
        Thread.currentThread().interrupt();
        return false;
      }
    }
  }

  private UpkeepService(Warehouse warehouse, Budget budget, IntFunction<Duck> engines) {
    this.warehouse = warehouse;
    this.upkeep = new Upkeep(warehouse, NodeName.OWN, budget.window());
    this.budget = budget;
    this.engines = engines;
    flusher = new Loop("flush", POLL, this::flush);
    compactor = new Loop("compaction", POLL, this::compact);
    loops =
        List.of(
            flusher,
            compactor,
            new Loop("cleanup", Duration.ofMinutes(1), upkeep.sweeper()::sweep),
            new Loop("backup", BACKUP_POLL, this::backUp),
            new Loop("expiry", EXPIRY_POLL, this::expireBranches),
            new Loop("leases", Holdings.TERM.dividedBy(4), this::renew));
  }

  /**
   * Starts the threads.
   *
   * @param engines starts an instance with so many threads, once there is something to rewrite
   */
  public static UpkeepService start(Warehouse warehouse, Budget budget, IntFunction<Duck> engines) {
    UpkeepService service = new UpkeepService(warehouse, budget, engines);
    warehouse.onFullTail(service::noteFullTail);
    service.loops.forEach(loop -> loop.thread.start());
    return service;
  }

  private void noteFullTail(BranchId branch, ObjectId table) {
    if (fullTails.add(new Place(branch, table))) {
      flusher.calls.release();
    }
  }

  private boolean flush() {
    Chores chores = warehouse.catalog().chores();
    List<Place> full = List.copyOf(fullTails);
    try {
      boolean more =
          upkeep.flush(
              full.stream()
                  .flatMap(
                      place ->
                          chores.find(Chore.Lane.FLUSH, place.branch(), place.table()).stream())
                  .filter(chore -> chore.failures() == 0)
                  .toList());
      if (more) {
        compactor.calls.release();
      } else if (!full.isEmpty()) {
        // A tail that stays full, as after a failure, would otherwise cost a look for each commit.
        LockSupport.parkNanos(POLL.dividedBy(10).toNanos());
      }
      return more;
    } finally {
      full.forEach(fullTails::remove);
    }
  }

  private boolean compact() {
    return upkeep.compact(new Upkeep.Throttle(() -> Optional.of(ownDuck()), budget::newPacer));
  }

  /** A thread of the shared instance that rested would be missing from every query. */
  private Duck ownDuck() {
    Duck started = duck;
    if (started == null) {
      started = engines.apply(budget.threads());
      duck = started;
    }
    return started;
  }

  private boolean expireBranches() {
    upkeep.expireBranches();
    return false;
  }

  private boolean backUp() {
    upkeep.backUpIfDue();
    return false;
  }

  private boolean renew() {
    upkeep.holdings().renew();
    return false;
  }

  /** Cancels what is running. It stays due, for another node or the next start. */
  @Override
  public void close() {
    warehouse.onFullTail((branch, table) -> {});
    upkeep.holdings().stop();
    loops.forEach(loop -> loop.calls.release());
    long deadline = System.nanoTime() + STOP_PATIENCE.toNanos();
    try {
      for (Loop loop : loops) {
        TimeUnit.NANOSECONDS.timedJoin(loop.thread, deadline - System.nanoTime());
      }
    } catch (InterruptedException interruption) {
      Thread.currentThread().interrupt();
    }
    Duck started = duck;
    if (started != null && !compactor.thread.isAlive()) {
      started.close();
    }
  }
}
