package dev.tarn.table.purge;

import dev.tarn.common.Cancellation;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.duck.DuckSession;
import dev.tarn.duck.plan.Demand;
import dev.tarn.table.Warehouse;
import dev.tarn.table.scan.LiveFile;
import dev.tarn.table.scan.RowLineage;
import dev.tarn.table.scan.Scan;
import dev.tarn.table.scan.Sources;
import dev.tarn.table.schema.IcebergTypes;
import dev.tarn.table.schema.MetadataEdits;
import dev.tarn.table.schema.TableColumn;
import dev.tarn.table.storage.Storage;
import dev.tarn.table.tail.Moves;
import dev.tarn.table.write.DataWriter;
import dev.tarn.table.write.Origins;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Types.NestedField;
import org.roaringbitmap.RoaringBitmap;

/** Reads and writes single files, whatever any version has deleted from them. */
record StoredRows(
    Warehouse warehouse, DuckSession session, String table, Consumer<String> created) {
  static List<TableColumn> columnsOf(List<NestedField> fields) {
    return fields.stream()
        .map(
            field ->
                new TableColumn(
                    field.fieldId(),
                    field.name(),
                    IcebergTypes.toSql(field, Map.of()),
                    false,
                    Optional.empty(),
                    Optional.empty()))
        .toList();
  }

  static Scan scan(
      Warehouse warehouse,
      TableMetadata reading,
      Sources sources,
      RowLineage identity,
      Cancellation cancellation) {
    return scan(warehouse, reading, sources, identity, file -> new RoaringBitmap(), cancellation);
  }

  static Scan scan(
      Warehouse warehouse,
      TableMetadata reading,
      Sources sources,
      RowLineage identity,
      Function<LiveFile, RoaringBitmap> skipped,
      Cancellation cancellation) {
    return warehouse
        .scanBuilder(reading, columnsOf(reading.schema().columns()), identity)
        .build(sources, skipped, 0, Demand.ALL, cancellation);
  }

  /**
   * A file with the other rows of this one, in their order.
   *
   * @param fields all that any version reads of it
   */
  DataFile without(Holdings.Held<DataFile> held, List<NestedField> fields, RoaringBitmap gone) {
    DataFile file = held.file();
    TableMetadata reading =
        MetadataEdits.readingAs(MetadataEdits.withPartitionSources(held.version()), fields);
    // The rows that stay would otherwise inherit other ids from their new positions.
    RowLineage lineage = file.firstRowId() == null ? RowLineage.NONE : RowLineage.ALL;
    try (Scan scan =
        scan(
            warehouse,
            reading,
            Sources.of(List.of(LiveFile.of(file))),
            RowLineage.ALL,
            unused -> gone,
            session.cancellation())) {
      String own = lineage == RowLineage.NONE ? "" : Scan.ROW_ID + ", " + Scan.LAST_UPDATE + ", ";
      String rows =
          "SELECT * EXCLUDE (%1$s, %2$s, %3$s), %4$s%1$s FROM (%5$s) ORDER BY %1$s"
              .formatted(Scan.ROW, Scan.ROW_ID, Scan.LAST_UPDATE, own, scan.sql());
      Origins origins = new Origins(scan, 1);
      DataFile written = write(reading, lineage, Optional.of(origins), rows).orElseThrow();
      Moves.Run all =
          new Moves.Run(
              file.location(),
              RoaringBitmap.flip(gone, 0, file.recordCount()),
              written.location(),
              0);
      if (!origins.moves().runs().equals(List.of(all))) {
        throw new TarnException(
            ErrorCode.INTERNAL,
            "the rows of %s did not keep their order",
            Storage.nameOf(file.location()));
      }
      return written;
    }
  }

  /** It is absent if there are no rows. */
  Optional<DataFile> write(
      TableMetadata layout, RowLineage lineage, Optional<Origins> origins, String rowsSql) {
    DataWriter.Shape shape =
        new DataWriter.Shape(
            lineage, PartitionSpec.unpartitioned(), SortOrder.unsorted(), origins.isPresent());
    try (DataWriter.Staging staging =
        warehouse.writer(layout, table, shape).stageInOrder(session, rowsSql)) {
      return staging.place(origins, created).stream().findAny();
    }
  }
}
