package dev.tarn.pipeline.pipe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.LakeOptions;
import dev.tarn.engine.copy.Inbox;
import dev.tarn.pipeline.TestLake;
import dev.tarn.table.storage.StorageOptions;
import dev.tarn.testing.Minio;
import dev.tarn.testing.Patience;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.core.sync.RequestBody;

class BucketPipeTest {
  private static Minio minio;

  @TempDir Path folder;
  private final List<Call> calls = new CopyOnWriteArrayList<>();
  private final AtomicReference<Runnable> beforeDownload = new AtomicReference<>();
  private String bucket;
  private TestLake lake;

  private record Call(String method, List<Object> arguments) {}

  @BeforeAll
  static void startMinio() throws Exception {
    minio = Minio.start();
  }

  @AfterAll
  static void stopMinio() {
    if (minio != null) {
      minio.close();
    }
  }

  @BeforeEach
  void open() {
    bucket = minio.newBucket();
    lake =
        new TestLake(
                LakeOptions.in(folder)
                    .withStores(
                        Optional.empty(), Optional.empty(), StorageOptions.of(minio.properties()))
                    .withWiring(WatchedStores.by(this::watch)))
            .start();
    lake.run("CREATE TABLE t (n int, _file text)");
  }

  private void watch(String method, List<Object> arguments) {
    if (!arguments.isEmpty() && arguments.get(0).toString().startsWith("s3://")) {
      calls.add(new Call(method, arguments));
      if (method.equals("stream")) {
        Optional.ofNullable(beforeDownload.getAndSet(null)).ifPresent(Runnable::run);
      }
    }
  }

  @AfterEach
  void close() {
    lake.close();
  }

  private void put(String key, int n) {
    minio
        .client()
        .putObject(
            put -> put.bucket(bucket).key(key), RequestBody.fromString("{\"n\": " + n + "}\n"));
  }

  private void createPipe() {
    lake.run("CREATE PIPE p AS COPY t FROM 's3://" + bucket + "/in/*.jsonl' WITH (poll '100 ms')");
  }

  @Test
  void aPollIsTwoListingsOfWhichOneStartsAfterTheLastName() throws Exception {
    int count = Inbox.PAGE + 50;
    IntStream.rangeClosed(1, count).parallel().forEach(n -> put("in/%05d.jsonl".formatted(n), n));
    createPipe();
    lake.await("SELECT count(*), sum(n) FROM t", count + "|" + count * (count + 1) / 2);
    assertThat(calls).filteredOn(call -> call.method().equals("stream")).hasSize(count);

    String records = "SELECT current_commit(), count(*) FROM sys.audit WHERE door = 'pipeline'";
    String before = lake.value(records);
    calls.clear();
    Patience.eventually(() -> assertThat(calls).hasSizeGreaterThanOrEqualTo(8));
    List<Call> idle = List.copyOf(calls).subList(0, 8);
    assertThat(idle)
        .allMatch(
            call ->
                call.method().equals("listAfter") && call.arguments().get(3).equals(Inbox.PAGE));
    Optional<String> mark = Optional.of("s3://%s/in/%05d.jsonl".formatted(bucket, count));
    assertThat(idle).filteredOn(call -> call.arguments().get(2).equals(mark)).hasSize(4);
    assertThat(lake.value(records)).isEqualTo(before);

    put("in/01020a.jsonl", -1);
    put("in/00000.jsonl", -2);
    put("in/01030.jsonl", -100);
    lake.await("SELECT loaded_files, changed_files FROM sys.pipes", count + 1 + "|1");
    assertThat(lake.rows("SELECT n FROM t WHERE n < 0 ORDER BY n")).containsExactly("-2", "-1");
  }

  @Test
  void anyNameIsLoadedOrSetAside() throws Exception {
    put("in/a b+c%20é'.jsonl", 1);
    put("in/d#.jsonl", 2);
    put("in/deeper/e.jsonl", 3);
    put("in/f.txt", 4);
    createPipe();
    lake.await("SELECT n, _file FROM t", "1|s3://" + bucket + "/in/a b+c%20é'.jsonl");
    assertThat(lake.rows("SELECT state FROM sys.pipe_files ORDER BY path"))
        .containsExactly("loaded", "failed");
    assertThatThrownBy(() -> lake.run("CREATE PIPE q AS COPY t FROM 's3://no-such-bucket/*'"))
        .hasMessageContaining("does not exist");
  }

  @Test
  void anObjectThatIsReplacedDuringItsLoadArrivesOnceAndIsRecordedAsItWasRead() throws Exception {
    put("in/a.jsonl", 1);
    beforeDownload.set(() -> put("in/a.jsonl", 2));
    createPipe();
    lake.await("SELECT n FROM t", "2");
    put("in/b.jsonl", 3);
    lake.await("SELECT n FROM t ORDER BY n", "2", "3");
    assertThat(lake.rows("SELECT state FROM sys.pipe_files")).containsExactly("loaded", "loaded");
  }

  @Test
  void anObjectThatCannotBeReadWaitsAndHoldsUpNoOther() throws Exception {
    put("in/a.jsonl", 1);
    put("in/b.jsonl", 1);
    beforeDownload.set(
        () -> {
          throw new TarnException(ErrorCode.IO_ERROR, "access denied");
        });
    createPipe();
    lake.await(
        "SELECT state, error FROM sys.pipe_files ORDER BY state",
        "loaded|NULL",
        "waiting|access denied");
  }

  @Test
  void aStoreThatGoesAwayIsWaitedForAndNothingIsSetAside() throws Exception {
    put("in/a.jsonl", 1);
    beforeDownload.set(minio::stop);
    createPipe();
    try {
      lake.await(
          "SELECT state, error LIKE '%does not answer%', waiting_files, failed_files FROM sys.pipes",
          "retrying|t|1|0");
    } finally {
      minio.startAgain();
    }
    lake.await("SELECT state, loaded_files, (SELECT sum(n) FROM t) FROM sys.pipes", "running|1|1");
  }
}
