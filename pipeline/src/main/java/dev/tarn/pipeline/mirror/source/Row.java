package dev.tarn.pipeline.mirror.source;

import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** The values of a changed row, one for each column of its table's present shape. */
public final class Row {
  private final @Nullable String[] values;
  private final BitSet unchanged = new BitSet(0);

  /** It keeps the array. A null is NULL. */
  public Row(@Nullable String[] values) {
    this.values = values;
  }

  /** Tells that an update left this column as it was, and that its value was not sent. */
  public void markUnchanged(int column) {
    unchanged.set(column);
  }

  public boolean isUnchanged(int column) {
    return unchanged.get(column);
  }

  public @Nullable String value(int column) {
    return values[column];
  }

  public int size() {
    return values.length;
  }
}
