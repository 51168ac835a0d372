package dev.tarn.engine.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.common.Cancellation;
import dev.tarn.common.TarnException;
import dev.tarn.engine.Lake;
import dev.tarn.engine.LakeOptions;
import dev.tarn.engine.TestSession;
import dev.tarn.table.storage.Parallel;
import dev.tarn.table.storage.S3Access;
import dev.tarn.table.storage.StorageOptions;
import dev.tarn.testing.Minio;
import dev.tarn.testing.Relay;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * What queries fetch from a bucket, and what the cache keeps. Each column of {@code t} is a
 * megabyte of noise.
 */
class CacheTest {
  private static final long MEGABYTE = 1_000_000;
  private static final String ROWS =
      "SELECT i AS id, "
          + noise("a")
          + ", "
          + noise("b")
          + ", "
          + noise("c")
          + " FROM generate_series(1, 50000) s(i)";

  @TempDir static Path shared;
  private static Relay relay;
  private static LakeOptions base;

  @TempDir Path cache;
  private final Deque<AutoCloseable> open = new ArrayDeque<>();
  private Lake lake;
  private TestSession sql;

  private static String noise(String name) {
    return "left(md5('%s' || i), 16) AS %s".formatted(name, name);
  }

  @BeforeAll
  static void load() throws IOException {
    relay = new Relay(Minio.shared().endpoint());
    base = Buckets.lakeIn(shared);
    try (Lake loading = Lake.open(base);
        TestSession session = new TestSession(loading)) {
      session.run(
          "CREATE TABLE t AS "
              + ROWS
              + "; CREATE TABLE u AS FROM t; CREATE VIEW everything AS SELECT * FROM t");
      session.run(
          "CREATE TABLE thrice AS FROM t; INSERT INTO thrice FROM t; INSERT INTO thrice FROM t");
    }
  }

  @AfterAll
  static void closeRelay() throws IOException {
    if (relay != null) {
      relay.close();
    }
  }

  @AfterEach
  void stop() throws Exception {
    while (!open.isEmpty()) {
      open.pop().close();
    }
  }

  private void start(long bytes) {
    Map<String, String> properties = new HashMap<>(base.storage().properties());
    properties.put(S3Access.ENDPOINT, relay.endpoint());
    lake =
        Lake.open(
            base.withWarehouse(
                base.warehouse().orElseThrow(),
                new StorageOptions(properties, Optional.of(cache), bytes)));
    sql = new TestSession(lake);
    open.push(lake);
    open.push(sql);
  }

  /** How many columns' worth a query fetches. */
  private long fetchedBy(String query) {
    relay.takeCount();
    sql.run(query);
    return Math.round((double) relay.takeCount() / MEGABYTE);
  }

  private void assertReadsRightly(TestSession session, String table, String column) {
    String digest = "SELECT md5(string_agg(" + column + ", '' ORDER BY " + column + ")) FROM ";
    assertThat(session.value(digest + table))
        .isEqualTo(session.value(digest + "(" + ROWS + ") expected"));
  }

  private long bytesHeld() throws IOException {
    long bytes = 0;
    for (File file : Buckets.cachedFiles(lake.resources().cache())) {
      byte[] content = Files.readAllBytes(file.toPath());
      bytes += IntStream.range(0, content.length).filter(i -> content[i] != 0).count();
    }
    return bytes;
  }

  @Test
  void aQueryFetchesItsColumnsOnceAndNoOthers() {
    start(100 * MEGABYTE);
    assertThat(fetchedBy("SELECT count(*) FROM t")).isZero();
    assertThat(fetchedBy("SELECT max(a) FROM everything")).isEqualTo(1);
    assertThat(fetchedBy("WITH w AS (SELECT * FROM t) SELECT max(a) FROM w WHERE b > '0'"))
        .isEqualTo(1);
    assertThat(fetchedBy("SELECT max(a) FROM t WHERE EXISTS (SELECT * FROM u WHERE u.c = t.b)"))
        .isEqualTo(1);
    assertThat(fetchedBy("BEGIN; DELETE FROM u WHERE a = '1'; ROLLBACK")).isEqualTo(1);
    assertReadsRightly(sql, "t", "c");
  }

