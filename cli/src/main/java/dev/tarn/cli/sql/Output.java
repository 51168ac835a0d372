package dev.tarn.cli.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tarn.common.TarnException;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/** Standard output in UTF-8. Unlike {@code System.out}, it fails when it cannot write. */
public final class Output {
  private final OutputStream stream;

  Output(OutputStream destination) {
    stream = new BufferedOutputStream(destination, 1 << 16);
  }

  public static Output standard() {
    return new Output(new FileOutputStream(FileDescriptor.out));
  }

  public void print(CharSequence text) {
    try {
      stream.write(text.toString().getBytes(UTF_8));
    } catch (IOException failure) {
      throw failed(failure);
    }
  }

  public void flush() {
    try {
      stream.flush();
    } catch (IOException failure) {
      throw failed(failure);
    }
  }

  /** The same output for {@code COPY … TO STDOUT}. Closing the stream leaves the output open. */
  OutputStream bytes() {
    return new FilterOutputStream(stream) {
      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        stream.write(bytes, offset, length);
      }

      @Override
      public void close() throws IOException {
        flush();
      }
    };
  }

  private static TarnException failed(IOException failure) {
    return TarnException.ofIo(failure, "could not write to standard output");
  }
}
