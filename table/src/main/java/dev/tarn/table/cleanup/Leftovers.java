package dev.tarn.table.cleanup;

import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.common.Cancellation;
import dev.tarn.table.Warehouse;
import dev.tarn.table.storage.Parallel;
import dev.tarn.table.storage.Storage;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;

/**
 * The files of a table that a new history of it does not reach, named by its old one or by nothing.
 */
public final class Leftovers {

  private final Storage storage;
  private final Territory territory;

  private final Map<String, String> candidates = new HashMap<>();
  private final Set<String> folders = new TreeSet<>();
  private final Set<String> listed = new HashSet<>();
  private final Reach old;

  public Leftovers(Warehouse warehouse, Cancellation cancellation) {

    this.storage = warehouse.storage();
    this.territory = new Territory(storage, warehouse.catalog().retention().custodies());

    this.old =
        new Reach(
            warehouse.documents(),
            cancellation,
            (location, bytes, isDocument) -> {
              Place place = Place.of(storage, location);
              candidates.put(place.id(), location);
              folders.add(location.substring(0, Math.max(0, location.lastIndexOf('/'))));
            });
  }

  /**
   * Takes in what a metadata file of the old history reaches, and whatever else lies in its table's
   * folder.
   */
  public void add(String version, String folder) {
    old.version(Entry.Kind.TABLE, version);
    territory
        .folderOf(folder)
        .filter(listed::add)
        .ifPresent(
            own ->
                storage
                    .storeOf(own)
                    .list(
                        own + "/",
                        true,
                        file -> {
                          Place place = new Place(file.location());
                          if (territory.mayBeOrphan(place)) {
                            candidates.putIfAbsent(place.id(), file.location());
                          }
                        }));
  }

  /**
   * Folders that hold all those files. None of them is that of a partition, whose name holds a
   * value.
   */
  public Set<String> folders() {
    return Stream.concat(
            listed.stream(),
            folders.stream().map(folder -> folder.replaceFirst("(?s)/data/.*|/[^/]*=.*", "")))
        .collect(toSet());
  }

  /** Those that are none of these. */
  public List<String> without(Collection<String> kept) {
    Set<String> ids =
        kept.stream().map(location -> Place.of(storage, location).id()).collect(toSet());
    return candidates.entrySet().stream()
        .filter(file -> !ids.contains(file.getKey()))
        .map(Map.Entry::getValue)
        .toList();
  }

  /**
   * Deletes such files, and returns those that stay: another table has them, or they are not Tarn's
   * to delete.
   */
  public static List<String> delete(
      Warehouse warehouse, Set<ObjectId> tables, List<String> doomed, Cancellation cancellation) {
    new Cleanup(warehouse)
        .run(new Scope(Optional.of(tables), Optional.empty(), doomed), cancellation);
    Storage storage = warehouse.storage();
    Queue<String> left = new ConcurrentLinkedQueue<>();
    Parallel.forEach(
        doomed,
        cancellation,
        location -> {
          if (!warehouse.newFiles().isCondemned(location) && storage.find(location).isPresent()) {
            left.add(location);
          }
        });
    doomed.stream()
        .flatMap(location -> storage.madeFolderOf(storage.resolve(location)).stream())
        .distinct()
        .forEach(folder -> storage.removeIfEmpty(folder + "/data"));
    warehouse.catalog().retention().condemned().forgetLocationsOfDeleted();
    return left.stream().sorted().toList();
  }
}
