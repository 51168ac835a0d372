package dev.tarn.table;

import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.Marks;
import dev.tarn.table.tail.Cells;
import dev.tarn.table.tail.RowSets;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.util.ContentFileUtil;
import org.roaringbitmap.RoaringBitmap;

/** The changes of a table that only a merge makes: they take parts of another branch's version. */
public final class Graft {
  private Graft() {}

  /** A table with just some of its live rows, for reading. */
  public static Table only(Table table, Map<String, RoaringBitmap> rows) {
    Map<String, RoaringBitmap> all = RowSets.of(table.tailRows());
    table.liveFiles().forEach(file -> all.put(file.location(), table.liveRows(file)));
    return table.with(table.metadata(), table.changes().removing(RowSets.minus(all, rows)));
  }

  /**
   * The table under metadata that has its snapshots, and only ids that some commit has allotted.
   *
   * @param checked whether its rows were checked against it, or changed for it
   */
  public static Table redefined(Table table, TableMetadata metadata, boolean checked) {
    boolean upgraded = metadata.formatVersion() != table.metadata().formatVersion();
    return table.with(
        metadata,
        table
            .changes()
            .under(metadata)
            .reaching(
                checked || upgraded ? ChangeSet.Reach.ALL_ROWS : ChangeSet.Reach.DEFINITION,
                table.changes().fieldIds()));
  }

  /** The table with committed files of another branch, less some of their rows. */
  public static Table withFiles(
      Table table, List<DataFile> files, Map<String, RoaringBitmap> leftOut) {
    return table.with(table.metadata(), table.changes().adding(files, true).removing(leftOut));
  }

  /** The files that a version names in any way. Their deletes would reach a second listing too. */
  public static Set<String> namedBy(Warehouse warehouse, Table table) {
    Set<String> named = new HashSet<>(table.tail().removed().keySet());
    named.addAll(table.changes().removed().keySet());
    table.changes().added().forEach(file -> named.add(file.location()));
    warehouse.manifests().liveFiles(table.metadata()).forEach(file -> named.add(file.location()));
    Optional.ofNullable(table.metadata().currentSnapshot()).stream()
        .flatMap(snapshot -> warehouse.manifests().deleteFiles(table.metadata(), snapshot).stream())
        .flatMap(delete -> Stream.ofNullable(ContentFileUtil.referencedDataFileLocation(delete)))
        .forEach(named::add);
    return named;
  }

  /** A committed version as the first of its table on a branch that has none. */
  public static Table arriving(Table version) {
    return version.with(
        version.metadata(),
        ChangeSet.EMPTY.reaching(ChangeSet.Reach.REPLACEMENT, Marks.Allotment.NONE));
  }

  /** The rows that a transaction's later version of a table has gained over an earlier. */
  public static Table gained(Table earlier, Table later) {
    Set<String> known = earlier.changes().added().stream().map(DataFile::location).collect(toSet());
    Set<Cells> held = Collections.newSetFromMap(new IdentityHashMap<>());
    earlier.changes().rows().forEach(row -> held.add(row.cells()));
    Map<String, RoaringBitmap> rows =
        RowSets.of(
            later.changes().pending().stream().filter(row -> !held.contains(row.cells())).toList());
    later.changes().added().stream()
        .filter(file -> !known.contains(file.location()))
        .forEach(
            file -> rows.put(file.location(), RoaringBitmap.bitmapOfRange(0, file.recordCount())));
    return only(later, rows);
  }
}
