package dev.tarn.table.external;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.table.schema.MetadataEdits;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.util.ManifestFileUtil;
import org.apache.iceberg.util.Pair;

/**
 * Takes in the snapshots of one commit to one table. It reads only the manifests in which a
 * snapshot differs from its parent, so its cost follows the change.
 */
final class Admission {
  private static final int LAST_ENTRY_FIELD = 4;

  private final Submission submission;
  private final ForeignFiles files;
  private final ManifestLists lists;
  private final Confinement confinement;
  private final TableMetadata base;
  private final TableMetadata next;
  private final Map<Long, List<ManifestFile>> admitted = new HashMap<>();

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
          manifest.hasAddedFiles() || manifest.hasExistingFiles());
    }
  }

  private record Difference(List<ContentFile<?>> arrived, List<ContentFile<?>> gone) {}

  Admission(
      Submission submission,
      ManifestLists lists,
      Confinement confinement,
      TableMetadata base,
      TableMetadata next) {
    this.submission = submission;
    this.files = submission.files();
    this.lists = lists;
    this.confinement = confinement;
    this.base = base;
    this.next = next;
  }

  /** Checks the paths that a snapshot adds to its parent's. Its manifests get copies. */
  RowChanges admit(Optional<Snapshot> parent, Snapshot snapshot) {
    List<ManifestFile> before = parent.map(this::trusted).orElse(List.of());
    accept("manifest list", ManifestLists.locationOf(snapshot));
    List<ManifestFile> after =
        parsing(snapshot.manifestListLocation(), () -> lists.read(snapshot, files));
    Set<String> known = before.stream().map(ManifestFile::path).collect(toSet());
    after.stream()
        .map(ManifestFile::path)
        .filter(path -> !known.contains(path))
        .forEach(path -> accept("manifest", path));
    Difference difference = difference(parent, before, after);
    Set<String> kept = difference.gone().stream().map(ContentFile::location).collect(toSet());
    for (ContentFile<?> file : difference.arrived()) {
      checkNumbers(file, snapshot);
      if (!kept.contains(file.location())) {
        accept(file.content() == FileContent.DATA ? "data file" : "delete file", file.location());
      }
    }
    admitted.put(snapshot.snapshotId(), after);
    submission.whenApplied(() -> lists.replace(parent, snapshot, after));
    return changes(difference, after);
  }

  /** No later delete would reach a file from the future, and later rows would take its row ids. */
  private static void checkNumbers(ContentFile<?> file, Snapshot snapshot) {
    if (file.recordCount() < 0 || file.fileSizeInBytes() < 0) {
      throw new ValidationException("%s has a negative size or record count", file.location());
    } else if (file.dataSequenceNumber() == null
        || file.dataSequenceNumber() < 0
        || file.dataSequenceNumber() > snapshot.sequenceNumber()) {
      throw new ValidationException(
          "%s has a sequence number that its snapshot has not reached", file.location());
    } else if (file.content() == FileContent.DATA
        && file.firstRowId() != null
        && snapshot.firstRowId() != null
        && file.firstRowId() > snapshot.firstRowId() + snapshot.addedRows() - file.recordCount()) {
      throw new ValidationException(
          "%s has row ids that its snapshot has not claimed", file.location());
    }
  }

  /** A client judges which specs are unused by a version that may be out of date. */
  void checkRemovedSpecs() {
    if (!next.specsById().keySet().containsAll(base.specsById().keySet())) {
      for (Snapshot snapshot : next.snapshots()) {
        if (base.snapshot(snapshot.snapshotId()) != null
            && !trusted(snapshot).stream()
                .map(ManifestFile::partitionSpecId)
                .allMatch(next.specsById()::containsKey)) {
          throw new CommitFailedException(
              "Snapshot %s still uses a partition spec that would be removed",
              snapshot.snapshotId());
        }
      }
    }
  }

  /** Compares two snapshots, neither of which need be the other's parent. */
  RowChanges between(Optional<Snapshot> from, Optional<Snapshot> to) {
    List<ManifestFile> after = to.map(this::trusted).orElse(List.of());
    return changes(difference(from, from.map(this::trusted).orElse(List.of()), after), after);
  }

  void accept(String what, String location) {
    confinement.check(what, location);
    if (confinement.holds(location)) {
      submission.arrived(confinement.folder(), location);
    }
  }

  // The past of a registered table has no copies, so a writer may have changed it since.
  private List<ManifestFile> trusted(Snapshot snapshot) {
    if (!admitted.containsKey(snapshot.snapshotId()) && !lists.isCommitted(snapshot, files)) {
      admit(Optional.empty(), snapshot);
    }
    return admitted.computeIfAbsent(snapshot.snapshotId(), unused -> lists.read(snapshot, files));
  }

  private static RowChanges changes(Difference difference, List<ManifestFile> after) {
    boolean emptied =
        after.stream()
            .map(ListedAs::of)
            .noneMatch(manifest -> manifest.live() && manifest.content() == ManifestContent.DATA);
    return RowChanges.of(difference.arrived(), difference.gone(), emptied);
  }

  private Difference difference(
      Optional<Snapshot> parent, List<ManifestFile> before, List<ManifestFile> after) {
    TableMetadata earlier =
        parent.filter(snapshot -> base.snapshot(snapshot.snapshotId()) != null).isPresent()
            ? base
            : next;
    Map<List<Object>, Deque<ContentFile<?>>> gone = new HashMap<>();
    forEachFile(
        earlier,
        without(before, after),
        (identity, file) -> gone.computeIfAbsent(identity, unused -> new ArrayDeque<>()).add(file));
    List<ContentFile<?>> arrived = new ArrayList<>();
    forEachFile(
        next,
        without(after, before),
        (identity, file) -> {
          Deque<ContentFile<?>> same = gone.get(identity);
          if (same == null || same.poll() == null) {
            arrived.add(file);
          }
        });
    return new Difference(arrived, gone.values().stream().flatMap(Deque::stream).toList());
  }

  /** A manifest that is listed twice counts twice, as its rows would. */
  private static List<ManifestFile> without(
      List<ManifestFile> manifests, List<ManifestFile> others) {
    Map<ListedAs, Integer> unmatched = new HashMap<>();
    others.forEach(other -> unmatched.merge(ListedAs.of(other), 1, Integer::sum));
    List<ManifestFile> rest = new ArrayList<>();
    for (ManifestFile manifest : manifests) {
      if (unmatched.merge(ListedAs.of(manifest), -1, Integer::sum) < 0) {
        rest.add(manifest);
      }
    }
    return rest;
  }

  private void forEachFile(
      TableMetadata metadata,
      List<ManifestFile> manifests,
      BiConsumer<List<Object>, ContentFile<?>> action) {
    for (ManifestFile manifest : manifests) {
      Map<Integer, PartitionSpec> specs = MetadataEdits.withPartitionSources(metadata).specsById();
      PartitionSpec spec = specs.get(manifest.partitionSpecId());
      if (spec == null) {
        throw new ValidationException(
            "%s uses partition spec %s, which the table lacks",
            manifest.path(), manifest.partitionSpecId());
      }
      List<ContentFile<?>> live = parsing(manifest.path(), () -> read(manifest, specs));
      // Engines skip a manifest that its list calls empty, and Tarn's scans do not.
      if (!live.isEmpty() && !ListedAs.of(manifest).live()) {
        throw new ValidationException(
            "%s has files, but its manifest list counts none", manifest.path());
      }
      live.forEach(
          file ->
              action.accept(
                  identity(file, manifest, spec), (ContentFile<?>) file.copyWithoutStats()));
    }
  }

  private List<ContentFile<?>> read(ManifestFile manifest, Map<Integer, PartitionSpec> specs) {
    checkForm(manifest, files.read(manifest.path()));
    try (CloseableIterable<? extends ContentFile<?>> reader =
        manifest.content() == ManifestContent.DATA
            ? ManifestFiles.read(manifest, files, specs)
            : ManifestFiles.readDeleteManifest(manifest, files, specs)) {
      List<ContentFile<?>> live = new ArrayList<>();
      reader.forEach(live::add);
      return live;
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /** A manifest list that has a copy counts as checked, so no manifest may double as one. */
  private static void checkForm(ManifestFile manifest, byte[] content) {
    try (DataFileStream<Object> avro =
        new DataFileStream<>(new ByteArrayInputStream(content), new GenericDatumReader<>())) {
      boolean onlyEntries =
          avro.getSchema().getFields().stream()
              .allMatch(
                  field ->
                      field.getObjectProp("field-id") instanceof Integer id
                          && id <= LAST_ENTRY_FIELD);
      if (!onlyEntries || manifest.length() != content.length) {
        throw new TarnException(
            ErrorCode.BAD_FILE_FORMAT,
            "%s is not the manifest that its list describes",
            manifest.path());
      }
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /** All that decides which of a file's rows a scan gives. To change any is to replace the file. */
  private static List<Object> identity(
      ContentFile<?> file, ManifestFile manifest, PartitionSpec spec) {
    return List.of(
        file.location(),
        spec.isUnpartitioned()
            || ManifestFileUtil.canContainAny(
                manifest,
                List.of(Pair.of(spec.specId(), file.partition())),
                Map.of(spec.specId(), spec)),
        requireNonNullElse(file.dataSequenceNumber(), 0L) >= manifest.minSequenceNumber(),
        file.format(),
        requireNonNullElse(file.splitOffsets(), List.of()),
        requireNonNullElse(file.valueCounts(), Map.of()),
        requireNonNullElse(file.nanValueCounts(), Map.of()),
        file.content(),
        file.fileSizeInBytes(),
        file.recordCount(),
        requireNonNullElse(file.dataSequenceNumber(), 0L),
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

  private static <T> T parsing(String location, Supplier<T> parser) {
    try {
      return parser.get();
    } catch (TarnException known) {
      throw known;
    } catch (RuntimeException failure) {
      throw new TarnException(
              ErrorCode.BAD_FILE_FORMAT, "%s is not an Iceberg manifest or manifest list", location)
          .causedBy(failure);
    }
  }
}
