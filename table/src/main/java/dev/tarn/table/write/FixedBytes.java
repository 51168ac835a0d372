package dev.tarn.table.write;

import dev.tarn.common.TarnException;
import dev.tarn.table.schema.Fields;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetReaders;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.ByteBuffers;
import org.jspecify.annotations.Nullable;

/**
 * DuckDB cannot write Parquet's fixed-length bytes, so Iceberg's writer redoes files that need
 * them.
 */
final class FixedBytes {
  private FixedBytes() {}

  /**
   * The file itself, or else a copy beside it in which each {@code fixed} field is stored as one.
   */
  static Path conform(Path file, Schema schema, String compression) {
    boolean needed =
        TypeUtil.indexById(schema.asStruct()).values().stream()
            .anyMatch(field -> field.type() instanceof Types.FixedType);
    return needed ? rewrite(file, schema, compression) : file;
  }

  private static Path rewrite(Path file, Schema schema, String compression) {
    Schema written = new Schema(asBinary(schema.asStruct()).asStructType().fields());
    Path copy = file.resolveSibling("fixed-" + file.getFileName());
    try (CloseableIterable<Record> rows =
            Parquet.read(org.apache.iceberg.Files.localInput(file.toFile()))
                .project(written)
                .createReaderFunc(stored -> GenericParquetReaders.buildReader(written, stored))
                .build();
        FileAppender<Record> out =
            Parquet.write(org.apache.iceberg.Files.localOutput(copy.toFile()))
                .schema(schema)
                .set(TableProperties.PARQUET_COMPRESSION, compression)
                .createWriterFunc(GenericParquetWriter::create)
                .build()) {
      rows.forEach(row -> out.add((Record) convert(row, schema.asStruct())));
    } catch (IOException failure) {
      throw TarnException.ofIo(failure, "could not write " + copy);
    }
    return copy;
  }

  private static Type asBinary(Type type) {
    List<NestedField> fields =
        Fields.children(type).stream()
            .map(
                field ->
                    NestedField.optional(field.fieldId(), field.name(), asBinary(field.type())))
            .toList();
    return switch (type.typeId()) {
      case FIXED -> Types.BinaryType.get();
      case STRUCT -> Types.StructType.of(fields);
      case LIST -> Types.ListType.ofOptional(fields.get(0).fieldId(), fields.get(0).type());
      case MAP ->
          Types.MapType.ofOptional(
              fields.get(0).fieldId(),
              fields.get(1).fieldId(),
              fields.get(0).type(),
              fields.get(1).type());
      default -> type;
    };
  }

  private static @Nullable Object convert(@Nullable Object value, Type type) {
    List<NestedField> fields = Fields.children(type);
    if (value instanceof Record row) {
      Record converted = GenericRecord.create(type.asStructType());
      for (int i = 0; i < fields.size(); i++) {
        converted.set(i, convert(row.get(i), fields.get(i).type()));
      }
      return converted;
    } else if (value instanceof List<?> items) {
      return items.stream().map(item -> convert(item, fields.get(0).type())).toList();
    } else if (value instanceof Map<?, ?> entries) {
      Map<@Nullable Object, @Nullable Object> converted = new LinkedHashMap<>();
      entries.forEach(
          (key, item) ->
              converted.put(
                  convert(key, fields.get(0).type()), convert(item, fields.get(1).type())));
      return converted;
    }
    return value instanceof ByteBuffer bytes && type instanceof Types.FixedType
        ? ByteBuffers.toByteArray(bytes)
        : value;
  }
}
