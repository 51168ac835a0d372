package dev.tarn.pipeline.mirror.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.pipeline.mirror.source.Position;
import dev.tarn.testing.Patience;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Real mirrors, from CREATE to the rows in the lake. */
abstract class MirrorContract extends SourceContract {
  /** Makes a mirror that is named as the database is, into a schema of that name. */
  private void mirror(String tables) {
    lake.run(
        "CREATE MIRROR %s FROM shop %s INTO %s WITH (lag = '100 milliseconds')"
            .formatted(database, tables, database));
    lake.run("SET search_path = " + database);
  }

  private void awaitStop(String... words) throws Exception {
    Patience.eventually(
        () ->
            assertThat(
                    lake.value(
                        "SELECT state || ' ' || coalesce(error, '') FROM sys.mirrors WHERE name = '"
                            + database
                            + "'"))
                .startsWith("stopped")
                .contains(words));
  }

  @BeforeAll
  void startPipelines() {
    lake.start();
  }

  @AfterEach
  void dropMirror() {
    lake.run("DROP MIRROR IF EXISTS " + database);
  }

  @Test
  void theLakeHoldsTheSameValuesFromCopyAndLog() throws Exception {
    String row =
        "18446744073709551615, 1, 1.2345678, -1.1851917513906935e-25, -0.5, '0000-00-00', '0000-00-00 00:00:00', '2024-01-01 05:30:00.25', '-100:00:01', 'é', 'a\\n\"b\",', '', x'00ff', '{\"a\": [1, 2.5]}'";
    run(
        "CREATE TABLE t (u bigint unsigned, b bit(1), f float, d double, n decimal(4,2), day date, at datetime, ts timestamp(2) NULL, span time, e enum('é'), s text, nothing text, raw blob, j json); SET sql_mode = ''; INSERT INTO t VALUES ("
            + row
            + ")");
    mirror("TABLES IN SCHEMA " + database);
    lake.await("SELECT count(*) FROM t", "1");
    run(
        "SET sql_mode = ''; INSERT INTO t VALUES ("
            + row
            + "), ("
            + row
            + "); DELETE FROM t LIMIT 1");

    String expected =
        "18446744073709551615|t|1.2345678|-1.1851917513906935e-25|-0.50|-infinity|-infinity|2024-01-01 00:00:00.25+00|-100:00:01|é|a\n\"b\",||\\x00ff|{\"a\": [1, 2.5]}";
    lake.await("SELECT * FROM t", expected, expected);
  }

  @Test
  void aMirrorFollowsAlterationsAndASuccessor() throws Exception {
    run(
        "CREATE TABLE t (id int PRIMARY KEY, ssn int, n smallint); INSERT INTO t VALUES (1, 1234, 1)");
    mirror("TABLES (" + database + ".t EXCEPT (ssn))");
    lake.await("SELECT * FROM t", "1|1");

    run("ALTER TABLE t RENAME COLUMN ssn TO tax, MODIFY n bigint, ADD c int DEFAULT 11");
    lake.await("SELECT * FROM t", "1|1|11");

    lake.stop();
    run(
        "INSERT INTO t VALUES (2, 5678, 5000000000, 0); ALTER TABLE t CHANGE tax hidden varchar(9); UPDATE t SET id = 3 WHERE id = 1");
    lake.start();
    lake.await("SELECT * FROM t ORDER BY id", "2|5000000000|0", "3|1|11");

    run("DROP TABLE t");
    lake.await("SELECT state FROM sys.mirror_tables", "dropped");
    run("CREATE TABLE t (id int PRIMARY KEY, ssn int); INSERT INTO t VALUES (4, 1)");
    lake.await("SELECT * FROM t", "4");
  }

