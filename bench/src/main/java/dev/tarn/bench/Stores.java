package dev.tarn.bench;

import dev.tarn.testing.LocalFiles;
import dev.tarn.testing.Minio;
import dev.tarn.testing.Postgres;
import java.io.IOException;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.io.FileIO;

/** Where catalogs keep their rows and their files. Each gets a database and a folder of its own. */
interface Stores extends AutoCloseable {
  /** Which pair of stores. */
  enum Kind {
    LOCAL("SQLite and local files"),
    REMOTE("PostgreSQL and MinIO");

    final String description;

    Kind(String description) {
      this.description = description;
    }

    Stores open(Workbench workbench) throws IOException, InterruptedException {
      return this == LOCAL ? new Local(workbench) : Remote.start(workbench);
    }
  }

  TarnProgram tarn(String name) throws SQLException;

  /** The properties of a {@code JdbcCatalog}, whose database is as durable as Tarn's. */
  Map<String, String> reference() throws SQLException;

  /** How a client reaches the files. */
  FileIO files();

  @Override
  void close() throws IOException;

  /** SQLite, and folders on this machine. */
  record Local(Workbench workbench) implements Stores {
    @Override
    public TarnProgram tarn(String name) {
      return workbench.tarn(name);
    }

    @Override
    public Map<String, String> reference() {
      return Map.of(
          "uri",
          "jdbc:sqlite:"
              + workbench.scratch().resolve("reference.db")
              + "?journal_mode=WAL&synchronous=FULL&busy_timeout=60000",
          "warehouse",
          workbench.scratch().resolve("reference").toString());
    }

    @Override
    public FileIO files() {
      return new LocalFiles();
    }

    @Override
    public void close() {}
  }

  /** PostgreSQL and MinIO, on loopback. */
  record Remote(Workbench workbench, Postgres postgres, Minio minio) implements Stores {
    private static final String S3_FILES = "org.apache.iceberg.aws.s3.S3FileIO";

    static Remote start(Workbench workbench) throws IOException, InterruptedException {
      Minio minio = Minio.start();
      try {
        return new Remote(workbench, Postgres.startDurable(), minio);
      } catch (IOException | RuntimeException failure) {
        minio.close();
        throw failure;
      }
    }

    @Override
    public TarnProgram tarn(String name) throws SQLException {
      Map<String, String> environment = new HashMap<>(minio.environment());
      environment.put("TARN_METADATA", postgres.newDatabase());
      environment.put("TARN_WAREHOUSE", "s3://" + minio.newBucket() + "/lake");
      return workbench.tarn(name).with(environment);
    }

    @Override
    public Map<String, String> reference() throws SQLException {
      Map<String, String> properties = new HashMap<>(minio.properties());
      properties.put("uri", postgres.jdbcUrlOf(postgres.newDatabase()));
      properties.put("warehouse", "s3://" + minio.newBucket() + "/reference");
      properties.put("io-impl", S3_FILES);
      return properties;
    }

    @Override
    public FileIO files() {
      return CatalogUtil.loadFileIO(S3_FILES, minio.properties(), null);
    }

    @Override
    public void close() throws IOException {
      try (minio) {
        postgres.close();
      }
    }
  }
}
