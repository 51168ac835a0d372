package dev.tarn.table.storage;

import dev.tarn.common.TarnException;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.parquet.format.FileMetaData;

/** The end of a Parquet file: its footer, the footer's length, and four magic bytes. */
public final class ParquetTail {
  private static final int MAGIC = 0x31524150;
  private static final int TRAILER_BYTES = 8;
  private static final int MAGIC_BYTES = 4;

  private ParquetTail() {}

  /**
   * How long it is. This reads only the last eight bytes of {@code file}, a copy of {@code
   * location}.
   */
  public static long bytes(Path file, String location) {
    try (RandomAccessFile in = new RandomAccessFile(file.toFile(), "r")) {
      long room = in.length() - TRAILER_BYTES - MAGIC_BYTES;
      in.seek(Math.max(0, in.length() - TRAILER_BYTES));
      int length = room < 0 ? -1 : Integer.reverseBytes(in.readInt());
      if (length < 0 || length > room || Integer.reverseBytes(in.readInt()) != MAGIC) {
        throw Checksum.damaged(location, "it does not end as a Parquet file does");
      }
      return (long) length + TRAILER_BYTES;
    } catch (IOException failure) {
      throw Files.exists(file)
          ? TarnException.ofIo(failure, "could not read " + file)
          : Store.missing(Storage.nameOf(location));
    }
  }

  public static FileMetaData footer(Path file, String location) {
    long bytes = bytes(file, location);
    try (InputStream in = FilePart.open(file, Files.size(file) - bytes, bytes - TRAILER_BYTES)) {
      return org.apache.parquet.format.Util.readFileMetaData(in);
    } catch (IOException failure) {
      throw Checksum.damaged(location, "its footer cannot be read").causedBy(failure);
    }
  }
}
