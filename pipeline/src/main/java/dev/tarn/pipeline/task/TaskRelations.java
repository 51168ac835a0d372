package dev.tarn.pipeline.task;

import static dev.tarn.common.SqlType.Simple.BIGINT;
import static dev.tarn.common.SqlType.Simple.INTEGER;
import static dev.tarn.common.SqlType.Simple.TEXT;
import static dev.tarn.common.SqlType.Simple.TIMESTAMPTZ;

import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.compute.Placements;
import dev.tarn.catalog.pipeline.Pipeline;
import dev.tarn.catalog.pipeline.PipelineId;
import dev.tarn.catalog.pipeline.Setback;
import dev.tarn.catalog.pipeline.TaskGraph;
import dev.tarn.catalog.pipeline.TaskRun;
import dev.tarn.catalog.pipeline.TaskRuns;
import dev.tarn.common.Quoting;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.system.declare.Declaration;
import dev.tarn.engine.system.inventory.Inventory;
import dev.tarn.engine.system.inventory.SchemaName;
import dev.tarn.pipeline.define.Definitions;
import dev.tarn.pipeline.define.Standing;
import dev.tarn.pipeline.run.PipelineService;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** {@code sys.tasks} and {@code sys.task_runs}, of the tasks that the user owns. */
final class TaskRelations {
  private TaskRelations() {}

  private record Task(Context context, Standing standing, TaskSpec spec) {
    PipelineId id() {
      return standing.pipeline().id();
    }

    TaskRuns store() {
      return new TaskRuns(context.lake().catalog().pipelines());
    }

    List<Row> latest() {
      return List.of(new Row(this, store().latest(id()).map(run -> new Attempt(this, run))));
    }

    List<Attempt> attempts() {
      return store().of(id()).stream().map(run -> new Attempt(this, run)).toList();
    }

    Optional<String> after() {
      return TaskGraph.of(context.rules()).predecessors(id()).stream()
          .flatMap(other -> context.rules().find(Pipeline.BOOK, other).stream())
          .map(
              other ->
                  context.rights().owns(other.securable())
                      ? Quoting.identifierIfNeeded(other.name())
                      : "another user's task")
          .sorted()
          .reduce((one, next) -> one + ", " + next);
    }

    /** A node need not have stored the latest times at which WHEN was false. */
    Optional<Instant> nextTime() {
      Instant from =
          standing.node().isPresent()
              ? context.statementStart()
              : TaskWorker.served(context.lake().catalog(), id());
      return spec.schedule().map(schedule -> schedule.times().apply(from));
    }
  }

  private record Row(Task task, Optional<Attempt> last) {
    Optional<TaskRun.Fault> fault() {
      return last.flatMap(attempt -> attempt.run().fault());
    }

    Optional<Instant> nextRunAt() {
      return fault()
          .flatMap(TaskRun.Fault::retryAt)
          .or(task::nextTime)
          .filter(unused -> !task.standing().pipeline().suspended());
    }

    String state() {
      String state = task.standing().state();
      return state.equals("running") && fault().flatMap(TaskRun.Fault::retryAt).isPresent()
          ? "retrying"
          : state;
    }
  }

  private record Attempt(Task task, TaskRun run) {
    /** A run whose node has lost the task is over, though no other may have said so yet. */
    String state() {
      return label(
          run.ending()
              .map(TaskRun.Ending::state)
              .orElseGet(() -> isHeld() ? TaskRun.State.RUNNING : TaskRun.State.INTERRUPTED));
    }

    private boolean isHeld() {
      return run.node()
          .equals(PipelineService.nodes(task.context().lake().catalog()).get(task.id()));
    }

    Optional<Instant> endedAt() {
      return run.ending().flatMap(TaskRun.Ending::at);
    }
  }

  static List<Declaration<?, ?>> all() {
    return List.of(tasks(), runs());
  }

