package dev.tarn.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.http.HttpResponse;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Spark is the oracle for the views of its own that Tarn reads. */
class ViewsTest {
  private static final AtomicInteger VIEWS = new AtomicInteger();

  private final Engines engines = Engines.of(Lakehouse.ANA);
  private final String view = "view" + VIEWS.incrementAndGet();

  @BeforeAll
  static void fill() {
    Engine sql = Engines.of(Lakehouse.ANA).sql();
    sql.run("CREATE SCHEMA shop");
    sql.run("CREATE TABLE shop.buyers (id int, \"Name\" text)");
    sql.run(
        "CREATE TABLE shop.sales (id bigint, buyer int, price numeric(9,2), count int, day date)");
    sql.run("INSERT INTO shop.buyers VALUES (1, 'Ana'), (2, 'ana'), (3, 'Ä_'), (4, NULL)");
    sql.run(
        "INSERT INTO shop.sales VALUES (1, 1, 9.99, 3, '2026-01-01'), (2, 1, 0.10, 7, '2026-02-01'), (3, 3, NULL, 1, NULL), (4, NULL, 5, 2, '2025-12-31')");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT * FROM shop.buyers",
        "select NAME n, `id` from lake.shop.buyers b where b.name like '%a' or not id between 1 and 3",
        "SELECT id, price * count - 1 AS net FROM shop.sales WHERE day >= DATE '2026-01-01' AND price <> 0.1",
        "SELECT DISTINCT buyer FROM shop.sales WHERE id NOT IN (3, -1) -- no more",
        "SELECT id, name > 'Z' AS late, name IS NULL AS unknown FROM shop.buyers",
        "SELECT name, count(*) AS n, count(DISTINCT day) AS days, sum(price) AS paid, max(day) AS last FROM shop.buyers FULL OUTER JOIN shop.sales s ON buyers.id = s.buyer GROUP BY name"
      })
  void tarnGivesSparksAnswerForAPlainView(String query) {
    engines.spark().run("CREATE VIEW public.%s AS %s", view, query);

    assertThat(engines.sql().run("SELECT * FROM %s", view))
        .isNotEmpty()
        .containsExactlyInAnyOrderElementsOf(engines.spark().run("SELECT * FROM public.%s", view));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT count / 2 AS half FROM shop.sales",
        "SELECT explode(array(1L)) AS `id`",
        "SELECT \"id\" AS word FROM shop.sales",
        "SELECT buyer FROM shop.sales ORDER BY buyer LIMIT 1",
        "SELECT id FROM shop.buyers ANTI JOIN shop.sales ON buyers.id = buyer"
      })
  void anyOtherIsServedAsWrittenAndTarnNamesTheDialectThatItLacks(String query) {
    engines.spark().run("CREATE VIEW public.%s AS %s", view, query);

    assertThat(engines.spark().run("SHOW CREATE TABLE public.%s", view).get(0)).contains(query);
    assertThat(engines.spark().run("SELECT * FROM public.%s", view))
        .containsExactlyInAnyOrderElementsOf(engines.spark().run(query));
    assertThatThrownBy(() -> engines.sql().run("SELECT * FROM %s", view))
        .hasMessageStartingWith("0A000")
        .hasMessageContaining("written in spark, and lacks the dialect tarn or postgresql");
  }

  @Test
  void aStarKeepsTheColumnsThatItHad() {
    engines.spark().run("CREATE TABLE shop.growing AS SELECT 1 AS a, 2 AS b");
    engines.spark().run("CREATE VIEW public.%s AS SELECT * FROM shop.growing", view);
    engines.spark().run("ALTER TABLE shop.growing ADD COLUMN c int FIRST");

    assertThat(engines.sql().run("SELECT * FROM %s", view)).containsExactly("1|2");
  }

  @Test
  void aTextInPostgresqlsDialectIsReadWhateverItUses() throws Exception {
    create(
        Lakehouse.ANA,
        Optional.empty(),
        Map.of(
            "flink",
            "SELECT 1",
            "PostgreSQL",
            "WITH buyers AS (SELECT 7 AS id) SELECT (max(sales.id) * min(buyers.id)) / 3 FROM sales, buyers;"));

    assertThat(engines.sql().run("SELECT n FROM %s", view)).containsExactly("9");
  }

  @Test
  void duckdbsDivisionIsNotTakenForTarns() throws Exception {
    create(
        Lakehouse.ANA,
        Optional.empty(),
        Map.of("duckdb", "SELECT id / 2 FROM sales", "flink", "SELECT 1"));

    assertThatThrownBy(() -> engines.sql().run("SELECT n FROM %s", view))
        .hasMessageContaining("written in duckdb and flink, and lacks")
        .hasMessageContaining("\"/\"");
  }

  @Test
  void aTableOfAnotherCatalogIsNotTakenForOneOfTheLake() throws Exception {
    create(Lakehouse.ANA, Optional.of("hive"), Map.of("trino", "SELECT id FROM sales"));

    assertThatThrownBy(() -> engines.sql().run("SELECT n FROM %s", view))
        .hasMessageStartingWith("0A000")
        .hasMessageContaining("hive");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "tarn|SELECT id FROM sales|42P01",
        "duckdb|SELECT id FROM sales|42P01",
        "postgresql|SELECT count(*) FROM read_csv('x')|42501"
      })
  void aViewGivesItsMakerNoRightThatTheyLack(String dialect, String query, String state)
      throws Exception {
    create(Lakehouse.CEM, Optional.empty(), Map.of(dialect, query));

    assertThatThrownBy(
            () ->
                Lakehouse.shared().sql(Lakehouse.CEM, Lakehouse.MAIN).run("SELECT n FROM %s", view))
        .hasMessageStartingWith(state);
  }

  /** A view in {@code public} with the one column {@code n}, whose names lie in {@code shop}. */
  private void create(String user, Optional<String> catalog, Map<String, String> texts)
      throws Exception {
    Map<String, Object> version =
        new HashMap<>(
            Map.of(
                "version-id",
                1,
                "timestamp-ms",
                1,
                "schema-id",
                0,
                "summary",
                Map.of(),
                "default-namespace",
                List.of("shop")));
    version.put(
        "representations",
        texts.entrySet().stream()
            .map(text -> Map.of("type", "sql", "dialect", text.getKey(), "sql", text.getValue()))
            .toList());
    catalog.ifPresent(name -> version.put("default-catalog", name));
    Map<String, Object> schema =
        Map.of(
            "type",
            "struct",
            "fields",
            List.of(Map.of("id", 1, "name", "n", "type", "long", "required", false)));
    Api api = Api.as(user);
    HttpResponse<String> reply =
        api.post(
            api.publicSchema() + "/views",
            Map.of(
                "name", view, "schema", schema, "view-version", version, "properties", Map.of()));
    assertThat(reply.statusCode()).as(reply.body()).isEqualTo(200);
  }
}
