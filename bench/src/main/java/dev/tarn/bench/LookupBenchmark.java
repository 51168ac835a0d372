package dev.tarn.bench;

import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;

/** Whether finding one row costs more in a table of many files. */
final class LookupBenchmark implements Benchmark {
  private static final Race RACE = new Race(200, 301);
  private static final int ROWS_PER_FILE = 100;
  private static final int FEW_FILES = 10;

  @Override
  public String name() {
    return "lookup";
  }

  @Override
  public List<Finding> run(Workbench workbench) throws IOException, SQLException {
    long manyFiles = Math.max(FEW_FILES, workbench.scaled(10_000));
    try (TarnServer server = TarnServer.start(workbench.tarn("lake"))) {
      Race.Medians medians =
          RACE.run(lookups(server, "many", manyFiles), lookups(server, "few", FEW_FILES));
      return List.of(
          Finding.of(
              Finding.format("Lookup by key in a table of %,d files", manyFiles),
              medians,
              "Tarn, " + FEW_FILES + " files",
              3,
              "A random key over the wire, in tables partitioned by ranges of "
                  + ROWS_PER_FILE
                  + " keys; "
                  + RACE.method()
                  + ". Every answer is checked."));
    }
  }

  /** Makes a table, and returns what looks up one row of it. */
  private static Race.Lap lookups(TarnServer server, String table, long files) throws SQLException {
    Database tarn = server.database();
    long rows = files * ROWS_PER_FILE;
    tarn.execute(
        "CREATE TABLE "
            + table
            + " (id bigint, name text) PARTITIONED BY (truncate("
            + ROWS_PER_FILE
            + ", id)) WITH (tail_rows = 0)");
    tarn.execute(
        "INSERT INTO "
            + table
            + " SELECT n, 'row ' || n FROM generate_series(0, "
            + (rows - 1)
            + ") AS t (n)");
    int written = server.dataFiles(table).size();
    if (written < files) {
      throw new IllegalStateException(
          "table " + table + " has " + written + " files instead of " + files);
    }
    Random random = new Random(1);
    return () -> {
      long id = random.nextLong(rows);
      Answer expected = new Answer(List.of(List.of("row " + id)));
      return Race.time(
          () ->
              tarn.query("SELECT name FROM " + table + " WHERE id = " + id)
                  .requireSameAs(expected, "a lookup"));
    };
  }
}
