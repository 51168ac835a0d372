package dev.tarn.table.storage;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.util.List;

/**
 * The parts of one file that a reader will touch.
 *
 * @param fileBytes the file's size, as its manifest says
 */
public record Need(String location, long fileBytes, List<Range> ranges) {
  private static final long MOST_BYTES = 128L << 30;

  /** The bytes from {@code start} up to {@code end}. */
  public record Range(long start, long end) {}

  /** A manifest may say anything, and the record of a file's blocks grows with its size. */
  public Need {
    if (fileBytes < 0 || fileBytes > MOST_BYTES) {
      throw new TarnException(
          ErrorCode.LIMIT_EXCEEDED,
          "%s is said to have %d bytes, and Tarn reads files of up to %d GiB",
          Storage.nameOf(location),
          fileBytes,
          MOST_BYTES >> 30);
    }
  }

  public static Need whole(String location, long fileBytes) {
    return new Need(location, fileBytes, List.of(new Range(0, fileBytes)));
  }

  public static Need tail(String location, long fileBytes, long length) {
    return new Need(
        location, fileBytes, List.of(new Range(Math.max(0, fileBytes - length), fileBytes)));
  }
}
