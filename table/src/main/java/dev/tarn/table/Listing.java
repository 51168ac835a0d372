package dev.tarn.table;

import static java.util.Objects.requireNonNullElse;

import dev.tarn.table.scan.LiveFile;
import dev.tarn.table.schema.MetadataEdits;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.util.ContentFileUtil;

/** A table's files and snapshots, as users are shown them. */
public final class Listing {
  private final Warehouse warehouse;
  private final Table table;
  private final TableMetadata metadata;

  /** A data file or a delete file. */
  public record StoredFile(
      String location,
      boolean deletes,
      String format,
      String partition,
      long records,
      long bytes) {}

  /** An Iceberg snapshot, as other engines see it. */
  public record StoredSnapshot(
      long id,
      OptionalLong parentId,
      long sequenceNumber,
      Instant committedAt,
      String operation,
      String manifestList,
      Map<String, String> summary) {}

  Listing(Warehouse warehouse, Table table) {
    this.warehouse = warehouse;
    this.table = table;
    this.metadata = table.metadata();
  }

  /** The files of this version. What is in the tail or not committed yet has no file. */
  public List<StoredFile> files() {
    List<ContentFile<?>> files =
        new ArrayList<>(table.beneathTail().liveFiles().stream().map(LiveFile::data).toList());
    if (metadata.currentSnapshot() != null) {
      files.addAll(warehouse.manifests().deleteFiles(metadata, metadata.currentSnapshot()));
    }
    return files.stream().map(this::describe).toList();
  }

  private StoredFile describe(ContentFile<?> file) {
    long bytes =
        file instanceof DeleteFile delete && ContentFileUtil.isDV(delete)
            ? delete.contentSizeInBytes()
            : file.fileSizeInBytes();
    return new StoredFile(
        warehouse.storage().resolve(file.location()),
        file.content() != FileContent.DATA,
        file.format().name().toLowerCase(Locale.ROOT),
        MetadataEdits.withPartitionSources(metadata)
            .spec(file.specId())
            .partitionToPath(file.partition()),
        file.recordCount(),
        bytes);
  }

  public List<StoredSnapshot> snapshots() {
    return metadata.snapshots().stream()
        .map(
            snapshot ->
                new StoredSnapshot(
                    snapshot.snapshotId(),
                    snapshot.parentId() == null
                        ? OptionalLong.empty()
                        : OptionalLong.of(snapshot.parentId()),
                    snapshot.sequenceNumber(),
                    Instant.ofEpochMilli(snapshot.timestampMillis()),
                    requireNonNullElse(snapshot.operation(), ""),
                    snapshot.manifestListLocation(),
                    Map.copyOf(requireNonNullElse(snapshot.summary(), Map.of()))))
        .toList();
  }
}
