package dev.tarn.pipeline.mirror.changes;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tarn.common.TarnException;
import dev.tarn.pipeline.mirror.tables.TextValues;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.UUID;

/** A scratch file that grows at its end, and can go back to a mark. It keeps no file open. */
final class Spill {
  private static final int BUFFERED_BYTES = 64 << 10;

  private final Path file;
  private ByteArrayOutputStream buffer = new ByteArrayOutputStream();
  private long written;
  private long marked;
  private int longestRow;

  Spill(Path folder) {
    file = folder.resolve(UUID.randomUUID() + ".csv");
    buffer.writeBytes(TextValues.header());
    mark();
  }

  void add(String row) {
    byte[] bytes = row.getBytes(UTF_8);
    longestRow = Math.max(longestRow, bytes.length);
    buffer.writeBytes(bytes);
    if (buffer.size() > BUFFERED_BYTES) {
      flush();
    }
  }

  long bytes() {
    return written + buffer.size();
  }

  void mark() {
    marked = bytes();
  }

  void backToMark() {
    flush();
    try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
      channel.truncate(marked);
      written = marked;
    } catch (IOException failure) {
      throw failed(failure);
    }
  }

  /** See {@link TextValues#csv}. */
  String sql(List<String> leading, int texts) {
    flush();
    return TextValues.csv(file, leading, texts, longestRow, false);
  }

  void delete() {
    try {
      Files.deleteIfExists(file);
    } catch (IOException failure) {
      throw failed(failure);
    }
  }

  private void flush() {
    try (OutputStream out =
        Files.newOutputStream(file, StandardOpenOption.CREATE, StandardOpenOption.APPEND)) {
      buffer.writeTo(out);
      written += buffer.size();
      buffer = new ByteArrayOutputStream();
    } catch (IOException failure) {
      throw failed(failure);
    }
  }

  private static TarnException failed(IOException failure) {
    return TarnException.ofIo(failure, "could not keep a mirror's changes in the scratch folder");
  }
}
