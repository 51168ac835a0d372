package dev.tarn.table;

import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.Marks;
import dev.tarn.table.schema.MetadataEdits;
import dev.tarn.table.schema.NewDataFile;
import dev.tarn.table.tail.Cells;
import dev.tarn.table.tail.RowSets;
import dev.tarn.table.tail.TailRow;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.TableMetadata;
import org.roaringbitmap.RoaringBitmap;

/**
 * What a transaction has done to one table, in a form that applies to a later version too.
 *
 * @param added data files that no commit names yet
 * @param rows new rows that are in no file, and will go into the tail
 * @param removed positions by source, of committed rows and of added files; none was deleted before
 * @param keyed the added files whose primary keys must not also arrive from another transaction
 * @param newKeys whether an added row may have a primary key that no removed row had
 * @param fieldIds the column and partition ids that the new definition takes
 */
record ChangeSet(
    List<DataFile> added,
    List<NewRow> rows,
    Map<String, RoaringBitmap> removed,
    Set<String> keyed,
    Reach reach,
    Marks.Allotment fieldIds,
    boolean newKeys) {
  static final ChangeSet EMPTY =
      new ChangeSet(
          List.of(), List.of(), Map.of(), Set.of(), Reach.ROWS, Marks.Allotment.NONE, false);

  /** If it is {@code keyed}, its primary key must not also arrive from another transaction. */
  record NewRow(Cells cells, boolean keyed) {}

  /** What a change covers, from least to most. It decides what it can be rebased over. */
  enum Reach {
    ROWS,
    /** The definition too, in a way that other transactions' rows may still fit. */
    DEFINITION,
    /** It relied on every row, so any other change is a conflict. */
    ALL_ROWS,
    /** It put another version in the table's place. */
    REPLACEMENT
  }

  boolean isEmpty() {
    return reach == Reach.ROWS && !addsRows() && removed.isEmpty();
  }

  boolean addsRows() {
    return !added.isEmpty() || !rows.isEmpty();
  }

  boolean isKeyed() {
    return !keyed.isEmpty() || rows.stream().anyMatch(NewRow::keyed);
  }

  /** {@link #rows} as a scan reads them. */
  List<TailRow> pending() {
    return IntStream.range(0, rows.size())
        .mapToObj(i -> new TailRow(TailRow.UNCOMMITTED, i, rows.get(i).cells()))
        .toList();
  }

  /** What it removes of the rows that others can see. */
  Map<String, RoaringBitmap> removedOfCommitted() {
    Set<String> own = added.stream().map(DataFile::location).collect(toSet());
    return RowSets.within(removed, source -> !own.contains(source));
  }

  /** Whether rows that are added now count as keyed. A later statement may move a keyed row. */
  boolean keys(boolean byKey) {
    return byKey || isKeyed();
  }

  ChangeSet adding(List<DataFile> files, boolean areKeyed) {
    Set<String> moreKeyed = new HashSet<>(keyed);
    if (areKeyed) {
      files.forEach(file -> moreKeyed.add(file.location()));
    }
    return new ChangeSet(
        Stream.concat(added.stream(), files.stream()).toList(),
        rows,
        removed,
        moreKeyed,
        reach,
        fieldIds,
        newKeys || !files.isEmpty());
  }

  ChangeSet addingRows(List<Cells> more, boolean areKeyed) {
    return withRows(
            Stream.concat(rows.stream(), more.stream().map(cells -> new NewRow(cells, areKeyed)))
                .toList())
        .withNewKeys(true);
  }

  ChangeSet withNewKeys(boolean any) {
    return new ChangeSet(added, rows, removed, keyed, reach, fieldIds, any);
  }

  boolean onlyUpdates() {
    return reach == Reach.ROWS && !newKeys;
  }

  ChangeSet withRows(List<NewRow> others) {
    return new ChangeSet(added, others, removed, keyed, reach, fieldIds, newKeys);
  }

  ChangeSet withRemoved(Map<String, RoaringBitmap> others) {
    return new ChangeSet(added, rows, others, keyed, reach, fieldIds, newKeys);
  }

  ChangeSet removing(Map<String, RoaringBitmap> positions) {
    Map<String, RoaringBitmap> merged = RowSets.union(removed, positions);
    RoaringBitmap ofRows = merged.remove(TailRow.sourceOf(TailRow.UNCOMMITTED));
    List<NewRow> keptRows = new ArrayList<>();
    Set<String> moreKeyed = new HashSet<>(keyed);
    for (int i = 0; i < rows.size(); i++) {
      if (ofRows == null || !ofRows.contains(i)) {
        keptRows.add(rows.get(i));
      } else if (rows.get(i).keyed()) {
        // The row that takes its place is keyed too.
        moreKeyed.add(TailRow.sourceOf(TailRow.UNCOMMITTED));
      }
    }
    List<DataFile> kept = new ArrayList<>();
    for (DataFile file : added) {
      RoaringBitmap gone = merged.get(file.location());
      if (gone != null && gone.getLongCardinality() == file.recordCount()) {
        merged.remove(file.location());
      } else {
        kept.add(file);
      }
    }
    return new ChangeSet(kept, keptRows, merged, moreKeyed, reach, fieldIds, newKeys);
  }

  ChangeSet reaching(Reach least, Marks.Allotment ids) {
    return new ChangeSet(
        added, rows, removed, keyed, least.compareTo(reach) > 0 ? least : reach, ids, newKeys);
  }

  /** The same change under a definition in which partition columns may have been widened. */
  ChangeSet under(TableMetadata metadata) {
    TableMetadata complete = MetadataEdits.withPartitionSources(metadata);
    return new ChangeSet(
        added.stream().map(file -> conform(file, complete.spec(file.specId()))).toList(),
        rows,
        removed,
        keyed,
        reach,
        fieldIds,
        newKeys);
  }

  static DataFile conform(DataFile file, PartitionSpec spec) {
    return spec.fields().isEmpty() ? file : NewDataFile.like(file, spec, file.sortOrderId());
  }

  long rowsAdded() {
    return added.stream().mapToLong(DataFile::recordCount).sum()
        + rows.size()
        - (RowSets.count(removed) - rowsRemoved());
  }

  long rowsRemoved() {
    return RowSets.count(removedOfCommitted());
  }
}
