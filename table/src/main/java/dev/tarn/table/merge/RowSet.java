package dev.tarn.table.merge;

import dev.tarn.table.Graft;
import dev.tarn.table.Table;
import dev.tarn.table.scan.LiveFile;
import dev.tarn.table.tail.RowSets;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.roaringbitmap.RoaringBitmap;

/** Some rows of one version of a table, by source and position. */
record RowSet(Table table, Map<String, RoaringBitmap> positions) {
  static RowSet none(Table table) {
    return new RowSet(table, Map.of());
  }

  /** It includes what equality deletes have taken, which a scan leaves out. */
  static RowSet all(Table table) {
    Map<String, RoaringBitmap> all = RowSets.of(table.tailRows());
    table.liveFiles().forEach(file -> all.put(file.location(), table.liveRows(file)));
    all.values().removeIf(RoaringBitmap::isEmpty);
    return new RowSet(table, all);
  }

  boolean isEmpty() {
    return positions.isEmpty();
  }

  long count() {
    return RowSets.count(positions);
  }

  /** Other rows of the same version. */
  RowSet at(Map<String, RoaringBitmap> others) {
    return new RowSet(table, others);
  }

  RowSet plus(RowSet other) {
    return at(RowSets.union(positions, other.positions));
  }

  RowSet minus(RowSet other) {
    return at(RowSets.minus(positions, other.positions));
  }

  RowSet within(Predicate<String> sources) {
    return at(RowSets.within(positions, sources));
  }

  /** The files in which any of them lies. */
  List<LiveFile> files() {
    return table.liveFiles().stream()
        .filter(file -> positions.containsKey(file.location()))
        .toList();
  }

  /** The table with just these rows. */
  Table asTable() {
    return Graft.only(table, positions);
  }
}
