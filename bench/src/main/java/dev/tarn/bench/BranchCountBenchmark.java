package dev.tarn.bench;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Whether work on main costs more in a lake of many branches. */
final class BranchCountBenchmark implements Benchmark {
  private static final int LOADED = 100_000;

  /** More than a tail takes. */
  private static final int BATCH = 2000;

  @Override
  public String name() {
    return "branch-count";
  }

  @Override
  public List<Finding> run(Workbench workbench) throws IOException, SQLException {
    long branches = workbench.scaled(1000);
    Race quick = new Race((int) workbench.scaled(3000), (int) workbench.scaled(2001));
    Race slow = new Race((int) workbench.scaled(100), (int) workbench.scaled(101));
    try (TarnServer branched = TarnServer.start(workbench.tarn("branched"));
        TarnServer plain = TarnServer.start(workbench.tarn("plain"))) {
      Subject many = new Subject(branched.database());
      Subject none = new Subject(plain.database());
      for (long i = 0; i < branches; i++) {
        many.insertRow();
        many.workOnNewBranch("b" + i);
        none.insertRow();
        none.workAside();
      }
      Map<String, Race.Medians> medians = new LinkedHashMap<>();
      medians.put("One-row INSERT", quick.run(many::insertRow, none::insertRow));
      medians.put("INSERT of a file", slow.run(many::insertFile, none::insertFile));
      // Else the query would compare how far upkeep has come in each lake.
      branched.database().execute("OPTIMIZE events");
      plain.database().execute("OPTIMIZE events");
      medians.put("Query", slow.run(many::query, none::query));
      String method =
          Finding.format(
              "Each branch starts at another commit of main, and adds a file of its own to the table. The other lake adds those to a second table, so that both servers are as warm. Upkeep is on. A one-row INSERT is the %s. An INSERT of %,d rows, and a query that sums the compacted table, are each the %s. Every answer is checked.",
              quick.method(), BATCH, slow.method());
      return medians.entrySet().stream()
          .map(
              each ->
                  Finding.of(
                      Finding.format("%s on `main` with %,d branches", each.getKey(), branches),
                      each.getValue(),
                      "Tarn, no branch",
                      1.2,
                      method))
          .toList();
    }
  }

  /** A lake whose table has the ids from 1 on, on main. */
  private static final class Subject {
    private final Database tarn;
    private long rows = LOADED;

    Subject(Database tarn) throws SQLException {
      this.tarn = tarn;
      for (String table : List.of("events", "aside")) {
        tarn.execute(
            "CREATE TABLE "
                + table
                + " AS SELECT id::bigint AS id FROM generate_series(1, "
                + LOADED
                + ") AS t (id)");
      }
    }

    void workOnNewBranch(String branch) throws SQLException {
      tarn.execute("CREATE BRANCH " + branch);
      tarn.execute("USE BRANCH " + branch);
      tarn.execute(batch("events", -BATCH));
      tarn.execute("USE BRANCH main");
    }

    void workAside() throws SQLException {
      tarn.execute(batch("aside", -BATCH));
    }

    @CanIgnoreReturnValue
    Duration insertRow() throws IOException, SQLException {
      rows++;
      return Race.time(() -> tarn.execute("INSERT INTO events VALUES (" + rows + ")"));
    }

    Duration insertFile() throws IOException, SQLException {
      String insert = batch("events", rows + 1);
      rows += BATCH;
      return Race.time(() -> tarn.execute(insert));
    }

    Duration query() throws IOException, SQLException {
      Answer expected = new Answer(List.of(List.of(rows, rows * (rows + 1) / 2)));
      return Race.time(
          () ->
              tarn.query("SELECT count(*), sum(id) FROM events")
                  .requireSameAs(expected, "the query"));
    }

    private static String batch(String table, long first) {
      return Finding.format(
          "INSERT INTO %s SELECT * FROM generate_series(%d, %d)", table, first, first + BATCH - 1);
    }
  }
}
