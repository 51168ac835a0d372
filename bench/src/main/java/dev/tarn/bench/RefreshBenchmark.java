package dev.tarn.bench;

import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;

/**
 * A dynamic table of a join and an aggregate after a small change, beside one that is refreshed in
 * full.
 */
record RefreshBenchmark() implements Benchmark {

  private static final long SALES = 60_000_000;
  private static final int SALES_PER_CUSTOMER = 300;
  private static final Race RACE = new Race(2, 3);
  private static final double SPEED_UP = 5;

  private static final String QUERY =
      """
      SELECT c.region, c.segment, date_trunc('month', s.day) AS month, count(*) AS sales,
        sum(s.price * s.quantity) AS revenue, avg(s.quantity) AS quantity
      FROM sales s JOIN customers c ON c.id = s.customer GROUP BY 1, 2, 3""";

  @Override
  public String name() {
    return "refresh";
  }

  @Override
  public List<Finding> run(Workbench workbench) throws IOException, SQLException {
    try (TarnServer server = TarnServer.start(workbench.tarn("lake"))) {
      Sales sales = new Sales(server.database(), workbench.scaled(SALES));
      sales.create();
      return List.of(
          sales.measure("the latest rows", "are among the latest 1% of the rows", sales.rows / 100),
          sales.measure("scattered rows", "are spread evenly over the table", sales.rows));
    }
  }

  private static final class Sales {

    private final Database tarn;
    private final long rows;
    private final long customers;
    private long last;
    private int laps;
    private int changes;

    Sales(Database tarn, long rows) {
      this.tarn = tarn;
      this.rows = rows;
      this.customers = rows / SALES_PER_CUSTOMER + 1;
    }

    void create() throws SQLException {
      tarn.execute(
          "CREATE TABLE customers AS SELECT id, 'region ' || id % 25 AS region, 'segment ' || id % 7 AS segment FROM generate_series(0, "
              + (customers - 1)
              + ") AS t (id)");
      tarn.execute(
          "CREATE TABLE sales (id bigint, customer int, day date, price numeric(12, 2), quantity int)");
      append(rows);
      tarn.execute("CREATE DYNAMIC TABLE kept TARGET_LAG DOWNSTREAM AS " + QUERY);
      tarn.execute(
          "CREATE DYNAMIC TABLE whole TARGET_LAG DOWNSTREAM REFRESH_MODE FULL AS " + QUERY);
    }

    private void append(long count) throws SQLException {
      tarn.execute(
          Finding.format(
              "INSERT INTO sales SELECT id, id * 48271 %% %d, date '2024-01-01' + (id * 730 / %d)::int, id * 7919 %% 100000 * 0.01, 1 + id * 31 %% 47"
                  + " FROM generate_series(%d::bigint, %d) AS t (id)",
              customers, rows, last + 1, last + count));
      last += count;
    }

    /**
     * Inserts, updates and deletes a third of 0.1% each, the last two among the latest {@code span}
     * rows.
     */
    private void change(long span) throws SQLException {
      long third = Math.max(1, rows / 3000);
      long stride = Math.max(2, span / third);
      String among = Finding.format(" WHERE id > %d AND id %% %d = ", last - span, stride);
      changes++;
      tarn.execute("UPDATE sales SET price = price + 1" + among + (2L * changes) % stride);
      tarn.execute("DELETE FROM sales" + among + (2L * changes + 1) % stride);
      append(third);
    }

    /** The two of a round refresh after the same change. */
    private Duration refresh(String table, long span) throws IOException, SQLException {
      if (laps++ % 2 == 0) {
        change(span);
      }
      return Race.time(() -> tarn.execute("REFRESH DYNAMIC TABLE " + table));
    }

    Finding measure(String what, String where, long span) throws IOException, SQLException {
      Race.Medians medians = RACE.run(() -> refresh("kept", span), () -> refresh("whole", span));
      tarn.query("SELECT * FROM kept")
          .requireSameAs(tarn.query("SELECT * FROM whole"), "the incremental refresh");
      Answer incremental =
          tarn.query("SELECT count(*) FROM sys.refreshes WHERE mode = 'incremental'");
      incremental.requireSameAs(
          new Answer(List.of(List.of(changes))), "the count of incremental refreshes");
      double speedUp = 1 / medians.ratio();
      return new Finding(
          Finding.format(
              "Refresh of a join and aggregate of %,d rows, after a change of 0.1%% in %s",
              rows, what),
          Finding.time(medians.tarn()),
          Finding.time(medians.peer()) + " (full refresh)",
          Finding.format("%.1f× faster", speedUp),
          "≥ 5× faster",
          speedUp >= SPEED_UP,
          Finding.format(
              "Sales joined to %,d customers, with a count, a sum and a mean by region, segment and month. A third of the change is inserts. The updates and deletes %s."
                  + " Each time is that of REFRESH with its commit, with upkeep on; %s. The two tables are compared.",
              customers, where, RACE.method()));
    }
  }
}
