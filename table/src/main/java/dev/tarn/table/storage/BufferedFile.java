package dev.tarn.table.storage;

import java.io.ByteArrayOutputStream;
import java.util.function.Consumer;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;

/** A small file that is handed on whole when its stream closes. */
final class BufferedFile implements OutputFile {
  private final String location;
  private final Consumer<byte[]> whenClosed;
  private final ByteArrayOutputStream content = new ByteArrayOutputStream();

  BufferedFile(String location, Consumer<byte[]> whenClosed) {
    this.location = location;
    this.whenClosed = whenClosed;
  }

  @Override
  public PositionOutputStream create() {
    return new PositionOutputStream() {
      private boolean closed;

      @Override
      public long getPos() {
        return content.size();
      }

      @Override
      public void write(int value) {
        content.write(value);
      }

      @Override
      public void write(byte[] bytes, int offset, int length) {
        content.write(bytes, offset, length);
      }

      @Override
      public void close() {
        if (!closed) {
          closed = true;
          whenClosed.accept(content.toByteArray());
        }
      }
    };
  }

  @Override
  public PositionOutputStream createOrOverwrite() {
    return create();
  }

  @Override
  public String location() {
    return location;
  }

  @Override
  public InputFile toInputFile() {
    return new InMemoryInputFile(location, content.toByteArray());
  }
}
