package dev.tarn.files.read;

import dev.tarn.common.SqlType;
import dev.tarn.common.SqlType.Simple;

/**
 * A column of a file.
 *
 * @param name as the file spells it; empty if it has none
 * @param type what the file declares; {@code UNKNOWN} where only the values can tell
 */
public record Field(String name, Kind kind, SqlType type) {
  /** What a field's cells hold. */
  public enum Kind {
    /** Text that may stand for anything. */
    TEXT,
    /** Text in the forms that PostgreSQL reads, and no others. */
    POSTGRES_TEXT,
    /** JSON strings. JSON has no dates, so they may stand for those, but not for numbers. */
    JSON_STRING,
    JSON_NUMBER,
    /** JSON for values of the declared type. */
    JSON_VALUE,
    /** JSON objects and arrays, whose type was found from their values. */
    JSON_TREE,
    /** Values that DuckDB reads as the declared type. */
    NATIVE;

    public boolean isJson() {
      return this == JSON_STRING || this == JSON_NUMBER || this == JSON_VALUE || this == JSON_TREE;
    }
  }

  static Field untyped(String name, Kind kind) {
    return new Field(name, kind, Simple.UNKNOWN);
  }
}
