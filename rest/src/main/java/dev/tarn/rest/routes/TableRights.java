package dev.tarn.rest.routes;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Ref;
import dev.tarn.catalog.access.Privilege;
import dev.tarn.catalog.pipeline.Keepers;
import dev.tarn.engine.access.Rights;
import dev.tarn.rest.storage.TableAccess;
import dev.tarn.table.external.RowChanges;
import dev.tarn.table.external.Writer;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The rights of the SQL to which another engine's commit amounts. */
record TableRights(Rights rights) implements Writer {
  private static final List<Privilege> WRITES =
      List.of(Privilege.INSERT, Privilege.UPDATE, Privilege.DELETE, Privilege.TRUNCATE);

  @Override
  public boolean isSuperuser() {
    return rights.isSuperuser();
  }

  @Override
  public void requireOwner(Entry table) {
    rights.requireOwner(table);
  }

  /**
   * Rows that go and rows that come are an UPDATE, or a DELETE and an INSERT. Nothing shows that a
   * rewritten file has kept its other rows, so a copy-on-write DELETE counts as both.
   */
  @Override
  public void requireRightsFor(Entry table, RowChanges changes) {
    boolean updates = changes.adds() && changes.removes() && rights.holds(Privilege.UPDATE, table);
    if (changes.adds()
        && (!updates || changes.added() > changes.removed() || changes.uncounted())) {
      rights.require(Privilege.INSERT, table);
    }
    boolean truncates = changes.emptied() && rights.holds(Privilege.TRUNCATE, table);
    if (changes.removes()
        && !truncates
        && (!updates || changes.removed() > changes.added() || changes.uncounted())) {
      rights.require(Privilege.DELETE, table);
    }
  }

  @Override
  public void requireAnyWrite(Entry table) {
    if (WRITES.stream().noneMatch(privilege -> rights.holds(privilege, table))) {
      rights.require(Privilege.INSERT, table);
    }
  }

  /**
   * @param table absent for one that the caller is making, and will own
   * @param keeps whether the caller works for the pipeline that keeps a table
   */
  TableAccess.Level levelOf(Ref ref, Optional<Entry> table, Predicate<Entry> keeps) {
    Predicate<Privilege> holds =
        privilege -> table.map(entry -> rights.holds(privilege, entry)).orElse(true);
    if (ref.isTag()
        || table
            .filter(keeps.negate())
            .flatMap(entry -> Keepers.of(rights.rules(), entry.id()))
            .isPresent()
        || !rights.mayWriteDirectly(ref)
        || WRITES.stream().noneMatch(holds)) {
      return TableAccess.Level.READ;
    }
    // Whoever can overwrite a file can do what any of the three does, on every branch that has it.
    return Stream.of(Privilege.INSERT, Privilege.UPDATE, Privilege.DELETE).allMatch(holds)
            && rights.mayWriteEveryBranch()
        ? TableAccess.Level.WRITE
        : TableAccess.Level.ADD;
  }
}
