package dev.tarn.table.schema;

import dev.tarn.common.Quoting;
import dev.tarn.duck.DuckTypes;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.DateTimeUtil;

/** Moves single values between DuckDB and Iceberg's own representation, exactly. */
public final class IcebergValues {
  private IcebergValues() {}

  /** Whether Iceberg holds the type as a whole number: a count of days or of a unit of time too. */
  public static boolean isWhole(Type type) {
    return switch (type.typeId()) {
      case BOOLEAN, INTEGER, LONG, DATE, TIME, TIMESTAMP, TIMESTAMP_NANO -> true;
      default -> false;
    };
  }

  /**
   * SQL for a value as a BIGINT if {@link #isWhole}, and else as text. {@link #parse} reads either.
   */
  public static String encodeSql(String valueSql, Type type) {
    return switch (type.typeId()) {
      case BOOLEAN, INTEGER, LONG -> "CAST(" + valueSql + " AS BIGINT)";
      case DATE -> "CAST(" + valueSql + " - DATE '1970-01-01' AS BIGINT)";
      case TIME, TIMESTAMP -> "epoch_us(" + valueSql + ")";
      case TIMESTAMP_NANO -> "epoch_ns(" + valueSql + ")";
      case BINARY, FIXED -> "hex(" + valueSql + ")";
      default -> "CAST(" + valueSql + " AS VARCHAR)";
    };
  }

  public static Object parse(String text, Type type) {
    return switch (type.typeId()) {
      case BOOLEAN -> text.equals("1");
      case INTEGER, DATE -> Integer.valueOf(text);
      case LONG, TIME, TIMESTAMP, TIMESTAMP_NANO -> Long.valueOf(text);
      case FLOAT -> Float.valueOf(javaFloat(text));
      case DOUBLE -> Double.valueOf(javaFloat(text));
      case DECIMAL -> new BigDecimal(text).setScale(((Types.DecimalType) type).scale());
      case UUID -> UUID.fromString(text);
      case BINARY, FIXED -> ByteBuffer.wrap(HexFormat.of().parseHex(text));
      default -> text;
    };
  }

  private static String javaFloat(String text) {
    return text.replace("inf", "Infinity").replace("nan", "NaN");
  }

  /** The value as a literal of its type. */
  public static Literal<?> literal(Object value, Type type) {
    // Iceberg takes a plain long for microseconds.
    return type instanceof Types.TimestampNanoType
        ? Expressions.nanos((Long) value)
        : Expressions.lit(value).to(type);
  }

  /** A default as an expression that DuckDB and Tarn's dialect read alike. */
  public static String constantSql(Object value, NestedField field) {
    Type type = field.type();
    if (value instanceof ByteBuffer bytes) {
      return "from_hex('" + HexFormat.of().formatHex(ByteBuffers.toByteArray(bytes)) + "')";
    }
    return "CAST("
        + Quoting.literal(text(value, type))
        + " AS "
        + DuckTypes.sql(IcebergTypes.toSql(field, Map.of()))
        + ")";
  }

  private static String text(Object value, Type type) {
    if (type instanceof Types.TimestampType timestamp) {
      return DateTimeUtil.microsToIsoTimestamp((Long) value)
          + (timestamp.shouldAdjustToUTC() ? "+00" : "");
    } else if (type instanceof Types.TimestampNanoType timestamp) {
      return DateTimeUtil.nanosToIsoTimestamp((Long) value)
          + (timestamp.shouldAdjustToUTC() ? "+00" : "");
    }
    return switch (type.typeId()) {
      case DATE -> DateTimeUtil.daysToIsoDate((Integer) value);
      case TIME -> DateTimeUtil.microsToIsoTime((Long) value);
      case DECIMAL -> ((BigDecimal) value).toPlainString();
      default -> value.toString();
    };
  }
}
