package dev.tarn.pipeline.mirror.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.testing.Patience;
import dev.tarn.testing.Postgres;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Real mirrors, for what depends on the source being PostgreSQL. */
class MirroredPostgresTest extends WithSource {
  @BeforeAll
  static void runPipelines() {
    lake.start();
  }

  @AfterEach
  void dropMirror() {
    lake.run("DROP MIRROR IF EXISTS m");
    lake.run("DROP SCHEMA IF EXISTS silver CASCADE");
  }

  private void create() throws Exception {
    lake.run("CREATE MIRROR m FROM " + database.name + " TABLES (public.t) INTO silver");
  }

  private void awaitStop(String cause) throws Exception {
    Patience.eventually(
        () ->
            assertThat(lake.value("SELECT state, error FROM sys.mirrors"))
                .startsWith("stopped|")
                .contains(cause));
  }

  @Test
  void everyTypeIsInTheLakeAsInTheSourceFromCopyAndStream() throws Exception {
    database.run(EveryType.create(), EveryType.insert(0));
    create();
    lake.await("SELECT count(*), (SELECT error FROM sys.mirrors) FROM silver.t", "7|NULL");
    database.run(EveryType.insert(100));
    lake.await("SELECT count(*), (SELECT error FROM sys.mirrors) FROM silver.t", "14|NULL");

    SoftAssertions softly = new SoftAssertions();
    for (int i = 0; i < EveryType.KINDS.size(); i++) {
      softly
          .assertThat(lake.rows("SELECT c" + i + ", c" + i + " IS NULL FROM silver.t ORDER BY id"))
          .as(EveryType.KINDS.get(i).source())
          .isEqualTo(
              database.rows("SELECT c" + i + " FROM t ORDER BY id").stream()
                  .map(row -> row.get(0) == null ? "NULL|t" : row.get(0) + "|f")
                  .toList());
    }
    softly.assertAll();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      numeric(5,2) | NaN
      int[]        | {{1},{2}}
      text[]       | [0:0]={a}
      """)
  void aValueThatTheLakeCannotHoldStopsTheMirror(String type, String value) throws Exception {
    database.run("CREATE TABLE t (id int PRIMARY KEY, odd " + type + "); INSERT INTO t VALUES (1)");
    create();
    lake.await("SELECT id FROM silver.t", "1");
    database.run("INSERT INTO t VALUES (2, '" + value + "')");

    awaitStop("odd");
    assertThat(lake.rows("SELECT id FROM silver.t")).containsExactly("1");
  }

  @Test
  void aWidenedColumnIsCopiedAgain() throws Exception {
    database.run("CREATE TABLE t (id int PRIMARY KEY, n int); INSERT INTO t VALUES (1, 1)");
    create();
    lake.await("SELECT n FROM silver.t", "1");
    database.run(
        "ALTER TABLE t ALTER n TYPE bigint USING n * 5000000000", "INSERT INTO t VALUES (2, 2)");

    lake.await("SELECT n FROM silver.t ORDER BY id", "5000000000", "2");
  }

  @Test
  void oddNamesAndRowsOfOneEmptyValueArrive() throws Exception {
    String values = "INSERT INTO t VALUES (NULL), (''), ('\\.'), (NULL)";
    String counts = "SELECT count(*), count(c), (SELECT error FROM sys.mirrors) FROM silver.t x(c)";
    database.run(
        "CREATE TABLE t (\"größe \"\"a\"\"\" text); ALTER TABLE t REPLICA IDENTITY FULL", values);
    create();
    lake.await(counts, "4|2|NULL");
    database.run(values);
    lake.await(counts, "8|4|NULL");
    assertThat(lake.rows("SELECT DISTINCT \"größe \"\"a\"\"\" FROM silver.t ORDER BY 1"))
        .containsExactly("", "\\.", "NULL");
  }

  /** A copy of a database has the same numbers, as one that is restored from a dump may. */
  @Test
  void inAnotherDatabaseTablesAndColumnsAreFoundByName() throws Exception {
    database.run(
        "CREATE TABLE t (id int PRIMARY KEY, note text, card text); INSERT INTO t VALUES (1, 'old', 'hidden')");
    String other = database.name + "_restored";
    try (Connection admin = postgres.connect();
        Statement statement = admin.createStatement()) {
      statement.execute("CREATE DATABASE " + other + " OWNER tarn TEMPLATE " + database.name);
    }
    try (Connection restored =
            DriverManager.getConnection(postgres.jdbcUrlOf("postgresql://db/" + other));
        Statement statement = restored.createStatement()) {
      statement.execute(
          """
          ALTER TABLE t RENAME TO unrelated;
          CREATE TABLE t (id int PRIMARY KEY, card text, note text); ALTER TABLE t OWNER TO tarn;
          INSERT INTO t VALUES (2, 'hidden', 'new');
          ALTER TABLE unrelated RENAME note TO x; ALTER TABLE unrelated RENAME card TO note
          """);
    }
    create();
    lake.await("SELECT * FROM silver.t", "1|old|hidden");
    lake.run("ALTER MIRROR m SUSPEND");
    lake.run(
        "ALTER CATALOG %s SET (url = 'postgresql://127.0.0.1:%d/%s')"
            .formatted(database.name, postgres.port(), other));
    lake.run("ALTER MIRROR m RESYNC");
    lake.run("ALTER MIRROR m RESUME");
    lake.await("SELECT * FROM silver.t", "2|new|hidden");
    assertThat(lake.rows("SELECT source_table FROM sys.mirror_tables")).containsExactly("t");
    assertThat(
            database.rows("SELECT 1 FROM pg_replication_slots WHERE database = current_database()"))
        .isEmpty();
  }

  @Test
  void ridesOutAnOutageAndIsResyncedAfterALostSlot() throws Exception {
    database.run("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1)");
    create();
    lake.await("SELECT id FROM silver.t", "1");

    // An orderly shutdown waits for the slot's reader to let go.
    postgres.stop();
    try {
      lake.await("SELECT state FROM sys.mirrors", "retrying");
      assertThat(lake.value("SELECT error FROM sys.mirrors")).doesNotContain(Postgres.PASSWORD);
    } finally {
      postgres.resume();
    }
    database.run("INSERT INTO t VALUES (2)");
    lake.await("SELECT id FROM silver.t ORDER BY id", "1", "2");

    lake.run("ALTER MIRROR m SUSPEND");
    // Until it has let go, it may yet open the slot.
    lake.await("SELECT node FROM sys.mirrors", "NULL");
    Patience.eventually(
        () ->
            assertThat(database.rows("SELECT 1 FROM pg_replication_slots WHERE active")).isEmpty());
    database.run(
        "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots",
        "DELETE FROM t WHERE id = 1");
    lake.run("ALTER MIRROR m RESUME");
    awaitStop("no longer exists");

    lake.run("ALTER MIRROR m RESYNC");
    lake.await("SELECT id FROM silver.t", "2");
  }
}
