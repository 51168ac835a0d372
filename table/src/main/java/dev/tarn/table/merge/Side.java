package dev.tarn.table.merge;

import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Namespace;
import dev.tarn.catalog.ObjectId;
import dev.tarn.table.Table;
import dev.tarn.table.Transaction;
import dev.tarn.table.View;
import dev.tarn.table.Warehouse;
import java.util.Optional;
import java.util.function.Function;

/**
 * The base, the source or the target of a merge.
 *
 * @param snapshot the commit that it is, or on which its changes stand
 */
record Side(
    CatalogSnapshot snapshot,
    Namespace objects,
    Function<Entry, Table> tables,
    Function<Entry, View> views) {
  static Side of(Warehouse warehouse, CatalogSnapshot snapshot) {
    return new Side(snapshot, snapshot, warehouse::table, warehouse::view);
  }

  /** It holds until the transaction changes again. */
  static Side of(Transaction transaction) {
    return new Side(
        transaction.snapshot(), transaction.namespace(), transaction::table, transaction::view);
  }

  /** Whether it has no changes over its snapshot. */
  boolean isCommit() {
    return objects.equals(snapshot);
  }

  Optional<Version> version(ObjectId object) {
    return objects.live(object).map(entry -> new Version(this, entry));
  }
}