  private static Declaration<?, ?> tasks() {
    return Declaration.nested(SchemaName.SYS, "tasks", 15261, TaskRelations::owned, Task::latest)
        .key("name", TEXT, task -> task.standing().pipeline().name())
        .column("state", TEXT, Row::state)
        .column("schedule", TEXT, row -> row.task().spec().schedule().map(Schedule::text))
        .column("time_zone", TEXT, row -> row.task().spec().schedule().flatMap(Schedule::timeZone))
        .column("after", TEXT, row -> row.task().after())
        .column("condition", TEXT, row -> row.task().spec().when().map(StoredSql::shown))
        .column("definition", TEXT, row -> row.task().spec().body().shown())
        .column("retries", INTEGER, row -> row.task().spec().options().retries())
        .column(
            "retry_delay_ms", BIGINT, row -> row.task().spec().options().retryDelay().toMillis())
        .column("timeout_ms", BIGINT, row -> row.task().spec().options().timeout().toMillis())
        .column(
            "last_run_at", TIMESTAMPTZ, row -> row.last().map(attempt -> attempt.run().startedAt()))
        .column("last_state", TEXT, row -> row.last().map(Attempt::state))
        .column("next_run_at", TIMESTAMPTZ, Row::nextRunAt)
        .column("owner", TEXT, row -> row.task().standing().owner())
        .column("node", TEXT, row -> row.task().standing().node())
        .column(
            "error",
            TEXT,
            row ->
                row.task()
                    .standing()
                    .setback()
                    .map(Setback::text)
                    .or(() -> row.fault().map(TaskRun.Fault::error)))
        .column(
            "retry_at",
            TIMESTAMPTZ,
            row ->
                row.task()
                    .standing()
                    .setback()
                    .flatMap(Setback::retryAt)
                    .or(() -> row.fault().flatMap(TaskRun.Fault::retryAt)))
        .column("created_at", TIMESTAMPTZ, row -> row.task().standing().pipeline().createdAt())
        .column(
            "compute",
            TEXT,
            row -> row.task().context().rules().find(Placements.BOOK, row.task().id()));
  }

  private static Declaration<?, ?> runs() {
    return Declaration.nested(
            SchemaName.SYS, "task_runs", 15262, TaskRelations::owned, Task::attempts)
        .key("task_name", TEXT, task -> task.standing().pipeline().name())
        .column("run_id", BIGINT, row -> row.run().id())
        .column("attempt", INTEGER, row -> row.run().attempt())
        .column("cause", TEXT, row -> label(row.run().cause()))
        .column("state", TEXT, Attempt::state)
        .column("scheduled_at", TIMESTAMPTZ, row -> row.run().scheduledAt())
        .column("started_at", TIMESTAMPTZ, row -> row.run().startedAt())
        .column("ended_at", TIMESTAMPTZ, Attempt::endedAt)
        .column(
            "duration_ms",
            BIGINT,
            row ->
                row.endedAt().map(end -> Duration.between(row.run().startedAt(), end).toMillis()))
        .column("row_count", BIGINT, row -> row.run().output().map(TaskRun.Output::rows))
        .column("bytes_written", BIGINT, row -> row.run().output().flatMap(TaskRun.Output::bytes))
        .column(
            "commit_id",
            BIGINT,
            row -> row.run().output().flatMap(TaskRun.Output::commit).map(CommitId::value))
        .column("node", TEXT, row -> row.run().node())
        .column("sqlstate", TEXT, row -> row.run().fault().map(TaskRun.Fault::sqlState))
        .column("error", TEXT, row -> row.run().fault().map(TaskRun.Fault::error))
        .column("retry_at", TIMESTAMPTZ, row -> row.run().fault().flatMap(TaskRun.Fault::retryAt));
  }

  private static Stream<Task> owned(Inventory lake) {
    Context context = lake.context();
    return Standing.of(context, new Definitions(context, Pipeline.Kind.TASK).owned())
        .map(standing -> new Task(context, standing, TaskSpec.of(standing.pipeline())));
  }

  private static String label(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }
}
