package dev.tarn.engine.context;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.Database;
import dev.tarn.catalog.access.DataKeyStore;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.Dialect;
import dev.tarn.duck.Duck;
import dev.tarn.duck.DuckOptions;
import dev.tarn.duck.plan.Demands;
import dev.tarn.duck.plan.Outlines;
import dev.tarn.duck.plan.Planner;
import dev.tarn.engine.LakeOptions;
import dev.tarn.engine.keys.Keys;
import dev.tarn.engine.sources.OpenConnectors;
import dev.tarn.federation.Surroundings;
import dev.tarn.federation.places.LakePlaces;
import dev.tarn.table.Warehouse;
import dev.tarn.table.storage.Storage;
import dev.tarn.table.storage.StorageOptions;
import dev.tarn.table.storage.WarehouseRoot;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** What the sessions of one open lake share. */
public final class Resources implements AutoCloseable {

  private final Deque<Runnable> closers;
  private final LakeLayout layout;
  private final Path directory;
  private final Path drivers;
  private final Path scratch;
  private final Path cache;
  private final StorageOptions storageOptions;
  private final boolean isNew;
  private final Catalog catalog;
  private final Keys keys;
  private final Duck duck;
  private final Dialect dialect;
  private final Warehouse warehouse;
  private final Lazy<Planner> planner;
  private final Lazy<Demands> demands;
  private final Lazy<Outlines> outlines;
  private final Lazy<Duck> fileDuck;
  private final Lazy<Duck> backgroundDuck;
  private final Lazy<Duck> streamDuck;
  private final IntFunction<Duck> spareDuck;
  private final OpenConnectors connectors;
  private volatile Optional<String> catalogUrl = Optional.empty();

  private Resources(
      LakeLayout layout, LakeOptions options, SystemObjects system, Deque<Runnable> closers) {
    this.closers = closers;
    this.layout = layout;
    this.directory = layout.directory();
    drivers = options.drivers().orElse(directory.resolve("drivers"));
    if (options.drivers().isPresent() && !Files.isDirectory(drivers)) {
      throw new TarnException(
          ErrorCode.MISSING_FILE, "there is no folder of drivers at %s", drivers);
    }
    this.storageOptions = options.storage();
    Scratch claimed = Scratch.claim(layout.scratch());
    closers.push(claimed::close);
    scratch = claimed.folder();
    WarehouseRoot root = layout.warehouse();
    closers.push(root::close);
    cache =
        options
            .storage()
            .cacheDirectory()
            .map(parent -> LakeLayout.realPath(parent).resolve("tarn-cache"))
            .orElse(directory.resolve("cache"));
    List<Path> readable = Stream.concat(root.folder().stream(), Stream.of(scratch, cache)).toList();
    Function<String, DuckOptions> engine =
        name -> new DuckOptions(scratch.resolve(name), options.memoryLimit(), options.threads());
    // Each loads a native library, which takes most of a start.
    CompletableFuture<Duck> starting =
        CompletableFuture.supplyAsync(
            () -> Duck.confined(engine.apply("spill"), readable),
            task -> new Thread(task, "tarn-start").start());
    closers.push(
        () ->
            starting
                .handle((started, failure) -> Optional.ofNullable(started))
                .join()
                .ifPresent(Duck::close));
    // A starting node fills the database and then marks the warehouse, so this looks the other way
    // round.
    boolean inUse = root.isInUse();
    isNew = !inUse;
    Database database = openDatabase(options, root, inUse);
    catalog = Catalog.open(database, options.wiring().clock(), options.wiring().timing());
    closers.push(catalog.readers()::close);
    keys = Keys.open(new DataKeyStore(database), layout.masterKeyFile());
    Storage storage = new Storage(catalog, root, scratch, cache);
    closers.push(storage::close);
    catalog.readers().renew();
    duck = starting.join();
    dialect = equip(duck, system);
    warehouse = new Warehouse(catalog, storage, scratch, duck, options.tailRows());
    planner =
        new Lazy<>(
            () -> new Planner(engine.apply("planner-spill"), instance -> equip(instance, system)));
    demands =
        new Lazy<>(
            () -> new Demands(engine.apply("demands-spill"), instance -> equip(instance, system)));
    outlines =
        new Lazy<>(
            () ->
                new Outlines(engine.apply("outlines-spill"), instance -> equip(instance, system)));
    fileDuck =
        new Lazy<>(
            () -> enabled(Duck.withFileAccess(engine.apply("file-spill")), system, warehouse));
    backgroundDuck =
        new Lazy<>(
            () ->
                enabled(
                    Duck.confined(engine.apply("background-spill"), readable), system, warehouse));
    closers.push(() -> backgroundDuck.ifMade().ifPresent(Duck::close));
    spareDuck =
        threads ->
            enabled(
                Duck.confined(
                    new DuckOptions(
                        scratch.resolve("spare-spill"),
                        options.memoryLimit(),
                        OptionalInt.of(threads)),
                    readable),
                system,
                warehouse);
    DuckOptions threadless =
        new DuckOptions(scratch.resolve("stream-spill"), options.memoryLimit(), OptionalInt.of(1));
    streamDuck = new Lazy<>(() -> enabled(Duck.confined(threadless, readable), system, warehouse));
    closers.push(() -> streamDuck.ifMade().ifPresent(Duck::close));
    closers.push(() -> planner.ifMade().ifPresent(Planner::close));
    closers.push(() -> demands.ifMade().ifPresent(Demands::close));
    closers.push(() -> outlines.ifMade().ifPresent(Outlines::close));
    closers.push(() -> fileDuck.ifMade().ifPresent(Duck::close));
    connectors =
        new OpenConnectors(
            new Surroundings(
                drivers, scratch, fileDuck::get, warehouse, storageOptions, this::places));
    closers.push(connectors::close);
  }

