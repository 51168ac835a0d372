package dev.tarn.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.cli.Tarn.Running;
import dev.tarn.common.Quoting;
import dev.tarn.testing.Minio;
import dev.tarn.testing.Postgres;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.exceptions.RESTException;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two real nodes on one PostgreSQL and one bucket. */
class NodesTest {
  private static final String PASSWORD = "open sesame";
  private static final int WRITERS = 8;

  static {
    // Iceberg's client logs the stack of each race that it loses.
    System.setProperty("org.slf4j.simpleLogger.log.org.apache.iceberg.util.Tasks", "error");
  }

  @TempDir Path folder;

  private final AtomicLong ids = new AtomicLong();
  private final Set<Long> acknowledged = ConcurrentHashMap.newKeySet();
  private final Set<Long> doubtful = ConcurrentHashMap.newKeySet();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private volatile boolean killed;

  /** One writer's way to one node. */
  private interface Appender extends AutoCloseable {
    /** Returns false if the append lost a race and so was certainly not made. */
    boolean append(long id) throws Exception;

    @Override
    void close() throws IOException, SQLException;
  }

  @AfterEach
  void stopWriters() {
    threads.shutdownNow();
  }

  @Test
  void everyAcknowledgedAppendIsThereOnceThoughANodeDiesAndPostgresRestarts() throws Exception {
    append(64);
  }

  @Test
  @Tag("long")
  void alsoOfAThousand() throws Exception {
    append(1000);
  }

  private void append(int total) throws Exception {
    try (Postgres postgres = Postgres.start()) {
      Tarn tarn =
          Tarn.in(folder)
              .with("TARN_ADMIN_PASSWORD", PASSWORD)
              .with("TARN_METADATA", postgres.newDatabase())
              .with("TARN_WAREHOUSE", "s3://" + Minio.shared().newBucket() + "/lake");
      for (Map.Entry<String, String> variable : Minio.shared().environment().entrySet()) {
        tarn = tarn.with(variable.getKey(), variable.getValue());
      }
      try (Running doomed = serve(tarn, "one");
          Running survivor = serve(tarn, "two");
          Connection reader = connect(survivor)) {
        try (Connection creator = connect(doomed)) {
          execute(creator, "CREATE TABLE log (id bigint)");
        }
        // A node's first manifest may be another engine's.
        try (Appender first = restAppender(survivor)) {
          assertThat(first.append(0)).isTrue();
          acknowledged.add(0L);
        }
        List<Future<?>> writers = new ArrayList<>();
        for (int i = 0; i < WRITERS; i++) {
          Running first = i < WRITERS / 2 ? doomed : survivor;
          boolean overRest = i % 2 == 0;
          writers.add(threads.submit(() -> write(first, survivor, overRest, total / WRITERS)));
        }

        awaitAcknowledged(total / 8, writers);
        postgres.restart();
        awaitAcknowledged(total / 3, writers);
        killed = true;
        doomed.process().destroyForcibly().waitFor();
        awaitAcknowledged(total / 2, writers);
        postgres.crash();
        postgres.resume();

        for (Future<?> writer : writers) {
          writer.get(Tarn.PATIENCE.toSeconds(), TimeUnit.SECONDS);
        }

        List<Long> rows = idsIn(reader);
        assertThat(acknowledged).hasSize(1 + total);
        assertThat(rows).doesNotHaveDuplicates().containsAll(acknowledged);
        assertThat(rows).filteredOn(id -> !acknowledged.contains(id)).allMatch(doubtful::contains);
        assertThat(tarn.run("check", "--lake", "three").ok()).contains("no problems");
        assertThat(survivor.terminate().err()).doesNotContain("s3cret");
      }
    }
  }

  /** Only the death of its node may fail a writer, which then turns to the other. */
  private long write(Running first, Running survivor, boolean overRest, int quota)
      throws Exception {
    long id = -1;
    int left = quota;
    try (Appender appender = overRest ? restAppender(first) : sqlAppender(first)) {
      while (left > 0) {
        id = ids.incrementAndGet();
        if (appender.append(id)) {
          acknowledged.add(id);
          left--;
        }
      }
      return id;
    } catch (SQLException | RESTException | CommitStateUnknownException failure) {
      if (!killed || first.equals(survivor)) {
        throw failure;
      }
      doubtful.add(id);
      return write(survivor, survivor, overRest, left);
    }
  }

  private void awaitAcknowledged(int count, List<Future<?>> writers) throws Exception {
    Instant deadline = Instant.now().plus(Tarn.PATIENCE);
    while (acknowledged.size() < count) {
      for (Future<?> writer : writers) {
        if (writer.isDone()) {
          writer.get();
        }
      }
      assertThat(Instant.now()).isBefore(deadline);
      Thread.sleep(10);
    }
  }

  private static Appender sqlAppender(Running node) throws SQLException {
    Connection connection = connect(node);
    return new Appender() {
      @Override
      public boolean append(long id) throws SQLException {
        execute(connection, "INSERT INTO log VALUES (" + id + ")");
        return true;
      }

      @Override
      public void close() throws SQLException {
        connection.close();
      }
    };
  }

  private Appender restAppender(Running node) {
    Map<String, String> properties = new HashMap<>(Minio.shared().properties());
    String uri = node.await("REST catalog is at (\\S+)\n");
    properties.putAll(
        Map.of(
            "uri",
            uri,
            "oauth2-server-uri",
            uri + "/v1/oauth/tokens",
            "credential",
            "admin:" + PASSWORD,
            "io-impl",
            "org.apache.iceberg.aws.s3.S3FileIO",
            "rest-metrics-reporting-enabled",
            "false"));
    RESTCatalog catalog = new RESTCatalog();
    catalog.initialize("tarn", properties);
    Table table = catalog.loadTable(TableIdentifier.of("public", "log"));
    return new Appender() {
      @Override
      public boolean append(long id) throws IOException, SQLException {
        try {
          table.newFastAppend().appendFile(fileOf(id, table)).commit();
          return true;
        } catch (CommitFailedException outrun) {
          return false;
        }
      }

      @Override
      public void close() throws IOException {
        catalog.close();
      }
    };
  }

  private DataFile fileOf(long id, Table table) throws IOException, SQLException {
    Path local = folder.resolve(id + ".parquet");
    try (Connection duck = DriverManager.getConnection("jdbc:duckdb:")) {
      execute(
          duck,
          "COPY (SELECT %d::bigint AS id) TO %s (FIELD_IDS {id: 1})"
              .formatted(id, Quoting.literal(local.toString())));
    }
    String location = table.locationProvider().newDataLocation(id + ".parquet");
    try (OutputStream out = table.io().newOutputFile(location).createOrOverwrite()) {
      Files.copy(local, out);
    }
    return DataFiles.builder(table.spec())
        .withPath(location)
        .withFileSizeInBytes(Files.size(local))
        .withRecordCount(1)
        .build();
  }

  private static Running serve(Tarn tarn, String name) {
    return tarn.start("serve", "--pg-port", "0", "--http-port", "0", "--lake", name);
  }

  private static Connection connect(Running node) throws SQLException {
    return DriverManager.getConnection(
        "jdbc:postgresql://" + node.await("postgresql://admin@(\\S+) "), "admin", PASSWORD);
  }

  private static void execute(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  private static List<Long> idsIn(Connection connection) throws SQLException {
    List<Long> found = new ArrayList<>();
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery("SELECT id FROM log")) {
      while (rows.next()) {
        found.add(rows.getLong(1));
      }
    }
    return found;
  }
}
