package dev.tarn.rest.simulation;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.tarn.testing.LocalFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.stream.LongStream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.UpdateRequirements;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.DVFileWriter;
import org.apache.iceberg.deletes.EqualityDeleteWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequestParser;
import org.apache.iceberg.rest.responses.LoadTableResponseParser;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ContentFileUtil;

/**
 * A table as another engine has loaded it, with Iceberg's own reader and writers. A change writes
 * its files and returns the body of its commit, which can be sent at any later time.
 */
final class OtherEngine implements TableOperations {
  private final TableMetadata loaded;
  private final SimulatedClock clock;
  private final Table table;
  private final List<String> written = new ArrayList<>();
  private final FileIO disk = new LocalFiles();
  private TableMetadata current;
  private String request = "";

  OtherEngine(Reply load, SimulatedClock clock) {
    this.loaded = LoadTableResponseParser.fromJson(load.succeeded().text()).tableMetadata();
    this.current = loaded;
    this.clock = clock;
    this.table = new BaseTable(this, "table", report -> {});
  }

  static String path(String ref, String table) {
    return "v1/" + ref + "/namespaces/public/tables/" + table;
  }

  List<String> columns() {
    return table.schema().columns().stream().map(Types.NestedField::name).toList();
  }

  /** The rows as {@link SqlClient} gives them. */
  List<String> rows() {
    return located().stream()
        .map(
            row ->
                columns().stream()
                    .map(name -> Objects.toString(row.getField(name), "NULL"))
                    .collect(joining("|")))
        .sorted()
        .toList();
  }

  /** The files that any served snapshot names and that are not there. */
  List<String> missingFiles() {
    Set<String> named = new TreeSet<>(Set.of(loaded.metadataFileLocation()));
    for (Snapshot snapshot : table.snapshots()) {
      for (FileScanTask task :
          all(table.newScan().useSnapshot(snapshot.snapshotId()).planFiles())) {
        named.add(task.file().location());
        task.deletes().forEach(file -> named.add(file.location()));
      }
    }
    return named.stream().filter(location -> !disk.newInputFile(location).exists()).toList();
  }

  /** Each row is its values as text, in the order of the columns. */
  String append(List<List<String>> rows) {
    AppendFiles append = table.newFastAppend();
    write(rows.stream().map(this::parse).toList()).forEach(append::appendFile);
    append.commit();
    return request;
  }

  /** Deletes the rows whose first column has one of these values, by position. */
  String deletePositions(Set<Integer> ids) {
    RowDelta delta =
        table.newRowDelta().validateFromSnapshot(loaded.currentSnapshot().snapshotId());
    forEachFileWith(
        ids,
        (task, rows) -> {
          if (loaded.formatVersion() == 2) {
            delta.addDeletes(
                positionFile(
                    task,
                    rows.stream()
                        .filter(row -> has(row, ids))
                        .map(OtherEngine::position)
                        .sorted()
                        .toList()));
          } else {
            task.deletes().stream()
                .filter(ContentFileUtil::isFileScoped)
                .forEach(delta::removeDeletes);
            delta.addDeletes(
                vector(
                    task,
                    rows.stream()
                        .filter(row -> !has(row, ids))
                        .map(OtherEngine::position)
                        .collect(toSet())));
          }
        });
    delta.commit();
    return request;
  }

  /** Deletes them by writing their files anew. */
  String copyOnWrite(Set<Integer> ids) {
    OverwriteFiles overwrite = table.newOverwrite();
    forEachFileWith(
        ids,
        (task, rows) -> {
          overwrite.deleteFile(task.file());
          write(rows.stream().filter(row -> !has(row, ids)).toList()).forEach(overwrite::addFile);
        });
    overwrite.commit();
    return request;
  }

  /** An equality delete reaches all partitions only under a spec that has none. */
  Optional<PartitionSpec> unpartitioned() {
    return table.specs().values().stream().filter(spec -> spec.fields().isEmpty()).findAny();
  }

