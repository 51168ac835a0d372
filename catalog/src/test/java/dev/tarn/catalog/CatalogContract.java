package dev.tarn.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.catalog.store.Store;
import dev.tarn.common.ErrorCode;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What the catalog promises on every metadata database. */
abstract class CatalogContract {
  private enum Fault {
    NONE,
    COMMIT_LOST,
    REPLY_LOST,
    REPLY_LOST_AND_DOWN,
    DOWN
  }

  private volatile Fault fault = Fault.NONE;
  private Database database;
  private Catalog catalog;

  abstract Store emptyStore() throws Exception;

  @BeforeEach
  void open() throws Exception {
    database = new Database(faulty(Store.class, emptyStore(), ""), Duration.ofSeconds(30));
    catalog =
        Catalog.open(database, Clock.fixed(Instant.parse("2026-01-01T00:00:00Z"), ZoneOffset.UTC));
  }

  @AfterEach
  void close() {
    catalog.close();
  }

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
    fault = Fault.REPLY_LOST;
    CommitOutcome outcome = catalog.commit(request);

    assertThat(outcome).isEqualTo(new CommitOutcome.Applied(head("main").commit()));
    assertThat(catalog.commit(request)).isEqualTo(outcome);
  }

  @Test
  void aCommitThatWasLostCanNeverBeAppliedLater() {
    CommitRequest request = request(branch("main"), create(table("t")));
    fault = Fault.COMMIT_LOST;

    assertThat(catalog.commit(request)).isInstanceOf(CommitOutcome.Rejected.class);
    assertThat(catalog.commit(request)).isInstanceOf(CommitOutcome.Rejected.class);
    assertThat(head("main").find(ObjectId.PUBLIC, "t")).isEmpty();
  }

  @Test
  void aCommitThatCannotBeSettledIsUnknown() {
    CommitRequest request = request(branch("main"), create(table("t")));
    fault = Fault.REPLY_LOST_AND_DOWN;

    assertThat(catalog.commit(request)).isInstanceOf(CommitOutcome.Unknown.class);
  }

  @Test
  void aLakeOfANewerFormatIsRefused() {
    database.reader().update("UPDATE lake SET format_version = 99");

    assertThatThrownBy(() -> Catalog.open(database, Clock.systemUTC()))
        .hasMessageContaining("format version 99");
  }

  private Entry table(String name) {
    return new Entry(catalog.newObjectId(), Entry.Kind.TABLE, ObjectId.PUBLIC, name, "v1", false);
  }

  private static Change create(Entry entry) {
    return Change.of(Optional.empty(), entry);
  }

  private static Change change(Entry before, Entry after) {
    return Change.of(Optional.of(before), after);
  }

  private BranchId branch(String name) {
    return catalog.refs().find(name).orElseThrow().branch().orElseThrow();
  }

  private CatalogSnapshot head(String name) {
    return catalog.at(catalog.refs().find(name).orElseThrow().commit());
  }

  private static CommitRequest request(BranchId branch, Change... changes) {
    return new CommitRequest(
        OperationId.random(),
        branch,
        "admin",
        "test",
        List.of(changes),
        Map.of("document", new byte[] {1}),
        List.of());
  }

  private CommitOutcome commit(String branch, Change... changes) {
    return catalog.commit(request(branch(branch), changes));
  }

  private CommitId apply(String branch, Change... changes) {
    return ((CommitOutcome.Applied) commit(branch, changes)).id();
  }

  /** Wraps the driver so that COMMIT fails as {@link #fault} says. */
  private <T> T faulty(Class<T> type, Object target, String sql) {
    return type.cast(
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> {
              boolean update = method.getName().equals("execute");
              Fault now =
                  update && (sql.endsWith("COMMIT") || fault == Fault.DOWN) ? fault : Fault.NONE;
              if (now != Fault.NONE) {
                fault =
                    now == Fault.REPLY_LOST || now == Fault.COMMIT_LOST ? Fault.NONE : Fault.DOWN;
                if (now == Fault.REPLY_LOST || now == Fault.REPLY_LOST_AND_DOWN) {
                  method.invoke(target, arguments);
                }
                throw new SQLException("injected");
              }
              try {
                Object result = method.invoke(target, arguments);
                return switch (method.getName()) {
                  case "connect" -> faulty(Connection.class, result, "");
                  case "prepareStatement" ->
                      faulty(PreparedStatement.class, result, (String) arguments[0]);
                  default -> result;
                };
              } catch (InvocationTargetException thrown) {
                throw thrown.getCause();
              }
            }));
  }
}
