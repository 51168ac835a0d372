package dev.tarn.table;

import static java.util.stream.Collectors.groupingBy;

import dev.tarn.duck.DuckSession;
import dev.tarn.table.scan.RowLineage;
import dev.tarn.table.scan.Scan;
import dev.tarn.table.scan.Sources;
import dev.tarn.table.schema.Term;
import dev.tarn.table.tail.Cells;
import dev.tarn.table.tail.TailLimits;
import dev.tarn.table.tail.TailRow;
import dev.tarn.table.tail.TailValues;
import dev.tarn.table.write.DataWriter;
import dev.tarn.table.write.TransformSql;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Adds rows to a transaction's version of a table: a few to its tail, and more as files. */
final class RowWriter {
  private final Warehouse warehouse;
  private final Table table;
  private final Consumer<String> created;
  private final TailLimits limits;

  /** The table with the rows, and how many they were. */
  record Written(Table table, long rows) {}

  /** {@code created} learns of each file before it exists. */
  RowWriter(Warehouse warehouse, Table table, Consumer<String> created) {
    this.warehouse = warehouse;
    this.table = table;
    this.created = created;
    this.limits = table.tailLimits();
  }

  Written toFiles(DuckSession session, String selectSql, Transaction.Write kind) {
    try (DataWriter.Staging staging = writer(kind).stage(session, rows(selectSql, kind))) {
      return placed(staging, kind);
    }
  }

  /** If it knows the {@code count}, it need not write the rows to find that they are few. */
  Written toTailOrFiles(
      DuckSession session, String selectSql, Transaction.Write kind, OptionalLong count) {
    if (!takesRows(count.orElse(1), 0)) {
      return toFiles(session, selectSql, kind);
    } else if (count.isPresent()) {
      return writer(kind)
          .capture(session, rows(selectSql, kind), limits)
          .map(rows -> held(session, rows, kind))
          .orElseGet(() -> toFiles(session, selectSql, kind));
    }
    try (DataWriter.Staging staging = writer(kind).stage(session, rows(selectSql, kind))) {
      return staging
          .capture(limits)
          .map(rows -> held(session, rows, kind))
          .orElseGet(() -> placed(staging, kind));
    }
  }

  /**
   * The table with rows of Iceberg's Java values, if the tail takes them without a check that needs
   * the engine.
   */
  Optional<Table> appended(List<? extends List<? extends @Nullable Object>> values) {
    Schema schema = table.metadata().schema();
    List<Integer> fieldIds = schema.columns().stream().map(NestedField::fieldId).toList();
    List<Cells> rows = new ArrayList<>();
    for (List<? extends @Nullable Object> row : values) {
      List<@Nullable String> texts = new ArrayList<>();
      row.forEach(value -> texts.add(TailValues.text(value)));
      rows.add(new Cells(fieldIds, texts));
    }
    for (PartitionField field : table.metadata().spec().fields()) {
      int place = fieldIds.indexOf(field.sourceId());
      Term term = Term.of(field.transform(), schema, field.sourceId());
      if (place < 0
          || !values.stream()
              .allMatch(
                  row ->
                      TransformSql.fits(term, row.get(place), schema.findType(field.sourceId())))) {
        return Optional.empty();
      }
    }
    ChangeSet changes = table.changes().addingRows(rows, table.changes().keys(false));
    return fits(changes) ? Optional.of(table.with(table.metadata(), changes)) : Optional.empty();
  }

  private boolean takesRows(long count, long bytes) {
    return limits.admit(count, bytes) && TailValues.holds(table.metadata().schema());
  }

  private boolean fits(ChangeSet changes) {
    return takesRows(
        changes.rows().size(), changes.rows().stream().mapToLong(row -> row.cells().bytes()).sum());
  }

  private Written placed(DataWriter.Staging staging, Transaction.Write kind) {
    List<DataFile> files = staging.place(Optional.empty(), created);
    return new Written(
        after(table.changes().adding(files, keys(kind)), kind),
        files.stream().mapToLong(DataFile::recordCount).sum());
  }

  private Written held(DuckSession session, List<Cells> rows, Transaction.Write kind) {
    Table longer = table.with(table.metadata(), table.changes().addingRows(rows, keys(kind)));
    return new Written(
        after((fits(longer.changes()) ? longer : spilled(session, longer)).changes(), kind),
        rows.size());
  }

  private Table after(ChangeSet changes, Transaction.Write kind) {
    return table.with(
        table.metadata(),
        kind == Transaction.Write.UPDATED
            ? changes.withNewKeys(table.changes().newKeys())
            : changes);
  }

  /** Many small statements add up to a large change, which goes to files like any other. */
  private Table spilled(DuckSession session, Table full) {
    ChangeSet changes = full.changes().withRows(List.of());
    Map<Boolean, List<TailRow>> byKey =
        full.changes().pending().stream()
            .collect(groupingBy(row -> full.changes().rows().get(row.position()).keyed()));
    for (Map.Entry<Boolean, List<TailRow>> rows : byKey.entrySet()) {
      try (Scan scan =
              full.scan(
                  full.definition().columns(),
                  new Sources(List.of(), rows.getValue()),
                  RowLineage.IDS,
                  session.cancellation());
          DataWriter.Staging staging =
              writer(Transaction.Write.CHANGED)
                  .stage(
                      session,
                      rows(
                          "SELECT * EXCLUDE (" + Scan.ROW + ") FROM (" + scan.sql() + ")",
                          Transaction.Write.CHANGED))) {
        changes = changes.adding(staging.place(Optional.empty(), created), rows.getKey());
      }
    }
    return full.with(full.metadata(), changes);
  }

  private boolean keys(Transaction.Write kind) {
    return table.changes().keys(kind == Transaction.Write.KEYED);
  }

  private RowLineage lineage(Transaction.Write kind) {
    return kind == Transaction.Write.PLAIN ? RowLineage.NONE : RowLineage.IDS.in(table.metadata());
  }

  private String rows(String selectSql, Transaction.Write kind) {
    return kind == Transaction.Write.PLAIN || lineage(kind) != RowLineage.NONE
        ? selectSql
        : "SELECT * EXCLUDE (" + Scan.ROW_ID + ") FROM (" + selectSql + ")";
  }

  private DataWriter writer(Transaction.Write kind) {
    return warehouse.writer(table, DataWriter.Shape.ofNewRows(table.metadata(), lineage(kind)));
  }
}
