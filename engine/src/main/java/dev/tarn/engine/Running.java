package dev.tarn.engine;

import dev.tarn.common.Cancellation;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.duck.ForwardingRows;
import dev.tarn.duck.Rows;
import dev.tarn.engine.audit.Redaction;
import dev.tarn.engine.audit.Trace;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Limit;
import dev.tarn.engine.context.Resources;
import dev.tarn.engine.context.SessionState;
import dev.tarn.engine.context.Settings;
import dev.tarn.engine.context.Supervisor;
import dev.tarn.engine.context.SystemObjects;
import dev.tarn.engine.shares.Meter;
import dev.tarn.engine.shares.MeteredClient;
import dev.tarn.engine.shares.Places;
import dev.tarn.engine.sharing.Entitlement;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The work that a session is doing now: what can stop it, what limits it, and what it leaves in the
 * logs.
 */
final class Running {
  private final Resources lake;
  private final SessionState state;
  private final Client client;
  private final Current current;
  private final Set<Work> open = ConcurrentHashMap.newKeySet();
  private boolean paused;

  Running(Resources lake, SessionState state, Client client, Current current) {
    this.lake = lake;
    this.state = state;
    this.client = client;
    this.current = current;
    rest();
  }

  /** The work that a cancel is meant for. It is all that other threads touch. */
  static final class Current {
    private final AtomicReference<@Nullable Work> work = new AtomicReference<>();

    void cancel(ErrorCode code, String message) {
      Work running = work.get();
      if (running != null) {
        running.cancellation.cancel(code, message);
      }
    }
  }

  /** One statement, from its start until its last row has been read. */
  final class Work implements Supervisor, AutoCloseable {
    private final Statement statement;
    private final Trace trace;
    private final Cancellation cancellation = new Cancellation();
    private final CompletableFuture<Boolean> finished = new CompletableFuture<>();
    private final Meter meter = new Meter();
    private final long startedAt = System.nanoTime();
    private Optional<Places.Place> place = Optional.empty();
    private Optional<Context> latestContext = Optional.empty();
    private OptionalLong changedRows = OptionalLong.empty();
    private long timeoutMillis = Long.MAX_VALUE;

    private Work(Statement statement) {
      this.statement = statement;
      this.trace = new Trace(lake, state, statement);
    }

    Cancellation cancellation() {
      return cancellation;
    }

    Trace trace() {
      return trace;
    }

    Meter meter() {
      return meter;
    }

    /** Until it has been understood, there is no telling where a statement's secrets are. */
    void parsed() {
      trace.parsed();
      show(statement.redacted());
    }

    private void show(Redaction text) {
      Instant start = trace.startedAt();
      paused = false;
      state.user().backend().busy(text.text(), start, state.transactionStartOr(start));
    }

    @Override
    public void identified() {
      if (!open.contains(this)) {
        return;
      }
      Settings settings = state.settings();
      timeOutAfter(settings.limit(Limit.STATEMENT_TIMEOUT));
      meter.limitTo(settings);
      // A user can always end a transaction, or change a setting.
      if (place.isEmpty() && !statement.concernsOnlyItsSession()) {
        long own = settings.limit(Limit.MAX_CONCURRENT_STATEMENTS);
        place =
            Optional.of(
                state
                    .user()
                    .backends()
                    .places()
                    .take(state.user().backend().user(), state.user().allowance(), own));
        // A client that has stopped reading may never come back to end the work.
        cancellation.whenStopped(place.get()::close);
      }
    }

    private void timeOutAfter(long millis) {
      if (millis > 0 && millis < timeoutMillis) {
        timeoutMillis = millis;
        long left = millis - TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startedAt);
        Future<?> unused =
            finished
                .completeOnTimeout(false, left, TimeUnit.MILLISECONDS)
                .thenAccept(
                    inTime -> {
                      if (!inTime) {
                        cancellation.cancel(
                            ErrorCode.CANCELED, "canceling statement due to statement timeout");
                      }
                    });
      }
    }

    @Override
    public Rows limited(Rows rows) {
      Rows counted = meter.counting(rows);
      return latestContext
          .flatMap(Entitlement::of)
          .map(shares -> shares.guarding(counted))
          .orElse(counted);
    }

    /** For one run of the statement. */
    Context newContext(SystemObjects system) {
      Context context =
          new Context(lake, state, system, new MeteredClient(client, meter), cancellation)
              .supervisedBy(this)
              .running(statement);
      leaveSources();
      latestContext = Optional.of(context);
      return context;
    }

    private void leaveSources() {
      latestContext.ifPresent(Context::leaveSources);
    }

    Optional<Context> latestContext() {
      return latestContext;
    }

    /** Ends the work now, or if the result has rows, when they have been read or closed. */
    Result until(Result result) {
      trace.returned();
      changedRows = result.count();
      if (result.rows().isEmpty()) {
        end(Optional.empty());
      } else {
        latestContext.ifPresent(context -> context.sources().keepOnlyForStream());
      }
      return new Result(
          result.command(), result.count(), result.rows().map(this::limited).map(this::watched));
    }

    // Several results can be open, and a cancel is meant for the one that was read last.
    private Rows watched(Rows rows) {
      return new ForwardingRows(rows) {
        @Override
        public boolean next() {
          current.work.set(Work.this);
          if (paused) {
            show(statement.redacted());
          }
          try {
            boolean more = rows.next();
            if (!more) {
              end(Optional.empty());
            }
            return more;
          } catch (RuntimeException | OutOfMemoryError failure) {
            failAmidRows(TarnException.of(failure));
            throw failure;
          }
        }

        @Override
        public void close() {
          abandon();
          rows.close();
        }
      };
    }

    /** Rows that are left unread may have been cancelled on their way to the client. */
    private void abandon() {
      try {
        cancellation.check();
        end(Optional.empty());
      } catch (TarnException cancelled) {
        end(Optional.of(cancelled));
      }
    }

    private void failAmidRows(TarnException failure) {
      if (open.contains(this)) {
        trace.failedAmidRows(failure);
        end(Optional.of(failure));
      }
    }

    void fail(TarnException failure) {
      trace.failed(failure);
      show(trace.textAfter(failure));
      end(Optional.of(failure));
    }

    private void end(Optional<TarnException> failure) {
      if (open.contains(this)) {
        close();
        trace.ended(changedRows.orElse(meter.rows()), meter.bytes(), failure);
      }
    }

    /** Ends work that leaves no history, such as describing. */
    @Override
    public void close() {
      open.remove(this);
      finished.complete(true);
      leaveSources();
      place.ifPresent(Places.Place::close);
      current.work.compareAndSet(this, null);
      rest();
    }
  }

  Work start(Statement statement) {
    Work work = new Work(statement);
    // The roles' timeout as it was last seen may have been lifted since.
    work.timeOutAfter(state.settings().chosen(Limit.STATEMENT_TIMEOUT));
    open.add(work);
    current.work.set(work);
    return work;
  }

  /** Shows the session as idle, unless it has work. */
  void rest() {
    if (open.isEmpty()) {
      pause();
    }
  }

  /**
   * Shows the session as idle, though it may have results of which the client will ask for more.
   */
  void pause() {
    paused = true;
    state
        .user()
        .backend()
        .idle(state.status(), state.settings().get("application_name"), lake.clock().instant());
  }

  /** For the results that a client never closed. */
  void abandonAll() {
    List.copyOf(open).forEach(Work::abandon);
  }
}
