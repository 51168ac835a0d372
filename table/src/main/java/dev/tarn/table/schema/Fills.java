package dev.tarn.table.schema;

import java.util.Optional;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Types.NestedField;

/**
 * Notes that a column's default was written into the rows that were there when it was added. The
 * rows that a merge brings from a side without the column get it too.
 */
public final class Fills {
  /**
   * The property holds {@link #CONSTANT} and a value, or nothing if the default is an expression.
   */
  static final String PREFIX = "tarn.filled.";

  private static final String CONSTANT = "=";

  private Fills() {}

  static String property(Optional<String> constant) {
    return constant.map(text -> CONSTANT + text).orElse("");
  }

  public static boolean isFilled(TableMetadata metadata, int column) {
    return metadata.properties().containsKey(PREFIX + column);
  }

  /** Whether each row was given a value of its own. */
  public static boolean isComputed(TableMetadata metadata, int column) {
    return "".equals(metadata.properties().get(PREFIX + column));
  }

  /** The column, with its constant as the value of the rows that lack it. */
  public static NestedField withConstant(TableMetadata metadata, NestedField column) {
    String value = metadata.property(PREFIX + column.fieldId(), "");
    return value.startsWith(CONSTANT)
        ? NestedField.from(column)
            .withInitialDefault(
                IcebergValues.literal(
                    IcebergValues.parse(value.substring(CONSTANT.length()), column.type()),
                    column.type()))
            .build()
        : column;
  }
}
