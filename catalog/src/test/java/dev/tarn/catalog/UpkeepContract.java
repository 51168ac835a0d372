package dev.tarn.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Leases, chores and the record of runs. */
abstract class UpkeepContract extends CatalogFixture {
  private static final Duration TERM = Duration.ofSeconds(30);

  private Catalog nodeAfter(Duration time) {
    return Catalog.open(database, Clock.offset(catalog.clock(), time));
  }

  private List<Chore> dueAfter(Duration time) {
    return nodeAfter(time).chores().due(Chore.Lane.FLUSH, 10);
  }

  private Chore due() {
    List<Chore> due = dueAfter(Duration.ofSeconds(1));
    assertThat(due).hasSize(1);
    return due.get(0);
  }

  @Test
  void aLeaseIsTakenOverOnlyOnceItLapsesAndThenFencesOffItsFirstHolder() {
    Leases.Lease first = catalog.leases().acquire("work", "a", TERM).orElseThrow();
    assertThat(nodeAfter(TERM.dividedBy(2)).leases().renew(first, TERM)).isTrue();
    assertThat(nodeAfter(TERM).leases().acquire("work", "b", TERM)).isEmpty();
    assertThat(catalog.commit(request(branch("main"), List.of(first), create(table("t")))))
        .isInstanceOf(CommitOutcome.Applied.class);

    Leases.Lease second =
        nodeAfter(TERM.multipliedBy(2)).leases().acquire("work", "b", TERM).orElseThrow();
    assertThat(second.fence()).isGreaterThan(first.fence());
    assertThat(abortOf(catalog.commit(request(branch("main"), List.of(first), create(table("u"))))))
        .hasMessageContaining("taken over");
    assertThat(catalog.leases().renew(first, TERM)).isFalse();
    catalog.leases().release(first);
    assertThat(catalog.leases().isHeld(second)).isTrue();
  }

  @Test
  void enginesThatKeepComingHoldCompactionOffButNotForEver() {
    ObjectId table = catalog.newObjectId();
    List<Integer> free = new ArrayList<>();
    for (int minute = 0; minute < 20; minute++) {
      Visits visits = nodeAfter(Duration.ofMinutes(minute)).visits();
      if (minute < 15) {
        visits.note(branch("main"), table);
      }
      if (visits.quietUntil(branch("main"), table).isEmpty()) {
        free.add(minute);
      }
    }

    assertThat(free).containsExactly(10, 11, 16, 17, 18, 19);
  }

  @Test
  void aFenceIsNeverGivenTwice() {
    Leases.Lease released = catalog.leases().acquire("work", "a", TERM).orElseThrow();
    catalog.leases().release(released);
    Leases.Lease again = catalog.leases().acquire("work", "a", TERM).orElseThrow();
    Leases.Lease seized = catalog.leases().seize("work", "b", TERM);
    assertThat(Stream.of(released, again, seized).map(catalog.leases()::isHeld))
        .containsExactly(false, false, true);
  }

  @Test
  void ofManyWhoAskAtOnceOneGetsTheLease() {
    List<CompletableFuture<Optional<Leases.Lease>>> asks =
        IntStream.range(0, 8)
            .mapToObj(i -> later(() -> catalog.leases().acquire("work", "n" + i, TERM)))
            .toList();
    assertThat(asks.stream().flatMap(ask -> ask.join().stream())).hasSize(1);
  }

  @Test
  void aChoreSurvivesItsSettlingIfTheTableChangedMeanwhile() {
    Entry table = table("t");
    apply("main", create(table));
    Chore seen = due();
    CommitId later = apply("main", change(table, table.withVersion("v2")));
    catalog.chores().settle(edits -> edits.postpone(seen, Instant.parse("2030-01-01T00:00:00Z")));
    catalog.chores().settle(edits -> edits.finish(seen));
    Chore again = due();
    assertThat(again.commit()).isEqualTo(later);
    catalog.chores().settle(edits -> edits.finish(again));
    assertThat(dueAfter(Duration.ofDays(9999))).isEmpty();
  }

  @Test
  void aCommitBringsAChoreForwardButNotAfterAFailure() {
    Entry table = table("t");
    apply("main", create(table));
    Instant inAnHour = catalog.clock().instant().plus(Duration.ofHours(1));
    Chore chore = due();
    catalog.chores().settle(edits -> edits.postpone(chore, inAnHour));
    assertThat(dueAfter(TERM)).isEmpty();
    apply("main", change(table, table.withVersion("v2")));
    Chore failing = due();
    catalog.chores().settle(edits -> edits.requeue(failing, inAnHour, 1));
    apply("main", change(table.withVersion("v2"), table.withVersion("v3")));
    assertThat(dueAfter(TERM)).isEmpty();
    assertThat(dueAfter(Duration.ofHours(1))).extracting(Chore::failures).containsExactly(1);
  }

  @Test
  void aChoreIsHiddenWhileItsLeaseRuns() {
    apply("main", create(table("t")));
    Chore chore = due();
    assertThat(catalog.leases().acquire(chore.leaseName(), "crashed", TERM)).isPresent();
    assertThat(dueAfter(TERM.dividedBy(2))).isEmpty();
    assertThat(dueAfter(TERM)).containsExactly(chore);
  }

  @Test
  void onlyTheLatestRunsAreKept() {
    Instant now = catalog.clock().instant();
    Run.Volume volume = new Run.Volume(2, 3);
    Run.Cost cost =
        new Run.Cost(Optional.of(new CommitId(1)), volume, volume.plus(volume), Run.Volume.NONE);
    Run run =
        new Run(
            Run.Kind.FLUSH,
            Optional.of(
                new Run.Subject(branch("main"), new ObjectId(7), ObjectId.PUBLIC, "s", "t")),
            "node",
            Optional.of("ana"),
            now,
            TERM,
            cost,
            Optional.of("why"),
            Optional.of(now));
    catalog.runs().add(run);
    database.reader().update("UPDATE upkeep_counter SET last_run = ?", Runs.KEPT - 1);
    catalog.runs().add(run);
    assertThat(catalog.runs().all())
        .hasSize(2)
        .first()
        .isEqualTo(new Runs.Recorded(1, Optional.of(branch("main")), Optional.of("main"), run));
    catalog
        .runs()
        .add(
            new Run(
                Run.Kind.CLEANUP,
                Optional.empty(),
                "node",
                Optional.empty(),
                now,
                TERM,
                Run.Cost.NONE,
                Optional.of("a\0b"),
                Optional.empty()));
    assertThat(catalog.runs().all())
        .extracting(recorded -> recorded.run().error().orElseThrow())
        .containsExactly("why", "ab");
  }
}
