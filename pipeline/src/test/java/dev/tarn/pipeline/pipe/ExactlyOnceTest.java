package dev.tarn.pipeline.pipe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.catalog.pipeline.PipeFile;
import dev.tarn.catalog.pipeline.PipeFiles;
import dev.tarn.catalog.pipeline.Pipeline;
import dev.tarn.catalog.pipeline.PipelineStore;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.LakeOptions;
import dev.tarn.engine.Wiring;
import dev.tarn.pipeline.TestLake;
import dev.tarn.testing.Patience;
import dev.tarn.testing.Postgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two nodes whose metadata is in PostgreSQL. */
class ExactlyOnceTest {
  private static Postgres postgres;

  @TempDir Path folder;
  private LakeOptions options;
  private Path in;

  @BeforeAll
  static void startPostgres() throws Exception {
    postgres = Postgres.startDurable();
  }

  @AfterAll
  static void stopPostgres() throws IOException {
    if (postgres != null) {
      postgres.close();
    }
  }

  @BeforeEach
  void prepare() throws Exception {
    options = LakeOptions.in(folder.resolve("lake")).withMetadata(postgres.newDatabase());
    in = Files.createDirectory(folder.resolve("in"));
  }

  private void deliver(int n, String value) throws IOException {
    Files.move(
        Files.writeString(folder.resolve("draft"), "{\"n\": " + value + "}\n"),
        in.resolve(n + ".jsonl"),
        StandardCopyOption.ATOMIC_MOVE);
  }

  private void createPipe(TestLake node) {
    node.run("CREATE TABLE t (n int)");
    node.run("CREATE PIPE p AS COPY t FROM '" + in + "/*' WITH (poll '100 ms', settle '0 s')");
  }

  private static Pipeline pipeOf(TestLake node) {
    return Pipeline.named(
            node.lake().resources().catalog().access().current(), Pipeline.Kind.PIPE, "p")
        .orElseThrow();
  }

  @Test
  void aNodeThatWasOnlyThoughtDeadLoadsNothingAgain() throws Exception {
    AtomicBoolean armed = new AtomicBoolean();
    CompletableFuture<Void> stalled = new CompletableFuture<>();
    CompletableFuture<Void> awake = new CompletableFuture<>();
    Wiring stalling =
        WatchedStores.by(
            (method, arguments) -> {
              if (method.matches("upload.*|createAll|write") && armed.getAndSet(false)) {
                stalled.complete(null);
                awake.join();
              }
            });
    try (TestLake slow = new TestLake(options.withWiring(stalling)).start();
        TestLake other = new TestLake(options)) {
      try {
        createPipe(slow);
        armed.set(true);
        deliver(1, "1");
        stalled.get(Patience.LONGEST.toSeconds(), TimeUnit.SECONDS);
        other
            .lake()
            .resources()
            .catalog()
            .leases()
            .seize("pipeline/" + pipeOf(other).id().value(), "nobody", Duration.ZERO);
        other.start().await("SELECT n FROM t", "1");
      } finally {
        awake.complete(null);
      }
      slow.stop();
      deliver(2, "2");
      other.await("SELECT n FROM t ORDER BY n", "1", "2");
    }
  }

  @Test
  void theRecordAloneRejectsASecondLoad() throws Exception {
    try (TestLake node = new TestLake(options).start()) {
      createPipe(node);
      deliver(1, "1");
      node.await("SELECT n FROM t", "1");
      node.stop();
      PipelineStore store = node.lake().resources().catalog().pipelines();
      PipeFiles files = new PipeFiles(store, pipeOf(node).id());
      PipeFile stale = PipeFile.waiting(in + "/1.jsonl", "other", 0, Instant.EPOCH, Instant.EPOCH);

      // A worker that has not learned how its last commit ended could do any of these.
      files.queue(List.of(stale));
      files.update(List.of(stale), List.of(stale.path()), List.of());
      assertThatThrownBy(
              () -> store.write(List.of(files.loading(List.of(stale), Instant.EPOCH)), sql -> {}))
          .hasMessageContaining("has been loaded meanwhile");
      assertThat(node.rows("SELECT state FROM sys.pipe_files")).containsExactly("loaded");
    }
  }

  @Test
  void eachFileArrivesOnceThroughFailedWritesHandoversAndCrashesOfTheDatabase() throws Exception {
    Random random = new Random(7);
    AtomicInteger failIn = new AtomicInteger();
    Wiring failing =
        WatchedStores.by(
            (method, arguments) -> {
              if (method.matches("upload.*|createAll|write") && failIn.decrementAndGet() == 0) {
                throw new TarnException(ErrorCode.STORAGE_UNAVAILABLE, "the warehouse is away");
              }
            });
    try (TestLake first = new TestLake(options.withWiring(failing)).start();
        TestLake second = new TestLake(options.withWiring(failing)).start()) {
      createPipe(first);
      deliver(0, "\"ze\\u0000ro\"");
      int count = 0;
      for (int round = 0; round < 8; round++) {
        failIn.set(1 + random.nextInt(3));
        for (int i = 0; i < 5; i++) {
          deliver(++count, Integer.toString(count));
        }
        first.await("SELECT count(*) FROM sys.pipe_files", Integer.toString(count + 1));
        if (round % 4 == 3) {
          postgres.crash();
          postgres.resume();
        } else {
          TestLake node = round % 2 == 0 ? first : second;
          node.stop();
          node.start();
        }
      }
      second.await(
          "SELECT loaded_files, failed_files, waiting_files FROM sys.pipes", count + "|1|0");
      assertThat(second.value("SELECT count(*), count(DISTINCT n) FROM t"))
          .isEqualTo(count + "|" + count);

      deliver(1, "-1");
      second.run("ALTER PIPE p RETRY");
      second.await("SELECT changed_files, failed_files, waiting_files FROM sys.pipes", "1|1|0");
      second.run("DROP PIPE p");
      assertThat(
              second
                  .lake()
                  .resources()
                  .catalog()
                  .pipelines()
                  .database()
                  .reader()
                  .number("SELECT count(*) FROM pipe_files"))
          .isZero();
      assertThat(second.lake().check().problems()).isEmpty();
    }
  }
}
