package dev.tarn.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What engines do to a catalog besides changing rows. */
class CatalogTest {
  @ParameterizedTest
  @ValueSource(strings = {Lakehouse.ANA, Lakehouse.BEN})
  void sparkCreatesAndReplacesATableFromAQuery(String user) {
    Engines engines = Engines.of(user);
    String table = "selected_" + user;

    engines
        .spark()
        .run(
            "CREATE TABLE public.%s PARTITIONED BY (odd) AS SELECT id, id %% 2 AS odd FROM range(3)",
            table);
    engines.allSee(table, "0|0", "1|1", "2|0");
    String commit = engines.sql().run("SELECT current_commit()").get(0);

    engines.spark().run("REPLACE TABLE public.%s AS SELECT 'new' AS word, id FROM range(1)", table);
    engines.allSee(table, "new|0");

    engines.spark().run("INSERT OVERWRITE public.%s VALUES ('over', 5)", table);
    engines.allSee(table, "over|5");
    assertThat(engines.sql().run("SELECT id FROM %s AT (VERSION => %s)", table, commit))
        .containsExactlyInAnyOrder("0", "1", "2");
  }

  @ParameterizedTest
  @ValueSource(strings = {Lakehouse.ANA, Lakehouse.BEN})
  void pyicebergCreatesATableWithItsRowsInOneCommit(String user) {
    Engines engines = Engines.of(user);

    engines
        .python()
        .run(
            """
        rows = pyarrow.table({'id': [1, 2]})
        with catalog.create_table_transaction('public.staged_%s', rows.schema) as creation:
            creation.append(rows)
        """,
            user);

    engines.allSee("staged_" + user, "1", "2");
  }

  @Test
  void aQueryThatFailsLeavesNoTable() {
    Engines engines = Engines.of(Lakehouse.BEN);

    assertThatThrownBy(
            () ->
                engines
                    .spark()
                    .run("CREATE TABLE public.failed AS SELECT 1 / (id - 2) AS q FROM range(3)"))
        .hasMessageContaining("DIVIDE_BY_ZERO");

    assertThatThrownBy(() -> engines.sql().run("SELECT * FROM failed"))
        .hasMessageStartingWith("42P01");
  }

  // With signing, the name is also in the route that the client is told to call.
  @ParameterizedTest
  @CsvSource({"ben,a b", "ben,a+b", "ben,a/b", "ana,x y+z/w", "ben,50% größe?#"})
  void aNameIsTheSameInEveryEngine(String user, String name) {
    Engines engines = Engines.of(user);
    engines.spark().run("CREATE NAMESPACE `%s`", name);
    engines.spark().run("CREATE TABLE `%s`.`%1$s` AS SELECT 1L AS id", name);
    engines
        .python()
        .run("t = catalog.load_table(('%s', '%1$s'))\nt.append(records(t, (2,)))", name);
    engines
        .python()
        .run("catalog.create_table(('%s', 'py %1$s'), pyarrow.schema([('id', 'int64')]))", name);
    engines.sql().run("INSERT INTO \"%s\".\"py %1$s\" SELECT * FROM \"%1$s\".\"%1$s\"", name);

    assertThat(engines.spark().run("SELECT * FROM `%s`.`py %1$s`", name))
        .containsExactlyInAnyOrder("1", "2");
    assertThat(engines.python().run("catalog.list_tables(('%s',))", name))
        .containsExactlyInAnyOrder(name + "|" + name, name + "|py " + name);
  }

  @Test
  void aNestedNamespaceIsASchemaWithDotsInItsName() {
    Engines engines = Engines.of(Lakehouse.BEN);
    engines.spark().run("CREATE NAMESPACE company");
    engines.python().run("catalog.create_namespace('company.sales')");
    engines.spark().run("CREATE NAMESPACE company.sales.eu");
    engines.sql().run("CREATE TABLE \"company.sales.eu\".orders AS SELECT 1 AS id");
    engines.spark().run("INSERT INTO company.sales.eu.orders VALUES (2)");
    engines.python().run("catalog.rename_table('company.sales.eu.orders', 'company.sales.orders')");

    assertThat(engines.spark().run("SHOW NAMESPACES IN company")).containsExactly("company.sales");
    assertThat(engines.python().run("catalog.load_table('company.sales.orders').scan().to_arrow()"))
        .containsExactlyInAnyOrder("1", "2");
    assertThat(engines.sql().run("SELECT sum(id) FROM \"company.sales\".orders"))
        .containsExactly("3");
  }

  @Test
  void aTagIsReadAsItWasAndCannotBeWritten() {
    Engines main = Engines.of(Lakehouse.ANA);
    main.sql().run("CREATE TABLE tagged AS SELECT 1 AS id");
    main.sql().run("CREATE TAG launch");
    main.spark().run("INSERT INTO public.tagged VALUES (2)");
    Engines atTag = Engines.of(Lakehouse.ANA, "lake/launch");

    assertThatThrownBy(() -> atTag.spark().run("INSERT INTO public.tagged VALUES (3)"))
        .isInstanceOf(Engine.Failure.class);

    atTag.allSee("tagged", "1");
    main.allSee("tagged", "1", "2");
  }

  @Test
  void sparksCleanUpTakesNoFileFromAnotherBranch() {
    Engines main = Engines.of(Lakehouse.ANA);
    main.spark().run("CREATE TABLE public.shared AS SELECT 1 AS id");
    main.sql().run("CREATE BRANCH keeps");
    Engines branch = Engines.of(Lakehouse.ANA, "lake/keeps");
    branch.spark().run("INSERT INTO public.shared VALUES (2)");
    main.spark().run("INSERT OVERWRITE public.shared VALUES (3)");

    for (String cleanUp :
        List.of(
            "CALL system.expire_snapshots('public.shared', TIMESTAMP '2999-01-01')",
            "CALL system.remove_orphan_files(table => 'public.shared', prefix_listing => true)",
            "DROP TABLE public.shared PURGE")) {
      assertThatThrownBy(() -> main.spark().run(cleanUp)).hasMessageContaining("GC is disabled");
    }
    main.python().run("catalog.purge_table('public.shared')");

    branch.allSee("shared", "1", "2");
  }

  @Test
  void sparkReadsWhatTarnPlansForIt() {
    Engines engines = Engines.of(Lakehouse.ANA);
    engines.sql().run("CREATE TABLE planned AS SELECT * FROM generate_series(1, 4) AS g(id)");
    engines.sql().run("DELETE FROM planned WHERE id = 2");
    engines.spark().run("INSERT INTO public.planned VALUES (5)");

    for (String user : List.of(Lakehouse.ANA, Lakehouse.BEN)) {
      engines.sql().run("GRANT SELECT, INSERT ON planned TO ben");
      Engine spark =
          Lakehouse.shared().spark(user, Lakehouse.MAIN, Map.of("scan-planning-mode", "server"));
      assertThat(spark.run("SELECT id FROM public.planned WHERE id > 1"))
          .containsExactlyInAnyOrder("3", "4", "5");
    }
  }
}
