package dev.tarn.table.merge;

import static java.util.Objects.requireNonNull;

import dev.tarn.common.Column;
import dev.tarn.common.SqlType;
import dev.tarn.table.Graft;
import dev.tarn.table.Table;
import dev.tarn.table.Transaction;
import dev.tarn.table.scan.FileName;
import dev.tarn.table.scan.LiveFile;
import dev.tarn.table.scan.Scan;
import dev.tarn.table.schema.Fills;
import dev.tarn.table.schema.LayoutTransfer;
import dev.tarn.table.schema.TableColumn;
import dev.tarn.table.tail.RowSets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.roaringbitmap.RoaringBitmap;

/**
 * Makes a table's merged definition and rows a transaction's changes. The source's data files are
 * listed again, under a new sequence number, so no equality delete of either side reaches them.
 *
 * @param removed rows of the target
 * @param added rows of the source
 */
record Replay(Workspace workspace, TableMetadata result, RowSet removed, RowSet added) {
  void applyTo(Transaction transaction) {
    Table target = removed.table();
    RowSet rewritten = readsAsIs(target) ? RowSet.none(target) : RowSet.all(target).minus(removed);
    LayoutTransfer transfer = new LayoutTransfer(added.table().metadata());
    List<DataFile> files = reusable(transfer);
    TableMetadata metadata = redefines() ? transfer.declare(files, result) : result;
    Table table =
        metadata.equals(target.metadata())
            ? target
            : Graft.redefined(target, metadata, reliesOnAllRows());
    Map<String, RoaringBitmap> whole = new HashMap<>();
    files.forEach(
        file -> whole.put(file.location(), RoaringBitmap.bitmapOfRange(0, file.recordCount())));
    transaction.update(
        Graft.withFiles(
            table.removing(new Scan.Positions(removed.plus(rewritten).positions(), false)),
            files.stream().map(file -> transfer.carry(file, metadata)).toList(),
            RowSets.minus(whole, added.positions())));
    copy(rewritten, transaction);
    copy(added.within(source -> !whole.containsKey(source)), transaction);
  }

  /**
   * Whether a version's rows, as they are stored, have the right values for the result's columns.
   */
  private boolean readsAsIs(Table version) {
    return Lens.droppedIn(version.metadata(), result.schema()).isEmpty()
        && Lens.unfilledIn(version.metadata(), result).isEmpty();
  }

  /**
   * A merge of rows alone must not pass for a change of definition, whichever files they lie in.
   */
  private boolean redefines() {
    return !result.equals(removed.table().metadata());
  }

  /** Other tightenings the rebase checks by itself. */
  private boolean reliesOnAllRows() {
    Table target = removed.table();
    Set<Integer> key = result.schema().identifierFieldIds();
    return !readsAsIs(target)
        || !(key.isEmpty() || key.equals(target.metadata().schema().identifierFieldIds()));
  }

  /**
   * A file that is mostly old rows, as after a compaction, is not worth listing for its few new
   * ones.
   */
  private List<DataFile> reusable(LayoutTransfer transfer) {
    Table source = added.table();
    List<LiveFile> files = readsAsIs(source) ? added.files() : List.of();
    Set<String> named =
        files.isEmpty() ? Set.of() : Graft.namedBy(workspace.warehouse(), removed.table());
    boolean sameNames =
        Objects.equals(
            source.metadata().properties().get(TableProperties.DEFAULT_NAME_MAPPING),
            result.properties().get(TableProperties.DEFAULT_NAME_MAPPING));
    return files.stream()
        .filter(
            file -> {
              long wanted =
                  requireNonNull(added.positions().get(file.location())).getLongCardinality();
              return !named.contains(file.location())
                  && 2 * wanted >= source.liveRows(file).getLongCardinality()
                  && (result.formatVersion() >= 2 || wanted == file.data().recordCount())
                  && (sameNames || !FileName.isForeign(file.location()))
                  && transfer.fits(file.data(), result)
                  && (redefines() || transfer.isDeclared(file.data(), result));
            })
        .map(LiveFile::data)
        .toList();
  }

  private void copy(RowSet rows, Transaction transaction) {
    if (rows.isEmpty()) {
      return;
    }
    Lens lens = Lens.storing(workspace, result);
    List<TableColumn> computed =
        lens.columns().stream()
            .filter(column -> rows.table().metadata().schema().findField(column.id()) == null)
            .map(
                column ->
                    new TableColumn(
                        column.id(),
                        column.name(),
                        column.type(),
                        column.notNull(),
                        Fills.computed(result, column.id()),
                        Optional.empty()))
            .filter(column -> column.defaultSql().isPresent())
            .toList();
    List<Column> columns =
        Stream.concat(
                lens.columns().stream().map(TableColumn::column),
                Stream.of(new Column(Scan.ROW_ID, SqlType.Simple.BIGINT)))
            .toList();
    try (Scan scan = lens.scan(rows)) {
      String sql = "SELECT * EXCLUDE (" + Scan.ROW + ") FROM (" + scan.sql() + ")";
      transaction.insert(
          transaction.table(removed.table().entry()),
          workspace.session(),
          computed.isEmpty() ? sql : workspace.filler().fill(sql, columns, computed),
          Transaction.Write.KEYED,
          OptionalLong.of(rows.count()));
    }
  }
}
