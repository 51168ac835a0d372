package dev.tarn.table.write;

import static java.util.stream.Collectors.joining;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.SqlType;
import dev.tarn.common.TarnException;
import dev.tarn.duck.DuckErrors;
import dev.tarn.duck.DuckSession;
import dev.tarn.duck.DuckTypes;
import dev.tarn.table.scan.FileName;
import dev.tarn.table.schema.Fields;
import dev.tarn.table.schema.IcebergTypes;
import dev.tarn.table.schema.IcebergValues;
import dev.tarn.table.schema.TableOptions;
import dev.tarn.table.schema.Term;
import dev.tarn.table.storage.Storage;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortField;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Writes a query's rows as data files of a table: checked, partitioned, sorted and synced. */
public final class DataWriter {
  private final Storage storage;
  private final Path scratch;
  private final WriteFunctions functions;
  private final TableMetadata metadata;
  private final String tableName;
  private final boolean withRowIds;
  private final Schema schema;
  private final WriteFunctions.Dictionary dictionary = new WriteFunctions.Dictionary();

  private record Staged(Path file, PartitionData partition, Map<Integer, Long> nanCounts) {}

  /** {@code withRowIds} tells that the query's last column holds the ids that the rows keep. */
  public DataWriter(
      Storage storage,
      Path scratch,
      WriteFunctions functions,
      TableMetadata metadata,
      String tableName,
      boolean withRowIds) {
    this.storage = storage;
    this.scratch = scratch;
    this.functions = functions;
    this.metadata = metadata;
    this.tableName = tableName;
    this.withRowIds = withRowIds;
    this.schema =
        withRowIds
            ? TypeUtil.join(metadata.schema(), new Schema(MetadataColumns.ROW_ID))
            : metadata.schema();
  }

  /**
   * Writes the rows of {@code selectSql}, whose columns are the table's, in order and of its types.
   *
   * @param created learns of each file before it exists, so that a failure leaves none behind
   */
  public List<DataFile> write(DuckSession session, String selectSql, Consumer<String> created) {
    Path staging = scratch.resolve("write-" + UUID.randomUUID());
    try {
      List<Staged> staged =
          functions.lend(
              dictionary,
              handle -> session.list(copySql(selectSql, staging, handle), this::readStaged));
      List<DataFile> files = new ArrayList<>();
      Map<Path, String> locations = new LinkedHashMap<>();
      for (Staged file : staged) {
        session.cancellation().check();
        Path finished = FixedBytes.conform(file.file(), schema, TableOptions.compression(metadata));
        ParquetFooter footer = ParquetFooter.read(finished);
        if (footer.rows() > 0) {
          DataFile described = describe(file, finished, footer);
          files.add(described);
          locations.put(finished, described.location());
        }
      }
      files.forEach(file -> created.accept(file.location()));
      storage.place(locations, session.cancellation());
      return files;
    } finally {
      Storage.discardFolder(staging);
    }
  }

  private DataFile describe(Staged file, Path finished, ParquetFooter footer) {
    String name =
        new FileName(FileName.fingerprintOf(metadata.schema()), withRowIds).fresh(finished);
    return DataFiles.builder(metadata.spec())
        .withPath(storage.resolve(metadata.location()) + "/data/" + name)
        .withFormat(FileFormat.PARQUET)
        .withPartition(file.partition())
        .withFileSizeInBytes(footer.fileBytes())
        .withMetrics(footer.metrics(metadata.schema(), file.nanCounts()))
        .withSplitOffsets(footer.splitOffsets())
        .withSortOrder(metadata.sortOrder())
        .build();
  }

  private String copySql(String selectSql, Path staging, long handle) {
    List<String> outputs = new ArrayList<>();
    schema
        .columns()
        .forEach(field -> outputs.add(checked(field) + " AS " + Quoting.identifier(field.name())));
    List<String> options =
        new ArrayList<>(
            List.of(
                "FORMAT parquet",
                "RETURN_STATS",
                "FIELD_IDS " + fieldIds(schema.columns(), ""),
                "COMPRESSION " + TableOptions.compression(metadata),
                "FILE_SIZE_BYTES " + TableOptions.targetFileBytes(metadata)));
    List<String> keys = new ArrayList<>();
    for (PartitionField field : metadata.spec().fields()) {
      keys.add(keyName(keys.size()));
      outputs.add(partitionKey(field, handle) + " AS " + keys.get(keys.size() - 1));
    }
    if (!keys.isEmpty()) {
      options.add("PARTITION_BY (" + String.join(", ", keys) + ")");
    }
    if (metadata.sortOrder().isSorted()) {
      options.add(
          metadata.sortOrder().fields().stream()
              .map(this::sortKey)
              .collect(joining(", ", "ORDER_BY (", ")")));
    }
    String inputs =
        schema.columns().stream().map(field -> input(field.fieldId())).collect(joining(", "));
    return "COPY (SELECT %s FROM (%s) __tarn_input(%s)) TO %s (%s)"
        .formatted(
            String.join(", ", outputs),
            selectSql,
            inputs,
            Quoting.literal(staging.toString()),
            String.join(", ", options));
  }

  private static String input(int fieldId) {
    return "__tarn_c" + fieldId;
  }

  private static String keyName(int index) {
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
    return missesValue(field, input(field.fieldId()))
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
    String input = Fields.sql(schema, field.sourceId(), DataWriter::input);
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

  private Staged readStaged(ResultSet row) throws SQLException {
    Types.StructType type = metadata.spec().partitionType();
    PartitionData partition = new PartitionData(type);
    for (int i = 0; i < type.fields().size(); i++) {
      String key = (String) ((Map<?, ?>) row.getObject("partition_keys")).get(keyName(i));
      Type result = type.fields().get(i).type();
      partition.set(
          i,
          key == null
              ? null
              : IcebergValues.parse(
                  IcebergValues.isWhole(result) ? key : dictionary.text(key), result));
    }
    return new Staged(
        Path.of(row.getString("filename")),
        partition,
        nanCounts((Map<?, ?>) row.getObject("column_statistics")));
  }

  private Map<Integer, Long> nanCounts(@Nullable Map<?, ?> statistics) {
    Map<Integer, Long> counts = new HashMap<>();
    for (NestedField field : TypeUtil.indexById(schema.asStruct()).values()) {
      if (statistics != null
          && (field.type() instanceof Types.FloatType || field.type() instanceof Types.DoubleType)
          && !Fields.isRepeated(schema, field.fieldId())
          && statistics.get(
                  Fields.pathOf(schema, field.fieldId()).stream()
                      .map(Quoting::identifier)
                      .collect(joining(".")))
              instanceof Map<?, ?> column
          && column.get("nan_count") instanceof String count) {
        counts.put(field.fieldId(), Long.valueOf(count));
      }
    }
    return counts;
  }
}
