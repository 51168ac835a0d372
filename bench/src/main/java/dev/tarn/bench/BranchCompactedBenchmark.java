package dev.tarn.bench;

import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;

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
    return Stream.concat(run(workbench, false).stream(), run(workbench, true).stream()).toList();
  }

  private static List<Finding> run(Workbench workbench, boolean keyed)
      throws IOException, SQLException {
    try (TarnServer server = TarnServer.start(workbench.tarn(keyed ? "keyed" : "keyless"));
        Database duck = Database.bareDuck()) {
      Accounts accounts =
          new Accounts(server.database(), TABLE, workbench.scaled(50_000_000), keyed);
      Deque<Accounts.Work> branches = new ArrayDeque<>();
      while (branches.size() < 2 * (RACE.warmUps() + RACE.runs())) {
        branches.add(accounts.changeOnNewBranch());
      }
      accounts.changeOnMain();
      compact(server);
      String scan = Accounts.SCAN + server.scanOf(TABLE, "");
      Answer totals = server.database().query(Accounts.SCAN + TABLE);
      Race.Lap merge = () -> accounts.merge(branches.remove());
      Race.Lap read = () -> Race.time(() -> duck.query(scan).requireSameAs(totals, "the scan"));
      Finding recorded = finding(accounts, Accounts.describe(keyed), RACE.run(merge, read));
      server.database().execute("VACUUM RETAIN '0 seconds'");
      return List.of(
          recorded,
          finding(accounts, Accounts.describe(keyed) + ", found by value", RACE.run(merge, read)));
    }
  }

  private static Finding finding(Accounts accounts, String how, Race.Medians times) {
    return Finding.of(
        Finding.format(
            "Merge of %,d changed rows into %,d compacted ones, %s",
            Accounts.CHANGED, accounts.rows(), how),
        times,
        "DuckDB's scan of the rewritten files",
        3,
        "Branches update rows that are spread evenly over the table. Then main updates as many others, and OPTIMIZE rewrites every file. Each run merges one of the branches, while DuckDB sums every column of the new files; "
            + RACE.method()
            + ". Totals are checked after each. Then VACUUM expires the record of where the rows went, so that the other branches' rows are found by value.");
  }

  private static void compact(TarnServer server) throws SQLException {
    List<String> before = server.dataFiles(TABLE);
    server.database().execute("OPTIMIZE " + TABLE);
    if (!Collections.disjoint(before, server.dataFiles(TABLE))) {
      throw new IllegalStateException("OPTIMIZE did not rewrite every file");
    }
  }
}
