package dev.tarn.table.moving;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tarn.common.Cancellation;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.table.Job;
import dev.tarn.table.Table;
import dev.tarn.table.Transaction;
import dev.tarn.table.Warehouse;
import dev.tarn.table.schema.Imported;
import dev.tarn.table.schema.MetadataEdits;
import dev.tarn.table.storage.Storage;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;

/** Hands a table's files to another catalog. */
public record Departure(Warehouse warehouse, Table table) {
  /** Throws unless another engine would find its files. */
  public void requireInPlace() {
    if (warehouse.manifests().filesOfCurrent(table.metadata()).stream()
        .anyMatch(warehouse.storage()::isStale)) {
      throw new TarnException(
              ErrorCode.WRONG_STATE,
              "table \"%s\" names files by the warehouse's former place, where another catalog would look for them",
              table.entry().name())
          .withHint("OPTIMIZE the table first, which writes them anew.");
    }
  }

  /**
   * Writes its last metadata file, and has the commit keep clean-up off its folders. Returns that
   * file.
   */
  public String prepare(Transaction transaction, Cancellation cancellation) {
    Storage storage = warehouse.storage();
    TableMetadata whole =
        table.tailRef().isEmpty()
            ? table.metadata()
            : warehouse.metadata(
                warehouse.rewriter().materialize(table, Job.of("Export", cancellation)).location());
    // Past snapshots at a former place would fail the other catalog's own upkeep.
    List<Long> unreachable =
        whole.snapshots().stream()
            .filter(
                snapshot ->
                    storage.isStale(snapshot.manifestListLocation())
                        && !snapshot.equals(whole.currentSnapshot()))
            .map(Snapshot::snapshotId)
            .toList();
    TableMetadata last =
        Imported.leaving(
            TableMetadata.buildFrom(whole)
                .removeSnapshots(unreachable)
                .setLocation(table.location())
                .build());
    String location = MetadataEdits.fileFor(last, UUID.randomUUID());
    storage.writeOnce(location, TableMetadataParser.toJson(last).getBytes(UTF_8));
    warehouse
        .newFiles()
        .handingOver(last)
        .forEach(custody -> transaction.attach(custody, Set.of()));
    return location;
  }
}
