package dev.tarn.table.purge;

import static java.util.stream.Collectors.toMap;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * A manifest or a manifest list as its writer left it. Iceberg's reader hides the entries' statuses
 * and fills in what they inherit, so a copy made through it would say something else.
 */
record AvroRows(Schema schema, Map<String, String> header, List<GenericRecord> rows) {
  private static final String ID = "field-id";

  /** {@code widening} may add fields that have defaults. */
  static AvroRows read(byte[] content, UnaryOperator<Schema> widening) {
    GenericDatumReader<GenericRecord> decoder = new GenericDatumReader<>();
    try (DataFileStream<GenericRecord> file =
        new DataFileStream<>(new ByteArrayInputStream(content), decoder)) {
      Schema schema = widening.apply(file.getSchema());
      decoder.setExpected(schema);
      Map<String, String> header =
          file.getMetaKeys().stream()
              .filter(key -> !key.startsWith("avro."))
              .collect(toMap(key -> key, file::getMetaString));
      List<GenericRecord> rows = new ArrayList<>();
      file.forEach(rows::add);
      return new AvroRows(schema, header, rows);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  byte[] bytes() {
    ByteArrayOutputStream content = new ByteArrayOutputStream();
    try (DataFileWriter<GenericRecord> file =
        new DataFileWriter<>(new GenericDatumWriter<>(schema))) {
      file.setCodec(CodecFactory.deflateCodec(CodecFactory.DEFAULT_DEFLATE_LEVEL));
      header.forEach(file::setMeta);
      file.create(schema, content);
      for (GenericRecord row : rows) {
        file.append(row);
      }
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
    return content.toByteArray();
  }

  static Optional<Schema.Field> field(Schema record, int id) {
    return record.getFields().stream()
        .filter(field -> field.getObjectProp(ID) instanceof Integer own && own == id)
        .findAny();
  }

  /** A record's schema with an optional field of whole numbers or text, unless it has that. */
  static Schema with(Schema record, NestedField wanted) {
    if (field(record, wanted.fieldId()).isPresent()) {
      return record;
    }
    Schema type =
        Schema.create(
            wanted.type().equals(Types.LongType.get()) ? Schema.Type.LONG : Schema.Type.STRING);
    Schema.Field added =
        new Schema.Field(
            wanted.name(),
            Schema.createUnion(Schema.create(Schema.Type.NULL), type),
            null,
            Schema.Field.NULL_DEFAULT_VALUE);
    added.addProp(ID, wanted.fieldId());
    return like(
        record,
        Stream.concat(
            record.getFields().stream().map(field -> new Schema.Field(field, field.schema())),
            Stream.of(added)));
  }

  /** A record's schema in which one field has another. */
  static Schema changing(Schema record, int id, UnaryOperator<Schema> change) {
    Schema.Field changed = field(record, id).orElseThrow();
    return like(
        record,
        record.getFields().stream()
            .map(
                field ->
                    new Schema.Field(
                        field,
                        field.equals(changed) ? change.apply(field.schema()) : field.schema())));
  }

  private static Schema like(Schema record, Stream<Schema.Field> fields) {
    Schema copy =
        Schema.createRecord(
            record.getName(), record.getDoc(), record.getNamespace(), false, fields.toList());
    copy.addAllProps(record);
    return copy;
  }

  static Optional<Object> get(GenericRecord row, int id) {
    return field(row.getSchema(), id).map(field -> row.get(field.pos()));
  }

  static Optional<Long> number(GenericRecord row, int id) {
    return get(row, id).map(value -> ((Number) value).longValue());
  }

  /** It does nothing if the writer left the field out. */
  static void set(GenericRecord row, int id, @Nullable Object value) {
    field(row.getSchema(), id).ifPresent(field -> row.put(field.pos(), value));
  }

  /** For a map by field id, which Avro holds as a list of pairs. */
  static void setMap(GenericRecord row, int id, @Nullable Map<Integer, ?> map) {
    field(row.getSchema(), id)
        .ifPresent(
            field -> {
              Schema list =
                  field.schema().isUnion()
                      ? field.schema().getTypes().stream()
                          .filter(type -> type.getType() == Schema.Type.ARRAY)
                          .findAny()
                          .orElseThrow()
                      : field.schema();
              row.put(
                  field.pos(),
                  map == null
                      ? null
                      : map.entrySet().stream()
                          .map(
                              entry -> {
                                GenericRecord pair = new GenericData.Record(list.getElementType());
                                pair.put(0, entry.getKey());
                                pair.put(1, entry.getValue());
                                return pair;
                              })
                          .toList());
            });
  }

  static GenericRecord copy(GenericRecord row) {
    return new GenericData.Record((GenericData.Record) row, true);
  }
}
