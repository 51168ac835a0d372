package dev.tarn.catalog.pipeline;

import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.Attachment;
import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.Conflict;
import dev.tarn.catalog.Sql;
import dev.tarn.catalog.store.Step;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The latest runs of tasks, and the requests for their next. */
public record TaskRuns(PipelineStore store) {
  /** For each task. */
  public static final int KEPT = 1000;

  private static final long BY_HAND = 0;
  private static final String NEWEST_FIRST =
      "SELECT * FROM task_runs WHERE pipeline_id = ? ORDER BY id DESC";
  private static final String IF_RUNNING =
      " WHERE pipeline_id = ? AND id = ? AND state = 'RUNNING'";

  /** What has happened since a task's last run began. */
  public record Requests(boolean executed, Set<PipelineId> succeeded) {
    public static final Requests NONE = new Requests(false, Set.of());
  }

  /** Asks for a run. Requests that wait together are served by one. */
  public record Request(PipelineId task) implements Attachment {
    @Override
    public void write(Sql sql, CommitId commit) {
      write(sql);
    }

    public void write(Sql sql) {
      sql.appendIfAbsent("task_requests", task.value(), BY_HAND);
      PipelineStore.call(sql, task);
    }
  }

  /** A run's success, which commits with its data unless the run has been given up. */
  public record Success(TaskRun run, Instant at, long rows, long bytes) implements Attachment {
    @Override
    public Optional<Conflict> check(Sql sql) {
      return isRunning(sql, run)
          ? Optional.empty()
          : Optional.of(
              new Conflict.Aborted(
                  new TarnException(ErrorCode.CANCELED, "the run has been given up")));
    }

    @Override
    public void write(Sql sql, CommitId commit) {
      end(
          sql,
          run,
          TaskRun.Ending.succeeded(
              at, new TaskRun.Output(rows, Optional.of(bytes), Optional.of(commit))));
    }
  }

  public Requests requests(PipelineId task) {
    List<Long> sources =
        reader()
            .list(
                "SELECT after_id FROM task_requests WHERE pipeline_id = ?",
                row -> row.getLong(1),
                task.value());
    return new Requests(
        sources.contains(BY_HAND),
        sources.stream().filter(id -> id != BY_HAND).map(PipelineId::new).collect(toSet()));
  }

  public Optional<TaskRun> latest(PipelineId task) {
    return reader().first(NEWEST_FIRST + " LIMIT 1", TaskRuns::read, task.value());
  }

  /** Newest first. */
  public List<TaskRun> of(PipelineId task) {
    return reader().list(NEWEST_FIRST, TaskRuns::read, task.value());
  }

  /** The attempts that a retry follows. */
  public List<TaskRun> before(TaskRun retry) {
    return reader()
        .list(
            "SELECT * FROM task_runs WHERE pipeline_id = ? AND id > ? AND id < ?",
            TaskRuns::read,
            retry.task().value(),
            retry.id() - retry.attempt(),
            retry.id());
  }

  /** Records a run that begins, in place of the requests and the times that it serves. */
  public void begin(TaskRun run, Requests served, Progress step, List<Attachment> fences) {
    long task = run.task().value();
    store.write(
        fences,
        sql -> {
          step.write(sql);
          Stream.concat(
                  served.succeeded().stream().map(PipelineId::value),
                  Stream.of(BY_HAND).filter(unused -> served.executed()))
              .forEach(
                  id ->
                      sql.defer(
                          "DELETE FROM task_requests WHERE pipeline_id = ? AND after_id = ?",
                          task,
                          id));
          sql.defer(
              "DELETE FROM task_runs WHERE pipeline_id = ? AND id <= ?", task, run.id() - KEPT);
          sql.append(
              "task_runs",
              task,
              run.id(),
              run.attempt(),
              run.cause().name(),
              run.node(),
              run.scheduledAt().map(Sql::micros).orElse(null),
              Sql.micros(run.startedAt()),
              TaskRun.State.RUNNING.name(),
              null,
              null,
              null,
              null,
              null,
              null,
              null);
        });
  }

  /**
   * Ends a run, unless it has ended. So a commit whose outcome was in doubt has either landed, and
   * the run stays a success, or can never land.
   */
  public void end(TaskRun run, TaskRun.Ending ending, List<Attachment> fences) {
    store.write(
        fences,
        sql -> {
          if (isRunning(sql, run)) {
            end(sql, run, ending);
          }
        });
  }

  private static boolean isRunning(Sql sql, TaskRun run) {
    return sql.number("SELECT count(*) FROM task_runs" + IF_RUNNING, run.task().value(), run.id())
        > 0;
  }

  private static void end(Sql sql, TaskRun run, TaskRun.Ending ending) {
    long task = run.task().value();
    sql.defer(
        "UPDATE task_runs SET state = ?, ended_at = ?, row_count = ?, bytes_written = ?, commit_id = ?, sqlstate = ?, error = ?, retry_at = ?"
            + IF_RUNNING,
        ending.state().name(),
        ending.at().map(Sql::micros).orElse(null),
        ending.output().map(TaskRun.Output::rows).orElse(null),
        ending.output().flatMap(TaskRun.Output::bytes).orElse(null),
        ending.output().flatMap(TaskRun.Output::commit).map(CommitId::value).orElse(null),
        ending.fault().map(TaskRun.Fault::sqlState).orElse(null),
        ending.fault().map(fault -> Step.storableError(fault.error())).orElse(null),
        ending.fault().flatMap(TaskRun.Fault::retryAt).map(Sql::micros).orElse(null),
        task,
        run.id());
    if (ending.state() == TaskRun.State.SUCCEEDED) {
      sql.defer(
          "INSERT INTO task_requests SELECT pipeline_id, after_id FROM task_links WHERE after_id = ? ON CONFLICT DO NOTHING",
          task);
      sql.defer(
          "INSERT INTO pipeline_calls SELECT pipeline_id FROM task_links WHERE after_id = ? ON CONFLICT DO NOTHING",
          task);
    }
  }

  private Sql reader() {
    return store.database().reader();
  }

  private static TaskRun read(ResultSet row) throws SQLException {
    TaskRun.State state = TaskRun.State.valueOf(row.getString("state"));
    return new TaskRun(
        new PipelineId(row.getLong("pipeline_id")),
        row.getLong("id"),
        row.getInt("attempt"),
        TaskRun.Cause.valueOf(row.getString("cause")),
        row.getString("node"),
        number(row, "scheduled_at").map(Sql::instant),
        Sql.instant(row.getLong("started_at")),
        state == TaskRun.State.RUNNING ? Optional.empty() : Optional.of(ending(row, state)));
  }

  private static TaskRun.Ending ending(ResultSet row, TaskRun.State state) throws SQLException {
    String error = row.getString("error");
    return new TaskRun.Ending(
        state,
        number(row, "ended_at").map(Sql::instant),
        state == TaskRun.State.SUCCEEDED
            ? Optional.of(
                new TaskRun.Output(
                    row.getLong("row_count"),
                    number(row, "bytes_written"),
                    number(row, "commit_id").map(CommitId::new)))
            : Optional.empty(),
        error == null
            ? Optional.empty()
            : Optional.of(
                new TaskRun.Fault(
                    row.getString("sqlstate"), error, number(row, "retry_at").map(Sql::instant))));
  }

  private static Optional<Long> number(ResultSet row, String column) throws SQLException {
    return Sql.optionalLong(row, column).stream().boxed().findFirst();
  }
}
