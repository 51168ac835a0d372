package dev.tarn.table.write;

import static java.util.stream.Collectors.joining;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.SqlType;
import dev.tarn.common.TarnException;
import dev.tarn.duck.DuckErrors;
import dev.tarn.duck.DuckTypes;
import dev.tarn.table.schema.Fields;
import dev.tarn.table.schema.IcebergTypes;
import dev.tarn.table.schema.IcebergValues;
import dev.tarn.table.schema.TableOptions;
import dev.tarn.table.schema.Term;
import dev.tarn.table.tail.TailValues;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortField;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;

/** The SQL that checks a query's rows for a table, and then writes them or gives them as text. */
final class WriteSql {
  private final TableMetadata metadata;
  private final String tableName;
  private final DataWriter.Shape shape;
  private final Schema schema;

  WriteSql(TableMetadata metadata, String tableName, DataWriter.Shape shape) {
    this.metadata = metadata;
    this.tableName = tableName;
    this.shape = shape;
    this.schema = shape.lineage().addTo(metadata.schema());
  }

  /** The columns of a finished file. */
  Schema schema() {
    return schema;
  }

  /**
   * With {@code inOrder}, the rows go into one file as they come, and {@code staging} is that file.
   */
  String copy(String selectSql, Path staging, long handle, boolean inOrder) {
    List<NestedField> columns = new ArrayList<>(schema.columns());
    if (shape.moved()) {
      columns.add(Origins.COLUMN);
    }
    List<String> options =
        new ArrayList<>(
            List.of(
                "FORMAT parquet",
                "RETURN_STATS",
                "FIELD_IDS " + fieldIds(columns, ""),
                "COMPRESSION " + TableOptions.compression(metadata),
                inOrder
                    ? "PRESERVE_ORDER true"
                    : "FILE_SIZE_BYTES " + TableOptions.targetFileBytes(metadata)));
    if (!keys().isEmpty()) {
      options.add("PARTITION_BY (" + String.join(", ", keys()) + ")");
    }
    if (shape.order().isSorted()) {
      options.add(
          shape.order().fields().stream()
              .map(this::sortKey)
              .collect(joining(", ", "ORDER_BY (", ")")));
    }
    return "COPY (%s) TO %s (%s)"
        .formatted(
            checkedRows(selectSql, columns, handle),
            Quoting.literal(staging.toString()),
            String.join(", ", options));
  }

  /** A text for each column. The partition's keys follow, so that their checks are made. */
  String texts(String selectSql, long handle) {
    return Stream.concat(
            schema.columns().stream()
                .map(field -> TailValues.encodeSql("r." + Quoting.identifier(field.name()), field)),
            keys().stream())
        .collect(
            joining(
                ", ",
                "SELECT ",
                " FROM (" + checkedRows(selectSql, schema.columns(), handle) + ") r"));
  }

  private List<String> keys() {
    return IntStream.range(0, shape.spec().fields().size()).mapToObj(WriteSql::keyName).toList();
  }

  private String checkedRows(String selectSql, List<NestedField> columns, long handle) {
    List<String> outputs = new ArrayList<>();
    columns.forEach(
        field -> outputs.add(checked(field) + " AS " + Quoting.identifier(field.name())));
    List<PartitionField> partitioning = shape.spec().fields();
    for (int i = 0; i < partitioning.size(); i++) {
      outputs.add(partitionKey(partitioning.get(i), handle) + " AS " + keyName(i));
    }
    return "SELECT %s FROM (%s) __tarn_input(%s)"
        .formatted(
            String.join(", ", outputs),
            selectSql,
            columns.stream().map(field -> input(field.fieldId())).collect(joining(", ")));
  }

  private static String input(int fieldId) {
    return "__tarn_c" + fieldId;
  }

  static String keyName(int index) {
    return "__tarn_p" + index;
  }

