package dev.tarn.table;

import dev.tarn.catalog.Marks;
import dev.tarn.table.schema.MetadataEdits;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.TableMetadata;
import org.roaringbitmap.RoaringBitmap;

/**
 * What a transaction has done to one table, in a form that applies to a later version too.
 *
 * @param added data files that no commit names yet
 * @param removed positions by file, of committed and of added files; none was deleted before
 * @param keyed the added files whose primary keys must not also arrive from another transaction
 * @param fieldIds the column and partition ids that the new definition takes
 */
record ChangeSet(
    List<DataFile> added,
    Map<String, RoaringBitmap> removed,
    Set<String> keyed,
    Reach reach,
    Marks.Allotment fieldIds) {
  static final ChangeSet EMPTY =
      new ChangeSet(List.of(), Map.of(), Set.of(), Reach.ROWS, Marks.Allotment.NONE);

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
    return reach == Reach.ROWS && added.isEmpty() && removed.isEmpty();
  }

  ChangeSet adding(List<DataFile> files, boolean byKey) {
    Set<String> moreKeyed = new HashSet<>(keyed);
    // A later statement may move a keyed row into a file of its own.
    if (byKey || !keyed.isEmpty()) {
      files.forEach(file -> moreKeyed.add(file.location()));
    }
    return new ChangeSet(
        Stream.concat(added.stream(), files.stream()).toList(),
        removed,
        moreKeyed,
        reach,
        fieldIds);
  }

  ChangeSet removing(Map<String, RoaringBitmap> positions) {
    Map<String, RoaringBitmap> merged = new HashMap<>(removed);
    positions.forEach(
        (location, more) -> merged.merge(location, more, (a, b) -> RoaringBitmap.or(a, b)));
    List<DataFile> kept = new ArrayList<>();
    for (DataFile file : added) {
      RoaringBitmap gone = merged.get(file.location());
      if (gone != null && gone.getLongCardinality() == file.recordCount()) {
        merged.remove(file.location());
      } else {
        kept.add(file);
      }
    }
    return new ChangeSet(kept, merged, keyed, reach, fieldIds);
  }

  ChangeSet reaching(Reach least, Marks.Allotment ids) {
    return new ChangeSet(added, removed, keyed, least.compareTo(reach) > 0 ? least : reach, ids);
  }

  /** The same change under a definition in which partition columns may have been widened. */
  ChangeSet under(TableMetadata metadata) {
    TableMetadata complete = MetadataEdits.withPartitionSources(metadata);
    return new ChangeSet(
        added.stream().map(file -> conform(file, complete.spec(file.specId()))).toList(),
        removed,
        keyed,
        reach,
        fieldIds);
  }

  private static DataFile conform(DataFile file, PartitionSpec spec) {
    if (spec.fields().isEmpty()) {
      return file;
    }
    PartitionData partition = new PartitionData(spec.partitionType());
    for (int i = 0; i < partition.size(); i++) {
      Object value = file.partition().get(i, Object.class);
      partition.set(
          i,
          switch (partition.getType(i).typeId()) {
            case LONG -> value instanceof Number number ? (Object) number.longValue() : value;
            case DOUBLE -> value instanceof Number number ? (Object) number.doubleValue() : value;

            default -> value;
          });
    }
    return DataFiles.builder(spec)
        .withPath(file.location())
        .withFormat(file.format())
        .withPartition(partition)
        .withFileSizeInBytes(file.fileSizeInBytes())
        .withMetrics(
            new Metrics(
                file.recordCount(),
                file.columnSizes(),
                file.valueCounts(),
                file.nullValueCounts(),
                file.nanValueCounts(),
                file.lowerBounds(),
                file.upperBounds()))
        .withSplitOffsets(file.splitOffsets())
        .withSortOrderId(file.sortOrderId())
        .build();
  }

  long rowsAdded() {
    return added.stream().mapToLong(DataFile::recordCount).sum() - removedOfAdded();
  }

  long rowsRemoved() {
    return removed.values().stream().mapToLong(RoaringBitmap::getLongCardinality).sum()
        - removedOfAdded();
  }

  private long removedOfAdded() {
    return added.stream()
        .map(file -> removed.get(file.location()))
        .filter(Objects::nonNull)
        .mapToLong(RoaringBitmap::getLongCardinality)
        .sum();
  }
}
