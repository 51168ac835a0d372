package dev.tarn.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.catalog.access.Rules;
import dev.tarn.catalog.ancestry.Ancestry;
import dev.tarn.catalog.ancestry.Divergence;
import dev.tarn.catalog.ancestry.Point;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What an operation makes the database do must not grow with the lake or with its history. */
abstract class CostContract extends CatalogFixture {
  /** An index gains levels as it grows. A scan of it would cost hundreds of times as much. */
  private static final int DEEPER_INDEXES = 3;

  private int serial;

  /** How much the database has done so far on these connections, in a unit of its own. */
  abstract long workDone(List<Connection> connections) throws SQLException;

  @Test
  void aLargeOldLakeCostsWhatASmallNewOneDoes() throws SQLException {
    compare(10_000, 1_000);
  }

  @Test
  @Tag("long")
  void alsoWithAHundredThousandTablesAndCommits() throws SQLException {
    compare(100_000, 100_000);
  }

  @Test
  void aNodeLooksUpNothingAgainAfterItsOwnCommitsAndMissesNoneOfAnothers() {
    List<String> names = List.of("a", "b", "c");
    Random random = new Random(1);
    try (Catalog other = node(store.real())) {
      for (int i = 0; i < 200; i++) {
        CatalogSnapshot before = head("main");
        List<Entry> live =
            names.stream().flatMap(name -> before.find(ObjectId.PUBLIC, name).stream()).toList();
        Change[] changes = randomChanges(before, names, random);
        boolean own = random.nextInt(5) > 0;
        assertThat((own ? catalog : other).commit(request(branch("main"), changes)))
            .isInstanceOf(CommitOutcome.Applied.class);

        CatalogSnapshot after = head("main");
        int trips = store.trips.get();
        List<Entry> seen =
            live.stream().map(entry -> after.entry(entry.id()).orElseThrow()).toList();
        assertThat(store.trips.get() - trips).isEqualTo(own ? 0 : live.size());
        List<Entry> stored = after.children(ObjectId.PUBLIC);
        assertThat(stored).containsAll(seen.stream().filter(Entry::live).toList());
        assertThat(names.stream().flatMap(name -> after.find(ObjectId.PUBLIC, name).stream()))
            .isEqualTo(stored);
      }
    }
  }

  /** Creates, changes, drops or renames a table, or swaps the names of two. */
  private Change[] randomChanges(CatalogSnapshot head, List<String> names, Random random) {
    String name = names.get(random.nextInt(names.size()));
    String otherName = names.get(random.nextInt(names.size()));
    Entry entry = head.find(ObjectId.PUBLIC, name).orElse(null);
    if (entry == null) {
      return new Change[] {create(table(name))};
    } else if (name.equals(otherName)) {
      return new Change[] {
        change(
            entry,
            random.nextBoolean() ? entry.withDropped(true) : entry.withVersion("v" + serial++))
      };
    }
    return Stream.concat(
            Stream.of(change(entry, entry.named(ObjectId.PUBLIC, otherName))),
            head
                .find(ObjectId.PUBLIC, otherName)
                .map(holder -> change(holder, holder.named(ObjectId.PUBLIC, name)))
                .stream())
        .toArray(Change[]::new);
  }

  @Test
  void aBranchsTailIsReadWithoutThePiecesThatItsParentGotMeanwhile() throws SQLException {
    assertThat(costOfTailAmong(200)).isLessThanOrEqualTo(DEEPER_INDEXES * costOfTailAmong(5));
  }

  @Test
  void findingExpiredOrProtectedBranchesReadsNoOthers() throws SQLException {
    long amongFew = costOfOptionsAfterAdding(20);
    assertThat(costOfOptionsAfterAdding(1500)).isLessThanOrEqualTo(DEEPER_INDEXES * amongFew);
  }

  private long costOfOptionsAfterAdding(int branches) throws SQLException {
    BranchOptions living =
        new BranchOptions(false, Optional.of(catalog.clock().instant().plusSeconds(60)));
    CatalogSnapshot main = head("main");
    for (int i = 0; i < branches; i++) {
      catalog
          .refs()
          .createBranch(
              "b" + serial++,
              main,
              "admin",
              i % 2 == 0 ? living : BranchOptions.NONE,
              Optional.empty());
    }
    catalog
        .refs()
        .createBranch(
            "b" + serial++,
            main,
            "admin",
            new BranchOptions(true, Optional.empty()),
            Optional.empty());
    long before = workDone(store.connections);
    assertThat(catalog.refs().expired()).isEmpty();
    assertThat(catalog.access().current().protectedBranches()).isNotEmpty();
    return workDone(store.connections) - before;
  }

