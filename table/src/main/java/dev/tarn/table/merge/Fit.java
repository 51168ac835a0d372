package dev.tarn.table.merge;

import dev.tarn.common.SqlType;
import dev.tarn.table.schema.IcebergTypes;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;

/** Whether rows that were written under one definition can stand under a merged one. */
final class Fit {
  private Fit() {}

  /**
   * What the source's new rows would lose in a target that has not had all of the base's changes.
   */
  static List<String> losses(TableMetadata source, TableMetadata result, TableMetadata base) {
    List<String> losses = new ArrayList<>();
    for (NestedField field : fieldsOf(source)) {
      int id = field.fieldId();
      NestedField merged = result.schema().findField(id);
      String name = source.schema().findColumnName(id);
      if (merged == null) {
        if (base.schema().findField(id) != null
            && result.schemas().stream().allMatch(past -> past.findField(id) == null)) {
          losses.add(
              "the source's rows have column \"%s\", which the target has never had; bring the commit that added it first"
                  .formatted(name));
        }
      } else if (field.type().isPrimitiveType()) {
        SqlType written = IcebergTypes.toSql(field, source.properties());
        SqlType held = IcebergTypes.toSql(merged, result.properties());
        if (!IcebergTypes.widens(written, held)) {
          losses.add(
              "column \"%s\" is %s in the source's rows, and %s in the target; widen it there"
                  .formatted(name, written.sqlName(), held.sqlName()));
        }
      }
    }
    return losses;
  }

  /** The fields within columns that the result requires, and that a side's rows may lack. */
  static List<String> unmet(TableMetadata side, TableMetadata result) {
    Map<Integer, Integer> parents = TypeUtil.indexParents(result.schema().asStruct());
    return fieldsOf(result).stream()
        .filter(
            field -> {
              Integer parent = parents.get(field.fieldId());
              NestedField own = side.schema().findField(field.fieldId());
              return field.isRequired()
                  && parent != null
                  && side.schema().findField(parent) != null
                  && (own == null ? field.initialDefault() == null : own.isOptional());
            })
        .map(
            field ->
                "field \"%s\" is required on one side only, and the other has rows; make it optional"
                    .formatted(result.schema().findColumnName(field.fieldId())))
        .toList();
  }

  private static Collection<NestedField> fieldsOf(TableMetadata metadata) {
    return new TreeMap<>(TypeUtil.indexById(metadata.schema().asStruct())).values();
  }
}
