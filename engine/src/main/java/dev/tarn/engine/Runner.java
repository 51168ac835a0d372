package dev.tarn.engine;

import dev.tarn.catalog.BranchId;
import dev.tarn.catalog.ObjectId;
import dev.tarn.common.Cancellation;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.duck.Rows;
import dev.tarn.engine.audit.Trace;
import dev.tarn.engine.command.Command;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Resources;
import dev.tarn.engine.context.SessionState;
import dev.tarn.engine.context.SystemObjects;
import dev.tarn.table.Transaction;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Runs a session's commands. What stands outside BEGIN it also commits, and does again after a lost
 * race.
 */
final class Runner {
  private static final int MAX_ATTEMPTS = 100;

  /**
   * How much is kept of an implicit transaction's statements, which a client can send without end.
   */
  private static final long MAX_KEPT_BYTES = 16 << 20;

  private static final int BYTES_PER_STEP = 1024;

  private final Resources lake;
  private final SystemObjects system;
  private final SessionState state;

  /** The statements of the implicit transaction, while all of them can be run again. */
  private final List<Step> implicit = new ArrayList<>();

  private boolean implicitRepeatable = true;
  private long keptBytes;

  /** A statement whose result the client already has. */
  private record Step(
      Statement statement, List<Parameter> parameters, Command command, String tag) {}

  Runner(Resources lake, SystemObjects system, SessionState state) {
    this.lake = lake;
    this.system = system;
    this.state = state;
  }

  /**
   * @param last whether nothing follows it before {@link #commitImplicit}
   */
  Result run(
      Statement statement,
      List<Parameter> parameters,
      Command command,
      Running.Work work,
      boolean last) {
    boolean alone =
        last
            && state.status() == TransactionStatus.IDLE
            && implicit.isEmpty()
            && implicitRepeatable;
    return alone
        ? runAlone(statement, command, work)
        : runWithin(statement, parameters, command, work);
  }

  private Result runWithin(
      Statement statement, List<Parameter> parameters, Command command, Running.Work work) {
    Result result = runOnce(statement, command, work, work.trace(), false);
    if (command.endsTransaction() || state.status() != TransactionStatus.IDLE) {
      forgetImplicit();
    } else if (implicitRepeatable
        && command.isRepeatable()
        && result.rows().isEmpty()
        && keptBytes < MAX_KEPT_BYTES) {
      keptBytes +=
          BYTES_PER_STEP
              + statement.sql().length()
              + parameters.stream()
                  .map(Parameter::text)
                  .mapToLong(text -> text == null ? 0 : text.length())
                  .sum();
      implicit.add(new Step(statement, parameters, command, result.tag(0)));
    } else {
      implicit.clear();
      implicitRepeatable = false;
    }
    return result;
  }

  private Result runAlone(Statement statement, Command command, Running.Work work) {
    Supplier<Result> attempt = () -> runPastPurges(statement, command, work);
    return commitRetrying(
        attempt.get(),
        command.isRepeatable() ? Optional.of(attempt) : Optional.empty(),
        work.cancellation());
  }

  private Result runPastPurges(Statement statement, Command command, Running.Work work) {
    for (int count = 1; ; count++) {
      try {
        return runOnce(statement, command, work, work.trace(), true);
      } catch (TarnException failure) {
        if (!command.isRepeatable()
            || count == MAX_ATTEMPTS
            || !state.isOvertakenByPurge(failure)) {
          throw failure;
        }
        state.rollback();
      }
    }
  }

  private Result runOnce(
      Statement statement, Command command, Running.Work work, Trace trace, boolean alone) {
    state.transactionStart();
    long before = state.changeCount();
    Optional<Transaction.Savepoint> objects = state.begunTransaction().map(Transaction::savepoint);
    Supplier<Result> once =
        () -> {
          Context context = alone ? work.newContext(system).alone() : work.newContext(system);
          trace.begin(context);
          return command.execute(context);
        };
    Result result =
        work.meter()
            .measuredAhead(
                state
                    .user()
                    .backends()
                    .contention()
                    .run(
                        state.user().backend().user(),
                        once,
                        () -> command.isRepeatable() && trace.hasChangedNothing(),
                        work.cancellation()));
    try {
      if (state.changeCount() > before && !command.endsFailure()) {
        state.record(statement);
        work.latestContext().orElseThrow().requireRoomForFeeds(objects);
      }
      trace.ran(result);
    } catch (RuntimeException failure) {
      result.rows().ifPresent(Rows::close);
      throw failure;
    }
    return state.leased(result);
  }

  /**
   * Commits work that stood outside BEGIN. After a lost race it is done again while its tables are
   * held, so that no other session of this process can win a second time.
   */
  private Result commitRetrying(
      Result first, Optional<Supplier<Result>> again, Cancellation cancellation) {
    Set<ObjectId> contested =
        state.begunTransaction().map(Transaction::changedObjects).orElse(Set.of());
    Optional<BranchId> branch = state.begunTransaction().flatMap(begun -> begun.ref().branch());
    Supplier<Result> attempt = () -> committed(first, cancellation);
    for (int count = 1; ; count++) {
      try {
        return attempt.get();
      } catch (TarnException failure) {
        if (failure.code() != ErrorCode.SERIALIZATION_FAILURE
            || again.isEmpty()
            || branch.isEmpty()
            || count == MAX_ATTEMPTS) {
          throw failure;
        }
        state.rollback();
        int losses = count;
        attempt =
            () ->
                lake.warehouse()
                    .insisting(
                        losses,
                        branch.get(),
                        contested,
                        cancellation,
                        () -> committed(again.get().get(), cancellation));
      }
    }
  }

  private Result committed(Result result, Cancellation cancellation) {
    try {
      if (state.status() == TransactionStatus.IDLE) {
        boolean writes = state.hasChanges();
        state.commit(cancellation);
        // A write that has landed must not be reported as cancelled while its rows are read.
        if (writes) {
          cancellation.disarm();
        }
      }
      return result;
    } catch (RuntimeException failure) {
      result.rows().ifPresent(Rows::close);
      throw failure;
    }
  }

  void commitImplicit(Running.Work work) {
    List<Step> steps = implicitRepeatable ? List.copyOf(implicit) : List.of();
    forgetImplicit();
    Supplier<Result> again = () -> replay(steps, work);
    try {
      commitRetrying(
          Result.done("COMMIT"),
          steps.isEmpty() ? Optional.empty() : Optional.of(again),
          work.cancellation());
    } catch (ChangedOutcome changed) {
      throw new TarnException(
              ErrorCode.SERIALIZATION_FAILURE,
              "could not serialize access due to a concurrent update")
          .withHint("Send the statements again.");
    }
  }

  /** A second run did not give what the client was told of the first. */
  private static final class ChangedOutcome extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  private Result replay(List<Step> steps, Running.Work work) {
    for (Step step : steps) {
      work.trace().bound(step.parameters());
      Trace trace = new Trace(lake, state, step.statement());
      Result result = runOnce(step.statement(), step.command(), work, trace, false);
      trace.returned();
      if (!result.tag(0).equals(step.tag())) {
        throw new ChangedOutcome();
      }
    }
    return Result.done("COMMIT");
  }

  void forgetImplicit() {
    implicit.clear();
    keptBytes = 0;
    implicitRepeatable = true;
  }
}
