package dev.tarn.server.api;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tarn.common.Column;
import dev.tarn.common.SqlType;
import dev.tarn.duck.Rows;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;

/** Turns a small result into JSON objects, with a field for each column that is not NULL. */
final class JsonRows {
  private JsonRows() {}

  static List<ObjectNode> read(Rows rows) {
    List<Column> columns = rows.columns();
    List<ObjectNode> objects = new ArrayList<>();
    while (rows.next()) {
      for (int row = 0; row < rows.batch().getRowCount(); row++) {
        ObjectNode object = Reply.object();
        for (int i = 0; i < columns.size(); i++) {
          Object value = rows.batch().getVector(i).getObject(row);
          if (value != null) {
            object.set(columns.get(i).name(), json(value, columns.get(i).type()));
          }
        }
        objects.add(object);
      }
    }
    return objects;
  }

  private static JsonNode json(Object value, SqlType type) {
    JsonNodeFactory nodes = JsonNodeFactory.instance;
    if (value instanceof Long micros && type == SqlType.Simple.TIMESTAMPTZ) {
      return nodes.textNode(Instant.EPOCH.plus(micros, ChronoUnit.MICROS).toString());
    } else if (value instanceof Long || value instanceof Integer) {
      return nodes.numberNode(((Number) value).longValue());
    } else if (value instanceof Boolean flag) {
      return nodes.booleanNode(flag);
    }
    return nodes.textNode(value.toString());
  }
}
