package dev.tarn.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import dev.tarn.catalog.access.AccessStore;
import dev.tarn.catalog.access.RuleEdits;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Branches' options, expected commits, and commits' messages. */
abstract class RefsContract extends CatalogFixture {
  private static final BranchOptions PROTECTED = new BranchOptions(true, Optional.empty());
  private static final Duration DAY = Duration.ofDays(1);

  private Ref ref(String name) {
    return catalog.refs().find(name).orElseThrow();
  }

  private Catalog nodeAfter(Duration time) {
    return Catalog.open(database, Clock.offset(catalog.clock(), time));
  }

  private BranchOptions living(Duration time) {
    return new BranchOptions(false, Optional.of(catalog.clock().instant().plus(time)));
  }

  private RuleEdits edit(String name, BranchOptions options) {
    return catalog
        .access()
        .current()
        .with(BranchOptions.BOOK, branch(name), Optional.of(options))
        .edits();
  }

  private CommitId upkeep(String name, Entry table) {
    Entry now = head(name).entry(table.id()).orElseThrow();
    return apply(
        name,
        change(now, now.withVersion(now.version() + "'")).with(Effect.MOVED, TailChange.NONE));
  }

  @Test
  void anotherNodeKnowsAtOnceWhichBranchesAreProtected() {
    AccessStore other = nodeAfter(Duration.ZERO).access();
    assertThat(other.current().protectedBranches()).isEmpty();
    catalog.refs().createBranch("safe", head("main"), "admin", PROTECTED, Optional.empty());
    assertThat(other.current().protectedBranches()).containsExactly(branch("safe"));
    catalog.access().apply(edit("main", PROTECTED));
    assertThat(other.current().protectedBranches())
        .containsExactlyInAnyOrder(branch("safe"), branch("main"));
    catalog.refs().drop(ref("safe"));
    assertThat(other.current().protectedBranches()).containsExactly(branch("main"));
    catalog.access().apply(edit("main", BranchOptions.NONE));
    assertThat(other.current().protectedBranches()).isEmpty();
  }

  @Test
  void aProtectedBranchRejectsOnlyItsOwnDirectChanges() {
    catalog.refs().createBranch("etl", head("main"), "admin");
    List<Attachment> direct = List.of(new DirectChange(ref("main")));
    assertThat(catalog.commit(request(branch("main"), direct, create(table("before")))))
        .isInstanceOf(CommitOutcome.Applied.class);
    catalog.access().apply(edit("main", PROTECTED));

    TarnException refusal =
        abortOf(catalog.commit(request(branch("main"), direct, create(table("after")))));
    assertThat(refusal.code()).isEqualTo(ErrorCode.INSUFFICIENT_PRIVILEGE);
    assertThat(refusal.hint().orElseThrow()).contains("MERGE BRANCH");
    apply("main", create(table("after")));
    assertThat(
            catalog.commit(
                request(
                    branch("main"),
                    List.of(new DirectChange(ref("etl"))),
                    create(table("merged")))))
        .isInstanceOf(CommitOutcome.Applied.class);
  }

  @Test
  void anExpectationHoldsAcrossUpkeepOnly() {
    Entry table = table("t");
    CommitId older = apply("main", create(table));
    catalog.refs().createBranch("etl", head("main"), "admin");
    CommitId changed = apply("etl", create(table("u")));
    CommitId flushed = upkeep("etl", table);
    CommitId compacted = upkeep("etl", table);
    CommitId elsewhere = apply("main", create(table("v")));

    for (CommitId wrong : List.of(older, elsewhere, new CommitId(999))) {
      assertThatThrownBy(() -> catalog.refs().drop(ref("etl"), Optional.of(wrong)))
          .isInstanceOfSatisfying(
              TarnException.class,
              failure -> assertThat(failure.code()).isEqualTo(ErrorCode.BRANCH_MOVED));
    }
    for (CommitId right : List.of(changed, flushed, compacted)) {
      catalog.refs().createBranch("copy", head("etl"), "admin");
      catalog.refs().drop(ref("copy"), Optional.of(right));
      assertThat(catalog.refs().find("copy")).isEmpty();
    }
  }

