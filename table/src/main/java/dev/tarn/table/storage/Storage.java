package dev.tarn.table.storage;

import dev.tarn.catalog.Catalog;
import dev.tarn.common.Cancellation;
import dev.tarn.common.TarnException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The files of a lake's tables, wherever they lie. A file written through it is durable by the time
 * that the call returns.
 */
public final class Storage implements FileIO {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(Storage.class);

  private final transient WarehouseRoot root;
  private final transient List<String> formerRoots;
  private final transient SignedNames names;

  /** The folders in which DuckDB reads files as they lie, each with a last slash. */
  private final transient List<String> direct;

  private final transient DiskCache cache;
  private final transient Optional<HostedStores> hosted;
  private final transient Outages outages = new Outages();

  /**
   * Opens the warehouse of a catalog, and refuses one that belongs to another lake.
   *
   * @param scratch this process's own folder
   * @param cacheFolder for bytes of files that lie neither there nor in a local warehouse
   */
  public Storage(Catalog catalog, WarehouseRoot root, Path scratch, Path cacheFolder) {
    this.root = root;
    formerRoots = root.claimFor(catalog);
    String lakeId = catalog.lakeId();
    names = new SignedNames(lakeId);
    direct =
        Stream.concat(root.folder().stream(), Stream.of(scratch))
            .map(folder -> location(folder) + "/")
            .toList();
    cache =
        new DiskCache(
            new CacheFolder(
                cacheFolder,
                scratch.resolve("cache"),
                () -> lakeId + " " + catalog.erasures().latest()),
            root.options().cacheBytes());
    hosted = Optional.empty();
    catalog
        .erasures()
        .listen(
            folders ->
                cache.forgetAll(
                    location -> folders.stream().anyMatch(folder -> isWithin(location, folder))));
  }

  private Storage(Storage lake, HostedStores stores) {
    root = lake.root;
    formerRoots = List.of();
    names = new SignedNames(stores.scope());
    direct = List.of();
    cache = lake.cache;
    hosted = Optional.of(stores);
  }

  /** For another catalog's files. It shares only the cache's room, and is not to be closed. */
  public Storage over(HostedStores stores) {
    return new Storage(this, stores);
  }

  public boolean isHosted() {
    return hosted.isPresent();
  }

  /** What the cache knows a file by. */
  String keyOf(String location) {
    return hosted.map(stores -> stores.scope() + " " + location).orElse(location);
  }

  private Need keyed(Need need) {
    return new Need(keyOf(need.location()), need.fileBytes(), need.ranges());
  }

  public static String location(Path path) {
    return LocalStore.locationOf(path);
  }

  /** A location as messages show it. */
  public static String nameOf(String location) {
    return location.startsWith(LocalStore.SCHEME)
        ? location.substring(LocalStore.SCHEME.length())
        : location;
  }

  /** The location below which new tables' folders are made, without a last slash. */
  public String rootLocation() {
    return root.location();
  }

  /** The location for a new table or view. */
  public String newFolder() {
    return rootLocation() + "/" + names.fresh();
  }

  /** A UUID for the name of a new file. */
  public String newUuid() {
    return names.fresh();
  }

  /** Whether {@link #newUuid} gave this, in this lake and no other. */
  public boolean isOwnUuid(String uuid) {
    return names.isOwn(uuid);
  }

  /** The folder from {@link #newFolder} that is, or holds, a location in canonical form. */
  public Optional<String> madeFolderOf(String canonical) {
    String top = rootLocation() + "/";
    int end = (canonical + "/").indexOf('/', top.length());
    return canonical.startsWith(top) && names.isOwn(canonical.substring(top.length(), end))
        ? Optional.of(canonical.substring(0, end))
        : Optional.empty();
  }

  /** The file as its store has it now, unless it is missing. */
  public Optional<Store.Listed> find(String location) {
    String resolved = resolve(location);
    return storeOf(resolved).find(resolved);
  }

  /** Removes a file, or throws. One that is missing counts as removed. */
  public void remove(String location) {
    cache.forget(keyOf(location));
    String resolved = resolve(location);
    outages.run(() -> storeOf(resolved).delete(resolved));
  }

  /** Removes a local folder, and those in it, as far as they hold no file. */
  public void removeIfEmpty(String folder) {
    if (isLocal(folder)) {
      LocalStore.removeEmptyFolders(LocalStore.pathOf(folder));
    }
  }

