package dev.tarn.engine.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.catalog.Chore;
import dev.tarn.catalog.Chores;
import dev.tarn.engine.Lake;
import dev.tarn.engine.TestSession;
import dev.tarn.table.upkeep.Budget;
import dev.tarn.table.upkeep.UpkeepService;
import dev.tarn.table.upkeep.Window;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;

/** Background upkeep with its real threads. */
class UpkeepServiceTest extends UpkeepFixture {
  private static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final Budget BUDGET = new Budget(0.5, Window.ALWAYS);

  private static void await(String what, BooleanSupplier condition) {
    Instant deadline = Instant.now().plus(PATIENCE);
    while (!condition.getAsBoolean()) {
      assertThat(Instant.now()).as(what).isBefore(deadline);
      LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
    }
  }

  @Test
  void aFlushDoesNotWaitForACompactionOfTheSameTable() {
    run("CREATE TABLE t (n int) WITH (tail_rows = 0)");
    insertOneByOne("t", 8);
    run("ALTER TABLE t SET (tail_rows = 3, tail_age = '1 day')", "INSERT INTO t VALUES (100)");
    CompletableFuture<Boolean> reached = new CompletableFuture<>();
    CompletableFuture<Boolean> released = new CompletableFuture<>();
    beforeUpload =
        () -> {
          if (reached.complete(true)) {
            released.join();
          }
        };
    try (UpkeepService unused = lake.startUpkeep(BUDGET)) {
      try {
        await("the compaction begins", reached::isDone);
        run("DELETE FROM t WHERE n = 100", "INSERT INTO t VALUES (200)");
        await("the full tail is flushed", () -> runs("kind").equals(List.of("flush")));
      } finally {
        released.complete(true);
      }
      await(
          "the compaction ends",
          () -> runs("kind, error").equals(List.of("flush|NULL", "merge_files|NULL")));
    }
    assertThat(sql.value("SELECT count(*), sum(n) FROM t")).isEqualTo("9|228");
  }

  @Test
  void anExpiredBranchGoesByItself() {
    run("CREATE BRANCH etl WITH (ttl = '1 minute')");
    pass(Duration.ofMinutes(1));
    try (UpkeepService unused = lake.startUpkeep(BUDGET)) {
      await(
          "the branch goes",
          () -> sql.rows("SELECT name FROM sys.branches").equals(List.of("main")));
    }
  }

  @Test
  void stoppingCancelsARewriteWhichTheNextStartDoes() {
    run(
        "CREATE TABLE t AS SELECT n FROM generate_series(1, 1000000) g(n)",
        "DELETE FROM t WHERE n % 2 = 0");
    Chores chores = lake.resources().catalog().chores();
    try (UpkeepService unused = lake.startUpkeep(new Budget(0.001, Window.ALWAYS))) {
      await(
          "the rewrite begins",
          () ->
              chores
                      .find(Chore.Lane.COMPACTION, head().branch().orElseThrow(), entry("t").id())
                      .isPresent()
                  && chores.due(Chore.Lane.COMPACTION, 1).isEmpty());
    }
    assertThat(runs("error")).isEmpty();
    assertThat(chores.due(Chore.Lane.COMPACTION, 1)).hasSize(1);
    runDue();
    assertThat(files("t")).isEqualTo("1|0");
  }

  @Test
  void twoNodesLookAfterATableWhileItsWritersNeverFail() throws Exception {
    run(
        "CREATE TABLE t (id int PRIMARY KEY, n int) WITH (tail_rows = 10, tail_age = '1 second')",
        "INSERT INTO t SELECT id, 0 FROM generate_series(0, 39) g(id)");
    try (Lake second = Lake.open(optionsFor(lake.resources().directory()));
        UpkeepService unused = lake.startUpkeep(BUDGET);
        UpkeepService unusedToo = second.startUpkeep(BUDGET)) {
      CompletableFuture<Void> other = CompletableFuture.runAsync(() -> increment(second, 20));
      increment(lake, 0);
      other.get();
      await(
          "the tail and most deletes are gone",
          () -> entry("t").tail().isEmpty() && runs("kind").contains("apply_deletes"));
    }
    assertThat(runs("error")).containsOnly("NULL");
    assertThat(sql.value("SELECT count(*), min(n), max(n) FROM t")).isEqualTo("40|4|4");
    assertAgrees("t");
  }

  /** Adds 4 to each of 20 rows, in transactions that the server would not run again. */
  private static void increment(Lake node, int first) {
    try (TestSession session = new TestSession(node)) {
      for (int i = 0; i < 40; i++) {
        session.run("BEGIN");
        session.run("UPDATE t SET n = n + 1 WHERE id / 2 = " + (first / 2 + i % 10));
        session.run("COMMIT");
      }
    }
  }
}
