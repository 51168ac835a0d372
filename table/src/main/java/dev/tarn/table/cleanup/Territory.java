package dev.tarn.table.cleanup;

import dev.tarn.catalog.retention.Custody;
import dev.tarn.table.storage.ObjectUrl;
import dev.tarn.table.storage.Storage;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** The files that clean-up may touch at all. */
final class Territory {
  /** The endings of a table's files, and of the drafts that a local write renames. */
  private static final Pattern TABLE_FILE =
      Pattern.compile(
          ".*\\.(parquet|avro|orc|puffin|stats|metadata\\.json(\\.gz|\\.[0-9a-f-]{36})?|tmp)");

  private final Storage storage;
  private final Set<String> given = new HashSet<>();
  private final Set<String> givenData = new HashSet<>();
  private final Set<String> handedOver = new HashSet<>();

  Territory(Storage storage, List<Custody> custodies) {
    this.storage = storage;
    for (Custody custody : custodies) {
      String folder = Place.ofFolder(storage, custody.folder()).canonical();
      if (custody.givenAt().isEmpty()) {
        handedOver.add(folder);
      } else if (custody.givenAt().get().equals(storage.rootLocation())
          || new Place(folder).isIn(storage.rootLocation())) {
        // A warehouse that has moved may be a copy, whose original still uses the folders outside.
        given.add(folder);
        givenData.add(folder + "/data");
      }
    }
  }

  /** Whether a file that commits named may be deleted once none is kept. */
  boolean holds(Place file) {
    return folderHolding(file).isPresent()
        && !isInAny(file, handedOver)
        && ObjectUrl.parse(file.canonical()).map(ObjectUrl::isPlain).orElse(true);
  }

  /** The folder that Tarn made or was given, and in which a file lies. */
  Optional<String> folderHolding(Place file) {
    return storage.madeFolderOf(file.canonical()).or(() -> innermost(file, given));
  }

  /**
   * Whether a file that no commit names can be taken for what a failed write left behind. A given
   * folder may hold another catalog's files, or another lake's, so there only this lake's own can.
   */
  boolean mayBeOrphan(Place file) {
    return holds(file)
        && isTableFile(file)
        && (storage.madeFolderOf(file.canonical()).isPresent()
            || (file.uuid().filter(storage::isOwnUuid).isPresent() && isInAny(file, givenData)));
  }

  static boolean isTableFile(Place file) {
    return file.hasUniqueName() && TABLE_FILE.matcher(file.name()).matches();
  }

  /**
   * The given folders outside the warehouse, in which to look for orphans while a table uses them.
   */
  List<String> outside(Predicate<String> inUse) {
    return given.stream()
        .filter(folder -> !new Place(folder).isIn(storage.rootLocation()) && inUse.test(folder))
        .map(folder -> folder + "/data")
        .sorted()
        .toList();
  }

  /** Whether a folder of the warehouse is, holds or lies in one that Tarn made or was given. */
  boolean concerns(String folder) {
    return folderHolding(new Place(folder + "/")).isPresent()
        || given.stream().anyMatch(inner -> new Place(inner).isIn(folder));
  }

  /** The folder to list for the orphans of a table that has this location, if there is one. */
  Optional<String> folderOf(String location) {
    String folder = Place.of(storage, location).canonical();
    return storage
        .madeFolderOf(folder)
        .or(() -> Optional.of(folder + "/data").filter(givenData::contains));
  }

  static boolean isInAny(Place file, Set<String> folders) {
    return innermost(file, folders).isPresent();
  }

  private static Optional<String> innermost(Place file, Set<String> folders) {
    String path = file.canonical();
    for (int end = path.lastIndexOf('/');
        end > 0 && !folders.isEmpty();
        end = path.lastIndexOf('/', end - 1)) {
      if (folders.contains(path.substring(0, end))) {
        return Optional.of(path.substring(0, end));
      }
    }
    return Optional.empty();
  }
}
