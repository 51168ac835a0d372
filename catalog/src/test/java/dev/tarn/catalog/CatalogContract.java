package dev.tarn.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.catalog.WatchedStore.Fault;
import dev.tarn.common.ErrorCode;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the catalog promises on every metadata database. */
abstract class CatalogContract extends CatalogFixture {
  @Test
  void aBranchSeesItsParentAsOfTheForkAndNeitherSeesTheOthersChanges() {
    Entry orders = table("orders");
    apply("main", create(orders));
    catalog.refs().createBranch("etl", head("main"), "admin");
    apply("main", change(orders, orders.withVersion("v2")), create(table("later")));
    apply("etl", change(orders, orders.named(ObjectId.PUBLIC, "sales")));

    assertThat(head("main").find(ObjectId.PUBLIC, "orders")).contains(orders.withVersion("v2"));
    assertThat(head("etl").find(ObjectId.PUBLIC, "orders")).isEmpty();
    assertThat(head("etl").find(ObjectId.PUBLIC, "sales").orElseThrow().version()).isEqualTo("v1");
    assertThat(head("etl").all())
        .extracting(Entry::name)
        .containsExactlyInAnyOrder("public", "sales");
    assertThat(head("etl").history(orders.id()))
        .extracting(revision -> revision.commit().branch())
        .containsExactly("etl", "main");
  }

  @Test
  void droppingABranchKeepsWhatItsChildSees() {
    catalog.refs().createBranch("parent", head("main"), "admin");
    apply("parent", create(table("t")));
    catalog.refs().createBranch("child", head("parent"), "admin");
    BranchId parent = branch("parent");
    catalog.refs().drop(catalog.refs().find("parent").orElseThrow());

    assertThat(head("child").find(ObjectId.PUBLIC, "t")).isPresent();
    assertThat(catalog.commit(request(parent, create(table("u")))))
        .isEqualTo(new CommitOutcome.Rejected(List.of(new Conflict.BranchGone())));
  }

  @Test
  void aRejectionNamesEveryConflictAndAppliesNothing() {
    Entry a = table("a");
    apply("main", create(a), create(table("b")));
    apply("main", change(a, a.withVersion("v2")));
    Entry twin = table("b");
    Entry homeless = table("c").named(catalog.newObjectId(), "c");

    assertThat(
            commit(
                "main",
                change(a, a.withVersion("v3")),
                create(twin),
                create(homeless),
                create(table("fine"))))
        .isEqualTo(
            new CommitOutcome.Rejected(
                List.of(
                    new Conflict.Stale(a.withVersion("v3")),
                    new Conflict.NameTaken(twin),
                    new Conflict.Orphaned(homeless))));
    assertThat(head("main").find(ObjectId.PUBLIC, "fine")).isEmpty();
  }

  @Test
  void twoTablesCanSwapNamesInOneCommit() {
    Entry a = table("a");
    Entry b = table("b");
    CommitId before = apply("main", create(a), create(b));
    apply(
        "main", change(a, a.named(ObjectId.PUBLIC, "b")), change(b, b.named(ObjectId.PUBLIC, "a")));

    assertThat(head("main").find(ObjectId.PUBLIC, "a").orElseThrow().id()).isEqualTo(b.id());
    assertThat(catalog.at(before).find(ObjectId.PUBLIC, "a")).contains(a);
  }

  @Test
  void whatAViewReadsCannotBeDropped() {
    Entry table = table("t");
    Entry view = table("v");
    apply(
        "main",
        create(table),
        new Change(Optional.empty(), view, Set.of(table.id()), Marks.Allotment.NONE, 0, 0));

    assertThat(commit("main", change(table, table.withDropped(true))))
        .isEqualTo(
            new CommitOutcome.Rejected(
                List.of(new Conflict.StillNeeded(table.withDropped(true), view))));
    apply("main", change(table, table.withDropped(true)), change(view, view.withDropped(true)));
    assertThat(head("main").lastDropped(ObjectId.PUBLIC, "t")).contains(table.withDropped(true));
  }

  @Test
  void twoBranchesCannotAllotTheSameFieldId() {
    Entry table = table("t");
    apply("main", create(table));
    catalog.refs().createBranch("other", head("main"), "admin");
    Change addColumn =
        new Change(
            Optional.of(table),
            table.withVersion("v2"),
            Set.of(),
            new Marks.Allotment(Marks.NONE, new Marks(1, 0, 0)),
            0,
            0);
    apply("main", addColumn);

    assertThat(commit("other", addColumn)).isInstanceOf(CommitOutcome.Rejected.class);
    assertThat(catalog.marks(table.id())).isEqualTo(new Marks(1, 0, 0));
  }

