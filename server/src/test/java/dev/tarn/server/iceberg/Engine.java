package dev.tarn.server.iceberg;

import dev.tarn.table.storage.DraftOperations;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.StreamSupport;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.UpdateRequirements;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.deletes.EqualityDeleteWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequestParser;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.JsonUtil;

/**
 * Another engine, made of Iceberg's own reader and writer, for tables whose first column is a
 * bigint.
 */
final class Engine {
  static final Schema SCHEMA =
      new Schema(Types.NestedField.optional(1, "id", Types.LongType.get()));

  private Engine() {}

  static DataFile write(Table table, long... ids) {
    return writeAt(
        table, table.locationProvider().newDataLocation(UUID.randomUUID() + ".parquet"), ids);
  }

  static DataFile writeAt(Table table, String location, long... ids) {
    try {
      DataWriter<Record> writer =
          Parquet.writeData(table.io().newOutputFile(location))
              .forTable(table)
              .createWriterFunc(GenericParquetWriter::create)
              .build();
      try (writer) {
        for (long id : ids) {
          Record row = GenericRecord.create(table.schema());
          row.set(0, id);
          writer.write(row);
        }
      }
      return writer.toDataFile();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  static DataFile append(Table table, long... ids) {
    DataFile file = write(table, ids);
    table.newFastAppend().appendFile(file).commit();
    return file;
  }

  static DeleteFile positionDeletes(Table table, DataFile file, long position) {
    return positionDeletes(table, Map.of(file, position));
  }

  static DeleteFile positionDeletes(Table table, Map<DataFile, Long> positions) {
    try {
      PositionDeleteWriter<Record> writer =
          Parquet.writeDeletes(
                  table
                      .io()
                      .newOutputFile(
                          table.locationProvider().newDataLocation(UUID.randomUUID() + ".parquet")))
              .withSpec(table.spec())
              .metricsConfig(MetricsConfig.forPositionDelete())
              .buildPositionWriter();
      try (writer) {
        positions.keySet().stream()
            .sorted(Comparator.comparing(DataFile::location))
            .forEach(
                file ->
                    writer.write(
                        PositionDelete.<Record>create().set(file.location(), positions.get(file))));
      }
      return writer.toDeleteFile();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  static DeleteFile equalityDeletes(Table table, long id) {
    try {
      Schema key = new Schema(table.schema().columns().get(0));
      EqualityDeleteWriter<Record> writer =
          Parquet.writeDeletes(
                  table
                      .io()
                      .newOutputFile(
                          table.locationProvider().newDataLocation(UUID.randomUUID() + ".parquet")))
              .withSpec(table.spec())
              .rowSchema(key)
              .equalityFieldIds(key.columns().get(0).fieldId())
              .createWriterFunc(GenericParquetWriter::create)
              .buildEqualityWriter();
      try (writer) {
        writer.write(GenericRecord.create(key).copy(key.columns().get(0).name(), id));
      }
      return writer.toDeleteFile();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  static List<Long> ids(Table table) {
    return ids(IcebergGenerics.read(table));
  }

  static List<Long> ids(IcebergGenerics.ScanBuilder scan) {
    try (CloseableIterable<Record> rows = scan.build()) {
      return StreamSupport.stream(rows.spliterator(), false)
          .map(row -> row.get(0, Long.class))
          .sorted()
          .toList();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /** The body that Iceberg's client would send for a change. Its files are written. */
  static String request(Table table, Consumer<Table> change) {
    TableMetadata base = ((HasTableOperations) table).operations().current();
    DraftOperations draft = new DraftOperations(base, table.io());
    change.accept(draft.table());
    List<MetadataUpdate> updates = draft.current().changes();
    return UpdateTableRequestParser.toJson(
        new UpdateTableRequest(UpdateRequirements.forUpdateTable(base, updates), updates));
  }

  /** The body of a commit that appends a file, whose manifests are written. */
  static String appendRequest(Table table, DataFile file) {
    Snapshot snapshot = table.newFastAppend().appendFile(file).apply();
    return """
        {"identifier": {"namespace": ["public"], "name": "%s"},
         "requirements": [{"type": "assert-ref-snapshot-id", "ref": "main", "snapshot-id": %s}],
         "updates": [{"action": "add-snapshot", "snapshot": %s},
           {"action": "set-snapshot-ref", "ref-name": "main", "type": "branch", "snapshot-id": %d}]}
        """
        .formatted(
            table.name().substring(table.name().lastIndexOf('.') + 1),
            snapshot.parentId(),
            JsonUtil.parse(SnapshotParser.toJson(snapshot), json -> json),
            snapshot.snapshotId());
  }
}
