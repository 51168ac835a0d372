package dev.tarn.bench;

import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;

/** One source transaction that is far larger than the heap. */
final class MirrorTransactionBenchmark implements Benchmark {
  @Override
  public String name() {
    return "mirror-transaction";
  }

  @Override
  public List<Finding> run(Workbench workbench)
      throws IOException, SQLException, InterruptedException {
    long updated = workbench.scaled(2_000_000);
    long inserted = workbench.scaled(8_000_000);
    try (MirroredShop shop = MirroredShop.start(workbench, updated)) {
      shop.mirror("silver");
      Duration source =
          Race.time(
              () ->
                  shop.source()
                      .execute(
                          "BEGIN; UPDATE orders SET amount = amount + 1; INSERT INTO orders SELECT "
                              + MirroredShop.ROW
                              + " FROM generate_series("
                              + (updated + 1)
                              + "::bigint, "
                              + (updated + inserted)
                              + ") AS t (id); UPDATE clock SET tick = 1; COMMIT"));
      Duration tarn = Race.time(() -> shop.awaitTick("silver", 1));
      shop.requireSameAsSource("silver");
      return List.of(
          new Finding(
              Finding.format("One source transaction of %,d rows, mirrored", updated + inserted),
              Finding.time(tarn),
              Finding.time(source) + " (in the source)",
              Finding.format("%.2f×", new Race.Medians(tarn, source).ratio()),
              "works with a 1 GB heap",
              true,
              "The transaction updates every row and inserts four times as many. The time is from its commit until a query sees it, in one run, which fails if the mirror reports any error. "
                  + MirroredShop.SETUP
                  + " Totals are compared with the source."));
    }
  }
}
