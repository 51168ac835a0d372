package dev.tarn.pipeline.task;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.access.Rules;
import dev.tarn.catalog.pipeline.Pipeline;
import dev.tarn.catalog.pipeline.PipelineId;
import dev.tarn.catalog.pipeline.Progress;
import dev.tarn.catalog.pipeline.TaskGraph;
import dev.tarn.catalog.pipeline.TaskRun;
import dev.tarn.catalog.pipeline.TaskRuns;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.pipeline.run.Assignment;
import dev.tarn.pipeline.run.Halt;
import dev.tarn.pipeline.run.PipelineService;
import dev.tarn.pipeline.run.Worker;
import dev.tarn.table.upkeep.NodeName;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * Runs one task when it is due. What is due is always read from the metadata database, so any node
 * can take over, and one lease and one thread keep runs from overlapping.
 */
final class TaskWorker implements Worker {
  /** In the task's state: the time up to which its schedule has been served. */
  private static final String SERVED = "served";

  /** The wall clock may jump, as after a machine's sleep, while a wait runs on another. */
  private static final Duration LONGEST_WAIT = Duration.ofMinutes(1);

  /** Times at which WHEN was false are stored once the next is this far from the last stored. */
  private static final Duration UNSTORED = Duration.ofMinutes(1);

  private final Assignment assignment;
  private final PipelineId id;
  private final TaskSpec spec;
  private final Clock clock;
  private final TaskRuns runs;
  private final String node;
  private final Set<PipelineId> predecessors;
  private final Optional<UnaryOperator<Instant>> schedule;
  private final Optional<Condition> condition;
  private Instant served;
  private Instant stored;

  /** Why a run is to begin, and the requests that it serves. */
  private record Occasion(
      TaskRun.Cause cause, int attempt, Optional<Instant> scheduledAt, TaskRuns.Requests requests) {
    boolean isNewOnSchedule() {
      return cause == TaskRun.Cause.SCHEDULE && attempt == 1;
    }
  }

  TaskWorker(Assignment assignment) {
    Catalog catalog = assignment.lake().resources().catalog();
    Rules rules = catalog.access().current();
    this.assignment = assignment;
    this.id = assignment.pipeline().id();
    this.spec = TaskSpec.of(assignment.pipeline());
    this.clock = assignment.lake().resources().clock();
    this.runs = new TaskRuns(catalog.pipelines());
    this.node = PipelineService.nodes(catalog).getOrDefault(id, NodeName.OWN);
    this.predecessors = TaskGraph.of(rules).predecessors(id);
    this.schedule = spec.schedule().map(Schedule::times);
    this.condition = spec.when().map(Condition::new);
    this.served = served(catalog, id);
    this.stored = served;
    if (predecessors.stream().anyMatch(other -> rules.find(Pipeline.BOOK, other).isEmpty())) {
      throw new Halt(
          new TarnException(
                  ErrorCode.UNDEFINED_OBJECT, "a task that it runs after has been dropped")
              .withHint("Name others with ALTER TASK … SET AFTER."));
    }
  }

  static Instant served(Catalog catalog, PipelineId task) {
    return Optional.ofNullable(catalog.pipelines().state(task).get(SERVED))
        .map(Instant::parse)
        .orElse(Instant.EPOCH);
  }

  @Override
  public Duration step() {
    Optional<TaskRun> last = runs.latest(id);
    Instant now = clock.instant();
    if (last.filter(run -> run.ending().isEmpty()).isPresent()) {
      runs.end(last.get(), new Endings(spec, runs).cutOff(last.get(), now), assignment.fences());
      return Duration.ZERO;
    }
    Optional<Instant> retryAt = last.flatMap(TaskRun::fault).flatMap(TaskRun.Fault::retryAt);
    Optional<Instant> due = retryAt.or(() -> schedule.map(times -> times.apply(served)));
    Optional<Occasion> occasion =
        occasion(
            last.filter(unused -> retryAt.isPresent()), due.filter(time -> !time.isAfter(now)));
    if (occasion.isEmpty()) {
      return due.map(time -> Duration.between(now, time))
          .filter(wait -> wait.compareTo(LONGEST_WAIT) < 0)
          .orElse(LONGEST_WAIT);
    }
    Occasion found = occasion.get();
    attempt(
        new TaskRun(
            id,
            last.map(TaskRun::id).orElse(0L) + 1,
            found.attempt(),
            found.cause(),
            node,
            found.scheduledAt(),
            now,
            Optional.empty()),
        found);
    return Duration.ZERO;
  }

