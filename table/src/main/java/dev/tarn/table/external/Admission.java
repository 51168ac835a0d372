package dev.tarn.table.external;

import static java.util.stream.Collectors.toSet;

import dev.tarn.table.external.ManifestDecoder.Listed;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ValidationException;
import org.jspecify.annotations.Nullable;

/**
 * Takes in the snapshots of one commit to one table. It reads only the manifests in which a
 * snapshot differs from its parent, so its cost follows the change.
 */
final class Admission {
  private final Submission submission;
  private final ForeignFiles files;
  private final ManifestLists lists;
  private final Confinement confinement;
  private final TableMetadata base;
  private final TableMetadata next;
  private final Map<Long, List<ManifestFile>> admitted = new HashMap<>();

  private @Nullable Set<String> committed;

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
    List<ManifestFile> after = lists.read(snapshot, files);
    Set<String> known = before.stream().map(ManifestFile::path).collect(toSet());
    after.stream()
        .map(ManifestFile::path)
        .filter(path -> !known.contains(path))
        .forEach(path -> accept("manifest", path));
    SnapshotDifference difference = difference(parent, before, after);
    Set<String> kept = difference.gone().stream().map(ContentFile::location).collect(toSet());
    for (Listed listed : difference.arrived()) {
      ContentFile<?> file = listed.file();
      checkNumbers(listed, snapshot);
      if (!kept.contains(file.location())) {
        accept(file.content() == FileContent.DATA ? "data file" : "delete file", file.location());
      }
    }
    admitted.put(snapshot.snapshotId(), after);
    submission.whenApplied(() -> lists.replace(parent, snapshot, after));
    return difference.rows();
  }

  /** No later delete would reach a file from the future, and later rows would take its row ids. */
  private static void checkNumbers(Listed listed, Snapshot snapshot) {
    ContentFile<?> file = listed.file();
    if (file.recordCount() < 0 || file.fileSizeInBytes() < 0) {
      throw new ValidationException("%s has a negative size or record count", file.location());
    } else if (listed.sequence() == null
        || listed.sequence() < 0
        || listed.sequence() > snapshot.sequenceNumber()) {
      throw new ValidationException(
          "%s has a sequence number that its snapshot has not reached", file.location());
    } else if (file.content() == FileContent.DATA
        && listed.firstRowId() != null
        && snapshot.firstRowId() != null
        && listed.firstRowId()
            > snapshot.firstRowId() + snapshot.addedRows() - file.recordCount()) {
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
    return difference(from, from.map(this::trusted).orElse(List.of()), after).rows();
  }

  void accept(String what, String location) {
    if (confinement.holds(location)) {
      submission.arrived(confinement.folder(), location);
      submission.names(location, this::wasCommitted);
    } else {
      confinement.check(what, location);
      submission.names(location, anotherTables -> true);
    }
  }

  /**
   * A cherry-pick adds the files of an older snapshot. A new table is its own base, and has none.
   */
  private boolean wasCommitted(String location) {
    if (committed == null) {
      committed = base.equals(next) ? Set.of() : submission.newFiles().reachedBy(base);
    }
    return committed.contains(location);
  }

  // The past of a registered table has no copies, so a writer may have changed it since.
  private List<ManifestFile> trusted(Snapshot snapshot) {
    if (!admitted.containsKey(snapshot.snapshotId()) && !lists.isCommitted(snapshot, files)) {
      admit(Optional.empty(), snapshot);
    }
    return admitted.computeIfAbsent(snapshot.snapshotId(), unused -> lists.read(snapshot, files));
  }

  private SnapshotDifference difference(
      Optional<Snapshot> parent, List<ManifestFile> before, List<ManifestFile> after) {
    TableMetadata earlier =
        parent.filter(snapshot -> base.snapshot(snapshot.snapshotId()) != null).isPresent()
            ? base
            : next;
    return new SnapshotDifference(files, earlier, before, next, after);
  }
}
