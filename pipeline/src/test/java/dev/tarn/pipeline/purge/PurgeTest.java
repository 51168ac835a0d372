package dev.tarn.pipeline.purge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.LakeOptions;
import dev.tarn.engine.Notice;
import dev.tarn.engine.Wiring;
import dev.tarn.pipeline.TestLake;
import dev.tarn.table.storage.StorageOptions;
import dev.tarn.table.storage.Store;
import dev.tarn.testing.Decoded;
import dev.tarn.testing.Minio;
import dev.tarn.testing.Patience;
import dev.tarn.testing.Postgres;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** After a purge, a marker is in no file. */
class PurgeTest {
  private static final String MARKER = "zq7marker";
  private static final String PURGE = "PURGE FROM t WHERE company = '" + MARKER + "'";

  @TempDir Path folder;

  private static void fill(TestLake lake, int version) {
    Stream.of(
            "CREATE TABLE t (id int PRIMARY KEY, company text, note text) WITH (auto_maintenance = false, format_version = "
                + version
                + ")",
            "INSERT INTO t SELECT n, if(n % 7 = 0, '@', 'c' || n % 3), if(n % 7 = 0, '@ note ', 'note ') || n FROM range(3000) r(n)",
            "CREATE STREAM unread ON TABLE t",
            "CREATE DYNAMIC TABLE latest TARGET_LAG DOWNSTREAM AS SELECT company, max(note) AS note, count(*) AS n FROM t GROUP BY 1",
            "CREATE DYNAMIC TABLE upper TARGET_LAG DOWNSTREAM AS SELECT DISTINCT note FROM latest",
            "CREATE TAG launch",
            "DELETE FROM t WHERE id % 2 = 0",
            "ALTER TABLE t SET PARTITIONED BY (company)",
            "INSERT INTO t VALUES (5000, '@', '@ flushed'), (5001, 'c1', 'flushed')",
            "FLUSH t",
            "CREATE BRANCH side",
            "USE BRANCH side",
            "INSERT INTO t VALUES (6000, '@', '@ on a branch'), (6001, 'c1', 'on a branch')",
            "OPTIMIZE t",
            "USE BRANCH main",
            "CREATE BRANCH gone",
            "USE BRANCH gone",
            "UPDATE t SET note = note || '!' WHERE company = '@'",
            "USE BRANCH main",
            "DROP BRANCH gone",
            "INSERT INTO t VALUES (7000, '@', '@ in the tail'), (7001, 'c1', 'in the tail')",
            "REFRESH DYNAMIC TABLE upper",
            "SELECT max(note) FROM t WHERE company = '@' -- @")
        .forEach(sql -> lake.run(sql.replace("@", MARKER)));
    assertThatThrownBy(() -> lake.run("SELECT note::int FROM t WHERE id = 7000"))
        .hasMessageContaining(MARKER);
  }

