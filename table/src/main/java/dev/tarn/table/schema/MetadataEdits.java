package dev.tarn.table.schema;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tarn.catalog.Marks;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.JsonUtil;

/** The changes of table metadata for which Iceberg's builder has no method, made on its JSON. */
public final class MetadataEdits {
  /** Changes with CREATE OR REPLACE, after which rows meant for the old table must not arrive. */
  public static final String GENERATION = TableOptions.RESERVED_PREFIX + "generation";

  private static final List<String> DEFINITION =
      List.of(
          "schemas",
          "current-schema-id",
          "last-column-id",
          "partition-specs",
          "default-spec-id",
          "last-partition-id",
          "sort-orders",
          "default-sort-order-id",
          "properties");

  private static final Cache<TableMetadata, TableMetadata> WITH_SOURCES =
      Caffeine.newBuilder().executor(Runnable::run).weakKeys().softValues().build();

  private MetadataEdits() {}

  public static Marks marksOf(TableMetadata metadata) {
    return new Marks(
        metadata.lastColumnId(), metadata.lastAssignedPartitionId(), metadata.nextRowId());
  }

  /** Makes the next ids that the library allots lie above those of every branch. */
  public static TableMetadata raise(TableMetadata metadata, Marks marks) {
    Marks raised = raised(metadata, marks);
    if (raised.equals(marksOf(metadata))) {
      return metadata;
    }
    ObjectNode json =
        json(metadata)
            .put("last-column-id", raised.lastColumnId())
            .put("last-partition-id", raised.lastPartitionId());
    return parse(
        metadata,
        metadata.formatVersion() < 3 ? json : json.put("next-row-id", raised.nextRowId()));
  }

  /** The marks that {@link #raise} would give the metadata. */
  public static Marks raised(TableMetadata metadata, Marks marks) {
    return marksOf(metadata)
        .max(
            metadata.formatVersion() < 3
                ? new Marks(marks.lastColumnId(), marks.lastPartitionId(), 0)
                : marks);
  }

  /** The same version, with its time and its log, under some more properties. */
  public static TableMetadata withProperties(
      TableMetadata metadata, Map<String, String> properties) {
    ObjectNode json = json(metadata);
    properties.forEach(json.withObjectProperty("properties")::put);
    return parse(metadata, json);
  }

  /** The same version, with its time and its log, in another folder. */
  public static TableMetadata movedTo(TableMetadata metadata, String folder) {
    return parse(metadata, json(metadata).put("location", folder));
  }

  /** The same version with one property set, or without a value removed. */
  static TableMetadata withProperty(TableMetadata metadata, String name, Optional<String> value) {
    ObjectNode json = json(metadata);
    ObjectNode properties = json.withObjectProperty("properties");
    value.ifPresentOrElse(text -> properties.put(name, text), () -> properties.remove(name));
    return parse(metadata, json);
  }

  /** The same version, with those of the schemas that it has never had among its past ones. */
  static TableMetadata withSchemas(TableMetadata metadata, List<Schema> schemas) {
    List<Schema> more =
        schemas.stream()
            .filter(schema -> metadata.schemas().stream().noneMatch(schema::sameSchema))
            .toList();
    if (more.isEmpty()) {
      return metadata;
    }
    ObjectNode json = json(metadata);
    int id = Collections.max(metadata.schemasById().keySet());
    int lastColumn = metadata.lastColumnId();
    for (Schema schema : more) {
      ObjectNode past = (ObjectNode) JsonUtil.parse(SchemaParser.toJson(schema), node -> node);
      json.withArray("schemas").add(past.put("schema-id", ++id));
      lastColumn = Math.max(lastColumn, schema.highestFieldId());
    }
    return parse(metadata, json.put("last-column-id", lastColumn));
  }

  /** Where a file for this metadata goes. */
  public static String fileFor(TableMetadata metadata, UUID name) {
    return String.format(
        Locale.ROOT,
        "%s/metadata/%05d-%s.metadata.json",
        metadata.location(),
        metadata.lastSequenceNumber(),
        name);
  }

  public static boolean sameDefinition(TableMetadata a, TableMetadata b) {
    return a.formatVersion() == b.formatVersion()
        && a.schema().sameSchema(b.schema())
        && a.specs().equals(b.specs())
        && a.defaultSpecId() == b.defaultSpecId()
        && a.sortOrders().equals(b.sortOrders())
        && a.defaultSortOrderId() == b.defaultSortOrderId()
        && a.schemas().size() == b.schemas().size()
        && a.properties().equals(b.properties());
  }

  /** The snapshots of one version under the definition of another. */
  public static TableMetadata redefine(TableMetadata snapshots, TableMetadata definition) {
    ObjectNode json = json(snapshots);
    ObjectNode source = json(definition);
    DEFINITION.forEach(key -> json.set(key, source.get(key)));
    return parse(snapshots, json);
  }

