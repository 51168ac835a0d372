package dev.tarn.table;

import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Marks;
import dev.tarn.catalog.TailRef;
import dev.tarn.table.scan.LiveFile;
import dev.tarn.table.schema.LayoutTransfer;
import dev.tarn.table.schema.MetadataEdits;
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

/** The changes of a table that take parts of another branch's version, as a merge does. */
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

  /**
   * The table with all rows of another branch's version added, and with that version's definition
   * if its columns differ. No row is written.
   *
   * @param other has no tail, no deletes, and none of the table's files
   */
  public static Table withRowsOf(Table table, Table other) {
    if (!other.tailRows().isEmpty()
        || other.liveFiles().stream().anyMatch(file -> !other.deletedFrom(file).isEmpty())) {
      throw new IllegalArgumentException("the version is more than its data files");
    }
    List<DataFile> files = other.liveFiles().stream().map(LiveFile::data).toList();
    boolean sameColumns =
        table.definition().columns().equals(other.definition().columns())
            && table.keyColumns().equals(other.keyColumns());
    LayoutTransfer transfer = new LayoutTransfer(other.metadata());
    TableMetadata metadata =
        sameColumns && files.stream().allMatch(file -> transfer.isDeclared(file, table.metadata()))
            ? table.metadata()
            : transfer.declare(
                files,
                sameColumns
                    ? table.metadata()
                    : MetadataEdits.redefine(table.metadata(), other.metadata()));
    return withFiles(
        metadata.equals(table.metadata()) ? table : redefined(table, metadata, false),
        files.stream().map(file -> transfer.carry(file, metadata)).toList(),
        Map.of());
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

  /** Metadata that was written elsewhere as the first version of a new table. */
  public static Table arriving(Warehouse warehouse, Entry entry, TableMetadata metadata) {
    return arriving(new Table(warehouse, entry, metadata, TailRef.NONE, ChangeSet.EMPTY));
  }

  /** The table without the rows of one data file, which this does not read. */
  public static Table without(Table table, LiveFile file) {
    return table.with(
        table.metadata(), table.changes().removing(Map.of(file.location(), table.liveRows(file))));
  }
}
