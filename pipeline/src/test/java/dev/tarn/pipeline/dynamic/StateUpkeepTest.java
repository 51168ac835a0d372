package dev.tarn.pipeline.dynamic;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.engine.LakeOptions;
import dev.tarn.pipeline.TestLake;
import dev.tarn.table.upkeep.Budget;
import dev.tarn.table.upkeep.UpkeepService;
import dev.tarn.table.upkeep.Window;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StateUpkeepTest {

  private static final String QUERY =
      "SELECT id % 900 AS k, count(*) AS n, sum(v) AS total FROM t GROUP BY 1";

  @Test
  void refreshesGoOnFromStateThatUpkeepHasFlushed(@TempDir Path folder) throws Exception {
    try (TestLake lake = new TestLake(LakeOptions.in(folder));
        UpkeepService unused = lake.lake().startUpkeep(new Budget(1, Window.ALWAYS))) {
      // So large a file that the few rows which it loses are looked up by their positions.
      lake.run("CREATE TABLE t AS SELECT id, id % 11 AS v FROM generate_series(1, 400000) g(id)");
      lake.run("CREATE DYNAMIC TABLE d TARGET_LAG DOWNSTREAM AS " + QUERY);
      lake.run("DELETE FROM t WHERE id % 61 = 0");
      lake.run("REFRESH DYNAMIC TABLE d");
      lake.await(
          "SELECT count(*) > 0, count(error) FROM sys.maintenance WHERE table_name LIKE 'state%'",
          "t|0");

      lake.run("UPDATE t SET v = v + 1 WHERE id % 997 = 0");
      lake.run("REFRESH DYNAMIC TABLE d");

      assertThat(lake.rows("SELECT * FROM d"))
          .containsExactlyInAnyOrderElementsOf(lake.rows(QUERY));
      assertThat(lake.rows("SELECT mode FROM sys.refreshes ORDER BY started_at"))
          .containsExactly("full", "incremental", "incremental");
    }
  }
}
