package dev.tarn.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.catalog.WatchedStore.Fault;
import dev.tarn.catalog.store.PostgresStore;
import dev.tarn.catalog.store.Store;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.testing.Postgres;
import dev.tarn.testing.Started;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A node whose database restarts, goes away, is held up by another node, or is not what it should
 * be.
 */
class PostgresFaultsTest extends CatalogFixture {
  private static final Duration SHORT = Duration.ofMillis(400);

  @Started private static Postgres postgres;

  private String url;

  @BeforeAll
  static void start() throws Exception {
    try (Connection connection = postgres.connect();
        Statement statement = connection.createStatement()) {
      // With these, a crash loses the last ten seconds of whoever does not ask for better.
      statement.execute("ALTER SYSTEM SET synchronous_commit = off");
      statement.execute("ALTER SYSTEM SET wal_writer_delay = '10s'");
      statement.execute("SELECT pg_reload_conf()");
    }
  }

  @Override
  Store emptyStore() throws SQLException {
    url = postgres.newDatabase();
    return new PostgresStore(url, Map.of(), PATIENCE);
  }

  @Test
  void whatWasAcknowledgedSurvivesACrashAndWorkBegunMeanwhileWaits() throws Exception {
    CommitRequest during = request(branch("main"), create(table("during")));
    apply("main", create(table("before")));

    postgres.crash();
    CompletableFuture<Optional<Entry>> read =
        later(() -> head("main").find(ObjectId.PUBLIC, "before"));
    CompletableFuture<CommitOutcome> written = later(() -> catalog.commit(during));
    assertThatThrownBy(catalog::ping)
        .hasFieldOrPropertyWithValue("code", ErrorCode.CONNECTION_FAILURE);
    postgres.resume();

    assertThat(read.join()).isPresent();
    assertThat(written.join()).isEqualTo(new CommitOutcome.Applied(new CommitId(3)));
  }

  @Test
  void nothingIsRememberedOfADatabaseThatWasPutBackUnderAnIdleNode() throws Exception {
    apply("main", create(table("lost")));
    assertThat(head("main").find(ObjectId.PUBLIC, "lost")).isPresent();
    try (Connection connection = DriverManager.getConnection(postgres.jdbcUrlOf(url));
        Statement statement = connection.createStatement()) {
      statement.execute(
          "SET synchronous_commit = on; DROP SCHEMA public CASCADE; CREATE SCHEMA public AUTHORIZATION tarn");
    }
    postgres.restart();

    try (Catalog other = node(store.real())) {
      Entry kept =
          new Entry(other.newObjectId(), Entry.Kind.TABLE, ObjectId.PUBLIC, "kept", "v1", false);
      other.commit(request(new BranchId(1), create(kept)));
      catalog.ping();

      assertThat(head("main").find(ObjectId.PUBLIC, "lost")).isEmpty();
      assertThat(catalog.newObjectId()).isNotEqualTo(other.newObjectId());
    }
  }

  @Test
  void aRestartInTheMiddleOfACommitOnlyDelaysIt() throws Exception {
    Hold hold = new Hold();
    CommitRequest request = request(branch("main"), List.of(hold), create(table("t")));
    CompletableFuture<CommitOutcome> outcome = later(() -> catalog.commit(request));
    hold.reached.join();

    postgres.restart();
    hold.released.complete(true);

    assertThat(outcome.join()).isEqualTo(new CommitOutcome.Applied(new CommitId(2)));
  }

  @ParameterizedTest
  @EnumSource(names = {"CUT_BEFORE_COMMIT", "CUT_AFTER_COMMIT"})
  void aConnectionThatBreaksAtTheLastStepAppliesTheWorkOnce(Fault fault) {
    Entry table = table("t");
    store.fail(fault);
    assertThat(apply("main", create(table))).isEqualTo(new CommitId(2));
    store.fail(fault);
    assertThat(catalog.refs().createBranch("etl", head("main"), "admin")).isTrue();

    assertThat(head("etl").commit()).isEqualTo(new CommitId(2));
  }

  @Test
  void aLongOutageFailsWithClass08AndEndsWithoutARestart() throws Exception {
    CommitRequest request = request(branch("main"), create(table("t")));
    try (Catalog hasty = Catalog.open(new Database(store.real(), SHORT), Clock.systemUTC())) {
      postgres.stop();
      try {
        assertThatThrownBy(() -> head(hasty, "main"))
            .hasFieldOrPropertyWithValue("code", ErrorCode.CONNECTION_FAILURE);
        assertThat(abortOf(hasty.commit(request)).code()).isEqualTo(ErrorCode.CONNECTION_FAILURE);
        assertRefused(url, "refused");
      } finally {
        postgres.resume();
      }

      assertThat(hasty.commit(request)).isInstanceOf(CommitOutcome.Applied.class);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aFrozenNodeLosesTheLockAndCommitsWhenItWakes(boolean idleTimerRuns) {
    Hold hold = new Hold();
    // The timer does not run for a session that waits for the rest of a message.
    Attachment timer =
        (sql, commit) ->
            sql.update(
                "SET LOCAL idle_in_transaction_session_timeout = "
                    + (idleTimerRuns ? SHORT.toMillis() : 0));
    CommitRequest slow = request(branch("main"), List.of(timer, hold), create(table("slow")));
    CommitRequest quick = request(branch("main"), create(table("quick")));
    CompletableFuture<CommitOutcome> frozen = later(() -> catalog.commit(slow));
    hold.reached.join();

    try (Catalog other = node(new PostgresStore(url, Map.of(), idleTimerRuns ? PATIENCE : SHORT))) {
      assertThat(other.commit(quick)).isEqualTo(new CommitOutcome.Applied(new CommitId(2)));
    } finally {
      hold.released.complete(true);
    }
    assertThat(frozen.join()).isEqualTo(new CommitOutcome.Applied(new CommitId(3)));
  }

  @Test
  void aDatabaseThatCannotServeIsNamedWithTheCauseAndWithoutThePassword() throws SQLException {
    assertRefused(url + "x", "does not exist");
    assertRefused(url.replace("s3cret", "s3cret-wrong"), "password authentication failed");
    assertRefused(url + "?sslmode=require", "SSL");
    assertRefused(url + "?options=-csearch_path%3Dabsent", "search_path");
    assertRefused(postgres.newDatabase("ENCODING LATIN1 LOCALE 'C'"), "LATIN1");
  }

  @Test
  void thePasswordCanComeFromTheEnvironmentAndASchemaHoldsALakeOfItsOwn() {
    database.reader().update("CREATE SCHEMA second");
    String bare = url.replaceFirst(":s3cret.*@", "@") + "?options=-csearch_path%3Dsecond";

    try (Catalog second =
        node(new PostgresStore(bare, Map.of("PGPASSWORD", Postgres.PASSWORD), PATIENCE))) {
      assertThat(second.lakeId()).isNotEqualTo(catalog.lakeId());
    }
  }

  private static void assertRefused(String url, String cause) {
    assertThatThrownBy(() -> Database.postgres(url))
        .isInstanceOf(TarnException.class)
        .hasMessageContainingAll("postgresql://127.0.0.1:" + postgres.port() + "/lake", cause)
        .hasMessageNotContaining("s3cret");
  }
}
