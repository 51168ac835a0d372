package dev.tarn.catalog.lineage;

import dev.tarn.catalog.ObjectId;

/**
 * Says that a column holds values of a source's column, or only that the source was read.
 *
 * @param field a table's field id, or a view's place counted from 1
 */
public record Edge(int field, ObjectId source, int sourceField) {
  private static final int WHOLE = 0;

  public static Edge ofTable(ObjectId source) {
    return new Edge(WHOLE, source, WHOLE);
  }

  /** Whether it says only that a column, or a table, came from itself. */
  public boolean isLoopOf(ObjectId target) {
    return source.equals(target) && field == sourceField;
  }

  public boolean isOfTable() {
    return field == WHOLE;
  }
}
