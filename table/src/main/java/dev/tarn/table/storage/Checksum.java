package dev.tarn.table.storage;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;

/**
 * A Parquet file's CRC-32C, which Tarn puts at the end of its name. Neither Iceberg's manifests nor
 * DuckDB's pages hold one, and most damage to a page still decodes.
 */
public final class Checksum {
  private static final Pattern SUFFIX = Pattern.compile("\\.crc-[0-9a-f]{8}\\.parquet$");
  private static final int BUFFER_BYTES = 1 << 16;
  private static final String HINT = "tarn check lists all that is missing or damaged.";

  private Checksum() {}

  /** How the name of a file with this content ends. */
  public static String suffixOf(Path file) {
    return new LocalStore().stream(Storage.location(file.toAbsolutePath()), Checksum::suffixOf);
  }

  private static String suffixOf(InputStream in) throws IOException {
    CRC32C crc = new CRC32C();
    byte[] buffer = new byte[BUFFER_BYTES];
    for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
      crc.update(buffer, 0, count);
    }
    return ".crc-%08x.parquet".formatted(crc.getValue());
  }

  /** Whether the file's name holds a checksum. */
  public static boolean isIn(String location) {
    return SUFFIX.matcher(location).find();
  }

  /** Throws unless the stored file has its size and, if its name holds one, its checksum. */
  public static void verify(Storage storage, String location, long expectedBytes) {
    try {
      storage.read(location, expectedBytes, 0, 1);
    } catch (TarnException failure) {
      throw failure.code() == ErrorCode.MISSING_FILE ? failure.withHint(HINT) : failure;
    }
    if (isIn(location) && !location.endsWith(storage.stream(location, Checksum::suffixOf))) {
      throw damaged(storage.resolve(location), "its checksum does not match");
    }
  }

  /** Whether a copy of a file is whole, as far as its name can tell. */
  public static boolean matches(String location, long expectedBytes, Path copy) {
    return copy.toFile().length() == expectedBytes
        && (!isIn(location) || location.endsWith(suffixOf(copy)));
  }

  static void requireSize(String location, long bytes, long expectedBytes) {
    if (bytes != expectedBytes) {
      throw damaged(location, "it has " + bytes + " bytes instead of " + expectedBytes);
    }
  }

  public static TarnException damaged(String location, String reason) {
    return new TarnException(
            ErrorCode.DAMAGED_DATA, "%s is damaged: %s", Storage.nameOf(location), reason)
        .withHint(HINT);
  }
}