  @Test
  void aTimeNamesOneCommitEvenIfTheClockStandsStill() {
    CommitId first = apply("main", create(table("a")));
    apply("main", create(table("b")));
    List<Commit> commits = new ArrayList<>();
    catalog.forEachCommit(1, Long.MAX_VALUE, commits::add);

    assertThat(head("main").asOf(commits.get(1).committedAt()).commit()).isEqualTo(first);
    assertThatThrownBy(() -> head("main").asOf(Instant.EPOCH))
        .hasFieldOrPropertyWithValue("code", ErrorCode.UNKNOWN_VERSION);
  }

  @Test
  void aCommitWhoseReplyIsLostIsReportedAsApplied() {
    CommitRequest request = request(branch("main"), create(table("t")));
    store.fail(Fault.REPLY_LOST);
    CommitOutcome outcome = catalog.commit(request);

    assertThat(outcome).isEqualTo(new CommitOutcome.Applied(head("main").commit()));
    assertThat(catalog.commit(request)).isEqualTo(outcome);
  }

  @Test
  void aCommitThatWasLostCanNeverBeAppliedLater() {
    CommitRequest request = request(branch("main"), create(table("t")));
    store.fail(Fault.COMMIT_LOST);

    assertThat(catalog.commit(request)).isInstanceOf(CommitOutcome.Rejected.class);
    assertThat(catalog.commit(request)).isInstanceOf(CommitOutcome.Rejected.class);
    assertThat(head("main").find(ObjectId.PUBLIC, "t")).isEmpty();
  }

  @Test
  void aCommitThatCannotBeSettledIsUnknown() {
    CommitRequest request = request(branch("main"), create(table("t")));
    store.fail(Fault.REPLY_LOST_AND_DOWN);

    assertThat(catalog.commit(request)).isInstanceOf(CommitOutcome.Unknown.class);
  }

  @Test
  void aLakeOfANewerFormatIsRefused() {
    database.reader().update("UPDATE lake SET format_version = 99");

    assertThatThrownBy(() -> Catalog.open(database, Clock.systemUTC()))
        .hasMessageContaining("format version 99");
  }

  @Test
  void aWriteWhoseReplyIsLostIsAppliedOnceAndOneThatIsLostSaysSo() {
    CatalogSnapshot main = head("main");
    store.fail(Fault.REPLY_LOST);
    assertThat(catalog.refs().createBranch("kept", main, "admin")).isTrue();

    store.fail(Fault.COMMIT_LOST);
    assertThatThrownBy(() -> catalog.refs().createBranch("lost", main, "admin"))
        .hasMessageContaining("injected");
    assertThat(catalog.refs().all()).extracting(Ref::name).containsExactly("kept", "main");

    store.fail(Fault.REPLY_LOST_AND_DOWN);
    assertThatThrownBy(() -> catalog.refs().createTag("open", main, "admin"))
        .hasFieldOrPropertyWithValue("code", ErrorCode.OUTCOME_UNKNOWN);
  }

  @Test
  void aLakeThatLacksATableIsRefused() {
    database.reader().update("DROP TABLE marks");

    assertThatThrownBy(() -> Catalog.open(database, Clock.systemUTC()))
        .hasMessageEndingWith("that Tarn needs: marks");
  }

  @Test
  void namesCompareByTheirBytes() {
    List<String> names =
        List.of("B", "Z", "_", "a", "a b", "ab", "\u00e9", "\uff21", "\ud83d\ude00");
    apply("main", create(table("ab")), create(table("\uff21")));
    catalog.refs().createBranch("etl", head("main"), "admin");
    names.stream()
        .filter(name -> head("etl").find(ObjectId.PUBLIC, name).isEmpty())
        .forEach(name -> apply("etl", create(table(name))));

    assertThat(pages(head("etl"), ObjectId.PUBLIC)).extracting(Entry::name).isEqualTo(names);
  }

