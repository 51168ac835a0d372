package dev.tarn.table.storage;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.tarn.common.Cancellation;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.AtomicMoveNotSupportedException;
import java.nio.file.FileVisitResult;
import java.nio.file.FileVisitor;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Files of this machine. */
final class LocalStore implements Store {
  static final String SCHEME = "file://";

  static String locationOf(Path path) {
    return SCHEME + path;
  }

  static Path pathOf(String location) {
    String text = location.startsWith("file:") ? location.substring("file:".length()) : location;
    // After exactly two slashes comes a host, which other engines would not take for a folder.
    if (!text.startsWith("/")
        || (text.startsWith("//") && !text.startsWith("///"))
        || text.indexOf(0) >= 0) {
      throw new TarnException(
          ErrorCode.INVALID_NAME, "%s is neither an absolute path nor a URL", location);
    }
    return Path.of(text);
  }

  /** The path with all links followed, as far as it exists. */
  static Path real(Path path) {
    Path existing = path;
    while (!Files.exists(existing, LinkOption.NOFOLLOW_LINKS)) {
      existing = requireNonNull(existing.getParent());
    }
    try {
      Path real = existing.toRealPath();
      return existing.equals(path)
          ? real
          : real.resolve(path.subpath(existing.getNameCount(), path.getNameCount())).normalize();
    } catch (IOException failure) {
      throw TarnException.ofIo(failure, "could not reach " + path);
    }
  }

  @Override
  public Slice read(String location, long offset, int length) {
    try (FileChannel channel = FileChannel.open(pathOf(location))) {
      return new Slice(
          Channels.newInputStream(channel.position(offset)).readNBytes(length), channel.size());
    } catch (IOException failure) {
      throw unreadable(location, failure);
    }
  }

  @Override
  public <T> T stream(String location, Reader<T> reader) {
    try (InputStream in = Files.newInputStream(pathOf(location))) {
      return reader.read(in);
    } catch (IOException failure) {
      throw unreadable(location, failure);
    }
  }

  private static TarnException unreadable(String location, IOException failure) {
    return failure instanceof NoSuchFileException
        ? Store.missing(pathOf(location).toString()).causedBy(failure)
        : TarnException.ofIo(failure, "could not read " + pathOf(location));
  }

  @Override
  public void write(String location, byte[] content) {
    Path draft = pathOf(location + "." + UUID.randomUUID());
    create(draft, content);
    moveAll(Map.of(draft, pathOf(location)));
  }

  @Override
  public void writeIfAbsent(String location, byte[] content) {
    if (!Files.exists(pathOf(location))) {
      write(location, content);
    }
  }

  @Override
  public void upload(Path file, String location, Cancellation cancellation) {
    moveAll(Map.of(file, pathOf(location)));
  }

  /** Syncs each folder once. */
  @Override
  public void createAll(Map<String, byte[]> files) {
    files.forEach((location, content) -> create(pathOf(location), content));
    syncFolders(files.keySet().stream().map(LocalStore::pathOf).toList());
  }

  @Override
  public void uploadAll(Map<Path, String> locations, Cancellation cancellation) {
    Map<Path, Path> targets = new HashMap<>();
    locations.forEach((file, location) -> targets.put(file, pathOf(location)));
    moveAll(targets);
  }

  /** Moves finished files to their targets, and syncs each of their folders once. */
  static void moveAll(Map<Path, Path> targets) {
    targets.forEach(
        (file, target) -> {
          try {
            makeFolder(requireNonNull(target.getParent()));
            move(file, target);
            sync(target);
          } catch (IOException failure) {
            throw TarnException.ofIo(failure, "could not write " + target);
          }
        });
    syncFolders(targets.values());
  }

  /** Between file systems, a copy beside the target is renamed. */
  private static void move(Path file, Path target) throws IOException {
    try {
      Files.move(file, target, StandardCopyOption.ATOMIC_MOVE);
    } catch (AtomicMoveNotSupportedException otherDevice) {
      Path draft = target.resolveSibling(UUID.randomUUID() + ".tmp");
      try {
        Files.move(Files.move(file, draft), target, StandardCopyOption.ATOMIC_MOVE);
      } finally {
        Files.deleteIfExists(draft);
      }
    }
  }

