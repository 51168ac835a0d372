package dev.tarn.catalog;

import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What a commit does to one object.
 *
 * @param before the entry that the change was made against, which must still be current, but for
 *     what {@code tail} tolerates
 * @param after has the tail of {@code before}, unless the change replaces the table
 * @param reads the objects that must exist for as long as this version does
 */
public record Change(
    Optional<Entry> before,
    Entry after,
    Set<ObjectId> reads,
    Marks.Allotment allotment,
    long rowsAdded,
    long rowsRemoved,
    Effect effect,
    TailChange tail) {

  public Change(
      Optional<Entry> before,
      Entry after,
      Set<ObjectId> reads,
      Marks.Allotment allotment,
      long rowsAdded,
      long rowsRemoved) {
    this(before, after, reads, allotment, rowsAdded, rowsRemoved, Effect.ROWS, TailChange.NONE);
  }

  public static Change of(Optional<Entry> before, Entry after) {
    return new Change(before, after, Set.of(), Marks.Allotment.NONE, 0, 0);
  }

  public Change with(Effect newEffect, TailChange newTail) {
    return new Change(before, after, reads, allotment, rowsAdded, rowsRemoved, newEffect, newTail);
  }

  /** Whether the change can be made to an object whose entry is this. */
  boolean appliesTo(Optional<Entry> now) {
    return (before.isPresent() && now.isPresent())
        ? tail.appliesTo(before.get(), now.get())
        : before.equals(now);
  }

  /** The tail that a new piece follows, given the entry to which the change is applied. */
  TailRef tailOver(Optional<Entry> now, Instant time) {
    TailRef current = now.equals(before) ? after.tail() : now.orElseThrow().tail();
    return tail.flushes() ? current.without(before.orElseThrow().tail(), time) : current;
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
        .filter(id -> !id.equals(ObjectId.ROOT) && !id.equals(ObjectId.INTERNAL));
  }
}
