package dev.tarn.table;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.table.scan.LiveFile;
import dev.tarn.table.schema.MetadataEdits;
import dev.tarn.table.schema.TableOptions;
import dev.tarn.table.storage.DraftOperations;
import dev.tarn.table.write.DeleteWriter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.util.ContentFileUtil;
import org.roaringbitmap.RoaringBitmap;

/** Gives a table's metadata one more snapshot, and writes the delete files for it. */
final class SnapshotWriter {
  /**
   * A new position delete file takes in those of its data file that are at most this many times its
   * size. So a position is rewritten, and a reader opens a file, only for each power of about four.
   */
  private static final int ABSORBED_RATIO = 3;

  private final Warehouse warehouse;
  private final Attempt attempt;
  private final List<DeleteFile> deleteFiles = new ArrayList<>();

  SnapshotWriter(Warehouse warehouse, Attempt attempt) {
    this.warehouse = warehouse;
    this.attempt = attempt;
  }

  /** The delete files that it has written. */
  List<DeleteFile> deleteFiles() {
    return deleteFiles;
  }

  /** A snapshot with a change set's files and its removals from files. */
  TableMetadata change(TableMetadata metadata, Table table) {
    ChangeSet changes = table.changes();
    if (changes.added().isEmpty() && changes.removed().isEmpty()) {
      return metadata;
    }
    return snapshot(
        metadata,
        !changes.added().isEmpty(),
        draft -> {
          RowDelta delta = onThisThread(draft.table().newRowDelta());
          if (metadata.currentSnapshot() != null) {
            delta.validateFromSnapshot(metadata.currentSnapshot().snapshotId());
          }
          changes.added().forEach(delta::addRows);
          addDeletes(table, draft.current(), delta);
          delta.commit();
        });
  }

  /**
   * A snapshot in which files take the place of others.
   *
   * @param gone data files and delete files
   * @param sequenceNumber that of the snapshot that was read, so that later equality deletes apply
   */
  TableMetadata rewrite(
      TableMetadata metadata,
      List<? extends ContentFile<?>> gone,
      List<DataFile> added,
      List<DeleteWriter.Deletion> deletions,
      long sequenceNumber) {
    return snapshot(
        metadata,
        !added.isEmpty(),
        draft -> {
          RewriteFiles rewrite =
              onThisThread(draft.table().newRewrite())
                  .validateFromSnapshot(metadata.currentSnapshot().snapshotId());
          if (metadata.formatVersion() >= 2) {
            rewrite.dataSequenceNumber(sequenceNumber);
          }
          for (ContentFile<?> file : gone) {
            if (file instanceof DataFile data) {
              rewrite.deleteFile(data);
            } else {
              rewrite.deleteFile((DeleteFile) file);
            }
          }
          added.forEach(rewrite::addFile);
          write(draft.current(), deletions).forEach(rewrite::addFile);
          rewrite.commit();
        });
  }

  private TableMetadata snapshot(
      TableMetadata metadata, boolean addsFiles, Consumer<DraftOperations> change) {
    TableMetadata next =
        edited(
            metadata,
            complete -> {
              DraftOperations draft = new DraftOperations(complete, attempt.documents());
              change.accept(draft);
              return draft.current();
            });
    // DuckDB shreds the variants that it writes, and Spark fails on those unless it was told.
    return addsFiles
            && next.formatVersion() >= 3
            && TypeUtil.find(next.schema(), Type::isVariantType) != null
        ? shredding(next)
        : next;
  }

  /** Applies an edit that reads or writes manifests. */
  static TableMetadata edited(TableMetadata metadata, UnaryOperator<TableMetadata> edit) {
    TableMetadata complete = MetadataEdits.withPartitionSources(metadata);
    TableMetadata next = edit.apply(complete);
    if (next.equals(complete)) {
      return metadata;
    }
    return trim(complete.equals(metadata) ? next : MetadataEdits.redefine(next, metadata));
  }

  // Iceberg polls its own thread pools every 10 ms, which would dwarf a small commit.
  static <T extends SnapshotUpdate<T>> T onThisThread(T update) {
    return update
        .scanManifestsWith(CallingThread.EXECUTOR)
        .writeManifestsWith(CallingThread.EXECUTOR, 1);
  }

  /** The metadata with what the other declares of its files. */
  static TableMetadata declaredLike(TableMetadata metadata, TableMetadata other) {
    TableMetadata declared =
        other.specs().stream()
                .anyMatch(spec -> spec.fields().isEmpty() && metadata.spec(spec.specId()) == null)
            ? MovedRows.withUnpartitioned(metadata)
            : metadata;
    return other.propertyAsBoolean(TableProperties.PARQUET_SHRED_VARIANTS, false)
        ? shredding(declared)
        : declared;
  }

  private static TableMetadata shredding(TableMetadata metadata) {
    return metadata.propertyAsBoolean(TableProperties.PARQUET_SHRED_VARIANTS, false)
        ? metadata
        : MetadataEdits.withProperties(
            metadata, Map.of(TableProperties.PARQUET_SHRED_VARIANTS, "true"));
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
    List<DeleteWriter.Deletion> deletions = new ArrayList<>();
    for (LiveFile file :
        Stream.concat(
                warehouse.manifests().liveFiles(table.metadata()).stream(),
                table.changes().added().stream().map(LiveFile::of))
            .filter(file -> removed.containsKey(file.location()))
            .toList()) {
      RoaringBitmap positions = table.deletedFrom(file);
      boolean whole = positions.getLongCardinality() == file.data().recordCount();
      List<DeleteFile> replaced =
          file.positionDeletes().stream().filter(ContentFileUtil::isFileScoped).toList();
      if (whole) {
        delta.removeRows(file.data());
      } else if (metadata.formatVersion() >= 3) {
        deletions.add(new DeleteWriter.Deletion(file.data(), positions));
      } else {
        replaced =
            absorbed(
                replaced,
                RoaringBitmap.andNotCardinality(positions, warehouse.deletedRows().of(file)));
        List<DeleteFile> standing = new ArrayList<>(file.positionDeletes());
        standing.removeAll(replaced);
        RoaringBitmap said =
            warehouse.deletedRows().of(new LiveFile(file.data(), standing, List.of()));
        deletions.add(
            new DeleteWriter.Deletion(file.data(), RoaringBitmap.andNot(positions, said)));
      }
      replaced.forEach(delta::removeDeletes);
    }
    write(metadata, deletions).forEach(delta::addDeletes);
  }

  private static List<DeleteFile> absorbed(List<DeleteFile> files, long newPositions) {
    List<DeleteFile> absorbed = new ArrayList<>();
    long gathered = newPositions;
    for (DeleteFile file :
        files.stream().sorted(Comparator.comparingLong(DeleteFile::recordCount)).toList()) {
      if (file.recordCount() <= ABSORBED_RATIO * gathered) {
        absorbed.add(file);
        gathered += file.recordCount();
      }
    }
    return absorbed;
  }

  private List<DeleteFile> write(TableMetadata metadata, List<DeleteWriter.Deletion> deletions) {
    Map<String, RoaringBitmap> positions =
        deletions.stream()
            .collect(
                toMap(deletion -> deletion.file().location(), DeleteWriter.Deletion::positions));
    List<DeleteFile> written =
        warehouse.deleteWriter().write(metadata, deletions, attempt::created);
    for (DeleteFile delete : written) {
      warehouse
          .deletedRows()
          .remember(
              delete,
              delete.referencedDataFile(),
              requireNonNull(positions.get(delete.referencedDataFile())));
    }
    deleteFiles.addAll(written);
    return written;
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
}