  @Test
  void aGlanceFetchesOnlyTheFilesThatFillIt() {
    start(100 * MEGABYTE);
    assertThat(fetchedBy("SELECT * FROM thrice LIMIT 0")).isZero();
    assertThat(fetchedBy("SELECT * FROM thrice WHERE 1 = 0")).isZero();
    assertThat(fetchedBy("EXPLAIN SELECT * FROM thrice JOIN u USING (a) WHERE u.b = 'x'")).isZero();
    assertThat(fetchedBy("SELECT a FROM thrice LIMIT 10")).isEqualTo(1);
    assertThat(sql.rows("SELECT id FROM thrice LIMIT 3 OFFSET 49999"))
        .containsExactly("50000", "1", "2");
    assertThat(sql.rows("SELECT id FROM thrice LIMIT 1 OFFSET floor(random()) + 100000"))
        .containsExactly("1");
    assertThat(sql.rows("SELECT id FROM thrice WHERE id = 7 LIMIT 3")).hasSize(3);
    assertThat(sql.rows("SELECT id FROM thrice ORDER BY id LIMIT 3"))
        .containsExactly("1", "1", "1");
  }

  @Test
  void whatWasJustWrittenIsNotFetched() {
    start(100 * MEGABYTE);
    sql.run("CREATE TABLE fresh AS " + ROWS);
    assertThat(fetchedBy("SELECT max(a), max(b) FROM fresh")).isZero();
  }

  @Test
  void theCacheOutlastsACleanEndButIsNotTrustedWithoutItsIndex() throws Exception {
    start(100 * MEGABYTE);
    assertThat(fetchedBy("SELECT max(a) FROM t")).isEqualTo(1);
    stop();
    start(100 * MEGABYTE);
    assertThat(fetchedBy("SELECT max(a) FROM t")).isZero();
    Path index = lake.resources().cache().resolve("index");
    assertThat(index).as("what a crash would leave").doesNotExist();
    stop();

    byte[] whole = Files.readAllBytes(index);
    Files.write(index, Arrays.copyOf(whole, whole.length - 1));
    start(100 * MEGABYTE);
    assertThat(fetchedBy("SELECT max(a) FROM t")).isEqualTo(1);
    assertThat(Buckets.cachedFiles(lake.resources().cache())).hasSize(1);
  }

  @Test
  void aSecondProcessLeavesTheFirstOnesFilesAlone() {
    start(100 * MEGABYTE);
    TestSession first = sql;
    assertReadsRightly(first, "t", "a");
    start(2 * MEGABYTE);
    assertReadsRightly(sql, "u", "b");
    assertReadsRightly(sql, "t", "c");
    sql = first;
    assertThat(fetchedBy("SELECT max(a) FROM t")).isZero();
  }

  @Test
  void aSmallCacheStaysWithinItsSizeAndStillAnswers() throws IOException {
    start(2_500_000);
    for (String column : List.of("a", "b", "c")) {
      for (String table : List.of("t", "u")) {
        assertReadsRightly(sql, table, column);
        assertThat(bytesHeld()).isLessThanOrEqualTo(2_500_000);
      }
    }
    sql.run("SELECT max(a), max(b) FROM t");
    assertThat(sql.value("SELECT count(*) FROM t JOIN u USING (a)")).isEqualTo("50000");
  }

  @Test
  void aQueryThatOutgrowsTheCacheSaysSoAndHoldsNothing() {
    start(2_500_000);
    for (String query :
        List.of("SELECT max(a) FROM thrice", "SELECT max(t.b) FROM t JOIN u USING (a)")) {
      assertThatThrownBy(() -> sql.run(query))
          .isInstanceOfSatisfying(
              TarnException.class,
              failure -> assertThat(failure.hint().orElseThrow()).contains("--cache-size"))
          .hasMessageContaining("the cache holds 2.4 MiB");
    }
    assertReadsRightly(sql, "t", "c");
  }

  @Test
  void readersTakeTurnsInACacheThatFitsFewOfThem() {
    start(2_500_000);
    List<String> reads = List.of("t a", "t b", "u a", "u c", "t a", "u b");
    Parallel.forEach(
        reads,
        new Cancellation(),
        read -> {
          try (TestSession session = new TestSession(lake)) {
            for (int i = 0; i < 3; i++) {
              assertReadsRightly(session, read.substring(0, 1), read.substring(2));
            }
          }
        });
  }

  @Test
  void aDamagedCopyIsFetchedAnew() throws IOException {
    start(100 * MEGABYTE);
    sql.run("SELECT max(a) FROM t");
    File copy = Buckets.cachedFiles(lake.resources().cache()).get(0);
    try (RandomAccessFile file = new RandomAccessFile(copy, "rw")) {
      file.write(new byte[(int) copy.length()]);
    }
    assertThatThrownBy(() -> sql.run("SELECT count(DISTINCT a) FROM t"))
        .isInstanceOf(TarnException.class);
    assertReadsRightly(sql, "t", "a");
  }
}
