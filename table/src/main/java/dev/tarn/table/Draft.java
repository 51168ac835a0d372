package dev.tarn.table;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.TailChange;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;

/**
 * One object as a transaction has changed it.
 *
 * @param before its entry in the transaction's snapshot; absent if it is new
 * @param table present if the transaction changed more of a table than its name
 * @param view present if the transaction defined the view
 */
record Draft(Optional<Entry> before, Entry entry, Optional<Table> table, Optional<View> view) {
  static Draft of(Entry committed) {
    return new Draft(Optional.of(committed), committed, Optional.empty(), Optional.empty());
  }

  boolean isTemporary() {
    return entry.parent().equals(TemporaryObjects.SCHEMA);
  }

  /** Whether a commit has anything to say of it. */
  boolean matters() {
    if (isTemporary() || (entry.dropped() && before.map(Entry::dropped).orElse(true))) {
      return false;
    }
    return !before.equals(Optional.of(entry))
        || view.isPresent()
        || table.filter(changed -> !changed.changes().isEmpty()).isPresent();
  }

  /** Whether all that it changes of a committed table goes into the tail. */
  boolean onlyGrowsTail() {
    return before.equals(Optional.of(entry))
        && table.filter(changed -> Placement.of(changed).isOnlyInTail()).isPresent();
  }

  /**
   * Whether it only adds rows to a tail, whatever else is there. Any number of such can commit at
   * once.
   */
  boolean onlyAppends() {
    return onlyGrowsTail()
        && Placement.tolerance(table.orElseThrow()) == TailChange.Tolerance.ANYTHING;
  }

  Draft with(Entry newEntry) {
    return new Draft(before, newEntry, table.map(changed -> changed.as(newEntry)), view);
  }

  Stream<String> addedFiles() {
    return table.stream()
        .filter(unused -> entry.live())
        .flatMap(changed -> changed.changes().added().stream())
        .map(DataFile::location);
  }
}