  public static boolean exists(LakeOptions options) {
    LakeLayout layout = new LakeLayout(options.directory(), options);
    try (WarehouseRoot root = layout.warehouse()) {
      if (root.isInUse()) {
        return true;
      }
    }
    if (options.metadata().isEmpty()) {
      return Files.exists(layout.metadataFile());
    }
    try (Database database = Database.postgres(options.metadata().get())) {
      return Catalog.existsIn(database);
    }
  }

  public static Resources open(LakeOptions options, SystemObjects system) {
    Deque<Runnable> closers = new ArrayDeque<>();
    try {
      return new Resources(LakeLayout.made(options), options, system, closers);
    } catch (RuntimeException failure) {
      closers.forEach(Runnable::run);
      throw TarnException.of(failure);
    }
  }

  /** Taking lost metadata for an empty lake would hide the loss, and later orphan every file. */
  private Database openDatabase(LakeOptions options, WarehouseRoot root, boolean inUse) {
    Path file = layout.metadataFile();
    if (options.metadata().isEmpty() && inUse && !Files.exists(file)) {
      throw lostMetadata(root, file.toString(), "missing");
    }
    Database database = layout.database(file);
    closers.push(database::close);
    if (inUse && !Catalog.existsIn(database)) {
      throw lostMetadata(
          root, options.metadata().isEmpty() ? file.toString() : database.description(), "empty");
    }
    return database;
  }

  private static TarnException lostMetadata(WarehouseRoot root, String database, String state) {
    return new TarnException(
            ErrorCode.DAMAGED_DATA,
            "the lake has a warehouse, but its metadata database %s is %s",
            database,
            state)
        .withDetail("The warehouse %s is in use.", root)
        .withHint(
            "Bring it back with tarn restore, or name it with --metadata, or give a new lake a place of its own.");
  }

  /** Gives an instance the functions that translated SQL calls. */
  private static Dialect equip(Duck instance, SystemObjects system) {
    system.registerOn(instance);
    return new Dialect(instance);
  }

  private static Duck enabled(Duck instance, SystemObjects system, Warehouse warehouse) {
    equip(instance, system);
    warehouse.enable(instance);
    return instance;
  }

  /** The lake's folder, with links resolved. */
  public Path directory() {
    return directory;
  }

  /** What no COPY or catalog may read, as it lies now. */
  public LakePlaces places() {
    return new LakePlaces(
        directory, cache, scratch, drivers, keys.masterKeyFile(), layout.metadataFile(), warehouse);
  }

  /** How the server itself reaches object stores. */
  public StorageOptions storageOptions() {
    return storageOptions;
  }

  /** Whether opening the lake made it. */
  public boolean isNew() {
    return isNew;
  }

  /** Where bytes of an object store's files are kept. */
  public Path cache() {
    return cache;
  }

  /** This process's folder for unfinished files. Both DuckDB instances can use it. */
  public Path scratch() {
    return scratch;
  }

  /** What time it is for this lake. */
  public Clock clock() {
    return catalog.clock();
  }

  public Catalog catalog() {
    return catalog;
  }

  public Keys keys() {
    return keys;
  }

  public Warehouse warehouse() {
    return warehouse;
  }

  public Dialect dialect() {
    return dialect;
  }

  /**
   * The instance for users' SQL, which reaches only the warehouse, the cache and the scratch
   * folder.
   */
  public Duck duck() {
    return duck;
  }

  /** An instance like {@link #duck}, for the queries of pipelines. */
  public Duck backgroundDuck() {
    return backgroundDuck.get();
  }

  /** An instance like {@link #duck} that runs each query on its caller's thread alone. */
  public Duck streamDuck() {
    return streamDuck.get();
  }

  /** The instance for loading files, which reaches any. It never runs a user's query. */
  public Duck fileDuck() {
    return fileDuck.get();
  }

  /**
   * Starts an instance like {@link #duck}, whose threads no query waits for. The caller closes it.
   */
  public Duck spareDuck(int threads) {
    return spareDuck.apply(threads);
  }

  /** Where this process serves the Iceberg REST catalog, if it does. */
  public Optional<String> catalogUrl() {
    return catalogUrl;
  }

  public void setCatalogUrl(String url) {
    catalogUrl = Optional.of(url);
  }

  public OpenConnectors connectors() {
    return connectors;
  }

  public Planner planner() {
    return planner.get();
  }

  /** Started by the first query over a table in an object store. */
  public Demands demands() {
    return demands.get();
  }

  /** Started by the first query over another catalog's table. */
  public Outlines outlines() {
    return outlines.get();
  }

  @Override
  public void close() {
    while (!closers.isEmpty()) {
      closers.pop().run();
    }
  }
}
