package dev.tarn.interop;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.tarn.testing.Decoded;
import dev.tarn.testing.Patience;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tasks, refreshes and OPTIMIZE on a Spark Connect server. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ComputeTest {
  /** It keeps an executor at work, in a way that an interrupt ends. */
  private static final String ENDLESS =
      "SELECT java_method('java.lang.Thread', 'sleep', 600000L + id) FROM range(2)";

  private final Lakehouse lake = Lakehouse.shared();
  private final Engine admin = lake.sql(Lakehouse.ADMIN, Lakehouse.MAIN);
  private final Engine ana = lake.sql(Lakehouse.ANA, Lakehouse.MAIN);
  private SparkCluster cluster;

  @BeforeEach
  void start() throws Exception {
    cluster = SparkCluster.shared();
  }

  @AfterAll
  static void stop() {
    SparkCluster.kill();
  }

  /** Runs a task, and returns the run's state, rows and error. */
  private String execute(Engine owner, String task) throws Exception {
    int earlier = runs(task).size();
    owner.run("EXECUTE TASK " + task);
    return awaitEnd(task, earlier);
  }

  private String awaitEnd(String task, int earlier) throws Exception {
    Patience.eventually(
        () ->
            assertThat(runs(task))
                .hasSizeGreaterThan(earlier)
                .noneMatch(run -> run.startsWith("running")));
    return runs(task).get(earlier);
  }

  private List<String> runs(String task) {
    return admin.run(
        "SELECT concat_ws('|', state, row_count, sqlstate, error) FROM sys.task_runs WHERE task_name = '%s' ORDER BY run_id",
        task);
  }

  private List<String> jobs() {
    return admin.run("SELECT name FROM sys.branches WHERE name LIKE 'tarn-job-%'");
  }

  /** Waits until the one job has a table with so many rows, and returns its branch. */
  private String awaitJobWith(String table, int rows) throws Exception {
    Patience.eventually(() -> assertThat(jobs()).hasSize(1));
    String job = jobs().get(0);
    Patience.eventually(
        () ->
            assertThat(admin.run("SELECT count(*) FROM %s AT (VERSION => '%s')", table, job))
                .containsExactly("" + rows));
    return job;
  }

  private List<String> lineage(String table) {
    return admin.run(
        "SELECT column_name, source_table, source_column FROM sys.lineage WHERE table_name = '%s' AND column_name IS NOT NULL",
        table);
  }

  @Test
  void aTaskPublishesAllItsTablesAndItsRunInOneCommit() throws Exception {
    assertThat(cluster.executors()).hasSize(2);
    ana.run(
        "CREATE TABLE people (id int, email text); INSERT INTO people VALUES (1, 'a@x'), (2, 'b@y'); SECURITY LABEL ON COLUMN people.email IS 'spark_pii'");
    ana.run(
        "CREATE TABLE domains (id int, domain text); INSERT INTO domains VALUES (1, 'old'), (9, 'kept')");
    ana.run(
        """
        CREATE TASK both COMPUTE big AS $$
          CREATE OR REPLACE TABLE letters AS SELECT id, explode(split(email, '@')) AS `Part`, 'it\\'s; text' AS note FROM people;
          MERGE INTO domains d USING people p ON d.id = p.id
            WHEN MATCHED THEN UPDATE SET domain = substring_index(p.email, '@', -1)
            WHEN NOT MATCHED THEN INSERT (id, domain) VALUES (p.id, 'new')
        $$""");
    String before = ana.run("SELECT current_commit()").get(0);

    assertThat(execute(ana, "both")).isEqualTo("succeeded|7");

    assertThat(ana.run("SELECT * FROM domains"))
        .containsExactlyInAnyOrder("1|x", "2|new", "9|kept");
    assertThat(ana.run("SELECT count(*), min(note) FROM letters")).containsExactly("4|it's; text");
    assertThat(
            ana.run(
                "SELECT c.author, c.message FROM sys.commits c JOIN sys.task_runs r USING (commit_id) WHERE task_name = 'both' AND bytes_written > 0"))
        .containsExactly("ana|EXECUTE TASK both");
    assertThat(ana.run("SELECT DISTINCT _commit FROM table_changes('domains', %s)", before))
        .isEqualTo(ana.run("SELECT commit_id FROM sys.task_runs WHERE task_name = 'both'"));
    assertThat(lineage("letters")).containsExactlyInAnyOrder("id|people|id", "Part|people|email");
    assertThat(lineage("domains")).containsExactlyInAnyOrder("id|people|id", "domain|people|email");
    assertThat(
            admin.run("SELECT table_name, column_name FROM sys.labels WHERE label = 'spark_pii'"))
        .containsExactlyInAnyOrder("people|email", "letters|Part", "domains|domain");
    assertThat(jobs()).isEmpty();
    assertThat(execute(ana, "both")).startsWith("succeeded");
  }

  @Test
  void lineageFollowsValuesThroughSparksPlansAndNeverMissesOne() throws Exception {
    ana.run(
        "CREATE TABLE la (id int, \"odd, #1\" text, l int[]); CREATE TABLE \"L b\" (id int, v text); INSERT INTO la VALUES (1, 'x', [1]); INSERT INTO \"L b\" VALUES (1, 'y')");
    Map<String, String> expected =
        Map.of(
            "SELECT CASE WHEN v = 'x' THEN 'a, b' END FROM la JOIN `L b` USING (id) WHERE size(l) > 0",
                "v",
            "WITH c AS (SELECT `odd, #1` AS e, id FROM la) SELECT e FROM c UNION ALL SELECT (SELECT max(v) FROM `L b` WHERE id = c.id) FROM c",
                "id/odd, #1/v",
            "SELECT string(explode) FROM (SELECT explode(transform(l, x -> x + 1)) AS explode FROM la)",
                "l",
            "SELECT v FROM `L b` GROUP BY ROLLUP (v, id)", "v",
            "SELECT lag(v) OVER (ORDER BY v) FROM `L b` EXCEPT SELECT string(id) FROM la", "v",
            "SELECT v FROM la, LATERAL (SELECT v FROM `L b` b WHERE b.id = la.id)", "v",
            "SELECT concat(v, ':)') FROM `L b`", "id/v");
    List<String> queries = List.copyOf(expected.keySet());
    IntStream.range(0, queries.size()).forEach(i -> ana.run("CREATE TABLE traced%d (x text)", i));
    ana.run(
        "CREATE TASK tracing COMPUTE big AS $$ %s $$",
        IntStream.range(0, queries.size())
            .mapToObj(i -> "INSERT INTO traced" + i + " " + queries.get(i))
            .collect(joining("; ")));

    assertThat(execute(ana, "tracing")).startsWith("succeeded");

    for (int i = 0; i < queries.size(); i++) {
      assertThat(
              lineage("traced" + i).stream()
                  .map(edge -> edge.substring(edge.lastIndexOf('|') + 1))
                  .distinct()
                  .sorted()
                  .collect(joining("/")))
          .as(queries.get(i))
          .isEqualTo(expected.get(queries.get(i)));
    }
  }

  @Test
  void aJobSeesWhatItsOwnerSeesAlthoughThatRoleCannotLogIn() throws Exception {
    admin.run(
        "CREATE ROLE eu_jobs WITH (region = 'eu'); CREATE TABLE sales (region text, card text); CREATE TABLE secrets (x int); CREATE TABLE seen (region text, card text)");
    admin.run(
        "INSERT INTO sales VALUES ('eu', '1234'), ('us', '5678'); GRANT SELECT ON sales TO eu_jobs; GRANT SELECT, INSERT ON seen TO eu_jobs");
    admin.run(
        "CREATE POLICY p ON sales USING (region = user_property('region')); CREATE MASK m ON sales (card) USING (mask_show_last(card, 1))");
    admin.run(
        "CREATE TASK copying COMPUTE big AS INSERT INTO seen SELECT * FROM sales; ALTER TASK copying OWNER TO eu_jobs");

    assertThat(execute(admin, "copying")).isEqualTo("succeeded|1");
    assertThat(admin.run("SELECT * FROM seen")).containsExactly("eu|***4");

    admin.run("ALTER TASK copying AS SELECT * FROM secrets");
    assertThat(execute(admin, "copying")).startsWith("failed|42P01");
    admin.run("ALTER TASK copying AS DELETE FROM seen");
    assertThat(execute(admin, "copying")).startsWith("failed|42501");
    admin.run(
        "ALTER TASK copying AS $$ INSERT INTO seen VALUES ('a', 'b') $$; ALTER BRANCH main SET (protected = true)");
    try {
      assertThat(execute(admin, "copying")).startsWith("failed|42501");
    } finally {
      admin.run("ALTER BRANCH main SET (protected = false)");
    }
    assertThat(admin.run("SELECT * FROM seen")).containsExactly("eu|***4");
  }

  @Test
  void aJobsTokenOpensItsBranchAloneAndEndsWithIt() throws Exception {
    CompletableFuture<String> shown = new CompletableFuture<>();
    HttpServer silent =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    silent.createContext(
        "/", request -> shown.complete(request.getRequestHeaders().getFirst("Authorization")));
    silent.start();
    try {
      admin.run(
          "CREATE COMPUTE watched USING spark WITH (url = '%s', token = '%s', catalog_url = 'http://127.0.0.1:%d'); GRANT USAGE ON COMPUTE watched TO ana",
          cluster.url(), SparkCluster.TOKEN, silent.getAddress().getPort());
      ana.run(
          "CREATE TABLE told (n int); CREATE TASK telling COMPUTE watched AS SELECT * FROM told; EXECUTE TASK telling");
      Api api = new Api(shown.get(2, TimeUnit.MINUTES).substring("Bearer ".length()));
      String job = jobs().get(0);

      assertThat(api.get("v1/" + job + "/namespaces/public/tables/told").statusCode())
          .isEqualTo(200);
      assertThat(api.get("v1/main/namespaces/public/tables/told").statusCode()).isEqualTo(404);
      assertThat(Api.as(Lakehouse.BEN).get("v1/" + job + "/namespaces").statusCode())
          .isEqualTo(403);
      assertThat(lake.sql(Lakehouse.BEN, Lakehouse.MAIN).run("SELECT name FROM sys.branches"))
          .contains("main")
          .doesNotContain(job);

      ana.run("ALTER TASK telling SUSPEND");
      assertThat(awaitEnd("telling", 0)).startsWith("interrupted");
      assertThat(api.get("v1/" + job + "/namespaces").statusCode()).isEqualTo(401);
    } finally {
      silent.stop(0);
    }
  }

  @Test
  void aCancelledRunFreesTheExecutors() throws Exception {
    int logged = cluster.log().length();
    ana.run(
        "CREATE TABLE begun (n int); CREATE TASK endless COMPUTE big AS $$ INSERT INTO begun VALUES (1); %s $$; EXECUTE TASK endless",
        ENDLESS);
    awaitJobWith("begun", 1);
    Patience.eventually(
        () ->
            assertThat(cluster.log().substring(logged))
                .containsPattern("(?s)Noop.*Starting task 1"));

    assertThat(
            admin.run(
                "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE state = 'active' AND query = 'EXECUTE TASK endless'"))
        .containsExactly("true");

    assertThat(awaitEnd("endless", 0)).startsWith("failed|57014");
    assertThat(ana.run("SELECT * FROM begun")).isEmpty();
    ana.run("ALTER TASK endless AS SELECT sum(id) FROM range(0, 100, 1, 4)");
    assertThat(execute(ana, "endless")).isEqualTo("succeeded|0");
  }

  @Test
  void aRunThatFailsPublishesNothingAndConsumesNoStream() throws Exception {
    ana.run("CREATE TABLE clicks (n int); CREATE TABLE inverses (x double precision)");
    ana.run("CREATE STREAM fresh ON TABLE clicks");
    ana.run("INSERT INTO clicks VALUES (2), (0)");
    ana.run(
        "CREATE TASK inverting WHEN stream_has_data('fresh') COMPUTE big AS $$ INSERT INTO inverses VALUES (-1); INSERT INTO inverses SELECT 1 / n FROM fresh $$");

    assertThat(execute(ana, "inverting")).startsWith("failed|22012|Spark failed: [DIVIDE_BY_ZERO]");
    assertThat(ana.run("SELECT count(*) FROM inverses UNION ALL SELECT count(*) FROM fresh"))
        .containsExactly("0", "2");

    ana.run(
        "ALTER TASK inverting AS INSERT INTO inverses SELECT try_divide(1, n) FROM public.fresh WHERE _change = 'insert'");
    assertThat(execute(ana, "inverting")).isEqualTo("succeeded|2");
    assertThat(ana.run("SELECT * FROM inverses")).containsExactlyInAnyOrder("0.5", "null");
    assertThat(execute(ana, "inverting")).isEqualTo("skipped");
    assertThat(lineage("inverses")).containsExactly("x|clicks|n");
  }

  @Test
  void lineageAndLabelsPassThroughATableThatTheJobDrops() throws Exception {
    ana.run(
        "CREATE TABLE raw_mail (email text); INSERT INTO raw_mail VALUES ('a@x'); SECURITY LABEL ON COLUMN raw_mail.email IS 'staged_pii'; CREATE TABLE clean_mail (address text)");
    ana.run(
        "CREATE TASK staging COMPUTE big AS $$ CREATE TABLE stage AS SELECT email FROM raw_mail; INSERT INTO clean_mail SELECT email FROM stage; DROP TABLE stage $$");

    assertThat(execute(ana, "staging")).startsWith("succeeded");

    assertThat(lineage("clean_mail")).containsExactly("address|raw_mail|email");
    assertThat(
            admin.run("SELECT table_name, column_name FROM sys.labels WHERE label = 'staged_pii'"))
        .containsExactlyInAnyOrder("raw_mail|email", "clean_mail|address");
  }

  @Test
  void aPurgeEmptiesTheScratchTablesOfJobsAndTellsOfFailedOnes() throws Exception {
    String marker = "zq7visitor";
    ana.run("CREATE TABLE visits (id int, who text); CREATE TABLE tallies (n bigint)");
    ana.run("CREATE STREAM new_visits ON TABLE visits");
    ana.run("INSERT INTO visits SELECT n, if(n = 1, '%s', 'other') FROM range(3000) r(n)", marker);
    ana.run("CREATE TASK tallying COMPUTE big AS SELECT count(*) FROM new_visits");
    assertThat(execute(ana, "tallying")).isEqualTo("succeeded|0");
    ana.run(
        "ALTER TASK tallying AS $$ CREATE TABLE spare AS SELECT * FROM new_visits; INSERT INTO tallies SELECT count(*) FROM spare; DROP TABLE spare $$");
    assertThat(execute(ana, "tallying")).startsWith("succeeded");

    admin.run("PURGE FROM visits WHERE id = 1");

    assertThat(lake.minio().keys(lake.bucket()))
        .noneMatch(
            key ->
                Decoded.text(
                        lake.minio()
                            .client()
                            .getObjectAsBytes(get -> get.bucket(lake.bucket()).key(key))
                            .asByteArray())
                    .contains(marker));
    assertThat(ana.run("SELECT n FROM tallies UNION ALL SELECT count(*) FROM visits"))
        .containsExactly("3000", "2999");

    ana.run("ALTER TASK tallying AS $$ INSERT INTO tallies SELECT id FROM visits; SELECT 1 / 0 $$");
    assertThat(execute(ana, "tallying")).startsWith("failed");
    assertThat(admin.run("PURGE VERBOSE FROM visits WHERE id = 2"))
        .anyMatch(row -> row.startsWith("branches of jobs on computes|not reached"));
  }

  @Test
  void aRunIsRebasedOverOtherWritesOrElseRunAgain() throws Exception {
    ana.run("CREATE TABLE counters (id int, n int); INSERT INTO counters VALUES (1, 0)");
    ana.run(
        """
        CREATE TASK counting COMPUTE big AS $$
          UPDATE counters SET n = n + 1 WHERE id = 1; INSERT INTO counters VALUES (2, 0);
          SELECT java_method('java.lang.Thread', 'sleep', 3000L)
        $$; EXECUTE TASK counting""");
    awaitJobWith("counters", 2);
    ana.run("UPDATE counters SET n = n + 10; INSERT INTO counters VALUES (3, 0)");

    assertThat(awaitEnd("counting", 0)).startsWith("succeeded");
    assertThat(ana.run("SELECT * FROM counters")).containsExactlyInAnyOrder("1|11", "2|0", "3|0");
  }

  @Test
  void aDynamicTableOnSparkIsALinkOfAChain() throws Exception {
    Engine ben = lake.sql(Lakehouse.BEN, Lakehouse.MAIN);
    ben.run(
        "CREATE TABLE orders (shop text, amount int); INSERT INTO orders VALUES ('a', 1), ('a', 2), ('b', 5)");
    ben.run(
        "CREATE DYNAMIC TABLE positive TARGET_LAG DOWNSTREAM AS SELECT * FROM orders WHERE amount > 0");
    ben.run(
        "CREATE DYNAMIC TABLE lists (shop, amounts) PARTITIONED BY (shop) TARGET_LAG DOWNSTREAM COMPUTE big AS SELECT shop, sort_array(collect_list(amount)) FROM `positive` GROUP BY shop");
    ben.run(
        "CREATE DYNAMIC TABLE sizes TARGET_LAG DOWNSTREAM AS SELECT shop, cardinality(amounts) AS n FROM lists");
    assertThat(ben.run("SELECT * FROM lists")).containsExactlyInAnyOrder("a|[1,2]", "b|[5]");
    assertThat(lineage("lists"))
        .containsExactlyInAnyOrder("shop|positive|shop", "amounts|positive|amount");

    ben.run("DELETE FROM orders WHERE shop = 'b'; INSERT INTO orders VALUES ('a', 3), ('c', 4)");
    ben.run("REFRESH DYNAMIC TABLE sizes");
    ben.run("REFRESH DYNAMIC TABLE sizes");
    assertThat(ben.run("SELECT * FROM sizes")).containsExactlyInAnyOrder("a|3", "c|1");
    assertThat(
            ben.run(
                "SELECT mode, rows_inserted, rows_deleted, commit_id > 0 FROM sys.refreshes WHERE table_name = 'lists' ORDER BY started_at"))
        .containsExactly("full|2|0|true", "full|2|2|true");

    admin.run("PURGE FROM orders WHERE shop = 'c'");
    assertThat(ben.run("SELECT * FROM sizes")).containsExactly("a|3");
    assertThatThrownBy(
            () ->
                ben.run(
                    "CREATE OR REPLACE DYNAMIC TABLE lists TARGET_LAG DOWNSTREAM COMPUTE big AS SELECT shop, array(1 div (amount - 1)) AS amounts FROM orders"))
        .hasMessageStartingWith("22012");
    assertThat(ben.run("SELECT * FROM lists")).containsExactly("a|[1,2,3]");
    ben.run(
        "CREATE OR REPLACE DYNAMIC TABLE lists TARGET_LAG '1 second' COMPUTE big AS SELECT shop, array(max(amount)) AS amounts FROM orders GROUP BY 1");
    ben.run("INSERT INTO orders VALUES ('a', 9)");
    Patience.eventually(() -> assertThat(ben.run("SELECT * FROM lists")).containsExactly("a|[9]"));

    ben.run(
        "ALTER TABLE orders RENAME TO old_orders; CREATE TABLE orders (shop text, amount int); INSERT INTO old_orders VALUES ('z', 1)");
    Patience.eventually(
        () ->
            assertThat(
                    ben.run(
                            "SELECT error FROM sys.dynamic_tables WHERE name = 'lists' AND compute = 'big'")
                        .get(0))
                .contains("now reads \"orders\""));
    assertThat(ben.run("SELECT * FROM lists")).containsExactly("a|[9]");
    ben.run("DROP DYNAMIC TABLE sizes, lists, positive");
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void optimizeIsUpkeepThatNoTransactionNotices(int version) {
    String table = "scattered" + version;
    ana.run(
        "CREATE TABLE %s (id int, part int) PARTITIONED BY (part) SORTED BY (id) WITH (auto_maintenance = false, tail_rows = 0, format_version = %d)",
        table, version);
    IntStream.range(0, 3)
        .forEach(
            file ->
                ana.run(
                    "INSERT INTO %s SELECT n * 3 + %d, n %% 2 FROM range(10) r(n)", table, file));
    ana.run("DELETE FROM %s WHERE id = 0", table);
    String before = ana.run("SELECT current_commit()").get(0);
    String files =
        "SELECT content, count(*) FROM sys.files WHERE table_name = '" + table + "' GROUP BY 1";

    ana.run("OPTIMIZE %s COMPUTE big WHERE part = 0", table);
    assertThat(ana.run(files)).containsExactly("data|4");
    admin.run("BEGIN; DELETE FROM %s WHERE id = 4", table);
    assertThat(ana.run("OPTIMIZE %s SORT VERBOSE COMPUTE big", table))
        .singleElement()
        .asString()
        .startsWith("sort|");
    assertThat(ana.run(files)).containsExactly("data|2");
    admin.run("COMMIT");

    assertThat(ana.run("SELECT count(*), sum(id) FROM " + table)).containsExactly("28|431");
    assertThat(ana.run("SELECT id, _change FROM table_changes('%s', %s)", table, before))
        .containsExactly("4|delete");
  }

  @Test
  void aWrongTokenIsRefusedAndNeverShown() {
    admin.run(
        "CREATE COMPUTE locked USING spark WITH (url = '%s', token = 'not-the-token')",
        cluster.url());
    assertThatThrownBy(
            () ->
                admin.run(
                    "CREATE DYNAMIC TABLE never TARGET_LAG DOWNSTREAM COMPUTE locked AS SELECT 1 AS n"))
        .hasMessageContainingAll("08006", "refused the login");
    assertThat(
            admin.run(
                "SELECT c::text FROM sys.computes c UNION ALL SELECT sql FROM sys.audit UNION ALL SELECT sql FROM sys.queries"))
        .anyMatch(text -> text.contains("locked"))
        .noneMatch(text -> text.contains("not-the-token") || text.contains(SparkCluster.TOKEN));
    assertThat(jobs()).isEmpty();
  }

  @Test
  @Order(Integer.MAX_VALUE)
  void aJobThatDiesPublishesNothing() throws Exception {
    ana.run(
        "CREATE TABLE half (n int); CREATE TASK dying COMPUTE big AS $$ INSERT INTO half VALUES (1); %s $$; EXECUTE TASK dying",
        ENDLESS);
    awaitJobWith("half", 1);

    SparkCluster.kill();

    assertThat(awaitEnd("dying", 0)).startsWith("failed|08006|lost the connection to Spark");
    assertThat(ana.run("SELECT * FROM half")).isEmpty();
    assertThat(jobs()).isEmpty();
  }
}
