package dev.tarn.catalog;

import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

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

  /** Whether the object was there before, and still is, as the same kind under the same name. */
  boolean keepsName() {
    return after.live()
        && before
            .filter(
                old ->
                    old.live()
                        && old.kind() == after.kind()
                        && old.isNamed(after.parent(), after.name()))
            .isPresent();
  }

  /** The objects that must exist for this version to. */
  Stream<ObjectId> needs() {
    return Stream.concat(Stream.of(after.parent()), reads.stream())
        .filter(id -> !id.equals(ObjectId.ROOT));
  }
}
