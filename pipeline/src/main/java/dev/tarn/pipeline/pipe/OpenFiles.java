package dev.tarn.pipeline.pipe;

import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Which files a process has open for writing. Only Linux tells, and only of the processes that this
 * one may inspect.
 */
final class OpenFiles {
  private static final Path PROCESSES = Path.of("/proc");

  private OpenFiles() {}

  static Set<String> beingWritten(List<String> names) {
    Map<Path, String> wanted = new HashMap<>();
    names.forEach(name -> realPath(name).ifPresent(path -> wanted.put(path, name)));
    Set<String> open = new HashSet<>();
    for (Path process : wanted.isEmpty() ? List.<Path>of() : entries(PROCESSES, "[0-9]*")) {
      for (Path descriptor : entries(process.resolve("fd"), "*")) {
        writtenThrough(descriptor, wanted).ifPresent(open::add);
      }
    }
    return open;
  }

  private static Optional<Path> realPath(String name) {
    try {
      return name.startsWith("/") ? Optional.of(Path.of(name).toRealPath()) : Optional.empty();
    } catch (IOException gone) {
      return Optional.empty();
    }
  }

  private static List<Path> entries(Path folder, String pattern) {
    List<Path> found = new ArrayList<>();
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder, pattern)) {
      entries.forEach(found::add);
      return found;
    } catch (IOException | DirectoryIteratorException endedOrHidden) {
      return found;
    }
  }

  /** A descriptor is a link to its file, whose own mode says how it was opened. */
  private static Optional<String> writtenThrough(Path descriptor, Map<Path, String> wanted) {
    try {
      String name = wanted.get(Files.readSymbolicLink(descriptor));
      return name != null
              && Files.getPosixFilePermissions(descriptor, LinkOption.NOFOLLOW_LINKS)
                  .contains(PosixFilePermission.OWNER_WRITE)
          ? Optional.of(name)
          : Optional.empty();
    } catch (IOException closedMeanwhile) {
      return Optional.empty();
    }
  }
}
