package dev.tarn.table.scan;

import dev.tarn.table.tail.RowSets;
import dev.tarn.table.tail.TailRow;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.roaringbitmap.RoaringBitmap;

/** Some of a table's rows: the live ones of these files, and these of its tail. */
public record Sources(List<LiveFile> files, List<TailRow> tail) {
  public static Sources of(List<LiveFile> files) {
    return new Sources(files, List.of());
  }

  public boolean isEmpty() {
    return files.isEmpty() && tail.isEmpty();
  }

  /** Those of a file or a piece that is none of the other's. */
  public Sources without(Sources other) {
    Set<String> known = new HashSet<>();
    other.files.forEach(file -> known.add(file.location()));
    Map<String, RoaringBitmap> rows = RowSets.of(other.tail);
    return new Sources(
        files.stream().filter(file -> !known.contains(file.location())).toList(),
        tail.stream().filter(row -> !row.isAmong(rows)).toList());
  }
}