  private static List<String> others(TestLake lake) {
    return Stream.of("main", "side", "launch")
        .map(
            ref ->
                lake.value(
                    "SELECT count(*), md5(string_agg(id || note, ',' ORDER BY id)) FROM t AT (VERSION => '"
                        + ref
                        + "') WHERE company LIKE 'c%'"))
        .toList();
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void aMarkerIsInNoFileOfTheLake(int version) {
    try (TestLake lake = new TestLake(LakeOptions.in(folder))) {
      fill(lake, version);
      List<String> before = others(lake);
      assertThat(Decoded.holding(MARKER, folder))
          .extracting(Path::toString)
          .anyMatch(name -> name.endsWith(".parquet"))
          .anyMatch(name -> name.endsWith(".avro"))
          .anyMatch(name -> name.endsWith("metadata.db"));

      assertThat(lake.rows(PURGE)).isEmpty();
      assertThat(lake.notices())
          .extracting(Notice::message)
          .anyMatch(text -> text.startsWith("public.t: purged"))
          .anyMatch(text -> text.startsWith("copies outside the lake: not reached"));

      assertThat(Decoded.holding(MARKER, folder)).isEmpty();
      assertThat(others(lake)).isEqualTo(before);
      assertThat(lake.rows("SELECT company FROM latest ORDER BY 1"))
          .containsExactly("c0", "c1", "c2");
      lake.run("MERGE BRANCH side INTO main");
      assertThat(lake.rows("SELECT id FROM unread WHERE id >= 5000 ORDER BY 1"))
          .containsExactly("5001", "6001", "7001");
      assertThat(lake.lake().check().problems()).isEmpty();
    }
    assertThat(Decoded.holding(MARKER, folder)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ALTER TABLE s.t RENAME COLUMN who.company TO firm; OPTIMIZE s.t; PURGE FROM s.t WHERE who.firm = '@'",
        "DROP SCHEMA s CASCADE; CREATE SCHEMA s; CREATE TABLE s.t (id int); PURGE FROM s.t WHERE id = 1",
        "CREATE DYNAMIC TABLE d TARGET_LAG DOWNSTREAM AS SELECT avg(id) AS a FROM s.t GROUP BY who.company; DROP DYNAMIC TABLE d; PURGE FROM s.t WHERE id = 1"
      })
  void aMarkerGoesFromWhatWasRenamedOrDropped(String statements) {
    try (TestLake lake = new TestLake(LakeOptions.in(folder))) {
      lake.run(
          "CREATE SCHEMA s; CREATE TABLE s.t (id int, who struct(company text)) WITH (tail_rows = 0)");
      lake.run("INSERT INTO s.t VALUES (1, {'company': '" + MARKER + "'})");
      lake.run("INSERT INTO s.t VALUES (2, {'company': 'other'})");
      lake.run("CREATE TAG launch");
      lake.run("OPTIMIZE s.t");

      Stream.of(statements.replace("@", MARKER).split("; ", -1)).forEach(lake::run);

      assertThat(Decoded.holding(MARKER, folder)).isEmpty();
      assertThat(lake.rows("SELECT id, who.company FROM s.t AT (VERSION => 'launch')"))
          .containsExactly("2|other");
    }
  }

  @Test
  void aMarkerGoesFromStatementsThatNameTheTableOtherwise() {
    try (TestLake lake = new TestLake(LakeOptions.in(folder))) {
      lake.run("CREATE TABLE people (id int, note text)");
      lake.run("CREATE STREAM unread ON TABLE people");
      lake.run("INSERT INTO U&\"\\0070eople\" VALUES (1, '" + MARKER + "')");
      lake.run("SELECT id FROM unread WHERE note = '" + MARKER + "'");

      lake.run("PURGE FROM people WHERE id = 1");

      assertThat(Decoded.holding(MARKER, folder)).isEmpty();
    }
  }

  @Test
  void aMarkerGoesFromTheErrorsOfPipelines() throws Exception {
    try (TestLake lake = TestLake.running(folder)) {
      lake.run("CREATE TABLE t (id int, note text); CREATE TABLE numbers (n int)");
      lake.run("CREATE DYNAMIC TABLE d TARGET_LAG DOWNSTREAM AS SELECT note::int AS n FROM t");
      lake.run("CREATE TASK k AS INSERT INTO numbers SELECT note::int FROM t");
      lake.run("INSERT INTO t VALUES (1, '" + MARKER + "')");
      assertThatThrownBy(() -> lake.run("REFRESH DYNAMIC TABLE d")).hasMessageContaining(MARKER);
      lake.run("EXECUTE TASK k");
      lake.await("SELECT state FROM sys.task_runs", "failed");

      lake.run("PURGE FROM t WHERE id = 1");

      assertThat(Decoded.holding(MARKER, folder)).isEmpty();
    }
  }

  @Test
  void aMarkerIsInNoObjectAndInNoNodesCache() throws Exception {
    Minio minio = Minio.shared();
    String bucket = minio.newBucket();
    try (Postgres postgres = Postgres.start()) {
      String database = postgres.newDatabase();
      Function<String, TestLake> node =
          name ->
              new TestLake(
                  LakeOptions.in(folder.resolve(name))
                      .withMetadata(database)
                      .withMasterKeyFile(Optional.of(folder.resolve("master.key")))
                      .withWarehouse(
                          "s3://" + bucket + "/lake", StorageOptions.of(minio.properties())));
      Supplier<List<String>> objects =
          () ->
              minio.keys(bucket).stream()
                  .filter(
                      key ->
                          (key
                                  + Decoded.text(
                                      minio
                                          .client()
                                          .getObjectAsBytes(get -> get.bucket(bucket).key(key))
                                          .asByteArray()))
                              .contains(MARKER))
                  .toList();
      try (TestLake lake = node.apply("one");
          TestLake other = node.apply("two")) {
        fill(lake, 2);
        List<String> before = others(other);
        assertThat(objects.get()).isNotEmpty();
        assertThat(Decoded.holding(MARKER, folder.resolve("one/cache"))).isNotEmpty();
        assertThat(Decoded.holding(MARKER, folder.resolve("two/cache"))).isNotEmpty();

        assertThat(lake.rows(PURGE.replace("PURGE", "PURGE VERBOSE")))
            .anyMatch(row -> row.startsWith("the metadata database|not reached"));

        assertThat(objects.get()).isEmpty();
        assertThat(Decoded.holding(MARKER, folder.resolve("one"))).isEmpty();
        Patience.eventually(
            () -> assertThat(Decoded.holding(MARKER, folder.resolve("two"))).isEmpty());
        assertThat(others(other)).isEqualTo(before);
        assertThat(other.rows("SELECT DISTINCT company FROM t ORDER BY 1"))
            .containsExactly("c0", "c1", "c2");
      }
    }
  }

  @Test
  void oneThatFailsAtAnyWriteOrDeleteLosesNothingAndIsResumed() {
    AtomicInteger calls = new AtomicInteger(Integer.MAX_VALUE);
    try (TestLake lake =
        new TestLake(
            LakeOptions.in(folder)
                .withWiring(Wiring.DIRECT.withStorage(store -> failing(store, calls))))) {
      fill(lake, 2);
      List<String> before = others(lake);
      int failures = 0;
      for (int allowed = 0;
          !lake.rows("SELECT state FROM sys.purges").contains("finished");
          allowed += 1 + allowed / 4) {
        calls.set(allowed);
        try {
          lake.run(allowed == 0 ? PURGE : "PURGE RESUME 1");
        } catch (TarnException failure) {
          assertThat(failure.hint())
              .as(failure.toString())
              .hasValueSatisfying(hint -> assertThat(hint).contains("PURGE RESUME 1"));
          failures++;
        }
        calls.set(Integer.MAX_VALUE);
        lake.restart();
        assertThat(others(lake)).isEqualTo(before);
      }
      assertThat(failures).isGreaterThan(5);
      assertThat(Decoded.holding(MARKER, folder)).isEmpty();
      assertThat(lake.lake().check().problems()).isEmpty();
    }
  }

  private static Store failing(Store store, AtomicInteger calls) {
    return (Store)
        Proxy.newProxyInstance(
            Store.class.getClassLoader(),
            new Class<?>[] {Store.class},
            (proxy, method, arguments) -> {
              if (method.getName().matches("(write|upload|create|delete).*")
                  && calls.getAndDecrement() <= 0) {
                throw new TarnException(ErrorCode.STORAGE_UNAVAILABLE, "the store is down");
              }
              try {
                return method.invoke(store, arguments);
              } catch (InvocationTargetException failure) {
                throw failure.getCause();
              }
            });
  }

  @Test
  void writersAndUpkeepGoOnBesideItAndLoseNothing() throws Exception {
    try (TestLake lake = new TestLake(LakeOptions.in(folder))) {
      lake.run(
          "CREATE TABLE t AS SELECT n AS id, 'c' || n % 10 AS company, 0 AS count FROM range(5000) r(n)");
      AtomicBoolean done = new AtomicBoolean();
      CompletableFuture<Integer> writer =
          CompletableFuture.supplyAsync(
              () -> {
                int updates = 0;
                for (; !done.get(); updates++) {
                  lake.run("s1", "UPDATE t SET count = count + 1 WHERE id % 1000 = 9");
                  try {
                    lake.run(
                        "s1",
                        updates % 5 == 0
                            ? "OPTIMIZE t"
                            : updates % 2 == 0 ? "FLUSH t" : "SELECT sum(id) FROM t");
                  } catch (TarnException overtaken) {
                    assertThat(overtaken.code())
                        .as(overtaken.toString())
                        .isEqualTo(ErrorCode.SERIALIZATION_FAILURE);
                  }
                }
                return updates;
              });
      try {
        IntStream.range(0, 6)
            .forEach(company -> lake.run("PURGE FROM t WHERE company = 'c" + company + "'"));
      } finally {
        done.set(true);
      }
      int updates = writer.get();
      assertThat(lake.value("SELECT count(*), sum(count) FROM t")).isEqualTo("2000|" + 5 * updates);
      assertThat(lake.lake().check().problems()).isEmpty();
    }
  }
}
