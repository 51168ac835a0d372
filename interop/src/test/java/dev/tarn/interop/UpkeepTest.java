package dev.tarn.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

/** Spark and PyIceberg read and write while Tarn's SQL leaves rows in tails and compacts files. */
class UpkeepTest {
  @Test
  void enginesReadACompressedMetadataFileThemselves() {
    Engines engines = Engines.of(Lakehouse.BEN);
    engines.sql().run("CREATE TABLE wordy (id bigint) WITH ('a.note' = '%s')", "x".repeat(40_000));
    engines.sql().run("INSERT INTO wordy VALUES (1)");
    engines.allSee("wordy", "1");

    assertThat(engines.python("wordy", "[[t.metadata_location]]"))
        .singleElement()
        .asString()
        .endsWith(".gz.metadata.json");
    assertThat(
            engines.python(
                "wordy",
                "[[len(__import__('pyiceberg.serializers').serializers.FromInputFile.table_metadata(t.io.new_input(t.metadata_location)).snapshots)]]"))
        .containsExactly("1");
    assertThat(engines.spark().run("SELECT count(*) FROM public.wordy.all_manifests"))
        .containsExactly("1");
    engines.spark().run("INSERT INTO public.wordy VALUES (2)");
    engines.allSee("wordy", "1", "2");
  }

  @Test
  void enginesWorkAroundTailsAndCompaction() {
    Engines engines = Engines.of(Lakehouse.BEN);
    Engine sql = engines.sql();
    String files = "SELECT count(*) FROM sys.files WHERE table_name = 'tailed'";
    sql.run("CREATE TABLE tailed (id bigint, note text) WITH (auto_maintenance = false)");
    sql.run("INSERT INTO tailed VALUES (1, 'a'), (2, 'b'), (3, 'c')");
    sql.run("UPDATE tailed SET note = 'B' WHERE id = 2");
    sql.run("CREATE TAG tailed");
    assertThat(sql.run(files)).containsExactly("0");

    engines.spark().run("UPDATE public.tailed SET note = 'C' WHERE id = 3");
    engines.allSee("tailed", "1|a", "2|B", "3|C");

    // PyIceberg commits on what it loaded, however long ago.
    engines.python("tailed", "catalog.kept = t");
    sql.run("DELETE FROM tailed WHERE id = 1");
    sql.run("INSERT INTO tailed VALUES (4, 'd')");
    engines.python().run("catalog.kept.append(records(catalog.kept, (5, 'e')))");
    assertThatThrownBy(() -> engines.python().run("catalog.kept.delete('id = 2')"))
        .hasMessageContaining("CommitFailedException");
    engines.python("tailed", "t.delete('id = 2')");
    engines.allSee("tailed", "3|C", "4|d", "5|e");

    String beforeCompaction = engines.snapshot("tailed");
    sql.run("OPTIMIZE tailed");
    assertThat(sql.run(files)).containsExactly("1");
    sql.run("INSERT INTO tailed VALUES (6, 'f')");
    engines.allSee("tailed", "3|C", "4|d", "5|e", "6|f");
    assertThat(
            engines
                .spark()
                .run(
                    "SELECT id FROM public.tailed WITH ('start-snapshot-id' = '%s')",
                    beforeCompaction))
        .as("an incremental read has the flushed rows, and not the compacted ones")
        .containsExactly("6");

    sql.run("UPDATE tailed SET note = 'D' WHERE id = 4");
    engines
        .spark()
        .run(
            "CALL system.rewrite_data_files(table => 'public.tailed', options => map('rewrite-all', 'true'))");
    sql.run("DELETE FROM tailed WHERE id = 5");
    Lakehouse.shared().sql(Lakehouse.ADMIN, Lakehouse.MAIN).run("VACUUM tailed RETAIN '0 seconds'");
    engines.allSee("tailed", "3|C", "4|D", "6|f");
    Engines.of(Lakehouse.BEN, "lake/tailed").allSee("tailed", "1|a", "2|B", "3|c");
  }
}
