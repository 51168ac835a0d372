package dev.tarn.catalog;

import dev.tarn.catalog.purge.Erasures;
import dev.tarn.catalog.store.Connections;
import dev.tarn.catalog.store.Link;
import dev.tarn.catalog.store.PostgresStore;
import dev.tarn.catalog.store.SqliteStore;
import dev.tarn.catalog.store.Step;
import dev.tarn.catalog.store.Store;
import dev.tarn.catalog.store.StoreException;
import dev.tarn.common.Cancellation;
import dev.tarn.common.TarnException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The metadata database. Reads and writes ride out its restarts, and its conflicts. */
public final class Database implements AutoCloseable {
  private static final Duration OUTAGE_PATIENCE = Duration.ofSeconds(15);
  private static final Duration WRITER_STALL = Duration.ofSeconds(10);

  private final Store store;
  private final Connections connections;
  private final Clock clock;
  private final AtomicLong doubts = new AtomicLong();
  private final Erasures erasures = new Erasures(reader());

  /** A transaction failed after its COMMIT was sent, so it may or may not have been applied. */
  static final class DoubtfulCommit extends RuntimeException {
    private static final long serialVersionUID = 1L;

    DoubtfulCommit(TarnException cause) {
      super(cause);
    }
  }

  Database(Store store, Duration patience) {
    this(store, patience, Clock.systemUTC());
  }

  private Database(Store store, Duration patience, Clock clock) {
    this.clock = clock;
    this.store = store;
    this.connections = new Connections(store, patience);
    reader().number("SELECT 1");
  }

  public static Database open(Store store, Clock clock) {
    return new Database(store, OUTAGE_PATIENCE, clock);
  }

  public static Database sqlite(Path file) {
    return open(new SqliteStore(file), Clock.systemUTC());
  }

  /** Connects to the database that a URL in libpq's form names. */
  public static Database postgres(String url) {
    return open(postgresAt(url), Clock.systemUTC());
  }

  /** The store that a URL in libpq's form names. It reaches nothing yet. */
  public static Store postgresAt(String url) {
    return new PostgresStore(url, System.getenv(), WRITER_STALL);
  }

  /** Runs each statement on its own. Rows that matter to a reader never change, so that is safe. */
  public Sql reader() {
    return new Sql() {
      @Override
      public <T> List<T> list(String sql, RowReader<T> reader, @Nullable Object... parameters) {
        return connections.read(
            link -> {
              List<T> values = new ArrayList<>();
              link.run(List.of(Step.query(sql, row -> values.add(reader.read(row)), parameters)));
              return values;
            });
      }

      @Override
      public int update(String sql, @Nullable Object... parameters) {
        return write(transaction -> transaction.update(sql, parameters));
      }
    };
  }

  /**
   * A query's rows, if {@code proof} finds a row for its key just after. They share a round trip.
   * That row gives the last erasure, so whoever has read what one has changed also knows of it.
   */
  public <T> Optional<List<T>> listIfThen(
      String proof,
      String key,
      String sql,
      Sql.RowReader<T> reader,
      @Nullable Object... parameters) {
    AtomicLong lastErasure = new AtomicLong();
    List<T> rows =
        connections.read(
            link -> {
              List<T> values = new ArrayList<>();
              lastErasure.set(-1);
              link.run(
                  List.of(
                      Step.query(sql, row -> values.add(reader.read(row)), parameters),
                      Step.query(proof, row -> lastErasure.set(row.getLong(1)), key)));
              return values;
            });
    erasures.notice(lastErasure.get());
    return Optional.of(rows).filter(unused -> lastErasure.get() >= 0);
  }

  /** Runs a statement that needs no lock, without waiting for an outage to end. */
  public void tryOnce(String sql, @Nullable Object... parameters) {
    connections.probe(Step.update(sql, parameters));
  }

  /** How many transactions have failed at their COMMIT, and so may have been applied. */
  public long doubts() {
    return doubts.get();
  }

  /**
   * Runs work in one durable transaction under the lake's write lock. An exception rolls it back.
   * The work may run several times, and is applied once.
   */
  public <T> T write(Function<Sql, T> work) {
    return new Write<>(work, clock.instant()).applyOnce(this);
  }

  /**
   * As {@link #write}, for work that can tell by itself whether an earlier run was applied. It
   * fails with {@link DoubtfulCommit} unless no run can have been.
   */
  <T> T repeat(Function<Transaction, T> work) {
    AtomicBoolean doubtful = new AtomicBoolean();
    try {
      return connections.write(
          link -> {
            Transaction transaction = new Transaction(link, store.begin());
            try {
              T result = work.apply(transaction);
              doubtful.set(true);
              transaction.update("COMMIT");
              return result;
            } catch (StoreException fault) {
              if (doubtful.get()) {
                doubts.incrementAndGet();
              }
              throw fault;
            } catch (RuntimeException refusal) {
              transaction.rollBack();
              throw refusal;
            }
          });
    } catch (RuntimeException | Error failure) {
      if (doubtful.get()) {
        throw new DoubtfulCommit(TarnException.of(failure));
      }
      throw failure;
    }
  }

  /**
   * Runs work that no commit depends on in one durable transaction, without the lake's write lock
   * if the database allows. It may be applied twice, or be applied although this throws.
   */
  public void aside(Consumer<Sql> work) {
    boolean beside = store.writesBesideLock();
    Function<Link, Integer> run =
        link -> {
          Transaction transaction =
              new Transaction(
                  link, beside ? List.of("BEGIN ISOLATION LEVEL READ COMMITTED") : store.begin());
          work.accept(transaction);
          return transaction.update("COMMIT");
        };
    int unused = beside ? connections.read(run) : connections.write(run);
  }

  /** Throws unless the database answers now. */
  void ping() {
    connections.probe(Step.query("SELECT 1 FROM lake", row -> {}));
  }

  /** What is wrong with the database's own pages, as far as it can tell. */
  List<String> damage() {
    return store
        .damage()
        .map(query -> reader().list(query, row -> description() + ": " + row.getString(1)))
        .orElse(List.of());
  }

  /** Names the database in messages. It holds no secret. */
  public String description() {
    return store.description();
  }

  /** What stays with the database when it moves, and is new in a copy. */
  public String birthmark() {
    return store.birthmark(query -> reader().first(query, row -> row.getString(1)).orElseThrow());
  }

  Connections connections() {
    return connections;
  }

  public Store store() {
    return store;
  }

  /**
   * Changes whenever the database was lost, and so may have been replaced by a standby or a copy,
   * and whenever a purge has rewritten history.
   */
  public long epoch() {
    return connections.epoch() + erasures.changes();
  }

  public Erasures erasures() {
    return erasures;
  }

  /**
   * Leaves nothing of deleted or changed rows in the database's files. Returns false if only its
   * operator can.
   */
  public boolean scrub(Cancellation cancellation) {
    for (String statement : store.scrub()) {
      AtomicBoolean again = new AtomicBoolean(true);
      while (again.getAndSet(false)) {
        cancellation.check();
        connections.write(
            link -> {
              link.run(
                  List.of(
                      statement.startsWith("PRAGMA")
                          ? Step.query(statement, row -> again.set(row.getLong(1) != 0))
                          : Step.update(statement)));
              return statement;
            });
      }
    }
    return !store.scrub().isEmpty();
  }

  @Override
  public void close() {
    connections.close();
  }
}
