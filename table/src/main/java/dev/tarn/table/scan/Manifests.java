package dev.tarn.table.scan;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tarn.common.Cancellation;
import dev.tarn.table.schema.MetadataEdits;
import dev.tarn.table.storage.Documents;
import dev.tarn.table.storage.Parallel;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ContentFileUtil;
import org.apache.iceberg.util.PartitionMap;
import org.jspecify.annotations.Nullable;

/**
 * The files of snapshots. Iceberg's own planner parses every manifest for every scan; this parses
 * each once, so a new snapshot costs only its new manifests.
 */
public final class Manifests {
  /** Statistics of one column of one file, at roughly 150 bytes each. */
  private static final long CACHED_STATISTICS = Runtime.getRuntime().maxMemory() / 8 / 150;

  private final Documents documents;
  private final FileIO io;
  private final Cache<Key, List<? extends ContentFile<?>>> manifests;
  private final Cache<Key, List<LiveFile>> snapshots;

  /**
   * Partition values are read as the types of today.
   *
   * @param inherited what a manifest's entries take from the list that names it
   */
  private record Key(
      String location, List<Types.StructType> partitionTypes, List<@Nullable Long> inherited) {}

  public Manifests(Documents documents) {
    this(
        documents,
        Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumWeight(CACHED_STATISTICS)
            .<Key, List<? extends ContentFile<?>>>weigher((key, files) -> weight(files))
            .build(),
        Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumWeight(CACHED_STATISTICS)
            .<Key, List<LiveFile>>weigher(
                (key, files) -> weight(files.stream().map(LiveFile::data).toList()))
            .build());
  }

  private Manifests(
      Documents documents,
      Cache<Key, List<? extends ContentFile<?>>> manifests,
      Cache<Key, List<LiveFile>> snapshots) {
    this.documents = documents;
    this.io = documents.batch();
    this.manifests = manifests;
    this.snapshots = snapshots;
  }

  /** With the same caches, for the same files under other credentials. */
  public Manifests over(Documents other) {
    return new Manifests(other, manifests, snapshots);
  }

  private static int weight(List<? extends ContentFile<?>> files) {
    long weight = 10;
    for (ContentFile<?> file : files) {
      weight += 4 + (file.valueCounts() == null ? 0 : file.valueCounts().size());
    }
    return (int) Math.min(weight, Integer.MAX_VALUE);
  }

  /** The data files of the current snapshot, oldest first. */
  public List<LiveFile> liveFiles(TableMetadata version) {
    TableMetadata metadata = MetadataEdits.withPartitionSources(version);
    Snapshot snapshot = metadata.currentSnapshot();
    if (snapshot == null) {
      return List.of();
    }
    return snapshots.get(
        keyOf(metadata, snapshot),
        unused -> match(metadata, dataFiles(metadata, snapshot), deleteFiles(metadata, snapshot)));
  }

  private static Key keyOf(TableMetadata metadata, Snapshot snapshot) {
    return new Key(
        snapshot.manifestListLocation(),
        metadata.specs().stream().map(PartitionSpec::partitionType).toList(),
        List.of());
  }

  /** Reads, side by side, the manifests that {@link #liveFiles} would ask a store for in turn. */
  public void load(TableMetadata version, Cancellation cancellation) {
    TableMetadata metadata = MetadataEdits.withPartitionSources(version);
    Snapshot snapshot = metadata.currentSnapshot();
    if (snapshot != null && snapshots.getIfPresent(keyOf(metadata, snapshot)) == null) {
      Parallel.forEach(
          documents.parsing(snapshot.manifestListLocation(), () -> snapshot.allManifests(io)),
          cancellation,
          manifest -> {
            if (manifest.content() == ManifestContent.DATA) {
              dataFiles(metadata, List.of(manifest));
            } else {
              deleteFiles(metadata, List.of(manifest));
            }
          });
    }
  }

  public List<DataFile> dataFiles(TableMetadata metadata, Snapshot snapshot) {
    return dataFiles(
        metadata,
        documents.parsing(snapshot.manifestListLocation(), () -> snapshot.dataManifests(io)));
  }

  public List<DataFile> dataFiles(TableMetadata metadata, List<ManifestFile> list) {
    return files(
        metadata,
        list,
        DataFile.class,
        (manifest, specs) -> ManifestFiles.read(manifest, io, specs));
  }

