package dev.tarn.bench;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** How long a commit of a busy source takes to show in the lake. */
final class MirrorLagBenchmark implements Benchmark {
  private static final int TRANSACTIONS_A_SECOND = 100;
  private static final int UPDATES = 16;
  private static final int INSERTS = 2;
  private static final int DELETES = 2;
  private static final int CHANGES = UPDATES + INSERTS + DELETES;
  private static final Duration TARGET = Duration.ofSeconds(3);

  @Override
  public String name() {
    return "mirror-lag";
  }

  @Override
  public List<Finding> run(Workbench workbench)
      throws IOException, SQLException, InterruptedException {
    long seconds = Math.max(3, workbench.scaled(600));
    int transactions = (int) seconds * TRANSACTIONS_A_SECOND;
    int rows = (int) Math.max(workbench.scaled(5_000_000), CHANGES);
    long[] committed = new long[transactions + 1];
    long[] seen = new long[transactions + 1];
    try (MirroredShop shop = MirroredShop.start(workbench, rows)) {
      shop.mirror("silver");
      AtomicBoolean failed = new AtomicBoolean();
      Race.atOnce(
          List.of(
              unlessFailed(failed, () -> write(shop.source(), rows, committed, failed)),
              unlessFailed(failed, () -> watch(shop, seen, failed))));
      shop.requireSameAsSource("silver");
      if (!shop.tarn()
          .query("SELECT error FROM sys.maintenance WHERE error IS NOT NULL")
          .rows()
          .isEmpty()) {
        throw new IllegalStateException("upkeep failed");
      }
    }
    double rate = 1e9 * CHANGES * transactions / (committed[transactions] - committed[0]);
    Duration p95 = lag(committed, seen, 1, 0.95);
    return List.of(
        new Finding(
            Finding.format(
                "Source commit to visible, p95, at %,.0f changes a second into %,d rows for %d s",
                rate, rows, seconds),
            Finding.time(p95),
            "–",
            "–",
            "≤ 3 s",
            p95.compareTo(TARGET) <= 0 && rate >= 0.99 * CHANGES * TRANSACTIONS_A_SECOND,
            Finding.format(
                "Each of %d transactions a second updates %d rows, deletes %d and inserts %d, spread over the whole table, and counts up in a second table, which a client of the lake reads every 50 ms."
                    + " The median is %s, the worst %s, and the p95 of the last tenth %s. %s Totals are compared with the source.",
                TRANSACTIONS_A_SECOND,
                UPDATES,
                DELETES,
                INSERTS,
                Finding.time(lag(committed, seen, 1, 0.5)),
                Finding.time(lag(committed, seen, 1, 1)),
                Finding.time(lag(committed, seen, transactions * 9 / 10, 0.95)),
                MirroredShop.SETUP)));
  }

  /** Each side stops once the other has failed. */
  private static Callable<Boolean> unlessFailed(AtomicBoolean failed, Race.Work work) {
    return () -> {
      try {
        work.run();
        return true;
      } catch (IOException | SQLException | RuntimeException failure) {
        failed.set(true);
        throw failure;
      }
    };
  }

  /** Notes when it began, and when each transaction had committed. */
  private static void write(Database source, int rows, long[] committed, AtomicBoolean failed)
      throws SQLException {
    // A new row takes the place of a deleted one here, so that every change hits a row.
    long[] live = LongStream.rangeClosed(1, rows).toArray();
    long lastId = rows;
    Random random = new Random(1);
    committed[0] = System.nanoTime();
    for (int tick = 1; tick < committed.length && !failed.get(); tick++) {
      LockSupport.parkNanos(
          committed[0] + tick * 1_000_000_000L / TRANSACTIONS_A_SECOND - System.nanoTime());
      int[] places = random.ints(0, rows).distinct().limit(UPDATES + DELETES).toArray();
      source.execute(
          "BEGIN; UPDATE orders SET amount = amount + 1, state = 'changed' WHERE id IN "
              + ids(live, places, DELETES, places.length)
              + "; DELETE FROM orders WHERE id IN "
              + ids(live, places, 0, DELETES)
              + "; INSERT INTO orders SELECT "
              + MirroredShop.ROW
              + " FROM generate_series("
              + (lastId + 1)
              + "::bigint, "
              + (lastId + INSERTS)
              + ") AS t (id)"
              + "; UPDATE clock SET tick = "
              + tick
              + "; COMMIT");
      committed[tick] = System.nanoTime();
      for (int i = 0; i < INSERTS; i++) {
        live[places[i]] = ++lastId;
      }
    }
  }

  private static String ids(long[] live, int[] places, int from, int to) {
    return Arrays.stream(places, from, to)
        .mapToObj(place -> String.valueOf(live[place]))
        .collect(joining(", ", "(", ")"));
  }

  /** Notes when each transaction was first seen. */
  private static void watch(MirroredShop shop, long[] seen, AtomicBoolean failed)
      throws SQLException {
    int last = 0;
    for (int look = 1; last < seen.length - 1 && !failed.get(); look++) {
      int tick = shop.tick("silver");
      Arrays.fill(seen, last + 1, tick + 1, System.nanoTime());
      last = tick;
      shop.pause(look);
    }
  }

  private static Duration lag(long[] committed, long[] seen, int first, double quantile) {
    long[] lags =
        IntStream.range(first, seen.length)
            .mapToLong(tick -> seen[tick] - committed[tick])
            .sorted()
            .toArray();
    return Duration.ofNanos(lags[(int) Math.ceil(quantile * lags.length) - 1]);
  }
}
