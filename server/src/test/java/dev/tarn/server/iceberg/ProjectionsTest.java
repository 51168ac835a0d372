package dev.tarn.server.iceberg;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.engine.Lake;
import dev.tarn.rest.IcebergCatalog;
import dev.tarn.rest.call.Request;
import dev.tarn.rest.call.Response;
import dev.tarn.testing.Minio;
import dev.tarn.testing.Patience;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What Iceberg's own client reads for a recipient or a restricted user is what SQL gives them. */
class ProjectionsTest {
  @RegisterExtension
  static final RestLake LAKE = new RestLake(false, RestLake.Stores.POSTGRES_AND_MINIO);

  private static final String MINE = "tenant = user_property('tenant')::int";

  /** Makes a table, a share of the same name that holds it, and the recipients name1 and name2. */
  private static void shared(String name) {
    LAKE.sql(
        ("CREATE TABLE @ (id bigint, tenant int, note text, secret text) WITH (auto_maintenance = false);"
                + "INSERT INTO @ SELECT n, n % 10, 'note ' || n, 'secret' FROM range(100) r(n);"
                + "CREATE SHARE @; ALTER SHARE @ ADD TABLE @ (id, note) AS t WHERE "
                + MINE
                + ";"
                + "CREATE RECIPIENT @1 WITH (tenant = 1); CREATE RECIPIENT @2 WITH (tenant = 2); GRANT SHARE @ TO @1, @2")
            .replace("@", name));
  }

  private static Table load(String recipient, String share, String name, String... settings) {
    return LAKE.clientOf(recipient, settings).loadTable(TableIdentifier.of(share, name));
  }

