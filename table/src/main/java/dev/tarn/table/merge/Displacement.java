package dev.tarn.table.merge;

import static java.util.Objects.requireNonNull;

import dev.tarn.table.Table;
import dev.tarn.table.changes.Survivors;
import dev.tarn.table.scan.LiveFile;
import dev.tarn.table.tail.RowSets;
import dev.tarn.table.tail.TailRow;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.roaringbitmap.RoaringBitmap;

/** The rows of two versions of a table that the other does not have in the same place. */
record Displacement(RowSet gone, RowSet came) {
  static Displacement between(Table earlier, Table later, Workspace workspace) {
    Map<String, LiveFile> was = filesOf(earlier);
    Map<String, LiveFile> is = filesOf(later);
    // A column that came back gives the same positions other values.
    boolean comparable = Lens.droppedIn(earlier.metadata(), later.metadata().schema()).isEmpty();
    for (String location : comparable ? List.copyOf(was.keySet()) : List.<String>of()) {
      LiveFile file = requireNonNull(was.get(location));
      LiveFile same = is.get(location);
      if (same != null
          && file.deletes().equals(same.deletes())
          && earlier
              .deletedFrom(LiveFile.of(file.data()))
              .equals(later.deletedFrom(LiveFile.of(same.data())))) {
        was.remove(location);
        is.remove(location);
      }
    }
    RowSet before = live(earlier, was.values(), workspace);
    RowSet after = live(later, is.values(), workspace);
    String uncommitted = TailRow.sourceOf(TailRow.UNCOMMITTED);
    Predicate<String> shared = source -> comparable && !source.equals(uncommitted);
    return new Displacement(before.minus(after.within(shared)), after.minus(before.within(shared)));
  }

  /** Just the rows that a scan gives, so none that an equality delete has taken. */
  static RowSet all(Table table, Workspace workspace) {
    return live(table, filesOf(table).values(), workspace);
  }

  private static Map<String, LiveFile> filesOf(Table table) {
    Map<String, LiveFile> files = new HashMap<>();
    table
        .liveFiles()
        .forEach(file -> files.put(file.location(), Survivors.narrowed(file, table.metadata())));
    return files;
  }

  private static RowSet live(Table table, Collection<LiveFile> files, Workspace workspace) {
    workspace.warehouse().deletedRows().load(List.copyOf(files), workspace.cancellation());
    Map<String, RoaringBitmap> deleted = new HashMap<>();
    files.forEach(file -> deleted.put(file.location(), table.deletedFrom(file)));
    Map<String, RoaringBitmap> survivors =
        new Survivors(workspace.warehouse(), workspace.session()).of(table.metadata(), files);
    return new RowSet(
        table, RowSets.union(RowSets.minus(survivors, deleted), RowSets.of(table.tailRows())));
  }
}
