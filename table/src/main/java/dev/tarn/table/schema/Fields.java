package dev.tarn.table.schema;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.TarnException;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** Finds a schema's fields by path. Iceberg's own dotted names cannot tell a dot within a name. */
public final class Fields {
  /** Added to a field's id, it gives one that no file and no tail has. */
  public static final int UNUSED_IDS = 1 << 30;

  private Fields() {}

  /** A list's or map's parts go by {@code element}, {@code key} and {@code value}. */
  public static Optional<NestedField> find(Schema schema, List<String> path) {
    Type type = schema.asStruct();
    Optional<NestedField> field = Optional.empty();
    for (String name : path) {
      field = children(type).stream().filter(child -> child.name().equals(name)).findAny();
      if (field.isEmpty()) {
        break;
      }
      type = field.get().type();
    }
    return field;
  }

  static NestedField require(Schema schema, List<String> path) {
    return find(schema, path)
        .orElseThrow(
            () ->
                new TarnException(
                    ErrorCode.UNDEFINED_COLUMN,
                    "column \"%s\" does not exist",
                    String.join(".", path)));
  }

  public static List<NestedField> children(Type type) {
    return type.isNestedType() ? type.asNestedType().fields() : List.of();
  }

  /** A nested type of the same kind, over other fields. */
  public static Type withChildren(Type type, List<NestedField> children) {
    if (type.isStructType()) {
      return Types.StructType.of(children);
    }
    NestedField first = children.get(0);
    NestedField last = children.get(children.size() - 1);
    if (type.isListType()) {
      return last.isOptional()
          ? Types.ListType.ofOptional(last.fieldId(), last.type())
          : Types.ListType.ofRequired(last.fieldId(), last.type());
    }
    return last.isOptional()
        ? Types.MapType.ofOptional(first.fieldId(), last.fieldId(), first.type(), last.type())
        : Types.MapType.ofRequired(first.fieldId(), last.fieldId(), first.type(), last.type());
  }

  public static List<String> pathOf(Schema schema, int fieldId) {
    return ancestry(schema, fieldId).stream().map(NestedField::name).toList();
  }

  /** Whether the field lies within a list or a map. */
  public static boolean isRepeated(Schema schema, int fieldId) {
    return ancestry(schema, fieldId).stream()
        .anyMatch(field -> field.fieldId() != fieldId && !field.type().isStructType());
  }

  /** The fields from the column down to this one. It is empty if the schema has no such field. */
  public static List<NestedField> ancestry(Schema schema, int fieldId) {
    return ancestry(schema.columns(), fieldId);
  }

  private static List<NestedField> ancestry(List<NestedField> fields, int fieldId) {
    for (NestedField field : fields) {
      List<NestedField> below = ancestry(children(field.type()), fieldId);
      if (field.fieldId() == fieldId || !below.isEmpty()) {
        return Stream.concat(Stream.of(field), below.stream()).toList();
      }
    }
    return List.of();
  }

  /** SQL for a struct's field, given SQL for each column by its field id. */
  public static String sql(Schema schema, int fieldId, IntFunction<String> column) {
    List<NestedField> ancestry = ancestry(schema, fieldId);
    String sql = column.apply(ancestry.get(0).fieldId());
    for (NestedField field : ancestry.subList(1, ancestry.size())) {
      sql = "struct_extract(" + sql + ", " + Quoting.literal(field.name()) + ")";
    }
    return sql;
  }
}