  @Test
  void aBranchsLogIsReadWithoutTheCommitsThatItsParentGotMeanwhile() throws SQLException {
    assertThat(costOfLogAmong(200)).isLessThanOrEqualTo(DEEPER_INDEXES * costOfLogAmong(5));
  }

  private long costOfLogAmong(int between) throws SQLException {
    String name = "among" + between;
    apply("main", create(table(name)));
    catalog.refs().createBranch(name, head("main"), "admin");
    List<CommitId> newestFirst = new ArrayList<>();
    for (int i = 0; i < 5; i++) {
      for (int j = 0; j < between; j++) {
        apply("main", next("main", name));
      }
      newestFirst.add(0, apply(name, next(name, name)));
    }
    Point source = Point.of(head(name));
    Point target = Point.of(head("main"));
    long before = workDone(store.connections);
    assertThat(
            catalog
                .log()
                .changes(catalog.ancestry().compare(source, target).ahead())
                .map(line -> line.commit().id()))
        .isEqualTo(newestFirst);
    return workDone(store.connections) - before;
  }

  @Test
  void protectionCostsACommitNoRoundTrip() {
    apply("main", create(table("t")));
    Ref main = catalog.refs().find("main").orElseThrow();
    BranchId branch = branch("main");
    Rules rules = catalog.access().current();
    assertThat(rules.protectedBranches()).isEmpty();
    List<Integer> trips = new ArrayList<>();
    for (List<Attachment> attachments :
        List.<List<Attachment>>of(List.of(), List.of(new DirectChange(main)))) {
      CommitRequest request = request(branch, attachments, next("main", "t"));
      int before = store.trips.get();
      attachments.forEach(unused -> assertThat(rules.protectedBranches()).isEmpty());
      assertThat(catalog.commit(request)).isInstanceOf(CommitOutcome.Applied.class);
      trips.add(store.trips.get() - before);
    }
    assertThat(trips.get(1)).isEqualTo(trips.get(0));
  }

  private long costOfTailAmong(int between) throws SQLException {
    String name = "among" + between;
    apply("main", create(table(name)));
    catalog.refs().createBranch(name, head("main"), "admin");
    for (int i = 0; i < 5 * (between + 1); i++) {
      String branch = i % (between + 1) == between ? name : "main";
      apply(
          branch,
          TailContract.append(head(branch).find(ObjectId.PUBLIC, name).orElseThrow(), "row"));
    }
    Entry entry = head(name).find(ObjectId.PUBLIC, name).orElseThrow();
    long before = workDone(store.connections);
    assertThat(catalog.tails().chain(entry.id(), 0, entry.tail().last(), unused -> false))
        .hasSize(5);
    return workDone(store.connections) - before;
  }

  private void compare(int tables, int commits) throws SQLException {
    apply("main", create(table("busy")));
    addTables(120);
    catalog.refs().createBranch("old", head("main"), "admin");
    // The plans are made now, from statistics that will be far out.
    database.reader().update("ANALYZE");
    costs();
    Map<String, Long> small = costs();

    addTables(tables);
    for (int i = 0; i < commits; i++) {
      Entry passing = table("passing");
      Optional<Entry> last = head("main").find(ObjectId.PUBLIC, "passing");
      apply(
          "main",
          next("main", "busy"),
          last.map(entry -> change(entry, entry.withDropped(true))).orElse(create(passing)));
      if (i % 10 == 0) {
        catalog.refs().createBranch("merged", head("main"), "admin");
        apply("merged", next("merged", "busy"));
        merge("merged");
        catalog.refs().drop(catalog.refs().find("merged").orElseThrow());
      }
    }
    costs();
    assertNoDearer(costs(), small);
    database.reader().update("ANALYZE");
    costs();
    assertNoDearer(costs(), small);
  }

  private static void assertNoDearer(Map<String, Long> large, Map<String, Long> small) {
    assertThat(large)
        .allSatisfy(
            (name, cost) ->
                assertThat(cost)
                    .as(name)
                    .isPositive()
                    .isLessThanOrEqualTo(DEEPER_INDEXES * small.get(name)));
  }

