package dev.tarn.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;

/** {@code tarn load} of one large CSV file, against DuckDB's conversion of it to Parquet. */
final class LoadBenchmark implements Benchmark {
  private static final Race RACE = new Race(1, 3);

  /** As many of the rows below as make a gigabyte. */
  private static final long ROWS = 10_000_000;

  private static final String ORDERS =
      """
      SELECT
        n AS id,
        hash(n, 1) % 1000000 AS customer_id,
        DATE '2020-01-01' + (hash(n, 2) % 2000)::int AS placed_on,
        TIMESTAMP '2020-01-01' + to_seconds((hash(n, 3) % 170000000)::bigint) AS shipped_at,
        1 + hash(n, 4) % 50 AS quantity,
        ((hash(n, 5) % 1000000)::int * 0.01)::decimal(10, 2) AS price,
        (['open', 'shipped', 'returned'])[1 + (hash(n, 6) % 3)::int] AS status,
        'note, ' || left(md5(n::text), 29) AS note
      """;
  private static final String TOTALS =
      "SELECT count(*), sum(customer_id), sum(price), max(placed_on), sum(length(note)) FROM ";

  @Override
  public String name() {
    return "load";
  }

  @Override
  public List<Finding> run(Workbench workbench) throws IOException, SQLException {
    long rows = workbench.scaled(ROWS);
    Path csv =
        workbench.cachedCsv(
            "orders-" + rows + ".csv", ORDERS + "FROM range(" + rows + ") AS t (n)");
    Path parquet = workbench.scratch().resolve("orders.parquet");
    TarnProgram tarn = workbench.tarn("lake");
    String convert =
        "COPY (FROM read_csv(" + Workbench.literal(csv) + ")) TO " + Workbench.literal(parquet);
    Race.Medians medians =
        RACE.run(
            () -> {
              Workbench.remove(tarn.lake());
              return Race.time(() -> tarn.run("load", csv.toString(), "--into", "orders"));
            },
            () -> {
              Workbench.remove(parquet);
              return Race.time(() -> Processes.runBareDuck(convert));
            });
    try (TarnServer server = TarnServer.start(tarn);
        Database duck = Database.bareDuck()) {
      server
          .database()
          .query(TOTALS + "orders")
          .requireSameAs(duck.query(TOTALS + Workbench.literal(parquet)), "the loaded table");
    }
    return List.of(
        Finding.of(
            Finding.format("Loading a %.2f GB CSV", Files.size(csv) / 1e9),
            medians,
            "DuckDB's CSV to Parquet",
            1.5,
            "`tarn load` into a new lake, against DuckDB's `COPY (FROM read_csv(…)) TO` with its defaults. Each is a new process; "
                + RACE.method()
                + ". Totals are compared."));
  }
}
