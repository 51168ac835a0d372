package dev.tarn.files.read;

import dev.tarn.common.TarnException;
import java.io.EOFException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.jspecify.annotations.Nullable;

/** Opens an Avro container file, whose schema gives the types. */
final class AvroReader {
  private AvroReader() {}

  static Part read(InputFile file, ReadContext context) {
    try (DataFileReader<Object> in =
            new DataFileReader<>(file.data().toFile(), new GenericDatumReader<>());
        StagedRows staged = new StagedRows(context.scratch())) {
      Schema schema = in.getSchema();
      if (schema.getType() != Schema.Type.RECORD) {
        throw file.refused("holds Avro values that are not records");
      }
      List<Field> fields =
          schema.getFields().stream()
              .map(
                  field ->
                      new Field(
                          field.name(), Field.Kind.JSON_VALUE, AvroValues.typeOf(field.schema())))
              .toList();
      for (long row = 1; in.hasNext(); row++) {
        context.session().cancellation().check();
        staged.add(row, cells((GenericRecord) in.next()));
        context.observer().progress("Reading", (double) in.previousSync() / file.size());
      }
      // Avro's reader takes a file that stops within a block for one that has ended.
      if (in.previousSync() != file.size()) {
        throw new EOFException("The last block is incomplete.");
      }
      Part.Scan scan = StagedRows.scanJson(Math.max(fields.size(), 1), staged.hasLongRow());
      return Part.of(
          file, staged.path(), new Part.Layout(fields, scan, false, Part.Point.DECIMAL, "row"));
    } catch (TarnException known) {
      throw known;
    } catch (IOException | RuntimeException failure) {
      throw file.damaged("Avro", failure);
    } catch (NoClassDefFoundError missingCodec) {
      throw file.refused("is compressed in a way that Tarn does not read")
          .withHint("Avro's deflate, snappy, zstandard and bzip2 codecs are read.")
          .causedBy(missingCodec);
    }
  }

  private static List<@Nullable String> cells(GenericRecord record) {
    List<@Nullable String> cells = new ArrayList<>();
    for (Schema.Field field : record.getSchema().getFields()) {
      Object value = record.get(field.pos());
      cells.add(value == null ? null : AvroValues.json(value, field.schema()).toString());
    }
    return cells;
  }
}
