package dev.tarn.table.backup;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.backup.Succession;
import dev.tarn.catalog.retention.Custody;
import dev.tarn.common.Cancellation;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.table.Warehouse;
import dev.tarn.table.cleanup.NewFiles;
import dev.tarn.table.storage.MetadataFile;
import dev.tarn.table.storage.Parallel;
import dev.tarn.table.storage.Stamp;
import dev.tarn.table.storage.Storage;
import dev.tarn.table.storage.Store;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The tables whose folders hold a metadata file of main that a restored database does not know. */
public final class NewerFiles {
  /** A file may have been written before a backup, and committed after it. */
  private static final Duration COMMIT_TIME = Duration.ofMinutes(10);

  private static final int BATCH = 1000;

  private final Warehouse warehouse;
  private final Storage storage;
  private final Catalog catalog;
  private final Cancellation cancellation;
  private final Map<String, Found> newest = new ConcurrentHashMap<>();
  private final Set<String> exported = new HashSet<>();
  private final List<String> waiting = new ArrayList<>();

  /**
   * One table's newest file.
   *
   * @param restored the table in whose folder it lies, as the backup has it
   * @param exported whether the folder has been handed to another catalog
   */
  public record Found(String location, Stamp stamp, Optional<Entry> restored, boolean exported) {}

  private NewerFiles(Warehouse warehouse, Cancellation cancellation) {
    this.warehouse = warehouse;
    this.storage = warehouse.storage();
    this.catalog = warehouse.catalog();
    this.cancellation = cancellation;
  }

  /** Lists the whole warehouse. */
  public static NewerFiles search(Warehouse warehouse, Cancellation cancellation) {
    NewerFiles search = new NewerFiles(warehouse, cancellation);
    Storage storage = warehouse.storage();
    String root = storage.rootLocation();
    storage
        .storeOf(root)
        .listWithin(
            root + "/",
            folder -> storage.madeFolderOf(folder + "/").isPresent() && !folder.endsWith("/data"),
            search::see);
    for (Custody custody : warehouse.catalog().retention().custodies()) {
      if (custody.givenAt().isPresent()
          && storage.madeFolderOf(storage.resolve(custody.folder())).isEmpty()) {
        String folder = storage.resolve(custody.folder());
        storage.storeOf(folder).list(folder + "/metadata/", false, search::see);
      }
    }
    search.readWaiting();
    return search;
  }

  private void see(Store.Listed file) {
    String location = file.location();
    if (location.endsWith("/metadata/" + NewFiles.HANDED_OVER)) {
      exported.add(folderOf(location));
    } else if (location.endsWith(".metadata.json") && location.contains("/metadata/")) {
      waiting.add(location);
      if (waiting.size() == BATCH) {
        readWaiting();
      }
    }
  }

  private void readWaiting() {
    Parallel.forEach(
        waiting.stream().filter(location -> !catalog.hasDocument(location)).toList(),
        cancellation,
        location ->
            stampOf(location)
                .filter(Stamp::onMain)
                .ifPresent(
                    stamp ->
                        newest.merge(
                            folderOf(location),
                            new Found(location, stamp, Optional.empty(), false),
                            (one, other) ->
                                one.stamp().writtenAt().isAfter(other.stamp().writtenAt())
                                    ? one
                                    : other)));
    waiting.clear();
  }

  /** A commit that loses a race removes its file. */
  private Optional<Stamp> stampOf(String location) {
    try {
      return storage.stream(location, content -> MetadataFile.stampIn(location, content));
    } catch (TarnException failure) {
      if (failure.code() == ErrorCode.MISSING_FILE) {
        return Optional.empty();
      }
      throw failure;
    }
  }

  private static String folderOf(String file) {
    return file.substring(0, Math.max(0, file.lastIndexOf("/metadata/")));
  }

  /** The folders that have been handed to another catalog. */
  public Set<String> exported() {
    return exported;
  }

  /** Those that are newer than the backup and not adopted yet, newest first. */
  public List<Found> since(Succession.Restored backup) {
    if (newest.isEmpty()) {
      return List.of();
    }
    Map<String, Entry> known = new HashMap<>();
    for (Entry entry : catalog.at(catalog.backups().headOfMainAt(backup.commit())).all()) {
      String folder =
          entry.kind() == Entry.Kind.TABLE ? folderOf(storage.resolve(entry.version())) : "";
      if (newest.containsKey(folder)) {
        known.put(folder, entry);
      }
    }
    Set<String> adopted = catalog.succession().adopted();
    return newest.entrySet().stream()
        .map(
            file ->
                new Found(
                    file.getValue().location(),
                    file.getValue().stamp(),
                    Optional.ofNullable(known.get(file.getKey())),
                    exported.contains(file.getKey())))
        .filter(
            file ->
                !adopted.contains(file.location())
                    && file.stamp().writtenAt().isAfter(limitFor(file, backup)))
        .sorted(Comparator.comparing((Found file) -> file.stamp().writtenAt()).reversed())
        .toList();
  }

  private Instant limitFor(Found file, Succession.Restored backup) {
    return file.restored()
        .flatMap(
            table ->
                new MetadataFile(
                        table.version(), warehouse.documents().readPastCache(table.version()))
                    .stamp())
        .map(Stamp::writtenAt)
        .orElse(backup.time().minus(COMMIT_TIME));
  }
}
