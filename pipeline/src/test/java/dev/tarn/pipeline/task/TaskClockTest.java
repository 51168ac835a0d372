package dev.tarn.pipeline.task;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.pipeline.Pipeline;
import dev.tarn.catalog.pipeline.PipelineId;
import dev.tarn.catalog.pipeline.Progress;
import dev.tarn.catalog.pipeline.TaskRun;
import dev.tarn.catalog.pipeline.TaskRuns;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.LakeOptions;
import dev.tarn.engine.Wiring;
import dev.tarn.pipeline.TestLake;
import dev.tarn.testing.MovedClock;
import dev.tarn.testing.Patience;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** When tasks run, by a clock that the test moves. */
class TaskClockTest {
  private final MovedClock clock = new MovedClock(Instant.parse("2037-03-27T12:00:00Z"));
  private TestLake node;

  @BeforeEach
  void openLake(@TempDir Path folder) {
    node = new TestLake(LakeOptions.in(folder).withWiring(Wiring.DIRECT.withClock(clock))).start();
    node.run("CREATE TABLE log (n int)");
  }

  @AfterEach
  void closeLake() {
    node.close();
  }

  private Catalog catalog() {
    return node.lake().resources().catalog();
  }

  private PipelineId task() {
    return Pipeline.named(catalog().access().current(), Pipeline.Kind.TASK, "k").orElseThrow().id();
  }

  private void moveTo(String time) {
    clock.set(Instant.parse(time));
    catalog().pipelines().call(task());
  }

  private void awaitRunsFor(String... times) throws Exception {
    node.await(
        "SELECT scheduled_at FROM sys.task_runs WHERE state = 'succeeded' ORDER BY run_id", times);
    assertThat(node.value("SELECT count(*) FROM log")).isEqualTo("" + times.length);
  }

  @Test
  void aNightlyTaskRunsOnceOnBothNightsThatTheClocksChange() throws Exception {
    node.run(
        "SET TIME ZONE 'Europe/Berlin'; CREATE TASK k CRON '30 2 * * *' AS INSERT INTO log VALUES (1)");
    moveTo("2037-03-28T01:30:00Z");
    awaitRunsFor("2037-03-28 02:30:00+01");
    moveTo("2037-03-29T01:00:00Z");
    awaitRunsFor("2037-03-28 02:30:00+01", "2037-03-29 03:00:00+02");

    // The nights of the summer are all missed, and made up for once.
    moveTo("2037-10-24T12:00:00Z");
    awaitRunsFor("2037-03-28 02:30:00+01", "2037-03-29 03:00:00+02", "2037-03-30 02:30:00+02");
    moveTo("2037-10-25T00:30:00Z");
    node.await("SELECT count(*) FROM log", "4");
    moveTo("2037-10-25T01:30:00Z");
    node.restart();
    node.run("SET TIME ZONE 'Europe/Berlin'");
    moveTo("2037-10-26T01:30:00Z");
    awaitRunsFor(
        "2037-03-28 02:30:00+01",
        "2037-03-29 03:00:00+02",
        "2037-03-30 02:30:00+02",
        "2037-10-25 02:30:00+02",
        "2037-10-26 02:30:00+01");
  }

  @Test
  void timesThatPassedWithoutANodeRunOnceAndTheIntervalDoesNotDrift() throws Exception {
    node.run("CREATE TASK k SCHEDULE '5 minutes' AS INSERT INTO log VALUES (1)");
    node.stop();
    moveTo("2037-03-27T13:02:00Z");
    assertThat(node.value("SELECT state, next_run_at FROM sys.tasks"))
        .isEqualTo("waiting|2037-03-27 12:05:00+00");
    node.start();
    awaitRunsFor("2037-03-27 12:05:00+00");
    moveTo("2037-03-27T13:05:00Z");
    awaitRunsFor("2037-03-27 12:05:00+00", "2037-03-27 13:05:00+00");
  }

  @Test
  void aRetryWaitsForItsDelayAlsoAcrossARestart() throws Exception {
    node.run(
        "CREATE TASK k WITH (retries = 1, retry_delay = '1 hour') AS INSERT INTO late VALUES (1)");
    assertThat(node.notices())
        .anyMatch(notice -> notice.message().startsWith("the task would fail now"));
    node.run("EXECUTE TASK k");
    node.await("SELECT state, next_run_at FROM sys.tasks", "retrying|2037-03-27 13:00:00+00");
    node.run("CREATE TABLE late (n int)");
    node.restart();
    moveTo("2037-03-27T13:00:00Z");
    node.await(
        "SELECT attempt, state, started_at FROM sys.task_runs ORDER BY run_id",
        "1|failed|2037-03-27 12:00:00+00",
        "2|succeeded|2037-03-27 13:00:00+00");
  }

