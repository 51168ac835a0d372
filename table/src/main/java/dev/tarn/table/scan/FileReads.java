package dev.tarn.table.scan;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.TarnException;
import dev.tarn.duck.DuckTypes;
import dev.tarn.table.schema.Fields;
import dev.tarn.table.schema.IcebergTypes;
import dev.tarn.table.schema.IcebergValues;
import dev.tarn.table.storage.Fetched;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types.NestedField;

/** Calls of DuckDB's Parquet reader that give a table's fields, however the schema has changed. */
public final class FileReads {
  private static final Set<String> VIRTUAL_COLUMNS =
      Set.of("file_row_number", "file_index", "filename");

  /**
   * A table expression over some files.
   *
   * @param fields SQL for each wanted field, as it is stored today, by field id
   */
  record Read(String sql, Map<Integer, String> fields) {}

  private FileReads() {}

  public static void requireParquet(ContentFile<?> file) {
    if (file.format() != FileFormat.PARQUET) {
      throw new TarnException(
          ErrorCode.NOT_SUPPORTED,
          "%s is an %s file, and Tarn reads only Parquet files in tables",
          file.location(),
          file.format());
    }
  }

  /** Whether a name-based read of files written under {@code written} can give these fields. */
  static boolean readableByName(Schema written, List<NestedField> fields) {
    return written.columns().stream()
            .noneMatch(column -> VIRTUAL_COLUMNS.contains(column.name().toLowerCase(Locale.ROOT)))
        && fields.stream()
            .allMatch(
                field -> {
                  NestedField old = written.asStruct().field(field.fieldId());
                  return old == null
                      || field.type().isPrimitiveType()
                      || FileName.shape(old.type()).equals(FileName.shape(field.type()));
                });
  }

  static Read byName(
      Fetched fetched,
      List<? extends ContentFile<?>> files,
      Schema written,
      List<NestedField> fields) {
    Map<Integer, String> columns = new HashMap<>();
    for (NestedField field : fields) {
      NestedField old = written.asStruct().field(field.fieldId());
      String value = old == null ? initialSql(field) : "f." + Quoting.identifier(old.name());
      columns.put(
          field.fieldId(),
          old != null && old.type().equals(field.type())
              ? value
              : "CAST(" + value + " AS " + typeSql(field) + ")");
    }
    return new Read(call(fetched, files, "") + " f", columns);
  }

  static Read byId(
      Fetched fetched, List<? extends ContentFile<?>> files, List<NestedField> fields) {
    Map<Integer, String> columns = new HashMap<>();
    fields.forEach(field -> columns.put(field.fieldId(), "f.c" + field.fieldId()));
    // The reader needs a column even to count rows.
    List<NestedField> wanted = fields.isEmpty() ? List.of(MetadataColumns.ROW_ID) : fields;
    return new Read(
        call(fetched, files, ", schema := " + mapping(wanted, field -> "c" + field.fieldId()))
            + " f",
        columns);
  }

  // Without hive_partitioning := false, a folder named id=5 would override the column id.
  static String call(Fetched fetched, List<? extends ContentFile<?>> files, String more) {
    return files.stream()
        .map(file -> fetched.pathSql(file.location()))
        .collect(joining(", ", "read_parquet([", "], hive_partitioning := false" + more + ")"));
  }

  private static String mapping(List<NestedField> fields, Function<NestedField, String> name) {
    if (fields.isEmpty()) {
      return "NULL";
    }
    return fields.stream()
        .map(
            field ->
                "%d: {name: %s, type: %s, default_value: CAST(%s AS VARCHAR), children: %s}"
                    .formatted(
                        field.fieldId(),
                        Quoting.literal(name.apply(field)),
                        Quoting.literal(typeSql(field)),
                        initialSql(field),
                        mapping(Fields.children(field.type()), NestedField::name)))
        .collect(joining(", ", "MAP {", "}"));
  }

  static String initialSql(NestedField field) {
    return field.initialDefault() == null
        ? "NULL"
        : IcebergValues.constantSql(field.initialDefault(), field);
  }

  static String typeSql(NestedField field) {
    return DuckTypes.sql(IcebergTypes.toSql(field, Map.of()));
  }
}
