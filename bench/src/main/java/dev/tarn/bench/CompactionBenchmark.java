package dev.tarn.bench;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Queries on a table while the server rewrites it in the background, against the same just before.
 */
final class CompactionBenchmark implements Benchmark {
  private static final int ROUNDS = 2;
  private static final int IDLE_QUERIES = 150;
  private static final Duration PATIENCE = Duration.ofMinutes(5);

  private record Sample(Instant began, Duration took) {}

  @Override
  public String name() {
    return "compaction";
  }

  @Override
  public List<Finding> run(Workbench workbench) throws IOException, SQLException {
    long rows = workbench.scaled(8_000_000);
    String query =
        "SELECT region, count(*), sum(balance), avg(id) FROM events WHERE id <= "
            + rows / 4
            + " GROUP BY region";
    List<Duration> idle = new ArrayList<>();
    List<Duration> busy = new ArrayList<>();
    try (TarnServer server = TarnServer.start(workbench.tarn("lake"))) {
      Database tarn = server.database();
      tarn.execute(
          "CREATE TABLE events AS SELECT id, md5(id::text) AS token, 'region ' || id % 21 AS region, (id % 100000)::numeric(12, 2) AS balance"
              + " FROM generate_series(1, "
              + rows
              + ") AS t (id)");
      for (int round = 0; round < ROUNDS; round++) {
        tarn.execute("ALTER TABLE events SET (auto_maintenance = false)");
        tarn.execute("DELETE FROM events WHERE id % 4 = " + round);
        Answer expected = tarn.query(query);
        for (int i = -30; i < IDLE_QUERIES; i++) {
          Duration took = sample(tarn, query, expected).took();
          if (i >= 0) {
            idle.add(took);
          }
        }
        busy.addAll(whileCompacting(tarn, query, expected));
      }
    }
    return List.of(
        Finding.of(
            Finding.format("Query p95 while %,d rows are compacted", rows),
            new Race.Medians(p95(busy), p95(idle)),
            "idle",
            2,
            Finding.format(
                "A quarter of the rows is deleted, twice, and each time the server rewrites the table with its default budget."
                    + " One client groups a quarter of that table without pause, on all cores: %d times just before, and %d times that overlap a rewrite. Every answer is compared.",
                idle.size(), busy.size())));
  }

  /** Lets upkeep at the table, and queries it until a rewrite has ended. */
  private static List<Duration> whileCompacting(Database tarn, String query, Answer expected)
      throws SQLException {
    Instant allowed = Instant.now();
    tarn.execute("ALTER TABLE events SET (auto_maintenance = true)");
    List<Sample> samples = new ArrayList<>();
    String runs =
        "SELECT started_at, duration_ms FROM sys.maintenance WHERE kind = 'apply_deletes' AND error IS NULL AND started_at >= '"
            + allowed
            + "'";
    Answer done;
    do {
      if (Instant.now().isAfter(allowed.plus(PATIENCE))) {
        throw new IllegalStateException(
            "the table was not compacted: "
                + tarn.query("SELECT max(error) FROM sys.maintenance").rows());
      }
      for (int i = 0; i < 50; i++) {
        samples.add(sample(tarn, query, expected));
      }
      done = tarn.query(runs);
    } while (done.rows().isEmpty());
    List<@Nullable Object> run = done.rows().get(0);
    Instant from = ((java.sql.Timestamp) requireNonNull(run.get(0))).toInstant();
    Instant until = from.plusMillis(((Number) requireNonNull(run.get(1))).longValue());
    return samples.stream()
        .filter(
            sample ->
                sample.began().isBefore(until) && sample.began().plus(sample.took()).isAfter(from))
        .map(Sample::took)
        .toList();
  }

  private static Sample sample(Database tarn, String query, Answer expected) throws SQLException {
    Instant began = Instant.now();
    long start = System.nanoTime();
    Answer answer = tarn.query(query);
    Duration took = Duration.ofNanos(System.nanoTime() - start);
    answer.requireSameAs(expected, "a query beside compaction");
    return new Sample(began, took);
  }

  private static Duration p95(List<Duration> times) {
    if (times.isEmpty()) {
      throw new IllegalStateException("no query ran beside the compaction");
    }
    return times.stream().sorted().toList().get((int) Math.ceil(times.size() * 0.95) - 1);
  }
}
