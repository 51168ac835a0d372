package dev.tarn.table.external;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tarn.common.TarnException;
import dev.tarn.table.storage.Storage;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** Makes another engine's new files durable, since engines that write to a local disk do not. */
final class LocalSync {
  private static final String LOCAL = "file://";

  /** Folders whose entry in their parent has been synced. Any may be removed and made again. */
  private static final Cache<Path, Boolean> ANCHORED =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .maximumSize(10_000)
          .expireAfterWrite(Duration.ofSeconds(10))
          .build();

  private final Storage storage;
  private final Set<Path> unsynced = new LinkedHashSet<>();
  private final Set<Path> anchoring = new HashSet<>();

  LocalSync(Storage storage) {
    this.storage = storage;
  }

  /** Notes a file that lies in a table's folder, and the folders that lead to it. */
  void add(String tableFolder, String location) {
    String file = storage.canonical(location);
    if (!file.startsWith(LOCAL)) {
      return;
    }

    Path folder = requireNonNull(pathOf(file).getParent());
    unsynced.add(pathOf(file));
    unsynced.add(folder);
    while (ANCHORED.getIfPresent(folder) == null
        && folder.startsWith(pathOf(storage.canonical(tableFolder)))
        && anchoring.add(folder)) {
      folder = requireNonNull(folder.getParent());
      unsynced.add(folder);
    }
  }

  /** Syncs them, and writes Tarn's own files, which syncs the folders of those. */
  void syncAndWrite(Map<String, byte[]> own) {
    own.keySet().stream()
        .filter(location -> location.startsWith(LOCAL))
        .map(location -> pathOf(storage.resolve(location)).getParent())
        .forEach(unsynced::remove);
    for (Path path : unsynced) {
      try (FileChannel channel = FileChannel.open(path, StandardOpenOption.READ)) {
        channel.force(true);
      } catch (IOException failure) {
        throw TarnException.ofIo(failure, "could not commit a file");
      }
    }
    storage.writeAll(own);
    anchoring.forEach(folder -> ANCHORED.put(folder, true));
  }

  private static Path pathOf(String location) {
    return Path.of(Storage.nameOf(location));
  }
}
