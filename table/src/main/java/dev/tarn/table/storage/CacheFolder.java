package dev.tarn.table.storage;

import static java.util.stream.Collectors.toSet;

import dev.tarn.common.TarnException;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Where the cache's files lie. One process at a time has the shared folder, and any other makes do
 * with a folder that ends with it.
 *
 * <p>The index says which blocks of which files are present. It is written at a clean end, after
 * the files are synced, and removed at the next start. So after a crash no file is trusted.
 */
final class CacheFolder {
  private static final String INDEX = "index";
  private static final String SUFFIX = ".cached";
  private static final Logger LOG = LoggerFactory.getLogger(CacheFolder.class);

  // Closing any channel to a file drops the whole process's lock on it, so ours are never probed.
  private static final Set<Path> OURS = ConcurrentHashMap.newKeySet();

  private final Path shared;
  private final Supplier<String> edition;
  private Path folder;
  private @Nullable FileChannel lock;

  /** The files of an earlier process are kept only if {@code edition} is as it was at its end. */
  CacheFolder(Path shared, Path own, Supplier<String> edition) {
    this.shared = shared;
    this.folder = own;
    this.edition = edition;
  }

  private String heading() {
    return edition.get() + " in blocks of " + CachedFile.BLOCK_BYTES;
  }

  boolean exists() {
    return Files.isDirectory(shared);
  }

  /** Takes the shared folder if it is free, and gives its files, least recently used first. */
  List<CachedFile> claim() {
    try {
      if (!tryLock()) {
        return List.of();
      }
      folder = shared;
      List<CachedFile> files = readIndex();
      Set<Path> known = files.stream().map(CachedFile::path).collect(toSet());
      Files.deleteIfExists(shared.resolve(INDEX));
      try (DirectoryStream<Path> found = Files.newDirectoryStream(shared, "*" + SUFFIX)) {
        for (Path file : found) {
          if (!known.contains(file)) {
            Files.delete(file);
          }
        }
      }
      return files;
    } catch (IOException failure) {
      throw TarnException.ofIo(failure, "could not open the cache");
    }
  }

  private boolean tryLock() throws IOException {
    makeFolder(shared);
    if (lock == null && OURS.add(shared)) {
      FileChannel channel =
          FileChannel.open(
              shared.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
      if (channel.tryLock() == null) {
        channel.close();
        OURS.remove(shared);
      } else {
        lock = channel;
      }
    }
    return lock != null;
  }

  /** The files hold tables' rows, without the store's encryption. */
  private static void makeFolder(Path path) throws IOException {
    if (!Files.isDirectory(path)) {
      Files.createDirectories(
          path, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    }
  }

  /** A name that no file has had, so that DuckDB never takes one file's footer for another's. */
  Path newPath() throws IOException {
    makeFolder(folder);
    return folder.resolve(UUID.randomUUID() + SUFFIX);
  }

  private List<CachedFile> readIndex() throws IOException {
    Path index = shared.resolve(INDEX);
    List<CachedFile> files = new ArrayList<>();
    // The checksum at the end of the gzip format is verified by the read that finds the end.
    try (DataInputStream in =
        new DataInputStream(
            new BufferedInputStream(new GZIPInputStream(Files.newInputStream(index))))) {
      if (!in.readUTF().equals(heading())) {
        return List.of();
      }
      while (in.read() >= 0) {
        files.add(
            new CachedFile(
                in.readUTF(),
                in.readLong(),
                shared.resolve(in.readUTF()),
                BitSet.valueOf(in.readNBytes(in.readInt())),
                true));
      }
      return files;
    } catch (IOException | IllegalArgumentException missingOrDamaged) {
      return List.of();
    }
  }

  /** Leaves the files to the next process. A failure costs only their fetching again. */
  void release(Collection<CachedFile> files) {
    FileChannel held = lock;
    if (held == null) {
      return;
    }
    lock = null;
    try (held) {
      writeIndex(files);
    } catch (IOException failure) {
      LOG.warn("Could not keep the cache: {}", failure.toString());
    } finally {
      OURS.remove(shared);
    }
  }

  private void writeIndex(Collection<CachedFile> files) throws IOException {
    try (DataOutputStream out =
        new DataOutputStream(
            new BufferedOutputStream(
                new GZIPOutputStream(Files.newOutputStream(shared.resolve(INDEX)))))) {
      out.writeUTF(heading());
      for (CachedFile file : files) {
        byte[] blocks = file.sync().toByteArray();
        out.write(1);
        out.writeUTF(file.location());
        out.writeLong(file.size());
        out.writeUTF(String.valueOf(file.path().getFileName()));
        out.writeInt(blocks.length);
        out.write(blocks);
      }
    }
  }
}
