package dev.tarn.bench;

import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;

/** Whether the merge of one table costs more in a lake of many. */
final class BranchTablesBenchmark implements Benchmark {
  private static final int ROWS = 10_000;

  @Override
  public String name() {
    return "branch-tables";
  }

  @Override
  public List<Finding> run(Workbench workbench) throws IOException, SQLException {
    long many = Math.max(TableCopies.FEW, workbench.scaled(100_000));
    Race race = new Race((int) workbench.scaled(60), (int) workbench.scaled(61));
    TarnProgram largeLake = workbench.tarn("large").withoutUpkeep();
    try (TarnServer largeServer = TarnServer.start(largeLake);
        TarnServer smallServer = TarnServer.start(workbench.tarn("small").withoutUpkeep())) {
      Subject large = new Subject(largeServer.database());
      Subject small = new Subject(smallServer.database());
      TableCopies.fill(largeLake, "public", many);
      return List.of(
          Finding.of(
              Finding.format("Merge of one table in a lake of %,d", many),
              race.run(large::merge, small::merge),
              "Tarn, " + TableCopies.FEW + " tables",
              1.5,
              "Ten tables take turns, and the larger lake is filled as for `scale`. In each run a new branch updates a row of one table, and main another. Only MERGE BRANCH is timed; "
                  + race.method()
                  + ". The changed rows are checked after each."));
    }
  }

  /** A lake, and the few tables of it that are used. */
  private static final class Subject {
    private final Database tarn;
    private int turn;

    Subject(Database tarn) throws SQLException {
      this.tarn = tarn;
      for (int i = 0; i < TableCopies.FEW; i++) {
        tarn.execute(
            Finding.format(
                "CREATE TABLE t%d AS SELECT id, 0 AS turn FROM generate_series(1, %d) AS t (id)",
                i, ROWS));
      }
    }

    Duration merge() throws IOException, SQLException {
      turn++;
      String table = "t" + turn % TableCopies.FEW;
      String update = "UPDATE " + table + " SET turn = " + turn + " WHERE id = ";
      tarn.execute("CREATE BRANCH b" + turn);
      tarn.execute("USE BRANCH b" + turn);
      tarn.execute(update + turn);
      tarn.execute("USE BRANCH main");
      tarn.execute(update + (ROWS - turn));
      Duration took = Race.time(() -> tarn.execute("MERGE BRANCH b" + turn + " INTO main"));
      tarn.query(
              Finding.format(
                  "SELECT id, turn FROM %s WHERE id IN (%d, %d)", table, turn, ROWS - turn))
          .requireSameAs(
              new Answer(List.of(List.of(turn, turn), List.of(ROWS - turn, turn))),
              "the merged table");
      tarn.execute("DROP BRANCH b" + turn);
      return took;
    }
  }
}
