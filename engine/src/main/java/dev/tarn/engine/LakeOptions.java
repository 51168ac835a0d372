package dev.tarn.engine;

import dev.tarn.table.storage.StorageOptions;
import java.nio.file.Path;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * Where a lake is, and what its engine may use.
 *
 * @param memoryLimit the engine's, such as {@code 2GB}; the Java heap comes on top
 */
public record LakeOptions(
    Path directory,
    Optional<String> memoryLimit,
    OptionalInt threads,
    Optional<String> metadata,
    Optional<String> warehouse,
    StorageOptions storage) {
  public static LakeOptions in(Path directory) {
    return new LakeOptions(
        directory,
        Optional.empty(),
        OptionalInt.empty(),
        Optional.empty(),
        Optional.empty(),
        StorageOptions.DEFAULT);
  }

  /** The same lake with its metadata at a {@code postgresql://} URL. */
  public LakeOptions withMetadata(String url) {
    return new LakeOptions(directory, memoryLimit, threads, Optional.of(url), warehouse, storage);
  }

  /** The same lake with its tables in another folder, or at an object store's URL. */
  public LakeOptions withWarehouse(String location, StorageOptions reached) {
    return new LakeOptions(
        directory, memoryLimit, threads, metadata, Optional.of(location), reached);
  }

  /** Leaves out the metadata's URL, which may hold a password. */
  @Override
  public String toString() {
    return "the lake in " + directory;
  }
}