  @Test
  void aDropLooksAtTheBranchAsItIsUnderTheLock() {
    catalog.refs().createBranch("etl", head("main"), "admin");
    Ref seen = ref("etl");
    apply("etl", create(table("t")));
    assertThatThrownBy(() -> catalog.refs().drop(seen, Optional.of(seen.commit())))
        .hasMessageContaining("not at the expected");

    catalog.refs().drop(seen);
    catalog.refs().createBranch("etl", head("main"), "admin");
    assertThatThrownBy(() -> catalog.refs().drop(seen, Optional.of(seen.commit())))
        .hasMessageContaining("dropped meanwhile");
    assertThat(catalog.refs().find("etl")).isPresent();
  }

  @Test
  void ofCommitsThatExpectTheSameHeadOneLands() {
    List<Attachment> expecting = List.of(new Expectation("main", head("main").commit()));
    BranchId main = branch("main");
    catalog.refs().createBranch("other", head("main"), "admin");
    List<CommitRequest> rivals =
        IntStream.range(0, 8)
            .mapToObj(n -> request(main, expecting, create(table("t" + n))))
            .toList();
    // Those that queue behind it share one transaction.
    Hold hold = new Hold();
    CommitRequest first = request(branch("other"), List.of(hold), create(table("first")));
    CompletableFuture<CommitOutcome> holder = later(() -> catalog.commit(first));
    hold.reached.join();
    List<CompletableFuture<CommitOutcome>> outcomes =
        rivals.stream().map(rival -> later(() -> catalog.commit(rival))).toList();
    hold.released.complete(true);

    assertThat(holder.join()).isInstanceOf(CommitOutcome.Applied.class);
    assertThat(
            outcomes.stream()
                .map(CompletableFuture::join)
                .filter(CommitOutcome.Rejected.class::isInstance)
                .map(outcome -> abortOf(outcome).code()))
        .hasSize(7)
        .containsOnly(ErrorCode.BRANCH_MOVED);
  }

  @Test
  void aRenewalThatComesBeforeTheDropKeepsTheBranch() {
    catalog.refs().createBranch("etl", head("main"), "admin", living(DAY), Optional.empty());
    assertThat(nodeAfter(DAY.minusSeconds(1)).refs().expired()).isEmpty();
    Refs later = nodeAfter(DAY).refs();
    List<Ref> due = later.expired();
    assertThat(due).extracting(Ref::name).containsExactly("etl");

    catalog.access().apply(edit("etl", living(DAY.multipliedBy(2))));
    assertThat(later.dropExpired(due.get(0), sql -> fail("nothing was dropped"))).isFalse();
    assertThat(ref("etl").options()).isEqualTo(living(DAY.multipliedBy(2)));
  }

  @Test
  void aRenewalThatComesAfterTheDropFails() {
    catalog.refs().createBranch("etl", head("main"), "admin", living(DAY), Optional.empty());
    RuleEdits renewal = edit("etl", living(DAY.multipliedBy(2)));
    assertThat(nodeAfter(DAY).refs().dropExpired(ref("etl"), sql -> {})).isTrue();

    assertThatThrownBy(() -> catalog.access().apply(renewal))
        .hasMessageContaining("could not serialize");
    assertThat(catalog.refs().find("etl")).isEmpty();
  }

  @Test
  void aGivenMessageIsKeptBesideWhatMadeTheCommit() {
    catalog.commit(
        request(branch("main"), List.of(new GivenMessage("it's\n\0done")), create(table("t"))));
    apply("main", create(table("u")));

    List<Commit> commits = new ArrayList<>();
    catalog.forEachCommit(2, 3, commits::add);
    assertThat(commits).extracting(Commit::message).containsExactly("test", "test");
    assertThat(commits)
        .extracting(Commit::givenMessage)
        .containsExactly(Optional.of("it's\n\uFFFDdone"), Optional.empty());
  }
}
