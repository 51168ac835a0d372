package dev.tarn.cli.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;

/** The data of a COPY that is written among statements: the lines before {@code \.} or the end. */
final class CopyLines extends InputStream {
  /** Gives the next line with its line feed, or no bytes at the end. */
  interface Source {
    byte[] readLine() throws IOException;
  }

  private final Source source;
  private ByteBuffer line = ByteBuffer.allocate(0);
  private boolean ended;

  CopyLines(Source source) {
    this.source = source;
  }

  @Override
  public int read() throws IOException {
    return hasMore() ? line.get() & 0xff : -1;
  }

  @Override
  public int read(byte[] bytes, int offset, int length) throws IOException {
    int count = 0;
    while (count < length && hasMore()) {
      int part = Math.min(length - count, line.remaining());
      line.get(bytes, offset + count, part);
      count += part;
    }
    return count == 0 && length > 0 ? -1 : count;
  }

  private boolean hasMore() throws IOException {
    if (!line.hasRemaining() && !ended) {
      byte[] next = source.readLine();
      ended =
          next.length == 0
              || (next.length <= 4 && new String(next, UTF_8).matches("\\\\\\.\r?\n?"));
      line = ByteBuffer.wrap(next, 0, ended ? 0 : next.length);
    }
    return line.hasRemaining();
  }
}
