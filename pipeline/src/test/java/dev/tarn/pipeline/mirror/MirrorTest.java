package dev.tarn.pipeline.mirror;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.engine.LakeOptions;
import dev.tarn.engine.Wiring;
import dev.tarn.pipeline.TestLake;
import dev.tarn.table.storage.Store;
import dev.tarn.testing.Patience;
import dev.tarn.testing.Postgres;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MirrorTest {
  private static Postgres postgres;

  private final Semaphore gate = new Semaphore(1);
  private Path folder;
  private MirroredDatabase source;
  private TestLake lake;

  @BeforeAll
  static void start() throws Exception {
    postgres = Postgres.startLogical();
  }

  @AfterAll
  static void stop() throws IOException {
    postgres.close();
  }

  @BeforeEach
  void open(@TempDir Path temporary) throws SQLException {
    folder = temporary;
    source =
        new MirroredDatabase(
            postgres, LakeOptions.in(folder).withWiring(Wiring.DIRECT.withStorage(this::gated)));
    lake = source.lake;
  }

  /** Storage for which copies wait while the gate is taken. */
  private Store gated(Store store) {
    return (Store)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {Store.class},
            (proxy, method, arguments) -> {
              if (Thread.currentThread().getName().equals("tarn-mirror-copy")) {
                gate.acquire();
                gate.release();
              }
              try {
                return method.invoke(store, arguments);
              } catch (InvocationTargetException failure) {
                throw failure.getCause();
              }
            });
  }

  @AfterEach
  void close() throws SQLException {
    gate.release();
    source.close();
  }

  @Test
  void tablesMoveOnWhileAnotherJoinsAndItArrivesInStep() throws Exception {
    source.run(
        "CREATE TABLE a (id int PRIMARY KEY, n int); CREATE TABLE b (LIKE a INCLUDING ALL); INSERT INTO a VALUES (1, 0); INSERT INTO b VALUES (1, 0)");
    lake.run(
        "CREATE MIRROR m FROM app TABLES (a) INTO silver WITH (history = 'bronze', lag = '100 milliseconds')");
    lake.await("SELECT n FROM silver.a", "0");
    gate.acquire();
    lake.run("ALTER MIRROR m ADD TABLE b");
    Patience.eventually(() -> assertThat(gate.hasQueuedThreads()).isTrue());
    for (String n : List.of("1", "2")) {
      source.run("UPDATE a SET n = n + 1; UPDATE b SET n = n - 1");
      lake.await("SELECT n FROM silver.a", n);
    }
    assertThat(lake.rows("SELECT n FROM silver.b")).isEmpty();

    gate.release();
    lake.await("SELECT count(*) FROM silver.b", "1");
    assertThat(lake.rows("SELECT n FROM silver.b")).containsExactly("-2");
    assertThat(lake.rows("SELECT _change, n FROM bronze.b ORDER BY _position"))
        .containsExactly("snapshot|0", "update|-1", "update|-2");
  }

  @Test
  void aJoiningCopyThatTheMirrorHasPassedIsMadeAgainAfterAFailure() throws Exception {
    source.run(
        "CREATE TABLE a (id int PRIMARY KEY, n int); CREATE TABLE b (LIKE a INCLUDING ALL); INSERT INTO a VALUES (1, 0); INSERT INTO b VALUES (1, 0)");
    lake.run(
        "CREATE USER ana; GRANT USAGE ON CATALOG app TO ana; GRANT CREATE ON DATABASE lake TO ana");
    lake.run(
        "ana", "CREATE MIRROR m FROM app TABLES (a) INTO silver WITH (lag = '100 milliseconds')");
    lake.await("SELECT n FROM silver.a", "0");
    gate.acquire();
    lake.run("ana", "ALTER MIRROR m ADD TABLE b");
    Patience.eventually(() -> assertThat(gate.hasQueuedThreads()).isTrue());
    source.run("UPDATE a SET n = 1; UPDATE b SET n = -1");
    lake.await("SELECT n FROM silver.a", "1");

    lake.run("REVOKE WRITE ON BRANCH main FROM PUBLIC");
    gate.release();
    lake.await(
        "SELECT count(*) > 1 FROM sys.commits WHERE message = 'MIRROR \"m\" COPY public.b'", "t");
    lake.run("GRANT WRITE ON BRANCH main TO PUBLIC");
    lake.await("SELECT n FROM silver.b", "-1");
  }

  @Test
  void aFinishedCopyOutlivesARestartAndCleanUpAndJoinsLaterOnes() throws Exception {
    source.run(
        "CREATE TABLE a (id int PRIMARY KEY, n int); CREATE TABLE b (LIKE a INCLUDING ALL); INSERT INTO a VALUES (1, 0); INSERT INTO b VALUES (1, 0)");
    lake.stop();
    lake.run(
        "CREATE USER ana; CREATE USER bo; GRANT USAGE ON CATALOG app TO ana; GRANT CREATE ON DATABASE lake TO ana");
    lake.run("ana", "CREATE MIRROR m FROM app TABLES (a, b) INTO silver WITH (history = 'bronze')");
    // The mirror can copy now, and cannot publish.
    lake.run("REVOKE WRITE ON BRANCH main FROM PUBLIC");
    lake.start();
    lake.await("SELECT state FROM sys.mirror_tables", "copied", "copied");
    lake.stop();
    assertThat(lake.rows("SELECT * FROM silver.a UNION ALL SELECT * FROM silver.b")).isEmpty();
    assertThat(lake.run("bo", "SELECT name FROM sys.branches").rows()).containsExactly("main");

    source.run("UPDATE a SET n = n + 5; UPDATE b SET n = n - 5");
    lake.restart();
    lake.run("VACUUM RETAIN '0 seconds'");
    lake.run("ALTER MIRROR m RESYNC TABLE b");
    lake.run("GRANT WRITE ON BRANCH main TO PUBLIC");
    lake.start();
    lake.await("SELECT a.n, b.n FROM silver.a, silver.b", "5|-5");
    assertThat(lake.rows("SELECT _change, n FROM bronze.a ORDER BY _position"))
        .containsExactly("snapshot|0", "update|5");
    assertThat(lake.rows("SELECT _change, n FROM bronze.b")).containsExactly("snapshot|-5");

    lake.await("SELECT name FROM sys.branches", "main");
    lake.run("VACUUM RETAIN '0 seconds'");
    assertThat(lake.rows("SELECT n FROM silver.b UNION ALL SELECT n FROM bronze.b"))
        .containsExactly("-5", "-5");
  }

  @Test
  void anExcludedColumnReachesNoFileNotEvenWhileChangesWait() throws Exception {
    source.run(
        "CREATE TABLE t (id int PRIMARY KEY, shown text, secret text); ALTER TABLE t REPLICA IDENTITY FULL; INSERT INTO t VALUES (1, 'first', 'Qz7Kp')");
    lake.run(
        "CREATE MIRROR m FROM app TABLES (t EXCEPT (secret)) INTO silver WITH (history = 'bronze', lag = '1 hour')");
    lake.await("SELECT * FROM silver.t", "1|first");
    source.run(
        "ALTER TABLE t RENAME secret TO harmless; UPDATE t SET id = 2; INSERT INTO t SELECT i, 'Wx4Jm', 'Qz7Kp' FROM generate_series(3, 9999) i");
    Patience.eventually(() -> assertThat(filesWith("Wx4Jm")).isNotEmpty());
    assertThat(filesWith("Qz7Kp")).isEmpty();
    assertThat(lake.rows("SELECT count(*) FROM silver.t")).containsExactly("1");

    lake.run("ALTER MIRROR m SET (lag = '1 second')");
    lake.await("SELECT count(*) FROM silver.t", "9998");
    assertThat(lake.rows("SELECT * FROM silver.t WHERE id = 2")).containsExactly("2|first");
    lake.stop();
    assertThat(filesWith("Qz7Kp")).isEmpty();
  }

  // Closing a file would drop this process's locks on it, so the database and its lock are left
  // out.
  private List<Path> filesWith(String text) throws IOException {
    List<Path> found = new ArrayList<>();
    try (Stream<Path> scratch = Files.walk(folder.resolve("scratch"));
        Stream<Path> warehouse = Files.walk(folder.resolve("warehouse"))) {
      for (Path file :
          Stream.concat(scratch, warehouse)
              .filter(Files::isRegularFile)
              .filter(path -> !path.endsWith(".lock"))
              .toList()) {
        if (Files.readString(file, ISO_8859_1).contains(text)) {
          found.add(file);
        }
      }
    }
    return found;
  }

  @Test
  void valuesThatLookLikeRowsOrOutgrowABufferArriveWhole() throws Exception {
    source.run(
        """
        CREATE TABLE t (body text); ALTER TABLE t REPLICA IDENTITY FULL;
        INSERT INTO t VALUES (chr(65279) || 'first'), (NULL), (''), (repeat('z', 12000000));
        INSERT INTO t SELECT repeat(E'"a"\\nb\\n', 20000) FROM generate_series(1, 250)""");
    lake.run("CREATE MIRROR m FROM app TABLES (t) INTO public");
    String digest = "SELECT md5(body), count(*) FROM t GROUP BY 1 ORDER BY 1";
    lake.await(digest, source.rows(digest).toArray(String[]::new));
    source.run("UPDATE t SET body = body || 'z' WHERE body = '' OR body LIKE 'z%'");
    lake.await(digest, source.rows(digest).toArray(String[]::new));
  }
}
