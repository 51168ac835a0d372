package dev.tarn.pipeline.mirror.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.tarn.common.TarnException;
import dev.tarn.pipeline.mirror.source.Position;
import dev.tarn.pipeline.run.Halt;
import dev.tarn.testing.Patience;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A source that is unfit, goes away or loses its log. */
abstract class SourceContract extends ChangesContract {
  /** Requires a refusal, and runs the statements of its hint. */
  private void mend(Runnable check, String cause) throws SQLException {
    TarnException refusal = catchThrowableOfType(TarnException.class, check::run);
    assertThat(refusal).hasMessageContaining(cause);
    assertThat(refusal.code().sqlState()).isEqualTo("55000");
    String hint = refusal.hint().orElseThrow();
    run(hint.substring(hint.indexOf("run: ") + "run: ".length(), hint.lastIndexOf(';')));
  }

  private void checkTable(String catalog, String name) {
    MysqlSource source = source(catalog);
    source.requireFit(
        source.tables(database, List.of()).stream()
            .filter(table -> table.name().equals(name))
            .findAny()
            .orElseThrow(),
        false);
  }

  @Test
  void eachRefusalGivesTheStatementThatMendsIt() throws Exception {
    run(
        "SET GLOBAL binlog_format = 'MIXED', GLOBAL binlog_row_image = 'MINIMAL', GLOBAL binlog_row_metadata = 'MINIMAL'");
    mend(
        source("shop")::requireFit,
        "binlog_format is MIXED and binlog_row_image is MINIMAL and binlog_row_metadata is MINIMAL");
    source("shop").requireFit();

    server.newUser("weak", "REPLICATION CLIENT");
    run("CREATE TABLE t (n int PRIMARY KEY, m int) ENGINE = MyISAM; GRANT SELECT (n) ON t TO weak");
    createCatalog("weak", "weak", "");
    mend(source("weak")::requireFit, "may not read the binary log");
    source("weak").requireFit();
    mend(() -> checkTable("weak", "t"), "may not read all");
    mend(() -> checkTable("weak", "t"), "MyISAM");
    if (!server.isMariaDb()) {
      mend(() -> checkTable("weak", "t"), "lock");
    }
    checkTable("weak", "t");
    assertThat(replica("weak").shape("t").orElseThrow().key()).containsExactly("1");
    assertThatThrownBy(() -> source("shop").tables("nowhere", List.of()))
        .hasMessageContaining("\"nowhere\" does not exist");
  }

  @Test
  void aCascadeIsFollowedOrRefused() throws Exception {
    run(
        "CREATE TABLE parent (n int PRIMARY KEY); CREATE TABLE child (n int, FOREIGN KEY (n) REFERENCES parent (n) ON DELETE CASCADE); INSERT INTO parent VALUES (1); INSERT INTO child VALUES (1)");
    if (server.isMariaDb()) {
      mend(() -> checkTable("shop", "child"), "foreign key");
    }
    Replica replica = replica();
    run("DELETE FROM parent");
    replica.catchUp();
    assertThat(replica.rows("child")).hasSize(server.isMariaDb() ? 1 : 0);
  }

  @Test
  void aSourceThatCrashesIsFollowedAgain() throws Exception {
    run("CREATE TABLE t (n int)");
    Replica replica = replica();
    run("INSERT INTO t VALUES (1)");
    replica.catchUp();
    server.crash();
    try {
      Patience.eventually(
          () ->
              assertThatThrownBy(replica::poll)
                  .isInstanceOfSatisfying(
                      TarnException.class,
                      failure -> assertThat(failure.code().sqlState()).startsWith("08")));
      replica.disconnect();
      assertThatThrownBy(replica::poll)
          .isInstanceOfSatisfying(
              TarnException.class,
              failure -> assertThat(failure.code().sqlState()).startsWith("08"));
    } finally {
      server.resume();
    }
    run("INSERT INTO t VALUES (2)");
    replica.catchUp();
    assertThat(replica.rows("t")).containsExactly("1", "2");
    assertThat(replica.recopies()).isEmpty();
  }

  @Test
  void aPurgedLogHaltsOnlyAMirrorThatNeedsIt() throws Exception {
    run("CREATE TABLE t (n int)");
    Replica behind = replica();
    Replica current = replica();
    Position start = source("shop").start();
    run("INSERT INTO t VALUES (1); FLUSH BINARY LOGS; CREATE TABLE other (n int)");
    assertThat(source("shop").retainedBytes(start).orElseThrow()).isPositive();
    current.catchUp();
    current.disconnect();
    purgePast(start);

    assertHalts(behind, "purged");
    run("INSERT INTO t VALUES (2)");
    current.catchUp();
  }

  @Test
  void aLogThatWasResetIsNotTakenForItsNamesake() throws Exception {
    String reset = server.isMariaDb() ? "RESET MASTER" : "RESET BINARY LOGS AND GTIDS";
    run("CREATE TABLE t (n int)");
    Patience.eventually(() -> assertThatCode(() -> run(reset)).doesNotThrowAnyException());
    Replica replica = replica();
    Place before = Place.of(source("shop").start());
    // A stamp is exact to the second.
    Patience.eventually(
        () -> {
          assertThatCode(() -> run(reset + "; INSERT INTO t VALUES (1), (2)"))
              .doesNotThrowAnyException();
          assertThat(Place.of(source("shop").start()).stamp()).isNotEqualTo(before.stamp());
        });
    assertHalts(replica, "is not the one that was read before");
  }

  /** A server keeps a file for as long as a reader that has left still seems to be there. */
  void purgePast(Position start) throws Exception {
    String file = Place.of(source("shop").start()).file();

    Patience.eventually(
        () -> {
          run("PURGE BINARY LOGS TO '" + file + "'");
          assertThatThrownBy(() -> source("shop").follow(start, List.of()).close())
              .isInstanceOf(Halt.class);
        });
  }

  static void assertHalts(Replica replica, String cause) {
    assertThatThrownBy(replica::catchUp)
        .isInstanceOfSatisfying(
            Halt.class,
            halt -> {
              assertThat(halt.reason()).hasMessageContaining(cause);
              assertThat(halt.reason().hint().orElseThrow()).contains("ALTER MIRROR m RESYNC");
            });
  }
}
