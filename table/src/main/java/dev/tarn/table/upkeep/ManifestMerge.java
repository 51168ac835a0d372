package dev.tarn.table.upkeep;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.tarn.table.CallingThread;
import dev.tarn.table.storage.DraftOperations;
import java.util.Set;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.FileIO;

/**
 * Joins a table's small data manifests, in tiers. Writers of deletes merge their manifests
 * themselves.
 */
final class ManifestMerge {
  private static final long FULL_BYTES = TableProperties.MANIFEST_TARGET_SIZE_BYTES_DEFAULT;
  private static final Tiers TIERS = new Tiers(16, 6);

  private ManifestMerge() {}

  /** The paths of the manifests that are worth merging now. */
  static Set<String> due(TableMetadata metadata, FileIO io) {
    Snapshot current = metadata.currentSnapshot();
    if (current == null) {
      return Set.of();
    }
    return current.dataManifests(io).stream()
        .filter(manifest -> manifest.length() <= FULL_BYTES / 2)
        .collect(groupingBy(ManifestFile::partitionSpecId))
        .values()
        .stream()
        .flatMap(manifests -> TIERS.choose(manifests, ManifestFile::length, FULL_BYTES).stream())
        .map(ManifestFile::path)
        .collect(toSet());
  }

  static TableMetadata apply(TableMetadata metadata, FileIO io) {
    Set<String> due = due(metadata, io);
    if (due.isEmpty()) {
      return metadata;
    }
    DraftOperations draft = new DraftOperations(metadata, io);
    draft
        .table()
        .rewriteManifests()
        .scanManifestsWith(CallingThread.EXECUTOR)
        .rewriteIf(manifest -> due.contains(manifest.path()))
        .clusterBy(file -> "")
        .commit();
    return draft.current();
  }
}
