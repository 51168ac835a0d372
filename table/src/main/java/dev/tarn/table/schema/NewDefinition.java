package dev.tarn.table.schema;

import dev.tarn.common.Column;
import dev.tarn.common.SqlType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.types.Types.NestedField;

/** A table's first definition, or the one that replaces it whole. */
public final class NewDefinition {
  private NewDefinition() {}

  /** The metadata of a new table; or, if it replaces one, of a successor with no rows. */
  public static TableMetadata of(
      List<Column> columns,
      Map<String, String> options,
      String location,
      Optional<TableMetadata> replaced) {
    int least = replaced.map(TableMetadata::formatVersion).orElse(2);
    int version =
        TableOptions.formatVersion(options.getOrDefault(TableOptions.FORMAT_VERSION, "" + least));
    DefinitionRules.refuseDowngrade(least, version);
    DefinitionRules.checkNames(columns);
    AtomicInteger ids = new AtomicInteger();
    List<NestedField> fields =
        columns.stream()
            .map(
                column ->
                    NestedField.optional(
                        ids.incrementAndGet(),
                        column.name(),
                        IcebergTypes.toIceberg(column, version, ids::incrementAndGet)))
            .toList();
    Map<String, String> versioned = Map.of(TableProperties.FORMAT_VERSION, "" + version);
    TableMetadata metadata =
        DefinitionRules.checked(
            () ->
                replaced
                    .map(
                        old ->
                            MetadataEdits.freeing(
                                    withoutRetyped(old, fields),
                                    new Schema(fields).idToName().values())
                                .buildReplacement(
                                    new Schema(fields),
                                    PartitionSpec.unpartitioned(),
                                    SortOrder.unsorted(),
                                    old.location(),
                                    versioned))
                    .orElseGet(
                        () ->
                            TableMetadata.newTableMetadata(
                                new Schema(fields),
                                PartitionSpec.unpartitioned(),
                                SortOrder.unsorted(),
                                location,
                                versioned)));
    DefinitionRules.checkSize(metadata.schema());
    Map<String, String> properties = new HashMap<>(TableOptions.initialProperties());
    properties.put(MetadataEdits.GENERATION, UUID.randomUUID().toString());
    for (int i = 0; i < columns.size(); i++) {
      IcebergTypes.declare(metadata.schema().columns().get(i), columns.get(i).type(), properties);
    }
    options.forEach(
        (name, value) -> {
          if (!name.equals(TableOptions.FORMAT_VERSION)) {
            TableOptions.set(properties, name, Optional.of(value));
          }
        });
    return metadata.replaceProperties(properties);
  }

  /** A replacement reuses field ids by name, but an id must never stand for an unrelated type. */
  private static TableMetadata withoutRetyped(TableMetadata old, List<NestedField> fields) {
    Map<String, SqlType> types =
        fields.stream()
            .collect(
                Collectors.toMap(NestedField::name, field -> IcebergTypes.toSql(field, Map.of())));
    List<NestedField> kept =
        old.schema().columns().stream()
            .filter(
                field -> {
                  SqlType before = IcebergTypes.toSql(field, Map.of());
                  return IcebergTypes.widens(before, types.getOrDefault(field.name(), before));
                })
            .toList();
    if (kept.size() == old.schema().columns().size()) {
      return old;
    }
    return TableMetadata.buildFrom(old)
        .setDefaultPartitionSpec(PartitionSpec.unpartitioned())
        .setDefaultSortOrder(SortOrder.unsorted())
        .setCurrentSchema(new Schema(kept), old.lastColumnId())
        .build();
  }
}
