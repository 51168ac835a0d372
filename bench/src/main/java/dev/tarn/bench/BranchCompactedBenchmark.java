package dev.tarn.bench;

import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.List;

/** A merge whose rows have all moved to other files, against one scan of those files. */
final class BranchCompactedBenchmark implements Benchmark {
  private static final Race RACE = new Race(1, 3);
  private static final String TABLE = "accounts";

  @Override
  public String name() {
    return "branch-compacted";
  }

  @Override
  public List<Finding> run(Workbench workbench) throws IOException, SQLException {
    return List.of(run(workbench, false), run(workbench, true));
  }

  private static Finding run(Workbench workbench, boolean keyed) throws IOException, SQLException {
    try (TarnServer server = TarnServer.start(workbench.tarn(keyed ? "keyed" : "keyless"));
        Database duck = Database.bareDuck()) {
      Accounts accounts =
          new Accounts(server.database(), TABLE, workbench.scaled(50_000_000), keyed);
      Deque<Accounts.Work> branches = new ArrayDeque<>();
      while (branches.size() < RACE.warmUps() + RACE.runs()) {
        branches.add(accounts.changeOnNewBranch());
      }
      accounts.changeOnMain();
      compact(server);
      String scan = Accounts.SCAN + server.scanOf(TABLE, "");
      Answer totals = server.database().query(Accounts.SCAN + TABLE);
      return Finding.of(
          Finding.format(
              "Merge of %,d changed rows into %,d compacted ones, %s",
              Accounts.CHANGED, accounts.rows(), Accounts.describe(keyed)),
          RACE.run(
              () -> accounts.merge(branches.remove()),
              () -> Race.time(() -> duck.query(scan).requireSameAs(totals, "the scan"))),
          "DuckDB's scan of the rewritten files",
          3,
          "Branches update rows that are spread evenly over the table. Then main updates as many others, and OPTIMIZE rewrites every file. Each run merges one of the branches, while DuckDB sums every column of the new files; "
              + RACE.method()
              + ". Totals are checked after each.");
    }
  }

  private static void compact(TarnServer server) throws SQLException {
    List<String> before = server.dataFiles(TABLE);
    server.database().execute("OPTIMIZE " + TABLE);
    if (!Collections.disjoint(before, server.dataFiles(TABLE))) {
      throw new IllegalStateException("OPTIMIZE did not rewrite every file");
    }
  }
}
