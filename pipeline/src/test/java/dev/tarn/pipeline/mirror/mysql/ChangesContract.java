package dev.tarn.pipeline.mirror.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tarn.pipeline.mirror.source.Snapshot;
import dev.tarn.pipeline.mirror.source.SourceColumn;
import dev.tarn.pipeline.mirror.source.SourceTable;
import dev.tarn.pipeline.run.Halt;
import dev.tarn.testing.Patience;
import java.io.ByteArrayOutputStream;
import java.sql.Connection;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the log tells is followed, and what it does not tell is copied again. */
abstract class ChangesContract extends ValuesContract {
  private static final String TABLE =
      "CREATE TABLE t (id int AUTO_INCREMENT PRIMARY KEY, a varchar(10), b decimal(6,2), e enum('x','y')); INSERT INTO t VALUES (1, 'one', 1.25, 'x'), (2, NULL, NULL, 'y');";

  @Test
  void rowsChangeByWholeTransactions() throws Exception {
    run(
        TABLE
            + "CREATE TABLE bag (n int); INSERT INTO bag VALUES (1), (1), (2); CREATE TABLE `pär ``t` (a int, b text, PRIMARY KEY (b(5), a))");
    Replica replica = replica();
    run(
        "BEGIN; UPDATE t SET id = 7 WHERE id = 1; DELETE FROM bag WHERE n = 1 LIMIT 1; SAVEPOINT s; DELETE FROM t; ROLLBACK TO s; INSERT INTO `pär ``t` VALUES (1, 'b'); COMMIT;"
            + "BEGIN; DELETE FROM bag; ROLLBACK; FLUSH BINARY LOGS; REPLACE INTO t (id, a) VALUES (2, 'two'); CREATE TABLE other AS SELECT * FROM t");
    replica.catchUp();
    assertThat(replica.rows("t")).containsExactly("2|two|NULL|NULL", "7|one|1.25|x");
    assertThat(replica.rows("bag")).containsExactly("1", "2");
    assertThat(replica.shape("pär `t").orElseThrow().key()).containsExactly("2", "1");

    replica.disconnect();
    run(
        "/* tidy */ TRUNCATE bag; TRUNCATE TABLE "
            + database
            + ".t; INSERT INTO bag VALUES (3); TRUNCATE `pär ``t`");
    replica.catchUp();
    assertThat(replica.rows("bag")).containsExactly("3");
    assertThat(replica.recopies()).isEmpty();
  }

