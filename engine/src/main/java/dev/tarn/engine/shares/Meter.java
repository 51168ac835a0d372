package dev.tarn.engine.shares;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.duck.ForwardingRows;
import dev.tarn.duck.Rows;
import dev.tarn.engine.Result;
import dev.tarn.engine.context.Limit;
import dev.tarn.engine.context.Settings;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;

/** Measures what one statement gives its client, and fails it before that is too much. */
public final class Meter {
  private long maxRows;
  private long maxBytes;
  private long rows;
  private long bytes;
  private long copiedBytes;
  private boolean countsRows;

  public void limitTo(Settings settings) {
    maxRows = settings.limit(Limit.MAX_RESULT_ROWS);
    maxBytes = settings.limit(Limit.MAX_RESULT_BYTES);
  }

  public long rows() {
    return rows;
  }

  public long bytes() {
    return copiedBytes > 0 ? copiedBytes : bytes;
  }

  /** The batch that would exceed a limit is withheld. */
  public Rows counting(Rows source) {
    countsRows = true;
    return new ForwardingRows(source) {
      @Override
      public boolean next() {
        if (!source.next()) {
          return false;
        }
        long size = sizeOf(source.batch());
        requireRows(rows + source.batch().getRowCount());
        requireBytes(bytes + size);
        rows += source.batch().getRowCount();
        bytes += size;
        return true;
      }
    };
  }

  /**
   * A write must not fail for its RETURNING rows once it has committed, so they are measured now.
   * Under a limit on bytes, that holds them in memory.
   */
  public Result measuredAhead(Result result) {
    if (result.rows().isEmpty() || result.count().isEmpty()) {
      return result;
    }
    Rows source = result.rows().get();
    Held held = new Held(source);
    try {
      requireRows(result.count().getAsLong());
      if (maxBytes == 0) {
        return result;
      }
      for (long size = 0; source.next(); held.keepBatch()) {
        size += sizeOf(source.batch());
        requireBytes(size);
      }
      return new Result(result.command(), result.count(), Optional.of(held));
    } catch (RuntimeException | OutOfMemoryError failure) {
      held.close();
      throw failure;
    }
  }

  /** The way out for {@code COPY … TO STDOUT}, whose rows must have passed {@link #counting}. */
  public OutputStream copying(Supplier<OutputStream> destination) {
    if (maxRows > 0 && !countsRows) {
      throw new TarnException(
              ErrorCode.OVER_ALLOWANCE, "COPY in this format cannot be held to max_result_rows")
          .withHint("Use the format csv, text or binary.");
    }
    return new FilterOutputStream(destination.get()) {
      @Override
      public void write(int oneByte) throws IOException {
        write(new byte[] {(byte) oneByte}, 0, 1);
      }

      @Override
      public void write(byte[] source, int offset, int length) throws IOException {
        requireBytes(copiedBytes + length);
        copiedBytes += length;
        out.write(source, offset, length);
      }
    };
  }

  private static long sizeOf(VectorSchemaRoot batch) {
    long size = 0;
    for (FieldVector vector : batch.getFieldVectors()) {
      size += vector.getBufferSize();
    }
    return size;
  }

  private void requireRows(long count) {
    require(count, maxRows, "rows", Limit.MAX_RESULT_ROWS);
  }

  private void requireBytes(long count) {
    require(count, maxBytes, "bytes", Limit.MAX_RESULT_BYTES);
  }

  private static void require(long count, long most, String unit, Limit limit) {
    if (most > 0 && count > most) {
      throw new TarnException(
              ErrorCode.OVER_ALLOWANCE,
              "the result has more than the %d %s that %s allows",
              most,
              unit,
              limit.setting())
          .withHint("Ask for less, as with WHERE or LIMIT, or keep the result in a table.");
    }
  }

  /** Batches that have been read ahead, which return one by one into their source's vectors. */
  private static final class Held extends ForwardingRows {
    private final Deque<ArrowRecordBatch> batches = new ArrayDeque<>();

    Held(Rows source) {
      super(source);
    }

    void keepBatch() {
      batches.add(new VectorUnloader(batch()).getRecordBatch());
    }

    @Override
    public boolean next() {
      if (batches.isEmpty()) {
        return false;
      }
      try (ArrowRecordBatch kept = batches.remove()) {
        new VectorLoader(batch()).load(kept);
      }
      return true;
    }

    @Override
    public void close() {
      batches.forEach(ArrowRecordBatch::close);
      batches.clear();
      super.close();
    }
  }
}
