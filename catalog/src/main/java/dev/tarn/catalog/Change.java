package dev.tarn.catalog;

import java.util.Optional;
import java.util.Set;

/**
 * What a commit does to one object.
 *
 * @param before the entry that the change was made against, which must still be current
 * @param reads the objects that must exist for as long as this version does
 */
public record Change(
    Optional<Entry> before,
    Entry after,
    Set<ObjectId> reads,
    Marks.Allotment allotment,
    long rowsAdded,
    long rowsRemoved) {
  public static Change of(Optional<Entry> before, Entry after) {
    return new Change(before, after, Set.of(), Marks.Allotment.NONE, 0, 0);
  }
}
