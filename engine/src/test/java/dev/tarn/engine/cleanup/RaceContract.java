package dev.tarn.engine.cleanup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.Lake;
import dev.tarn.engine.Notice;
import dev.tarn.engine.Result;
import dev.tarn.engine.Statement;
import dev.tarn.engine.TestSession;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Clean-up beside readers, writers and new refs, on the same node and on others. */
abstract class RaceContract extends CleanupContract {
  /** No later version serves the first one's snapshot, which would keep its files too. */
  private String threeVersions() {
    String create = "CREATE OR REPLACE TABLE t WITH (snapshots_kept = 1) AS SELECT %d AS n";
    run(create.formatted(1));
    String first = commit();
    run(create.formatted(2), create.formatted(3));
    return first;
  }

  private void vacuumWhile(Runnable action) {
    meddler.duringSurvey(action);
    run(EXPIRE_ALL);
    assertThat(meddler.hasActed()).isTrue();
  }

  @Test
  void aTagMadeDuringTheSurveyKeepsItsFiles() {
    String first = threeVersions();
    TestSession other = session(lake);
    vacuumWhile(
        () -> {
          other.run("CREATE TAG late FROM " + first);
          renew(lake);
        });
    assertThat(sql.rows("SELECT n FROM t AT (VERSION => 'late')")).containsExactly("1");
    assertThat(stored()).isEqualTo(needed("t", "main", "late"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT last_branch",
        "SELECT commit_id FROM refs",
        "SELECT * FROM pins",
        "SELECT b.id",
        "SELECT * FROM horizons"
      })
  void aBranchMadeWhileTheRootsAreReadKeepsItsFork(String nextRead) {
    String first = threeVersions();
    TestSession other = session(lake);
    meddler.beforeStatement(
        "SELECT latest_run",
        () ->
            meddler.beforeStatement(
                nextRead,
                () -> {
                  other.run("CREATE BRANCH late FROM " + first);
                  renew(lake);
                }));
    run(EXPIRE_ALL);
    assertThat(meddler.hasActed()).isTrue();
    assertThat(stored()).isEqualTo(needed("t", "main", "late"));
  }

  @Test
  void aReaderWhoReachesBackDuringTheSurveyKeepsItsFiles() {
    String first = threeVersions();
    TestSession other = session(node(new Meddler()));
    vacuumWhile(() -> other.run("BEGIN; RESTORE TABLE t TO VERSION " + first));
    assertExpired("SELECT n FROM t AT (VERSION => " + first + ")");
    other.run("COMMIT");
    assertThat(sql.rows("SELECT n FROM t")).containsExactly("1");
    assertSound();
  }

  @Test
  void aRestoreThatLandsDuringTheSurveyKeepsItsFilesAndItsTail() {
    run(
        "CREATE TABLE t WITH (tail_rows = 5) AS SELECT i AS n FROM generate_series(1, 10) g(i)",
        "INSERT INTO t VALUES (100)");
    String first = commit();
    run("CREATE OR REPLACE TABLE t AS SELECT 2 AS n");
    TestSession other = session(lake);
    vacuumWhile(
        () -> {
          other.run("RESTORE TABLE t TO VERSION " + first);
          renew(lake);
        });
    reopen();
    assertThat(sql.value("SELECT sum(n) FROM t")).isEqualTo("155");
    assertSound();
  }

  @Test
  void anUndropThatLandsDuringTheSurveyKeepsItsFiles() {
    run("CREATE TABLE t AS SELECT 1 AS n", "DROP TABLE t");
    TestSession other = session(lake);
    vacuumWhile(
        () -> {
          other.run("UNDROP TABLE t");
          renew(lake);
        });
    assertThat(stored()).isEqualTo(needed("t", "main"));
    assertSound();
  }

  @Test
  void aRunThatAnotherOvertakesStartsAgain() {
    threeVersions();
    Lake second = node(new Meddler());
    TestSession other = session(second);
    vacuumWhile(() -> other.run(EXPIRE_ALL));
    assertThat(stored()).isEqualTo(needed("t", "main"));
    assertSound();
  }

  @Test
  void aNodeWhoseClockIsDaysAheadCannotTakeTheFilesOfACommit() {
    run("CREATE TABLE t (n int)");
    TestSession writer = session(node(new Meddler()));
    meddler.advance(Duration.ofDays(10));
    writer.run("BEGIN; INSERT INTO t VALUES (1)");
    meddler.duringSurvey(() -> writer.run("COMMIT"));
    run("VACUUM");
    assertThat(meddler.hasActed()).isTrue();

    writer.run("BEGIN; INSERT INTO t VALUES (2)");
    run("VACUUM", "VACUUM");
    assertFails(writer, "COMMIT", "55000", "clean-up has taken");
    assertThat(sql.rows("SELECT n FROM t")).containsExactly("1");
    assertSound();
  }

  @Test
  void aTransactionCannotCommitFilesOlderThanTheGracePeriod() {
    run("CREATE TABLE t (n int)", "BEGIN", "INSERT INTO t VALUES (1)");
    meddler.advance(Duration.ofDays(4));
    assertFails(sql, "COMMIT", "55000", "expired", "72 hours");
    run("BEGIN", "INSERT INTO t VALUES (1)");
    meddler.advance(Duration.ofDays(4));
    assertFails(sql, "SELECT * FROM t", "55000", "expired");
    run("ROLLBACK", "BEGIN", "SELECT * FROM t");
    meddler.advance(Duration.ofDays(4));
    run("INSERT INTO t VALUES (2)", "COMMIT");
    assertThat(sql.rows("SELECT n FROM t")).containsExactly("2");
  }

  @Test
  void aResultKeepsItsFilesUntilItIsClosed() {
    run("CREATE TABLE t AS SELECT 1 AS n");
    Set<String> files = stored();
    TestSession reader = session(lake);
    Result open =
        reader.session().executeLast(Statement.split("SELECT n FROM t").get(0), List.of());
    reader.session().sync();
    run("DROP TABLE t", EXPIRE_ALL);
    assertThat(stored()).isEqualTo(files);
    assertThat(sql.notices()).last().extracting(Notice::message).asString().contains("readers");
    assertThat(reader.read(open).rows()).containsExactly("1");
    run(EXPIRE_ALL);
    assertThat(stored()).isEmpty();
  }

  @Test
  void aReaderOnAnotherNodeKeepsARefThatIsDropped() {
    run(
        "CREATE BRANCH side",
        "USE BRANCH side",
        "CREATE TABLE t AS SELECT 1 AS n",
        "CREATE TAG kept",
        "UPDATE t SET n = 2",
        "USE BRANCH main");
    Lake second = node(new Meddler());
    TestSession onBranch = session(second);
    TestSession onTag = session(second);
    onBranch.run("USE BRANCH side");
    onTag.run("USE TAG kept");
    Stream.of(onBranch, onTag).forEach(reader -> reader.run("BEGIN; SELECT current_commit()"));
    run("DROP BRANCH side", "DROP TAG kept");
    renew(second);
    run(EXPIRE_ALL);
    assertThat(onBranch.rows("SELECT n FROM t")).containsExactly("2");
    assertThat(onTag.rows("SELECT n FROM t")).containsExactly("1");

    Stream.of(onBranch, onTag).forEach(reader -> reader.run("COMMIT"));
    renew(second);
    run(EXPIRE_ALL);
    assertThat(stored()).isEmpty();
  }

  @Test
  void aTransactionRebasesOverWhatHasExpiredMeanwhile() {
    run("CREATE TABLE t (n int) WITH (tail_rows = 100)", "INSERT INTO t VALUES (1), (2), (3)");
    TestSession winner = session(lake);
    TestSession loser = session(lake);
    winner.run("BEGIN; DELETE FROM t WHERE n = 1");
    loser.run("BEGIN; DELETE FROM t WHERE n = 2");
    run("FLUSH t");
    run("DELETE FROM t WHERE n = 2");
    run("FLUSH t");
    run("OPTIMIZE t");
    run(EXPIRE_ALL);
    winner.run("COMMIT");
    assertFails(loser, "COMMIT", "40001", "same rows");
    assertThat(sql.rows("SELECT n FROM t")).containsExactly("3");
  }

  @Test
  void aNodeWhoseLeaseHasLapsedFindsOutRatherThanReadWrong() {
    run(
        "CREATE TABLE t (n int) WITH (tail_rows = 100)",
        "INSERT INTO t VALUES (1)",
        "CREATE TAG kept",
        "INSERT INTO t VALUES (2)");
    Lake silent = node(new Meddler());
    TestSession reader = session(silent);
    reader.run("BEGIN; SELECT current_commit()");
    run("INSERT INTO t VALUES (3)");
    lapseOthers();
    // The entry that it would find now is the tag's.
    assertFails(reader, "SELECT n FROM t", "22023", "expired", "lease");
    reader.run("ROLLBACK");
    assertThat(reader.rows("SELECT n FROM t")).hasSize(3);
  }

  @Test
  void aNodeWhoseLeaseHasLapsedCannotRestoreWhatIsGone() {
    String first = threeVersions();
    TestSession writer = session(node(new Meddler()));
    writer.run("BEGIN; RESTORE TABLE t TO VERSION " + first);
    lapseOthers();
    assertFails(writer, "COMMIT", "22023", "lease");
    assertThat(writer.rows("SELECT n FROM t")).containsExactly("3");
    assertSound();
  }

  private void lapseOthers() {
    for (int i = 0; i < 2; i++) {
      meddler.advance(Duration.ofMinutes(10));
      run(EXPIRE_ALL);
    }
  }

  @Test
  void aNodeThatKeepsRenewingKeepsItsLeaseWhateverTheClocksSay() {
    threeVersions();
    Lake behind = node(new Meddler());
    TestSession reader = session(behind);
    reader.run("BEGIN; SELECT current_commit()");
    run("DROP TABLE t");
    for (int days : List.of(400, -800, 400, 1)) {
      meddler.advance(Duration.ofDays(days));
      run(EXPIRE_ALL, EXPIRE_ALL);
      renew(behind);
    }
    assertThat(reader.rows("SELECT n FROM t")).containsExactly("3");
  }

  @Test
  void aSilentNodeWhoseClockWasAheadLapsesToo() {
    threeVersions();
    Meddler ahead = new Meddler();
    ahead.advance(Duration.ofDays(400));
    node(ahead);
    run("DROP TABLE t");
    lapseOthers();
    assertThat(stored()).isEmpty();
  }

  @Test
  void aReaderGoesOnWhileItsLeaseCannotBeWritten() {
    threeVersions();
    meddler.advance(Duration.ofHours(1));
    meddler.before(
        "begin",
        1,
        () -> {
          throw new TarnException(ErrorCode.DISK_FULL, "the disk is full");
        });
    assertThat(sql.rows("SELECT n FROM t")).containsExactly("3");
    assertThat(meddler.hasActed()).isTrue();
  }

  @Test
  void anOrdinaryStatementWritesNoLease() {
    run("CREATE TABLE t (n int) WITH (tail_rows = 100)", "CREATE TAG kept");
    int before = meddler.transactions();
    run(
        "SELECT * FROM t",
        "BEGIN",
        "SELECT * FROM t AT (VERSION => 'kept')",
        "COMMIT",
        "INSERT INTO t VALUES (1)");
    assertThat(meddler.transactions()).isEqualTo(before + 1);
  }

  @Test
  void writersAndReadersGetRightAnswersBesideConstantExpiry() {
    run(
        "CREATE TABLE t WITH (tail_rows = 2) AS SELECT i AS id, 100 AS n FROM generate_series(1, 4) g(i)");
    Lake second = node(new Meddler());
    List<CompletableFuture<Void>> users = new ArrayList<>();
    for (int id : List.of(1, 3)) {
      TestSession user = session(id == 1 ? lake : second);
      users.add(
          CompletableFuture.runAsync(
              () -> {
                for (int i = 0; i < 12; i++) {
                  user.run("BEGIN; UPDATE t SET n = n - 1 WHERE id = " + id);
                  renew(second);
                  user.run("UPDATE t SET n = n + 1 WHERE id = " + (id + 1));
                  assertThat(user.value("SELECT sum(n) FROM t")).isEqualTo("400");
                  user.run("COMMIT");
                }
              },
              task -> new Thread(task).start()));
    }
    while (!users.stream().allMatch(CompletableFuture::isDone)) {
      run("FLUSH t");
      run(EXPIRE_ALL);
    }
    users.forEach(CompletableFuture::join);
    assertThat(sql.rows("SELECT n FROM t ORDER BY id")).containsExactly("88", "112", "88", "112");
    assertSound();
  }
}
