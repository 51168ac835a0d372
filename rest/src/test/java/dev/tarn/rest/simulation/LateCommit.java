package dev.tarn.rest.simulation;

import static java.util.stream.Collectors.toSet;

import dev.tarn.rest.simulation.ModelTable.Event;
import java.util.Set;

/**
 * The model's rules for a transaction that commits after others, as the manual states them. They
 * know nothing of upkeep, which so can decide nothing.
 *
 * @param keys those that the transaction added or updated, by whether it found them
 * @param touched whether any user's commit has changed the table since the base
 */
record LateCommit(
    ModelTable base, ModelTable ours, Set<Integer> keys, ModelTable theirs, boolean touched) {
  boolean conflicts() {
    if (ours.has(Event.CREATED, base)
        || ours.has(Event.BACKFILLED, base)
        || ours.format() != base.format()) {
      return touched;
    }
    return theirs.has(Event.CREATED, base)
        || !theirs.rows().containsAll(base.rowsNotIn(ours))
        || bothAddedAKey()
        || (theirs.has(Event.RESTORED, base)
            ? !base.rowsNotIn(ours).isEmpty()
                || (ours.has(Event.REDEFINED, base) && !theirs.fields().equals(base.fields()))
            : definitionsClash());
  }

  private boolean definitionsClash() {
    return (ours.has(Event.REDEFINED, base) && theirs.has(Event.REDEFINED, base))
        || (theirs.has(Event.BACKFILLED, base) && !ours.rowsNotIn(base).isEmpty());
  }

  /** Whether the rules leave the outcome open. */
  boolean mayConflict() {
    boolean reliesOnRows = !base.rowsNotIn(ours).isEmpty() || !keys.isEmpty();
    return (theirs.has(Event.BLURRED, base) && reliesOnRows)
        || theirs.has(Event.REFITTED, base)
        || (theirs.has(Event.RESTORED, base)
            && (reliesOnRows
                || ours.has(Event.REDEFINED, base)
                || theirs.has(Event.REDEFINED, base)));
  }

  private boolean bothAddedAKey() {
    Set<Integer> added = theirs.rowsNotIn(base).stream().map(theirs::keyOf).collect(toSet());
    return ours.rowsNotIn(base).stream()
        .map(ours::keyOf)
        .filter(keys::contains)
        .anyMatch(added::contains);
  }

  ModelTable result() {
    if (!touched) {
      return ours;
    }
    ModelTable merged = theirs.change(base.rowsNotIn(ours), ours.rowsNotIn(base));
    return ours.has(Event.REDEFINED, base)
        ? merged
            .withFields(ours.fields())
            .marked(Event.PARTITIONED, ours.layout())
            .marked(Event.REDEFINED, ours.marks().get(Event.REDEFINED))
        : merged;
  }
}
