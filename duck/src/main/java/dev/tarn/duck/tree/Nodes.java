package dev.tarn.duck.tree;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Reads the fields that many kinds of node have. */
final class Nodes {
  private Nodes() {}

  static String text(JsonNode node, String field) {
    return node.path(field).asText("");
  }

  static <T> List<T> list(JsonNode array, Function<JsonNode, T> reader) {
    List<T> items = new ArrayList<>(array.size());
    array.forEach(item -> items.add(reader.apply(item)));
    return Collections.unmodifiableList(items);
  }

  static List<String> names(JsonNode array) {
    return list(array, JsonNode::asText);
  }

  static <T> Optional<T> optional(JsonNode node, Function<JsonNode, T> reader) {
    return node.isObject() ? Optional.of(reader.apply(node)) : Optional.empty();
  }

  /** The UTF-8 offset of a node, or -1 if the parser made it up. */
  static long offset(JsonNode node) {
    JsonNode location = node.path("query_location");
    return location.canConvertToLong() ? location.asLong() : -1;
  }

  static <E extends Enum<E>> E constant(Class<E> type, String name) {
    return Arrays.stream(type.getEnumConstants())
        .filter(candidate -> candidate.name().equalsIgnoreCase(name))
        .findFirst()
        .orElseThrow(() -> unsupported(name));
  }

  static TarnException unsupported(String kind) {
    return new TarnException(
        ErrorCode.NOT_SUPPORTED,
        "%s is not supported inside a query",
        kind.replace("_QUERY_NODE", "").replace('_', ' '));
  }
}