  @Test
  void usualAlterationsNeedNoCopyEvenWhenTheFeedIsFarBehind() throws Exception {
    run(TABLE);
    Replica replica = replica();
    for (String clauses :
        List.of(
            "ADD COLUMN c int NOT NULL DEFAULT -11 AFTER id, ADD d varchar(5) DEFAULT 'it''s' COMMENT 'a, b', ADD f decimal(5,2) NOT NULL, ADD g date",
            "ALTER c SET DEFAULT 22",
            "RENAME COLUMN a TO z, ADD INDEX i (b, c), COMMENT = 'x'",
            "MODIFY id bigint unsigned NOT NULL AUTO_INCREMENT, CHANGE b `B 2` decimal(12,2), MODIFY e enum('x','y','z')",
            "CHANGE z d text, CHANGE d z varchar(50) FIRST",
            "DROP INDEX i, DROP COLUMN g, ADD g boolean DEFAULT true",
            "ADD j json, ADD p point, ADD y year, ADD bits bit(9), ADD f2 float(30)",
            "ENGINE = InnoDB")) {
      run("ALTER TABLE t " + clauses + "; INSERT INTO t (f) VALUES (1)");
    }
    run("SET sql_mode = 'ANSI_QUOTES'; ALTER TABLE \"t\" /*!50000 DROP \"f\" */");
    replica.catchUp();
    assertThat(replica.recopies()).isEmpty();
    assertThat(replica.rows("t")).contains("it's|1|-11|one|1.25|x|1|NULL|NULL|NULL|NULL|NULL");
    assertThat(replica.shape("t").orElseThrow().column("2").orElseThrow().name()).isEqualTo("d");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ALTER TABLE t CHANGE b renamed decimal(6,1)",
        "SET sql_mode = ''; ALTER TABLE t MODIFY a varchar(20) NOT NULL",
        "ALTER TABLE t ADD at datetime DEFAULT now()",
        "ALTER TABLE t ADD twice int AS (b * 2)",
        "ALTER TABLE t MODIFY id int, DROP PRIMARY KEY",
        "CREATE TABLE ghost LIKE t; INSERT INTO ghost (id) VALUES (9); RENAME TABLE t TO old, ghost TO t",
        "DROP TABLE t; CREATE TABLE t (id int PRIMARY KEY, a text, b int, e text)",
        "SET binlog_row_image = MINIMAL; UPDATE t SET a = 'less'",
        "SET binlog_format = STATEMENT; UPDATE t SET a = 'said'",
        "SET sql_log_bin = 0; ALTER TABLE t ADD unseen int DEFAULT 3"
      })
  void whatTheLogDoesNotTellIsCopiedAgain(String sql) throws Exception {
    run(TABLE);
    Replica replica = replica();
    run(sql);
    run("INSERT INTO t (id, a) VALUES (100, '')");
    replica.catchUp();
    assertThat(replica.recopies()).hasSize(1);
    assertThat(replica.shape("t").orElseThrow().column("3").orElseThrow().name())
        .isIn("b", "renamed");
  }

  /** Each column holds its own id, so the values tell which it is, whatever its name. */
  @Test
  void everyColumnKeepsItsIdThroughRandomAlterationsAndCopies() throws Exception {
    run(
        "CREATE TABLE t (a int DEFAULT 1, b int DEFAULT 2, c int DEFAULT 3, d int DEFAULT 4); INSERT INTO t VALUES ()");
    Replica replica = replica();
    Random random = new Random(7);
    List<String> names = new ArrayList<>(List.of("a", "b", "c", "d", "period", "first"));
    int lastId = 4;
    for (int round = 0; round < 8; round++) {
      StringBuilder sql =
          new StringBuilder(
              round % 2 == 0
                  ? ""
                  : "ALTER TABLE t ORDER BY `" + names.get(0) + "`; FLUSH BINARY LOGS;");
      for (int step = 0; step < 3; step++) {
        // The first four names are in use.
        List<String> old = List.copyOf(names);
        Collections.shuffle(names, random);
        List<String> places = List.of("", " FIRST", " AFTER `" + names.get(0) + "`");
        sql.append(
            "ALTER TABLE t DROP `%s`, RENAME COLUMN `%s` TO `%s`, CHANGE `%s` `%s` int%s, CHANGE COLUMN `%s` `%s` bigint, ADD `%s` int DEFAULT %d%s;"
                .formatted(
                    old.get(3),
                    old.get(1),
                    names.get(0),
                    old.get(0),
                    names.get(3),
                    places.get(random.nextInt(3)),
                    old.get(2),
                    names.get(1),
                    names.get(2),
                    ++lastId,
                    places.get(random.nextInt(3))));
      }
      run(sql.toString());
      replica.catchUp();

      assertThat(replica.recopies()).hasSize(round % 2);
      assertThat(replica.rows("t"))
          .containsExactly(
              String.join(
                  "|",
                  replica.shape("t").orElseThrow().columns().stream()
                      .map(SourceColumn::id)
                      .toList()));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SET sql_log_bin = 0; ALTER TABLE t CHANGE a b int, CHANGE b a int",
        "SET sql_log_bin = 0; ALTER TABLE t DROP a, CHANGE b a int",
        "SET sql_log_bin = 0; ALTER TABLE t CHANGE b c int, ADD b int",
        "CREATE TABLE ghost (a int, c int); RENAME TABLE t TO old, ghost TO t",
        "RENAME TABLE t TO away; ALTER TABLE away CHANGE a b int, CHANGE b a int; RENAME TABLE away TO t"
      })
  void columnsThatTheLogDoesNotAccountForHalt(String sql) throws Exception {
    run("CREATE TABLE t (a int, b int)");
    Replica replica = replica();
    run(sql);
    run("INSERT INTO t VALUES ()");

    assertThatThrownBy(replica::catchUp)
        .isInstanceOf(Halt.class)
        .hasMessageContaining("cannot tell which column");
    assertThat(replica.rows("t")).isEmpty();
  }

  @Test
  void aSwapAfterTheSnapshotFailsTheCopy() throws Exception {
    run("CREATE TABLE t (a int, b int); INSERT INTO t VALUES (1, 2)");
    MysqlSource source = source("shop");
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (Snapshot snapshot = source.snapshot(source.tables(database, List.of()))) {
      run("ALTER TABLE t CHANGE a b int, CHANGE b a int FIRST");
      SourceTable table = snapshot.tables().get(0);

      assertThatThrownBy(() -> snapshot.copy(table, table.columns().subList(0, 1), out))
          .hasMessageContaining("was altered before it could be copied");
    }
    assertThat(out.size()).isZero();
  }

  @Test
  void partitionsThatComeAndGoAreCopiedAgain() throws Exception {
    run(
        "CREATE TABLE p (n int) PARTITION BY RANGE (n) (PARTITION a VALUES LESS THAN (10), PARTITION b VALUES LESS THAN (20)); CREATE TABLE q (n int); INSERT INTO q VALUES (12)");
    Replica replica = replica();
    run("INSERT INTO p VALUES (1), (11)");
    replica.catchUp();
    assertThat(replica.recopies()).isEmpty();
    run("ALTER TABLE p EXCHANGE PARTITION b WITH TABLE q; ALTER TABLE p DROP PARTITION a");
    replica.catchUp();
    assertThat(replica.rows("p")).containsExactly("12");
    assertThat(replica.rows("q")).containsExactly("11");
  }

  @Test
  void aTableEndsWithItsName() throws Exception {
    run("CREATE TABLE a (n int); CREATE TABLE b (n int); CREATE TABLE c (n int)");
    Replica replica = replica();
    run(
        "CREATE TEMPORARY TABLE c (n int); DROP TABLE c; DROP TABLE IF EXISTS nothing, a; ALTER TABLE b RENAME TO other");
    replica.catchUp();
    assertThat(Stream.of("a", "b", "c").filter(name -> replica.shape(name).isPresent()))
        .containsExactly("c");
    run("DROP DATABASE " + database);
    replica.catchUp();
    assertThat(replica.shape("c")).isEmpty();
  }

  @Test
  void aPreparedTransactionCountsOnlyOnceItIsCommitted() throws Exception {
    run("CREATE TABLE t (n int)");
    Replica replica = replica();
    for (int n = 1; n <= 3; n++) {
      run(
          "XA START 'x%d', 'b'; INSERT INTO t VALUES (%<d); XA END 'x%<d', 'b'; XA PREPARE 'x%<d', 'b'"
              .formatted(n));
    }
    run("XA START 'y'; INSERT INTO t VALUES (4); XA END 'y'; XA COMMIT 'y' ONE PHASE");
    replica.catchUp();
    assertThat(replica.rows("t")).containsExactly("4");
    Patience.eventually(
        () -> assertThatCode(() -> run("XA COMMIT 'x1', 'b'")).doesNotThrowAnyException());
    run("XA ROLLBACK 'x2', 'b'");
    replica.catchUp();
    assertThat(replica.rows("t")).containsExactly("1", "4");
    assertThat(replica.recopies()).isEmpty();

    replica.disconnect();
    run("XA COMMIT 'x3', 'b'");
    replica.catchUp();
    assertThat(replica.rows("t")).containsExactly("1", "3", "4");
  }

  @Test
  void rowsThatWereLoggedAndRolledBackDoNotStay() throws Exception {
    assumeTrue(server.isMariaDb(), "MySQL refuses such a transaction");
    run("CREATE TABLE t (n int)");
    Replica replica = replica();
    run(
        "CREATE TABLE loose (n int) ENGINE = MyISAM; BEGIN; INSERT INTO t VALUES (1); SAVEPOINT s; INSERT INTO t VALUES (2); INSERT INTO loose VALUES (1); ROLLBACK TO s; COMMIT");
    replica.catchUp();
    assertThat(replica.rows("t")).containsExactly("1");
  }

  @Test
  void aCopyAmidWritesIsConsistentAndLeavesNoGap() throws Exception {
    run(
        "CREATE TABLE a (n int PRIMARY KEY); CREATE TABLE b (n int PRIMARY KEY); CREATE TABLE c (n int PRIMARY KEY)");
    AtomicBoolean done = new AtomicBoolean();
    AtomicInteger written = new AtomicInteger();
    FutureTask<Boolean> writer =
        new FutureTask<>(
            () -> {
              try (Connection connection = server.connect();
                  Statement statement = connection.createStatement()) {
                statement.execute("USE " + database);
                while (!done.get()) {
                  statement.execute(
                      "BEGIN; INSERT INTO a VALUES (%d); INSERT INTO b VALUES (%<d); INSERT INTO c VALUES (%<d); COMMIT"
                          .formatted(written.incrementAndGet()));
                }
              }
              return true;
            });
    new Thread(writer).start();
    List<Replica> replicas = new ArrayList<>();
    try {
      Patience.eventually(() -> assertThat(written.get()).isGreaterThan(10));
      for (int i = 0; i < 3; i++) {
        Replica replica = replica();
        assertThat(replica.rows("a")).isEqualTo(replica.rows("b")).isEqualTo(replica.rows("c"));
        replicas.add(replica);
      }
    } finally {
      done.set(true);
      writer.get();
    }
    for (Replica replica : replicas) {
      replica.catchUp();
      assertThat(replica.rows("c")).hasSize(written.get());
    }
  }
}