  private void addTables(int count) {
    for (int left = count; left > 0; left -= 1000) {
      apply(
          "main",
          Stream.generate(() -> create(table("t" + serial++)))
              .limit(Math.min(left, 1000))
              .toArray(Change[]::new));
    }
  }

  private Change next(String branch, String name) {
    Entry entry = head(branch).find(ObjectId.PUBLIC, name).orElseThrow();
    return change(entry, entry.withVersion("v" + serial++));
  }

  /** The head of main, as a node sees it that has looked up nothing yet. */
  private Namespace unremembered() {
    Lineage.Segment main = new Lineage.Segment(branch("main"), head("main").commit().value());
    return new StoredNamespace(database.reader(), new Lineage(List.of(main)));
  }

  private void merge(String source) {
    Ancestry ancestry = catalog.ancestry();
    Divergence divergence = ancestry.compare(Point.of(head(source)), Point.of(head("main")));
    assertThat(ancestry.hasChanges(divergence.ahead())).isTrue();
    assertThat(ancestry.sharedChanges(divergence)).isEmpty();
    assertThat(ancestry.touched(divergence.ahead())).hasSize(1);
    assertThat(ancestry.count(divergence.ahead())).isEqualTo(1);
    Attachment link = AncestryContract.merging(head(source), branch("main"), head("main"));
    assertThat(catalog.commit(request(branch("main"), List.of(link), next("main", "busy"))))
        .isInstanceOf(CommitOutcome.Applied.class);
  }

  private Map<String, Long> costs() throws SQLException {
    String fresh = "fresh" + serial++;
    Entry schema =
        new Entry(catalog.newObjectId(), Entry.Kind.SCHEMA, ObjectId.ROOT, fresh, "", false);
    Entry table = table(fresh);
    Entry full = head("main").entry(ObjectId.PUBLIC).orElseThrow();
    Map<String, Runnable> operations = new LinkedHashMap<>();
    operations.put("create", () -> apply("main", create(schema), create(table)));
    operations.put("commit", () -> apply("main", next("main", "busy")));
    operations.put(
        "find", () -> assertThat(unremembered().find(ObjectId.PUBLIC, "t7")).isPresent());
    operations.put("look for chores", () -> catalog.chores().due(Chore.Lane.FLUSH, 10));
    operations.put("find a reused name", () -> unremembered().find(ObjectId.PUBLIC, "passing"));
    operations.put(
        "list schemas", () -> head("main").children(ObjectId.ROOT, Entry.Kind.SCHEMA, "p", 5));
    operations.put(
        "list a page",
        () ->
            assertThat(head("main").children(ObjectId.PUBLIC, Entry.Kind.TABLE, "p", 5))
                .hasSize(5));
    operations.put(
        "list no views",
        () -> assertThat(head("main").children(ObjectId.PUBLIC, Entry.Kind.VIEW, "", 5)).isEmpty());
    operations.put(
        "list an empty schema", () -> assertThat(head("main").children(schema.id())).isEmpty());
    operations.put(
        "create a branch", () -> catalog.refs().createBranch(fresh, head("main"), "admin"));
    operations.put("commit on a branch", () -> apply(fresh, next(fresh, "busy")));
    operations.put("merge", () -> merge(fresh));
    operations.put(
        "list on a branch", () -> head(fresh).children(ObjectId.PUBLIC, Entry.Kind.TABLE, "p", 5));
    operations.put(
        "commit on an old branch", () -> apply("old", next("old", "t" + (serial++ % 100))));
    operations.put(
        "drop",
        () ->
            apply(
                "main",
                change(table, table.withDropped(true)),
                change(schema, schema.withDropped(true))));
    operations.put(
        "refuse to drop a schema",
        () ->
            assertThat(commit("main", change(full, full.withDropped(true))))
                .isInstanceOf(CommitOutcome.Rejected.class));
    Map<String, Long> costs = new LinkedHashMap<>();
    for (Map.Entry<String, Runnable> operation : operations.entrySet()) {
      long before = workDone(store.connections);
      operation.getValue().run();
      costs.put(operation.getKey(), workDone(store.connections) - before);
    }
    return costs;
  }
}
