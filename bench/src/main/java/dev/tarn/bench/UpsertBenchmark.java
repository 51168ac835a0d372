package dev.tarn.bench;

import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A steady stream of upserts into a table that nobody maintains: what that writes, and how it
 * reads.
 */
record UpsertBenchmark(String name, int fullRows, int fullBatch) implements Benchmark {
  static final UpsertBenchmark SMALL = new UpsertBenchmark("upserts", 150_000, 500);
  static final UpsertBenchmark BULK = new UpsertBenchmark("upserts-bulk", 1_000_000, 20_000);

  private static final int LENGTHS = 10;
  private static final int SCANS_PER_LENGTH = 2;
  private static final Race SCAN_RACE = new Race(1, 9);

  /** The columns of row {@code id} once statement {@code round} has written it. */
  private static final String ROW =
      "id, md5(id || '/' || %1$d) AS token, 'region ' || id %% 20 AS region, ((id + %1$d) %% 100000)::numeric(12, 2) AS balance, %1$d AS round";

  @Override
  public List<Finding> run(Workbench workbench) throws IOException, SQLException {
    int rows = (int) workbench.scaled(fullRows);
    int batch = Math.min(fullBatch, rows / 8 + 1);
    // One length replaces a quarter of the rows, so even the short run pays for rewriting the
    // table.
    int statementsPerScan = rows / 4 / batch / SCANS_PER_LENGTH + 1;
    TarnProgram program = workbench.tarn("lake");
    try (TarnServer server = TarnServer.start(program)) {
      Database tarn = server.database();
      for (String table : List.of("accounts", "fresh")) {
        tarn.execute(
            "CREATE TABLE "
                + table
                + " (id bigint PRIMARY KEY, token text, region text, balance numeric(12, 2), round int)");
        tarn.execute(
            "INSERT INTO "
                + table
                + " SELECT "
                + Finding.format(ROW, 0)
                + " FROM generate_series(0, "
                + (rows - 1)
                + ") AS t (id)");
      }
      double rowBytes =
          number(tarn, "SELECT size_bytes FROM sys.tables WHERE table_name = 'fresh'") / rows;
      Path warehouse = program.lake().resolve("warehouse");
      long loaded = sizeOf(warehouse);
      new Race(20, 1).run(() -> scan(tarn, "accounts"), () -> scan(tarn, "fresh"));

      int[] rounds = new int[rows];
      int round = 0;
      long upserted = 0;
      List<Race.Medians> scans = new ArrayList<>();
      List<Finding> findings = new ArrayList<>();
      for (int length = 1; length <= LENGTHS; length++) {
        for (int part = 0; part < SCANS_PER_LENGTH; part++) {
          for (int i = 0; i < statementsPerScan; i++) {
            upserted += upsert(tarn, rounds, ++round, batch);
          }
          scans.add(SCAN_RACE.run(() -> scan(tarn, "accounts"), () -> scan(tarn, "fresh")));
        }
        if (length == 1 || length == LENGTHS) {
          findings.add(
              written(rows, batch, upserted, awaitRest(warehouse) - loaded, upserted * rowBytes));
        }
      }
      tarn.query("SELECT count(*), sum(round), sum(id * round) FROM accounts")
          .requireSameAs(totals(rounds), "the upserted table");
      if (number(tarn, "SELECT count(error) FROM sys.maintenance") > 0) {
        throw new IllegalStateException(
            "upkeep failed: " + tarn.query("SELECT max(error) FROM sys.maintenance").rows());
      }
      findings.add(scanning(rows, scans));
      return findings;
    }
  }

  /** Changes scattered rows, in the table and in its model. Returns how many. */
  private static int upsert(Database tarn, int[] rounds, int round, int batch) throws SQLException {
    long first = (long) round * batch;
    tarn.execute(
        "INSERT INTO accounts SELECT "
            + Finding.format(ROW, round)
            + Finding.format(
                " FROM (SELECT DISTINCT n::bigint * n %% 2147483647 * 48271 %% 2147483647 %% %d AS id FROM generate_series(%d, %d) AS t (n)) AS keys",
                rounds.length, first, first + batch - 1)
            + " ON CONFLICT (id) DO UPDATE SET token = excluded.token, balance = excluded.balance, round = excluded.round");
    int changed = 0;
    for (long n = first; n < first + batch; n++) {
      int id = (int) (n * n % 2147483647 * 48271 % 2147483647 % rounds.length);
      changed += rounds[id] == round ? 0 : 1;
      rounds[id] = round;
    }
    return changed;
  }

  private static Answer totals(int[] rounds) {
    long sum = Arrays.stream(rounds).asLongStream().sum();
    long weighted = IntStream.range(0, rounds.length).mapToLong(id -> (long) id * rounds[id]).sum();
    return new Answer(List.of(Arrays.<@Nullable Object>asList(rounds.length, sum, weighted)));
  }

  private static Duration scan(Database tarn, String table) throws IOException, SQLException {
    return Race.time(
        () ->
            tarn.query(
                "SELECT region, count(*), sum(balance), max(round), max(id), max(token) FROM "
                    + table
                    + " GROUP BY region"));
  }

  private static Finding written(int rows, int batch, long upserted, long bytes, double ingested) {
    return new Finding(
        Finding.format(
            "Bytes written for %,d upserts into %,d rows, %,d at a time", upserted, rows, batch),
        Finding.format("%.1f MB", bytes / 1e6),
        Finding.format("%.1f MB (ingested)", ingested / 1e6),
        Finding.format("%.2f×", bytes / ingested),
        "≤ 10×",
        bytes <= 10 * ingested,
        "One client upserts keys spread evenly over the table, without pause, with every default. Written is the growth of the warehouse's folder once upkeep rests:"
            + " every data file, delete file, manifest and metadata file, also those of the statements themselves, but not the metadata database."
            + " Ingested is the upserted rows at their compressed size in a freshly loaded table. Totals are compared with a model.");
  }

  private static Finding scanning(int rows, List<Race.Medians> scans) {
    ToDoubleFunction<Race.Medians> ratio =
        medians -> (double) medians.tarn().toNanos() / medians.peer().toNanos();
    return Finding.of(
        Finding.format("A scan of those %,d rows, at its worst", rows),
        Collections.max(scans, Comparator.comparingDouble(ratio)),
        "freshly loaded",
        1.5,
        Finding.format(
            "The scan groups all columns, at %d points of the stream, without waiting for upkeep; %s. The row shows the worst point, and the mean is %.2f×.",
            scans.size(),
            SCAN_RACE.method(),
            scans.stream().mapToDouble(ratio).average().orElseThrow()));
  }

  /**
   * The folder's size, once it has stayed the same for longer than upkeep takes to notice work and
   * do it.
   */
  private static long awaitRest(Path folder) throws IOException {
    for (long before = -1, now = sizeOf(folder); ; before = now, now = sizeOf(folder)) {
      if (now == before) {
        return now;
      }
      LockSupport.parkNanos(Duration.ofSeconds(5).toNanos());
    }
  }

  private static long sizeOf(Path folder) throws IOException {
    try (Stream<Path> paths = Files.walk(folder)) {
      return paths.map(Path::toFile).filter(File::isFile).mapToLong(File::length).sum();
    }
  }

  private static double number(Database tarn, String sql) throws SQLException {
    return ((Number) requireNonNull(tarn.query(sql).rows().get(0).get(0))).doubleValue();
  }
}
