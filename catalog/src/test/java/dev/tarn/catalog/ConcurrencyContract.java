package dev.tarn.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.catalog.WatchedStore.Fault;
import dev.tarn.catalog.store.Store;
import dev.tarn.common.ErrorCode;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What the catalog promises to writers that meet, within a node and across nodes. */
abstract class ConcurrencyContract extends CatalogFixture {
  @Test
  void nodesThatStartAtOnceFoundOneLake() throws Exception {
    Store shared = emptyStore();
    Supplier<String> start =
        () -> {
          try (Catalog node = node(shared)) {
            return node.lakeId();
          }
        };
    List<CompletableFuture<String>> ids = Stream.generate(() -> later(start)).limit(6).toList();

    assertThat(ids.stream().map(CompletableFuture::join).distinct()).hasSize(1);
  }

  @Test
  void sixtyWritersOnTwoNodesAllSucceedAndEachIsSeenAtOnceOnTheOther() {
    BranchId main = branch("main");
    try (Catalog second = node(store.real())) {
      List<Catalog> nodes = List.of(catalog, second);
      IntStream.range(0, 60)
          .mapToObj(
              writer ->
                  later(
                      () ->
                          writeTenVersions(
                              nodes.get(writer % 2),
                              nodes.get(1 - writer % 2),
                              main,
                              table("t" + writer))))
          .toList()
          .forEach(CompletableFuture::join);
    }

    List<Commit> commits = new ArrayList<>();
    catalog.forEachCommit(2, Long.MAX_VALUE, commits::add);
    assertThat(commits)
        .hasSize(600)
        .allMatch(commit -> commit.parent().orElseThrow().value() == commit.id().value() - 1);
    assertThat(commits).extracting(Commit::committedAt).isSorted().doesNotHaveDuplicates();
  }

  private static Entry writeTenVersions(
      Catalog writer, Catalog reader, BranchId branch, Entry table) {
    Optional<Entry> last = Optional.empty();
    for (int version = 0; version < 10; version++) {
      Entry next = table.withVersion("v" + version);
      assertThat(writer.commit(request(branch, Change.of(last, next))))
          .isInstanceOf(CommitOutcome.Applied.class);
      last = head(reader, "main").find(ObjectId.PUBLIC, table.name());
      assertThat(last).contains(next);
    }
    return table;
  }

  @Test
  void waitingCommitsShareATransactionAndEachSeesThoseBeforeIt() {
    Entry a = table("a");
    Entry twin = table("a");
    Entry b = table("b");
    Marks.Allotment column = new Marks.Allotment(Marks.NONE, new Marks(1, 0, 0));
    BranchId main = branch("main");
    CommitRequest first = request(main, create(a));

    List<CommitOutcome> outcomes =
        together(
            Fault.NONE,
            first,
            first,
            request(main, create(twin)),
            request(main, new Change(Optional.of(a), a.withVersion("v2"), Set.of(), column, 0, 0)),
            request(main, change(a, a.withVersion("v3"))),
            request(
                main,
                new Change(
                    Optional.of(a.withVersion("v2")), a.withVersion("v4"), Set.of(), column, 0, 0)),
            request(main, create(b)));

    assertThat(outcomes)
        .containsExactly(
            applied(3),
            applied(3),
            rejected(new Conflict.NameTaken(twin)),
            applied(4),
            rejected(new Conflict.Stale(a.withVersion("v3"))),
            rejected(new Conflict.Stale(a.withVersion("v4"))),
            applied(5));
    assertThat(store.transactions).hasValue(2);
    assertThat(head("main").children(ObjectId.PUBLIC)).contains(a.withVersion("v2"), b);
  }

  @Test
  void aStandstillEndsWithACommitOfItsOwnGroup() {
    Refs refs = catalog.refs();
    refs.createBranch("etl", head("main"), "admin");
    Ref etl = refs.find("etl").orElseThrow();
    Standstill still = new Standstill(etl, etl.commit());

    List<CommitOutcome> outcomes =
        together(
            Fault.NONE,
            request(branch("main"), List.of(still), create(table("a"))),
            request(branch("etl"), create(table("b"))),
            request(branch("main"), List.of(still), create(table("c"))));

    assertThat(outcomes.subList(0, 2)).containsExactly(applied(3), applied(4));
    assertThat(abortOf(outcomes.get(2))).hasMessageContaining("\"etl\" is at commit 4");
    assertThatThrownBy(() -> refs.createTag("late", head("main"), "admin", Optional.of(still)))
        .hasMessageContaining("is at commit 4");
    assertThatThrownBy(
            () ->
                refs.createBranch(
                    "late", head("main"), "admin", BranchOptions.NONE, Optional.of(still)))
        .hasMessageContaining("is at commit 4");
    assertThat(refs.find("late")).isEmpty();
  }

