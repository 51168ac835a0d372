package dev.tarn.pipeline.mirror.postgres;

import dev.tarn.engine.LakeOptions;
import dev.tarn.pipeline.TestLake;
import dev.tarn.testing.Postgres;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a database of its own, on one server for the class. */
abstract class WithSource {
  static Postgres postgres;
  static TestLake lake;
  SourceDatabase database;
  Replica replica;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    postgres = Postgres.startLogical();
    lake = new TestLake(LakeOptions.in(folder));
  }

  @AfterAll
  static void stop() throws IOException {
    lake.close();
    postgres.close();
  }

  @BeforeEach
  void makeDatabase() throws SQLException {
    database = new SourceDatabase(postgres, lake);
  }

  @AfterEach
  void disconnect() {
    if (replica != null) {
      replica.close();
    }
    database.source().remove();
    database.close();
  }

  void mirror(String... setUp) throws Exception {
    database.run(setUp);
    replica = new Replica(database);
  }
}
