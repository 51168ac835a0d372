package dev.tarn.engine.copy;

import static java.util.Objects.requireNonNull;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.access.Rights;
import dev.tarn.files.Globs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Opens the server's files to superusers only, and keeps even them out of the lake's own folder,
 * which holds its metadata, its key and its tables.
 */
record ServerPaths(Path lakeFolder, Rights rights) {
  /** The files that a path or pattern names. */
  List<Path> toRead(String pattern) {
    requireSuperuser();
    List<Path> files = Globs.expand(pattern);
    files.forEach(this::requireOutside);
    return files;
  }

  Path toWrite(String text) {
    requireSuperuser();
    Path path = Globs.pathOf(text);
    requireOutside(path);
    return path;
  }

  private void requireSuperuser() {
    if (!rights.isSuperuser()) {
      throw new TarnException(
              ErrorCode.INSUFFICIENT_PRIVILEGE, "must be superuser to COPY to or from a file")
          .withHint("Anyone can COPY to STDOUT or from STDIN, as psql's \\copy does.");
    }
  }

  static boolean isSame(Path one, Path other) {
    try {
      return Files.exists(one) && Files.exists(other) && Files.isSameFile(one, other);
    } catch (IOException failure) {
      throw TarnException.ofIo(failure, "could not reach \"" + one + "\"");
    }
  }

  // Folders are compared by identity, so that neither links nor dots nor case hide the lake.
  private void requireOutside(Path path) {
    try {
      for (Path place = existingPart(path); place != null; place = place.getParent()) {
        if (Files.isSameFile(place, lakeFolder)) {
          throw new TarnException(
                  ErrorCode.INSUFFICIENT_PRIVILEGE, "\"%s\" lies inside the lake's folder", path)
              .withHint("Keep files to load and exported files somewhere else.");
        }
      }
    } catch (IOException failure) {
      throw TarnException.ofIo(failure, "could not reach \"" + path + "\"");
    }
  }

  private static Path existingPart(Path path) throws IOException {
    Path place = path.toAbsolutePath();
    // A pipe such as /dev/fd/63 exists, but has no real path.
    while (!Files.isRegularFile(place) && !Files.isDirectory(place)) {
      place = requireNonNull(place.getParent());
    }
    return place.toRealPath();
  }
}
