package dev.tarn.table.changes;

import dev.tarn.table.tail.Tail;
import org.apache.iceberg.TableMetadata;
import org.roaringbitmap.RoaringBitmap;

/** A committed version of a table. */
record State(TableMetadata metadata, Tail tail) {
  /** The positions that the tail takes from a data file. */
  RoaringBitmap removedByTail(String location) {
    return tail.removed().getOrDefault(location, new RoaringBitmap());
  }
}
