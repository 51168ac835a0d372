package dev.tarn.table.storage;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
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
    CRC32C crc = new CRC32C();
    try (InputStream in = Files.newInputStream(file)) {
      byte[] buffer = new byte[BUFFER_BYTES];
      for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
        crc.update(buffer, 0, count);
      }
    } catch (IOException failure) {
      throw TarnException.ofIo(failure, "could not read " + file);
    }
    return ".crc-%08x.parquet".formatted(crc.getValue());
  }

  /** Whether the file's name holds a checksum. */
  public static boolean isIn(Path file) {
    return SUFFIX.matcher(file.toString()).find();
  }

  /** Throws unless the file has its size and, if its name holds one, its checksum. */
  public static void verify(Path file, long expectedBytes) {
    long bytes;
    try {
      bytes = Files.size(file);
    } catch (NoSuchFileException missing) {
      throw new TarnException(ErrorCode.MISSING_FILE, "%s is missing", file)
          .withHint(HINT)
          .causedBy(missing);
    } catch (IOException failure) {
      throw TarnException.ofIo(failure, "could not read " + file);
    }
    if (bytes != expectedBytes) {
      throw damaged(file, "it has " + bytes + " bytes instead of " + expectedBytes);
    } else if (isIn(file) && !file.toString().endsWith(suffixOf(file))) {
      throw damaged(file, "its checksum does not match");
    }
  }

  public static TarnException damaged(Path file, String reason) {
    return new TarnException(ErrorCode.DAMAGED_DATA, "%s is damaged: %s", file, reason)
        .withHint(HINT);
  }
}
