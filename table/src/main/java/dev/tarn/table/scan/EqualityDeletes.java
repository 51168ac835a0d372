package dev.tarn.table.scan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.table.schema.Fields;
import dev.tarn.table.storage.Fetched;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Types.NestedField;

/** The conditions by which a read leaves out the rows that equality deletes name. */
final class EqualityDeletes {
  private final TableMetadata metadata;
  private final Map<List<Integer>, List<DeleteFile>> byFields;

  EqualityDeletes(TableMetadata metadata, List<DeleteFile> files) {
    this.metadata = metadata;
    this.byFields = files.stream().collect(Collectors.groupingBy(DeleteFile::equalityFieldIds));
  }

  /**
   * The columns that the data files must give. A delete still applies after its column is dropped.
   */
  List<NestedField> columns() {
    return columns(byFields.keySet().stream().flatMap(List::stream).toList());
  }

  private List<NestedField> columns(List<Integer> fieldIds) {
    return fieldIds.stream()
        .map(id -> Fields.ancestry(schemaWith(id), id).get(0))
        .distinct()
        .toList();
  }

  List<String> conditions(FileReads.Read data, ScanFiles reader, Fetched fetched) {
    List<String> conditions = new ArrayList<>();
    byFields.forEach(
        (ids, files) -> {
          for (FileReads.Read deletes : reader.readDeletes(files, columns(ids), fetched)) {
            String same =
                ids.stream()
                    .map(id -> value(deletes, id) + " IS NOT DISTINCT FROM " + value(data, id))
                    .collect(joining(" AND "));
            conditions.add("NOT EXISTS (SELECT 1 FROM " + deletes.sql() + " WHERE " + same + ")");
          }
        });
    return conditions;
  }

  private String value(FileReads.Read read, int fieldId) {
    return Fields.sql(
        schemaWith(fieldId), fieldId, column -> requireNonNull(read.fields().get(column)));
  }

  private Schema schemaWith(int fieldId) {
    if (metadata.schema().findField(fieldId) != null) {
      return metadata.schema();
    }
    return metadata.schemas().stream()
        .filter(schema -> schema.asStruct().field(fieldId) != null)
        .max(Comparator.comparing(Schema::schemaId))
        .orElseThrow(
            () ->
                new TarnException(
                    ErrorCode.NOT_SUPPORTED,
                    "an equality delete compares field %d, which was dropped from a struct",
                    fieldId));
  }
}
