package dev.tarn.table.storage;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/** A stretch of a local file as a stream. It holds no descriptor, so nobody need close it. */
final class FilePart extends InputStream {
  private final Path file;
  private final long end;
  private long position;

  private FilePart(Path file, long start, long end) {
    this.file = file;
    this.position = start;
    this.end = end;
  }

  static InputStream open(Path file, long start, long length) {
    return new BufferedInputStream(new FilePart(file, start, start + length), 1 << 18);
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
  }

  @Override
  public int read(byte[] buffer, int offset, int length) throws IOException {
    if (position >= end) {
      return -1;
    }
    try (FileChannel channel = FileChannel.open(file)) {
      int count =
          channel.read(
              ByteBuffer.wrap(buffer, offset, (int) Math.min(length, end - position)), position);
      position += Math.max(count, 0);
      return count;
    }
  }
}
