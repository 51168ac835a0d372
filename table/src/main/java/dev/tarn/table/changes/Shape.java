package dev.tarn.table.changes;

import dev.tarn.common.SqlType;
import dev.tarn.table.schema.Definition;
import dev.tarn.table.schema.Fields;
import dev.tarn.table.schema.IcebergTypes;
import dev.tarn.table.schema.TableColumn;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/**
 * The columns under which a feed reads the rows of every version, by field id.
 *
 * @param fields how each of {@code columns} is stored
 */
record Shape(TableMetadata metadata, List<TableColumn> columns, List<NestedField> fields) {

  static Shape of(TableMetadata metadata) {
    return new Shape(metadata, Definition.of(metadata).columns(), metadata.schema().columns());
  }

  /** With the wider of its own type and the other version's, for each column. */
  Shape holding(TableMetadata other) {
    List<TableColumn> wideColumns = new ArrayList<>(columns);
    List<NestedField> wideFields = new ArrayList<>(fields);
    for (int i = 0; i < columns.size(); i++) {
      TableColumn own = columns.get(i);
      NestedField field = other.schema().asStruct().field(own.id());
      SqlType type = field == null ? own.type() : IcebergTypes.toSql(field, other.properties());
      if (field != null && !type.equals(own.type()) && IcebergTypes.widens(own.type(), type)) {
        wideColumns.set(
            i,
            new TableColumn(
                own.id(), own.name(), type, own.notNull(), own.defaultSql(), own.comment()));
        wideFields.set(i, NestedField.from(field).withName(own.name()).build());
      }
    }
    return new Shape(metadata, wideColumns, wideFields);
  }

  /** The columns of the primary key. */
  List<TableColumn> key() {
    return columns.stream()
        .filter(column -> metadata.schema().identifierFieldIds().contains(column.id()))
        .toList();
  }

  /**
   * The fields, at any depth, that a version has dropped and a later one brought back. Whether its
   * rows still hold their values depends on upkeep, so those must not be read.
   */
  Set<Integer> droppedIn(TableMetadata version) {
    Set<Integer> dropped = new HashSet<>();
    for (Deque<NestedField> open = new ArrayDeque<>(fields); !open.isEmpty(); ) {
      NestedField field = open.pop();
      if (version.schema().findField(field.fieldId()) != null) {
        open.addAll(Fields.children(field.type()));
      } else if (field.fieldId() <= version.lastColumnId()) {
        dropped.add(field.fieldId());
      }
    }
    return dropped;
  }

  /** Its fields, of which these are read as in a row that was written without them. */
  List<NestedField> fieldsWithout(Set<Integer> dropped) {
    return dropped.isEmpty()
        ? fields
        : TypeUtil.assignIds(
                Types.StructType.of(fields),
                id -> dropped.contains(id) ? id + Fields.UNUSED_IDS : id)
            .asStructType()
            .fields();
  }
}
