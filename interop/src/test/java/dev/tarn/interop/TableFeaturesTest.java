package dev.tarn.interop;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Iceberg's less common features, used by one engine and met by the others. */
class TableFeaturesTest {
  private final Engines engines = Engines.of(Lakehouse.ANA);
  private final Engine sql = engines.sql();
  private final Engine spark = engines.spark();

  @Test
  void deletesOfAWholePartitionOutliveAnUpgradeToVersion3() {
    spark.run(
        "CREATE TABLE public.upgraded (id bigint) TBLPROPERTIES ('write.delete.mode' = 'merge-on-read', 'write.delete.granularity' = 'partition')");
    spark.run("INSERT INTO public.upgraded SELECT * FROM range(0, 8, 1, 2)");
    spark.run("DELETE FROM public.upgraded WHERE id IN (0, 4)");
    sql.run("DELETE FROM upgraded WHERE id = 1");
    spark.run(
        "CALL system.rewrite_position_delete_files(table => 'public.upgraded', options => map('rewrite-all', 'true'))");
    spark.run("ALTER TABLE public.upgraded SET TBLPROPERTIES ('format-version' = '3')");
    sql.run("DELETE FROM upgraded WHERE id = 2");
    spark.run("DELETE FROM public.upgraded WHERE id = 5");

    engines.allSee("upgraded", "3", "6", "7");
  }

  @Test
  void aRollbackInSparkAndARestoreInTarnAreNewCommits() {
    sql.run("CREATE TABLE rolled AS SELECT 1 AS id");
    String first = engines.snapshot("rolled");
    spark.run("INSERT INTO public.rolled VALUES (2)");
    String commit = sql.run("SELECT current_commit()").get(0);

    spark.run("CALL system.rollback_to_snapshot('public.rolled', %s)", first);
    sql.run("INSERT INTO rolled VALUES (3)");
    engines.allSee("rolled", "1", "3");

    sql.run("RESTORE TABLE rolled TO VERSION %s", commit);
    spark.run("INSERT INTO public.rolled VALUES (4)");
    engines.allSee("rolled", "1", "2", "4");
  }

  @Test
  void aTablesOwnBranchAndStatisticsOutliveTarnsCommits() {
    spark.run("CREATE TABLE public.audited AS SELECT 1 AS id");
    spark.run("ALTER TABLE public.audited CREATE BRANCH audit");
    spark.run("INSERT INTO public.audited.branch_audit VALUES (2)");
    spark.run("CALL system.compute_table_stats('public.audited')");
    sql.run("INSERT INTO audited VALUES (3)");

    engines.allSee("audited", "1", "3");
    assertThat(spark.run("SELECT * FROM public.audited.branch_audit"))
        .containsExactlyInAnyOrder("1", "2");
    assertThat(engines.python("audited", "[[len(t.metadata.statistics)]]")).containsExactly("1");
  }

  @Test
  void aFileWithoutFieldIdsIsReadByItsFirstNames() {
    sql.run("CREATE TABLE adopted (id bigint, word text)");
    engines.python(
        "adopted",
        """
        import pyarrow.parquet
        location = t.location() + '/data/plain.parquet'
        with t.io.new_output(location).create() as file:
            pyarrow.parquet.write_table(pyarrow.table({'word': ['a', 'b'], 'id': [1, 2]}), file)
        t.add_files([location])
        """);
    sql.run("ALTER TABLE adopted RENAME COLUMN word TO name");
    sql.run("UPDATE adopted SET id = 3 WHERE name = 'b'");

    engines.allSee("adopted", "1|a", "3|b");
  }

  @Test
  void fieldsWithinAColumnEvolveById() {
    spark.run(
        "CREATE TABLE public.nested AS SELECT named_struct('a', 1, 'b', 2) AS s, array(named_struct('x', 3)) AS l");
    spark.run("ALTER TABLE public.nested DROP COLUMN s.b");
    spark.run("ALTER TABLE public.nested RENAME COLUMN s.a TO b");
    spark.run("ALTER TABLE public.nested ADD COLUMN s.a string");
    spark.run("ALTER TABLE public.nested ALTER COLUMN l.element.x TYPE bigint");
    sql.run("INSERT INTO nested VALUES ({b: 4, a: 'new'}, [{x: 5000000000}])");

    List<String> rows = List.of("1|null|3", "4|new|5000000000");
    assertThat(sql.run("SELECT s.b, s.a, l[1].x FROM nested"))
        .containsExactlyInAnyOrderElementsOf(rows);
    assertThat(spark.run("SELECT s.b, s.a, l[0].x FROM public.nested"))
        .containsExactlyInAnyOrderElementsOf(rows);
  }

  @Test
  void tarnAndSparkPutARowInTheSamePartition() {
    sql.run(
        "CREATE TABLE placed (at timestamptz, day date, word text, price numeric(9,2)) PARTITIONED BY (hour(at), month(day), bucket(64, word), truncate(2, word), bucket(64, price))");
    String row = "VALUES (TIMESTAMP '1969-12-31 23:30:00', DATE '1969-11-30', '😀ßx', -0.05)";
    sql.run("INSERT INTO placed %s", row);
    spark.run("INSERT INTO public.placed %s", row);

    assertThat(spark.run("SELECT file_count FROM public.placed.partitions")).containsExactly("2");
  }

  @Test
  void aVariantCrossesInBothDirections() {
    spark.run(
        "CREATE TABLE public.variants (id int, v variant) TBLPROPERTIES ('format-version' = '3')");
    spark.run("INSERT INTO public.variants SELECT 1, parse_json('{\"a\": 10}')");
    sql.run("INSERT INTO variants SELECT 2, {a: 20}::variant");
    spark.run("INSERT INTO public.variants SELECT 3, parse_json('{\"a\": 30}')");

    // Tarn then reads its own file as it does a foreign one.
    sql.run("ALTER TABLE variants RENAME COLUMN id TO n");

    assertThat(spark.run("SELECT n, variant_get(v, '$.a', 'int') FROM public.variants"))
        .containsExactlyInAnyOrder("1|10", "2|20", "3|30");
    assertThat(sql.run("SELECT n, v.a::int FROM variants"))
        .containsExactlyInAnyOrder("1|10", "2|20", "3|30");
  }

  // A retry makes Spark abandon manifests, which with signing it cannot delete.
  @Test
  void noRowIsLostWhenEnginesAppendAtOnce() throws Exception {
    Engines ben = Engines.of(Lakehouse.BEN);
    ben.spark()
        .run(
            "CREATE TABLE public.raced (id int) TBLPROPERTIES ('commit.retry.num-retries' = '50', 'commit.retry.max-wait-ms' = '200')");
    CompletableFuture<Void> inSpark =
        CompletableFuture.runAsync(
            () ->
                IntStream.range(0, 3)
                    .forEach(id -> ben.spark().run("INSERT INTO public.raced VALUES (%d)", id)));
    int next = 3;
    while (!inSpark.isDone() && next < 30) {
      ben.sql().run("INSERT INTO raced VALUES (%d)", next++);
    }
    inSpark.get();

    ben.allSee("raced", IntStream.range(0, next).mapToObj(Integer::toString).toList());
  }

  @Test
  void sparkReadsAViewOfTarnsAsItsOwnSql() {
    sql.run("CREATE TABLE viewed AS SELECT 1 AS id");
    sql.run("CREATE VIEW of_tarn AS SELECT id + 1 AS next FROM viewed");

    assertThat(spark.run("SELECT next FROM public.of_tarn")).containsExactly("2");
  }
}