  /** How S3 is reached. The first call loads the AWS SDK. */
  public S3Access s3() {
    return root.stores().s3();
  }

  /** The store for a location as it is spelled, which need not be a table's. */
  public Store storeOf(String location) {
    return hosted.isPresent() ? hosted.get().of(location) : root.stores().of(location);
  }

  /**
   * Where a file or folder is today. A lake that was moved or copied, also between stores, reads
   * its own files and not the original's.
   */
  public String resolve(String location) {
    String spelled = spelled(location);
    for (String former : formerRoots) {
      if (isWithin(spelled, former)
          && !(isWithin(spelled, rootLocation()) && isWithin(rootLocation(), former))) {
        return rootLocation() + spelled.substring(former.length());
      }
    }
    return isHosted() || isWithin(spelled, rootLocation()) ? spelled : byFolderName(spelled);
  }

  /**
   * A lake that was rebuilt does not know where its warehouse has been, but knows its own folders.
   */
  private String byFolderName(String spelled) {
    int start = 0;
    for (String part : spelled.split("/", -1)) {
      if (names.isOwn(part)) {
        return rootLocation() + "/" + spelled.substring(start);
      }
      start += part.length() + 1;
    }
    return spelled;
  }

  /**
   * Whether a location names the warehouse where it no longer is, so that other engines would look
   * there.
   */
  public boolean isStale(String location) {
    return !spelled(location).equals(resolve(location));
  }

  private static String spelled(String location) {
    return ObjectUrl.parse(location)
        .map(url -> url.withoutLastSlash().toString())
        .orElseGet(() -> location(LocalStore.pathOf(location)));
  }

  /** Has the warehouse refuse every metadata database but this one. */
  public void handTo(String keeper) {
    root.handTo(keeper);
  }

  private static boolean isWithin(String location, String folder) {
    return location.equals(folder) || location.startsWith(folder + "/");
  }

  /** The one spelling of a location that all its spellings share, without a last slash. */
  public String canonical(String location) {
    String resolved = resolve(location);
    return isLocal(resolved) ? location(LocalStore.real(LocalStore.pathOf(resolved))) : resolved;
  }

  /** Whether a location surely names something below a folder. One that is malformed does not. */
  public boolean contains(String folder, String location) {
    try {
      return !List.of(location.split("/", -1)).contains("..")
          && ObjectUrl.parse(location).map(url -> url.withoutLastSlash().isPlain()).orElse(true)
          && canonical(location).startsWith(canonical(folder) + "/");
    } catch (TarnException | InvalidPathException malformed) {
      return false;
    }
  }

  private static boolean isLocal(String resolved) {
    return resolved.startsWith(LocalStore.SCHEME);
  }

  /** The path at which DuckDB reads a file as it lies. Any other file comes through the cache. */
  public Optional<Path> directPath(String location) {
    String resolved = resolve(location);
    for (String folder : direct) {
      if (resolved.startsWith(folder) && !resolved.contains("/../")) {
        return Optional.of(LocalStore.pathOf(resolved));
      }
    }
    return Optional.empty();
  }

  /** Makes these parts of files readable for DuckDB, until the result is closed. */
  public Fetched fetch(List<Need> needs, Cancellation cancellation) {
    List<Need> remote =
        needs.stream()
            .filter(need -> directPath(need.location()).isEmpty())
            .map(this::keyed)
            .toList();
    int scope = keyOf("").length();
    return fetch(
        remote,
        (key, bytes, offset, length) -> read(key.substring(scope), bytes, offset, length),
        cancellation);
  }

  /**
   * As {@link #fetch(List, Cancellation)}, for files that the lake's own stores do not reach. A
   * need's location is only its key in the cache, and must change with the file's content.
   */
  public Fetched fetch(List<Need> needs, Origin origin, Cancellation cancellation) {
    Fetched fetched =
        new Fetched(
            this,
            needs.isEmpty() ? Optional.empty() : Optional.of(cache.lease(needs, cancellation)));
    try {
      fetched.fill(origin, cancellation);
      return fetched;
    } catch (RuntimeException failure) {
      fetched.close();
      throw failure;
    }
  }

  /** Whether {@link #fetch} would ask no store for this. */
  public boolean isCached(Need need) {
    return cache.holds(keyed(need));
  }

