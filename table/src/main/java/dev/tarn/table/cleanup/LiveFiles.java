package dev.tarn.table.cleanup;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tarn.catalog.Entry;
import dev.tarn.common.Cancellation;
import dev.tarn.table.Warehouse;
import dev.tarn.table.storage.Storage;
import java.util.HashSet;
import java.util.Set;
import java.util.UUID;
import org.apache.iceberg.TableMetadata;

/**
 * The files that kept versions reach. It holds a digest of each, to be small: two that collide only
 * keep a file that could have gone.
 */
final class LiveFiles implements Reach.Visitor {
  private final Storage storage;
  private final Territory territory;
  private final Reach reach;
  private final Set<Long> digests = new HashSet<>();
  private final Set<String> folders = new HashSet<>();

  LiveFiles(Warehouse warehouse, Territory territory, Cancellation cancellation) {
    this.territory = territory;
    this.storage = warehouse.storage();
    this.reach = new Reach(warehouse.documents(), cancellation, this);
  }

  /** Throws unless all metadata that the version reaches can be read. */
  void add(Entry.Kind kind, String version) {
    reach.version(kind, version);
  }

  void addContentOf(TableMetadata metadata) {
    reach.contentOf(metadata);
  }

  @Override
  public void reached(String location, long bytes, boolean isDocument) {
    Place place = Place.of(storage, location);
    if (digests.add(digest(place.id()))) {
      territory.folderHolding(place).ifPresent(folders::add);
    }
  }

  boolean has(String id) {
    return digests.contains(digest(id));
  }

  boolean hasOpened(String document) {
    return reach.hasOpened(document);
  }

  /** Whether any lies in this folder, which Tarn made or was given. */
  boolean areIn(String folder) {
    return folders.contains(folder);
  }

  private static long digest(String id) {
    return UUID.nameUUIDFromBytes(id.getBytes(UTF_8)).getLeastSignificantBits();
  }
}
