package dev.tarn.pipeline.purge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.LakeOptions;
import dev.tarn.pipeline.TestLake;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A lake that was purged behaves as one that never had the rows: in the past, in its changes and in
 * merges.
 */
class PurgedHistoryTest {
  private static final List<String> CHANGES =
      List.of(
          "INSERT INTO t (id, company, note) SELECT n, n % 4, 'few' FROM range(#, # + 6) r(n) WHERE n % 4 <> ?",
          "INSERT INTO t (id, company, note) SELECT n, n % 4, 'many' FROM range(#, # + 90) r(n) WHERE n % 4 <> ?",
          "DELETE FROM t WHERE id % 31 = # % 31",
          "DELETE FROM t WHERE id % 3 = # % 3",
          "UPDATE t SET note = 'set #' WHERE id % 29 = # % 29",
          "UPDATE t SET note = 'set #' WHERE id % 2 = 1",
          "FLUSH t",
          "OPTIMIZE t",
          "ALTER TABLE t ADD COLUMN extra# int DEFAULT 7",
          "ALTER TABLE t DROP COLUMN IF EXISTS spare",
          "ALTER TABLE t ALTER COLUMN company TYPE bigint",
          "ALTER TABLE t SET PARTITIONED BY (company)",
          "ALTER TABLE t SET PARTITIONED BY (bucket(3, id))",
          "ALTER TABLE t SET SORTED BY (note); OPTIMIZE t SORT",
          "RESTORE TABLE t TO VERSION 'v1'",
          "USE BRANCH side",
          "USE BRANCH main",
          "USE BRANCH main; MERGE BRANCH side INTO main ON CONFLICT KEEP SOURCE");

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void everyVersionLosesTheChosenRowsAndNoOthers(int version) {
    play(Long.getLong("seed", 1), version);
  }

  @Test
  @Tag("long")
  void soDoesThatOfManyOtherHistories() {
    new Random()
        .longs(Integer.getInteger("histories", 40), 0, 1 << 30)
        .forEach(seed -> play(seed, 2 + (int) (seed % 2)));
  }

  private void play(long seed, int version) {
    try (TestLake purged = new TestLake(LakeOptions.in(folder.resolve("purged" + seed)));
        TestLake model = new TestLake(LakeOptions.in(folder.resolve("model" + seed)))) {
      Random dice = new Random(seed);
      List<String> played = new ArrayList<>(List.of("seed " + seed + ", format " + version));
      for (TestLake lake : List.of(purged, model)) {
        lake.run(
            "CREATE TABLE t (id int, company int, note text, spare text DEFAULT 'x') WITH (auto_maintenance = false, tail_rows = 20, format_version = "
                + version
                + ")");
        Stream.of("CREATE BRANCH side", "CREATE TAG v0", "CREATE TAG v1").forEach(lake::run);
      }
      for (int step = 2; step < 40; step++) {
        String change =
            CHANGES
                .get(dice.nextInt(dice.nextBoolean() ? 8 : CHANGES.size()))
                .replace("#", "" + step * 100);
        played.add(change);
        assertThat(outcome(purged, change.replace("?", step < 30 ? "9" : "1")))
            .as("%s", played)
            .isEqualTo(outcome(model, change.replace("?", "1")));
        purged.run("CREATE TAG v" + step);
        model.run("CREATE TAG v" + step);
        if (step == 29) {
          played.add("PURGE");
          assertThatCode(() -> purged.run("PURGE FROM t WHERE company = 1"))
              .as("%s", played)
              .doesNotThrowAnyException();
        }
      }
      for (int step = 1; step < 40; step++) {
        for (String query :
            List.of(
                "SELECT * FROM t AT (VERSION => 'v" + step + "')",
                "SELECT table_name, rows_added - rows_removed FROM branch_diff('v0', 'v"
                    + step
                    + "') WHERE rows_added <> rows_removed")) {
          assertThat(purged.rows(query))
              .as("%s after %s", query, played)
              .containsExactlyInAnyOrderElementsOf(model.rows(query));
        }
      }
      String net =
          "SELECT id, note, sum(if(_change = 'insert', 1, -1)) AS n FROM table_changes('t', 'v0') GROUP BY ALL HAVING n <> 0";
      assertThat(purged.rows(net))
          .as("%s", played)
          .containsExactlyInAnyOrderElementsOf(model.rows(net));
      assertThat(purged.rows("SELECT * FROM table_changes('t', 'v0') WHERE company = 1")).isEmpty();
      assertThat(purged.lake().check().problems()).as("%s", played).isEmpty();
    }
  }

  /** A merge of two definitions may conflict. */
  private static String outcome(TestLake lake, String change) {
    try {
      Stream.of(change.split("; ", -1)).forEach(lake::run);
      return "done";
    } catch (TarnException failure) {
      assertThat(failure.code()).as(failure.toString()).isEqualTo(ErrorCode.MERGE_CONFLICT);
      return "conflict";
    }
  }
}
