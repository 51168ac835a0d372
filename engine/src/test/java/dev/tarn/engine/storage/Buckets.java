package dev.tarn.engine.storage;

import static java.util.Objects.requireNonNullElse;

import dev.tarn.engine.Lake;
import dev.tarn.engine.LakeOptions;
import dev.tarn.table.storage.StorageOptions;
import dev.tarn.testing.Minio;
import java.io.File;
import java.nio.file.Path;
import java.util.List;

/** Lakes whose tables are in MinIO. */
public final class Buckets {
  private Buckets() {}

  public static LakeOptions lakeIn(Path folder) {
    return lakeIn(folder, Minio.shared());
  }

  static LakeOptions lakeIn(Path folder, Minio minio) {
    return LakeOptions.in(folder)
        .withWarehouse(
            "s3://" + minio.newBucket() + "/lake", StorageOptions.of(minio.properties()));
  }

  /**
   * Removes the cached files as an operator might, so that the next query fetches its own columns.
   */
  public static void clearCache(Lake lake) {
    cachedFiles(lake.resources().cache()).forEach(File::delete);
  }

  static List<File> cachedFiles(Path folder) {
    return List.of(
        requireNonNullElse(
            folder.toFile().listFiles((parent, name) -> name.endsWith(".cached")), new File[0]));
  }
}
