package dev.tarn.table;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tarn.catalog.Entry;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.iceberg.util.JsonUtil;

/** A schema's properties, which are its version in the catalog: a JSON object, or empty. */
public final class SchemaProperties {
  private static final String COMMENT = "comment";

  private SchemaProperties() {}

  public static SortedMap<String, String> of(Entry schema) {
    SortedMap<String, String> properties = new TreeMap<>();
    if (!schema.version().isEmpty()) {
      JsonUtil.parse(schema.version(), json -> json)
          .properties()
          .forEach(property -> properties.put(property.getKey(), property.getValue().asText()));
    }
    return properties;
  }

  public static Entry with(Entry schema, Map<String, String> properties) {
    ObjectNode json = JsonNodeFactory.instance.objectNode();
    new TreeMap<>(properties).forEach(json::put);
    return schema.withVersion(properties.isEmpty() ? "" : json.toString());
  }

  public static Optional<String> comment(Entry schema) {
    return Optional.ofNullable(of(schema).get(COMMENT));
  }

  public static Entry withComment(Entry schema, Optional<String> comment) {
    Map<String, String> properties = of(schema);
    comment.ifPresentOrElse(
        text -> properties.put(COMMENT, text), () -> properties.remove(COMMENT));
    return with(schema, properties);
  }
}