  /** Only EXECUTE TASK goes ahead of a retry, which it then replaces. */
  private Optional<Occasion> occasion(Optional<TaskRun> toRetry, Optional<Instant> due) {
    TaskRuns.Requests requests = runs.requests(id);
    if (requests.executed()) {
      return Optional.of(
          new Occasion(
              TaskRun.Cause.EXECUTE, 1, Optional.empty(), new TaskRuns.Requests(true, Set.of())));
    } else if (toRetry.isPresent()) {
      TaskRun run = toRetry.get();
      return due.map(
          unused ->
              new Occasion(
                  run.cause(), run.attempt() + 1, run.scheduledAt(), TaskRuns.Requests.NONE));
    } else if (!predecessors.isEmpty() && requests.succeeded().containsAll(predecessors)) {
      return Optional.of(new Occasion(TaskRun.Cause.AFTER, 1, Optional.empty(), requests));
    }
    return due.map(unused -> new Occasion(TaskRun.Cause.SCHEDULE, 1, due, TaskRuns.Requests.NONE));
  }

  private void attempt(TaskRun run, Occasion occasion) {
    try (Execution execution = new Execution(assignment, spec)) {
      Optional<TaskRun.Ending> early;
      if (occasion.isNewOnSchedule()) {
        early = check(execution, run);
        if (early.filter(ending -> ending.state() == TaskRun.State.SKIPPED).isPresent()) {
          pass(run.startedAt());
          return;
        }
        // A check that was cut short is no run. Its time stays due for the next worker.
        assignment.cancellation().check();
        runs.begin(run, occasion.requests(), serving(run.startedAt()), assignment.fences());
      } else {
        // A request that came while WHEN was being found false must not be served by this run.
        runs.begin(run, occasion.requests(), Progress.from(id, Map.of()), assignment.fences());
        early = check(execution, run);
      }
      // A task that was altered can no longer pass its fence, and must still say how its run ended.
      early
          .or(() -> guarded(run, () -> execution.perform(run)))
          .ifPresent(ending -> runs.end(run, ending, List.of()));
    }
  }

  /** How the run ends, if its WHEN keeps it from its body. */
  private Optional<TaskRun.Ending> check(Execution execution, TaskRun run) {
    return guarded(
        run,
        () ->
            condition
                .filter(when -> !execution.meets(when))
                .map(unused -> TaskRun.Ending.skipped(clock.instant())));
  }

  private Optional<TaskRun.Ending> guarded(TaskRun run, Supplier<Optional<TaskRun.Ending>> work) {
    try {
      return work.get();
    } catch (TarnException failure) {
      return Optional.of(
          dismissal()
              .map(reason -> Endings.stopped(reason, clock.instant()))
              .orElseGet(() -> new Endings(spec, runs).failed(run, failure, clock.instant())));
    }
  }

  /** Why this worker may not go on. A commit can meet a fence before the node has noticed. */
  private Optional<TarnException> dismissal() {
    try {
      assignment.cancellation().check();
      runs.store().write(assignment.fences(), sql -> {});
      return Optional.empty();
    } catch (TarnException reason) {
      if (reason.code() == ErrorCode.CONNECTION_FAILURE) {
        throw reason;
      }
      return Optional.of(reason);
    }
  }

  private void pass(Instant time) {
    served = time;
    if (schedule.orElseThrow().apply(time).isAfter(stored.plus(UNSTORED))) {
      assignment.advance(serving(time));
    }
  }

  /** If the step is not stored, this worker ends. */
  private Progress serving(Instant time) {
    served = time;
    stored = time;
    return assignment.progress().with(SERVED, time.toString());
  }
}
