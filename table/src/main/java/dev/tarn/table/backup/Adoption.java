package dev.tarn.table.backup;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.TailRef;
import dev.tarn.common.Cancellation;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.table.Graft;
import dev.tarn.table.Table;
import dev.tarn.table.Warehouse;
import dev.tarn.table.schema.DefinitionRules;
import dev.tarn.table.schema.Imported;
import dev.tarn.table.storage.Parallel;
import dev.tarn.table.storage.Storage;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.apache.iceberg.TableMetadata;

/** Takes a metadata file that is newer than a restored backup for its table's next version. */
public record Adoption(Warehouse warehouse, NewerFiles.Found file, Cancellation cancellation) {
  /** Why the file cannot be taken, if it cannot. It reads manifests, and no data file. */
  public Optional<String> obstacle() {
    try {
      Storage storage = warehouse.storage();
      TableMetadata metadata = warehouse.metadata(file.location());
      DefinitionRules.admitted(metadata);
      Optional<TableMetadata> known =
          file.restored().map(table -> warehouse.metadata(table.version()));
      Set<String> had = known.map(warehouse.newFiles()::reachedBy).orElse(Set.of());
      // An engine that may write the folder could have put a file there that names another table's.
      List<String> folders =
          Stream.concat(
                  Stream.of(
                      file.location().substring(0, file.location().lastIndexOf("/metadata/"))),
                  known.or(() -> Optional.of(metadata)).flatMap(Imported::in).stream()
                      .flatMap(imported -> imported.folders().stream()))
              .toList();
      if (!storage.resolve(metadata.location()).equals(folders.get(0))) {
        return Optional.of("it names another folder than the one that it lies in");
      }
      Optional<String> foreign =
          warehouse.newFiles().reachedBy(metadata).stream()
              .filter(
                  location ->
                      known.isPresent()
                          && !had.contains(location)
                          && folders.stream()
                              .noneMatch(folder -> storage.contains(folder, location)))
              .findAny();
      return foreign
          .map(location -> "it names " + Storage.nameOf(location) + ", which is not the table's")
          .or(() -> missing(metadata));
    } catch (TarnException unreadable) {
      if (unreadable.code() == ErrorCode.STORAGE_UNAVAILABLE
          || unreadable.code() == ErrorCode.CANCELED) {
        throw unreadable;
      }
      return Optional.of(String.valueOf(unreadable.getMessage()));
    }
  }

  /**
   * What it claims that only a superuser or the table's owner could have done, though any engine
   * that may write the folder could have made the file.
   */
  public Optional<String> claim() {
    TableMetadata metadata = warehouse.metadata(file.location());
    Map<String, String> before =
        file.restored()
            .map(table -> warehouse.metadata(table.version()).properties())
            .orElse(Map.of());
    Stream<String> properties =
        metadata.properties().keySet().stream()
            .filter(name -> !Objects.equals(metadata.properties().get(name), before.get(name)))
            .filter(
                name ->
                    Imported.grantsAccess(name)
                        || (file.restored().isPresent() && Imported.holdsSql(name)));
    Stream<String> files =
        file.restored().isPresent()
            ? Stream.empty()
            : warehouse.newFiles().reachedBy(metadata).stream()
                .filter(location -> !warehouse.storage().contains(metadata.location(), location));
    return files
        .min(Comparator.naturalOrder())
        .map(location -> "it names " + Storage.nameOf(location) + " outside its folder")
        .or(
            () ->
                properties
                    .min(Comparator.naturalOrder())
                    .map(name -> "it sets the property " + name));
  }

  private Optional<String> missing(TableMetadata metadata) {
    Queue<String> missing = new ConcurrentLinkedQueue<>();
    Parallel.forEach(
        warehouse.manifests().filesOfCurrent(metadata),
        cancellation,
        location -> {
          if (warehouse.storage().find(location).isEmpty()) {
            missing.add(location);
          }
        });
    return missing.stream()
        .min(Comparator.naturalOrder())
        .map(location -> Storage.nameOf(warehouse.storage().resolve(location)) + " is missing");
  }

  /**
   * Whether the backup's tail of the table had not been flushed into the file, and so stays on top.
   */
  public boolean keepsTail() {
    return file.restored()
        .map(Entry::tail)
        .filter(
            tail -> !tail.isEmpty() && file.stamp().tailSince().equals(Optional.of(tail.since())))
        .isPresent();
  }

  /**
   * Whether the file may count on a tail that is lost, so that a row is there in its old and its
   * new form, or a deleted one is back.
   */
  public boolean mayRepeatRows() {
    if (!keepsTail()) {
      return file.stamp().tailRemoval() > 0;
    }
    Table restored = warehouse.table(file.restored().orElseThrow());
    // Only a lost piece would tell where a compaction has put the rows that the tail removes.
    Set<String> live = warehouse.manifests().filesOfCurrent(warehouse.metadata(file.location()));
    return file.stamp().tailRemoval() > restored.tailRef().last()
        || !live.containsAll(restored.tail().removed().keySet());
  }

  public Table replacing(Table current) {
    return current.restored(
        warehouse.table(
            current
                .entry()
                .withVersion(file.location())
                .withTail(keepsTail() ? file.restored().orElseThrow().tail() : TailRef.NONE)));
  }

  public Table as(Entry fresh) {
    return Graft.arriving(warehouse, fresh, warehouse.metadata(file.location()));
  }
}
