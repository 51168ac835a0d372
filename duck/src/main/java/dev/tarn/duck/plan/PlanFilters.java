package dev.tarn.duck.plan;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tarn.duck.plan.Filter.Operator;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the table filters of one scan in a serialized plan. What it does not know passes all rows.
 */
final class PlanFilters {
  private static final Map<String, Operator> OPERATORS =
      Map.of(
          "COMPARE_EQUAL", Operator.EQUAL,
          "COMPARE_NOTEQUAL", Operator.NOT_EQUAL,
          "COMPARE_LESSTHAN", Operator.LESS,
          "COMPARE_LESSTHANOREQUALTO", Operator.LESS_OR_EQUAL,
          "COMPARE_GREATERTHAN", Operator.GREATER,
          "COMPARE_GREATERTHANOREQUALTO", Operator.GREATER_OR_EQUAL);

  private PlanFilters() {}

  static Filter of(JsonNode scan) {
    List<Filter> parts = new ArrayList<>();
    for (JsonNode filter : scan.path("table_filters").path("filters")) {
      // The key counts the scanned columns, not the table's.
      JsonNode column = scan.path("column_indexes").path(filter.path("key").asInt());
      JsonNode name = scan.path("names").path(column.path("index").asInt(-1));
      if (name.isTextual() && column.path("child_indexes").isEmpty()) {
        parts.add(read(filter.path("value"), List.of(name.asText())));
      }
    }
    return new Filter.And(parts);
  }

  private static Filter read(JsonNode filter, List<String> path) {
    return switch (filter.path("filter_type").asText()) {
      case "LEGACY_CONSTANT_COMPARISON" ->
          compare(
              path,
              OPERATORS.get(filter.path("comparison_type").asText()),
              filter.path("constant"));
      case "LEGACY_IN_FILTER" ->
          new Filter.Or(each(filter.path("values"), value -> compare(path, Operator.EQUAL, value)));
      case "LEGACY_CONJUNCTION_AND" ->
          new Filter.And(each(filter.path("child_filters"), child -> read(child, path)));
      case "LEGACY_CONJUNCTION_OR" ->
          new Filter.Or(each(filter.path("child_filters"), child -> read(child, path)));
      case "LEGACY_OPTIONAL_FILTER" -> read(filter.path("child_filter"), path);
      case "LEGACY_IS_NULL" -> new Filter.Null(path, true);
      case "LEGACY_IS_NOT_NULL" -> new Filter.Null(path, false);
      case "LEGACY_STRUCT_EXTRACT" ->
          read(
              filter.path("child_filter"),
              Stream.concat(path.stream(), Stream.of(filter.path("child_name").asText())).toList());
      default -> Filter.ALL;
    };
  }

  private static List<Filter> each(JsonNode array, Function<JsonNode, Filter> reader) {
    List<Filter> filters = new ArrayList<>();
    array.forEach(item -> filters.add(reader.apply(item)));
    return filters.isEmpty() ? List.of(Filter.ALL) : filters;
  }

  private static Filter compare(List<String> path, @Nullable Operator operator, JsonNode constant) {
    Object value =
        constant.has("value") ? value(constant.path("type"), constant.path("value")) : null;
    return operator == null || value == null
        ? Filter.ALL
        : new Filter.Compare(path, operator, value);
  }

  private static @Nullable Object value(JsonNode type, JsonNode value) {
    return switch (type.path("id").asText()) {
      case "BOOLEAN" -> value.asBoolean();
      case "SMALLINT",
          "INTEGER",
          "BIGINT",
          "DATE",
          "TIME",
          "TIMESTAMP",
          "TIMESTAMP WITH TIME ZONE",
          "TIMESTAMP_TZ",
          "TIMESTAMP_NS",
          "TIMESTAMP_TZ_NS",
          "TIMESTAMPTZ_NS" ->
          value.isIntegralNumber() ? value.asLong() : null;
      case "FLOAT", "DOUBLE" -> value.isNumber() ? value.asDouble() : null;
      case "DECIMAL" -> new BigDecimal(whole(value), type.path("type_info").path("scale").asInt());
      // A replacement character may stand for bytes that were no text, such as a range's end.
      case "VARCHAR" ->
          value.isTextual()
                  && !value.asText().contains("\uFFFD")
                  && !value.asText().contains(":NaN")
              ? value.asText()
              : null;
      case "BLOB" ->
          value.isTextual() && !value.asText().contains(":NaN") ? bytes(value.asText()) : null;
      // DuckDB flips the top bit, so that signed order is the order of the bytes.
      case "UUID" ->
          new UUID(
              value.path("upper").asLong() ^ Long.MIN_VALUE,
              value.path("lower").bigIntegerValue().longValue());
      default -> null;
    };
  }

  /** DuckDB writes a byte as a printable character, or else as a backslash, x and two digits. */
  private static ByteBuffer bytes(String text) {
    ByteBuffer bytes = ByteBuffer.allocate(text.length());
    for (int i = 0; i < text.length(); i += text.charAt(i) == '\\' ? 4 : 1) {
      bytes.put(
          (byte)
              (text.charAt(i) == '\\'
                  ? HexFormat.fromHexDigits(text, i + 2, i + 4)
                  : text.charAt(i)));
    }
    return bytes.flip().slice();
  }

  private static BigInteger whole(JsonNode value) {
    return value.isObject()
        ? value
            .path("upper")
            .bigIntegerValue()
            .shiftLeft(64)
            .add(value.path("lower").bigIntegerValue())
        : value.bigIntegerValue();
  }
}
