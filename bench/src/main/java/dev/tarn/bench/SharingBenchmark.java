package dev.tarn.bench;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;

/** What a recipient's query costs among many recipients, and what a projection's load costs. */
final class SharingBenchmark implements Benchmark {
  private static final Race QUERIES = new Race(40, 101);
  private static final Race BUILDS = new Race(3, 7);
  private static final Race LOADS = new Race(4000, 2001);
  private static final String TOTALS =
      "SELECT kind, count(*), sum(amount) FROM %s GROUP BY kind ORDER BY kind";

  @Override
  public String name() {
    return "sharing";
  }

  @Override
  public List<Finding> run(Workbench workbench) throws IOException, SQLException {
    long rows = workbench.scaled(20_000_000);
    try (TarnServer server = TarnServer.start(workbench.tarn("lake"))) {
      Database admin = server.database();
      admin.execute(
          "CREATE TABLE sales (id bigint, company int, region int, kind text, amount bigint, note text) WITH (auto_maintenance = false)");
      admin.execute(insert(0, rows));
      admin.execute(
          "CREATE SHARE own; ALTER SHARE own ADD TABLE sales (id, kind, amount) WHERE company = user_property('company')::int");
      admin.execute(
          "CREATE SHARE wide; ALTER SHARE wide ADD TABLE sales WHERE region = user_property('region')::int");
      return List.of(
          query(server, workbench.scaled(10_000)), append(server, rows), unchanged(server));
    }
  }

  private static String insert(long first, long count) {
    return "INSERT INTO sales SELECT n, hash(n) %% 10000, n %% 2, 'kind ' || n %% 7, n %% 1000, md5(n::text) FROM range(%d, %d) r(n)"
        .formatted(first, first + count);
  }

  private static Finding query(TarnServer server, long recipients)
      throws IOException, SQLException {
    Database admin = server.database();
    admin.execute(
        LongStream.range(1, recipients)
            .mapToObj(
                n ->
                    "CREATE RECIPIENT r%1$d WITH (company = %1$d); GRANT SHARE own TO r%1$d;"
                        .formatted(n))
            .collect(joining()));
    String password = UUID.randomUUID().toString();
    admin.execute(
        "CREATE RECIPIENT r0 PASSWORD '"
            + password
            + "' WITH (company = 0); GRANT SHARE own TO r0");
    String byHand = TOTALS.formatted("sales WHERE company = 0");
    Answer expected = admin.query(byHand);
    String work =
        "SELECT (SELECT max(commit_id) FROM sys.commits), (SELECT count(*) FROM sys.projections)";
    Answer before = admin.query(work);
    try (Database recipient =
        new TarnServer.Login(admin.connection().getMetaData().getURL(), "r0", password).connect()) {
      Race.Medians times =
          QUERIES.run(
              () ->
                  Race.time(
                      () ->
                          recipient
                              .query(TOTALS.formatted("own.sales"))
                              .requireSameAs(expected, "the share")),
              () -> Race.time(() -> admin.query(byHand).requireSameAs(expected, "the table")));
      admin.query(work).requireSameAs(before, "the background work");
      return Finding.of(
          Finding.format("A recipient's query, with %,d recipients", recipients),
          times,
          "the owner's, filtered by hand",
          1.3,
          "An aggregate over one company's rows, over the wire; "
              + QUERIES.method()
              + ". Every answer is checked, and no commit or projection may appear.");
    }
  }

  private static Finding append(TarnServer server, long rows) throws IOException, SQLException {
    Database admin = server.database();
    admin.execute("CREATE RECIPIENT half WITH (region = 0); GRANT SHARE wide TO half");
    RestClient client = clientOf(server, "half");
    AtomicLong total = new AtomicLong(rows);
    long step = Math.max(2, rows / 2000 * 2);
    Race.Work load =
        () -> {
          long seen =
              RestClient.json(client.get("/namespaces/wide/tables/sales"))
                  .at("/metadata/snapshots/0/summary/total-records")
                  .asLong();
          if (seen != (total.get() + 1) / 2) {
            throw new IOException("the projection has " + seen + " rows of " + total);
          }
        };
    load.run();
    Race.Medians times =
        BUILDS.run(
            () -> {
              admin.execute(insert(total.getAndAdd(step), step));
              return Race.time(load);
            },
            () -> {
              admin.execute("VACUUM RETAIN '0 seconds'");
              admin
                  .query("SELECT count(*) FROM sys.projections")
                  .requireSameAs(new Answer(List.of(List.of(0L))), "the projections left");
              return Race.time(load);
            });
    return new Finding(
        Finding.format("Loading a projection of %,d rows after a 0.1%% append", rows / 2),
        Finding.time(times.tarn()),
        Finding.time(times.peer()) + " (its first build)",
        Finding.format("%.1f× faster", 1 / times.ratio()),
        "≥ 10× faster",
        times.ratio() <= 0.1,
        "It holds half of the table's rows; " + BUILDS.method() + ". Its row count is checked.");
  }

  private static Finding unchanged(TarnServer server) throws IOException, SQLException {
    server
        .database()
        .execute("CREATE TABLE small AS SELECT n AS id, 0 AS region FROM range(5000) r(n)");
    server
        .database()
        .execute(
            "ALTER SHARE wide ADD TABLE small WHERE region = user_property('region')::int; CREATE USER reader; GRANT SELECT ON small TO reader");
    RestClient recipient = clientOf(server, "half");
    RestClient reader = clientOf(server, "reader");
    return Finding.of(
        "Loading an unchanged projection",
        LOADS.run(
            () -> Race.time(() -> recipient.get("/namespaces/wide/tables/small")),
            () -> Race.time(() -> reader.get("/namespaces/public/tables/small"))),
        "a plain loadTable",
        2,
        "Both have one snapshot, and the peer is an ordinary user; " + LOADS.method() + ".");
  }

  private static RestClient clientOf(TarnServer server, String user) throws SQLException {
    Object token = server.database().query("CREATE TOKEN FOR " + user).rows().get(0).get(0);
    return new RestClient(
        server.restUri() + "/v1/main", Map.of("Authorization", "Bearer " + token), false);
  }
}
