package dev.tarn.engine.context;

import dev.tarn.common.TarnException;
import dev.tarn.table.storage.Storage;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * One process's folder for unfinished files. The process holds a lock in it, so that another can
 * tell the folder of a crashed process from that of a running one.
 */
final class Scratch implements AutoCloseable {
  private static final String LOCK = ".lock";

  // Closing any channel to a file drops the whole process's lock on it, so ours are never probed.
  private static final Set<Path> OURS = ConcurrentHashMap.newKeySet();

  private final Path folder;
  private final FileChannel lock;

  private Scratch(Path folder, FileChannel lock) {
    this.folder = folder;
    this.lock = lock;
  }

  static Scratch claim(Path parent) {
    Path folder = parent.resolve(UUID.randomUUID().toString());
    OURS.add(folder);
    try {
      Files.createDirectories(folder);
      // Locked before it gets its name, so that nobody finds it free.
      FileChannel lock =
          FileChannel.open(
              folder.resolve("claim"), StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
      lock.lock();
      Files.move(folder.resolve("claim"), folder.resolve(LOCK));
      sweep(parent);
      return new Scratch(folder, lock);
    } catch (IOException failure) {
      throw TarnException.ofIo(failure, "could not make a scratch folder");
    }
  }

  private static synchronized void sweep(Path parent) throws IOException {
    try (Stream<Path> folders = Files.list(parent)) {
      folders
          .filter(folder -> !OURS.contains(folder) && isAbandoned(folder))
          .forEach(Storage::discardFolder);
    }
  }

  /** Whether a running process has a folder there. */
  static synchronized boolean isInUse(Path parent) {
    try (Stream<Path> folders = Files.isDirectory(parent) ? Files.list(parent) : Stream.empty()) {
      return folders.anyMatch(
          folder ->
              OURS.contains(folder)
                  || (Files.exists(folder.resolve(LOCK)) && !isAbandoned(folder)));
    } catch (IOException failure) {
      throw TarnException.ofIo(failure, "could not read " + parent);
    }
  }

  private static boolean isAbandoned(Path folder) {
    try (FileChannel channel = FileChannel.open(folder.resolve(LOCK), StandardOpenOption.WRITE)) {
      return channel.tryLock() != null;
    } catch (IOException notOursToJudge) {
      return false;
    }
  }

  Path folder() {
    return folder;
  }

  @Override
  public void close() {
    Storage.discardFolder(folder);
    try {
      lock.close();
    } catch (IOException failure) {
      throw TarnException.ofIo(failure, "could not release the scratch folder");
    } finally {
      OURS.remove(folder);
    }
  }
}
