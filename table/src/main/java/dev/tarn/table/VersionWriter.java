package dev.tarn.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tarn.catalog.Change;
import dev.tarn.catalog.Effect;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Marks;
import dev.tarn.catalog.TailChange;
import dev.tarn.table.scan.LiveFile;
import dev.tarn.table.schema.Imported;
import dev.tarn.table.schema.MetadataEdits;
import dev.tarn.table.storage.Documents;
import dev.tarn.table.storage.MetadataFile;
import dev.tarn.table.tail.RowSets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.util.ContentFileUtil;
import org.roaringbitmap.RoaringBitmap;

/** Makes a table's next version: a piece for its tail, a metadata file, or both. */
final class VersionWriter {
  private final Warehouse warehouse;
  private final Attempt attempt;
  private final Table table;
  private final Optional<Entry> head;

  /** {@code table} has been rebased onto {@code head}. */
  VersionWriter(Warehouse warehouse, Attempt attempt, Table table, Optional<Entry> head) {
    this.warehouse = warehouse;
    this.attempt = attempt;
    this.table = table;
    this.head = head;
  }

  /** The commit's change for a transaction's changes to the table. */
  Change write() {
    ChangeSet changes = table.changes();
    Placement placement = Placement.of(table);
    Table filed = table.with(table.metadata(), placement.filed());
    Change version =
        placement.isOnlyInTail()
            ? Change.of(head, table.entry())
            : version(metadata -> new SnapshotWriter(warehouse, attempt).change(metadata, filed));
    boolean replaces = changes.reach() == ChangeSet.Reach.REPLACEMENT;
    Optional<Table> replaced = head.filter(entry -> replaces && entry.live()).map(warehouse::table);
    return new Change(
        head,
        version.after().withTail(table.tailRef()),
        Set.of(),
        version.allotment(),
        replaces ? rowsOnlyIn(table, replaced) : changes.rowsAdded(),
        replaced.map(old -> rowsOnlyIn(old, Optional.of(table))).orElseGet(changes::rowsRemoved),
        replaces && head.isPresent()
            ? Effect.REPLACED
            : changes.onlyUpdates() ? Effect.UPDATED : Effect.ROWS,
        new TailChange(placement.piece().stored(), false, Placement.tolerance(table)));
  }

  /** The change to a new metadata file, which {@code edit} makes of the table's. */
  Change version(UnaryOperator<TableMetadata> edit) {
    Entry entry = table.entry();
    Marks marks = warehouse.catalog().marks(entry.id());
    if (table.changes().fieldIds().fieldIdsTaken(marks)) {
      throw Rebase.conflict(
          entry, "added a column or a partition field, perhaps on another branch");
    }
    TableMetadata metadata =
        edit.apply(MetadataEdits.raise(table.metadata(), marks).updateLocation(table.location()));
    Documents.Batch documents = attempt.documents();
    MetadataFile file =
        MetadataFile.of(
            MetadataEdits.fileFor(metadata, UUID.randomUUID()),
            attempt.stamped(table, TableMetadataParser.toJson(metadata).getBytes(UTF_8)));
    documents.put(file.location(), file.content());
    Snapshot current = metadata.currentSnapshot();
    if (table.changes().reach() == ChangeSet.Reach.REPLACEMENT && current != null) {
      // Clean-up reads all snapshots, and an imported table's former catalog may delete their
      // files.
      for (Snapshot snapshot :
          head.isEmpty() && Imported.in(metadata).isPresent()
              ? metadata.snapshots()
              : List.of(current)) {
        documents.copy(snapshot.manifestListLocation());
        snapshot.allManifests(documents).forEach(manifest -> documents.copy(manifest.path()));
      }
    }
    return new Change(
        head,
        entry.withVersion(file.location()),
        Set.of(),
        new Marks.Allotment(marks, marks.max(MetadataEdits.marksOf(metadata))),
        0,
        0);
  }

  private static long rowsOnlyIn(Table table, Optional<Table> other) {
    Map<String, Long> others = other.map(VersionWriter::counts).orElse(Map.of());
    return counts(table).entrySet().stream()
        .mapToLong(
            source -> Math.max(0, source.getValue() - others.getOrDefault(source.getKey(), 0L)))
        .sum();
  }

  /** How many live rows each source has. */
  private static Map<String, Long> counts(Table table) {
    Map<String, Long> counts = new HashMap<>();
    table.tailRows().forEach(row -> counts.merge(row.source(), 1L, Long::sum));
    Map<String, RoaringBitmap> removed =
        RowSets.union(table.tail().removed(), table.changes().removed());
    for (LiveFile file : table.liveFiles()) {
      // A table whose delete files are lost must still be replaceable, so those are only counted.
      long deleted =
          file.positionDeletes().stream()
              .filter(ContentFileUtil::isFileScoped)
              .mapToLong(DeleteFile::recordCount)
              .sum();
      counts.put(
          file.location(),
          file.data().recordCount()
              - deleted
              - removed.getOrDefault(file.location(), new RoaringBitmap()).getLongCardinality());
    }
    return counts;
  }
}
