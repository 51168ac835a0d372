package dev.tarn.server.iceberg;

import static dev.tarn.server.iceberg.RestLake.PUBLIC;
import static dev.tarn.server.iceberg.RestLake.TABLES;
import static dev.tarn.server.iceberg.RestLake.named;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tarn.common.Quoting;
import dev.tarn.server.iceberg.RestLake.Reply;
import dev.tarn.table.SchemaNames;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NamespaceNotEmptyException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Names, nested namespaces and listings. */
class NamesTest {
  @RegisterExtension static final RestLake LAKE = new RestLake(false);

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a b",
        "a+b",
        "a/b",
        "a%2Fb",
        "50%",
        "a.b",
        "a\\.b\\",
        "a;b?c#d&e=f",
        "it's \"x\"",
        "größe 表 🐟",
        "a//b",
        "../x",
        "*"
      })
  void anyNameIsReachable(String name) {
    RESTCatalog catalog = LAKE.client();
    Namespace namespace = Namespace.of("odd" + name, name);
    TableIdentifier table = TableIdentifier.of(namespace, name);
    catalog.createNamespace(namespace);
    Engine.append(catalog.createTable(table, Engine.SCHEMA), 1);

    assertThat(catalog.listNamespaces(Namespace.of("odd" + name))).containsExactly(namespace);
    assertThat(catalog.listTables(namespace)).containsExactly(table);
    assertThat(
            LAKE.sql(
                "SELECT id FROM "
                    + Quoting.identifier(SchemaNames.of(List.of(namespace.levels())))
                    + "."
                    + Quoting.identifier(name)))
        .containsExactly("1");
    assertThat(catalog.dropTable(table)).isTrue();
    assertThat(catalog.dropNamespace(namespace)).isTrue();
  }

  @Test
  void aPlusIsASpaceOnlyFromAClientThatSendsItSo() {
    LAKE.sql("CREATE TABLE \"p q\" (space int)", "CREATE TABLE \"p+q\" (plus int)");

    assertThat(LAKE.get(TABLES + "/p+q").body()).contains("\"plus\"");
    assertThat(LAKE.get(TABLES + "/p+q", "X-Client-Version", "PyIceberg 0.9.0").body())
        .contains("\"plus\"");
    assertThat(LAKE.get(TABLES + "/p+q", "X-Client-Version", "Apache Iceberg 1.4.2").body())
        .contains("\"space\"");
    assertThat(LAKE.get(TABLES + "/p%2Bq", "X-Client-Version", "Apache Iceberg 1.4.2").body())
        .contains("\"plus\"");
  }

  @Test
  void aSchemaWithDotsIsANestedNamespace() {
    LAKE.sql(
        "CREATE SCHEMA \"shop.eu.raw\"",
        "CREATE SCHEMA shopping",
        "COMMENT ON SCHEMA \"shop.eu.raw\" IS 'landing'");
    RESTCatalog catalog = LAKE.client();
    Namespace raw = Namespace.of("shop", "eu", "raw");

    assertThat(catalog.listNamespaces()).contains(Namespace.of("shop"), Namespace.of("shopping"));
    assertThat(catalog.listNamespaces(Namespace.of("shop")))
        .containsExactly(Namespace.of("shop", "eu"));
    assertThat(catalog.listTables(Namespace.of("shop"))).isEmpty();
    assertThat(catalog.loadNamespaceMetadata(raw)).containsEntry("comment", "landing");
    catalog.createNamespace(Namespace.of("shop"));
    assertThatThrownBy(() -> catalog.dropNamespace(Namespace.of("shop")))
        .isInstanceOf(NamespaceNotEmptyException.class);
    assertThatThrownBy(() -> catalog.listNamespaces(Namespace.of("shop", "us")))
        .isInstanceOf(NoSuchNamespaceException.class);

    catalog.setProperties(raw, new HashMap<>(Map.of("team", "x")));
    LAKE.sql("COMMENT ON SCHEMA \"shop.eu.raw\" IS NULL");
    assertThat(catalog.loadNamespaceMetadata(raw)).containsOnlyKeys("team", "location");
  }

  @Test
  void everyNamespaceHasOneSchemaNameAndTheReverse() {
    Random random = new Random(1);
    Supplier<String> text =
        () ->
            random
                .ints(random.nextInt(6), 0, 3)
                .mapToObj(i -> "a.\\".substring(i, i + 1))
                .collect(joining());
    for (int i = 0; i < 10_000; i++) {
      List<String> levels = Stream.generate(text).limit(1 + random.nextInt(3)).toList();
      String name = text.get();
      assertThat(SchemaNames.levels(SchemaNames.of(levels))).isEqualTo(levels);
      assertThat(SchemaNames.of(SchemaNames.levels(name))).isEqualTo(name);
    }
  }

  @Test
  void aPageFollowsTheLastAlsoWhenTablesComeAndGo() {
    LAKE.sql(
        "CREATE SCHEMA paged",
        "CREATE TABLE paged.b (i int); CREATE TABLE paged.d (i int); CREATE TABLE paged.f (i int); CREATE VIEW paged.c AS SELECT 1");
    String tables = "v1/main/namespaces/paged/tables";

    JsonNode first = LAKE.get(tables + "?pageToken=&pageSize=2").json();
    assertThat(first.findValuesAsText("name")).containsExactly("b", "d");
    LAKE.sql("DROP TABLE paged.b, paged.d", "CREATE TABLE paged.e (i int)");
    JsonNode second =
        LAKE.get(tables + "?pageSize=2&pageToken=" + first.path("next-page-token").asText()).json();
    assertThat(second.findValuesAsText("name")).containsExactly("e", "f");
    assertThat(second.path("next-page-token").isNull()).isTrue();
    assertThat(LAKE.get(tables + "?pageSize=1").json().findValuesAsText("name"))
        .containsExactly("e", "f");
    assertThat(LAKE.client("rest-page-size=1").listNamespaces())
        .isEqualTo(LAKE.client().listNamespaces())
        .contains(Namespace.of("paged"), PUBLIC);
  }

  @Test
  void aPathWithoutAPrefixMeansMain() {
    assertThat(LAKE.get("v1/namespaces/public").json().path("namespace").toString())
        .isEqualTo("[\"public\"]");
  }

  @Test
  void anUnchangedTableIsNotSentAgain() {
    LAKE.sql(
        "CREATE TABLE cached (id bigint) WITH (tail_rows = 0)",
        "INSERT INTO cached VALUES (1)",
        "INSERT INTO cached VALUES (2)",
        "CREATE BRANCH cached");
    Reply all = LAKE.get(TABLES + "/cached");
    String tag = all.headers().firstValue("ETag").orElseThrow();

    assertThat(all.json().at("/metadata/snapshots")).hasSize(2);
    assertThat(LAKE.get(TABLES + "/cached", "If-None-Match", tag).is(304).body()).isEmpty();
    assertThat(
            LAKE.get(TABLES + "/cached?snapshots=refs", "If-None-Match", tag)
                .is(200)
                .json()
                .at("/metadata/snapshots"))
        .hasSize(1);
    assertThat(LAKE.client("snapshot-loading-mode=refs").loadTable(named("cached")).snapshots())
        .hasSize(2);
    LAKE.sql("USE BRANCH cached", "ALTER TABLE cached ADD COLUMN other int", "USE BRANCH main");
    assertThat(
            LAKE.get(TABLES + "/cached", "If-None-Match", tag)
                .is(200)
                .json()
                .at("/metadata/last-column-id")
                .asInt())
        .isEqualTo(2);
  }
}
