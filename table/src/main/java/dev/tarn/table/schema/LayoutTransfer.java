package dev.tarn.table.schema;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tarn.table.scan.FileName;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortField;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.transforms.UnknownTransform;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.JsonUtil;

/**
 * Carries a version's schemas, partitionings and sort orders over to another branch's. Each branch
 * numbers those by itself, so they are known here by what they say.
 */
public record LayoutTransfer(TableMetadata source) {
  /** A partition field, whatever its name and id. */
  record Part(int source, String transform) {
    static Part of(PartitionField field) {
      return new Part(field.sourceId(), field.transform().toString());
    }
  }

  static List<Part> partitioning(TableMetadata metadata) {
    return parts(metadata.spec());
  }

  private static List<Part> parts(PartitionSpec spec) {
    return spec.fields().stream().map(Part::of).toList();
  }

  /** The target under a definition whose parts are its own or the source's. */
  TableMetadata redefine(
      TableMetadata target, Schema schema, List<Part> partitioning, List<SortField> sorting) {
    TableMetadata named =
        TableMetadata.buildFrom(MetadataEdits.freeing(target, namesOfOthers(target, schema)))
            .setCurrentSchema(schema, Math.max(target.lastColumnId(), source.lastColumnId()))
            .setDefaultSortOrder(SortOrder.unsorted())
            .setDefaultPartitionSpec(spec(target, schema, partitioning))
            .build();
    SortOrder.Builder order = SortOrder.builderFor(named.schema());
    for (SortField field : sorting) {
      order.sortBy(
          Expressions.transform(schema.findColumnName(field.sourceId()), field.transform()),
          field.direction(),
          field.nullOrder());
    }
    return named.replaceSortOrder(order.build());
  }

  /** The names that fields have in the schema and had not in the target. */
  private static Set<String> namesOfOthers(TableMetadata target, Schema schema) {
    return schema.idToName().entrySet().stream()
        .filter(field -> !field.getValue().equals(target.schema().findColumnName(field.getKey())))
        .map(Map.Entry::getValue)
        .collect(toSet());
  }

  /**
   * A field that the target has had keeps its id there. Any other has the source's, which no branch
   * gave out again.
   */
  private PartitionSpec spec(TableMetadata target, Schema schema, List<Part> parts) {
    List<PartitionField> earlier = fieldsOf(target);
    ObjectNode json = JsonUtil.mapper().createObjectNode().put("spec-id", 0);
    ArrayNode fields = json.putArray("fields");
    Set<String> names = new HashSet<>();
    for (Part part : parts) {
      PartitionField field =
          Stream.concat(earlier.stream(), fieldsOf(source).stream())
              .filter(candidate -> Part.of(candidate).equals(part))
              .findFirst()
              .orElseThrow();
      String name = field.name();
      while (!isFree(name, field, schema, earlier) || !names.add(name)) {
        name += "_" + field.fieldId();
      }
      fields
          .addObject()
          .put("name", name)
          .put("transform", part.transform())
          .put("source-id", part.source())
          .put("field-id", field.fieldId());
    }
    return PartitionSpecParser.fromJson(schema, json);
  }

  /** Those of today's partitioning come first. */
  private static List<PartitionField> fieldsOf(TableMetadata metadata) {
    return Stream.concat(Stream.of(metadata.spec()), metadata.specs().stream())
        .flatMap(spec -> spec.fields().stream())
        .toList();
  }

  private static boolean isFree(
      String name, PartitionField field, Schema schema, List<PartitionField> earlier) {
    NestedField column = schema.findField(name);
    return (column == null
            || (field.transform().isIdentity() && column.fieldId() == field.sourceId()))
        && earlier.stream()
            .noneMatch(other -> other.name().equals(name) && other.fieldId() != field.fieldId());
  }

  /**
   * Whether the target has all columns by which a file of the source is partitioned, and has at
   * some time had all that it holds. The values of another would come to light with a later merge.
   */
  public boolean fits(DataFile file, TableMetadata target) {
    Set<Integer> strange = new HashSet<>(fieldsEverOf(source));
    strange.removeAll(fieldsEverOf(target));
    return (strange.isEmpty()
            || (!FileName.isForeign(file.location())
                && Collections.disjoint(file.columnSizes().keySet(), strange)))
        && source.spec(file.specId()).fields().stream()
            .allMatch(
                field ->
                    target.schema().findField(field.sourceId()) != null
                        && source.schema().findField(field.sourceId()) != null
                        && !(field.transform() instanceof UnknownTransform));
  }

  private static Set<Integer> fieldsEverOf(TableMetadata metadata) {
    return metadata.schemas().stream()
        .flatMap(schema -> schema.idToName().keySet().stream())
        .collect(toSet());
  }

  public boolean isDeclared(DataFile file, TableMetadata target) {
    return specFor(file.specId(), target).isPresent();
  }

  /**
   * The target with the partitionings of some files of the source, and with the schemas that they
   * may have been written under. Its definition stays as it is.
   */
  public TableMetadata declare(List<DataFile> files, TableMetadata target) {
    TableMetadata declared = target;
    for (int id : files.stream().map(DataFile::specId).collect(toSet())) {
      if (specFor(id, declared).isEmpty()) {
        declared =
            TableMetadata.buildFrom(declared)
                .addPartitionSpec(spec(declared, declared.schema(), parts(source.spec(id))))
                .build();
      }
    }
    Set<Integer> known = fieldsEverOf(target);
    return MetadataEdits.withSchemas(
        declared,
        source.schemas().stream()
            .filter(schema -> !files.isEmpty() && known.containsAll(schema.idToName().keySet()))
            .toList());
  }

  private Optional<PartitionSpec> specFor(int sourceSpec, TableMetadata target) {
    List<Part> parts = parts(source.spec(sourceSpec));
    return Stream.concat(Stream.of(target.spec()), target.specs().stream())
        .filter(spec -> parts(spec).equals(parts))
        .findFirst();
  }

  /** A file of the source as a new one of a target in which it is declared. */
  public DataFile carry(DataFile file, TableMetadata target) {
    Optional<SortOrder> sorted =
        Optional.ofNullable(file.sortOrderId()).map(source.sortOrdersById()::get);
    return NewDataFile.like(
        file,
        specFor(file.specId(), target).orElseThrow(),
        target.sortOrders().stream()
            .filter(order -> sorted.filter(order::sameOrder).isPresent())
            .map(SortOrder::orderId)
            .findAny()
            .orElse(null));
  }
}
