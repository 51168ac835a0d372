package dev.tarn.catalog.pipeline;

import dev.tarn.catalog.CommitId;
import java.time.Instant;
import java.util.Optional;

/**
 * One attempt to run a task.
 *
 * @param id counts the task's attempts from 1
 * @param attempt 1, or for a retry one more than the attempt before
 * @param ending absent until it is known how it ended
 */
public record TaskRun(
    PipelineId task,
    long id,
    int attempt,
    Cause cause,
    String node,
    Optional<Instant> scheduledAt,
    Instant startedAt,
    Optional<Ending> ending) {
  /** The names of the constants are stored. */
  public enum Cause {
    SCHEDULE,
    AFTER,
    EXECUTE
  }

  /** The names of the constants are stored. */
  public enum State {
    RUNNING,
    SUCCEEDED,
    SKIPPED,
    FAILED,
    INTERRUPTED
  }

  /**
   * How an attempt ended.
   *
   * @param at absent if its node died
   */
  public record Ending(
      State state, Optional<Instant> at, Optional<Output> output, Optional<Fault> fault) {
    public static Ending succeeded(Instant at, Output output) {
      return new Ending(State.SUCCEEDED, Optional.of(at), Optional.of(output), Optional.empty());
    }

    public static Ending skipped(Instant at) {
      return new Ending(State.SKIPPED, Optional.of(at), Optional.empty(), Optional.empty());
    }
  }

  /** The rows that its statements changed or gave, and the bytes that they added to tables. */
  public record Output(long rows, Optional<Long> bytes, Optional<CommitId> commit) {}

  /** Why it did not succeed, and when it is tried again, if at all. */
  public record Fault(String sqlState, String error, Optional<Instant> retryAt) {}

  public Optional<Fault> fault() {
    return ending.flatMap(Ending::fault);
  }

  public Optional<Output> output() {
    return ending.flatMap(Ending::output);
  }
}
