package dev.tarn.table.write;

import static java.util.stream.Collectors.joining;

import dev.tarn.common.Quoting;
import dev.tarn.common.TarnException;
import dev.tarn.duck.DuckSession;
import dev.tarn.table.scan.FileName;
import dev.tarn.table.scan.RowLineage;
import dev.tarn.table.schema.Fields;
import dev.tarn.table.schema.IcebergValues;
import dev.tarn.table.schema.TableOptions;
import dev.tarn.table.storage.Storage;
import dev.tarn.table.tail.Cells;
import dev.tarn.table.tail.TailLimits;
import java.io.IOException;
import java.nio.file.Files;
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
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * Writes a query's rows for a table: checked, and as partitioned, sorted and synced files or as a
 * tail's rows.
 */
public final class DataWriter {
  private final Storage storage;
  private final Path scratch;
  private final WriteFunctions functions;
  private final TableMetadata metadata;
  private final Shape shape;
  private final WriteSql sql;
  private final Schema schema;
  private final WriteFunctions.Dictionary dictionary = new WriteFunctions.Dictionary();

  /**
   * How rows arrive and are laid out. They have the table's columns, in order and of its types, and
   * then those of {@code lineage}.
   *
   * @param moved whether they are in the table already, and end in their {@link Scan#ROW}
   */
  public record Shape(RowLineage lineage, PartitionSpec spec, SortOrder order, boolean moved) {
    public static Shape ofNewRows(TableMetadata metadata, RowLineage lineage) {
      return new Shape(lineage, metadata.spec(), metadata.sortOrder(), false);
    }
  }

  private record Staged(
      Path file, long rows, PartitionData partition, Map<Integer, Long> nanCounts) {}

  public DataWriter(
      Storage storage,
      Path scratch,
      WriteFunctions functions,
      TableMetadata metadata,
      String tableName,
      Shape shape) {
    this.storage = storage;
    this.scratch = scratch;
    this.functions = functions;
    this.metadata = metadata;
    this.shape = shape;
    this.sql = new WriteSql(metadata, tableName, shape);
    this.schema = sql.schema();
  }

  /** The query's rows for a tail, unless they are more than it admits at once. */
  public Optional<List<Cells>> capture(DuckSession session, String selectSql, TailLimits limits) {
    List<Integer> fieldIds = schema.columns().stream().map(NestedField::fieldId).toList();
    AtomicLong bytes = new AtomicLong();
    List<Optional<Cells>> rows =
        functions.lend(
            dictionary,
            handle ->
                session.list(
                    sql.texts(selectSql, handle),
                    row -> {
                      if (bytes.get() > limits.bytes()) {
                        return Optional.empty();
                      }
                      Cells cells = readCells(row, fieldIds);
                      bytes.addAndGet(cells.bytes());
                      return Optional.of(cells);
                    }));
    return limits.admit(rows.size(), bytes.get())
        ? Optional.of(rows.stream().map(Optional::orElseThrow).toList())
        : Optional.empty();
  }

  private static Cells readCells(ResultSet row, List<Integer> fieldIds) throws SQLException {
    List<@Nullable String> texts = new ArrayList<>();
    for (int i = 1; i <= fieldIds.size(); i++) {
      texts.add(row.getString(i));
    }
    return new Cells(fieldIds, texts);
  }

  /** Writes the query's rows to the scratch folder. */
  public Staging stage(DuckSession session, String selectSql) {
    return stage(session, selectSql, false);
  }

  /**
   * As {@link #stage}, into one file and in the query's order. The shape must have no partitions
   * and no order.
   */
  public Staging stageInOrder(DuckSession session, String selectSql) {
    return stage(session, selectSql, true);
  }

  private Staging stage(DuckSession session, String selectSql, boolean inOrder) {
    Path folder = scratch.resolve("write-" + UUID.randomUUID());
    try {
      Path target = inOrder ? created(folder).resolve("rows.parquet") : folder;
      List<Staged> files =
          functions.lend(
              dictionary,
              handle ->
                  session.list(sql.copy(selectSql, target, handle, inOrder), this::readStaged));
      return new Staging(session, folder, files.stream().filter(file -> file.rows() > 0).toList());
    } catch (RuntimeException | Error failure) {
      Storage.discardFolder(folder);
      throw failure;
    }
  }

  /**
   * Files that are written, and not yet the table's. Closing removes those that were not placed.
   */
  public final class Staging implements AutoCloseable {
    private final DuckSession session;
    private final Path folder;
    private final List<Staged> staged;

    private Staging(DuckSession session, Path folder, List<Staged> staged) {
      this.session = session;
      this.folder = folder;
      this.staged = staged;
    }

    /** Its rows for a tail, unless they are more than it admits at once. */
    public Optional<List<Cells>> capture(TailLimits limits) {
      if (staged.isEmpty() || !limits.admit(staged.stream().mapToLong(Staged::rows).sum(), 0)) {
        return Optional.empty();
      }
      String select =
          staged.stream()
              .map(file -> Quoting.literal(file.file().toString()))
              .collect(
                  joining(", ", "SELECT * FROM read_parquet([", "], hive_partitioning := false)"));
      return DataWriter.this.capture(session, select, limits);
    }

    /**
     * Moves the files into the table's folder.
     *
     * @param origins learns where moved rows came from
     * @param created learns of each file before it exists, so that a failure leaves none behind
     */
    public List<DataFile> place(Optional<Origins> origins, Consumer<String> created) {
      List<DataFile> files = new ArrayList<>();
      Map<Path, String> locations = new LinkedHashMap<>();
      for (Staged file : staged) {
        session.cancellation().check();
        Path finished =
            FixedBytes.conform(
                shape.moved() ? LastColumn.cutFrom(file.file()) : file.file(),
                schema,
                TableOptions.compression(metadata));
        DataFile described = describe(file, finished);
        origins.ifPresent(known -> known.read(session, file.file(), described.location()));
        files.add(described);
        locations.put(finished, described.location());
      }
      files.forEach(file -> created.accept(file.location()));
      storage.place(locations, session.cancellation());
      return files;
    }

    @Override
    public void close() {
      Storage.discardFolder(folder);
    }
  }

  private static Path created(Path folder) {
    try {
      return Files.createDirectories(folder);
    } catch (IOException failure) {
      throw TarnException.ofIo(failure, "could not write to the scratch folder");
    }
  }

  private DataFile describe(Staged file, Path finished) {
    ParquetFooter footer = ParquetFooter.read(finished);
    String name =
        new FileName(FileName.fingerprintOf(metadata.schema()), shape.lineage())
            .of(finished, storage.newUuid());
    return DataFiles.builder(shape.spec())
        .withPath(storage.resolve(metadata.location()) + "/data/" + name)
        .withFormat(FileFormat.PARQUET)
        .withPartition(file.partition())
        .withFileSizeInBytes(footer.fileBytes())
        .withMetrics(footer.metrics(metadata.schema(), file.nanCounts()))
        .withSplitOffsets(footer.splitOffsets())
        .withSortOrder(shape.order())
        .build();
  }

  private Staged readStaged(ResultSet row) throws SQLException {
    Types.StructType type = shape.spec().partitionType();
    PartitionData partition = new PartitionData(type);
    for (int i = 0; i < type.fields().size(); i++) {
      String key = (String) ((Map<?, ?>) row.getObject("partition_keys")).get(WriteSql.keyName(i));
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
        row.getLong("count"),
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
