package dev.tarn.bench;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.LongStream;

/** Whether a tenant pays for other tenants' files, users and rules. */
final class TenantBenchmark implements Benchmark {
  private static final Race RACE = new Race(300, 501);
  private static final int TENANTS = 100;
  private static final int ROWS = 100_000;
  private static final Pattern FILES = Pattern.compile("files read (\\d+), skipped (\\d+)");

  @Override
  public String name() {
    return "tenants";
  }

  @Override
  public List<Finding> run(Workbench workbench) throws IOException, SQLException {
    long users = workbench.scaled(10_000);
    long rules = workbench.scaled(1000);
    try (TarnServer many = TarnServer.start(workbench.tarn("many"));
        TarnServer one = TarnServer.start(workbench.tarn("one"));
        Database amongMany = tenant(many, users, rules);
        Database alone = tenant(one, 1, 1)) {
      return List.of(
          filesRead(one),
          Finding.of(
              Finding.format("A lookup, with %,d users and %,d rules", users, rules),
              RACE.run(lookups(amongMany), lookups(alone)),
              "one of each",
              1.2,
              "A random key of one tenant, over the wire. All the policies are on that table, each for a role of its own, among which the users are spread; "
                  + RACE.method()
                  + ". Every answer is checked."));
    }
  }

  /** Fills a lake, and connects as the user of tenant 0. */
  private static Database tenant(TarnServer server, long users, long rules) throws SQLException {
    Database owner = server.database();
    owner.execute("CREATE TABLE items (id bigint, tenant int, name text) PARTITIONED BY (tenant)");
    owner.execute(
        "INSERT INTO items SELECT n, n % "
            + TENANTS
            + ", 'row ' || n FROM generate_series(0, "
            + (ROWS - 1)
            + ") AS t (n)");
    owner.execute("GRANT SELECT ON items TO PUBLIC");
    owner.execute(
        LongStream.range(0, rules)
            .mapToObj(
                n ->
                    "CREATE ROLE team%1$d; CREATE POLICY p%1$d ON items TO team%1$d USING (tenant = user_property('tenant')::int);"
                        .formatted(n))
            .collect(joining()));
    owner.execute(
        LongStream.range(1, users)
            .mapToObj(
                n ->
                    "CREATE USER user%d IN ROLE team%d WITH (tenant = '%d');"
                        .formatted(n, n % rules, n % TENANTS))
            .collect(joining()));
    return server.newUser("user0", "IN ROLE team0 WITH (tenant = '0')");
  }

  private static Finding filesRead(TarnServer server) throws SQLException {
    String report =
        server
            .database()
            .query("EXPLAIN (POLICIES) FOR user0 SELECT count(*), max(name) FROM items")
            .rows()
            .toString();
    MatchResult files = FILES.matcher(report).results().findFirst().orElseThrow();
    long read = Long.parseLong(files.group(1));
    long own = server.dataFiles("items").size() / TENANTS;
    return new Finding(
        "Files that a tenant's query reads, of " + (read + Long.parseLong(files.group(2))),
        "" + read,
        own + " (that tenant's)",
        "–",
        "that tenant's only",
        read == own,
        "The table is partitioned by its "
            + TENANTS
            + " tenants, and the query has no condition of its own.");
  }

  private static Race.Lap lookups(Database tenant) {
    Random random = new Random(1);
    return () -> {
      long id = random.nextLong(ROWS / TENANTS) * TENANTS;
      Answer expected = new Answer(List.of(List.of("row " + id)));
      return Race.time(
          () ->
              tenant
                  .query("SELECT name FROM items WHERE id = " + id)
                  .requireSameAs(expected, "a lookup"));
    };
  }
}
