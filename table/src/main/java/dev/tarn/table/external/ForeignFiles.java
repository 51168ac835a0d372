package dev.tarn.table.external;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.table.Warehouse;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;

/**
 * Reads metadata files for one request: the catalog's copy if there is one, else what is in storage
 * now. It fills no shared cache, since a file that no commit has taken in may change or be refused.
 */
final class ForeignFiles implements FileIO {
  private static final long serialVersionUID = 1L;
  private static final int MAX_BYTES = 128 << 20;
  private static final String LOCAL = "file://";

  private final transient Warehouse warehouse;
  private final transient Map<String, Optional<byte[]>> copies = new HashMap<>();
  private final transient Map<String, byte[]> withoutCopy = new HashMap<>();
  private final transient Set<Path> unsynced = new LinkedHashSet<>();

  ForeignFiles(Warehouse warehouse) {
    this.warehouse = warehouse;
  }

  boolean hasCopy(String location) {
    return copy(location).isPresent();
  }

  /**
   * The files that were read from storage. A commit stores these very bytes, which were checked.
   */
  Map<String, byte[]> withoutCopy() {
    return withoutCopy;
  }

  byte[] read(String location) {
    return copy(location).orElseGet(() -> withoutCopy.computeIfAbsent(location, this::fetch));
  }

  private Optional<byte[]> copy(String location) {
    return copies.computeIfAbsent(location, warehouse.catalog()::document);
  }

  private byte[] fetch(String location) {
    try (InputStream stream = warehouse.storage().newInputFile(location).newStream()) {
      byte[] content = stream.readNBytes(MAX_BYTES + 1);
      if (content.length > MAX_BYTES) {
        throw new TarnException(
            ErrorCode.LIMIT_EXCEEDED, "%s is larger than %d MiB", location, MAX_BYTES >> 20);
      }
      return content;
    } catch (IOException failure) {
      throw TarnException.ofIo(failure, "could not read " + location);
    }
  }

  /** Notes a new file in a table's folder. An engine that writes to a local disk does not sync. */
  void arrived(String folder, String location) {
    String file = warehouse.storage().canonical(location);
    if (file.startsWith(LOCAL)) {
      Path above =
          Path.of(warehouse.storage().canonical(folder).substring(LOCAL.length())).getParent();
      for (Path path = Path.of(file.substring(LOCAL.length()));
          path != null && unsynced.add(path) && !path.equals(above); ) {
        path = path.getParent();
      }
    }
  }

  void sync() {
    for (Path path : unsynced) {
      try (FileChannel channel = FileChannel.open(path, StandardOpenOption.READ)) {
        channel.force(true);
      } catch (IOException failure) {
        throw TarnException.ofIo(failure, "could not commit a file");
      }
    }
  }

  @Override
  public InputFile newInputFile(String location) {
    return new InMemoryInputFile(location, read(location));
  }

  @Override
  public OutputFile newOutputFile(String location) {
    throw new UnsupportedOperationException("another engine's files are only read");
  }

  @Override
  public void deleteFile(String location) {
    throw new UnsupportedOperationException("another engine's files are only read");
  }
}