  /** Deletes them by value. */
  String deleteEqual(Set<Integer> ids) {
    Types.NestedField id = table.schema().columns().get(0);
    Schema key = new Schema(id);
    try {
      EqualityDeleteWriter<Record> writer =
          Parquet.writeDeletes(newFile(".parquet"))
              .rowSchema(key)
              .withSpec(unpartitioned().orElseThrow())
              .equalityFieldIds(id.fieldId())
              .createWriterFunc(GenericParquetWriter::create)
              .buildEqualityWriter();
      try (writer) {
        ids.forEach(value -> writer.write(GenericRecord.create(key).copy(id.name(), value)));
      }
      table.newRowDelta().addDeletes(writer.toDeleteFile()).commit();
      return request;
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private List<Record> located() {
    Schema schema =
        TypeUtil.join(
            table.schema(), new Schema(MetadataColumns.FILE_PATH, MetadataColumns.ROW_POSITION));
    return all(IcebergGenerics.read(table).project(schema).build());
  }

  private void forEachFileWith(Set<Integer> ids, BiConsumer<FileScanTask, List<Record>> action) {
    Map<Object, List<Record>> byFile =
        located().stream()
            .collect(groupingBy(row -> row.getField(MetadataColumns.FILE_PATH.name())));
    for (FileScanTask task : all(table.newScan().planFiles())) {
      List<Record> rows = byFile.getOrDefault(task.file().location(), List.of());
      if (rows.stream().anyMatch(row -> has(row, ids))) {
        action.accept(task, rows);
      }
    }
  }

  private static boolean has(Record row, Set<Integer> ids) {
    return ids.contains(row.get(0, Integer.class));
  }

  private static long position(Record row) {
    return (Long) row.getField(MetadataColumns.ROW_POSITION.name());
  }

  private Record parse(List<String> values) {
    Record row = GenericRecord.create(table.schema());
    for (int i = 0; i < values.size(); i++) {
      String value = values.get(i);
      row.set(
          i,
          value.equals("NULL")
              ? null
              : Conversions.fromPartitionString(table.schema().columns().get(i).type(), value));
    }
    return row;
  }

  private List<DataFile> write(List<Record> rows) {
    Map<PartitionKey, List<Record>> partitions = new LinkedHashMap<>();
    for (Record located : rows) {
      Record row = GenericRecord.create(table.schema());
      columns().forEach(name -> row.setField(name, located.getField(name)));
      PartitionKey key = new PartitionKey(table.spec(), table.schema());
      key.partition(row);
      partitions.computeIfAbsent(key, unused -> new ArrayList<>()).add(row);
    }
    return partitions.entrySet().stream()
        .map(partition -> dataFile(partition.getKey(), partition.getValue()))
        .toList();
  }

  private DataFile dataFile(PartitionKey partition, List<Record> rows) {
    try {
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
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private DeleteFile positionFile(FileScanTask task, List<Long> positions) {
    try {
      PositionDeleteWriter<Record> writer =
          Parquet.writeDeletes(newFile(".parquet"))
              .withSpec(task.spec())
              .withPartition(task.partition())
              .buildPositionWriter();
      try (writer) {
        positions.forEach(
            position ->
                writer.write(
                    PositionDelete.<Record>create().set(task.file().location(), position)));
      }
      return writer.toDeleteFile();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private DeleteFile vector(FileScanTask task, Set<Long> kept) {
    DVFileWriter writer = new BaseDVFileWriter(() -> newFile(".puffin"), earlier -> null);
    try (writer) {
      LongStream.range(0, task.file().recordCount())
          .filter(position -> !kept.contains(position))
          .forEach(
              position ->
                  writer.delete(task.file().location(), position, task.spec(), task.partition()));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
    return writer.result().deleteFiles().get(0);
  }

  private static <T> List<T> all(CloseableIterable<T> values) {
    try (values) {
      return StreamSupport.stream(values.spliterator(), false).toList();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private OutputFile newFile(String suffix) {
    String location = loaded.location() + "/data/" + UUID.randomUUID() + suffix;
    written.add(location);
    return disk.newOutputFile(location);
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
  public void commit(TableMetadata base, TableMetadata next) {
    current = next;
    written.stream().filter(location -> disk.newInputFile(location).exists()).forEach(clock::date);
    request =
        UpdateTableRequestParser.toJson(
            new UpdateTableRequest(
                UpdateRequirements.forUpdateTable(base, next.changes()), next.changes()));
  }

  @Override
  public FileIO io() {
    return disk;
  }

  @Override
  public synchronized String metadataFileLocation(String fileName) {
    written.add(loaded.location() + "/metadata/" + fileName);
    return loaded.location() + "/metadata/" + fileName;
  }

  @Override
  public LocationProvider locationProvider() {
    return LocationProviders.locationsFor(loaded.location(), loaded.properties());
  }
}
