package dev.tarn.pipeline.task;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.pipeline.Pipeline;
import dev.tarn.catalog.pipeline.TaskRun;
import dev.tarn.catalog.pipeline.TaskRuns;
import dev.tarn.common.Cancellation;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.engine.Statement;
import dev.tarn.engine.compute.Computes;
import dev.tarn.engine.compute.SparkScript;
import dev.tarn.engine.context.Context;
import dev.tarn.pipeline.run.Assignment;
import dev.tarn.pipeline.run.OwnerSession;
import dev.tarn.table.TemporaryObjects;
import dev.tarn.table.Transaction;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** The SQL of one attempt, within the task's timeout. */
final class Execution implements AutoCloseable {
  private static final Statement LABEL = OwnerSession.statement("EXECUTE TASK");

  private final Assignment assignment;
  private final TaskSpec spec;
  private final Clock clock;
  private final Cancellation cancellation = new Cancellation();
  private final CompletableFuture<Boolean> inTime = new CompletableFuture<>();

  Execution(Assignment assignment, TaskSpec spec) {
    this.assignment = assignment;
    this.spec = spec;
    this.clock = assignment.lake().resources().clock();
    Future<?> unused =
        inTime
            .completeOnTimeout(false, spec.options().timeout().toMillis(), TimeUnit.MILLISECONDS)
            .thenAccept(
                ended -> {
                  if (!ended) {
                    cancellation.cancel(
                        ErrorCode.CANCELED, "the run has exceeded the task's timeout");
                  }
                });
  }

  boolean meets(Condition condition) {
    return whileAssigned(() -> condition.holds(this::session));
  }

  /** Runs the body. It returns the run's success, unless that has committed with the run's data. */
  Optional<TaskRun.Ending> perform(TaskRun run) {
    if (spec.body().forSpark()) {
      return whileAssigned(() -> performOnSpark(run));
    }
    List<Statement> statements = spec.body().statements();
    return whileAssigned(
        () -> {
          try (OwnerSession session = session(spec.body())) {
            if (Body.commitsByItself(statements.get(0))) {
              return success(session.execute(statements.get(0)), Optional.empty());
            }
            return session.transaction(
                () -> {
                  long rows = statements.stream().mapToLong(session::execute).sum();
                  return session.probe(LABEL, context -> conclude(context, run, rows));
                });
          }
        });
  }

  private Optional<TaskRun.Ending> performOnSpark(TaskRun run) {
    Pipeline task = assignment.pipeline();
    try (OwnerSession session = session(spec.body())) {
      return session.transaction(
          () ->
              session.perform(
                  "EXECUTE TASK " + Quoting.identifierIfNeeded(task.name()),
                  context -> {
                    SparkScript.Written written =
                        SparkScript.run(
                            context, Computes.of(context, task.id()), spec.body().sql());
                    if (!context.session().hasChanges()) {
                      return success(0, Optional.of(0L));
                    }
                    context
                        .transaction()
                        .attach(
                            new TaskRuns.Success(
                                run, clock.instant(), written.rows(), written.bytes()),
                            Set.of());
                    return Optional.empty();
                  }));
    }
  }

  /** A run that has changed nothing makes no commit. */
  private Optional<TaskRun.Ending> conclude(Context context, TaskRun run, long rows) {
    if (!context.session().hasChanges()) {
      return success(rows, Optional.of(0L));
    }
    Transaction transaction = context.transaction();
    long bytes =
        transaction.changedSince(Optional.empty()).stream()
            .filter(
                entry ->
                    entry.kind() == Entry.Kind.TABLE
                        && entry.live()
                        && !entry.parent().equals(TemporaryObjects.SCHEMA))
            .mapToLong(entry -> transaction.table(entry).addedBytes())
            .sum();
    transaction.attach(new TaskRuns.Success(run, clock.instant(), rows, bytes), Set.of());
    return Optional.empty();
  }

  private Optional<TaskRun.Ending> success(long rows, Optional<Long> bytes) {
    return Optional.of(
        TaskRun.Ending.succeeded(
            clock.instant(), new TaskRun.Output(rows, bytes, Optional.empty())));
  }

  /** Each use has a new one, so that no temporary table outlives a run. */
  private OwnerSession session(StoredSql sql) {
    return OwnerSession.open(
        assignment.lake(),
        assignment.pipeline(),
        assignment.fences(),
        sql.settings(),
        cancellation);
  }

  private <T> T whileAssigned(Supplier<T> work) {
    return assignment
        .cancellation()
        .during(() -> cancellation.cancel(ErrorCode.CANCELED, "the task is stopping"), work);
  }

  @Override
  public void close() {
    inTime.complete(true);
  }
}
