package dev.tarn.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.Change;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Marks;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.table.scan.LiveFile;
import dev.tarn.table.schema.MetadataEdits;
import dev.tarn.table.schema.TableOptions;
import dev.tarn.table.storage.Documents;
import dev.tarn.table.storage.DraftOperations;
import dev.tarn.table.write.DeleteWriter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.util.ContentFileUtil;
import org.roaringbitmap.RoaringBitmap;

/**
 * Turns a change set into a table's next Iceberg version: at most one snapshot, and a metadata
 * file.
 */
final class VersionWriter {
  private final Warehouse warehouse;
  private final Documents.Batch documents;
  private final Consumer<String> created;

  VersionWriter(Warehouse warehouse, Documents.Batch documents, Consumer<String> created) {
    this.warehouse = warehouse;
    this.documents = documents;
    this.created = created;
  }

  /** {@code table} has been rebased onto {@code head}. */
  Change write(Table table, Optional<Entry> head) {
    Entry entry = table.entry();
    ChangeSet changes = table.changes();
    Marks marks = warehouse.catalog().marks(entry.id());
    if (changes.fieldIds().fieldIdsTaken(marks)) {
      throw Rebase.conflict(
          entry, "added a column or a partition field, perhaps on another branch");
    }
    TableMetadata metadata =
        MetadataEdits.raise(table.metadata(), marks).updateLocation(table.location());
    if (!changes.added().isEmpty() || !changes.removed().isEmpty()) {
      TableMetadata complete = MetadataEdits.withPartitionSources(metadata);
      TableMetadata next = addSnapshot(table, complete);
      metadata = trim(complete.equals(metadata) ? next : MetadataEdits.redefine(next, metadata));
    }
    if (!changes.added().isEmpty()) {
      metadata = declareShredding(metadata);
    }
    String location = MetadataEdits.fileFor(metadata, UUID.randomUUID());
    documents.put(location, TableMetadataParser.toJson(metadata).getBytes(UTF_8));
    Snapshot current = metadata.currentSnapshot();
    if (changes.reach() == ChangeSet.Reach.REPLACEMENT && current != null) {
      documents.copy(current.manifestListLocation());
      current.allManifests(documents).forEach(manifest -> documents.copy(manifest.path()));
    }
    long added = changes.rowsAdded();
    long removed = changes.rowsRemoved();
    if (changes.reach() == ChangeSet.Reach.REPLACEMENT && head.filter(Entry::live).isPresent()) {
      Table replaced = warehouse.table(head.get());
      added = rowsOnlyIn(table, replaced);
      removed = rowsOnlyIn(replaced, table);
    }
    return new Change(
        head,
        entry.withVersion(location),
        Set.of(),
        new Marks.Allotment(marks, marks.max(MetadataEdits.marksOf(metadata))),
        added,
        removed);
  }

  /** DuckDB shreds the variants that it writes, and Spark fails on those unless it was told. */
  private static TableMetadata declareShredding(TableMetadata metadata) {
    boolean undeclared =
        metadata.formatVersion() >= 3
            && !metadata.propertyAsBoolean(TableProperties.PARQUET_SHRED_VARIANTS, false)
            && TypeUtil.find(metadata.schema(), Type::isVariantType) != null;
    return undeclared
        ? TableMetadata.buildFrom(metadata)
            .setProperties(Map.of(TableProperties.PARQUET_SHRED_VARIANTS, "true"))
            .build()
        : metadata;
  }

  private TableMetadata addSnapshot(Table table, TableMetadata metadata) {
    DraftOperations draft = new DraftOperations(metadata, documents);
    // Iceberg polls its own thread pools every 10 ms, which would dwarf a small commit.
    RowDelta delta =
        draft
            .table()
            .newRowDelta()
            .scanManifestsWith(CallingThread.EXECUTOR)
            .writeManifestsWith(CallingThread.EXECUTOR, 1);
    if (metadata.currentSnapshot() != null) {
      delta.validateFromSnapshot(metadata.currentSnapshot().snapshotId());
    }
    table.changes().added().forEach(delta::addRows);
    addDeletes(table, metadata, delta);
    delta.commit();
    return draft.current();
  }

