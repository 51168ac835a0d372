package dev.tarn.table.storage;

import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/**
 * How object stores are reached, and where their bytes are cached.
 *
 * @param properties under the names that Iceberg's own {@code FileIO}s give them, such as {@code
 *     s3.endpoint} or {@code gcs.project-id}
 * @param cacheDirectory absent for one in the lake's folder
 */
public record StorageOptions(
    Map<String, String> properties, Optional<Path> cacheDirectory, long cacheBytes) {
  public static final long DEFAULT_CACHE_BYTES = 10L << 30;
  public static final StorageOptions DEFAULT = of(Map.of());

  public static StorageOptions of(Map<String, String> properties) {
    return new StorageOptions(Map.copyOf(properties), Optional.empty(), DEFAULT_CACHE_BYTES);
  }

  public StorageOptions withCacheBytes(long bytes) {
    return new StorageOptions(properties, cacheDirectory, bytes);
  }

  /** Leaves out the values, which may be keys. */
  @Override
  public String toString() {
    return "StorageOptions" + properties.keySet();
  }
}
