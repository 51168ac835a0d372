package dev.tarn.table.changes;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.tarn.common.Cancellation;
import dev.tarn.duck.DuckSession;
import dev.tarn.table.Warehouse;
import dev.tarn.table.changes.Difference.InFile;
import dev.tarn.table.changes.Difference.Sign;
import dev.tarn.table.scan.LiveFile;
import dev.tarn.table.storage.Documents;
import dev.tarn.table.tail.RowSets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Compares which positions of which data files are live in two versions of a table. */
final class FileDifferences {
  private final Warehouse warehouse;
  private final Cancellation cancellation;
  private final Survivors survivors;

  FileDifferences(Warehouse warehouse, DuckSession session) {
    this.warehouse = warehouse;
    this.cancellation = session.cancellation();
    this.survivors = new Survivors(warehouse, session);
  }

  /** An absent version is that of a table which does not exist. */
  List<InFile> between(Optional<State> before, Optional<State> after) {
    boolean compacted = false;
    if (before.isPresent()
        && after.isPresent()
        && before.get().tail().removed().equals(after.get().tail().removed())) {
      TableMetadata version = after.get().metadata();
      Optional<List<DataFile>> appended = appended(before.get().metadata(), version);
      if (appended.isPresent()) {
        List<InFile> added = new ArrayList<>();
        for (DataFile file : appended.get()) {
          RoaringBitmap rows = RoaringBitmap.bitmapOfRange(0, file.recordCount());
          rows.andNot(after.get().removedByTail(file.location()));
          if (!rows.isEmpty()) {
            added.add(new InFile(Sign.ADDED, version, file, rows));
          }
        }
        return added;
      }
      compacted = onlyReplaces(before.get().metadata().currentSnapshot(), version);
    }
    Map<String, LiveFile> was = filesOf(before);
    Map<String, LiveFile> is = filesOf(after);
    for (String location : List.copyOf(was.keySet())) {
      if (isAlike(location, was, is, before, after)) {
        was.remove(location);
        is.remove(location);
      }
    }
    if (compacted && Stream.of(was, is).anyMatch(FileDifferences::hasEqualityDeletes)) {
      return List.of();
    }
    Map<String, RoaringBitmap> old = liveRows(before, was.values());
    Map<String, RoaringBitmap> now = liveRows(after, is.values());
    // Other engines' word that a rewrite changed no row is taken, unless the counts belie it.
    if (compacted && RowSets.count(old) == RowSets.count(now)) {
      return List.of();
    }
    return Stream.concat(
            rows(Sign.REMOVED, before, was, RowSets.minus(old, now)),
            rows(Sign.ADDED, after, is, RowSets.minus(now, old)))
        .toList();
  }

  /**
   * The new files, if the later version has all the manifests of the earlier and no delete that
   * could apply to the new ones. Only their own manifests are read.
   */
  private Optional<List<DataFile>> appended(TableMetadata before, TableMetadata after) {
    List<ManifestFile> earlier = manifestsOf(before);
    List<ManifestFile> later = manifestsOf(after);
    Set<String> known = earlier.stream().map(ManifestFile::path).collect(toSet());
    Set<String> kept = later.stream().map(ManifestFile::path).collect(toSet());
    List<ManifestFile> added =
        later.stream().filter(manifest -> !known.contains(manifest.path())).toList();
    long lastDelete =
        later.stream()
            .filter(manifest -> manifest.content() == ManifestContent.DELETES)
            .mapToLong(ManifestFile::sequenceNumber)
            .max()
            .orElse(-1);
    boolean onlyAdds =
        kept.containsAll(known)
            && added.stream()
                .allMatch(
                    manifest ->
                        manifest.content() == ManifestContent.DATA
                            && manifest.minSequenceNumber() > lastDelete);
    return onlyAdds ? Optional.of(warehouse.manifests().dataFiles(after, added)) : Optional.empty();
  }

  /** A manifest that only records removals is left out of the next snapshot. */
  private List<ManifestFile> manifestsOf(TableMetadata version) {
    Snapshot snapshot = version.currentSnapshot();
    Documents documents = warehouse.documents();
    return snapshot == null
        ? List.of()
        : documents
            .parsing(
                snapshot.manifestListLocation(), () -> snapshot.allManifests(documents.batch()))
            .stream()
            .filter(manifest -> manifest.hasAddedFiles() || manifest.hasExistingFiles())
            .toList();
  }

  /** Whether only compactions lead from a snapshot to a version's current one. */
  private static boolean onlyReplaces(@Nullable Snapshot from, TableMetadata version) {
    Snapshot snapshot = version.currentSnapshot();
    for (int steps = version.snapshots().size();
        from != null && snapshot != null && steps > 0;
        steps--) {
      Long parent = snapshot.parentId();
      if (parent == null || !DataOperations.REPLACE.equals(snapshot.operation())) {
        return false;
      } else if (parent == from.snapshotId()) {
        return true;
      }
      snapshot = version.snapshot(parent);
    }
    return false;
  }

  private Map<String, LiveFile> filesOf(Optional<State> state) {
    Map<String, LiveFile> files = new HashMap<>();
    state.ifPresent(
        version ->
            warehouse
                .manifests()
                .liveFiles(version.metadata())
                .forEach(
                    file ->
                        files.put(file.location(), Survivors.narrowed(file, version.metadata()))));
    return files;
  }

  private static boolean isAlike(
      String location,
      Map<String, LiveFile> was,
      Map<String, LiveFile> is,
      Optional<State> before,
      Optional<State> after) {
    LiveFile later = is.get(location);
    return later != null
        && requireNonNull(was.get(location)).deletes().equals(later.deletes())
        && before
            .orElseThrow()
            .removedByTail(location)
            .equals(after.orElseThrow().removedByTail(location));
  }

  private static boolean hasEqualityDeletes(Map<String, LiveFile> files) {
    return files.values().stream().anyMatch(file -> !file.equalityDeletes().isEmpty());
  }

  private Map<String, RoaringBitmap> liveRows(Optional<State> state, Collection<LiveFile> files) {
    if (state.isEmpty()) {
      return Map.of();
    }
    warehouse.deletedRows().load(List.copyOf(files), cancellation);
    Map<String, RoaringBitmap> live = survivors.of(state.get().metadata(), files);
    for (LiveFile file : files) {
      RoaringBitmap deleted =
          RoaringBitmap.or(
              warehouse.deletedRows().of(file), state.get().removedByTail(file.location()));
      live.computeIfPresent(
          file.location(), (location, rows) -> RoaringBitmap.andNot(rows, deleted));
    }
    return live;
  }

  private static Stream<InFile> rows(
      Sign sign,
      Optional<State> state,
      Map<String, LiveFile> files,
      Map<String, RoaringBitmap> positions) {
    return positions.entrySet().stream()
        .map(
            rows ->
                new InFile(
                    sign,
                    state.orElseThrow().metadata(),
                    requireNonNull(files.get(rows.getKey())).data(),
                    rows.getValue()));
  }
}
