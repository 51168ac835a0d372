package dev.tarn.catalog.audit;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.Database;
import dev.tarn.catalog.Sql;
import dev.tarn.catalog.access.Role;
import dev.tarn.catalog.access.RoleId;
import dev.tarn.catalog.access.RuleEdits;
import dev.tarn.catalog.access.Rules;
import dev.tarn.catalog.retention.Timing;
import dev.tarn.catalog.store.SqliteStore;
import dev.tarn.catalog.store.Store;
import dev.tarn.common.TarnException;
import dev.tarn.testing.Postgres;
import dev.tarn.testing.Started;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class AuditLogTest {
  @Started private static Postgres postgres;
  @TempDir Path folder;

  @Nested
  class OnSqlite extends Contract {
    @Override
    Store emptyStore() {
      return new SqliteStore(folder.resolve("metadata.db"));
    }
  }

  @Nested
  class OnPostgres extends Contract {
    @Override
    Store emptyStore() throws SQLException {
      return Database.postgresAt(postgres.newDatabase(""));
    }
  }

  abstract static class Contract {
    private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");
    private static final Search ALL =
        new Search(Long.MIN_VALUE, Long.MAX_VALUE, Optional.empty(), Optional.empty());

    private final List<Catalog> nodes = new ArrayList<>();
    private Store store;
    private Database database;
    private Catalog catalog;
    private AuditLog log;

    abstract Store emptyStore() throws Exception;

    @BeforeEach
    void open() throws Exception {
      store = emptyStore();
      database = Database.open(store, Clock.systemUTC());
      catalog = node(0);
      log = catalog.audit();
    }

    @AfterEach
    void close() {
      nodes.forEach(Catalog::close);
      database.close();
    }

    /** A node without threads, whose clock stands so many days after the start. */
    private Catalog node(int days) {
      return node(days, Timing.DEFAULT.withoutHeartbeat());
    }

    private Catalog node(int days, Timing timing) {
      Clock clock = Clock.fixed(START.plus(Duration.ofDays(days)), ZoneOffset.UTC);
      nodes.add(Catalog.open(Database.open(store, clock), clock, timing));
      return nodes.get(nodes.size() - 1);
    }

    private static Actor actor(long role, String name) {
      return new Actor(
          Optional.of(new RoleId(role)),
          Optional.of(name),
          Optional.of(name),
          "WIRE",
          Optional.empty(),
          Optional.of(role));
    }

    private static AuditEvent event(AuditLog to, Actor actor, String text) {
      Act act = to.act(actor, Optional.of("main"), Optional.of(text));
      return AuditEvent.of(act, AuditEvent.Kind.READ, true, Optional.empty());
    }

    private static void add(Catalog node, String text) {
      node.audit().add(event(node.audit(), actor(1, "ana"), text));
    }

    private static List<AuditEvent> events(Catalog node, Search search) {
      List<AuditEvent> events = new ArrayList<>();
      node.audit().forEachEvent(search, events::add);
      return events;
    }

    private static List<String> texts(Catalog node, Search search) {
      return events(node, search).stream().map(event -> event.act().text().orElse("")).toList();
    }

    private long stored(String table) {
      return database.reader().number("SELECT count(*) FROM " + table);
    }

    private static void retain(Catalog node, int days) {
      Rules rules = node.access().current();
      node.access()
          .apply(Log.AUDIT.retaining(rules, Duration.ofDays(days), node.clock().instant()).edits());
    }

    @Test
    void recordsComeBackWholeAndInOrderOverSeveralPages() {
      List<AuditEvent> written = new ArrayList<>();
      for (int i = 0; i < 2500; i++) {
        written.add(
            new AuditEvent(
                log.act(actor(1 + i % 2, "user" + i % 3), Optional.empty(), Optional.of("'" + i)),
                AuditEvent.Kind.WRITE,
                i % 5 > 0,
                Optional.of((long) i),
                List.of(
                    new AuditEvent.Touched("+1:\"é😀", true), new AuditEvent.Touched("", false)),
                Optional.of("detail"),
                Optional.of(Outcome.COMMITTED),
                Optional.of(new CommitId(i))));
      }
      written.forEach(log::add);

      assertThat(events(catalog, ALL)).isEqualTo(written);
      assertThat(
              events(
                  catalog,
                  new Search(0, Long.MAX_VALUE, Optional.of(new RoleId(1)), Optional.empty())))
          .hasSize(1250);
      assertThat(
              events(
                  catalog,
                  new Search(0, Long.MAX_VALUE, Optional.of(new RoleId(1)), Optional.of("user0"))))
          .hasSize(417);
      assertThat(
              events(
                  catalog,
                  new Search(
                      Sql.micros(START) + 1, Long.MAX_VALUE, Optional.empty(), Optional.empty())))
          .isEmpty();
    }

    @Test
    void textThatTheDatabaseWouldRefuseHoldsNothingUp() {
      String name =
          new Random(1).ints(9000, 'a', 'z').mapToObj(Character::toString).collect(joining());
      log.add(event(log, actor(1, name), "a\0b\ud800"));
      add(catalog, "x".repeat(Act.MAX_TEXT + 1));

      assertThat(texts(catalog, ALL))
          .containsExactly("a\ufffdb\ufffd", "x".repeat(Act.MAX_TEXT) + "…");
    }

    @Test
    void recordsAreStoredInTheBackgroundAndAtTheClose() throws InterruptedException {
      add(node(0, Timing.DEFAULT), "soon");
      while (stored("audit_events") == 0) {
        pause();
      }
      add(catalog, "at the close");
      catalog.close();

      assertThat(texts(node(0), ALL)).containsExactlyInAnyOrder("soon", "at the close");
    }

    @Test
    void whileTheLogCannotBeWrittenWorkStopsAndNothingIsLost() {
      database.reader().update("ALTER TABLE audit_events RENAME TO away");
      int count = 2000;
      log.awaitRoom();
      IntStream.range(0, count).forEach(i -> add(catalog, "x".repeat(Act.MAX_TEXT)));

      assertThatThrownBy(log::awaitRoom).hasMessageStartingWith("the audit log cannot be written");

      database.reader().update("ALTER TABLE away RENAME TO audit_events");
      log.awaitRoom();
      assertThat(stored("audit_events")).isEqualTo(count);
    }

    @Test
    void aRuleChangeAndItsRecordLandTogetherOrNotAtAll() {
      RuleEdits edits =
          catalog.access().current().with(Role.of(new RoleId(20_000), "team")).edits();
      database.reader().update("ALTER TABLE audit_events RENAME TO away");
      assertThatThrownBy(() -> log.change(edits, actor(1, "ana"), "first try"))
          .isInstanceOf(TarnException.class);
      assertThat(catalog.access().read("team")).isEmpty();
      database.reader().update("ALTER TABLE away RENAME TO audit_events");

      log.change(edits, actor(1, "ana"), "second try");

      assertThat(events(node(0), ALL))
          .extracting(AuditEvent::detail)
          .containsExactly(Optional.of("second try"));
    }

    @Test
    void anOutcomeReachesOnlyItsSessionsPendingChanges() {
      AuditEvent before =
          event(log, actor(1, "ana"), "before").ended(Outcome.PENDING, Optional.empty());
      long mark = log.nextId();
      AuditEvent landed =
          event(log, actor(1, "ana"), "landed").ended(Outcome.PENDING, Optional.empty());
      List.of(before, landed).forEach(log::add);
      for (Actor actor : List.of(actor(1, "ana"), actor(2, "bob"))) {
        log.add(event(log, actor, "after").ended(Outcome.PENDING, Optional.empty()));
      }
      database.aside(sql -> landed.writeCommitted(sql, Optional.of(new CommitId(7))));

      log.settle(1, mark, Outcome.UNKNOWN, Optional.empty());

      assertThat(events(catalog, ALL))
          .extracting(event -> event.outcome().orElseThrow())
          .containsExactly(Outcome.PENDING, Outcome.COMMITTED, Outcome.UNKNOWN, Outcome.PENDING);
    }

    @Test
    void aShorterRetentionSparesWhatWasRecordedBeforeIt() {
      add(catalog, "old");
      log.add(
          new QueryRun(
              event(log, actor(1, "ana"), "old").act(),
              true,
              Duration.ZERO,
              0,
              0,
              Optional.empty()));
      catalog.close();
      retain(node(1), 1);
      Catalog later = node(2);
      IntStream.range(0, 1500).forEach(i -> add(later, "new"));
      later.close();

      assertThat(texts(node(89), ALL)).containsExactly("old");
      prune(node(89));
      assertThat(List.of(stored("audit_events"), stored("query_runs"))).containsExactly(1L, 0L);
      prune(node(91));
      assertThat(stored("audit_events")).isZero();
    }

    @Test
    void aLongerRetentionCoversWhatIsThere() {
      add(catalog, "old");
      catalog.close();
      retain(node(1), 400);

      prune(node(399));
      assertThat(texts(node(399), ALL)).containsExactly("old");
    }

    @Test
    void aNodeAtWorkRemovesWhatHasExpired() throws InterruptedException {
      add(catalog, "old");
      catalog.close();
      add(node(91, Timing.DEFAULT), "new");

      Catalog early = node(0);
      while (!texts(early, ALL).equals(List.of("new"))) {
        pause();
      }
    }

    private static void pause() throws InterruptedException {
      Thread.sleep(20);
    }

    private static void prune(Catalog node) {
      boolean more;
      do {
        more = node.audit().pruneSome();
      } while (more);
    }
  }
}
