package dev.tarn.table.storage;

import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.SeekableInputStream;

/**
 * A stored file for Iceberg's readers. One request gives its size and, if it is small, all of it.
 */
final class StoredInput implements InputFile {
  private static final int WINDOW_BYTES = 4 << 20;

  private final Store store;
  private final String location;
  private final Store.Slice head;

  StoredInput(Store store, String location) {
    this.store = store;
    this.location = location;
    this.head = store.read(location, 0, WINDOW_BYTES);
  }

  @Override
  public long getLength() {
    return head.fileBytes();
  }

  @Override
  public String location() {
    return location;
  }

  @Override
  public boolean exists() {
    return true;
  }

  @Override
  public SeekableInputStream newStream() {
    return new Windows();
  }

  private final class Windows extends SeekableInputStream {
    private byte[] window = head.bytes();
    private long windowStart;
    private long position;

    @Override
    public long getPos() {
      return position;
    }

    @Override
    public void seek(long target) {
      position = target;
    }

    @Override
    public int read() {
      return available() == 0 ? -1 : Byte.toUnsignedInt(window[(int) (position++ - windowStart)]);
    }

    @Override
    public int read(byte[] buffer, int offset, int length) {
      int count = length == 0 ? 0 : Math.min(length, available());
      if (count == 0) {
        return length == 0 ? 0 : -1;
      }
      System.arraycopy(window, (int) (position - windowStart), buffer, offset, count);
      position += count;
      return count;
    }

    @Override
    public int available() {
      if (position >= getLength()) {
        return 0;
      } else if (position < windowStart || position >= windowStart + window.length) {
        window = store.read(location, position, WINDOW_BYTES).bytes();
        windowStart = position;
      }
      return (int) (windowStart + window.length - position);
    }
  }
}
