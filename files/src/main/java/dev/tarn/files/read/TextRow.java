package dev.tarn.files.read;

import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A row of a CSV file or a sheet.
 *
 * @param line where it starts
 * @param cells null for one that is empty and unquoted
 * @param raw as the file has it
 * @param problem why it could not be split into cells
 */
record TextRow(long line, List<@Nullable String> cells, String raw, Optional<String> problem) {
  private static final Pattern VALUE =
      Pattern.compile("[-+]?[.,]?\\d[-+\\d.,:/ TZ]*(?:[eE][-+]?\\d+| ?[AP]M)?");

  /** Gives rows one by one, and null after the last. */
  interface Reader extends Closeable {
    @Nullable TextRow next() throws IOException;
  }

  /** A cell without the spaces around it; empty where the row has none. */
  String text(int index) {
    String cell = index < cells.size() ? cells.get(index) : null;
    return cell == null ? "" : cell.strip();
  }

  Stream<String> texts() {
    return IntStream.range(0, cells.size()).mapToObj(this::text);
  }

  /** The number of cells that hold something. */
  int filled() {
    return (int) texts().filter(text -> !text.isEmpty()).count();
  }

  /** The number of cells up to the last that holds something. */
  int extent() {
    int extent = cells.size();
    while (extent > 0 && text(extent - 1).isEmpty()) {
      extent--;
    }
    return extent;
  }

  boolean isBlank() {
    return problem.isEmpty() && extent() == 0;
  }

  /** Whether a cell looks like a number, a date or a time, as a column's name seldom does. */
  boolean isValue(int index) {
    return VALUE.matcher(text(index)).matches();
  }

  boolean hasValue() {
    return IntStream.range(0, cells.size()).anyMatch(this::isValue);
  }
}