  private static List<String> rows(Table table) {
    try (CloseableIterable<Record> records = IcebergGenerics.read(table).build()) {
      return StreamSupport.stream(records.spliterator(), false)
          .map(
              row ->
                  IntStream.range(0, row.size())
                      .mapToObj(i -> String.valueOf(row.get(i)))
                      .collect(joining("|")))
          .sorted()
          .toList();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private static List<String> bySql(String user, String columns, String relation) {
    List<String> rows =
        LAKE.sql("SET ROLE " + user, "SELECT concat_ws('|', " + columns + ") FROM " + relation);
    LAKE.sql("RESET ROLE");
    return rows.stream().sorted().toList();
  }

  private static Set<String> files(Table table) {
    return StreamSupport.stream(table.newScan().planFiles().spliterator(), false)
        .map(task -> task.file().location())
        .collect(toSet());
  }

  private static List<String> states(String table) {
    return LAKE.sql(
        "SELECT state FROM sys.projections WHERE table_name = '" + table + "' ORDER BY 1");
  }

  @Test
  void anAppendAddsFilesAndARemovalStartsAnotherFolder() {
    shared("grow");
    assertThat(states("grow")).isEmpty();
    Table table = load("grow1", "grow", "t");
    Set<String> first = files(table);
    String folder = table.location();
    long snapshot = table.currentSnapshot().snapshotId();

    LAKE.sql(
        "INSERT INTO grow VALUES (102, 2, 'theirs', '')",
        "UPDATE grow SET secret = 'other'",
        "DELETE FROM grow WHERE tenant = 3",
        "OPTIMIZE grow");
    table.refresh();
    assertThat(table.currentSnapshot().snapshotId()).isEqualTo(snapshot);

    LAKE.sql("INSERT INTO grow VALUES (101, 1, 'new', '')");
    table.refresh();
    assertThat(files(table)).containsAll(first).hasSize(first.size() + 1);
    assertThat(table.snapshots()).hasSize(1);
    assertThat(table.history()).hasSize(1);
    assertThat(Engine.ids(table)).hasSize(11).contains(101L);

    LAKE.sql("DELETE FROM grow WHERE id = 11");
    table = load("grow1", "grow", "t");
    assertThat(table.location()).isNotEqualTo(folder);
    assertThat(rows(table)).isEqualTo(bySql("grow1", "id, note", "grow.t")).hasSize(10);
    assertThat(states("grow")).containsExactly("current", "replaced");
  }

  @Test
  void principalsShareAProjectionOnlyWhereTheirRulesComeOutTheSame() {
    LAKE.sql(
        "CREATE TABLE alike AS SELECT n AS id, (n % 2)::int AS tenant, 'pay' AS pay FROM range(4) r(n)",
        "CREATE TABLE rates AS SELECT 'low' AS rate",
        "CREATE POLICY p ON alike USING (" + MINE + ")",
        "CREATE MASK m ON alike (pay) USING ((SELECT rate FROM rates))");
    for (String user : List.of("ada", "bob", "cem", "dee")) {
      LAKE.user(user, "SELECT ON alike");
      LAKE.sql(
          "ALTER USER %s SET (tenant = %d, nickname = '%s')"
              .formatted(user, user.equals("cem") ? 0 : 1, user));
    }
    LAKE.sql("GRANT SELECT ON rates TO ada, bob, cem");
    Function<String, Table> of = user -> load(user, "public", "alike");

    assertThat(of.apply("bob").location()).isEqualTo(of.apply("ada").location());
    assertThat(rows(of.apply("ada"))).containsExactly("1|1|low", "3|1|low");
    assertThat(rows(of.apply("cem"))).containsExactly("0|0|low", "2|0|low");
    assertThat(rows(of.apply("dee"))).containsExactly("1|1|null", "3|1|null");
  }

  @Test
  void aLostEntitlementEndsSigningAndPlansForTheOldFiles() {
    LAKE.sql(
        "CREATE TABLE deals AS SELECT n AS id FROM range(3) r(n)",
        "CREATE TABLE allowed AS SELECT 'agent' AS who, n AS deal FROM range(2) r(n)",
        "CREATE POLICY p ON deals USING (id IN (SELECT deal FROM allowed WHERE who = current_user))");
    String user = LAKE.user("agent", "SELECT ON deals, allowed");
    String route = RestLake.TABLES + "/deals";
    Table table = load(user, "public", "deals");
    String request =
        "{\"region\": \"%s\", \"method\": \"GET\", \"headers\": {}, \"uri\": \"%s\"}"
            .formatted(
                Minio.REGION,
                files(table).iterator().next().replace("s3:/", LAKE.minio().endpoint()));
    String plan =
        LAKE.send(user, "POST", route + "/plan", "{}").is(200).json().get("plan-id").asText();
    LAKE.send(user, "POST", route + "/sign", request).is(200);
    LAKE.send(user, "POST", route + "/sign", request.replace("GET", "PUT")).is(403);

    LAKE.sql("DELETE FROM allowed WHERE deal = 1");
    LAKE.send(user, "POST", route + "/sign", request).is(403);
    LAKE.send(user, "GET", route + "/plan/" + plan, "").is(404);
    assertThat(LAKE.send(user, "GET", route + "/credentials", "").is(200).body())
        .doesNotContain(table.location());
    assertThat(Engine.ids(load(user, "public", "deals"))).containsExactly(0L);
  }

  @Test
  void rowsComeBackWithTheTableThatARuleReads() {
    shared("back");
    LAKE.sql(
        "CREATE TABLE listed AS SELECT 7 AS id",
        "CREATE VIEW behind AS SELECT id FROM back",
        "ALTER SHARE back SET TABLE back (id) WHERE id IN (SELECT l.id FROM listed l)",
        "ALTER SHARE back ADD VIEW behind WHERE id IN (SELECT l.id FROM listed l)");
    for (String name : List.of("t", "behind")) {
      LAKE.sql("DROP TABLE listed");
      assertThat(rows(load("back1", "back", name))).isEmpty();
      LAKE.sql("UNDROP TABLE listed");
      assertThat(rows(load("back1", "back", name))).containsExactly("7");
    }
  }

  @Test
  void aScanIsPlannedOnTheSnapshotThatItsClientLoaded() {
    shared("plan");
    Table table = load("plan1", "plan", "t", "scan-planning-mode=server");
    LAKE.sql("INSERT INTO plan VALUES (101, 1, '', '')");
    Table later = load("plan1", "plan", "t", "scan-planning-mode=server");

    assertThat(
            Engine.ids(
                IcebergGenerics.read(table).useSnapshot(table.currentSnapshot().snapshotId())))
        .hasSize(10);
    assertThat(Engine.ids(later)).hasSize(11);
    LAKE.send(
            "plan2",
            "POST",
            "v1/main/namespaces/plan/tables/t/plan",
            "{\"snapshot-id\": " + later.currentSnapshot().snapshotId() + "}")
        .fails(400, "ValidationException", "Cannot find snapshot");
  }

  @Test
  void aViewIsATableThatGrowsWithItsSourceIfItsRowsStemFromSingleRows() {
    shared("seen");
    LAKE.sql(
        "CREATE TABLE names AS SELECT 1 AS tenant, 'one' AS name",
        "CREATE VIEW named AS SELECT s.id * 2 AS twice, n.name, tenant FROM seen s LEFT JOIN names n USING (tenant) WHERE id > 50",
        "CREATE VIEW counted AS SELECT tenant, count(*) AS n, avg(id) AS mean FROM seen GROUP BY 1",
        "ALTER SHARE seen ADD VIEW named WHERE " + MINE,
        "ALTER SHARE seen ADD VIEW counted (n) WHERE " + MINE);
    RESTCatalog client = LAKE.clientOf("seen1");
    assertThat(client.listNamespaces()).containsExactly(Namespace.of("seen"));
    assertThat(client.listTables(Namespace.of("seen")))
        .extracting(TableIdentifier::name)
        .containsExactly("counted", "named", "t");
    assertThat(client.listViews(Namespace.of("seen"))).isEmpty();
    Set<String> first = files(load("seen1", "seen", "named"));
    assertThat(rows(load("seen1", "seen", "counted"))).containsExactly("10");

    LAKE.sql("INSERT INTO seen VALUES (101, 1, '', '')");
    assertThat(files(load("seen1", "seen", "named"))).containsAll(first);
    assertThat(rows(load("seen1", "seen", "named"))).hasSize(6).contains("202|one|1");
    assertThat(rows(load("seen1", "seen", "counted"))).containsExactly("11");

    LAKE.sql("DELETE FROM names");
    assertThat(rows(load("seen1", "seen", "named"))).hasSize(6).contains("202|null|1");
  }

  @Test
  void twoNodesServeWhatSqlGivesAfterEachOfManyChanges() {
    shared("churn");
    LAKE.sql(
        "CREATE VIEW odd AS SELECT id, upper(note) AS note, tenant FROM churn WHERE id % 3 > 0",
        "ALTER SHARE churn ADD VIEW odd (id, note) WHERE " + MINE);
    List<String> changes =
        List.of(
            "INSERT INTO churn VALUES (#, 1, 'same', ''), (#, 1, 'same', ''), (#, 2, 'two', '')",
            "INSERT INTO churn SELECT n, n % 20, 'bulk', '' FROM range(#, # + 2000) r(n)",
            "DELETE FROM churn WHERE id % 100 = #",
            "UPDATE churn SET tenant = 3 - tenant WHERE id % 100 = #",
            "UPDATE churn SET note = 'note #' WHERE id % 50 = 1",
            "UPDATE churn SET secret = '#'",
            "CREATE OR REPLACE MASK m ON churn (note) USING (left(note, # % 7))",
            "DROP MASK IF EXISTS m ON churn",
            "ALTER RECIPIENT churn1 SET (tenant = 2)",
            "ALTER RECIPIENT churn1 SET (tenant = 1)",
            "ALTER TABLE churn ADD COLUMN IF NOT EXISTS extra int DEFAULT #",
            "RESTORE TABLE churn TO VERSION 'churn_start'",
            "FLUSH churn",
            "OPTIMIZE churn",
            "VACUUM churn RETAIN '0 seconds'");
    List<RESTCatalog> nodes =
        List.of(
            LAKE.clientOf("churn1"),
            LAKE.clientOf("churn1", "uri=" + RestLake.uriOf(LAKE.otherNode().httpPort())));
    LAKE.sql("CREATE TAG churn_start");
    Random dice = new Random(Long.getLong("seed", 1));
    List<String> played = new ArrayList<>();
    for (int step = 0; step < 60; step++) {
      String change =
          changes
              .get(dice.nextInt(dice.nextBoolean() ? 6 : changes.size()))
              .replace("#", "" + dice.nextInt(100));
      played.add(change);
      LAKE.sql(change);
      String name = dice.nextBoolean() ? "t" : "odd";
      assertThat(rows(nodes.get(dice.nextInt(2)).loadTable(TableIdentifier.of("churn", name))))
          .as("%s after %s", name, played)
          .isEqualTo(bySql("churn1", "id, note", "churn." + name));
    }
  }

  @Test
  void aVolatileRuleIsRefusedWithTheReason() {
    LAKE.sql(
        "CREATE TABLE recent (id bigint, at timestamptz)",
        "CREATE POLICY p ON recent USING (at > now() - interval '1 day')");
    String user = LAKE.user("watcher", "SELECT ON recent");
    LAKE.send(user, "GET", RestLake.TABLES + "/recent", "")
        .fails(403, "ForbiddenException", "reads the time");
    LAKE.sql("ALTER POLICY p ON recent USING (id::text = current_setting('app.id', true))");
    LAKE.send(user, "GET", RestLake.TABLES + "/recent", "")
        .fails(403, "ForbiddenException", "calls current_setting()");
    LAKE.sql("ALTER POLICY p ON recent USING (id IN (FROM range(9) TABLESAMPLE BERNOULLI (50)))");
    LAKE.send(user, "GET", RestLake.TABLES + "/recent", "")
        .fails(403, "ForbiddenException", "takes a random sample");
    assertThat(states("recent")).isEmpty();
  }

  @Test
  void aRecipientWritesNothingAndIsOutAtTheNextRequest() {
    shared("gone");
    Table table = load("gone1", "gone", "t");
    assertThatThrownBy(() -> table.updateProperties().set("a", "b").commit())
        .isInstanceOf(ForbiddenException.class);
    LAKE.send("gone1", "POST", "v1/main/namespaces", "{\"namespace\": [\"mine\"]}").is(403);

    LAKE.sql("REVOKE SHARE gone FROM gone1");
    for (String route : List.of("", "/credentials")) {
      LAKE.send("gone1", "GET", "v1/main/namespaces/gone/tables/t" + route, "").is(404);
    }
    assertThat(
            LAKE.sql(
                "SELECT sum(rest_requests) > 0 AND sum(statements) > 0 FROM sys.usage WHERE user_name = 'gone1'"))
        .containsExactly("t");
  }

  @Test
  void oneThatIsNotUsedIsReclaimedAndMadeAgainWhenItIs() {
    shared("idle");
    String folder = load("idle1", "idle", "t").location();
    LAKE.sql("VACUUM");
    assertThat(states("idle")).containsExactly("current");

    LAKE.sql("VACUUM RETAIN '0 seconds'");
    assertThat(states("idle")).isEmpty();
    URI place = URI.create(folder);
    assertThat(
            LAKE.minio()
                .client()
                .listObjectsV2(
                    list -> list.bucket(place.getHost()).prefix(place.getPath().substring(1)))
                .contents())
        .isEmpty();
    assertThat(Engine.ids(load("idle1", "idle", "t"))).hasSize(10);
  }

  @Test
  void aLongFirstBuildTellsItsClientToComeBack() throws Exception {
    shared("slow");
    CompletableFuture<Boolean> told = new CompletableFuture<>();
    try (Lake node = LAKE.anotherLake();
        IcebergCatalog impatient = new IcebergCatalog(node, false, Duration.ofMillis(10))) {
      LAKE.beforeNextCommit(() -> told.join());
      Map<String, String> headers = Map.of("Authorization", "Bearer " + LAKE.token("slow1"));
      Supplier<Response> load =
          () -> impatient.answer(new Get("v1/main/namespaces/slow/tables/t", headers));
      Response first = load.get();
      told.complete(true);
      assertThat(first.status()).isEqualTo(503);
      assertThat(first.headers()).containsKey("Retry-After");
      Patience.eventually(() -> assertThat(load.get().status()).isEqualTo(200));
    }
    assertThat(states("slow")).containsExactly("current");
  }

  private record Get(
      String method, String path, String query, String peer, Map<String, String> headers)
      implements Request {
    Get(String path, Map<String, String> headers) {
      this("GET", path, "", "peer", headers);
    }

    @Override
    public Optional<String> header(String name) {
      return Optional.ofNullable(headers.get(name));
    }

    @Override
    public InputStream body() {
      return InputStream.nullInputStream();
    }
  }
}
