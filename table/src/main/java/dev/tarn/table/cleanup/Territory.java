package dev.tarn.table.cleanup;

import dev.tarn.catalog.retention.Custody;
import dev.tarn.table.scan.FileName;
import dev.tarn.table.storage.ObjectUrl;
import dev.tarn.table.storage.Storage;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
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
      String folder = Place.of(storage, custody.folder()).canonical();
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
    return (storage.madeFolderOf(file.canonical()).isPresent() || isInAny(file, given))
        && !isInAny(file, handedOver)
        && ObjectUrl.parse(file.canonical()).map(ObjectUrl::isPlain).orElse(true);
  }

  /**
   * Whether a file that no commit names can be taken for what a failed write left behind. A given
   * folder may have held another catalog's files before, so there only Tarn's own can.
   */
  boolean mayBeOrphan(Place file) {
    return holds(file)
        && isTableFile(file)
        && (storage.madeFolderOf(file.canonical()).isPresent()
            || (!FileName.isForeign(file.canonical()) && isInAny(file, givenData)));
  }

  static boolean isTableFile(Place file) {
    return file.hasUniqueName() && TABLE_FILE.matcher(file.name()).matches();
  }

  /** The folders to list for all orphans of the lake. */
  Set<String> all() {
    Set<String> folders = new TreeSet<>(givenData);
    folders.removeIf(folder -> new Place(folder).isIn(storage.rootLocation()));
    folders.add(storage.rootLocation());
    return folders;
  }

  /** The folder to list for the orphans of a table that has this location, if there is one. */
  Optional<String> folderOf(String location) {
    String folder = Place.of(storage, location).canonical();
    return storage
        .madeFolderOf(folder)
        .or(() -> Optional.of(folder + "/data").filter(givenData::contains));
  }

  static boolean isInAny(Place file, Set<String> folders) {
    String path = file.canonical();
    for (int end = path.lastIndexOf('/');
        end > 0 && !folders.isEmpty();
        end = path.lastIndexOf('/', end - 1)) {
      if (folders.contains(path.substring(0, end))) {
        return true;
      }
    }
    return false;
  }
}
