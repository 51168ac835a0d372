package dev.tarn.rest.routes;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tarn.catalog.Change;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.engine.Lake;
import dev.tarn.engine.system.inventory.SchemaName;
import dev.tarn.rest.call.Call;
import dev.tarn.rest.call.Json;
import dev.tarn.rest.call.Lookup;
import dev.tarn.rest.call.Mutation;
import dev.tarn.rest.call.Page;
import dev.tarn.rest.call.Response;
import dev.tarn.table.SchemaNames;
import dev.tarn.table.SchemaProperties;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.NamespaceNotEmptyException;
import org.apache.iceberg.rest.requests.CreateNamespaceRequest;
import org.apache.iceberg.rest.requests.UpdateNamespacePropertiesRequest;

/**
 * Namespaces, which are schemas. The parent of a nested one exists for as long as that does, also
 * if nobody made it.
 */
public record NamespaceRoutes(Lake lake) {
  private static final String LOCATION = "location";
  private static final int MAX_PROPERTY_CHARACTERS = 64 << 10;

  public Response list(Call call) {
    Lookup head = call.head();
    Namespace parent =
        call.query("parent")
            .filter(name -> !name.isEmpty())
            .map(Call::namespaceOf)
            .orElse(Namespace.empty());
    Page page = Page.of(call);
    SortedSet<String> levels = new TreeSet<>();
    below(head, parent)
        .forEach(nested -> levels.add(SchemaNames.levels(nested.name()).get(parent.length())));
    if (levels.isEmpty() && !parent.isEmpty()) {
      head.schema(parent);
    }
    return page.reply(
        "namespaces",
        levels.stream()
            .filter(level -> page.after().map(last -> level.compareTo(last) > 0).orElse(true)),
        level -> Json.tree(Stream.concat(Stream.of(parent.levels()), Stream.of(level)).toList()));
  }

  /** The schemas at any depth below a namespace, whose names all begin alike. */
  private static Stream<Entry> below(Lookup lake, Namespace parent) {
    String start =
        parent.isEmpty()
            ? ""
            : SchemaNames.of(Stream.concat(Stream.of(parent.levels()), Stream.of("")).toList());
    return Page.children(lake, ObjectId.ROOT, Entry.Kind.SCHEMA, start)
        .takeWhile(schema -> schema.name().startsWith(start));
  }

  /** The namespace's schema; nothing if it is only a parent. Throws if it does not exist. */
  static Optional<Entry> existing(Lookup lake, Namespace namespace) {
    Optional<Entry> schema = lake.findSchema(namespace);
    if (schema.isEmpty() && below(lake, namespace).findAny().isEmpty()) {
      throw Lookup.missing(namespace);
    }
    return schema;
  }

  public Response exists(Call call) {
    existing(call.head(), call.namespace());
    return Response.NO_CONTENT;
  }

  public Response load(Call call) {
    Lookup head = call.head();
    if (head.rights().isRecipient()) {
      existing(head, call.namespace());
      return Response.ok(
          Json.object()
              .<ObjectNode>set("namespace", Json.tree(call.namespace()))
              .set("properties", Json.object()));
    }
    return describe(
        call.namespace(),
        existing(head, call.namespace())
            .<Map<String, String>>map(SchemaProperties::of)
            .orElse(Map.of()));
  }

  // Trino makes no table in a namespace that has no location.
  private Response describe(Namespace namespace, Map<String, String> properties) {
    ObjectNode json = Json.object().set("namespace", Json.tree(namespace));
    properties.forEach(
        json.putObject("properties")
                .put(LOCATION, lake.resources().warehouse().storage().rootLocation())
            ::put);
    return Response.ok(json);
  }

  public Mutation create(Call call) {
    CreateNamespaceRequest request = call.body(CreateNamespaceRequest.class);
    Namespace namespace = request.namespace();
    if (namespace.isEmpty()) {
      throw new BadRequestException("A namespace needs a name");
    }
    for (String level : namespace.levels()) {
      if (Lookup.checkNew(level).contains("\u001f")) {
        throw new BadRequestException("A level of a namespace cannot hold the separator U+001F");
      }
    }
    String name = Lookup.checkNew(Lookup.schemaName(namespace));
    if (name.startsWith("pg_") || SchemaName.builtIn(name).isPresent()) {
      throw new BadRequestException("The name %s is reserved for system schemas", name);
    }
    return (head, submission) -> {
      head.rights().requireCreateSchema();
      if (head.anySchema(namespace).isPresent()) {
        throw new AlreadyExistsException("Namespace already exists: %s", namespace);
      }
      submission.add(
          Change.of(
              Optional.empty(),
              with(
                  submission.newEntry(Entry.Kind.SCHEMA, ObjectId.ROOT, name),
                  request.properties())));
      return new Mutation.Plan(
          Messages.of("CREATE SCHEMA", namespace), describe(namespace, request.properties()));
    };
  }

  private static Entry with(Entry schema, Map<String, String> properties) {
    if (properties.values().stream().anyMatch(Objects::isNull)) {
      throw new BadRequestException("A property's value cannot be null");
    }
    Entry changed = SchemaProperties.with(schema, properties);
    if (changed.version().length() > MAX_PROPERTY_CHARACTERS) {
      throw new BadRequestException(
          "A namespace's properties are limited to %d characters", MAX_PROPERTY_CHARACTERS);
    }
    return changed;
  }

  public Mutation updateProperties(Call call) {
    UpdateNamespacePropertiesRequest request = call.body(UpdateNamespacePropertiesRequest.class);
    return (head, submission) -> {
      Entry schema = head.schema(call.namespace());
      head.rights().requireOwner(schema);
      Map<String, String> properties = SchemaProperties.of(schema);
      ObjectNode json = Json.object();
      request.updates().keySet().forEach(json.putArray("updated")::add);
      ArrayNode removed = json.putArray("removed");
      ArrayNode missing = json.putArray("missing");
      request.removals().stream()
          .filter(Objects::nonNull)
          .distinct()
          .forEach(name -> (properties.remove(name) == null ? missing : removed).add(name));
      properties.putAll(request.updates());
      Entry changed = with(schema, properties);
      if (!changed.equals(schema)) {
        submission.add(Change.of(Optional.of(schema), changed));
      }
      return new Mutation.Plan(Messages.of("ALTER SCHEMA", call.namespace()), Response.ok(json));
    };
  }

  public Mutation drop(Call call) {
    Namespace namespace = call.namespace();
    return (head, submission) -> {
      Optional<Entry> schema = existing(head, namespace);
      schema.ifPresent(head.rights()::requireOwner);
      if (schema.isEmpty()
          || below(head, namespace).findAny().isPresent()
          || Stream.of(Entry.Kind.TABLE, Entry.Kind.VIEW)
              .anyMatch(
                  kind -> !head.snapshot().children(schema.get().id(), kind, "", 1).isEmpty())) {
        throw new NamespaceNotEmptyException("Namespace %s is not empty", namespace);
      }
      submission.add(Change.of(schema, schema.get().withDropped(true)));
      return new Mutation.Plan(Messages.of("DROP SCHEMA", namespace), Response.NO_CONTENT);
    };
  }
}
