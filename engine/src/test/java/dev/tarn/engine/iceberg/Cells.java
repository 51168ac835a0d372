package dev.tarn.engine.iceberg;

import static java.util.stream.Collectors.joining;

import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.StreamSupport;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.TimeStampNanoTZVector;
import org.apache.arrow.vector.TimeStampNanoVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.ValueVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.DateTimeUtil;
import org.apache.iceberg.variants.Variant;
import org.apache.iceberg.variants.VariantValue;
import org.jspecify.annotations.Nullable;

/** One exact text for a value, whether it came from Iceberg's reader or from Tarn's result. */
final class Cells {
  private Cells() {}

  static String ofRow(Record row, int width) {
    return IntStream.range(0, width).mapToObj(i -> ofIceberg(field(row, i))).collect(joining("|"));
  }

  static String ofRow(List<FieldVector> columns, int row) {
    return columns.stream().map(column -> ofArrow(column, row)).collect(joining("|"));
  }

  // Iceberg's reader leaves the value of an identity partition of nanoseconds as their count.
  private static @Nullable Object field(Record row, int index) {
    return row.get(index) instanceof Long nanos
            && row.struct().fields().get(index).type() instanceof Types.TimestampNanoType
        ? DateTimeUtil.timestampFromNanos(nanos)
        : row.get(index);
  }

  private static String ofIceberg(@Nullable Object value) {
    if (value instanceof Record struct) {
      return "(" + ofRow(struct, struct.size()) + ")";
    } else if (value instanceof List<?> items) {
      return items.stream().map(Cells::ofIceberg).toList().toString();
    } else if (value instanceof Map<?, ?> map) {
      return map.entrySet().stream()
          .map(entry -> "(" + ofIceberg(entry.getKey()) + "|" + ofIceberg(entry.getValue()) + ")")
          .toList()
          .toString();
    } else if (value instanceof LocalDate date) {
      return "" + date.toEpochDay();
    } else if (value instanceof LocalTime time) {
      return "" + time.toNanoOfDay() / 1000;
    } else if (value instanceof LocalDateTime time) {
      return time.toInstant(ZoneOffset.UTC).toString();
    } else if (value instanceof OffsetDateTime time) {
      return time.toInstant().toString();
    } else if (value instanceof Variant variant) {
      return ofIceberg(json(variant.value()));
    } else if (value instanceof UUID) {
      return ofIceberg(value.toString());
    }
    return plain(value instanceof ByteBuffer bytes ? ByteBuffers.toByteArray(bytes) : value);
  }

  private static String json(VariantValue value) {
    return switch (value.type()) {
      case OBJECT ->
          StreamSupport.stream(value.asObject().fieldNames().spliterator(), false)
              .sorted()
              .map(name -> '"' + name + "\":" + json(value.asObject().get(name)))
              .collect(joining(",", "{", "}"));
      case ARRAY ->
          IntStream.range(0, value.asArray().numElements())
              .mapToObj(i -> json(value.asArray().get(i)))
              .collect(joining(",", "[", "]"));
      case STRING -> "\"" + value.asPrimitive().get() + '"';
      default -> String.valueOf(value.asPrimitive().get());
    };
  }

  private static String ofArrow(ValueVector vector, int row) {
    if (vector.isNull(row)) {
      return plain(null);
    } else if (vector instanceof StructVector struct) {
      return "(" + ofRow(struct.getChildrenFromFields(), row) + ")";
    } else if (vector instanceof ListVector list) {
      return IntStream.range(list.getElementStartIndex(row), list.getElementEndIndex(row))
          .mapToObj(i -> ofArrow(list.getDataVector(), i))
          .toList()
          .toString();
    } else if (vector instanceof TimeStampVector time) {
      boolean nanos = time instanceof TimeStampNanoVector || time instanceof TimeStampNanoTZVector;
      return Instant.EPOCH
          .plus(time.get(row), nanos ? ChronoUnit.NANOS : ChronoUnit.MICROS)
          .toString();
    }
    Object value = vector.getObject(row);
    return plain(
        vector instanceof VarCharVector || value instanceof UUID ? value.toString() : value);
  }

  private static String plain(@Nullable Object value) {
    if (value instanceof byte[] bytes) {
      return "x" + HexFormat.of().formatHex(bytes);
    }
    return value instanceof String text
        ? "'" + text + "'"
        : value == null ? "NULL" : value.toString();
  }
}
