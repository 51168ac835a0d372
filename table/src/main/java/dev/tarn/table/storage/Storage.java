package dev.tarn.table.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.Catalog;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.TarnException;
import dev.tarn.duck.Duck;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The warehouse folder. A file written through it is durable by the time that the call returns. */
public final class Storage implements FileIO {
  private static final long serialVersionUID = 1L;
  private static final String SCHEME = "file://";
  private static final String MARKER = "lake-id";
  private static final Logger LOG = LoggerFactory.getLogger(Storage.class);

  private final transient Path root;
  private final transient List<String> formerRoots;

  private Storage(Path root, List<String> formerRoots) {
    this.root = root;
    this.formerRoots = formerRoots;
  }

  /** The id of the lake to which a warehouse belongs, if the folder is one. */
  public static Optional<String> lakeIdOf(Path root) {
    try {
      Path marker = root.resolve(MARKER);
      return Files.exists(marker)
          ? Optional.of(Files.readString(marker).strip())
          : Optional.empty();
    } catch (IOException failure) {
      throw TarnException.ofIo(failure, "could not read the warehouse's id");
    }
  }

  /** Opens the warehouse of a catalog, and refuses one that belongs to another lake. */
  public static Storage open(Catalog catalog, Path root) {
    List<String> roots = catalog.warehouseRoots();
    Optional<String> owner = lakeIdOf(root);
    if (owner.isEmpty() && !roots.isEmpty()) {
      throw new TarnException(
              ErrorCode.MISSING_FILE,
              "the warehouse %s is missing, or has lost its file \"%s\"",
              root,
              MARKER)
          .withHint("That file holds one line, the lake's id: %s", catalog.lakeId());
    } else if (owner.isEmpty()) {
      Path draft = root.resolve(MARKER + "." + UUID.randomUUID());
      write(draft, (catalog.lakeId() + "\n").getBytes(UTF_8));
      place(List.of(draft), List.of(root.resolve(MARKER)));
    } else if (!owner.get().equals(catalog.lakeId())) {
      throw new TarnException(
          ErrorCode.WRONG_STATE,
          "the warehouse %s belongs to lake %s, but the metadata belongs to lake %s",
          root,
          owner.get(),
          catalog.lakeId());
    }
    if (!roots.contains(root.toString())) {
      catalog.addWarehouseRoot(root.toString());
    }
    return new Storage(
        root,
        roots.stream()
            .filter(former -> !former.equals(root.toString()))
            .sorted(Comparator.comparing(String::length).reversed())
            .toList());
  }

  public Path root() {
    return root;
  }

  /** The location below which new tables' folders are made, without a last slash. */
  public String rootLocation() {
    return location(root);
  }

  /** How S3 is reached. The first call loads the AWS SDK. */
  public S3Access s3() {
    return S3Access.of(Map.of(), System.getenv());
  }

  /** The one spelling of a location that all its spellings share, without a last slash. */
  public String canonical(String location) {
    return location(path(location).normalize());
  }

  /** Whether a location surely names something below a folder. One that is malformed does not. */
  public boolean contains(String folder, String location) {
    try {
      return !List.of(location.split("/", -1)).contains("..")
          && canonical(location).startsWith(canonical(folder) + "/");
    } catch (TarnException | InvalidPathException malformed) {
      return false;
    }
  }

  /** Makes a file durable whole or not at all. It may exist already, with this same content. */
  public void writeOnce(String location, byte[] content) {
    Path draft = path(location + "." + UUID.randomUUID());
    write(draft, content);
    place(List.of(draft), List.of(path(location)));
  }

  public static String location(Path path) {
    return SCHEME + path;
  }

  /**
   * The file at a location. A lake that was moved or copied reads its own files, not the
   * original's.
   */
  public Path path(String location) {
    Path path =
        Path.of(location.startsWith("file:") ? location.substring("file:".length()) : location);
    if (!path.isAbsolute()) {
      throw new TarnException(ErrorCode.NOT_SUPPORTED, "%s is not a local file", location);
    }
    for (String former : formerRoots) {
      if (path.startsWith(former) && !(path.startsWith(root) && root.startsWith(former))) {
        return root.resolve(Path.of(former).relativize(path));
      }
    }
    return path;
  }

  /** The file as an argument of DuckDB's readers. */
  public String pathSql(String location) {
    return Quoting.literal(Duck.patternFor(path(location)));
  }

  /** Writes new files, and syncs each of their folders once. */
  public void writeAll(Map<String, byte[]> files) {
    files.forEach((location, content) -> write(path(location), content));
    syncFolders(files.keySet().stream().map(this::path).toList());
  }

  /** Syncs finished files and moves each to its target. */
  public static void place(List<Path> files, List<Path> targets) {
    for (int i = 0; i < files.size(); i++) {
      try {
        makeFolder(requireNonNull(targets.get(i).getParent()));
        Files.move(files.get(i), targets.get(i), StandardCopyOption.ATOMIC_MOVE);
        sync(targets.get(i));
      } catch (IOException failure) {
        throw TarnException.ofIo(failure, "could not write " + targets.get(i));
      }
    }
    syncFolders(targets);
  }

  private static void write(Path file, byte[] content) {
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

  private static void syncFolders(List<Path> files) {
    for (Path folder : files.stream().map(Path::getParent).collect(toSet())) {
      try {
        sync(folder);
      } catch (IOException failure) {
        throw TarnException.ofIo(failure, "could not sync " + folder);
      }
    }
  }

  private static void sync(Path path) throws IOException {
    try (FileChannel channel = FileChannel.open(path, StandardOpenOption.READ)) {
      channel.force(true);
    }
  }

  /** Removes a folder that nothing references. A failure costs only space, so it is just logged. */
  public static void discardFolder(Path folder) {
    if (!Files.exists(folder)) {
      return;
    }
    try (Stream<Path> paths = Files.walk(folder)) {
      for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
        Files.deleteIfExists(path);
      }
    } catch (IOException | UncheckedIOException failure) {
      LOG.warn("Could not remove {}: {}", folder, failure.toString());
    }
  }

  @Override
  public InputFile newInputFile(String location) {
    Path path = path(location);
    if (!Files.exists(path)) {
      throw new TarnException(ErrorCode.MISSING_FILE, "the file %s is missing", path)
          .withHint("tarn check lists all that is missing or damaged.");
    }
    return org.apache.iceberg.Files.localInput(path.toFile());
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return new BufferedFile(location, content -> writeAll(Map.of(location, content)));
  }

  /** Removes a file that no commit references. A failure costs only space, so it is just logged. */
  @Override
  public void deleteFile(String location) {
    try {
      Files.deleteIfExists(path(location));
    } catch (IOException failure) {
      LOG.warn("Could not remove {}: {}", location, failure.toString());
    }
  }
}
