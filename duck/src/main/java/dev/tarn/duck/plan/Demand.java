package dev.tarn.duck.plan;

import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/**
 * How much of a table a query can use. It may say more than the query does use.
 *
 * @param columns by name; absent for all
 * @param rows any this many will do
 * @param runs false if the query is only planned
 */
public record Demand(Optional<Set<String>> columns, long rows, boolean runs) {
  public static final Demand ALL = new Demand(Optional.empty(), Long.MAX_VALUE, true);
  public static final Demand NONE = new Demand(Optional.of(Set.of()), 0, false);

  public boolean includes(String column) {
    return columns.map(names -> names.contains(column)).orElse(true);
  }

  public Demand onlyPlanned() {
    return new Demand(columns, rows, false);
  }

  /** The least that serves both. */
  public Demand plus(Demand other) {
    return new Demand(
        columns.flatMap(ours -> other.columns.map(theirs -> union(ours, theirs))),
        Math.max(rows, other.rows),
        runs || other.runs);
  }

  private static Set<String> union(Set<String> one, Set<String> other) {
    Set<String> both = new HashSet<>(one);
    both.addAll(other);
    return Set.copyOf(both);
  }
}