  public List<DeleteFile> deleteFiles(TableMetadata metadata, Snapshot snapshot) {
    return deleteFiles(
        metadata,
        documents.parsing(snapshot.manifestListLocation(), () -> snapshot.deleteManifests(io)));
  }

  public List<DeleteFile> deleteFiles(TableMetadata metadata, List<ManifestFile> list) {
    return files(
        metadata,
        list,
        DeleteFile.class,
        (manifest, specs) -> ManifestFiles.readDeleteManifest(manifest, io, specs));
  }

  private <F extends ContentFile<F>> List<F> files(
      TableMetadata metadata,
      List<ManifestFile> list,
      Class<F> kind,
      BiFunction<ManifestFile, Map<Integer, PartitionSpec>, CloseableIterable<F>> open) {
    TableMetadata complete = MetadataEdits.withPartitionSources(metadata);
    List<F> files = new ArrayList<>();
    for (ManifestFile manifest : list) {
      Key key =
          new Key(
              manifest.path(),
              List.of(complete.spec(manifest.partitionSpecId()).partitionType()),
              Arrays.asList(
                  manifest.firstRowId(),
                  manifest.sequenceNumber(),
                  manifest.snapshotId(),
                  (long) manifest.partitionSpecId()));
      manifests
          .get(
              key,
              unused ->
                  documents.parsing(
                      manifest.path(), () -> read(open.apply(manifest, complete.specsById()))))
          .forEach(file -> files.add(kind.cast(file)));
    }
    files.sort(Comparator.comparing(ContentFile::dataSequenceNumber));
    return files;
  }

  private static <F> List<F> read(CloseableIterable<F> manifest) {
    try (manifest) {
      List<F> files = new ArrayList<>();
      manifest.forEach(files::add);
      return files;
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /** Applies the scoping rules of the table spec's "Scan Planning". */
  private static List<LiveFile> match(
      TableMetadata metadata, List<DataFile> data, List<DeleteFile> deletes) {
    Map<String, List<DeleteFile>> byFile = new HashMap<>();
    PartitionMap<List<DeleteFile>> byPartition = PartitionMap.create(metadata.specsById());
    List<DeleteFile> global = new ArrayList<>();
    for (DeleteFile delete : deletes) {
      String target = ContentFileUtil.referencedDataFileLocation(delete);
      if (target != null) {
        byFile.computeIfAbsent(target, unused -> new ArrayList<>()).add(delete);
      } else if (delete.content() == FileContent.EQUALITY_DELETES
          && metadata.spec(delete.specId()).isUnpartitioned()) {
        global.add(delete);
      } else {
        byPartition
            .computeIfAbsent(delete.specId(), delete.partition(), ArrayList::new)
            .add(delete);
      }
    }
    List<LiveFile> live = new ArrayList<>();
    for (DataFile file : data) {
      List<DeleteFile> candidates = new ArrayList<>(global);
      candidates.addAll(byFile.getOrDefault(file.location(), List.of()));
      candidates.addAll(
          Objects.requireNonNullElse(byPartition.get(file.specId(), file.partition()), List.of()));
      live.add(candidates.isEmpty() ? LiveFile.of(file) : withDeletes(file, candidates));
    }
    return List.copyOf(live);
  }

  private static LiveFile withDeletes(DataFile file, List<DeleteFile> candidates) {
    long sequence = file.dataSequenceNumber();
    List<DeleteFile> positions =
        candidates.stream()
            .filter(
                delete ->
                    delete.content() == FileContent.POSITION_DELETES
                        && delete.dataSequenceNumber() >= sequence)
            .toList();
    // A deletion vector holds all that earlier position deletes said of its file.
    List<DeleteFile> vector = positions.stream().filter(ContentFileUtil::isDV).toList();
    return new LiveFile(
        file,
        vector.isEmpty() ? positions : vector,
        candidates.stream()
            .filter(
                delete ->
                    delete.content() == FileContent.EQUALITY_DELETES
                        && delete.dataSequenceNumber() > sequence)
            .toList());
  }

  /** The data and delete files that reading a version's current snapshot opens. */
  public Set<String> filesOfCurrent(TableMetadata metadata) {
    return liveFiles(metadata).stream()
        .flatMap(
            file ->
                Stream.<ContentFile<?>>concat(
                    Stream.of(file.data()),
                    Stream.concat(
                        file.positionDeletes().stream(), file.equalityDeletes().stream())))
        .map(ContentFile::location)
        .collect(Collectors.toSet());
  }
}