  @Test
  void excludedAndMaskedColumnsStaySoThroughANewCopy() throws Exception {
    run(
        "CREATE TABLE t (id int PRIMARY KEY, ssn int, card int, n int); INSERT INTO t VALUES (1, 1234, 5678, 9)");
    lake.stop();
    mirror("TABLES (" + database + ".t EXCEPT (ssn))");
    lake.run(
        "CREATE MASK hide ON t (card) USING (0); CREATE USER bo; GRANT USAGE ON SCHEMA "
            + database
            + " TO bo; GRANT SELECT ON t TO bo");
    run("ALTER TABLE t RENAME COLUMN ssn TO tax");
    lake.start();
    lake.await("SELECT id, n FROM t", "1|9");
    run(
        "ALTER TABLE t ADD twice int AS (id * 2), CHANGE card tax int AFTER id, CHANGE tax card int");
    lake.await("SELECT id, n, twice FROM t", "1|9|2");
    assertThat(lake.run("bo", "SELECT * FROM " + database + ".t").rows())
        .containsExactly("1|0|9|2");

    lake.stop();
    run(
        "CREATE TABLE ghost (id int PRIMARY KEY, tax int, other int, n int, twice int); INSERT INTO ghost SELECT id, tax, card, 10, twice FROM t; RENAME TABLE t TO old, ghost TO t");
    lake.start();
    awaitStop("cannot tell which column", "RESUME");
    lake.run("ALTER MIRROR " + database + " RESYNC");
    awaitStop("cannot tell which column");
    run("ALTER TABLE t RENAME COLUMN other TO card");
    lake.run("ALTER MIRROR " + database + " RESUME");
    lake.await("SELECT n FROM t", "10");
    assertThat(lake.run("bo", "SELECT * FROM " + database + ".t").rows())
        .containsExactly("1|0|10|2");

    run(
        "CREATE TABLE ghost LIKE t; ALTER TABLE ghost DROP n; INSERT INTO ghost VALUES (2, 5678, 1234, 4); RENAME TABLE t TO older, ghost TO t");
    awaitStop("If none was renamed", "RESYNC TABLE");
    lake.run("ALTER MIRROR %s RESYNC TABLE %<s.t".formatted(database));
    lake.await("SELECT id FROM t", "2");
    assertThat(lake.run("bo", "SELECT * FROM " + database + ".t").rows()).containsExactly("2|0|4");
  }

  @Test
  void aDateThatNoCalendarHasStopsTheMirror() throws Exception {
    run("CREATE TABLE t (id int PRIMARY KEY, day date)");
    mirror("TABLES IN SCHEMA " + database);
    lake.await("SELECT state FROM sys.mirror_tables", "streaming");
    run("SET sql_mode = ''; INSERT INTO t VALUES (1, '2020-00-15')");
    awaitStop("2020-00-15");
    run("UPDATE t SET day = '2020-01-15'");
    lake.run("ALTER MIRROR " + database + " RESYNC");
    lake.await("SELECT * FROM t", "1|2020-01-15");
  }

  @Test
  void resyncMendsAPurgedLog() throws Exception {
    run("CREATE TABLE t (n int); INSERT INTO t VALUES (1)");
    mirror("TABLES IN SCHEMA " + database);
    lake.await("SELECT * FROM t", "1");
    lake.stop();
    Position stored = source("shop").start();
    run("INSERT INTO t VALUES (2); FLUSH BINARY LOGS; INSERT INTO t VALUES (3)");
    purgePast(stored);
    lake.start();

    awaitStop("purged", "ALTER MIRROR " + database + " RESYNC");
    assertThat(lake.rows("SELECT * FROM t")).containsExactly("1");
    lake.run("ALTER MIRROR " + database + " RESYNC");
    lake.await("SELECT * FROM t ORDER BY n", "1", "2", "3");
  }

  @Test
  void aCatalogNeedsUsageAndOutlastsItsMirrors() throws Exception {
    run("CREATE TABLE t (n int); INSERT INTO t VALUES (1)");
    lake.run(
        "CREATE USER ana; CREATE SCHEMA hers AUTHORIZATION ana; GRANT CREATE ON SCHEMA public TO ana");
    String create = "CREATE MIRROR %s FROM shop TABLES (%<s.t) INTO hers".formatted(database);
    assertThatThrownBy(() -> lake.run("ana", create))
        .hasMessage("permission denied for catalog shop");
    lake.run("GRANT USAGE ON CATALOG shop TO ana");
    lake.run("ana", create);
    lake.await("SELECT * FROM hers.t", "1");
    assertThatThrownBy(() -> lake.run("DROP CATALOG shop"))
        .hasMessageContaining("mirror \"" + database + "\" uses it");
    assertThat(lake.rows("SELECT mirrors FROM sys.catalogs WHERE name = 'shop'"))
        .containsExactly("{" + database + "}");
  }

  @Test
  @Tag("long")
  void aLargeTransactionBecomesVisibleWhole() throws Exception {
    run(
        "CREATE TABLE t (id int PRIMARY KEY, n bigint, body text, at datetime(6)); INSERT INTO t VALUES (1, 0, 'row', now(6))");
    for (int rows = 1; rows < 1 << 19; rows *= 2) {
      run("INSERT INTO t SELECT id + " + rows + ", n, body, at FROM t");
    }
    mirror("TABLES IN SCHEMA " + database);
    lake.await("SELECT count(*) FROM t", Integer.toString(1 << 19));
    run("UPDATE t SET n = 1");
    Patience.eventually(() -> assertThat(lake.value("SELECT sum(n) FROM t")).isNotEqualTo("0"));
    assertThat(lake.rows("SELECT sum(n), count(*) FROM t"))
        .containsExactly((1 << 19) + "|" + (1 << 19));
  }
}
