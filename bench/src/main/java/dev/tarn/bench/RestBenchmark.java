package dev.tarn.bench;

import dev.tarn.testing.LocalFiles;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.iceberg.io.FileIO;

/**
 * Commits and loads over Iceberg REST, beside the reference catalog on the same stores.
 *
 * @param tuning the properties in which the peer departs from its defaults
 * @param note what a reader must know of that peer
 */
record RestBenchmark(
    String name,
    Stores.Kind kind,
    int warmUps,
    String peer,
    Map<String, String> tuning,
    String note)
    implements Benchmark {
  static final RestBenchmark LOCAL =
      new RestBenchmark(
          "rest",
          Stores.Kind.LOCAL,
          15,
          "reference catalog",
          Map.of(),
          "The peer writes through Hadoop, its default, which syncs nothing but starts a chmod for each file.");
  static final RestBenchmark PLAIN =
      new RestBenchmark(
          "rest-plain",
          Stores.Kind.LOCAL,
          20,
          "reference catalog without Hadoop",
          Map.of("io-impl", LocalFiles.class.getName()),
          "The peer writes plain files and syncs none.");
  static final RestBenchmark S3 =
      new RestBenchmark(
          "rest-s3",
          Stores.Kind.REMOTE,
          7,
          "reference catalog",
          Map.of(),
          "The peer uses Iceberg's S3FileIO.");
  private static final int WRITERS = 8;
  private static final int APPENDS = 25;

  @Override
  public List<Finding> run(Workbench workbench)
      throws IOException, SQLException, InterruptedException {
    Race commits = new Race((int) workbench.scaled(warmUps), (int) workbench.scaled(5));
    Race loads = new Race((int) workbench.scaled(600L * warmUps), (int) workbench.scaled(1001));
    try (Stores stores = kind.open(workbench);
        FileIO files = stores.files();
        TarnServer server = TarnServer.start(stores.tarn("lake").withoutUpkeep());
        ReferenceCatalog reference = ReferenceCatalog.start(stores.reference(), tuning)) {
      Writers tarn = new Writers(server.rest(), files);
      Writers other = new Writers(reference.rest(), files);
      return List.of(
          rate(commits.run(tarn::commit, other::commit), commits),
          Finding.of(
              "`loadTable`, on " + kind.description,
              loads.run(tarn::load, other::load),
              peer,
              0.5,
              "A load is of one of those tables, in full and without an ETag; "
                  + loads.method()
                  + "."));
    }
  }

  private Finding rate(Race.Medians medians, Race race) {
    double tarn = WRITERS * APPENDS * 1e9 / medians.tarn().toNanos();
    double other = WRITERS * APPENDS * 1e9 / medians.peer().toNanos();
    return new Finding(
        "Commit requests of " + WRITERS + " writers, on " + kind.description,
        Finding.format("%.0f/s", tarn),
        Finding.format("%.0f/s (%s)", other, peer),
        Finding.format("%.2f×", tarn / other),
        "≥ 2×",
        tarn >= 2 * other,
        Finding.format(
            "In a run, each writer sends %d appends to a new table of its own, over HTTP. Iceberg's library wrote their manifests beforehand; %s. Every table's snapshots are checked. Tarn checks an ordinary user's rights and the new manifests, and the peer neither. Neither compacts. %s",
            APPENDS, race.method(), note));
  }

  /** The writers of one catalog, and the tables of their last run. */
  private static final class Writers {
    private final RestClient client;
    private final FileIO files;
    private final List<RestTable> tables = new ArrayList<>();
    private int serial;

    private interface Task {
      void run(RestTable table) throws IOException;
    }

    Writers(RestClient client, FileIO files) {
      this.client = client;
      this.files = files;
    }

    Duration commit() throws IOException, SQLException {
      tables.clear();
      while (tables.size() < WRITERS) {
        tables.add(RestTable.create(client, files, "t" + serial++));
      }
      atOnce(table -> table.prepareAppends(APPENDS));
      Duration taken = Race.time(() -> atOnce(RestTable::commitAll));
      atOnce(RestTable::check);
      return taken;
    }

    Duration load() throws IOException, SQLException {
      return Race.time(tables.get(serial++ % WRITERS)::load);
    }

    private void atOnce(Task task) throws IOException {
      List<Callable<RestTable>> tasks = new ArrayList<>();
      for (RestTable table : tables) {
        tasks.add(
            () -> {
              task.run(table);
              return table;
            });
      }
      Race.atOnce(tasks);
    }
  }
}
