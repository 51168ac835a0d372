package dev.tarn.table.schema;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tarn.catalog.Marks;
import java.io.UncheckedIOException;
import java.util.List;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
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

  private MetadataEdits() {}

  public static Marks marksOf(TableMetadata metadata) {
    return new Marks(
        metadata.lastColumnId(), metadata.lastAssignedPartitionId(), metadata.nextRowId());
  }

  /** Makes the next ids that the library allots lie above those of every branch. */
  public static TableMetadata raise(TableMetadata metadata, Marks marks) {
    Marks own = marksOf(metadata);
    Marks raised =
        own.max(
            metadata.formatVersion() < 3
                ? new Marks(marks.lastColumnId(), marks.lastPartitionId(), 0)
                : marks);
    if (raised.equals(own)) {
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

  /** An earlier version as the successor of {@code latest}: to other engines, a rollback. */
  public static TableMetadata revive(TableMetadata earlier, TableMetadata latest) {
    return parse(
        earlier,
        json(earlier)
            .put(
                "last-sequence-number",
                Math.max(earlier.lastSequenceNumber(), latest.lastSequenceNumber()))
            .put(
                "last-updated-ms",
                Math.max(System.currentTimeMillis(), latest.lastUpdatedMillis())));
  }

  private static ObjectNode json(TableMetadata metadata) {
    try {
      return (ObjectNode) JsonUtil.mapper().readTree(TableMetadataParser.toJson(metadata));
    } catch (JsonProcessingException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private static TableMetadata parse(TableMetadata original, ObjectNode json) {
    return TableMetadataParser.fromJson(original.metadataFileLocation(), json);
  }
}
