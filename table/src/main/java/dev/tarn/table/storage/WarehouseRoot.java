package dev.tarn.table.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.tarn.catalog.Catalog;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Where a lake's warehouse is, and the file there that tells which lake it belongs to. */
public final class WarehouseRoot implements AutoCloseable {
  private static final String MARKER = "lake-id";
  private static final int MARKER_BYTES = 1024;

  private final String location;
  private final StorageOptions options;
  private final Stores stores;

  /** Takes an absolute path or a URL. It reaches nothing yet. */
  public WarehouseRoot(String place, StorageOptions options) {
    Optional<ObjectUrl> url = ObjectUrl.parse(place).map(ObjectUrl::withoutLastSlash);
    if (url.isPresent() && !url.get().isPlain()) {
      throw new TarnException(
          ErrorCode.INVALID_NAME,
          "the warehouse's URL may hold no ?, #, \\, doubled slash or folder of dots");
    }
    this.location =
        url.map(ObjectUrl::toString)
            .orElseGet(() -> LocalStore.locationOf(LocalStore.real(LocalStore.pathOf(place))));
    this.options = options;
    this.stores = new Stores(options.properties());
  }

  /** Absent if the warehouse is in an object store. */
  public Optional<Path> folder() {
    return location.startsWith(LocalStore.SCHEME)
        ? Optional.of(LocalStore.pathOf(location))
        : Optional.empty();
  }

  /** The id of the lake to which it belongs, if it is in use. */
  public Optional<String> lakeId() {
    try {
      return Optional.of(
          new String(stores.of(location).read(marker(), 0, MARKER_BYTES).bytes(), UTF_8).strip());
    } catch (TarnException failure) {
      if (failure.code() == ErrorCode.MISSING_FILE) {
        return Optional.empty();
      }
      throw failure;
    }
  }

  /**
   * Makes it this catalog's, and refuses it if it is another's.
   *
   * @return the other locations at which the catalog has seen it, longest first
   */
  List<String> claimFor(Catalog catalog) {
    // A starting node writes the marker and then the root, so these are read the other way round.
    List<String> roots = catalog.warehouseRoots();
    Optional<String> owner = lakeId();
    if (owner.isEmpty() && roots.isEmpty()) {
      stores.of(location).writeIfAbsent(marker(), (catalog.lakeId() + "\n").getBytes(UTF_8));
      owner = lakeId();
    }
    if (owner.isEmpty()) {
      throw new TarnException(
              ErrorCode.MISSING_FILE,
              "the warehouse %s is missing, or has lost its file \"%s\"",
              this,
              MARKER)
          .withDetail(
              "The lake's warehouse has been at %s.",
              roots.stream().map(Storage::nameOf).collect(joining(", ")))
          .withHint(
              "Name it with --warehouse. That file holds one line, the lake's id: %s",
              catalog.lakeId());
    } else if (!owner.get().equals(catalog.lakeId())) {
      throw new TarnException(
          ErrorCode.WRONG_STATE,
          "the warehouse %s belongs to lake %s, but the metadata belongs to lake %s",
          this,
          owner.get(),
          catalog.lakeId());
    }
    if (!roots.contains(location)) {
      catalog.addWarehouseRoot(location);
    }
    return roots.stream()
        .filter(former -> !former.equals(location))
        .sorted(Comparator.comparing(String::length).reversed())
        .toList();
  }

  private String marker() {
    return location + "/" + MARKER;
  }

  String location() {
    return location;
  }

  StorageOptions options() {
    return options;
  }

  Stores stores() {
    return stores;
  }

  @Override
  public String toString() {
    return Storage.nameOf(location);
  }

  @Override
  public void close() {
    stores.close();
  }
}