  @Test
  void aStopDuringAScheduledCheckLeavesNoRunAndTheTimeDue() throws Exception {
    node.run("CREATE TABLE pace AS SELECT 600 AS seconds");
    node.run(
        "CREATE TASK k SCHEDULE '1 hour' WHEN (SELECT pg_sleep(seconds) IS NULL OR seconds = 0 FROM pace) AS INSERT INTO log VALUES (1)");
    moveTo("2037-03-27T13:00:00Z");
    node.await("SELECT count(*) FROM pg_stat_activity WHERE query LIKE 'SELECT 1 WHERE%'", "1");
    node.stop();
    assertThat(node.rows("SELECT state FROM sys.task_runs")).isEmpty();

    node.run("UPDATE pace SET seconds = 0");
    node.start();
    awaitRunsFor("2037-03-27 13:00:00+00");
  }

  @Test
  void anInterruptionUsesUpNoRetry() throws Exception {
    String attempts = "SELECT attempt, state FROM sys.task_runs ORDER BY run_id";
    node.run("CREATE TASK k WITH (retries = 1, retry_delay = '0 s') AS SELECT pg_sleep(600)");
    node.run("EXECUTE TASK k");
    node.await(attempts, "1|running");
    node.run("ALTER TASK k AS INSERT INTO missing VALUES (1)");
    node.await(attempts, "1|interrupted", "2|failed", "3|failed");
    assertThat(node.value("SELECT retry_at FROM sys.tasks")).isEqualTo("NULL");
  }

  @Test
  void aRunThatKeepsKillingItsNodeIsGivenUp() {
    node.stop();
    node.run("CREATE TASK k AS SELECT 1");
    TaskRuns runs = new TaskRuns(catalog().pipelines());
    Endings endings =
        new Endings(
            TaskSpec.of(catalog().access().current().find(Pipeline.BOOK, task()).orElseThrow()),
            runs);
    TarnException restart = new TarnException(ErrorCode.SHUTTING_DOWN, "the node is stopping");
    for (int attempt = 1; attempt <= 5; attempt++) {
      TaskRun run = begin(runs, attempt, attempt);
      runs.end(
          run,
          attempt <= 2
              ? Endings.stopped(restart, clock.instant())
              : endings.cutOff(run, clock.instant()),
          List.of());
    }
    assertThat(node.rows("SELECT retry_at IS NOT NULL FROM sys.task_runs ORDER BY run_id"))
        .containsExactly("t", "t", "t", "t", "f");
  }

  @CanIgnoreReturnValue
  private TaskRun begin(TaskRuns runs, long id, int attempt) {
    TaskRun run =
        new TaskRun(
            task(),
            id,
            attempt,
            TaskRun.Cause.EXECUTE,
            "gone",
            Optional.empty(),
            clock.instant(),
            Optional.empty());
    runs.begin(run, TaskRuns.Requests.NONE, Progress.from(task(), Map.of()), List.of());
    return run;
  }

  @Test
  void aConditionThatStaysFalseIsLoggedOnceAndItsTimesAreNotMadeUpFor() throws Exception {
    node.run("CREATE TABLE wanted (n int)");
    node.run(
        "CREATE TASK k SCHEDULE '1 hour' WHEN EXISTS (SELECT 1 FROM wanted) AS INSERT INTO log VALUES (1)");
    String head = node.value("SELECT current_commit()");
    for (int hour = 13; hour < 18; hour++) {
      String time = "2037-03-27T" + hour + ":00:00Z";
      moveTo(time);
      Patience.eventually(() -> assertThat(TaskWorker.served(catalog(), task())).isEqualTo(time));
    }
    assertThat(node.value("SELECT current_commit()")).isEqualTo(head);
    assertThat(node.value("SELECT count(*) FROM sys.task_runs")).isEqualTo("0");
    node.await("SELECT count(*) FROM sys.audit WHERE door = 'pipeline'", "1");
    node.await("SELECT count(*) FROM sys.queries WHERE door = 'pipeline'", "1");

    node.run("INSERT INTO wanted VALUES (1)");
    node.restart();
    moveTo("2037-03-27T18:00:00Z");
    awaitRunsFor("2037-03-27 18:00:00+00");
  }

  @Test
  void theHistoryIsBounded() {
    node.stop();
    node.run("CREATE TASK k AS SELECT 1");
    TaskRuns runs = new TaskRuns(catalog().pipelines());
    for (long id : List.of(1L, 2L, TaskRuns.KEPT + 1L)) {
      begin(runs, id, 1);
    }
    assertThat(node.rows("SELECT run_id, state FROM sys.task_runs ORDER BY 1"))
        .containsExactly("2|interrupted", "1001|interrupted");
  }
}