  @ParameterizedTest
  @ValueSource(strings = {"a\0b", "a\ud83d"})
  void textThatNoStoreKeepsIsRefusedInANameAndReplacedInAMessage(String text) {
    assertThat(abortOf(commit("main", create(table(text)))).code())
        .isEqualTo(ErrorCode.INVALID_ENCODING);
    assertThatThrownBy(() -> head("main").find(ObjectId.PUBLIC, text))
        .hasMessageContaining("zero byte");

    Entry table = table("t");
    catalog.commit(
        new CommitRequest(
            OperationId.random(),
            branch("main"),
            "admin",
            text,
            List.of(create(table)),
            Map.of(),
            List.of()));
    assertThat(head("main").history(table.id()).get(0).commit().message()).startsWith("a\ufffd");
  }

  @Test
  void anotherProgramsTablesAreNamedAndLeftAlone() throws Exception {
    try (Database shared = new Database(emptyStore(), PATIENCE)) {
      shared.repeat(
          sql ->
              sql.update("CREATE TABLE lake (depth INTEGER)")
                  + sql.update("CREATE TABLE commits (sha TEXT)"));

      assertThat(Catalog.existsIn(shared)).isFalse();
      assertThatThrownBy(() -> Catalog.open(shared, Clock.systemUTC()))
          .hasMessageContainingAll("another program", "lake, commits");
      assertThat(shared.reader().list(shared.store().relations(), row -> row.getString(1)))
          .containsExactlyInAnyOrder("lake", "commits");
    }
  }

  /** The model keeps a full copy of the lake for each commit. */
  @Test
  void everyPastCommitOfEveryBranchAnswersAsAModelDoes() {
    Random random = new Random(7);
    Entry other =
        new Entry(catalog.newObjectId(), Entry.Kind.SCHEMA, ObjectId.ROOT, "other", "", false);
    List<ObjectId> schemas = List.of(ObjectId.PUBLIC, other.id());
    Map<CommitId, Map<ObjectId, Entry>> model =
        new HashMap<>(Map.of(apply("main", create(other)), Map.of()));
    List<String> branches = new ArrayList<>(List.of("main"));
    for (int step = 0; step < 200; step++) {
      String branch = branches.get(random.nextInt(branches.size()));
      if (step % 40 == 20) {
        catalog.refs().createBranch("b" + step, head(branch), "admin");
        branches.add("b" + step);
      }
      Map<ObjectId, Entry> lake = new LinkedHashMap<>(model.get(head(branch).commit()));
      Optional<Entry> before =
          lake.values().stream().skip(random.nextInt(lake.size() + 2)).findFirst();
      Entry after =
          before
              .orElseGet(() -> table("new"))
              .withVersion("v" + step)
              .withDropped(random.nextInt(4) == 0);
      Entry named =
          random.nextBoolean() && before.isPresent()
              ? after
              : after.named(schemas.get(random.nextInt(2)), "t" + random.nextInt(6));
      lake.remove(named.id());
      boolean free =
          named.dropped()
              || lake.values().stream()
                  .noneMatch(each -> each.live() && each.isNamed(named.parent(), named.name()));
      lake.put(named.id(), named);
      CommitOutcome outcome = commit(branch, Change.of(before, named));
      assertThat(outcome instanceof CommitOutcome.Applied).isEqualTo(free);
      model.putIfAbsent(head(branch).commit(), lake);
    }
    model.forEach(
        (commit, lake) ->
            schemas.forEach(schema -> assertHolds(catalog.at(commit), schema, lake.values())));
  }

  private static void assertHolds(
      CatalogSnapshot snapshot, ObjectId schema, Collection<Entry> lake) {
    List<Entry> live =
        lake.stream()
            .filter(entry -> entry.live() && entry.parent().equals(schema))
            .sorted(Comparator.comparing(Entry::name))
            .toList();
    assertThat(snapshot.children(schema)).isEqualTo(live);
    assertThat(pages(snapshot, schema)).isEqualTo(live);
    assertThat(snapshot.all())
        .filteredOn(entry -> entry.parent().equals(schema))
        .hasSameElementsAs(live);
    assertThat(
            IntStream.range(0, 6)
                .mapToObj(i -> snapshot.find(schema, "t" + i))
                .flatMap(Optional::stream))
        .isEqualTo(live);
  }

  private static List<Entry> pages(CatalogSnapshot snapshot, ObjectId schema) {
    List<Entry> all = new ArrayList<>();
    for (String after = ""; all.addAll(snapshot.children(schema, Entry.Kind.TABLE, after, 2)); ) {
      after = all.get(all.size() - 1).name();
    }
    return all;
  }
}
