package dev.tarn.pipeline.mirror.copy;

import static java.util.Objects.requireNonNull;

import dev.tarn.common.TarnException;
import dev.tarn.pipeline.mirror.tables.TextValues;
import dev.tarn.table.storage.Storage;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Cuts a table's CSV into files, and has each converted while the next is written. */
final class Chunks extends OutputStream {
  private static final long CHUNK_BYTES = 128 << 20;

  private final Path folder;
  private final Executor executor;
  private final Consumer<Chunk> converter;
  private CompletableFuture<?> converting = CompletableFuture.completedFuture(true);
  private @Nullable OutputStream out;
  private int count;
  private long bytes;
  private int longestWrite;

  /** No row of the file is longer than {@code longestRow} bytes. */
  record Chunk(Path file, long longestRow) {}

  /** The converter is called for one file at a time. */
  Chunks(Path folder, Executor executor, Consumer<Chunk> converter) throws IOException {
    this.folder = Files.createDirectories(folder);
    this.executor = executor;
    this.converter = converter;
  }

  @Override
  public void write(int single) throws IOException {
    write(new byte[] {(byte) single}, 0, 1);
  }

  @Override
  public void write(byte[] rows, int offset, int length) throws IOException {
    if (out == null) {
      out = new BufferedOutputStream(Files.newOutputStream(file()), 256 << 10);
      out.write(TextValues.header());
    }
    out.write(rows, offset, length);
    longestWrite = Math.max(longestWrite, length);
    bytes += length;
    if (bytes >= CHUNK_BYTES) {
      handOver();
    }
  }

  /** Returns once all rows are converted. */
  void finish() throws IOException {
    handOver();
    awaitConversion();
  }

  private Path file() {
    return folder.resolve(count + ".csv");
  }

  private void handOver() throws IOException {
    if (out == null) {
      return;
    }
    out.close();
    out = null;
    awaitConversion();
    Files.deleteIfExists(folder.resolve((count - 1) + ".csv"));
    Chunk chunk = new Chunk(file(), longestWrite);
    converting = CompletableFuture.runAsync(() -> converter.accept(chunk), executor);
    count++;
    bytes = 0;
    longestWrite = 0;
  }

  private void awaitConversion() {
    try {
      converting.join();
    } catch (CompletionException failure) {
      throw TarnException.of(requireNonNull(failure.getCause()));
    }
  }

  /** Leaves no conversion running, since the transaction that it writes to may end next. */
  @Override
  public void close() throws IOException {
    try (OutputStream unused = out) {
      converting.handle((result, failure) -> true).join();
    } finally {
      Storage.discardFolder(folder);
    }
  }
}
