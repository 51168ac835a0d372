package dev.tarn.rest.call;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.rest.RESTSerializers;
import org.apache.iceberg.rest.requests.UpdateTableRequest;

/** The specification's messages, read by Iceberg's own parsers. */
public final class Json {
  private static final ObjectMapper MAPPER =
      new ObjectMapper()
          .setVisibility(PropertyAccessor.FIELD, JsonAutoDetect.Visibility.ANY)
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .setPropertyNamingStrategy(PropertyNamingStrategies.KEBAB_CASE);

  static {
    RESTSerializers.registerAll(MAPPER);
  }

  private Json() {}

  public static ObjectNode object() {
    return MAPPER.createObjectNode();
  }

  public static JsonNode tree(Object message) {
    return MAPPER.valueToTree(message);
  }

  /** Throws a 400 that names the cause unless the text is such a message. */
  public static <T> T read(String json, Class<T> type) {
    try {
      JsonNode tree =
          MAPPER.reader().with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS).readTree(json);
      if (!tree.isObject()) {
        throw new IllegalArgumentException("the body is not a JSON object");
      }
      // The library takes a commit whose updates are misspelled for one that has none.
      Iterable<JsonNode> commits =
          type == UpdateTableRequest.class ? List.of(tree) : tree.path("table-changes");
      for (JsonNode commit : commits) {
        if (!commit.path("updates").isArray()
            || (commit.has("requirements") && !commit.path("requirements").isArray())) {
          throw new IllegalArgumentException(
              "a commit needs a list of updates, and its requirements must be a list");
        }
      }
      return MAPPER.treeToValue(tree, type);
    } catch (JsonProcessingException malformed) {
      throw new BadRequestException(malformed, "Invalid JSON: %s", malformed.getOriginalMessage());
    } catch (NullPointerException | ClassCastException incomplete) {
      throw new BadRequestException(
          incomplete, "Invalid request: a field is missing or of the wrong type");
    } catch (RuntimeException invalid) {
      throw new BadRequestException(invalid, "Invalid request: %s", invalid.getMessage());
    } catch (StackOverflowError tooDeep) {
      throw new BadRequestException("Invalid request: it is nested too deeply");
    }
  }
}
