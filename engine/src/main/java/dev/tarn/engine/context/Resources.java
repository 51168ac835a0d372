package dev.tarn.engine.context;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.Database;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.Dialect;
import dev.tarn.duck.Duck;
import dev.tarn.duck.DuckOptions;
import dev.tarn.duck.plan.Planner;
import dev.tarn.engine.LakeOptions;
import dev.tarn.table.Warehouse;
import dev.tarn.table.storage.Storage;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Clock;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** What the sessions of one open lake share. */
public final class Resources implements AutoCloseable {
  private static final String METADATA = "metadata.db";
  private static final String WAREHOUSE = "warehouse";

  private final Deque<Runnable> closers;
  private final Path directory;
  private final Path scratch;
  private final Catalog catalog;
  private final Duck duck;
  private final Dialect dialect;
  private final Warehouse warehouse;
  private final Lazy<Planner> planner;
  private final Lazy<Duck> fileDuck;

  private Resources(
      Path directory, LakeOptions options, SystemObjects system, Deque<Runnable> closers) {
    this.closers = closers;
    this.directory = directory;
    Scratch claimed = Scratch.claim(directory.resolve("scratch"));
    closers.push(claimed::close);
    scratch = claimed.folder();
    Path root = realPath(directory.resolve(WAREHOUSE));
    Function<String, DuckOptions> engine =
        name -> new DuckOptions(scratch.resolve(name), options.memoryLimit(), options.threads());
    // Each loads a native library, which takes most of a start.
    CompletableFuture<Duck> starting =
        CompletableFuture.supplyAsync(
            () -> Duck.confined(engine.apply("spill"), List.of(root, scratch)),
            task -> new Thread(task, "tarn-start").start());
    closers.push(
        () ->
            starting
                .handle((started, failure) -> Optional.ofNullable(started))
                .join()
                .ifPresent(Duck::close));
    catalog = openCatalog(root);
    Storage storage = Storage.open(catalog, root);
    duck = starting.join();
    dialect = equip(duck, system);
    warehouse = new Warehouse(catalog, storage, scratch, duck);
    planner =
        new Lazy<>(
            () -> new Planner(engine.apply("planner-spill"), instance -> equip(instance, system)));
    fileDuck =
        new Lazy<>(
            () -> enabled(Duck.withFileAccess(engine.apply("file-spill")), system, warehouse));
    closers.push(() -> planner.ifMade().ifPresent(Planner::close));
    closers.push(() -> fileDuck.ifMade().ifPresent(Duck::close));
  }

  public static boolean exists(LakeOptions options) {
    return Files.exists(options.directory().resolve(METADATA))
        || Storage.lakeIdOf(options.directory().resolve(WAREHOUSE)).isPresent();
  }

  public static Resources open(LakeOptions options, SystemObjects system) {
    Deque<Runnable> closers = new ArrayDeque<>();
    try {
      return new Resources(realPath(options.directory()), options, system, closers);
    } catch (RuntimeException failure) {
      closers.forEach(Runnable::run);
      throw TarnException.of(failure);
    }
  }

  private static Path realPath(Path folder) {
    try {
      return (Files.isDirectory(folder) ? folder : Files.createDirectories(folder)).toRealPath();
    } catch (IOException failure) {
      throw TarnException.ofIo(failure, "could not open the lake");
    }
  }

  /** Taking lost metadata for an empty lake would hide the loss, and later orphan every file. */
  private Catalog openCatalog(Path root) {
    Path file = directory.resolve(METADATA);
    boolean inUse = Storage.lakeIdOf(root).isPresent();
    if (inUse && !Files.exists(file)) {
      throw lostMetadata(file, "missing");
    }
    createPrivately(file);
    Database database = Database.sqlite(file);
    closers.push(database::close);
    if (inUse && !Catalog.existsIn(database)) {
      throw lostMetadata(file, "empty");
    }
    return Catalog.open(database, Clock.systemUTC());
  }

  private static TarnException lostMetadata(Path file, String state) {
    return new TarnException(
            ErrorCode.DAMAGED_DATA,
            "the lake has a warehouse, but its metadata database %s is %s",
            file,
            state)
        .withHint("Put the file back from a copy, or give another folder for a new lake.");
  }

  /** The database holds password verifiers. */
  private static void createPrivately(Path file) {
    try {
      Files.createFile(
          file, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
    } catch (FileAlreadyExistsException exists) {
      // An existing lake, or one that another process is making just now.
    } catch (IOException failure) {
      throw TarnException.ofIo(failure, "could not make the lake");
    }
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

  /** This process's folder for unfinished files. Both DuckDB instances can use it. */
  public Path scratch() {
    return scratch;
  }

  public Catalog catalog() {
    return catalog;
  }

  public Warehouse warehouse() {
    return warehouse;
  }

  public Dialect dialect() {
    return dialect;
  }

  /** The instance for users' SQL, which reaches only the warehouse and the scratch folder. */
  public Duck duck() {
    return duck;
  }

  /** The instance for loading files, which reaches any. It never runs a user's query. */
  public Duck fileDuck() {
    return fileDuck.get();
  }

  public Planner planner() {
    return planner.get();
  }

  @Override
  public void close() {
    while (!closers.isEmpty()) {
      closers.pop().run();
    }
  }
}
