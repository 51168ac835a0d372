package dev.tarn.table.tail;

import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.roaringbitmap.RoaringBitmap;

/** Sets of rows, as positions by source. Their bitmaps are shared, so nothing here changes one. */
public final class RowSets {
  private RowSets() {}

  public static long count(Map<String, RoaringBitmap> rows) {
    return rows.values().stream().mapToLong(RoaringBitmap::getLongCardinality).sum();
  }

  public static Map<String, RoaringBitmap> of(Collection<TailRow> rows) {
    Map<String, RoaringBitmap> positions = new HashMap<>();
    rows.forEach(
        row ->
            positions
                .computeIfAbsent(row.source(), unused -> new RoaringBitmap())
                .add(row.position()));
    return positions;
  }

  public static Map<String, RoaringBitmap> union(
      Map<String, RoaringBitmap> some, Map<String, RoaringBitmap> more) {
    Map<String, RoaringBitmap> all = new HashMap<>(some);
    addTo(all, more);
    return all;
  }

  static void addTo(Map<String, RoaringBitmap> all, Map<String, RoaringBitmap> more) {
    more.forEach(
        (source, positions) -> all.merge(source, positions, (a, b) -> RoaringBitmap.or(a, b)));
  }

  public static Map<String, RoaringBitmap> minus(
      Map<String, RoaringBitmap> rows, Map<String, RoaringBitmap> others) {
    Map<String, RoaringBitmap> left = new HashMap<>(rows);
    left.replaceAll(
        (source, positions) ->
            others.containsKey(source)
                ? RoaringBitmap.andNot(positions, others.get(source))
                : positions);
    left.values().removeIf(RoaringBitmap::isEmpty);
    return left;
  }

  public static Map<String, RoaringBitmap> common(
      Map<String, RoaringBitmap> rows, Map<String, RoaringBitmap> others) {
    Map<String, RoaringBitmap> common = within(rows, others::containsKey);
    common.replaceAll((source, positions) -> RoaringBitmap.and(positions, others.get(source)));
    common.values().removeIf(RoaringBitmap::isEmpty);
    return common;
  }

  /** The rows of some of the sources. */
  public static Map<String, RoaringBitmap> within(
      Map<String, RoaringBitmap> rows, Predicate<String> sources) {
    Map<String, RoaringBitmap> some = new HashMap<>(rows);
    some.keySet().removeIf(sources.negate());
    return some;
  }
}
