package dev.tarn.server.pgwire;

import dev.tarn.common.Column;
import dev.tarn.dialect.value.ByteSink;
import dev.tarn.dialect.value.Codec;
import dev.tarn.duck.Excerpts;
import dev.tarn.duck.Rows;
import dev.tarn.engine.Result;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.types.pojo.Schema;

/** A statement's result on its way to the client, with one batch of rows in memory at a time. */
final class Reply implements AutoCloseable {
  private final Result result;
  private final ZoneId zone;
  private final Interrupts interrupts;

  /** Not a list, whose cast of each element to an interface would cost as much as a cell's text. */
  private FieldVector[] vectors = {};

  private int rowCount;
  private int row;
  private boolean closed;

  Reply(Result result, ZoneId zone, Interrupts interrupts) {
    this.result = result;
    this.zone = zone;
    this.interrupts = interrupts;
  }

  Optional<List<Column>> columns() {
    return result.rows().map(Rows::columns);
  }

  String tag(long rowsSent) {
    return result.tag(rowsSent);
  }

  /** For a later request, which may be served from the batch that is at hand. */
  Reply resumed() {
    if (!closed) {
      result.rows().ifPresent(Rows::resume);
    }
    return this;
  }

  /** Sends the next rows, up to {@code limit}, and returns how many there were. */
  long send(long limit, Formats formats, Outbound out) {
    if (closed || result.rows().isEmpty()) {
      return 0;
    }
    Rows rows = result.rows().get();
    Codec[] codecs =
        rows.columns().stream().map(column -> Codec.of(column.type(), zone)).toArray(Codec[]::new);
    boolean[] binary = new boolean[codecs.length];
    for (int i = 0; i < binary.length; i++) {
      binary[i] = formats.isBinary(i);
    }
    long sent = 0;
    for (; sent < limit && hasRow(rows); sent++, row++) {
      ByteSink body = out.begin('D');
      body.putInt16(codecs.length);
      for (int i = 0; i < codecs.length; i++) {
        codecs[i].framed(vectors[i], row, binary[i], body);
      }
      out.end();
    }
    return sent;
  }

  /** The next rows, up to {@code limit}, which are then not sent from here. */
  Rows take(long limit) {
    Rows rows = result.rows().orElseThrow();
    return new Excerpts(rows.columns(), closed ? new Schema(List.of()) : rows.batch().getSchema()) {
      private long left = limit;

      @Override
      public boolean next() {
        if (left == 0 || closed || !hasRow(rows)) {
          return false;
        }
        int count = (int) Math.min(left, rowCount - row);
        show(rows.batch(), row, count);
        row += count;
        left -= count;
        return true;
      }
    };
  }

  private boolean hasRow(Rows rows) {
    while (row == rowCount) {
      // A write may have committed by now, and must not be reported as cancelled.
      if (result.count().isEmpty()) {
        interrupts.check();
      }
      if (!rows.next()) {
        return false;
      }
      vectors = rows.batch().getFieldVectors().toArray(FieldVector[]::new);
      rowCount = rows.batch().getRowCount();
      row = 0;
    }
    return true;
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      result.rows().ifPresent(Rows::close);
    }
  }
}
