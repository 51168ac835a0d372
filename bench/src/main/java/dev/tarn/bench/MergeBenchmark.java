package dev.tarn.bench;

import dev.tarn.common.Quoting;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;

/** An upsert of scattered rows, against the join and the two writes that it cannot do without. */
final class MergeBenchmark implements Benchmark {
  private static final Race RACE = new Race(3, 7);

  /** The table has every even id, and the changes alternate between even and odd ones. */
  private static final String ROWS =
      "CREATE TABLE %s AS SELECT %s AS id, 'name ' || n AS name, (n %% 1000 + %d)::numeric(12, 2) AS balance,"
          + " DATE '2020-01-01' + (n %% 2000)::int AS changed_on FROM generate_series(1, %d) AS t (n)";

  private static final String MERGE =
      """
      MERGE INTO accounts USING changes ON accounts.id = changes.id
      WHEN MATCHED THEN UPDATE SET balance = changes.balance, changed_on = changes.changed_on
      WHEN NOT MATCHED THEN INSERT VALUES (changes.id, changes.name, changes.balance, changes.changed_on)
      """;
  private static final String JOIN =
      """
      CREATE OR REPLACE TEMP TABLE joined AS
      SELECT accounts.filename, accounts.file_row_number, changes.id,
        coalesce(accounts.name, changes.name) AS name, changes.balance, changes.changed_on
      FROM changes LEFT JOIN accounts ON accounts.id = changes.id
      """;
  private static final String TOTALS =
      "SELECT count(*), sum(id), sum(balance), sum(length(name)) FROM ";

  @Override
  public String name() {
    return "merge";
  }

  @Override
  public List<Finding> run(Workbench workbench) throws IOException, SQLException {
    long rows = workbench.scaled(5_000_000);
    long changes = workbench.scaled(100_000);
    String deletes = Workbench.literal(workbench.scratch().resolve("deletes.parquet"));
    String inserts = Workbench.literal(workbench.scratch().resolve("inserts.parquet"));
    try (TarnServer server = TarnServer.start(workbench.tarn("lake"));
        Database duck = Database.bareDuck()) {
      Database tarn = server.database();
      tarn.execute(Finding.format(ROWS, "accounts", "n * 2", 0, rows));
      tarn.execute(Finding.format(ROWS, "changes", "n * 100 + n % 2", 5000, changes));
      duck.execute(
          "CREATE VIEW accounts AS FROM "
              + server.scanOf("accounts", ", filename = true, file_row_number = true"));
      duck.execute("CREATE VIEW changes AS FROM " + server.scanOf("changes", ""));
      Race.Medians medians =
          RACE.run(
              () -> mergeOnNewBranch(tarn),
              () -> Race.time(() -> joinAndWrite(duck, deletes, inserts)));
      String merged =
          "(SELECT id, name, balance FROM accounts ANTI JOIN "
              + deletes
              + " USING (filename, file_row_number)"
              + " UNION ALL SELECT id, name, balance FROM "
              + inserts
              + ")";
      tarn.query(TOTALS + "accounts")
          .requireSameAs(duck.query(TOTALS + merged), "the merged table");
      return List.of(
          Finding.of(
              Finding.format("MERGE of %,d rows into %,d", changes, rows),
              medians,
              "DuckDB's join and writes",
              3,
              "Half the rows update scattered rows and half are new. Tarn commits each run on a new branch; DuckDB joins the same files and writes the positions and the rows as Parquet; "
                  + RACE.method()
                  + ". Totals are compared."));
    }
  }

  private static Duration mergeOnNewBranch(Database tarn) throws IOException, SQLException {
    String branch = Quoting.identifier("run_" + System.nanoTime());
    tarn.execute("CREATE BRANCH " + branch + " FROM main");
    tarn.execute("USE BRANCH " + branch);
    return Race.time(() -> tarn.execute(MERGE));
  }

  private static void joinAndWrite(Database duck, String deletes, String inserts)
      throws SQLException {
    duck.execute(JOIN);
    duck.execute(
        "COPY (SELECT filename, file_row_number FROM joined WHERE filename IS NOT NULL ORDER BY ALL) TO "
            + deletes);
    duck.execute("COPY (SELECT id, name, balance, changed_on FROM joined) TO " + inserts);
  }
}
