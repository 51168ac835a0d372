package dev.tarn.bench;

import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.io.FileIO;

/** Whether a commit, a load or a new branch costs more in a lake of many tables. */
record ScaleBenchmark(Stores.Kind kind) implements Benchmark {
  private static final int FEW = TableCopies.FEW;
  private static final double LIMIT = 1.5;

  @Override
  public String name() {
    return kind == Stores.Kind.LOCAL ? "scale" : "scale-s3";
  }

  @Override
  public List<Finding> run(Workbench workbench)
      throws IOException, SQLException, InterruptedException {
    long many = Math.max(FEW, workbench.scaled(100_000));
    Race race = new Race((int) workbench.scaled(300), (int) workbench.scaled(201));
    try (Stores stores = kind.open(workbench);
        FileIO files = stores.files()) {
      TarnProgram largeLake = stores.tarn("large").withoutUpkeep();
      try (TarnServer largeServer = TarnServer.start(largeLake);
          TarnServer smallServer = TarnServer.start(stores.tarn("small").withoutUpkeep())) {
        Subject large = new Subject(largeServer, files);
        Subject small = new Subject(smallServer, files);
        TableCopies.fill(largeLake, RestClient.SCHEMA, many);
        Map<String, Race.Medians> medians = new LinkedHashMap<>();
        medians.put("Commit", race.run(large::commit, small::commit));
        medians.put("`loadTable`", race.run(large::load, small::load));
        medians.put("`CREATE BRANCH`", race.run(large::branch, small::branch));
        large.check();
        String method =
            "Ten tables of one schema take turns. The larger lake's others are entries and metadata documents in that schema, without files. Upkeep is off, since it would be taking its one look at each of them. A commit is a prepared append over REST. Each load follows a commit, so that the name is looked up anew; "
                + race.method()
                + ".";
        return medians.entrySet().stream()
            .map(
                each ->
                    Finding.of(
                        Finding.format(
                            "%s with %,d tables, on %s", each.getKey(), many, kind.description),
                        each.getValue(),
                        "Tarn, " + FEW + " tables",
                        LIMIT,
                        method))
            .toList();
      }
    }
  }

  /** A lake, and the few tables of it that are used. */
  private static final class Subject {
    private final TarnServer server;
    private final List<RestTable> tables = new ArrayList<>();
    private int turn;

    Subject(TarnServer server, FileIO files) throws IOException, SQLException {
      this.server = server;
      RestClient client = server.rest();
      while (tables.size() < FEW) {
        tables.add(RestTable.create(client, files, "t" + tables.size()));
      }
    }

    Duration commit() throws IOException, SQLException {
      RestTable table = tables.get(turn++ % FEW);
      table.prepareAppends(1);
      return Race.time(table::commitAll);
    }

    Duration load() throws IOException, SQLException {
      server.database().execute("COMMENT ON SCHEMA public IS '" + turn + "'");
      return Race.time(tables.get(turn++ % FEW)::load);
    }

    Duration branch() throws IOException, SQLException {
      return Race.time(() -> server.database().execute("CREATE BRANCH b" + turn++));
    }

    void check() throws IOException {
      for (RestTable table : tables) {
        table.check();
      }
    }
  }
}
