package dev.tarn.files.read;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tarn.common.Column;
import dev.tarn.common.SqlType;
import dev.tarn.common.SqlType.Simple;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericFixed;
import org.apache.avro.generic.GenericRecord;
import org.jspecify.annotations.Nullable;

/** Avro's types as Tarn's, and its values as JSON whose leaves are in PostgreSQL's text forms. */
final class AvroValues {
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

  private AvroValues() {}

  /** A union of several types, and a record that contains itself, become {@code jsonb}. */
  static SqlType typeOf(Schema schema) {
    return typeOf(schema, new HashSet<>());
  }

  private static SqlType typeOf(Schema schema, Set<String> enclosing) {
    if (schema.getLogicalType() instanceof LogicalTypes.Decimal decimal) {
      return decimal.getPrecision() > SqlType.Decimal.MAX_PRECISION
          ? Simple.TEXT
          : new SqlType.Decimal(decimal.getPrecision(), decimal.getScale());
    }
    return switch (logicalName(schema)) {
      case "date" -> Simple.DATE;
      case "time-millis", "time-micros" -> Simple.TIME;
      case "timestamp-millis", "timestamp-micros" -> Simple.TIMESTAMPTZ;
      case "timestamp-nanos" -> Simple.TIMESTAMPTZ_NS;
      case "local-timestamp-millis", "local-timestamp-micros" -> Simple.TIMESTAMP;
      case "local-timestamp-nanos" -> Simple.TIMESTAMP_NS;
      case "uuid" -> Simple.UUID;
      default -> physicalTypeOf(schema, enclosing);
    };
  }

  private static SqlType physicalTypeOf(Schema schema, Set<String> enclosing) {
    return switch (schema.getType()) {
      case BOOLEAN -> Simple.BOOLEAN;
      case INT -> Simple.INTEGER;
      case LONG -> Simple.BIGINT;
      case FLOAT -> Simple.REAL;
      case DOUBLE -> Simple.DOUBLE;
      case STRING, ENUM, NULL -> Simple.TEXT;
      case BYTES, FIXED -> Simple.BYTEA;
      case ARRAY -> new SqlType.ArrayOf(typeOf(schema.getElementType(), enclosing));
      case MAP -> new SqlType.MapOf(Simple.TEXT, typeOf(schema.getValueType(), enclosing));
      case RECORD -> recordType(schema, enclosing);
      case UNION -> {
        List<Schema> branches =
            schema.getTypes().stream()
                .filter(branch -> branch.getType() != Schema.Type.NULL)
                .toList();
        yield branches.size() == 1 ? typeOf(branches.get(0), enclosing) : Simple.JSONB;
      }
    };
  }

  private static SqlType recordType(Schema schema, Set<String> enclosing) {
    if (schema.getFields().isEmpty() || !enclosing.add(schema.getFullName())) {
      return Simple.JSONB;
    }
    List<Column> fields =
        schema.getFields().stream()
            .map(field -> new Column(field.name(), typeOf(field.schema(), enclosing)))
            .toList();
    enclosing.remove(schema.getFullName());
    return new SqlType.Struct(fields);
  }

  static JsonNode json(@Nullable Object value, Schema schema) {
    if (value == null) {
      return NODES.nullNode();
    }
    return switch (schema.getType()) {
      case UNION ->
          json(value, schema.getTypes().get(GenericData.get().resolveUnion(schema, value)));
      case RECORD -> {
        ObjectNode object = NODES.objectNode();
        for (Schema.Field field : schema.getFields()) {
          object.set(field.name(), json(((GenericRecord) value).get(field.pos()), field.schema()));
        }
        yield object;
      }
      case MAP -> {
        ObjectNode object = NODES.objectNode();
        ((Map<?, ?>) value)
            .forEach((key, item) -> object.set("" + key, json(item, schema.getValueType())));
        yield object;
      }
      case ARRAY -> {
        ArrayNode array = NODES.arrayNode();
        ((Collection<?>) value).forEach(item -> array.add(json(item, schema.getElementType())));
        yield array;
      }
      case BOOLEAN -> NODES.booleanNode((Boolean) value);
      case INT, LONG -> whole(((Number) value).longValue(), logicalName(schema));
      case FLOAT -> NODES.numberNode((Float) value);
      case DOUBLE -> NODES.numberNode((Double) value);
      case FIXED -> NODES.textNode(text(((GenericFixed) value).bytes(), schema));
      case BYTES -> {
        ByteBuffer buffer = ((ByteBuffer) value).duplicate();
        byte[] bytes = new byte[buffer.remaining()];
        buffer.get(bytes);
        yield NODES.textNode(text(bytes, schema));
      }
      case STRING, ENUM, NULL -> NODES.textNode(value.toString());
    };
  }

  private static JsonNode whole(long value, String logical) {
    if (logical.equals("date")) {
      return NODES.textNode(LocalDate.ofEpochDay(value).toString());
    } else if (!logical.contains("time")) {
      return NODES.numberNode(value);
    }
    ChronoUnit unit = ChronoUnit.valueOf(logical.replaceFirst(".*-", "").toUpperCase(Locale.ROOT));
    OffsetDateTime moment = Instant.EPOCH.plus(value, unit).atOffset(ZoneOffset.UTC);
    DateTimeFormatter form =
        logical.startsWith("time-")
            ? DateTimeFormatter.ISO_LOCAL_TIME
            : DateTimeFormatter.ISO_LOCAL_DATE_TIME;
    return NODES.textNode(form.format(moment) + (logical.startsWith("timestamp") ? "Z" : ""));
  }

  private static String text(byte[] bytes, Schema schema) {
    if (schema.getLogicalType() instanceof LogicalTypes.Decimal decimal) {
      return new BigDecimal(new BigInteger(bytes), decimal.getScale()).toPlainString();
    }
    return (logicalName(schema).equals("uuid") ? "" : "\\x") + HexFormat.of().formatHex(bytes);
  }

  private static String logicalName(Schema schema) {
    LogicalType logical = schema.getLogicalType();
    return logical == null ? "" : logical.getName();
  }
}
