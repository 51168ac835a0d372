package dev.tarn.table;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.TarnException;
import dev.tarn.duck.DuckSession;
import dev.tarn.table.scan.RowLineage;
import dev.tarn.table.scan.Scan;
import dev.tarn.table.scan.Sources;
import dev.tarn.table.schema.TableColumn;
import dev.tarn.table.tail.Moves;
import dev.tarn.table.write.DataWriter;
import dev.tarn.table.write.Origins;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.TableMetadata;

/** New files with rows that a table has already, and where each came from. */
record MovedRows(List<DataFile> files, Moves moves, PartitionSpec spec) {
  /** How many of a rewrite's runs a piece may hold. */
  private static final long MOST_RUNS = 20_000;

  /**
   * Writes rows under the table's partitioning of today. {@code created} learns of each file first.
   */
  static MovedRows write(
      Warehouse warehouse,
      Table table,
      Sources sources,
      boolean sorted,
      Job job,
      Consumer<String> created) {
    TableMetadata metadata = table.metadata();
    if (sources.isEmpty()) {
      return new MovedRows(List.of(), Moves.NONE, metadata.spec());
    }
    // A tail's rows are changed by the flush as far as other engines know.
    RowLineage lineage = (sources.files().isEmpty() ? RowLineage.IDS : RowLineage.ALL).in(metadata);
    SortOrder order = sorted ? metadata.sortOrder() : SortOrder.unsorted();
    try {
      return write(
          warehouse,
          table,
          sources,
          new DataWriter.Shape(lineage, metadata.spec(), order, true),
          job,
          created);
    } catch (TarnException failure) {
      // The partitioning came after a row that has no partition under it.
      if (failure.code() != ErrorCode.NUMERIC_OUT_OF_RANGE) {
        throw failure;
      }
      PartitionSpec none =
          withUnpartitioned(metadata).specs().stream()
              .filter(spec -> spec.fields().isEmpty())
              .findAny()
              .orElseThrow();
      return write(
          warehouse,
          table,
          sources,
          new DataWriter.Shape(lineage, none, SortOrder.unsorted(), true),
          job,
          created);
    }
  }

  private static MovedRows write(
      Warehouse warehouse,
      Table table,
      Sources sources,
      DataWriter.Shape shape,
      Job job,
      Consumer<String> created) {
    List<TableColumn> columns = table.definition().columns();
    List<String> outputs =
        new ArrayList<>(columns.stream().map(column -> Quoting.identifier(column.name())).toList());
    outputs.addAll(
        switch (shape.lineage()) {
          case NONE -> List.of(Scan.ROW);
          case IDS -> List.of(Scan.ROW_ID, Scan.ROW);
          case ALL -> List.of(Scan.ROW_ID, Scan.LAST_UPDATE, Scan.ROW);
        });
    DataWriter writer = warehouse.writer(table, shape);
    try (Scan scan = table.scan(columns, sources, RowLineage.ALL, job.cancellation());
        DuckSession session = job.duck().orElse(warehouse.duck()).session(job.cancellation())) {
      session.onFailure(scan::explain);
      Origins origins = new Origins(scan, MOST_RUNS + sources.tail().size());
      try (DataWriter.Staging staging =
          warehouse
              .writeFunctions()
              .paced(
                  scan,
                  job.pace(),
                  rows ->
                      writer.stage(
                          session,
                          "SELECT " + String.join(", ", outputs) + " FROM (" + rows + ")"))) {
        return new MovedRows(
            staging.place(Optional.of(origins), created), origins.moves(), shape.spec());
      }
    }
  }

  static TableMetadata withUnpartitioned(TableMetadata metadata) {
    return TableMetadata.buildFrom(metadata)
        .addPartitionSpec(PartitionSpec.unpartitioned())
        .build();
  }

  /** The metadata with the files' partitioning, if it lacks that. */
  TableMetadata declaredIn(TableMetadata metadata) {
    return metadata.spec(spec.specId()) == null ? withUnpartitioned(metadata) : metadata;
  }
}
