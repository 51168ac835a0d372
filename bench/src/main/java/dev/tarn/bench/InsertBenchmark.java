package dev.tarn.bench;

import static java.util.Objects.requireNonNull;

import dev.tarn.common.Quoting;
import dev.tarn.testing.LocalFiles;
import dev.tarn.testing.Postgres;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;

/**
 * Durable one-row INSERTs over the wire, beside PostgreSQL. On local stores they also stand beside
 * the appends of Iceberg's own clients, and beside the same rows loaded at once.
 *
 * @param earlier how many one-row commits come before anything is timed
 */
record InsertBenchmark(String name, Stores.Kind kind, int earlier) implements Benchmark {
  static final InsertBenchmark LOCAL = new InsertBenchmark("insert", Stores.Kind.LOCAL, 100_000);
  static final InsertBenchmark S3 = new InsertBenchmark("insert-s3", Stores.Kind.REMOTE, 30_000);

  private static final String PEER = "PostgreSQL";
  private static final int MAX_FILES = 20;
  private static final int EACH_IN_A_RUN = 250;

  @Override
  public List<Finding> run(Workbench workbench)
      throws IOException, SQLException, InterruptedException {
    Race singly = new Race((int) workbench.scaled(3000), (int) workbench.scaled(2001));
    List<Finding> findings = new ArrayList<>();
    Duration insert;
    try (Stores stores = kind.open(workbench);
        Postgres postgres = Postgres.startDurable();
        TarnServer server = TarnServer.start(stores.tarn("lake"))) {
      String url = server.database().connection().getMetaData().getURL();
      Properties login = ordinaryUser(server);
      try (Inserts old = new Inserts(url, login, "old");
          Inserts tarn = new Inserts(url, login, "t");
          Inserts peer = new Inserts(postgres.jdbcUrl(), new Properties(), "t")) {
        old.together(workbench.scaled(earlier / Inserts.WRITERS));
        if (kind == Stores.Kind.LOCAL) {
          try (Inserts loaded = new Inserts(url, login, "loaded")) {
            findings.addAll(aged(workbench, server, old, loaded, singly));
          }
        }
        Race.Medians prepared = singly.run(tarn::prepared, peer::prepared);
        insert = prepared.tarn();
        findings.addAll(
            0,
            List.of(
                single("prepared", prepared, singly),
                single("literals", singly.run(tarn::literal, peer::literal), singly),
                rate(workbench, tarn, peer)));
        tarn.scan();
        peer.scan();
      }
    }
    if (kind == Stores.Kind.LOCAL) {
      findings.addAll(appends(workbench, insert));
    }
    return findings;
  }

  private static Properties ordinaryUser(TarnServer server) throws SQLException {
    Properties login = new Properties();
    login.setProperty("user", "writer");
    login.setProperty("password", UUID.randomUUID().toString());
    server
        .database()
        .execute("CREATE USER writer PASSWORD " + Quoting.literal(login.getProperty("password")));
    server.database().execute("GRANT CREATE ON SCHEMA public TO writer");
    return login;
  }

  private Finding single(String form, Race.Medians medians, Race race) {
    return Finding.of(
        "One-row INSERT (" + form + "), on " + kind.description,
        medians,
        PEER,
        5,
        Finding.format(
            "A row has four columns and goes through pgJDBC, to Tarn as an ordinary user; %s. Both sync each commit, and Tarn's upkeep is on. Its server has made %,d such commits before.",
            race.method(), earlier));
  }

  private Finding rate(Workbench workbench, Inserts tarn, Inserts peer)
      throws IOException, SQLException {
    Race race = new Race(1, (int) workbench.scaled(5));
    long each = workbench.scaled(EACH_IN_A_RUN);
    Race.Medians medians = race.run(() -> tarn.together(each), () -> peer.together(each));
    double own = Inserts.WRITERS * each * 1e9 / medians.tarn().toNanos();
    double other = Inserts.WRITERS * each * 1e9 / medians.peer().toNanos();
    return new Finding(
        "One-row INSERTs of " + Inserts.WRITERS + " writers into one table, on " + kind.description,
        Finding.format("%.0f/s", own),
        Finding.format("%.0f/s (%s)", other, PEER),
        Finding.format("%.2f×", own / other),
        "≥ 0.2×, no failure",
        own >= other / 5,
        Finding.format(
            "In a run, each writer inserts %d rows; %s. Afterwards the tables must hold every row.",
            each, race.method()));
  }

  private List<Finding> aged(
      Workbench workbench, TarnServer server, Inserts old, Inserts loaded, Race singly)
      throws IOException, SQLException {
    String after = Finding.format(" after %,d one-row commits", workbench.scaled(earlier));
    String peer = "loaded at once";
    long files =
        ((Number)
                requireNonNull(
                    server
                        .database()
                        .query("SELECT count(*) FROM sys.files WHERE table_name = 'old'")
                        .rows()
                        .get(0)
                        .get(0)))
            .longValue();
    loaded.loadFrom(old);
    Race scans = new Race((int) workbench.scaled(40), (int) workbench.scaled(61));
    String method =
        "Files are counted right after the last commit, and nobody runs maintenance. The query aggregates every column; "
            + scans.method()
            + ".";
    return List.of(
        new Finding(
            "Live files" + after,
            String.valueOf(files),
            "–",
            "–",
            "≤ " + MAX_FILES,
            files <= MAX_FILES,
            method),
        Finding.of("A query" + after, scans.run(old::scan, loaded::scan), peer, 1.5, method),
        Finding.of(
            "INSERT" + after, singly.run(old::prepared, loaded::prepared), peer, 1.5, method));
  }

  private static List<Finding> appends(Workbench workbench, Duration insert)
      throws IOException, SQLException {
    Map<String, String> stores = new Stores.Local(workbench).reference();
    Map<String, String> plain = Map.of("io-impl", LocalFiles.class.getName());
    int tables = (int) workbench.scaled(8);
    List<Finding> findings = new ArrayList<>();
    try (ReferenceCatalog reference = ReferenceCatalog.start(stores, Map.of())) {
      findings.add(
          faster(
              insert,
              IcebergAppends.byJava(reference.uri(), Map.of(), tables),
              "Iceberg Java",
              30));
      findings.add(
          faster(
              insert,
              IcebergAppends.byPython(workbench, reference.uri(), (tables + 1) / 2),
              "PyIceberg",
              50));
    }
    try (ReferenceCatalog reference = ReferenceCatalog.start(stores, plain)) {
      findings.add(
          faster(
              insert,
              IcebergAppends.byJava(reference.uri(), plain, tables),
              "Iceberg Java without Hadoop",
              30));
    }
    return findings;
  }

  private static Finding faster(Duration insert, Duration append, String peer, int target) {
    double ratio = (double) append.toNanos() / insert.toNanos();
    return new Finding(
        "One-row INSERT, beside an append on the reference catalog",
        Finding.time(insert),
        Finding.time(append) + " (" + peer + ")",
        Finding.format("%.0f× faster", ratio),
        "≥ " + target + "×",
        ratio >= target,
        Finding.format(
            "An append writes the row as Parquet and commits it, on SQLite and local files, of which it syncs none. Its time is the median of %d to a new table, after at least three such tables to warm up. Hadoop, the default, starts a chmod for each file.",
            IcebergAppends.PER_TABLE));
  }
}
