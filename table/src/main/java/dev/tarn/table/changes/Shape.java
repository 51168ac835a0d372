package dev.tarn.table.changes;

import dev.tarn.common.SqlType;
import dev.tarn.table.schema.Definition;
import dev.tarn.table.schema.IcebergTypes;
import dev.tarn.table.schema.MetadataEdits;
import dev.tarn.table.schema.TableColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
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
   * Whether its own metadata can read a file of that version. One that has been replaced since may
   * have had other partitions or another name mapping, by which a file's fields are found.
   */
  boolean reads(DataFile file, TableMetadata version) {
    PartitionSpec own = metadata.spec(file.specId());
    String mapping = TableProperties.DEFAULT_NAME_MAPPING;
    return fields.equals(metadata.schema().columns())
        && own != null
        && own.fields().equals(version.spec(file.specId()).fields())
        && Objects.equals(metadata.properties().get(mapping), version.properties().get(mapping));
  }

  /** Metadata that reads the files of a version as these columns. It is never written. */
  TableMetadata over(TableMetadata version) {
    return MetadataEdits.readingAs(version, fields);
  }
}
