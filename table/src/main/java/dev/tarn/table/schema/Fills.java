package dev.tarn.table.schema;

import dev.tarn.common.Quoting;
import dev.tarn.table.tail.TailValues;
import java.util.Optional;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Types.NestedField;

/**
 * Notes that a column's default was written into the rows that were there when it was added. The
 * rows that a merge brings from a side without the column get it too.
 */
public final class Fills {
  /**
   * The property holds {@link #CONSTANT} and a value as a tail would, or {@link #COMPUTED} and SQL.
   */
  static final String PREFIX = "tarn.filled.";

  private static final String CONSTANT = "=";
  private static final String COMPUTED = "~";

  private Fills() {}

  static String property(
      NestedField column, String sql, Optional<DefinitionEditor.Constant> constant) {
    return constant
        .filter(unused -> TailValues.holds(new Schema(column)))
        .flatMap(value -> value.evaluate(valueSql -> TailValues.encodeSql(valueSql, column)))
        .map(text -> CONSTANT + text)
        .orElse(COMPUTED + sql);
  }

  public static boolean isFilled(TableMetadata metadata, int column) {
    return metadata.properties().containsKey(PREFIX + column);
  }

  /** The default, in Tarn's SQL, if each row was given a value of its own. */
  public static Optional<String> computed(TableMetadata metadata, int column) {
    return value(metadata, column, COMPUTED);
  }

  /** The engine's SQL for the one value that all rows were given, as the column is stored now. */
  public static Optional<String> constantSql(TableMetadata metadata, NestedField column) {
    return value(metadata, column.fieldId(), CONSTANT)
        .map(text -> TailValues.decodeSql(Quoting.literal(text), column));
  }

  private static Optional<String> value(TableMetadata metadata, int column, String mark) {
    return Optional.ofNullable(metadata.properties().get(PREFIX + column))
        .filter(value -> value.startsWith(mark))
        .map(value -> value.substring(mark.length()));
  }
}
