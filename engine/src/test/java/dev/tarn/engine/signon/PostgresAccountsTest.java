package dev.tarn.engine.signon;

import dev.tarn.engine.Lake;
import dev.tarn.engine.LakeOptions;
import dev.tarn.testing.Postgres;
import dev.tarn.testing.Started;
import java.nio.file.Path;
import java.sql.SQLException;
import org.junit.jupiter.api.io.TempDir;

class PostgresAccountsTest extends AccountsContract {
  @Started private static Postgres postgres;

  @TempDir Path folder;

  @Override
  Lake open() throws SQLException {
    return Lake.open(LakeOptions.in(folder).withMetadata(postgres.newDatabase()));
  }
}
