package dev.tarn.table.merge;

import dev.tarn.common.SqlType;
import dev.tarn.table.Table;
import dev.tarn.table.schema.Fields;
import dev.tarn.table.schema.Fills;
import dev.tarn.table.schema.IcebergTypes;
import dev.tarn.table.schema.IcebergValues;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.iceberg.Schema;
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
              "the source's rows have column \"%s\", which the target has neither got nor dropped; pick the commit that added it, or drop it in the source"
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

  /** The values that the target has written, since the base, to fields that the result lacks. */
  static List<MergeConflict> discarded(Difference theirs, TableMetadata result) {
    Table target = theirs.added().table();
    Schema schema = target.metadata().schema();
    Map<Integer, Integer> parents = TypeUtil.indexParents(schema.asStruct());
    List<MergeConflict> conflicts = new ArrayList<>();
    for (NestedField field : fieldsOf(target.metadata())) {
      int id = field.fieldId();
      if (result.schema().findField(id) != null
          || (parents.containsKey(id) && result.schema().findField(parents.get(id)) == null)) {
        continue;
      }
      int column = Fields.ancestry(schema, id).get(0).fieldId();
      String unwritten =
          field.initialDefault() != null
              ? IcebergValues.constantSql(field.initialDefault(), field)
              : Fills.constantSql(target.metadata(), field).orElse("NULL");
      String value =
          Fields.isRepeated(schema, id) ? "c" + column : Fields.sql(schema, id, top -> "c" + top);
      RowSet written =
          theirs
              .lens()
              .narrowed(each -> each.id() == column)
              .select(theirs.exact().added(), "WHERE " + value + " IS DISTINCT FROM " + unwritten);
      if (!written.isEmpty()) {
        conflicts.add(
            new MergeConflict(
                target.entry(),
                MergeConflict.Kind.DROPPED,
                "later commits have written to column \"%s\", which would go; drop it first if it should"
                    .formatted(schema.findColumnName(id)),
                Optional.empty(),
                Optional.of(written.asTable()),
                target.keyColumns()));
      }
    }
    return conflicts;
  }

  private static Collection<NestedField> fieldsOf(TableMetadata metadata) {
    return new TreeMap<>(TypeUtil.indexById(metadata.schema().asStruct())).values();
  }
}
