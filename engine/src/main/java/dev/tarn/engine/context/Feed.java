package dev.tarn.engine.context;

import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.Entry;
import java.util.Optional;

/** A relation that shows those of a table's changes that have not been consumed yet. */
public interface Feed {
  /**
   * The changes of a table after one commit, up to the transaction's snapshot.
   *
   * @param after absent if there are none
   */
  record Unread(Entry table, Optional<CatalogSnapshot> after) {}

  /** What kind of object it is, for messages. */
  String noun();

  /** What the statement's transaction sees of it. The gate then decides who may read the rows. */
  Unread open(Context context);

  /** Has the transaction's commit take away what {@link #open} gives. */
  void consume(Context context);
}
