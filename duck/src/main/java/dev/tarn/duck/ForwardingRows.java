package dev.tarn.duck;

import dev.tarn.common.Column;
import java.util.List;
import org.apache.arrow.vector.VectorSchemaRoot;

/** Another result's rows, for a subclass that adds to reading or closing them. */
public abstract class ForwardingRows implements Rows {
  private final Rows rows;

  protected ForwardingRows(Rows rows) {
    this.rows = rows;
  }

  @Override
  public List<Column> columns() {
    return rows.columns();
  }

  @Override
  public boolean next() {
    return rows.next();
  }

  @Override
  public VectorSchemaRoot batch() {
    return rows.batch();
  }

  @Override
  public void resume() {
    rows.resume();
  }

  @Override
  public void close() {
    rows.close();
  }
}
