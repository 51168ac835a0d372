package dev.tarn.bench;

import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** How backup and restore grow with the lake, and what a backup costs the commits beside it. */
record BackupBenchmark(Stores.Kind kind) implements Benchmark {
  private static final String HEAP = "-Xmx512m";
  private static final int ROUNDS = 3;

  @Override
  public String name() {
    return kind == Stores.Kind.LOCAL ? "backup" : "backup-s3";
  }

  private record Times(Duration backup, Duration restore) {}

  @Override
  public List<Finding> run(Workbench workbench)
      throws IOException, SQLException, InterruptedException {
    long many = Math.max(TableCopies.FEW * 10L, workbench.scaled(100_000));
    String where = kind.description;
    try (Stores stores = kind.open(workbench)) {
      TarnProgram large = lakeOf(stores.tarn("large"), many);
      Finding commits = commits(large, where);
      Times small = times(lakeOf(stores.tarn("small"), many / 10), many / 10);
      Times big = times(large, many);
      String method =
          "Whole runs of the command with a 512 MB heap, the JVM's start included. The tables are copies of one in the catalog. The restored lake's tables are counted.";
      String peer = Finding.format("%,d tables", many / 10);
      return List.of(
          Finding.of(
              Finding.format("Backup of %,d tables, on %s", many, where),
              new Race.Medians(big.backup(), small.backup()),
              peer,
              12,
              method),
          Finding.of(
              Finding.format("Restore of %,d tables, on %s", many, where),
              new Race.Medians(big.restore(), small.restore()),
              peer,
              12,
              method),
          commits);
    }
  }

  private static TarnProgram lakeOf(TarnProgram plain, long tables) throws IOException {
    Map<String, String> environment = new HashMap<>(plain.withoutUpkeep().environment());
    environment.put("TARN_JAVA_OPTS", HEAP);
    TarnProgram tarn = plain.with(environment);
    String unused =
        tarn.run(
            "sql",
            "-c",
            IntStream.range(0, TableCopies.FEW)
                .mapToObj(
                    n ->
                        "CREATE TABLE t"
                            + n
                            + " AS SELECT n, n::text AS note FROM range(2000) r(n);")
                .collect(Collectors.joining()));
    TableCopies.fill(tarn, "public", tables);
    return tarn;
  }

  private static Times times(TarnProgram tarn, long tables) throws IOException, SQLException {
    Times times =
        new Times(
            Race.time(() -> tarn.run("backup")), Race.time(() -> tarn.run("restore", "--replace")));
    String count =
        tarn.run(
            "sql",
            "--format",
            "csv",
            "-c",
            "SELECT count(*) FROM pg_tables WHERE tablename LIKE 't%' AND schemaname = 'public'");
    if (!count.strip().endsWith("\n" + tables)) {
      throw new IllegalStateException("the restored lake has other tables: " + count);
    }
    return times;
  }

  private static Finding commits(TarnProgram tarn, String where) throws IOException, SQLException {
    List<Duration> idle = new ArrayList<>();
    List<Duration> busy = new ArrayList<>();
    try (TarnServer server = TarnServer.start(tarn);
        Database operator = server.newUser("operator", "SUPERUSER")) {
      Database writer = server.database();
      writer.execute("CREATE TABLE log (n int) WITH (tail_rows = 100000, tail_bytes = 16000000)");
      Race.Work commit = () -> writer.execute("INSERT INTO log VALUES (1)");
      for (int round = -1; round < ROUNDS; round++) {
        List<Duration> before = new ArrayList<>();
        while (before.size() < 3000) {
          before.add(Race.time(commit));
        }
        FutureTask<Answer> backup = new FutureTask<>(() -> operator.query("BACKUP"));
        new Thread(backup).start();
        List<Duration> during = new ArrayList<>();
        do {
          during.add(Race.time(commit));
        } while (!backup.isDone());
        Race.atOnce(List.of(backup::get));
        if (round >= 0) {
          idle.addAll(before);
          busy.addAll(during);
        }
      }
    }
    return Finding.of(
        "Commit p95 during a backup, on " + where,
        new Race.Medians(p95(busy), p95(idle)),
        "idle",
        2,
        "One connection inserts single rows, while the server backs the larger lake up three times, and between those.");
  }

  private static Duration p95(List<Duration> times) {
    return times.stream().sorted().toList().get(times.size() * 95 / 100);
  }
}
