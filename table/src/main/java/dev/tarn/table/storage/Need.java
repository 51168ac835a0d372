package dev.tarn.table.storage;

import java.util.List;

/**
 * The parts of one file that a reader will touch.
 *
 * @param fileBytes the file's size, as its manifest says
 */
public record Need(String location, long fileBytes, List<Range> ranges) {
  /** The bytes from {@code start} up to {@code end}. */
  public record Range(long start, long end) {}

  public static Need whole(String location, long fileBytes) {
    return new Need(location, fileBytes, List.of(new Range(0, fileBytes)));
  }

  public static Need tail(String location, long fileBytes, long length) {
    return new Need(
        location, fileBytes, List.of(new Range(Math.max(0, fileBytes - length), fileBytes)));
  }
}
