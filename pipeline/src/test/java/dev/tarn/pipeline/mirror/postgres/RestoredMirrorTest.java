package dev.tarn.pipeline.mirror.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.engine.LakeOptions;
import dev.tarn.engine.recovery.RestoreOptions;
import dev.tarn.engine.recovery.RestoreReport;
import dev.tarn.pipeline.Pipelines;
import dev.tarn.pipeline.TestLake;
import dev.tarn.testing.Patience;
import dev.tarn.testing.Postgres;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RestoredMirrorTest {
  @Test
  void aMirrorWhoseSlotIsPastTheBackupAsksForResync(@TempDir Path folder) throws Exception {
    LakeOptions options = LakeOptions.in(folder);
    try (Postgres postgres = Postgres.startLogical()) {
      SourceDatabase database;
      try (TestLake lake = new TestLake(options).start()) {
        database = new SourceDatabase(postgres, lake);
        database.run("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1)");
        lake.run("CREATE MIRROR m FROM " + database.name + " TABLES (public.t) INTO silver");
        lake.await("SELECT id FROM silver.t", "1");
        database.run("INSERT INTO t VALUES (2)");
        lake.await("SELECT max(id) FROM silver.t", "2");
        lake.run("BACKUP");
        database.run("INSERT INTO t VALUES (3)");
        String passed =
            "SELECT confirmed_flush_lsn >= '"
                + database.rows("SELECT pg_current_wal_lsn()").get(0).get(0)
                + "' FROM pg_replication_slots";
        database.run("INSERT INTO t VALUES (4)");
        Patience.eventually(() -> assertThat(database.rows(passed)).containsExactly(List.of("t")));
      }
      RestoreReport.of(
          options,
          RestoreOptions.of(Optional.empty(), RestoreOptions.Leave.REPLACE),
          true,
          new Pipelines());

      try (database;
          TestLake lake = new TestLake(options).start()) {
        lake.run("ALTER SYSTEM RESUME");
        Patience.eventually(
            () ->
                assertThat(lake.value("SELECT * FROM sys.mirrors"))
                    .contains("stopped", "restored from a backup", "RESYNC"));
        assertThat(lake.value("SELECT max(id) FROM silver.t")).isEqualTo("2");
        lake.run("ALTER MIRROR m RESYNC");
        lake.await("SELECT id FROM silver.t ORDER BY 1", "1", "2", "3", "4");
      }
    }
  }
}
