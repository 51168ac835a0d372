package dev.tarn.table.external;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.table.Warehouse;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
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
  private static final int MAX_BYTES = 256 << 20;

  private final transient Warehouse warehouse;
  private final transient Map<String, Optional<byte[]>> copies = new HashMap<>();
  private final transient Map<String, byte[]> withoutCopy = new HashMap<>();

  private transient int fetchedBytes;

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
      byte[] content = stream.readNBytes(MAX_BYTES - fetchedBytes + 1);
      fetchedBytes += content.length;
      if (fetchedBytes > MAX_BYTES) {
        throw new TarnException(
            ErrorCode.LIMIT_EXCEEDED,
            "with %s, the request's new metadata files are larger than %d MiB",
            location,
            MAX_BYTES >> 20);
      }
      return content;
    } catch (IOException failure) {
      throw TarnException.ofIo(failure, "could not read " + location);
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
