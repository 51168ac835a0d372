package dev.tarn.engine.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.common.Cancellation;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.Lake;
import dev.tarn.engine.LakeOptions;
import dev.tarn.engine.TestSession;
import dev.tarn.table.storage.ObjectUrl;
import dev.tarn.table.storage.Parallel;
import dev.tarn.table.storage.Storage;
import dev.tarn.table.storage.Store;
import dev.tarn.testing.Minio;
import dev.tarn.testing.Postgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.core.sync.RequestBody;

/** A lake whose warehouse is a bucket: whose it is, what it leaves there, and life without it. */
class BucketLakeTest {
  @TempDir Path folder;

  private static String bucketOf(LakeOptions options) {
    return ObjectUrl.parse(options.warehouse().orElseThrow()).orElseThrow().bucket();
  }

  private LakeOptions node(String name, LakeOptions like) {
    return LakeOptions.in(folder.resolve(name))
        .withWarehouse(like.warehouse().orElseThrow(), like.storage());
  }

  private static String run(LakeOptions options, String statements) {
    try (Lake lake = Lake.open(options);
        TestSession sql = new TestSession(lake)) {
      return String.join(" ", sql.rows(statements));
    }
  }

  @Test
  void nodesThatStartAtOnceMakeOneLakeAndKeepNothingButCaches() throws Exception {
    LakeOptions bucket = Buckets.lakeIn(folder);
    try (Postgres postgres = Postgres.start()) {
      String url = postgres.newDatabase();
      Parallel.forEach(
          List.of("a", "b", "c"),
          new Cancellation(),
          name ->
              run(
                  node(name, bucket).withMetadata(url),
                  "CREATE TABLE " + name + " AS SELECT 1 AS n"));
      assertThat(
              run(
                  node("a", bucket).withMetadata(url),
                  "SELECT sum(n) FROM (FROM a UNION ALL FROM b UNION ALL FROM c) x"))
          .isEqualTo("3");
      assertThat(folder.resolve("a").toFile().list()).containsExactlyInAnyOrder("cache", "scratch");

      String empty = postgres.newDatabase();
      assertThat(Lake.exists(Buckets.lakeIn(folder).withMetadata(empty))).isFalse();
      assertThatThrownBy(() -> Lake.open(bucket.withMetadata(empty)))
          .hasMessageContaining("is empty")
          .hasMessageNotContaining(Postgres.PASSWORD);
      run(
          LakeOptions.in(folder.resolve("other")).withMetadata(empty),
          "CREATE TABLE local AS SELECT 1");
      assertThatThrownBy(() -> Lake.open(bucket.withMetadata(empty)))
          .hasMessageContaining("belongs to lake");
      assertThatThrownBy(() -> Lake.open(node("d", bucket)))
          .hasMessageContaining("metadata.db is missing");
      assertThatThrownBy(() -> Lake.open(LakeOptions.in(folder.resolve("a")).withMetadata(url)))
          .hasMessageContaining("is missing");
    }
  }

  @Test
  void whatIsNeverCommittedLeavesNothing() {
    LakeOptions options = Buckets.lakeIn(folder);
    run(options, "CREATE TABLE t AS SELECT 1 AS n");
    List<String> before = Minio.shared().keys(bucketOf(options));
    run(options, "BEGIN; INSERT INTO t VALUES (2); CREATE TABLE u AS FROM t; ROLLBACK");
    run(options, "BEGIN; CREATE TABLE u AS FROM t; DROP TABLE u; COMMIT");
    assertThat(
            run(
                options,
                "CREATE TEMP TABLE mine AS FROM t; UPDATE mine SET n = 5; SELECT n FROM mine"))
        .isEqualTo("5");
    assertThat(Minio.shared().keys(bucketOf(options))).isEqualTo(before);
  }

  @Test
  void aCheckAsksTheBucketAndNotTheCache() {
    LakeOptions options = Buckets.lakeIn(folder);
    try (Lake lake = Lake.open(options);
        TestSession sql = new TestSession(lake)) {
      sql.run("CREATE TABLE t WITH (tail_rows = 0) AS SELECT 1 AS n; INSERT INTO t VALUES (2)");
      List<String> files = sql.rows("SELECT path FROM sys.files");
      Store store = lake.resources().warehouse().storage().storeOf(files.get(0));
      store.delete(files.get(0));
      store.write(files.get(1), new byte[(int) store.read(files.get(1), 0, 1).fileBytes()]);
      assertThat(lake.check().problems())
          .containsExactlyInAnyOrder(
              "table \"t\": " + files.get(0) + " is missing",
              "table \"t\": " + files.get(1) + " is damaged: its checksum does not match");
    }
  }

  @Test
  void aFolderCopiedToABucketIsTheSameLake() throws IOException {
    run(LakeOptions.in(folder), "CREATE TABLE t AS FROM (VALUES (1), (2), (3)) v(n)");
    run(LakeOptions.in(folder), "DELETE FROM t WHERE n = 1");
    LakeOptions moved = Buckets.lakeIn(folder);
    Path warehouse = folder.resolve("warehouse");
    try (Stream<Path> files = Files.walk(warehouse)) {
      files
          .filter(Files::isRegularFile)
          .forEach(
              file ->
                  Minio.shared()
                      .client()
                      .putObject(
                          put ->
                              put.bucket(bucketOf(moved)).key("lake/" + warehouse.relativize(file)),
                          RequestBody.fromFile(file)));
    }
    assertThat(run(moved, "SELECT count(*) FROM t")).isEqualTo("2");
    assertThatThrownBy(() -> Lake.open(LakeOptions.in(folder)))
        .hasMessageContaining("has moved to " + moved.warehouse().orElseThrow());
    Storage.discardFolder(warehouse);
    assertThat(run(moved, "UPDATE t SET n = 20 WHERE n = 2; SELECT n FROM t ORDER BY n"))
        .isEqualTo("3 20");
    assertThat(warehouse).doesNotExist();
  }

  @Test
  void anOutageFailsStatementsAndEndsByItself() throws Exception {
    try (Minio minio = Minio.start();
        Lake lake = Lake.open(Buckets.lakeIn(folder, minio));
        TestSession sql = new TestSession(lake)) {
      sql.run(
          "CREATE TABLE t WITH (tail_rows = 0) AS SELECT i AS n, i % 20 AS p FROM generate_series(1, 20) g(i); ALTER TABLE t SET PARTITIONED BY (p); INSERT INTO t FROM t");
      minio.stop();
      assertThat(sql.value("SELECT sum(n) FROM t")).as("from the cache").isEqualTo("420");
      Buckets.clearCache(lake);
      for (String statement :
          List.of(
              "SELECT sum(n) FROM t", "INSERT INTO t VALUES (1, 1)", "CREATE TABLE u (n int)")) {
        assertThatThrownBy(() -> sql.run(statement))
            .isInstanceOfSatisfying(
                TarnException.class,
                failure -> assertThat(failure.code()).isEqualTo(ErrorCode.STORAGE_UNAVAILABLE))
            .hasMessageContaining(minio.endpoint() + " does not answer");
      }
      minio.startAgain();
      sql.run("INSERT INTO t VALUES (80, 1); CREATE TABLE u (n int)");
      assertThat(sql.value("SELECT sum(n) FROM t")).isEqualTo("500");
      assertThat(lake.check().problems()).isEmpty();
    }
  }
}