  @Test
  void aClaimIsGrantedOnceWithinAGroupAndAfterIt() {
    BranchId main = branch("main");
    List<Attachment> receipt =
        List.of(catalog.receipts().ofCommit(new Receipts.Key("key", "digest"), 200, ""));

    List<CommitOutcome> outcomes =
        together(
            Fault.NONE,
            request(main, receipt, create(table("a"))),
            request(main, receipt, create(table("b"))));

    assertThat(outcomes.get(0)).isEqualTo(applied(3));
    assertThat(List.of(outcomes.get(1), catalog.commit(request(main, receipt, create(table("c"))))))
        .allSatisfy(
            outcome -> assertThat(abortOf(outcome)).hasMessageContaining("already been answered"));
  }

  @Test
  void aCommitThatGetsNoTurnGivesUp() {
    Hold hold = new Hold();
    CommitRequest held = request(branch("main"), List.of(hold), create(table("held")));
    CommitRequest late = request(branch("main"), create(table("late")));
    try (Catalog hasty =
        Catalog.open(new Database(store.real(), Duration.ofMillis(200)), Clock.systemUTC())) {
      CompletableFuture<CommitOutcome> ahead = later(() -> hasty.commit(held));
      hold.reached.join();
      CommitOutcome outcome = later(() -> hasty.commit(late)).join();
      hold.released.complete(true);

      assertThat(abortOf(outcome).code()).isEqualTo(ErrorCode.OBJECT_IN_USE);
      assertThat(ahead.join()).isEqualTo(applied(2));
    }
  }

  @Test
  void aFailingRequestTakesNoOtherWithIt() {
    BranchId main = branch("main");
    Attachment failsAtOnce =
        (sql, commit) -> {
          throw new IllegalStateException("broken");
        };
    Attachment failsAtTheEnd = (sql, commit) -> sql.append("branches", 1, "twice", null);
    Attachment sound = (sql, commit) -> sql.append("warehouse_roots", "of " + commit.value());

    List<CommitOutcome> outcomes =
        together(
            Fault.NONE,
            request(main, List.of(sound), create(table("a"))),
            request(main, List.of(sound, failsAtTheEnd), create(table("b"))),
            request(main, List.of(sound, failsAtOnce), create(table("c"))),
            request(main, List.of(sound), create(table("d"))));

    assertThat(List.of(outcomes.get(0), outcomes.get(3))).containsExactly(applied(3), applied(4));
    assertThat(abortOf(outcomes.get(1))).hasMessageContaining("branches");
    assertThat(abortOf(outcomes.get(2))).hasMessageContaining("broken");
    assertThat(catalog.warehouseRoots()).containsExactlyInAnyOrder("of 3", "of 4");
    assertThat(head("main").children(ObjectId.PUBLIC))
        .extracting(Entry::name)
        .containsExactly("a", "d", "held");
  }

  @ParameterizedTest
  @EnumSource(names = {"REPLY_LOST", "COMMIT_LOST"})
  void aDoubtfulGroupIsAppliedOnce(Fault fault) {
    BranchId main = branch("main");

    assertThat(
            together(fault, request(main, create(table("a"))), request(main, create(table("b")))))
        .containsExactly(applied(3), applied(4));
    assertThat(head("main").commit()).isEqualTo(new CommitId(4));
  }

  /**
   * Queues requests, in order, behind commit 2. The fault meets the transaction that they share.
   */
  private List<CommitOutcome> together(Fault fault, CommitRequest... requests) {
    Hold hold = new Hold();
    CommitRequest held = request(branch("main"), List.of(hold), create(table("held")));
    CompletableFuture<CommitOutcome> ahead = later(() -> catalog.commit(held));
    hold.reached.join();
    store.failAfterNext(fault);
    store.transactions.set(0);
    List<CompletableFuture<CommitOutcome>> outcomes =
        Stream.of(requests).map(this::queued).toList();
    hold.released.complete(true);
    assertThat(ahead.join()).isEqualTo(applied(2));
    return outcomes.stream().map(CompletableFuture::join).toList();
  }

  private CompletableFuture<CommitOutcome> queued(CommitRequest request) {
    CompletableFuture<CommitOutcome> outcome = new CompletableFuture<>();
    Thread thread = new Thread(() -> outcome.complete(catalog.commit(request)));
    thread.start();
    while (thread.isAlive() && !(LockSupport.getBlocker(thread) instanceof Condition)) {
      LockSupport.parkNanos(1_000_000);
    }
    return outcome.orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS);
  }

  private static CommitOutcome applied(long commit) {
    return new CommitOutcome.Applied(new CommitId(commit));
  }

  private static CommitOutcome rejected(Conflict conflict) {
    return new CommitOutcome.Rejected(List.of(conflict));
  }
}