  private static void create(Path file, byte[] content) {
    try {
      makeFolder(requireNonNull(file.getParent()));
      Files.write(file, content, StandardOpenOption.CREATE_NEW);
      sync(file);
    } catch (IOException failure) {
      throw TarnException.ofIo(failure, "could not write " + file);
    }
  }

  // A new folder is itself an entry of its parent, which a crash could lose. One writer at a time,
  // so that none takes for durable a folder that another has only just made.
  private static synchronized void makeFolder(Path folder) throws IOException {
    Path parent = folder.getParent();
    if (parent != null && !Files.isDirectory(folder)) {
      makeFolder(parent);
      Files.createDirectories(folder);
      sync(parent);
    }
  }

  private static void syncFolders(Collection<Path> files) {
    for (Path folder : files.stream().map(Path::getParent).collect(toSet())) {
      try {
        sync(folder);
      } catch (IOException failure) {
        throw TarnException.ofIo(failure, "could not sync " + folder);
      }
    }
  }

  static void sync(Path path) throws IOException {
    try (FileChannel channel = FileChannel.open(path, StandardOpenOption.READ)) {
      channel.force(true);
    }
  }

  @Override
  public void delete(String location) {
    try {
      Files.deleteIfExists(pathOf(location));
    } catch (IOException failure) {
      throw TarnException.ofIo(failure, "could not remove " + pathOf(location));
    }
  }

  /** It follows no link. The system itself refuses to remove a folder that holds anything. */
  static void removeEmptyFolders(Path folder) {
    if (Files.isDirectory(folder, LinkOption.NOFOLLOW_LINKS)) {
      Arrays.stream(Objects.requireNonNullElse(folder.toFile().list(), new String[0]))
          .map(folder::resolve)
          .forEach(LocalStore::removeEmptyFolders);
      boolean unused = folder.toFile().delete();
    }
  }

  @Override
  public void list(String prefix, boolean deep, Consumer<Listed> found) {
    listWithin(prefix, folder -> true, found);
  }

  @Override
  public void listWithin(String prefix, Predicate<String> folders, Consumer<Listed> found) {
    Path folder = pathOf(prefix.substring(0, prefix.lastIndexOf('/') + 1));
    FileVisitor<Path> visitor =
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult preVisitDirectory(Path inner, BasicFileAttributes attributes) {
            return isWanted(inner) ? FileVisitResult.CONTINUE : FileVisitResult.SKIP_SUBTREE;
          }

          private boolean isWanted(Path inner) {
            return inner.equals(folder) || folders.test(locationOf(inner));
          }

          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
            if (locationOf(file).startsWith(prefix)) {
              (attributes.isSymbolicLink() ? find(locationOf(file)) : listed(file, attributes))
                  .ifPresent(found);
            }
            return FileVisitResult.CONTINUE;
          }

          // Others remove files meanwhile.
          @Override
          public FileVisitResult visitFileFailed(Path file, IOException failure)
              throws IOException {
            if (failure instanceof NoSuchFileException || !isWanted(file)) {
              return FileVisitResult.CONTINUE;
            }
            throw failure;
          }
        };
    try {
      if (Files.isDirectory(folder)) {
        Files.walkFileTree(folder, visitor);
      }
    } catch (IOException failure) {
      throw TarnException.ofIo(failure, "could not list " + folder);
    }
  }

  @Override
  public Optional<Listed> find(String location) {
    Path file = pathOf(location);
    try {
      return listed(file, Files.readAttributes(file, BasicFileAttributes.class));
    } catch (IOException failure) {
      if (!Files.exists(file) && !(failure instanceof AccessDeniedException)) {
        return Optional.empty();
      }
      throw unreadable(location, failure);
    }
  }

  private static Optional<Listed> listed(Path file, BasicFileAttributes attributes) {
    return attributes.isRegularFile()
        ? Optional.of(
            new Listed(
                locationOf(file),
                attributes.size(),
                Optional.of(attributes.lastModifiedTime().toInstant())))
        : Optional.empty();
  }
}
