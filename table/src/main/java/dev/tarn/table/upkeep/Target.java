package dev.tarn.table.upkeep;

import dev.tarn.catalog.BranchId;
import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Run;
import dev.tarn.table.Table;
import dev.tarn.table.Warehouse;
import dev.tarn.table.scan.LiveFile;
import dev.tarn.table.schema.TableOptions;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.TableMetadata;

/** A table at the head of a branch. */
record Target(BranchId branch, CatalogSnapshot head, Table table) {
  /** Gives nothing if the branch or the table has been dropped, or if the branch is a job's. */
  static Optional<Target> find(Warehouse warehouse, BranchId branch, ObjectId id) {
    return headOf(warehouse.catalog(), branch)
        .flatMap(
            head -> head.live(id).map(entry -> new Target(branch, head, warehouse.table(entry))));
  }

  /** Its names, which can be had even if its metadata cannot be read. */
  static Optional<Run.Subject> subject(Catalog catalog, BranchId branch, ObjectId id) {
    return headOf(catalog, branch)
        .flatMap(head -> head.entry(id).map(entry -> subject(branch, head, entry)));
  }

  private static Optional<CatalogSnapshot> headOf(Catalog catalog, BranchId branch) {
    return catalog
        .refs()
        .find(branch)
        .filter(ref -> !ref.isOfJob())
        .map(ref -> catalog.at(ref.commit()));
  }

  private static Run.Subject subject(BranchId branch, CatalogSnapshot head, Entry entry) {
    return new Run.Subject(
        branch,
        entry.id(),
        entry.parent(),
        entry.isInternal() ? "" : head.entry(entry.parent()).orElseThrow().name(),
        entry.name());
  }

  Run.Subject subject() {
    return subject(branch, head, table.entry());
  }

  ObjectId id() {
    return table.entry().id();
  }

  TableMetadata metadata() {
    return table.metadata();
  }

  boolean isAutomatic() {
    return TableOptions.autoMaintenance(metadata());
  }

  List<LiveFile> files() {
    return table.beneathTail().liveFiles();
  }

  CompactionPolicy policy() {
    return new CompactionPolicy(TableOptions.targetFileBytes(metadata()));
  }
}
