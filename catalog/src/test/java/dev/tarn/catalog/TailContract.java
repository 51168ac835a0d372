package dev.tarn.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What the catalog promises of tails, on any database. */
abstract class TailContract extends CatalogFixture {
  private Entry table;

  @BeforeEach
  void createTable() {
    table = table("t");
    apply("main", create(table));
  }

  private Entry now(String branch) {
    return head(branch).find(ObjectId.PUBLIC, "t").orElseThrow();
  }

  private static Change piece(
      Entry before, String content, boolean removes, TailChange.Tolerance tolerance) {
    return change(before, before)
        .with(
            Effect.ROWS,
            new TailChange(
                Optional.of(
                    new TailChange.Addition(new Bytes(content.getBytes(UTF_8)), 1, removes)),
                false,
                tolerance));
  }

  static Change append(Entry before, String content) {
    return piece(before, content, false, TailChange.Tolerance.ANYTHING);
  }

  private static Change flush(Entry before, String version) {
    return change(before, before.withVersion(version))
        .with(
            Effect.MOVED,
            new TailChange(
                Optional.of(new TailChange.Addition(new Bytes("moves".getBytes(UTF_8)), 0, false)),
                true,
                TailChange.Tolerance.ANYTHING));
  }

  private List<String> pieces(Entry entry) {
    return catalog
        .tails()
        .chain(entry.id(), entry.tail().after(), entry.tail().last(), unused -> false)
        .stream()
        .map(piece -> UTF_8.decode(piece.content().buffer()).toString())
        .toList();
  }

  @Test
  void appendsAgainstOneVersionAllLandInOrderAndThePastKeepsItsTail() {
    CommitId first = apply("main", append(table, "a"));
    apply("main", append(table, "bb"));

    assertThat(pieces(now("main"))).containsExactly("a", "bb");
    assertThat(now("main").tail().rows()).isEqualTo(2);
    assertThat(now("main").tail().bytes()).isEqualTo(3);
    assertThat(head("main").children(ObjectId.PUBLIC)).containsExactly(now("main"));
    assertThat(pieces(catalog.at(first).entry(table.id()).orElseThrow())).containsExactly("a");
  }

  @Test
  void aChangeLandsOnlyOverThePiecesThatItTolerates() {
    apply("main", append(table, "a"));
    assertThat(commit("main", piece(table, "keyed", false, TailChange.Tolerance.NOTHING)))
        .isInstanceOf(CommitOutcome.Rejected.class);
    apply("main", piece(table, "removal", true, TailChange.Tolerance.APPENDS));
    assertThat(commit("main", piece(table, "rival", true, TailChange.Tolerance.APPENDS)))
        .isInstanceOf(CommitOutcome.Rejected.class);
    apply("main", append(table, "b"));

    assertThat(pieces(now("main"))).containsExactly("a", "removal", "b");
  }

  @Test
  void noPieceLandsOnAnotherVersionOrNameOrOnADroppedTable() {
    for (UnaryOperator<Entry> edit :
        List.<UnaryOperator<Entry>>of(
            entry -> entry.withVersion("v2"),
            entry -> entry.named(ObjectId.PUBLIC, "u"),
            entry -> entry.withDropped(true))) {
      Entry before = head("main").entry(table.id()).orElseThrow();
      apply("main", change(before, edit.apply(before)));
      assertThat(commit("main", append(before, "late"))).isInstanceOf(CommitOutcome.Rejected.class);
    }
  }

  @Test
  void aFlushLeavesWhatArrivedMeanwhileAndCannotLandTwice() {
    apply("main", append(table, "old"));
    Entry read = now("main");
    CommitId last = apply("main", append(read, "new"));

    // Its rows were all deleted again, so it has no new metadata file.
    apply("main", flush(read, "v1"));
    assertThat(commit("main", flush(read, "v1"))).isInstanceOf(CommitOutcome.Rejected.class);
    assertThat(pieces(now("main"))).containsExactly("new", "moves");
    assertThat(now("main").tail().rows()).isOne();

    CommitId flushed = apply("main", flush(now("main"), "v2"));
    assertThat(now("main").tail().isEmpty()).isTrue();
    assertThat(pieces(now("main"))).isEmpty();
    assertThat(head("main").lastChange()).isEqualTo(last);
    assertThat(catalog.tails().interim(branch("main"), table.id(), last, flushed))
        .isEqualTo(new Tails.Interim(false, false, false, true));
    assertThat(catalog.tails().ofUpkeep(branch("main"), table.id(), last, flushed)).hasSize(2);
  }

  @Test
  void aNodeThatKeepsLosingGetsATurnInWhichOnlyItCommits() {
    Entry unrelated = table("u");
    BranchId main = branch("main");
    // Its database is the fixture's, which closes it.
    Catalog rival = Catalog.open(database, Clock.systemUTC());
    Supplier<CommitOutcome> rivalsAppend =
        () -> rival.commit(request(main, append(table, "rival")));

    assertThat(catalog.turns().after(1, main, List.of(table.id()), rivalsAppend))
        .isInstanceOf(CommitOutcome.Applied.class);
    CommitOutcome inTurn =
        catalog
            .turns()
            .after(
                5,
                main,
                List.of(table.id()),
                () -> {
                  CommitOutcome outcome =
                      rival.turns().after(5, main, List.of(table.id()), rivalsAppend);
                  assertThat(rival.commit(request(main, create(unrelated))))
                      .isInstanceOf(CommitOutcome.Applied.class);
                  apply("main", append(table, "own"));
                  return outcome;
                });

    assertThat(inTurn).isEqualTo(new CommitOutcome.Rejected(List.of(new Conflict.Stale(table))));
    assertThat(rivalsAppend.get()).isInstanceOf(CommitOutcome.Applied.class);
    assertThat(pieces(now("main"))).containsExactly("rival", "own", "rival");
  }

  @Test
  void branchesShareATailUpToTheirFork() {
    apply("main", append(table, "shared"));
    catalog.refs().createBranch("side", head("main"), "admin");
    List<String> main = new ArrayList<>(List.of("shared"));
    List<String> side = new ArrayList<>(main);
    for (int i = 0; i < 40; i++) {
      String branch = i % 7 == 0 ? "side" : "main";
      apply(branch, append(now(branch), branch + i));
      (i % 7 == 0 ? side : main).add(branch + i);
    }

    assertThat(pieces(now("main"))).isEqualTo(main);
    assertThat(pieces(now("side"))).isEqualTo(side);
  }
}
