package dev.tarn.pipeline.task;

import dev.tarn.catalog.pipeline.TaskRun;
import dev.tarn.catalog.pipeline.TaskRuns;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.audit.Secrets;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Words how an attempt has gone wrong, and decides whether another follows. An attempt that was
 * stopped in order uses up none.
 */
record Endings(TaskSpec spec, TaskRuns runs) {
  /** A run that keeps killing its node must not do so for good. */
  private static final int ATTEMPTS_AFTER_DEATH = 2;

  TaskRun.Ending failed(TaskRun run, TarnException failure, Instant now) {
    TaskOptions options = spec.options();
    Optional<Instant> retryAt =
        Optional.of(now.plus(options.retryDelay()))
            .filter(unused -> earlier(run, Endings::isFailure) < options.retries());
    return ending(
        TaskRun.State.FAILED,
        Optional.of(now),
        new TaskRun.Fault(failure.code().sqlState(), textOf(failure), retryAt));
  }

  /** For a run that was stopped from outside, through no fault of its own. */
  static TaskRun.Ending stopped(TarnException reason, Instant now) {
    return ending(
        TaskRun.State.INTERRUPTED,
        Optional.of(now),
        new TaskRun.Fault(reason.code().sqlState(), reason.getMessage(), Optional.of(now)));
  }

  /** For a run whose node did not say how it ended. */
  TaskRun.Ending cutOff(TaskRun run, Instant now) {
    Optional<Instant> retryAt =
        Optional.of(now)
            .filter(
                unused ->
                    earlier(run, ending -> isFailure(ending) || ending.at().isEmpty())
                        < spec.options().retries() + ATTEMPTS_AFTER_DEATH);
    return ending(
        TaskRun.State.INTERRUPTED,
        Optional.empty(),
        new TaskRun.Fault(
            ErrorCode.SHUTTING_DOWN.sqlState(),
            "its node died or lost the metadata database",
            retryAt));
  }

  private long earlier(TaskRun run, Predicate<TaskRun.Ending> counted) {
    return runs.before(run).stream()
        .flatMap(attempt -> attempt.ending().stream())
        .filter(counted)
        .count();
  }

  private static boolean isFailure(TaskRun.Ending ending) {
    return ending.state() == TaskRun.State.FAILED;
  }

  private static TaskRun.Ending ending(
      TaskRun.State state, Optional<Instant> at, TaskRun.Fault fault) {
    return new TaskRun.Ending(state, at, Optional.empty(), Optional.of(fault));
  }

  private String textOf(TarnException failure) {
    String text =
        Stream.of(Optional.of(failure.getMessage()), failure.detail(), failure.hint())
            .flatMap(Optional::stream)
            .reduce((before, next) -> before + (before.endsWith(".") ? " " : ". ") + next)
            .orElseThrow();
    boolean wary =
        spec.body().mayHoldSecret() || spec.when().filter(StoredSql::mayHoldSecret).isPresent();
    return (wary && failure.code() != ErrorCode.CANCELED) || Secrets.isIn(text)
        ? "The message is not kept, since it may quote a secret."
        : text;
  }
}
