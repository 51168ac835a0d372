package dev.tarn.bench;

import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;

/** Whether the merge of a few changed rows costs more in a larger table. */
final class BranchRowsBenchmark implements Benchmark {
  private static final Race RACE = new Race(2, 5);

  @Override
  public String name() {
    return "branch-rows";
  }

  @Override
  public List<Finding> run(Workbench workbench) throws IOException, SQLException {
    return List.of(run(workbench, false), run(workbench, true));
  }

  private static Finding run(Workbench workbench, boolean keyed) throws IOException, SQLException {
    try (TarnServer server = TarnServer.start(workbench.tarn(keyed ? "keyed" : "keyless"))) {
      Accounts large =
          new Accounts(server.database(), "large", workbench.scaled(50_000_000), keyed);
      Accounts small = new Accounts(server.database(), "small", workbench.scaled(5_000_000), keyed);
      return Finding.of(
          Finding.format(
              "Merge of %,d changed rows into %,d, %s",
              Accounts.CHANGED, large.rows(), Accounts.describe(keyed)),
          RACE.run(() -> lap(large), () -> lap(small)),
          Finding.format("Tarn, %,d rows", small.rows()),
          2,
          "In each run a new branch updates rows that are spread evenly over the table, and main as many others. Only MERGE BRANCH is timed; "
              + RACE.method()
              + ". Totals are checked after each.");
    }
  }

  private static Duration lap(Accounts accounts) throws IOException, SQLException {
    Accounts.Work work = accounts.changeOnNewBranch();
    accounts.changeOnMain();
    return accounts.merge(work);
  }
}
