package dev.tarn.table.external;

import dev.tarn.catalog.Entry;

/** Whoever commits through another engine. Each {@code require} throws unless they may. */
public interface Writer {
  boolean isSuperuser();

  void requireOwner(Entry table);

  void requireRightsFor(Entry table, RowChanges changes);

  /** For statistics, which engines write along with rows. */
  void requireAnyWrite(Entry table);
}