  /** Exactly these bytes of a file, which must have the size that its manifest says. */
  public byte[] read(String location, long fileBytes, long offset, int length) {
    String resolved = resolve(location);
    Store.Slice slice = outages.watch(() -> storeOf(resolved).read(resolved, offset, length));
    Checksum.requireSize(resolved, slice.fileBytes(), fileBytes);
    return slice.bytes();
  }

  /** Reads a whole file from the store itself. */
  public <T> T stream(String location, Store.Reader<T> reader) {
    String resolved = resolve(location);
    return storeOf(resolved).stream(resolved, reader);
  }

  /** Makes a file durable whole or not at all. It may exist already, with this same content. */
  public void writeOnce(String location, byte[] content) {
    String resolved = resolve(location);
    outages.run(() -> storeOf(resolved).write(resolved, content));
  }

  /** Writes files that nothing names yet. */
  public void writeAll(Map<String, byte[]> files) {
    Map<String, byte[]> local = new HashMap<>();
    List<Map.Entry<String, byte[]>> remote = new ArrayList<>();
    for (Map.Entry<String, byte[]> file : files.entrySet()) {
      String resolved = resolve(file.getKey());
      if (isLocal(resolved) && !isHosted()) {
        local.put(resolved, file.getValue());
      } else {
        remote.add(file);
      }
    }
    root.stores().local().createAll(local);
    Parallel.forEach(remote, new Cancellation(), file -> writeOnce(file.getKey(), file.getValue()));
  }

  /** Takes finished files away to their locations. What goes to a store also enters the cache. */
  public void place(Map<Path, String> locations, Cancellation cancellation) {
    Map<Path, String> local = new HashMap<>();
    List<Map.Entry<Path, String>> remote = new ArrayList<>();
    for (Map.Entry<Path, String> file : locations.entrySet()) {
      if (isLocal(file.getValue()) && !isHosted()) {
        local.put(file.getKey(), file.getValue());
      } else {
        remote.add(file);
      }
    }
    root.stores().local().uploadAll(local, cancellation);
    Parallel.forEach(
        remote,
        cancellation,
        file -> {
          outages.run(
              () -> storeOf(file.getValue()).upload(file.getKey(), file.getValue(), cancellation));
          if (!isLocal(file.getValue())) {
            cache.admit(keyOf(file.getValue()), file.getKey());
          }
        });
  }

  @Override
  public InputFile newInputFile(String location) {
    String resolved = resolve(location);
    return new StoredInput(storeOf(resolved), resolved);
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return new BufferedFile(location, content -> writeAll(Map.of(location, content)));
  }

  /** Removes a file that no commit references. A failure costs only space, so it is just logged. */
  @Override
  public void deleteFile(String location) {
    cache.forget(keyOf(location));
    tidy(location, resolved -> storeOf(resolved).delete(resolved));
  }

  /** As {@link #deleteFile}, for many. */
  public void discardAll(Collection<String> locations) {
    if (isLocal(rootLocation())) {
      locations.forEach(this::deleteFile);
    } else {
      Parallel.forEach(locations, new Cancellation(), this::deleteFile);
    }
  }

  /** As {@link #deleteFile}, for a folder that nothing references. */
  public void discardFolder(String location) {
    tidy(
        location,
        resolved -> {
          if (isLocal(resolved)) {
            discardFolder(LocalStore.pathOf(resolved));
          } else {
            List<String> files = new ArrayList<>();
            storeOf(resolved).list(resolved + "/", true, file -> files.add(file.location()));
            discardAll(files);
          }
        });
  }

  /** Removes a local folder that nothing references. A failure is just logged. */
  public static void discardFolder(Path folder) {
    if (!Files.exists(folder)) {
      return;
    }
    try (Stream<Path> paths = Files.walk(folder)) {
      for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
        Files.deleteIfExists(path);
      }
    } catch (IOException | UncheckedIOException failure) {
      LOG.warn("Could not remove {}: {}", folder, failure.toString());
    }
  }

  // A statement that a silent store has just failed must not wait for it again, file by file.
  private void tidy(String location, Consumer<String> removal) {
    try {
      String resolved = resolve(location);
      if (isLocal(resolved) || !outages.isRecent()) {
        outages.run(() -> removal.accept(resolved));
      } else {
        LOG.warn("Could not remove {}: its store does not answer", resolved);
      }
    } catch (TarnException failure) {
      LOG.warn("{}", failure.getMessage());
    }
  }

  @Override
  public void close() {
    cache.close();
  }
}
