package dev.tarn.pipeline.task;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.LakeOptions;
import dev.tarn.pipeline.TestLake;
import dev.tarn.testing.Postgres;
import dev.tarn.testing.Relay;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Streams and tasks on two nodes that share a PostgreSQL metadata database. */
class TwoNodesTest {
  private static Postgres postgres;

  private Path folder;
  private String url;
  private TestLake one;
  private TestLake two;

  @BeforeAll
  static void startPostgres() throws Exception {
    postgres = Postgres.start();
  }

  @AfterAll
  static void stopPostgres() throws IOException {
    postgres.close();
  }

  @BeforeEach
  void openNodes(@TempDir Path directory) throws Exception {
    folder = directory;
    url = postgres.newDatabase();
    one = node(url);
    two = node(url);
  }

  private TestLake node(String metadata) {
    return new TestLake(LakeOptions.in(folder).withMetadata(metadata));
  }

  @AfterEach
  void closeNodes() {
    one.close();
    two.close();
  }

  @Test
  void racingConsumersTakeEachChangeOnceBesideUpkeep() throws Exception {
    int rows = 40;
    one.run("CREATE TABLE t (n int); CREATE TABLE taken (n int); CREATE STREAM s ON TABLE t");
    one.run(
        "CREATE TASK k SCHEDULE '100 ms' WHEN stream_has_data('s') AS INSERT INTO taken SELECT n FROM s");
    one.start();
    two.start();
    AtomicBoolean writing = new AtomicBoolean(true);
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      List<Future<?>> consumers =
          List.of(
              threads.submit(
                  () -> consume(one, "s1", "INSERT INTO taken SELECT n FROM s", writing)),
              threads.submit(
                  () ->
                      consume(
                          two,
                          "s1",
                          "BEGIN; SELECT count(*) FROM t; INSERT INTO taken SELECT n FROM s; COMMIT",
                          writing)));
      for (int n = 1; n <= rows; n++) {
        two.run("INSERT INTO t VALUES (" + n + ")");
        if (n % 10 == 0) {
          two.run("OPTIMIZE t");
          two.run("VACUUM RETAIN '0 seconds'");
        }
      }
      writing.set(false);
      for (Future<?> consumer : consumers) {
        consumer.get();
      }
    } finally {
      writing.set(false);
      threads.shutdown();
    }
    two.await("SELECT stream_has_data('s')", "f");
    assertThat(two.value("SELECT count(*), count(DISTINCT n) FROM taken"))
        .isEqualTo(rows + "|" + rows);
    assertThat(two.rows("SELECT error FROM sys.task_runs WHERE state = 'failed'")).isEmpty();
  }

  private static void consume(TestLake node, String connection, String sql, AtomicBoolean writing) {
    while (writing.get()) {
      try {
        node.run(connection, sql);
      } catch (TarnException failure) {
        assertThat(failure.code())
            .as(failure.getMessage())
            .isEqualTo(ErrorCode.SERIALIZATION_FAILURE);
        node.run(connection, "ROLLBACK");
      }
    }
  }

  @Test
  void runsNeverOverlapAndAreRequestedFromAnyNode() throws Exception {
    one.run("CREATE TABLE log (n bigint)");
    one.run(
        "CREATE TASK k SCHEDULE '100 ms' AS $$ SELECT pg_sleep(0.2); INSERT INTO log SELECT count(*) FROM log $$");
    one.run("CREATE TASK next AFTER k AS SELECT 1");
    one.start();
    one.await("SELECT count(*) >= 2 FROM log", "t");
    two.start();
    two.run("EXECUTE TASK k");
    two.await("SELECT state FROM sys.task_runs WHERE cause = 'execute'", "succeeded");
    one.stop();
    two.await(
        "SELECT count(DISTINCT node) FROM sys.task_runs WHERE task_name = 'k' AND state = 'succeeded'",
        "2");
    two.await(
        "SELECT count(*) > 0 FROM sys.task_runs WHERE task_name = 'next' AND state = 'succeeded'",
        "t");
    two.stop();
    // Two runs at once would have counted the same rows.
    assertThat(
            two.value(
                "SELECT count(*) = count(DISTINCT n) AND count(*) = (SELECT count(*) FROM sys.task_runs WHERE task_name = 'k' AND state = 'succeeded') FROM log"))
        .isEqualTo("t");
  }

  @Test
  void aRunWhoseNodeIsCutOffIsShownAsSuchAndDoneOnceByAnother() throws Exception {
    one.run("CREATE TABLE log (n int); CREATE TABLE pace AS SELECT 600 AS seconds");
    one.run(
        "CREATE TASK k AS $$ INSERT INTO log VALUES (1); SELECT pg_sleep(seconds) FROM pace $$");
    one.run("EXECUTE TASK k");
    Relay relay = new Relay("http://127.0.0.1:" + postgres.port());
    try (TestLake doomed =
        node(url.replace(":" + postgres.port(), ":" + URI.create(relay.endpoint()).getPort()))) {
      try (relay) {
        doomed.start();
        doomed.await(
            "SELECT count(*) FROM pg_stat_activity WHERE query LIKE 'SELECT pg_sleep%'", "1");
      }
      one.await("SELECT state FROM sys.task_runs", "interrupted");
      one.run("UPDATE pace SET seconds = 0");
      two.start();
      one.await(
          "SELECT attempt, state, ended_at IS NULL FROM sys.task_runs ORDER BY run_id",
          "1|interrupted|t",
          "2|succeeded|f");
    }
    assertThat(one.value("SELECT count(*) FROM log")).isEqualTo("1");
  }
}
