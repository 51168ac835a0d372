package dev.tarn.pipeline.dynamic;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.engine.LakeOptions;
import dev.tarn.pipeline.TestLake;
import dev.tarn.table.storage.StorageOptions;
import dev.tarn.testing.Minio;
import dev.tarn.testing.Postgres;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Refreshes at work while their sources change, on two nodes that share PostgreSQL and a bucket.
 */
class ChainTest {

  private static final String TOTALS =
      "SELECT account, sum(amount) AS total FROM payments %s GROUP BY account";

  @Test
  void everyVersionOfAChainIsOfOneCommit(@TempDir Path folder) throws Exception {
    try (Postgres postgres = Postgres.start();
        Minio minio = Minio.start()) {
      Optional<String> metadata = Optional.of(postgres.newDatabase());
      Optional<String> bucket = Optional.of("s3://" + minio.newBucket() + "/lake");
      Function<String, TestLake> node =
          name ->
              new TestLake(
                  LakeOptions.in(folder.resolve(name))
                      .withStores(metadata, bucket, StorageOptions.of(minio.properties())));
      try (TestLake one = node.apply("one");
          TestLake other = node.apply("other")) {
        play(one.start(), other);
      }
    }
  }

  private static void play(TestLake one, TestLake other) throws Exception {
    one.run("CREATE TABLE payments (account int, amount int) WITH (tail_rows = 3)");
    one.run("INSERT INTO payments SELECT i % 5, i FROM generate_series(1, 100) g(i)");
    one.run("CREATE DYNAMIC TABLE totals TARGET_LAG '500 ms' AS " + TOTALS.formatted(""));
    one.run(
        """
        CREATE DYNAMIC TABLE compared TARGET_LAG '500 ms' AS
        SELECT derived, direct FROM (SELECT sum(total) AS derived FROM totals) t, (SELECT sum(amount) AS direct FROM payments) p""");
    AtomicBoolean writing = new AtomicBoolean(true);
    CompletableFuture<Void> writer =
        CompletableFuture.runAsync(
            () -> {
              for (int i = 1; writing.get(); i++) {
                other.run("s1", "INSERT INTO payments VALUES (%d, %d)".formatted(i % 7, i));
                LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
              }
            });
    try {
      for (int i = 0; i < 3; i++) {
        other.run("UPDATE payments SET amount = amount + 1 WHERE account = " + i);
        other.run("REFRESH DYNAMIC TABLE compared");
      }
      one.await("SELECT count(*) > 5 FROM sys.refreshes WHERE table_name = 'compared'", "t");
      one.stop();
      other.start();
    } finally {
      writing.set(false);
      writer.join();
    }
    other.await("SELECT direct = (SELECT sum(amount) FROM payments) FROM compared", "t");
    other.stop();

    assertThat(one.rows("SELECT DISTINCT mode, reason, error FROM sys.refreshes ORDER BY 1"))
        .containsExactly("full|the table is new|NULL", "incremental|NULL|NULL");
    String made =
        one.value("SELECT min(commit_id) FROM sys.refreshes WHERE table_name = 'compared'");
    assertThat(
            one.rows(
                "SELECT DISTINCT derived = direct FROM table_changes('compared', " + made + ")"))
        .containsExactly("t");
    // No refresh has read past the commit that it recorded, nor short of it.
    for (String refresh :
        one.rows(
            "SELECT commit_id, source_commit FROM sys.refreshes WHERE table_name = 'totals' AND commit_id > 0")) {
      String[] commits = refresh.split("\\|", -1);
      assertThat(one.rows("SELECT * FROM totals AT (VERSION => " + commits[0] + ")"))
          .containsExactlyInAnyOrderElementsOf(
              one.rows(TOTALS.formatted("AT (VERSION => " + commits[1] + ")")));
    }
  }
}