  private void addDeletes(Table table, TableMetadata metadata, RowDelta delta) {
    Map<String, RoaringBitmap> removed = table.changes().removed();
    if (removed.isEmpty()) {
      return;
    } else if (metadata.formatVersion() < 2) {
      throw new TarnException(
              ErrorCode.NOT_SUPPORTED,
              "table \"%s\" has format version 1, which cannot delete rows",
              table.entry().name())
          .withHint("ALTER TABLE … SET (format_version = 2) upgrades it.");
    }
    Map<String, DeleteWriter.Deletion> deletions = new LinkedHashMap<>();
    Stream.concat(
            warehouse.manifests().liveFiles(table.metadata()).stream(),
            table.changes().added().stream().map(LiveFile::of))
        .filter(file -> removed.containsKey(file.location()))
        .forEach(
            file -> {
              file.positionDeletes().stream()
                  .filter(ContentFileUtil::isFileScoped)
                  .forEach(delta::removeDeletes);
              RoaringBitmap positions = table.deletedFrom(file);
              if (positions.getLongCardinality() == file.data().recordCount()) {
                delta.removeRows(file.data());
              } else {
                deletions.put(file.location(), new DeleteWriter.Deletion(file.data(), positions));
              }
            });
    DeleteWriter writer =
        new DeleteWriter(
            warehouse.storage(), warehouse.scratch(), warehouse.duck(), warehouse.writeFunctions());
    for (DeleteFile delete : writer.write(metadata, List.copyOf(deletions.values()), created)) {
      delta.addDeletes(delete);
      warehouse
          .deletedRows()
          .remember(
              delete,
              delete.referencedDataFile(),
              requireNonNull(deletions.get(delete.referencedDataFile())).positions());
    }
  }

  /**
   * Keeps the metadata file, and so the cost of a commit, from growing with the table's history.
   */
  private static TableMetadata trim(TableMetadata metadata) {
    Set<Long> named =
        metadata.refs().values().stream().map(SnapshotRef::snapshotId).collect(toSet());
    // In format version 1 all sequence numbers are 0, and the list's order decides.
    List<Snapshot> newestFirst = new ArrayList<>(metadata.snapshots());
    Collections.reverse(newestFirst);
    List<Long> expired =
        newestFirst.stream()
            .sorted(Comparator.comparingLong(Snapshot::sequenceNumber).reversed())
            .skip(TableOptions.snapshotsKept(metadata))
            .map(Snapshot::snapshotId)
            .filter(id -> !named.contains(id))
            .toList();
    return expired.isEmpty()
        ? metadata
        : TableMetadata.buildFrom(metadata).removeSnapshots(expired).build();
  }

  private static long rowsOnlyIn(Table table, Table other) {
    Map<String, LiveFile> others = new HashMap<>();
    other.liveFiles().forEach(file -> others.put(file.location(), file));
    long rows = 0;
    for (LiveFile file : table.liveFiles()) {
      LiveFile twin = others.get(file.location());
      // A table whose delete files are lost must still be replaceable, so those are only counted.
      long deleted =
          file.positionDeletes().stream()
              .filter(ContentFileUtil::isFileScoped)
              .mapToLong(DeleteFile::recordCount)
              .sum();
      if (twin == null) {
        RoaringBitmap own =
            table.changes().removed().getOrDefault(file.location(), new RoaringBitmap());
        rows += file.data().recordCount() - deleted - own.getLongCardinality();
      } else {
        long twinDeleted =
            twin.positionDeletes().stream()
                .filter(ContentFileUtil::isFileScoped)
                .mapToLong(DeleteFile::recordCount)
                .sum();
        rows += Math.max(0, twinDeleted - deleted);
      }
    }
    return rows;
  }
}
