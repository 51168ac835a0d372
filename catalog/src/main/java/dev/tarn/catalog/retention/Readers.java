package dev.tarn.catalog.retention;

import static java.util.Objects.requireNonNull;

import dev.tarn.catalog.CommitOutcome;
import dev.tarn.catalog.Database;
import dev.tarn.catalog.OperationId;
import dev.tarn.catalog.Sql;
import dev.tarn.catalog.purge.Erasures;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This node's lease on the oldest moment that its readers use. A reader begins and ends in memory:
 * the stored moment only trails behind them, and moves up when the lease is renewed.
 */
public final class Readers implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Readers.class);

  private final Database database;
  private final Clock clock;
  private final Timing timing;
  private final ReaderRows rows;
  private final Object renewing = new Object();
  private final Set<Reading> open = new HashSet<>();
  private final ScheduledExecutorService heart =
      Executors.newSingleThreadScheduledExecutor(
          task -> {
            Thread thread = new Thread(task, "tarn-lease");
            thread.setDaemon(true);
            return thread;
          });
  private volatile @Nullable Lease lease;

  private record Renewal(Instant time, long nanos, long epoch) {}

  /** One row of {@code readers}. If it is there now, it has been there since it was made. */
  static final class Lease {
    private final String id;
    private volatile Renewal renewed;
    private volatile boolean lapsed;

    /** Where new readers begin. */
    private Moment latest;

    /** The stored moment is at or before this one. */
    private Moment promised;

    private Lease(String id, Renewal renewed, Moment now) {
      this.id = id;
      this.renewed = renewed;
      this.latest = now;
      this.promised = now;
    }

    boolean hasLapsed() {
      return lapsed;
    }

    boolean stands(Sql sql) {
      if (sql.first(ReaderRows.PROOF, row -> true, id).isEmpty()) {
        lapsed = true;
      }
      return !lapsed;
    }
  }

  public Readers(Database database, Clock clock, Timing timing) {
    this.database = database;
    this.clock = clock;
    this.timing = timing;
    this.rows = new ReaderRows(database, clock, timing);
  }

  static TarnException lapsed() {
    return new TarnException(
            ErrorCode.LEASE_LAPSED,
            "the snapshot has expired, since this node's lease on it lapsed")
        .withDetail(
            "The node was out of touch with the metadata database for too long, or a clock jumped.")
        .withHint("Run the transaction again.");
  }

  /** Begins a reader. It writes to the database only if the lease is missing or overdue. */
  public Reading begin() {
    if (standing().isEmpty()) {
      renew();
    }
    renewIfOverdue();
    return join(requireNonNull(lease));
  }

  private synchronized Reading join(Lease held) {
    return register(new Reading(this, held, held.latest));
  }

  synchronized Reading register(Reading reading) {
    open.add(reading);
    return reading;
  }

  synchronized void end(Reading reading) {
    open.remove(reading);
  }

  /** How many readers have begun and not ended. */
  public synchronized int count() {
    return open.size();
  }

  /** Makes the stored lease cover a reader that has reached back. */
  void cover(Reading reading) {
    boolean covered;
    synchronized (this) {
      covered = reading.lease().promised.isAtOrBefore(reading.since());
    }
    if (!covered) {
      renew();
    }
  }

  void renewIfOverdue() {
    Lease held = lease;
    if (held != null && !held.lapsed && isOverdue(held.renewed)) {
      synchronized (renewing) {
        if (!held.lapsed && isOverdue(held.renewed)) {
          renewOrProve(held);
        }
      }
    }
  }

  /**
   * A database that cannot be written, such as on a full disk, must not stop those who only read.
   */
  private void renewOrProve(Lease held) {
    Renewal renewal = renewalNow();
    try {
      renew();
    } catch (TarnException failure) {
      if (failure.code() == ErrorCode.CONNECTION_FAILURE || !stands(held)) {
        throw failure;
      }
      held.renewed = renewal;
    }
  }

  private Renewal renewalNow() {
    return new Renewal(clock.instant(), System.nanoTime(), database.epoch());
  }

  // A suspended machine stops the one clock, and an operator can set the other. A database that
  // was lost may have been replaced by a copy.
  private boolean isOverdue(Renewal renewed) {
    Duration limit = timing.lease().dividedBy(2);
    return System.nanoTime() - renewed.nanos() > limit.toNanos()
        || Duration.between(renewed.time(), clock.instant()).abs().compareTo(limit) > 0
        || renewed.epoch() != database.epoch();
  }

  /** Stores the oldest moment that readers use now. If the lease has lapsed, it takes a new one. */
  public void renew() {
    synchronized (renewing) {
      Renewal renewal = renewalNow();
      if (standing().filter(held -> extend(held, renewal)).isEmpty()) {
        if (heart.isShutdown()) {
          throw new TarnException(ErrorCode.SHUTTING_DOWN, "the lake has been closed");
        }
        acquire(renewal);
      }
    }
  }

  private boolean extend(Lease held, Renewal renewal) {
    erasures().refresh();
    Moment now = Moment.now(database.reader());
    Moment oldest;
    synchronized (this) {
      held.latest = now;
      oldest = oldest(held, now);
      // Until the write is known to have landed, either moment may be the stored one.
      held.promised = held.promised.max(oldest);
    }
    if (!rows.renew(held.id, oldest)) {
      if (!heart.isShutdown()) {
        LOG.warn("This node's lease had lapsed, so the transactions that were open on it fail");
      }
      held.lapsed = true;
      return false;
    }
    synchronized (this) {
      held.promised = oldest;
    }
    held.renewed = renewal;
    return true;
  }

  private synchronized Moment oldest(Lease held, Moment now) {
    return open.stream()
        .filter(reading -> reading.lease() == held)
        .map(Reading::since)
        .reduce(now, Moment::min);
  }

  private void acquire(Renewal renewal) {
    String id = UUID.randomUUID().toString();
    Moment now = rows.add(id);
    boolean first = lease == null;
    lease = new Lease(id, renewal, now);
    if (first && timing.heartbeat()) {
      long pause = timing.renewal().toNanos();
      Future<?> unused =
          heart.scheduleWithFixedDelay(this::beat, pause, pause, TimeUnit.NANOSECONDS);
    }
  }

  private void beat() {
    try {
      renew();
    } catch (RuntimeException | OutOfMemoryError failure) {
      LOG.debug("Could not renew the lease of this node's readers", failure);
    }
  }

  /** Renews this node's lease, and ends those that have stayed in doubt. */
  public void renewAndEndLapsed() {
    renew();
    rows.endLapsed();
  }

  /**
   * The oldest moment that would be leased after {@link #renewAndEndLapsed}. This writes nothing.
   */
  Moment foreseen(Moment now) {
    Optional<Lease> held = standing();
    return rows.oldestBeside(held.map(own -> own.id).orElse(""))
        .min(held.map(own -> oldest(own, now)).orElse(now));
  }

  /**
   * Reads rows that clean-up may delete. Each query is followed, in the same round trip, by a look
   * at the lease: if that is still there, nothing that a reader of this node uses was missing.
   */
  public Sql reader() {
    return new Sql() {
      @Override
      public <T> List<T> list(String sql, RowReader<T> reader, @Nullable Object... parameters) {
        Optional<Lease> held = standing();
        if (held.isEmpty()) {
          return database.reader().list(sql, reader, parameters);
        }
        String id = held.get().id;
        return database
            .listIfThen(ReaderRows.PROOF, id, sql, reader, parameters)
            .orElseThrow(() -> noteLapse(id));
      }

      @Override
      public int update(String sql, @Nullable Object... parameters) {
        return database.reader().update(sql, parameters);
      }
    };
  }

  /**
   * Runs a commit. Its record outlives a doubt only while the lease stands, so without that, a
   * rejection after a doubt does not prove that no try has landed.
   */
  public CommitOutcome settling(OperationId operation, Supplier<CommitOutcome> commit) {
    Lease held = lease;
    if (held == null) {
      return commit.get();
    }
    long doubts = doubts();
    CommitOutcome outcome;
    Reading reading = join(held);
    try (reading) {
      outcome = commit.get();
    }
    if (doubts == doubts() || !(outcome instanceof CommitOutcome.Rejected)) {
      return outcome;
    }
    try {
      return stands(held) ? outcome : new CommitOutcome.Unknown(operation, lapsed());
    } catch (TarnException failure) {
      return new CommitOutcome.Unknown(operation, failure);
    }
  }

  /** Takes note that a lease's row is gone, and returns the error for whoever relied on it. */
  TarnException noteLapse(String id) {
    standing().filter(held -> held.id.equals(id)).ifPresent(held -> held.lapsed = true);
    return lapsed();
  }

  /** The id of the node's lease, unless it never took one. */
  Optional<String> id() {
    return Optional.ofNullable(lease).map(held -> held.id);
  }

  boolean stands(Lease held) {
    return held.stands(database.reader());
  }

  Erasures erasures() {
    return database.erasures();
  }

  long doubts() {
    return database.doubts();
  }

  private Optional<Lease> standing() {
    return Optional.ofNullable(lease).filter(held -> !held.lapsed);
  }

  /** Gives the lease up, if the database answers at once. Otherwise it lapses. */
  @Override
  public void close() {
    heart.shutdown();
    standing()
        .ifPresent(
            held -> {
              held.lapsed = true;
              try {
                rows.remove(held.id);
              } catch (TarnException failure) {
                LOG.debug("Could not give up the lease of this node's readers", failure);
              }
            });
  }
}
