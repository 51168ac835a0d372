package dev.tarn.table.write;

import dev.tarn.table.schema.IcebergValues;
import dev.tarn.table.schema.Term;
import java.math.BigDecimal;
import java.util.Optional;
import java.util.UUID;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Iceberg's partition transforms as DuckDB expressions, as the table spec defines them. */
public final class TransformSql {
  private static final long MICROS_PER_HOUR = 3_600_000_000L;

  private TransformSql() {}

  /** The transformed value. The time transforms give a count since 1970, {@code day} too. */
  static String of(Term term, String value, Type source) {
    return switch (term.transform()) {
      case IDENTITY -> value;
      case VOID -> "CASE WHEN false THEN " + value + " END";
      case HOUR -> floorDivide(micros(value, source), MICROS_PER_HOUR);
      case DAY -> days(value, source);
      case MONTH -> "((year(%1$s) - 1970) * 12 + month(%1$s) - 1)".formatted(date(value, source));
      case YEAR -> "(year(" + date(value, source) + ") - 1970)";
      case BUCKET -> "((" + hash(value, source) + " & 2147483647) % " + term.width() + ")";
      case TRUNCATE -> truncate(value, source, term.width());
    };
  }

  /** The condition under which a value's transform lies outside the type that must hold it. */
  static Optional<String> overflows(Term term, String value, Type source) {
    if (term.transform() == Term.Transform.HOUR) {
      return Optional.of("abs(" + of(term, value, source) + ") > " + Integer.MAX_VALUE);
    }
    return term.leastValue(source)
        .map(
            least ->
                value
                    + " < CAST('"
                    + least.toPlainString()
                    + "' AS DECIMAL(38, "
                    + least.scale()
                    + "))");
  }

  /** Whether {@link #overflows} is sure not to hold for one of Iceberg's Java values. */
  public static boolean fits(Term term, @Nullable Object value, Type source) {
    if (!(value instanceof Number number)) {
      return true;
    } else if (term.transform() == Term.Transform.HOUR) {
      return source instanceof Types.TimestampNanoType
          || Math.abs(number.longValue() / MICROS_PER_HOUR) < Integer.MAX_VALUE;
    }
    return term.leastValue(source)
        .filter(least -> new BigDecimal(number.toString()).compareTo(least) < 0)
        .isEmpty();
  }

  private static String micros(String value, Type source) {
    String whole = IcebergValues.encodeSql(value, source);
    return source instanceof Types.TimestampNanoType ? floorDivide(whole, 1000) : whole;
  }

  private static String days(String value, Type source) {
    return source instanceof Types.DateType
        ? IcebergValues.encodeSql(value, source)
        : floorDivide(micros(value, source), 24 * MICROS_PER_HOUR);
  }

  // From the count of days, so that the session's time zone has no say.
  private static String date(String value, Type source) {
    return "(DATE '1970-01-01' + CAST(" + days(value, source) + " AS INTEGER))";
  }

  private static String hash(String value, Type source) {
    String encoded = IcebergValues.encodeSql(value, source);
    return switch (source.typeId()) {
      case STRING -> "__tarn_hash_text(0, " + value + ")";
      case DECIMAL -> "__tarn_hash_decimal(0, " + encoded + ")";
      case UUID -> "__tarn_hash_hex(0, replace(" + encoded + ", '-', ''))";
      case BINARY, FIXED -> "__tarn_hash_hex(0, " + encoded + ")";
      default -> "__tarn_hash_long(0, " + micros(value, source) + ")";
    };
  }

  private static String truncate(String value, Type source, int width) {
    return switch (source.typeId()) {
      case STRING -> "left(" + value + ", " + width + ")";
      case BINARY -> "(" + value + ")[1:" + width + "]";
      case DECIMAL -> {
        int scale = ((Types.DecimalType) source).scale();
        yield floor(
            value,
            "CAST('"
                + BigDecimal.valueOf(width, scale).toPlainString()
                + "' AS DECIMAL(38, "
                + scale
                + "))");
      }
      case INTEGER -> "CAST(" + floor(value, width + "::BIGINT") + " AS INTEGER)";
      default -> floor(value, width + "::BIGINT");
    };
  }

  private static String floor(String value, String step) {
    return "(%1$s - ((%1$s %% %2$s) + %2$s) %% %2$s)".formatted(value, step);
  }

  private static String floorDivide(String value, long divisor) {
    return "(%1$s // %2$d - CAST(%1$s %% %2$d < 0 AS BIGINT))".formatted(value, divisor);
  }
}