  /** A column as it is stored. Iceberg's readers do not check NOT NULL, so its writers must. */
  private String checked(NestedField field) {
    SqlType stored = IcebergTypes.toSql(field, Map.of());
    if (stored instanceof SqlType.Other) {
      throw new TarnException(
          ErrorCode.NOT_SUPPORTED,
          "cannot write rows to table \"%s\", whose column \"%s\" is of type %s",
          tableName,
          field.name(),
          stored.sqlName());
    }
    String value = "CAST(" + input(field.fieldId()) + " AS " + DuckTypes.sql(stored) + ")";
    String message =
        "null value in column \""
            + field.name()
            + "\" of relation \""
            + tableName
            + "\" violates not-null constraint";
    // A file may still hold a NULL that only the tail has removed since the constraint came.
    return missesValue(field, input(field.fieldId()))
        .filter(unused -> !shape.moved())
        .map(
            condition ->
                "CASE WHEN "
                    + condition
                    + " THEN "
                    + DuckErrors.raise(ErrorCode.NOT_NULL_VIOLATION, Quoting.literal(message))
                    + " ELSE "
                    + value
                    + " END")
        .orElse(value);
  }

  private static Optional<String> missesValue(NestedField field, String value) {
    List<String> conditions =
        new ArrayList<>(field.isRequired() ? List.of(value + " IS NULL") : List.of());
    for (NestedField child : Fields.children(field.type())) {
      if (field.type().isStructType()) {
        missesValue(child, "struct_extract(" + value + ", " + Quoting.literal(child.name()) + ")")
            .ifPresent(inner -> conditions.add("(" + value + " IS NOT NULL AND " + inner + ")"));
      } else if (!child.name().equals("key")) {
        String items = field.type().isListType() ? value : "map_values(" + value + ")";
        String item = input(child.fieldId());
        missesValue(child, item)
            .ifPresent(
                inner ->
                    conditions.add(
                        "len(list_filter(" + items + ", lambda " + item + ": " + inner + ")) > 0"));
      }
    }
    return conditions.isEmpty()
        ? Optional.empty()
        : Optional.of("(" + String.join(" OR ", conditions) + ")");
  }

  private static String fieldIds(List<NestedField> fields, String own) {
    return fields.stream()
        .map(
            field ->
                Quoting.literal(field.name())
                    + ": "
                    + (field.type().isNestedType()
                        ? fieldIds(
                            Fields.children(field.type()),
                            "__duckdb_field_id: " + field.fieldId() + ", ")
                        : field.fieldId()))
        .collect(joining(", ", "{" + own, "}"));
  }

  private String partitionKey(PartitionField field, long handle) {
    Term term = Term.of(field.transform(), schema, field.sourceId());
    Type source = schema.findType(field.sourceId());
    String input = Fields.sql(schema, field.sourceId(), WriteSql::input);
    String transformed = TransformSql.of(term, input, source);
    String refusal =
        DuckErrors.raise(
            ErrorCode.NUMERIC_OUT_OF_RANGE,
            "concat("
                + Quoting.literal("the partition " + term.sql() + " is out of range for the value ")
                + ", "
                + input
                + ")");
    String value =
        TransformSql.overflows(term, input, source)
            .map(
                condition ->
                    "CASE WHEN " + condition + " THEN " + refusal + " ELSE " + transformed + " END")
            .orElse(transformed);
    Type result = field.transform().getResultType(source);
    String encoded =
        term.transform() == Term.Transform.DAY ? value : IcebergValues.encodeSql(value, result);
    return IcebergValues.isWhole(result)
        ? encoded
        : "__tarn_number_of(" + handle + ", " + encoded + ")";
  }

  private String sortKey(SortField field) {
    String source =
        Fields.sql(schema, field.sourceId(), id -> Quoting.identifier(schema.findField(id).name()));
    return TransformSql.of(
            Term.of(field.transform(), schema, field.sourceId()),
            source,
            schema.findType(field.sourceId()))
        + " "
        + field.direction()
        + " "
        + field.nullOrder();
  }
}
