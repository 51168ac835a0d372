package dev.tarn.duck;

import dev.tarn.common.Column;
import java.util.List;
import org.apache.arrow.vector.VectorSchemaRoot;

/** A result, read once, batch by batch, in bounded memory. */
public interface Rows extends AutoCloseable {
  List<Column> columns();

  /** Loads the next batch, which replaces the last. Returns false at the end. */
  boolean next();

  /** The batch that {@link #next} loaded: one vector for each column. */
  VectorSchemaRoot batch();

  /** Precedes a further request for rows, and throws if their reader may have no more of them. */
  default void resume() {}

  @Override
  void close();

  /** The same rows under other names or finer types, with an action that runs after closing. */
  default Rows presentedAs(List<Column> columns, Runnable afterClose) {
    Rows rows = this;
    return new ForwardingRows(rows) {
      @Override
      public List<Column> columns() {
        return columns;
      }

      @Override
      public void close() {
        try {
          rows.close();
        } finally {
          afterClose.run();
        }
      }
    };
  }
}
