package dev.tarn.catalog.store;

import dev.tarn.common.TarnException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lends connections to work, and runs it again, for a bounded time, after faults that pass. */
public final class Connections implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Connections.class);
  private static final int READERS = 8;
  private static final long MAX_PAUSE_MILLIS = 200;

  private final Store store;
  private final Duration patience;
  private final Outage outage;
  private final Pool readers;

  // The lake has one write lock, so the writers of a process queue here rather than at the
  // database.
  private final Pool writer;

  private final AtomicLong losses = new AtomicLong();
  private volatile boolean reached;

  /** Work waits for a database that went away for as long as {@code patience}. */
  public Connections(Store store, Duration patience) {
    this.store = store;
    this.patience = patience;
    this.outage = new Outage(patience);
    this.readers = new Pool(store, READERS);
    this.writer = new Pool(store, 1);
  }

  public <T> T read(Function<Link, T> work) {
    return persist(readers, work);
  }

  public <T> T write(Function<Link, T> work) {
    return persist(writer, work);
  }

  /** Throws unless the query runs now. It does not wait for an outage to end. */
  public void probe(Step query) {
    Function<Link, Step> work =
        link -> {
          link.run(List.of(query));
          return query;
        };
    try {
      try {
        attempt(readers, work);
      } catch (StoreException perhapsAnOldConnection) {
        attempt(readers, work);
      }
    } catch (StoreException failure) {
      throw TarnException.of(failure);
    }
  }

  private <T> T persist(Pool pool, Function<Link, T> work) {
    long start = System.nanoTime();
    for (int tries = 1; ; tries++) {
      long tried = System.nanoTime();
      try {
        return attempt(pool, work);
      } catch (StoreException failure) {
        boolean again =
            switch (failure.kind()) {
              case FINAL -> false;
              case BUSY -> hasTime(start);
              // The first try may have met a connection that died long ago, so there is always a
              // second.
              case UNREACHABLE ->
                  reached
                      && ((outage.isWorthWaiting(tried, failure) && hasTime(start)) || tries == 1);
            };
        if (!again) {
          LOG.debug("The metadata database failed", failure);
          throw TarnException.of(failure);
        } else if (failure.kind() == Fault.Kind.BUSY && pool == writer) {
          evictStalledWriter();
        }
        long pause = ThreadLocalRandom.current().nextLong(Math.min(MAX_PAUSE_MILLIS, 10L * tries));
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(pause));
      }
    }
  }

  private <T> T attempt(Pool pool, Function<Link, T> work) {
    if (!pool.enter(patience)) {
      throw noTurn();
    }
    try {
      T result = pool.use(work);
      reached = true;
      outage.end();
      return result;
    } catch (StoreException failure) {
      if (failure.kind() == Fault.Kind.UNREACHABLE) {
        losses.incrementAndGet();
        // The other connections are as good as dead, and each would cost a try to find out.
        readers.closeIdle();
        writer.closeIdle();
      }
      throw failure;
    } finally {
      pool.leave();
    }
  }

  private boolean hasTime(long start) {
    return System.nanoTime() - start < longestWait().toNanos();
  }

  /** How long a caller waits for its turn. */
  public Duration longestWait() {
    return patience.multipliedBy(4);
  }

  /** Why a caller got no turn. */
  public StoreException noTurn() {
    return new StoreException(
        store, outage.isOngoing() ? Fault.unreachable("it does not answer") : Fault.busy());
  }

  private void evictStalledWriter() {
    try {
      store
          .evictStalledWriter()
          .map(
              sql ->
                  Step.query(
                      sql, row -> LOG.warn("Ended the transaction of a node that had stalled")))
          .ifPresent(this::probe);
    } catch (TarnException failure) {
      LOG.debug("Could not look for a stalled node", failure);
    }
  }

  /**
   * Changes whenever the database was lost, and so may have been replaced by a standby or a copy.
   */
  public long epoch() {
    return losses.get();
  }

  @Override
  public void close() {
    readers.close();
    writer.close();
  }
}
