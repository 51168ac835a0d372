package dev.tarn.engine.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.catalog.CommitOutcome;
import dev.tarn.catalog.Entry;
import dev.tarn.engine.Lake;
import dev.tarn.table.Warehouse;
import dev.tarn.table.external.OpenTables;
import dev.tarn.table.external.RowChanges;
import dev.tarn.table.external.Submission;
import dev.tarn.table.external.Writer;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.DVFileWriter;
import org.apache.iceberg.deletes.EqualityDeleteWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Another engine: it commits to a table with Iceberg's writers alone, and then hands it to Tarn.
 */
final class ForeignWriter implements TableOperations {
  private final IcebergFixture fixture;
  private final String name;
  private final FileIO io;
  private final Table table;
  private TableMetadata current;

  ForeignWriter(IcebergFixture fixture, String name) {
    this.fixture = fixture;
    this.name = name;
    io = fixture.io();
    current = TableMetadataParser.read(io, fixture.entry(name).version());
    table = new BaseTable(this, name, report -> {});
  }

  Table table() {
    return table;
  }

  static Record record(Types.StructType type, @Nullable Object... values) {
    Record row = GenericRecord.create(type);
    for (int i = 0; i < values.length; i++) {
      row.set(i, values[i]);
    }
    return row;
  }

  Record row(@Nullable Object... values) {
    return record(table.schema().asStruct(), values);
  }

  /** Commits one file of rows, which share a partition. */
  DataFile append(List<Record> rows) throws IOException {
    DataFile file = data(rows);
    table.newAppend().appendFile(file).commit();
    return file;
  }

  DataFile data(List<Record> rows) throws IOException {
    PartitionKey partition = new PartitionKey(table.spec(), table.schema());
    partition.partition(new InternalRecordWrapper(table.schema().asStruct()).wrap(rows.get(0)));
    DataWriter<Record> writer =
        Parquet.writeData(newFile(".parquet"))
            .forTable(table)
            .withPartition(partition)
            .createWriterFunc(GenericParquetWriter::create)
            .build();
    try (writer) {
      rows.forEach(writer::write);
    }
    return writer.toDataFile();
  }

  /** One position delete file, for the same positions of all these files of a partition. */
  DeleteFile positionDeletes(List<DataFile> files, long... positions) throws IOException {
    PositionDeleteWriter<Record> writer =
        Parquet.writeDeletes(newFile(".parquet"))
            .withSpec(table.specs().get(files.get(0).specId()))
            .withPartition(files.get(0).partition())
            .buildPositionWriter();
    try (writer) {
      for (String location : files.stream().map(DataFile::location).sorted().toList()) {
        for (long position : positions) {
          writer.write(PositionDelete.<Record>create().set(location, position));
        }
      }
    }
    return writer.toDeleteFile();
  }

  List<DeleteFile> vectors(List<DataFile> files, long... positions) throws IOException {
    DVFileWriter writer = new BaseDVFileWriter(() -> newFile(".puffin"), earlier -> null);
    try (writer) {
      for (DataFile file : files) {
        for (long position : positions) {
          writer.delete(
              file.location(), position, table.specs().get(file.specId()), file.partition());
        }
      }
    }
    return writer.result().deleteFiles();
  }

  /** Deletes by these fields: in the partition of a file, or without one everywhere. */
  DeleteFile equalityDeletes(
      Optional<DataFile> beside, List<String> fields, @Nullable Object[]... rows)
      throws IOException {
    Schema schema = table.schema().select(fields);
    PartitionSpec spec =
        beside
            .map(file -> table.specs().get(file.specId()))
            .orElseGet(
                () ->
                    table.specs().values().stream()
                        .filter(PartitionSpec::isUnpartitioned)
                        .findAny()
                        .orElseThrow());
    EqualityDeleteWriter<Record> writer =
        Parquet.writeDeletes(newFile(".parquet"))
            .rowSchema(schema)
            .withSpec(spec)
            .withPartition(beside.map(DataFile::partition).orElse(null))
            .equalityFieldIds(
                fields.stream().map(field -> schema.findField(field).fieldId()).toList())
            .createWriterFunc(GenericParquetWriter::create)
            .buildEqualityWriter();
    try (writer) {
      for (Object[] values : rows) {
        writer.write(record(schema.asStruct(), values));
      }
    }
    return writer.toDeleteFile();
  }

  void delete(DeleteFile... files) {
    RowDelta delta = table.newRowDelta();
    if (table.currentSnapshot() != null) {
      delta.validateFromSnapshot(table.currentSnapshot().snapshotId());
    }
    Stream.of(files).forEach(delta::addDeletes);
    delta.commit();
  }

  void handOver() {
    String location = metadataFileLocation(UUID.randomUUID() + ".metadata.json");
    TableMetadataParser.write(current, io.newOutputFile(location));
    Warehouse warehouse = fixture.lake.resources().warehouse();
    Submission submission = new Submission(warehouse);
    Entry entry = fixture.entry(name);
    new OpenTables(warehouse, true).register(submission, entry, Optional.of(entry), location);
    publish(submission);
  }

  /** As {@link #handOver}, but as updates of the table and not in its place. */
  void submit() {
    Warehouse warehouse = fixture.lake.resources().warehouse();
    Submission submission = new Submission(warehouse);
    new OpenTables(warehouse, true)
        .update(
            submission,
            warehouse.catalog().at(fixture.head().commit()),
            fixture.entry(name),
            new UpdateTableRequest(List.of(), current.changes()),
            new Superuser());
    publish(submission);
  }

  private void publish(Submission submission) {
    assertThat(
            submission.publish(
                fixture.head().branch().orElseThrow(), Lake.SUPERUSER, "another engine"))
        .isInstanceOf(CommitOutcome.Applied.class);
  }

  private record Superuser() implements Writer {
    @Override
    public boolean isSuperuser() {
      return true;
    }

    @Override
    public void requireOwner(Entry table) {}

    @Override
    public void requireRightsFor(Entry table, RowChanges changes) {}

    @Override
    public void requireAnyWrite(Entry table) {}
  }

  OutputFile newFile(String suffix) {
    return io.newOutputFile(current.location() + "/data/" + UUID.randomUUID() + suffix);
  }

  @Override
  public TableMetadata current() {
    return current;
  }

  @Override
  public TableMetadata refresh() {
    return current;
  }

  @Override
  public void commit(TableMetadata base, TableMetadata metadata) {
    current = metadata;
  }

  @Override
  public FileIO io() {
    return io;
  }

  @Override
  public String metadataFileLocation(String fileName) {
    return current.location() + "/metadata/" + fileName;
  }

  @Override
  public LocationProvider locationProvider() {
    return LocationProviders.locationsFor(current.location(), current.properties());
  }
}
