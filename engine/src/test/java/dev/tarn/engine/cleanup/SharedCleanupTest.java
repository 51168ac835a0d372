package dev.tarn.engine.cleanup;

import dev.tarn.engine.LakeOptions;
import dev.tarn.engine.storage.Buckets;
import dev.tarn.testing.Postgres;
import dev.tarn.testing.Started;
import java.nio.file.Path;
import java.sql.SQLException;

/** The contract on PostgreSQL and MinIO, as several nodes would share them. */
class SharedCleanupTest extends RaceContract {
  @Started private static Postgres postgres;

  @Override
  LakeOptions optionsFor(Path directory) throws SQLException {
    return Buckets.lakeIn(directory).withMetadata(postgres.newDatabase());
  }
}
