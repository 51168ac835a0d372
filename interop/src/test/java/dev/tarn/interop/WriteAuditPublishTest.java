package dev.tarn.interop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.testing.Guide;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Plays the guide: stock Spark writes on a branch while SQL writes the same table on main. */
class WriteAuditPublishTest {
  private static final String TABLE = "invoices";

  /** Stands for the checked commit in the guide. */
  private static final String COMMIT = "57";

  private final Engines main = Engines.of(Lakehouse.ANA);
  private final Engine sql = main.sql();
  private final Model model = new Model("id", "region", "amount");
  private Guide guide;
  private Engine job;

  @AfterEach
  void leaveNothing() {
    sql.run("DROP BRANCH IF EXISTS etl");
    sql.run("DROP TABLE IF EXISTS invoices");
  }

  @ParameterizedTest(name = "in format version {0}, {1}, key: {2}")
  @CsvSource({"2,copy-on-write,false", "3,merge-on-read,true"})
  void theCheckedCommitIsPublishedBesideProductionsChanges(int version, String mode, boolean keyed)
      throws IOException {
    guide = new Guide("write-audit-publish.md");
    create(version, mode, keyed);
    sql.run(guide.next("CREATE BRANCH"));
    job = Lakehouse.shared().spark(Lakehouse.ANA, "lake/etl");

    write();
    main.allSee(TABLE, model.rows());

    String checked = audit();
    job.run("INSERT INTO public.invoices VALUES (14, 'de', -1, 'unchecked')");
    sql.run(guide.next("MERGE BRANCH").replace(COMMIT, checked));
    expectTheJobsChanges();
    main.allSee(TABLE, model.rows());

    goOn();
    if (version == 3) {
      assertThat(main.spark().run("SELECT count(DISTINCT _row_id) FROM public.invoices"))
          .containsExactly(Integer.toString(model.rows().size()));
    }
    sql.run(guide.next("DROP BRANCH"));
    Lakehouse.shared()
        .sql(Lakehouse.ADMIN, Lakehouse.MAIN)
        .run("VACUUM invoices RETAIN '0 seconds'");
    main.allSee(TABLE, model.rows());
    assertThat(guide.unplayed()).isEmpty();
  }

  @Tag("long")
  @ParameterizedTest(name = "in format version {0}, {1}, key: {2}")
  @CsvSource({
    "2,copy-on-write,true",
    "2,merge-on-read,false",
    "2,merge-on-read,true",
    "3,copy-on-write,false",
    "3,copy-on-write,true",
    "3,merge-on-read,false"
  })
  void inTheOtherCombinationsToo(int version, String mode, boolean keyed) throws IOException {
    theCheckedCommitIsPublishedBesideProductionsChanges(version, mode, keyed);
  }

  /** All rows share one file, which both sides will therefore delete from or rewrite. */
  private void create(int version, String mode, boolean keyed) {
    sql.run(
        "CREATE TABLE invoices (id bigint%s, region text, amount int) WITH (format_version = %d,"
            + " 'write.delete.mode' = '%3$s', 'write.update.mode' = '%3$s', 'write.merge.mode' = '%3$s')",
        keyed ? " PRIMARY KEY" : "", version, mode);
    sql.run(
        "INSERT INTO invoices SELECT n, CASE WHEN n < 3 THEN 'de' ELSE 'us' END, CASE n WHEN 3 THEN -30 ELSE n * 10 END FROM generate_series(1, 8) AS t (n)");
    sql.run("FLUSH invoices");
    IntStream.rangeClosed(1, 8)
        .forEach(id -> model.put(id, id < 3 ? "de" : "us", id == 3 ? -30 : id * 10));
  }

  private void write() {
    atOnce("INSERT INTO public.", "INSERT INTO invoices");
    model.put(21, "us", 210);
    model.put(22, "eu", 220);
    atOnce("UPDATE public.", "UPDATE invoices");
    model.set(5, "amount", 51);
    atOnce("DELETE FROM public.", "OPTIMIZE");
    job.run(guide.next("ALTER TABLE"));
    atOnce("MERGE INTO", "DELETE FROM invoices");
    model.delete(6);
    assertThat(job.run(guide.next("CALL")))
        .as("how many files Spark rewrote")
        .singleElement()
        .asString()
        .doesNotStartWith("0|");
  }

  private void atOnce(String ofTheJob, String ofProduction) {
    String statement = guide.next(ofProduction);
    CompletableFuture<List<String>> production =
        CompletableFuture.supplyAsync(() -> sql.run(statement));
    try {
      job.run(guide.next(ofTheJob));
    } finally {
      production.join();
    }
  }

  private String audit() {
    String checked = sql.run(guide.next("SELECT commit_id")).get(0);
    assertThat(sql.run(guide.next("SELECT count").replace(COMMIT, checked))).containsExactly("0");
    // Three rows are new, three were updated, and one was deleted.
    assertThat(sql.run(guide.next("SELECT table_name").replace(COMMIT, checked)))
        .containsExactly("invoices|changed|6|4");
    assertThat(sql.run(guide.next("MERGE BRANCH").replace(COMMIT, checked))).isEmpty();
    return checked;
  }

  private void expectTheJobsChanges() {
    model.put(11, "us", 110);
    model.put(12, "us", 120);
    model.set(1, "region", "eu");
    model.set(2, "region", "eu");
    model.delete(3);
    model.addColumn("note");
    model.put(4, "us", 44, "corrected");
    model.put(13, "us", 130, "late");
  }

  /** Spark writes on what the merge made, and a second merge brings only what is new. */
  private void goOn() {
    main.spark().run("UPDATE public.invoices SET amount = 0 WHERE id IN (7, 11)");
    model.set(7, "amount", 0);
    model.set(11, "amount", 0);
    job.run("DELETE FROM public.invoices WHERE id IN (8, 12)");
    sql.run("MERGE BRANCH etl INTO main");
    model.put(14, "de", -1, "unchecked");
    model.delete(8, 12);
  }
}
