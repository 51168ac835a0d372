package dev.tarn.server.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SchemaRegistryConfig;
import com.networknt.schema.dialect.Dialects;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URLDecoder;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** The API's description in the repository, as a judge of requests and replies. */
final class Description {
  static final Path FILE = Path.of("src/main/resources/dev/tarn/server/api/openapi.yaml");

  private static final String SCHEMA = "/content/application~1json/schema";
  private static final SchemaRegistry SCHEMAS =
      SchemaRegistry.withDialect(
          Dialects.getOpenApi30(),
          registry ->
              registry.schemaRegistryConfig(
                  SchemaRegistryConfig.builder().formatAssertionsEnabled(true).build()));

  private final JsonNode document;

  Description() {
    try {
      document = new YAMLMapper().readTree(FILE.toFile());
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /** The operation for a path below the API's root, which may have a query string. */
  JsonNode operation(String method, String target) {
    String path = "/" + target.split("\\?", 2)[0];
    return document
        .get("paths")
        .propertyStream()
        .filter(each -> path.matches(each.getKey().replace("{name}", "[^/]+")))
        .map(each -> each.getValue().path(method.toLowerCase(Locale.ROOT)))
        .findFirst()
        .orElse(document.path("none"));
  }

  List<String> faultsOfRequest(String method, String target, Optional<JsonNode> body) {
    JsonNode operation = operation(method, target);
    if (operation.isMissingNode()) {
      return List.of("no such operation");
    }
    List<String> faults = new ArrayList<>(faultsOfQuery(operation, target));
    if (body.isPresent() != operation.has("requestBody")) {
      faults.add("a body too many or too few");
    } else if (body.isPresent()) {
      faults.addAll(faults(operation.at("/requestBody" + SCHEMA), body.get()));
    }
    return faults;
  }

  /** The query is judged as an object that has a field for each parameter. */
  private List<String> faultsOfQuery(JsonNode operation, String target) {
    ObjectNode schema = Reply.object().put("additionalProperties", false);
    for (JsonNode each : operation.path("parameters")) {
      JsonNode parameter = resolved(each);
      schema
          .withObjectProperty("properties")
          .set(parameter.get("name").asText(), parameter.get("schema"));
      if (parameter.path("required").asBoolean()) {
        schema.withArrayProperty("required").add(parameter.get("name"));
      }
    }
    ObjectNode query = Reply.object();
    for (String pair :
        target.contains("?") ? target.split("\\?", 2)[1].split("&", -1) : new String[0]) {
      String[] parts = pair.split("=", 2);
      String value = URLDecoder.decode(parts[1], UTF_8);
      boolean number =
          resolved(schema.path("properties").path(parts[0])).path("type").asText().equals("integer")
              && value.matches("-?[0-9]{1,18}");
      query.set(
          parts[0], number ? LongNode.valueOf(Long.parseLong(value)) : TextNode.valueOf(value));
    }
    return faults(schema, query);
  }

  List<String> faultsOfReply(
      String method, String target, HttpResponse<String> reply, JsonNode body) {
    JsonNode responses = operation(method, target).path("responses");
    String status = Integer.toString(reply.statusCode());
    if (!responses.isMissingNode()
        && !responses.has(status)
        && (reply.statusCode() < 400 || List.of("404", "409").contains(status))) {
      return List.of("status " + status + " is not described");
    }
    JsonNode response =
        resolved(
            responses.has(status)
                ? responses.get(status)
                : document.at("/components/responses/Failure"));
    List<String> faults = new ArrayList<>();
    response
        .path("headers")
        .propertyStream()
        .map(Map.Entry::getKey)
        .filter(header -> reply.headers().firstValue(header).isEmpty())
        .forEach(header -> faults.add("no header " + header));
    if (!response.has("content")) {
      return reply.body().isEmpty() ? faults : List.of("a body that is not described");
    } else if (!response
        .get("content")
        .has(reply.headers().firstValue("Content-Type").orElse(""))) {
      faults.add("another content type");
    }
    faults.addAll(faults(response.at(SCHEMA), body));
    return faults;
  }

  /** Each field that some reply can have, such as {@code Branch.name}. */
  Set<String> fieldsOfReplies() {
    Set<String> fields = new TreeSet<>();
    for (JsonNode path : document.get("paths")) {
      for (JsonNode operation : path) {
        operation
            .path("responses")
            .forEach(response -> collect(resolved(response).at(SCHEMA), Optional.empty(), fields));
      }
    }
    return fields;
  }

  /** Those of {@link #fieldsOfReplies} that a reply has. */
  Set<String> fieldsIn(String method, String target, int status, JsonNode body) {
    Set<String> fields = new TreeSet<>();
    collect(
        resolved(operation(method, target).at("/responses/" + status)).at(SCHEMA),
        Optional.of(body),
        fields);
    return fields;
  }

  private void collect(JsonNode reference, Optional<JsonNode> value, Set<String> fields) {
    JsonNode schema = resolved(reference);
    if (schema.has("items")) {
      value.ifPresentOrElse(
          items -> items.forEach(item -> collect(schema.get("items"), Optional.of(item), fields)),
          () -> collect(schema.get("items"), value, fields));
    }
    for (Map.Entry<String, JsonNode> field : schema.path("properties").properties()) {
      if (value.isEmpty() || value.get().has(field.getKey())) {
        fields.add(reference.get("$ref").asText().replaceFirst(".*/", "") + "." + field.getKey());
        collect(field.getValue(), value.map(object -> object.get(field.getKey())), fields);
      }
    }
  }

  private JsonNode resolved(JsonNode node) {
    return node.has("$ref") ? document.requiredAt(node.get("$ref").asText().substring(1)) : node;
  }

  private List<String> faults(JsonNode schema, JsonNode value) {
    ObjectNode whole = Reply.object();
    whole.putArray("allOf").add(schema);
    whole.set("components", document.get("components"));
    return SCHEMAS.getSchema(whole).validate(value).stream().map(Object::toString).toList();
  }
}
