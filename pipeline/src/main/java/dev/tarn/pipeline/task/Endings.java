package dev.tarn.pipeline.task;

import dev.tarn.catalog.pipeline.TaskRun;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.audit.Secrets;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;

/** Words how an attempt has gone wrong, and decides whether another follows. */
record Endings(TaskSpec spec) {
  /** A run that keeps killing its node must not do so for good. */
  private static final int ATTEMPTS_AFTER_DEATH = 2;

  TaskRun.Ending failed(TaskRun run, TarnException failure, Instant now) {
    TaskOptions options = spec.options();
    Optional<Instant> retryAt =
        Optional.of(now.plus(options.retryDelay()))
            .filter(unused -> run.attempt() <= options.retries());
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
            .filter(unused -> run.attempt() <= spec.options().retries() + ATTEMPTS_AFTER_DEATH);
    return ending(
        TaskRun.State.INTERRUPTED,
        Optional.empty(),
        new TaskRun.Fault(
            ErrorCode.SHUTTING_DOWN.sqlState(),
            "its node died or lost the metadata database",
            retryAt));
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
