package dev.tarn.table.merge;

import dev.tarn.catalog.Entry;
import dev.tarn.table.Table;
import dev.tarn.table.schema.DefinitionMerge;
import java.util.Optional;

/** One object as a base and a source have it, at least one of which does. */
public final class ObjectDifference {
  private final Workspace workspace;
  private final Optional<Version> before;
  private final Optional<Version> after;

  /**
   * A table's net change.
   *
   * @param removed the base's version with just the rows that the source lacks, if there are any
   * @param added the source's version with just its new rows, if there are any
   */
  public record RowChange(Optional<Table> removed, Optional<Table> added) {}

  ObjectDifference(Workspace workspace, Optional<Version> before, Optional<Version> after) {
    this.workspace = workspace;
    this.before = before;
    this.after = after;
  }

  public Optional<Entry> before() {
    return before.map(Version::entry);
  }

  public Optional<Entry> after() {
    return after.map(Version::entry);
  }

  /** Whether both have it, under definitions that differ. */
  public boolean isRedefined() {
    if (before.isEmpty() || after.isEmpty()) {
      return false;
    }
    return before.get().entry().kind() == Entry.Kind.TABLE
        ? !DefinitionMerge.areSame(before.get().table().metadata(), after.get().table().metadata())
        : !before.get().hasContentOf(after.get(), workspace);
  }

  /** Compares a table's rows. All differ if it was made, dropped or replaced. */
  public RowChange rows() {
    Optional<Table> earlier = before.map(Version::table);
    Optional<Table> later = after.map(Version::table);
    if (!earlier.map(Table::generation).equals(later.map(Table::generation))) {
      return new RowChange(earlier, later);
    }
    Difference difference =
        Difference.between(before.orElseThrow(), after.orElseThrow(), workspace).exact();
    workspace.forget();
    return new RowChange(tableOf(difference.removed()), tableOf(difference.added()));
  }

  private static Optional<Table> tableOf(RowSet rows) {
    return rows.isEmpty() ? Optional.empty() : Optional.of(rows.asTable());
  }
}
