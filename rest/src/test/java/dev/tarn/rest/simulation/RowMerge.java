package dev.tarn.rest.simulation;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * The model's three-way merge of multisets of rows: target + source - base. A row is its line, and
 * its key the first value.
 *
 * @param conflicts the rows or keys in conflict, by kind
 * @param settled whether a side had to give way
 * @param adds whether any row of the source's is to come
 */
record RowMerge(
    List<String> rows, Map<String, List<String>> conflicts, boolean settled, boolean adds) {
  static final String ROW = "row";
  static final String KEY = "key";
  static final String DUPLICATE = "duplicate key";
  static final Set<String> KINDS = Set.of(ROW, KEY, DUPLICATE);

  /** What a side has done to the base. */
  record Change(List<String> removed, List<String> added) {
    static Change between(List<String> base, List<String> side) {
      return new Change(minus(base, side), minus(side, base));
    }

    Change map(UnaryOperator<String> line) {
      return new Change(removed.stream().map(line).toList(), added.stream().map(line).toList());
    }
  }

  /** The {@code indistinct} among the source's removed rows may be ones that the target removed. */
  static RowMerge keyless(
      Change ours, Change theirs, List<String> target, Predicate<String> indistinct, Keep keep) {
    List<String> removed = ours.removed().stream().filter(indistinct.negate()).toList();
    List<String> added = ours.added();
    List<String> missing = plus(minus(removed, target), minus(ours.removed(), removed));
    boolean settles =
        switch (keep) {
          case NEITHER -> false;
          case SOURCE -> theirs.added().isEmpty();
          case TARGET -> added.isEmpty();
        };

    return new RowMerge(
        plus(minus(target, removed), added),
        missing.isEmpty() || settles ? Map.of() : Map.of(ROW, missing),
        settles && !missing.isEmpty(),
        !added.isEmpty());
  }

  static RowMerge keyed(Change ours, Change theirs, List<String> target, Keep keep) {
    List<String> removed = new ArrayList<>(ours.removed());
    List<String> added = new ArrayList<>(ours.added());
    List<String> missing = keys(minus(removed, target));
    List<String> both =
        keys(theirs.added()).stream()
            .filter(key -> keys(added).contains(key) && !missing.contains(key))
            .toList();
    Predicate<String> disputed = row -> missing.contains(key(row)) || both.contains(key(row));
    Map<String, List<String>> conflicts = new TreeMap<>();
    List<String> rows = target;
    if (keep == Keep.SOURCE) {
      rows = minus(target, theirs.added().stream().filter(disputed).toList());
    } else {
      removed.removeIf(disputed);
      added.removeIf(disputed);
    }
    if (keep == Keep.NEITHER) {
      conflicts.put(ROW, missing);
      conflicts.put(KEY, both);
    }
    conflicts.put(DUPLICATE, duplicates(removed, added, rows));
    conflicts.values().removeIf(List::isEmpty);
    return new RowMerge(
        plus(minus(rows, removed), added),
        conflicts,
        keep != Keep.NEITHER && !(missing.isEmpty() && both.isEmpty()),
        !(keep == Keep.TARGET ? added : ours.added()).isEmpty());
  }

  private static List<String> duplicates(
      List<String> removed, List<String> added, List<String> target) {
    List<String> twice = minus(keys(added), keys(added).stream().distinct().toList());
    return keys(added).stream()
        .filter(
            key ->
                twice.contains(key) || (!keys(removed).contains(key) && keys(target).contains(key)))
        .toList();
  }

  /** Takes away one copy for each of the others, as far as there are any. */
  static List<String> minus(List<String> rows, List<String> others) {
    List<String> left = new ArrayList<>(rows);
    others.forEach(left::remove);
    return left;
  }

  private static List<String> plus(List<String> rows, List<String> others) {
    return Stream.concat(rows.stream(), others.stream()).sorted().toList();
  }

  private static List<String> keys(List<String> rows) {
    return rows.stream().map(RowMerge::key).toList();
  }

  static String key(String row) {
    return row.substring(0, row.indexOf('|'));
  }
}
