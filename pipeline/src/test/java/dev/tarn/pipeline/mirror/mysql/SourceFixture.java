package dev.tarn.pipeline.mirror.mysql;

import dev.tarn.common.Cancellation;
import dev.tarn.engine.LakeOptions;
import dev.tarn.engine.sources.Sources;
import dev.tarn.pipeline.TestLake;
import dev.tarn.pipeline.mirror.source.MirrorName;
import dev.tarn.pipeline.mirror.source.SourceTable;
import dev.tarn.testing.Mysql;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** A server and a lake for all the tests of a class, and a database for each. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class SourceFixture {
  Mysql server;
  TestLake lake;
  String database;
  private final List<AutoCloseable> opened = new ArrayList<>();
  private int databases;

  abstract Mysql start(Path folder) throws Exception;

  @BeforeAll
  void startServer(@TempDir Path folder) throws Exception {
    server = start(folder);
    server.newUser(
        "tarn",
        "SELECT, REPLICATION SLAVE, REPLICATION CLIENT" + (server.isMariaDb() ? "" : ", RELOAD"));
    lake = new TestLake(LakeOptions.in(folder.resolve("lake")));
    createCatalog("shop", "tarn", "");
  }

  void createCatalog(String name, String user, String options) {
    lake.run(
        "CREATE CATALOG %s USING mysql WITH (url = '%s', user = '%s', password = '%s'%s)"
            .formatted(name, server.url(), user, Mysql.PASSWORD, options));
  }

  @AfterAll
  void stopServer() throws IOException {
    if (lake != null) {
      lake.close();
    }
    if (server != null) {
      server.close();
    }
  }

  @BeforeEach
  void createDatabase() throws SQLException {
    database = "db" + ++databases;
    server.run("CREATE DATABASE " + database);
  }

  @AfterEach
  void closeSources() throws Exception {
    for (AutoCloseable each : opened) {
      each.close();
    }
    opened.clear();
  }

  void run(String sql) throws SQLException {
    server.run("USE " + database + "; " + sql);
  }

  MysqlSource source(String catalog) {
    return source(catalog, table -> new Past(Optional.empty(), false));
  }

  private MysqlSource source(String catalog, Function<SourceTable, Past> pasts) {
    MysqlSource source =
        new MysqlSource(
            Sources.open(lake.lake().resources(), lake.lake().rights("admin"), catalog),
            new MirrorName("m", "m1"),
            pasts,
            new Cancellation());
    opened.add(source);
    return source;
  }

  Replica replica() throws IOException {
    return replica("shop");
  }

  Replica replica(String catalog) throws IOException {
    Replica replica = new Replica(pasts -> source(catalog, pasts), database);
    opened.add(replica);
    return replica;
  }
}