  /**
   * The metadata under which manifests are read and written. The library forgets the type of a
   * partition field whose column was dropped, and would write NULL for its values, after which no
   * delete matches its data file. So such columns are put back, under other names.
   */
  public static TableMetadata withPartitionSources(TableMetadata metadata) {
    Set<Integer> dropped =
        metadata.specs().stream()
            .flatMap(spec -> spec.fields().stream())
            .map(PartitionField::sourceId)
            .filter(id -> metadata.schema().findField(id) == null)
            .collect(toSet());
    return dropped.isEmpty()
        ? metadata
        : WITH_SOURCES.get(metadata, unused -> withColumns(metadata, dropped));
  }

  /**
   * Metadata for reading a version's files as other fields of the same table. Nothing writes it.
   */
  public static TableMetadata readingAs(TableMetadata version, List<Types.NestedField> fields) {
    // Ids that nothing has. The parser holds only the default spec and order to the current schema.
    int fresh = Integer.MAX_VALUE;
    ObjectNode json = json(version).put("current-schema-id", fresh).put("default-spec-id", fresh);
    JsonNode schema = JsonUtil.parse(SchemaParser.toJson(new Schema(fresh, fields)), node -> node);
    json.withArray("schemas").add(schema);
    // One of the fields may have a partition field's name, which Iceberg refuses.
    json.get("partition-specs")
        .findParents("field-id")
        .forEach(
            field ->
                ((ObjectNode) field)
                    .put("name", "__tarn_partition_" + field.get("field-id").asInt()));
    json.withArray("partition-specs").addObject().put("spec-id", fresh).putArray("fields");
    json.put("default-sort-order-id", 0)
        .putArray("sort-orders")
        .addObject()
        .put("order-id", 0)
        .putArray("fields");
    return parse(version, json);
  }

  private static TableMetadata withColumns(TableMetadata metadata, Set<Integer> dropped) {
    ObjectNode json = json(freeing(metadata, metadata.schema().idToName().values()));
    ArrayNode fields =
        (ArrayNode)
            json.get("schemas").get(metadata.schemas().indexOf(metadata.schema())).get("fields");
    for (int id : dropped) {
      metadata.schemas().stream()
          .filter(schema -> schema.findField(id) != null)
          .max(Comparator.comparing(Schema::schemaId))
          .ifPresent(
              schema ->
                  fields
                      .addObject()
                      .put("id", id)
                      .put("name", "__tarn_dropped_" + id)
                      .put("required", false)
                      .put("type", schema.findType(id).toString()));
    }
    return parse(metadata, json);
  }

  /**
   * Makes way for columns of these names. Iceberg lets no partition field, even of a past spec,
   * have the name of a column other than its source. Manifests know the fields by id.
   */
  static TableMetadata freeing(TableMetadata metadata, Collection<String> names) {
    List<PartitionField> all =
        metadata.specs().stream().flatMap(spec -> spec.fields().stream()).toList();
    Set<String> taken = new HashSet<>(names);
    taken.addAll(metadata.schema().idToName().values());
    all.forEach(field -> taken.add(field.name()));
    Map<Integer, String> renamed = new HashMap<>();
    for (PartitionField field : all) {
      if (names.contains(field.name())
          && !field.name().equals(metadata.schema().findColumnName(field.sourceId()))) {
        renamed.computeIfAbsent(
            field.fieldId(),
            id ->
                Stream.iterate(field.name(), name -> name + "_" + id)
                    .dropWhile(taken::contains)
                    .findFirst()
                    .orElseThrow());
      }
    }
    if (renamed.isEmpty()) {
      return metadata;
    }
    ObjectNode json = json(metadata);
    for (JsonNode field : json.get("partition-specs").findParents("field-id")) {
      ((ObjectNode) field)
          .put(
              "name",
              renamed.getOrDefault(field.get("field-id").asInt(), field.get("name").asText()));
    }
    return parse(metadata, json);
  }

  /**
   * An earlier version as the successor of {@code latest}: to other engines, a rollback. They take
   * no fall of the format version.
   */
  public static TableMetadata revive(TableMetadata earlier, TableMetadata latest) {
    return parse(
        earlier,
        json(earlier)
            .put("format-version", Math.max(earlier.formatVersion(), latest.formatVersion()))
            .put("next-row-id", Math.max(earlier.nextRowId(), latest.nextRowId()))
            .put(
                "last-sequence-number",
                Math.max(earlier.lastSequenceNumber(), latest.lastSequenceNumber()))
            .put(
                "last-updated-ms",
                Math.max(System.currentTimeMillis(), latest.lastUpdatedMillis())));
  }

  static ObjectNode json(TableMetadata metadata) {
    try {
      return (ObjectNode) JsonUtil.mapper().readTree(TableMetadataParser.toJson(metadata));
    } catch (JsonProcessingException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  static TableMetadata parse(TableMetadata original, ObjectNode json) {
    return TableMetadataParser.fromJson(original.metadataFileLocation(), json);
  }
}
