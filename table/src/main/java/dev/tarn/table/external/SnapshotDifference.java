package dev.tarn.table.external;

import static java.util.Objects.requireNonNullElse;

import dev.tarn.table.external.ManifestDecoder.Listed;
import dev.tarn.table.schema.MetadataEdits;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.util.ManifestFileUtil;
import org.apache.iceberg.util.Pair;

/**
 * The files that one snapshot has and another lacks. Only the manifests in which they differ are
 * read, so the cost follows the change.
 */
final class SnapshotDifference {
  private final ForeignFiles files;
  private final List<Listed> arrived = new ArrayList<>();
  private final Map<List<Object>, Deque<ContentFile<?>>> gone = new HashMap<>();
  private final boolean emptied;

  /** What a manifest's entry in a list says of how its files are read. */
  private record ListedAs(
      String path,
      long length,
      ManifestContent content,
      int spec,
      long sequence,
      long minSequence,
      List<List<Object>> partitions,
      boolean live) {
    static ListedAs of(ManifestFile manifest) {
      return new ListedAs(
          manifest.path(),
          manifest.length(),
          manifest.content(),
          manifest.partitionSpecId(),
          manifest.sequenceNumber(),
          manifest.minSequenceNumber(),
          requireNonNullElse(manifest.partitions(), List.<ManifestFile.PartitionFieldSummary>of())
              .stream()
              .map(
                  field ->
                      Arrays.<Object>asList(
                          field.containsNull(),
                          field.containsNaN(),
                          field.lowerBound(),
                          field.upperBound()))
              .toList(),
          isLive(manifest));
    }
  }

  private interface Visitor {
    void visit(Listed listed, ManifestFile manifest, PartitionSpec spec);
  }

  SnapshotDifference(
      ForeignFiles files,
      TableMetadata earlier,
      List<ManifestFile> before,
      TableMetadata later,
      List<ManifestFile> after) {
    this.files = files;
    this.emptied =
        after.stream()
            .noneMatch(manifest -> isLive(manifest) && manifest.content() == ManifestContent.DATA);
    // A manifest that is listed twice counts twice, as its rows would.
    Map<ListedAs, Deque<ManifestFile>> unmatched = new HashMap<>();
    before.forEach(
        manifest ->
            unmatched
                .computeIfAbsent(ListedAs.of(manifest), unused -> new ArrayDeque<>(1))
                .add(manifest));
    List<ManifestFile> added =
        after.stream().filter(manifest -> !take(unmatched, ListedAs.of(manifest))).toList();
    forEachFile(
        earlier,
        unmatched.values().stream().flatMap(Deque::stream).toList(),
        (listed, manifest, spec) ->
            gone.computeIfAbsent(identity(listed, manifest, spec), unused -> new ArrayDeque<>())
                .add(listed.withoutStatistics().file()));
    forEachFile(
        later,
        added,
        (listed, manifest, spec) -> {
          if (gone.isEmpty() || !take(gone, identity(listed, manifest, spec))) {
            arrived.add(listed.withoutStatistics());
          }
        });
  }

  private static <K> boolean take(Map<K, ? extends Deque<?>> unmatched, K key) {
    Deque<?> same = unmatched.get(key);
    return same != null && same.poll() != null;
  }

  private static boolean isLive(ManifestFile manifest) {
    return manifest.hasAddedFiles() || manifest.hasExistingFiles();
  }

  List<Listed> arrived() {
    return arrived;
  }

  List<ContentFile<?>> gone() {
    return gone.values().stream().flatMap(Deque::stream).toList();
  }

  RowChanges rows() {
    return RowChanges.of(
        arrived.stream().<ContentFile<?>>map(Listed::file).toList(), gone(), emptied);
  }

  private void forEachFile(TableMetadata metadata, List<ManifestFile> manifests, Visitor visitor) {
    for (ManifestFile manifest : manifests) {
      PartitionSpec spec =
          MetadataEdits.withPartitionSources(metadata).spec(manifest.partitionSpecId());
      if (spec == null) {
        throw new ValidationException(
            "%s uses partition spec %s, which the table lacks",
            manifest.path(), manifest.partitionSpecId());
      }
      List<Listed> live = ManifestDecoder.liveFiles(manifest, spec, files.read(manifest.path()));
      // Engines skip a manifest that its list calls empty, and Tarn's scans do not.
      if (!live.isEmpty() && !isLive(manifest)) {
        throw new ValidationException(
            "%s has files, but its manifest list counts none", manifest.path());
      }
      live.forEach(listed -> visitor.visit(listed, manifest, spec));
    }
  }

  /** All that decides which of a file's rows a scan gives. To change any is to replace the file. */
  private static List<Object> identity(Listed listed, ManifestFile manifest, PartitionSpec spec) {
    ContentFile<?> file = listed.file();
    return List.of(
        file.location(),
        spec.isUnpartitioned()
            || ManifestFileUtil.canContainAny(
                manifest,
                List.of(Pair.of(spec.specId(), file.partition())),
                Map.of(spec.specId(), spec)),
        requireNonNullElse(listed.sequence(), 0L) >= manifest.minSequenceNumber(),
        file.format(),
        requireNonNullElse(file.splitOffsets(), List.of()),
        requireNonNullElse(file.valueCounts(), Map.of()),
        requireNonNullElse(file.nanValueCounts(), Map.of()),
        file.content(),
        file.fileSizeInBytes(),
        file.recordCount(),
        requireNonNullElse(listed.sequence(), 0L),
        spec.partitionToPath(file.partition()),
        requireNonNullElse(file.lowerBounds(), Map.of()),
        requireNonNullElse(file.upperBounds(), Map.of()),
        requireNonNullElse(file.nullValueCounts(), Map.of()),
        file instanceof DeleteFile delete
            ? Arrays.asList(
                delete.contentOffset(),
                delete.contentSizeInBytes(),
                delete.referencedDataFile(),
                delete.equalityFieldIds())
            : List.of());
  }
}
