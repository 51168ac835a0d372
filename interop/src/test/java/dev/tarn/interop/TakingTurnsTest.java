package dev.tarn.interop;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Three engines change one table in turn, and after each turn all must see the model's rows. */
class TakingTurnsTest {
  private record Moment(String commit, String snapshot, List<String> rows) {}

  private final List<Moment> past = new ArrayList<>();
  private final Model model = new Model("id", "region", "amount");
  private Engines engines;
  private String table;
  private int version;

  @ParameterizedTest(name = "as {0}, in format version {1}, {2}")
  @CsvSource({"ana,2,copy-on-write", "ben,2,merge-on-read", "ana,3,merge-on-read"})
  void everyEngineSeesEveryOthersChanges(String user, int version, String mode) {
    this.version = version;
    engines = Engines.of(user);
    table = "turns_" + user + version + mode.charAt(0);
    create(user, mode);

    append();
    updateAndDelete();
    evolveSchema();
    evolvePartitioning();
    compact();
    lookBack();
    branch(user);
  }

  @Tag("long")
  @ParameterizedTest(name = "as {0}, in format version {1}, {2}")
  @CsvSource({
    "ana,2,merge-on-read",
    "ben,2,copy-on-write",
    "ana,3,copy-on-write",
    "ben,3,copy-on-write",
    "ben,3,merge-on-read"
  })
  void inTheOtherCombinationsToo(String user, int version, String mode) {
    everyEngineSeesEveryOthersChanges(user, version, mode);
  }

  private void create(String user, String mode) {
    if (user.equals(Lakehouse.BEN)) {
      engines
          .sql()
          .run(
              "CREATE TABLE %s (id bigint, region text, amount int) PARTITIONED BY (region) WITH (format_version = %d)",
              table, version);
    } else {
      engines
          .spark()
          .run(
              "CREATE TABLE public.%s (id bigint, region string, amount int) PARTITIONED BY (region) TBLPROPERTIES ('format-version' = '%d')",
              table, version);
    }
    engines
        .spark()
        .run(
            "ALTER TABLE public.%s SET TBLPROPERTIES ('write.delete.mode' = '%2$s', 'write.update.mode' = '%2$s', 'write.merge.mode' = '%2$s')",
            table, mode);
    engines.allSee(table);
  }

  private void append() {
    sql(
        "INSERT INTO @ VALUES (1, 'eu', 10), (2, 'eu', 20), (3, 'eu', 30), (4, 'eu', 40), (5, NULL, 50)");
    IntStream.rangeClosed(1, 4).forEach(id -> model.put(id, "eu", id * 10));
    model.put(5, null, 50);
    check();

    spark("INSERT INTO @ VALUES (6, 'a b/c+d', 60), (7, 'a b/c+d', 70), (8, 'a b/c+d', 80)");
    IntStream.rangeClosed(6, 8).forEach(id -> model.put(id, "a b/c+d", id * 10));
    check();

    python(
        "t.append(records(t, (9, 'ü=%', 90), (10, 'ü=%', 100), (11, 'ü=%', 110)))",
        "INSERT INTO @ VALUES (9, 'ü=%', 90), (10, 'ü=%', 100), (11, 'ü=%', 110)");
    IntStream.rangeClosed(9, 11).forEach(id -> model.put(id, "ü=%", id * 10));
    check();

    assertThat(
            engines
                .spark()
                .run(
                    "SELECT id FROM public.%s WITH ('start-snapshot-id' = '%s', 'end-snapshot-id' = '%s')",
                    table, past.get(0).snapshot(), past.get(2).snapshot()))
        .as("an incremental read")
        .containsExactlyInAnyOrder("6", "7", "8", "9", "10", "11");
  }

  // Each engine removes rows from files that another wrote, and that already have deletes.
  private void updateAndDelete() {
    sql("DELETE FROM @ WHERE id IN (1, 6)");
    model.delete(1, 6);
    check();

    spark("UPDATE @ SET amount = -amount WHERE id IN (2, 9)");
    model.set(2, "amount", -20);
    model.set(9, "amount", -90);
    check();

    sql("UPDATE @ SET region = 'us' WHERE id IN (3, 10)");
    model.set(3, "region", "us");
    model.set(10, "region", "us");
    check();

    python(
        "t.overwrite(records(t, (7, 'eu', 71)), overwrite_filter='id = 7')",
        "UPDATE @ SET region = 'eu', amount = 71 WHERE id = 7");
    model.put(7, "eu", 71);
    check();

    spark(
        "MERGE INTO @ t USING (SELECT * FROM VALUES (3, 0), (5, 55), (12, 120) v(id, amount)) s ON t.id = s.id WHEN MATCHED AND s.amount = 0 THEN DELETE WHEN MATCHED THEN UPDATE SET amount = s.amount WHEN NOT MATCHED THEN INSERT (id, region, amount) VALUES (s.id, 'us', s.amount)");
    model.delete(3);
    model.set(5, "amount", 55);
    model.put(12, "us", 120);
    check();

    python("t.delete('id = 11')", "DELETE FROM @ WHERE id = 11");
    model.delete(11);
    check();
  }

