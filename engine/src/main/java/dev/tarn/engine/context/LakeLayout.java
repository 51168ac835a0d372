package dev.tarn.engine.context;

import dev.tarn.catalog.Database;
import dev.tarn.catalog.store.SqliteStore;
import dev.tarn.catalog.store.Store;
import dev.tarn.common.TarnException;
import dev.tarn.engine.LakeOptions;
import dev.tarn.table.storage.ObjectUrl;
import dev.tarn.table.storage.WarehouseRoot;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;

/** Where the parts of a lake are. */
public record LakeLayout(Path directory, LakeOptions options) {
  /** Makes the lake's folder, and resolves its links. */
  public static LakeLayout made(LakeOptions options) {
    return new LakeLayout(realPath(options.directory()), options);
  }

  static Path realPath(Path folder) {
    try {
      return (Files.isDirectory(folder) ? folder : Files.createDirectories(folder)).toRealPath();
    } catch (IOException failure) {
      throw TarnException.ofIo(failure, "could not open the lake");
    }
  }

  /** The metadata database, unless that is in PostgreSQL. */
  public Path metadataFile() {
    return directory.resolve("metadata.db");
  }

  public Path masterKeyFile() {
    return options.masterKeyFile().orElse(directory.resolve("master.key"));
  }

  Path scratch() {
    return directory.resolve("scratch");
  }

  /** Whether some process of this machine has the lake open. */
  public boolean isOpen() {
    return Scratch.isInUse(scratch());
  }

  /** It reaches nothing yet. The caller closes it. */
  public WarehouseRoot warehouse() {
    String place = options.warehouse().orElse(options.directory().resolve("warehouse").toString());
    boolean isPath = ObjectUrl.parse(place).isEmpty() && !place.startsWith("file:");
    return new WarehouseRoot(
        isPath ? Path.of(place).toAbsolutePath().toString() : place,
        options.storage(),
        options.wiring().storage());
  }

  /** Connects to PostgreSQL, or else to this file, which it makes if it is missing. */
  public Database database(Path file) {
    if (options.metadata().isEmpty()) {
      createPrivately(file);
    }
    Store store =
        options.metadata().map(Database::postgresAt).orElseGet(() -> new SqliteStore(file));
    return Database.open(options.wiring().database().apply(store), options.wiring().clock());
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
}
