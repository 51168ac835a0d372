package dev.tarn.table.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.backup.Succession;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Where a lake's warehouse is, and the file there that tells which lake it belongs to. */
public final class WarehouseRoot implements AutoCloseable {
  private static final String MARKER = "lake-id";
  private static final int MARKER_BYTES = 1024;

  private final String location;
  private final StorageOptions options;
  private final Stores stores;

  /**
   * The marker's lines: the lake's id, how often the warehouse has moved, and which database has
   * taken it over.
   */
  private record Marker(String lakeId, int moves, Optional<String> keeper) {
    static Marker parse(String text) {
      String[] words = text.strip().split("\\s+", -1);
      return new Marker(
          words[0],
          words.length > 1 && words[1].matches("\\d{1,9}") ? Integer.parseInt(words[1]) : 0,
          words.length > 2 ? Optional.of(words[2]) : Optional.empty());
    }

    byte[] bytes() {
      return (lakeId
              + "\n"
              + (moves == 0 && keeper.isEmpty() ? "" : moves + "\n")
              + keeper.map(id -> id + "\n").orElse(""))
          .getBytes(UTF_8);
    }
  }

  /** Where the catalog saw the warehouse after so many moves. */
  private record Home(int moves, String location) {
    static Home parse(String text) {
      int space = text.indexOf(' ');
      return new Home(Integer.parseInt(text.substring(0, space)), text.substring(space + 1));
    }
  }

  /** Takes an absolute path or a URL. It reaches nothing yet. */
  public WarehouseRoot(String place, StorageOptions options) {
    this(place, options, UnaryOperator.identity());
  }

  /** As the other constructor, with every store behind a wrapper. */
  public WarehouseRoot(String place, StorageOptions options, UnaryOperator<Store> wrapper) {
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
    this.stores = new Stores(options.properties(), wrapper);
  }

  /** Absent if the warehouse is in an object store. */
  public Optional<Path> folder() {
    return location.startsWith(LocalStore.SCHEME)
        ? Optional.of(LocalStore.pathOf(location))
        : Optional.empty();
  }

  /** Whether it belongs to some lake. */
  public boolean isInUse() {
    return readMarker().isPresent();
  }

  private Optional<Marker> readMarker() {
    try {
      return Optional.of(
          Marker.parse(
              new String(stores.of(location).read(marker(), 0, MARKER_BYTES).bytes(), UTF_8)));
    } catch (TarnException failure) {
      if (failure.code() == ErrorCode.MISSING_FILE) {
        return Optional.empty();
      }
      throw failure;
    }
  }

  /**
   * Makes it this catalog's, and refuses it if it is another's or was left behind by a move.
   *
   * @return the other locations at which the catalog has seen it, longest first
   */
  List<String> claimFor(Catalog catalog) {
    // A starting node writes the marker and then the home, so these are read the other way round.
    List<Home> homes = catalog.warehouseRoots().stream().map(Home::parse).toList();
    Optional<Home> latest =
        homes.stream().max(Comparator.comparing(Home::moves).thenComparing(Home::location));
    Marker marker = ownMarker(catalog.lakeId(), latest);
    requireKeeper(catalog.succession(), marker);
    Home home = latest.map(last -> after(last, marker)).orElse(new Home(marker.moves(), location));
    catalog
        .succession()
        .settle(latest.filter(last -> last.location().equals(location)).isPresent());
    if (marker.moves() < home.moves()) {
      stores
          .of(location)
          .write(marker(), new Marker(marker.lakeId(), home.moves(), marker.keeper()).bytes());
    }
    if (!homes.contains(home)) {
      catalog.addWarehouseRoot(home.moves() + " " + location);
    }
    return homes.stream()
        .map(Home::location)
        .filter(former -> !former.equals(location))
        .sorted(Comparator.comparing(String::length).reversed())
        .toList();
  }

  private void requireKeeper(Succession succession, Marker marker) {
    if (marker.keeper().isPresent()
        && !marker.keeper().equals(succession.keeper())
        && !succession.isPending()) {
      throw new TarnException(
              ErrorCode.WRONG_STATE,
              "another metadata database has taken over the warehouse %s",
              this)
          .withDetail(
              "It was restored or copied, and its clean-up has been resumed. This one lacks its commits.")
          .withHint(
              "Name the other with --metadata. To come back here, take a backup there and restore it with --replace.");
    }
  }

  /** From now on, no other database opens the warehouse. */
  void handTo(String keeper) {
    Marker marker = readMarker().orElseThrow(() -> Store.missing(Storage.nameOf(marker())));
    stores
        .of(location)
        .write(marker(), new Marker(marker.lakeId(), marker.moves(), Optional.of(keeper)).bytes());
  }

  /** The lake that it belongs to, if it does. */
  public Optional<String> lakeId() {
    return readMarker().map(Marker::lakeId);
  }

  /** The store for any location, for work before there is a catalog. */
  public Store storeOf(String other) {
    return stores.of(other);
  }

  private Marker ownMarker(String lakeId, Optional<Home> latest) {
    Optional<Marker> marker = readMarker();
    if (marker.isEmpty() && latest.isEmpty()) {
      stores.of(location).writeIfAbsent(marker(), new Marker(lakeId, 0, Optional.empty()).bytes());
      marker = readMarker();
    }
    if (marker.isEmpty()) {
      throw new TarnException(
              ErrorCode.MISSING_FILE,
              "the warehouse %s is missing, or has lost its file \"%s\"",
              this,
              MARKER)
          .withDetail(
              "The lake's warehouse was last at %s.",
              Storage.nameOf(latest.map(Home::location).orElse(location)))
          .withHint(
              "Name it with --warehouse. That file holds one line, the lake's id: %s", lakeId);
    } else if (!marker.get().lakeId().equals(lakeId)) {
      throw new TarnException(
          ErrorCode.WRONG_STATE,
          "the warehouse %s belongs to lake %s, but the metadata belongs to lake %s",
          this,
          marker.get().lakeId(),
          lakeId);
    }
    return marker.get();
  }

  /** Files written to a copy that was left behind would be looked for in the new place. */
  private Home after(Home last, Marker marker) {
    if (last.location().equals(location)) {
      return last;
    } else if (marker.moves() < last.moves()) {
      throw new TarnException(
              ErrorCode.WRONG_STATE,
              "the warehouse %s has moved to %s",
              this,
              Storage.nameOf(last.location()))
          .withHint(
              "Name that with --warehouse. To move back, first copy all of it here, \"%s\" too.",
              MARKER);
    }
    return new Home(last.moves() + 1, location);
  }

  private String marker() {
    return location + "/" + MARKER;
  }

  /** Without a last slash. */
  public String location() {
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