  private void evolveSchema() {
    sql("ALTER TABLE @ ADD COLUMN note text");
    model.addColumn("note");
    spark("ALTER TABLE @ ALTER COLUMN amount TYPE bigint");
    python(
        "t.update_schema().rename_column('amount', 'total').commit()",
        "ALTER TABLE @ RENAME COLUMN amount TO total");
    model.renameColumn("amount", "total");
    spark("INSERT INTO @ VALUES (13, 'eu', 5000000000, 'old note')");
    model.put(13, "eu", 5_000_000_000L, "old note");
    check();

    // The new column has the dropped one's name, and none of its values.
    spark("ALTER TABLE @ DROP COLUMN note");
    model.dropColumn("note");
    python(
        "t.update_schema().add_column('note', types.StringType()).commit()",
        "ALTER TABLE @ ADD COLUMN note string");
    model.addColumn("note");
    sql("UPDATE @ SET note = 'new note' WHERE id = 4");
    model.set(4, "note", "new note");
    check();
  }

  private void evolvePartitioning() {
    python(
        "t.update_spec().add_identity('note').commit()\nt.append(records(t, (14, 'eu', 140, 'n')))",
        "INSERT INTO @ VALUES (14, 'eu', 140, 'n')");
    model.put(14, "eu", 140, "n");
    spark("ALTER TABLE @ ADD PARTITION FIELD bucket(4, id)");
    sql("INSERT INTO @ VALUES (15, 'eu', 150, 'n'), (16, 'us', 160, NULL)");
    model.put(15, "eu", 150, "n");
    model.put(16, "us", 160, null);
    check();
    assertThat(engines.spark().run("SELECT total FROM public.%s WHERE id = 15", table))
        .as("pruned by Tarn's bucket")
        .containsExactly("150");

    sql("ALTER TABLE @ SET PARTITIONED BY (truncate(100, id))");
    spark("UPDATE @ SET total = 0 WHERE id IN (8, 15)");
    model.set(8, "total", 0);
    model.set(15, "total", 0);
    check();
  }

  private void compact() {
    String files = "SELECT file_path FROM public." + table + ".data_files";
    List<String> before = engines.spark().run(files);
    engines
        .spark()
        .run(
            "CALL system.rewrite_data_files(table => 'public.%s', options => map('rewrite-all', 'true'))",
            table);
    engines.spark().run("CALL system.rewrite_manifests('public.%s')", table);
    assertThat(engines.spark().run(files))
        .isNotEmpty()
        .hasSizeLessThan(before.size())
        .doesNotContainAnyElementsOf(before);
    sql("DELETE FROM @ WHERE id = 16");
    model.delete(16);
    check();
  }

  private void lookBack() {
    for (Moment moment : past) {
      assertThat(engines.sql().run("SELECT * FROM %s AT (VERSION => %s)", table, moment.commit()))
          .as("Tarn")
          .containsExactlyInAnyOrderElementsOf(moment.rows());
      assertThat(
              engines
                  .spark()
                  .run("SELECT * FROM public.%s VERSION AS OF %s", table, moment.snapshot()))
          .as("Spark")
          .containsExactlyInAnyOrderElementsOf(moment.rows());
      assertThat(engines.python(table, "t.scan(snapshot_id=" + moment.snapshot() + ").to_arrow()"))
          .as("PyIceberg")
          .containsExactlyInAnyOrderElementsOf(moment.rows());
    }
  }

  private void branch(String user) {
    Engines main = engines;
    Model onMain = model.copy();
    sql("ALTER TABLE @ SET PARTITIONED BY (region)");
    sql("CREATE BRANCH etl_@");
    engines = Engines.of(user, "lake/etl_" + table);

    spark("DELETE FROM @ WHERE id = 2");
    python(
        "t.append(records(t, (20, 'eu', 200, 'etl')))",
        "INSERT INTO @ VALUES (20, 'eu', 200, 'etl')");
    sql("UPDATE @ SET note = 'etl' WHERE id = 4");
    model.delete(2);
    model.put(20, "eu", 200, "etl");
    model.set(4, "note", "etl");
    main.spark().run("INSERT INTO public.%s VALUES (21, 'us', 210, 'main')", table);
    onMain.put(21, "us", 210, "main");

    engines.allSee(table, model.rows());
    main.allSee(table, onMain.rows());
    assertThat(
            engines
                .spark()
                .run("SELECT snapshot_id FROM public.%s.history WHERE is_current_ancestor", table))
        .containsAll(past.stream().map(Moment::snapshot).toList())
        .doesNotContain(main.snapshot(table));
  }

  private void check() {
    engines.allSee(table, model.rows());
    past.add(
        new Moment(
            engines.sql().run("SELECT current_commit()").get(0),
            engines.snapshot(table),
            model.rows()));
  }

  private void sql(String statement) {
    engines.sql().run(statement.replace("@", table));
  }

  private void spark(String statement) {
    engines.spark().run(statement.replace("@", "public." + table));
  }

  /** PyIceberg only reads format version 3, so there Spark takes its turn. */
  private void python(String code, String inSpark) {
    if (version == 2) {
      engines.python(table, code);
    } else {
      spark(inSpark);
    }
  }
}
