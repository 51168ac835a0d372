package dev.tarn.table.tail;

import static java.util.stream.Collectors.joining;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.duck.DuckErrors;
import dev.tarn.duck.DuckTypes;
import dev.tarn.table.schema.Fields;
import dev.tarn.table.schema.IcebergTypes;
import dev.tarn.table.schema.IcebergValues;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.ByteBuffers;
import org.jspecify.annotations.Nullable;

/**
 * Values as a tail holds them: as text that reads back exactly, also as any wider type. Dates and
 * times are Iceberg's counts of days and fractions of a second, and bytes are hexadecimal. A struct
 * is a JSON object by field id, and a list, or a map's pairs, a JSON array; both hold such texts.
 */
public final class TailValues {
  /** Each level of nesting escapes the quotes of the levels within, and so doubles their size. */
  private static final int DEEPEST = 6;

  private TailValues() {}

  /** Whether rows of this schema can go into a tail. */
  public static boolean holds(Schema schema) {
    return schema.columns().stream().allMatch(column -> holds(column.type(), DEEPEST));
  }

  private static boolean holds(Type type, int levels) {
    return switch (type.typeId()) {
      case BOOLEAN,
          INTEGER,
          LONG,
          FLOAT,
          DOUBLE,
          DECIMAL,
          DATE,
          TIME,
          TIMESTAMP,
          STRING,
          UUID,
          BINARY ->
          true;
      case TIMESTAMP_NANO -> !((Types.TimestampNanoType) type).shouldAdjustToUTC();
      case STRUCT, LIST, MAP ->
          levels > 0
              && !Fields.children(type).isEmpty()
              && Fields.children(type).stream().allMatch(field -> holds(field.type(), levels - 1));
      default -> false;
    };
  }

  /** The text of one of Iceberg's Java values, which is of no nested type. */
  public static @Nullable String text(@Nullable Object value) {
    if (value instanceof Boolean truth) {
      return truth ? "1" : "0";
    } else if (value instanceof Float narrow) {
      return Double.toString(narrow.doubleValue());
    } else if (value instanceof BigDecimal decimal) {
      return decimal.toPlainString();
    } else if (value instanceof ByteBuffer bytes) {
      return HexFormat.of().withUpperCase().formatHex(ByteBuffers.toByteArray(bytes));
    }
    return value == null ? null : value.toString();
  }

  /** SQL for the text of a value of the field's stored type. */
  public static String encodeSql(String value, NestedField field) {
    Type type = field.type();
    List<NestedField> parts = Fields.children(type);
    String item = item(field);
    String text =
        switch (type.typeId()) {
          case STRUCT ->
              parts.stream()
                  .map(
                      part ->
                          "'"
                              + part.fieldId()
                              + "', "
                              + encodeSql(
                                  "struct_extract("
                                      + value
                                      + ", "
                                      + Quoting.literal(part.name())
                                      + ")",
                                  part))
                  .collect(
                      joining(
                          ", ", "CASE WHEN " + value + " IS NOT NULL THEN json_object(", ") END"));
          case LIST ->
              "to_json(list_transform(%s, lambda %s: %s))"
                  .formatted(value, item, encodeSql(item, parts.get(0)));
          case MAP ->
              "to_json(list_transform(map_entries(%s), lambda %s: [%s, %s]))"
                  .formatted(
                      value,
                      item,
                      encodeSql("struct_extract(" + item + ", 'key')", parts.get(0)),
                      encodeSql("struct_extract(" + item + ", 'value')", parts.get(1)));
          // As a double, so that the text means the same number once the column is widened.
          case FLOAT -> "CAST(" + value + " AS DOUBLE)";
          case DATE, TIMESTAMP, TIMESTAMP_NANO ->
              "CASE WHEN isinf(%s) THEN %s ELSE %s END"
                  .formatted(
                      value,
                      DuckErrors.raise(
                          ErrorCode.DATETIME_OUT_OF_RANGE, "'infinity cannot be stored'"),
                      IcebergValues.encodeSql(value, type));
          default -> IcebergValues.encodeSql(value, type);
        };
    return "CAST(" + text + " AS VARCHAR)";
  }

  /** SQL for the value that a text stands for, as the field is stored today. */
  public static String decodeSql(String text, NestedField field) {
    Type type = field.type();
    List<NestedField> parts = Fields.children(type);
    String item = item(field);
    String count = "CAST(" + text + " AS BIGINT)";
    String value =
        switch (type.typeId()) {
          case STRUCT ->
              parts.stream()
                  .map(part -> Quoting.literal(part.name()) + ": " + partSql(text, part))
                  .collect(joining(", ", "CASE WHEN " + text + " IS NOT NULL THEN {", "} END"));
          case LIST ->
              "list_transform(from_json(%s, '[\"VARCHAR\"]'), lambda %s: %s)"
                  .formatted(text, item, decodeSql(item, parts.get(0)));
          case MAP ->
              "map_from_entries(list_transform(from_json(%s, '[[\"VARCHAR\"]]'), lambda %s: {'key': %s, 'value': %s}))"
                  .formatted(
                      text,
                      item,
                      decodeSql(item + "[1]", parts.get(0)),
                      decodeSql(item + "[2]", parts.get(1)));
          case FLOAT -> "CAST(" + text + " AS DOUBLE)";
          case DATE -> "DATE '1970-01-01' + CAST(" + text + " AS INTEGER)";
          case TIME -> "make_timestamp(" + count + ")";
          case TIMESTAMP ->
              (((Types.TimestampType) type).shouldAdjustToUTC()
                      ? "make_timestamptz("
                      : "make_timestamp(")
                  + count
                  + ")";
          case TIMESTAMP_NANO -> "make_timestamp_ns(" + count + ")";
          case BINARY, FIXED -> "from_hex(" + text + ")";
          // A column of a type that no tail holds was added after the row was written.
          case VARIANT -> "NULL";
          default -> text;
        };
    return "CAST(" + value + " AS " + DuckTypes.sql(IcebergTypes.toSql(field, Map.of())) + ")";
  }

  private static String partSql(String struct, NestedField part) {
    String key = "'$.\"" + part.fieldId() + "\"'";
    String value = decodeSql("json_extract_string(" + struct + ", " + key + ")", part);
    return part.initialDefault() == null
        ? value
        : "CASE WHEN json_exists(%s, %s) THEN %s ELSE %s END"
            .formatted(struct, key, value, IcebergValues.constantSql(part.initialDefault(), part));
  }

  private static String item(NestedField field) {
    return "__tarn_item" + field.fieldId();
  }
}
