package dev.tarn.files.read;

import java.io.Closeable;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The physical lines of a text, in bounded memory. LF, CRLF and CR each end a line. */
final class Lines implements Closeable {
  /**
   * One line.
   *
   * @param text cut off just past {@link StagedRows#MAX_ROW_LENGTH}
   * @param end its line end; empty for a last line that has none
   */
  record Line(long number, String text, String end) {}

  private final Reader in;
  private final char[] buffer = new char[1 << 16];
  private final Deque<Line> returned = new ArrayDeque<>();
  private int position;
  private int limit;
  private long number;

  Lines(Reader in) {
    this.in = in;
  }

  @Nullable Line next() throws IOException {
    if (!returned.isEmpty()) {
      return returned.pop();
    }
    if (!fill()) {
      return null;
    }
    StringBuilder text = new StringBuilder();
    do {
      int start = position;
      while (position < limit && buffer[position] != '\n' && buffer[position] != '\r') {
        position++;
      }
      if (text.length() <= StagedRows.MAX_ROW_LENGTH) {
        text.append(new String(buffer, start, position - start));
      }
    } while (position == limit && fill());
    return new Line(++number, text.toString(), readEnd());
  }

  /** Makes {@code lines} the next to be read. */
  void giveBack(List<Line> lines) {
    for (int i = lines.size() - 1; i >= 0; i--) {
      returned.push(lines.get(i));
    }
  }

  private String readEnd() throws IOException {
    if (!fill()) {
      return "";
    } else if (buffer[position++] == '\n') {
      return "\n";
    } else if (fill() && buffer[position] == '\n') {
      position++;
      return "\r\n";
    }
    return "\r";
  }

  private boolean fill() throws IOException {
    if (position == limit) {
      position = 0;
      limit = Math.max(in.read(buffer), 0);
    }
    return position < limit;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
