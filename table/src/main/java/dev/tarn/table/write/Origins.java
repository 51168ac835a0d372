package dev.tarn.table.write;

import dev.tarn.common.Quoting;
import dev.tarn.duck.DuckSession;
import dev.tarn.duck.Rows;
import dev.tarn.table.scan.Scan;
import dev.tarn.table.tail.Moves;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.arrow.vector.BigIntVector;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.roaringbitmap.RoaringBitmap;

/**
 * Learns where the rows of new files came from. Each row carries its {@link Scan#ROW} through the
 * write in a last column, so the answer holds in whatever order DuckDB wrote them.
 */
public final class Origins {
  /** Its id is in the range that Iceberg keeps from tables, and no metadata column has it. */
  static final NestedField COLUMN =
      NestedField.optional(Integer.MAX_VALUE - 199, Scan.ROW, Types.LongType.get());

  /** Rows that are dealt out to new partitions make few runs, but take two bytes each in them. */
  private static final long SPARE_BYTES = 512 << 10;

  private final Scan scan;
  private final long mostRuns;
  private final List<Moves.Run> runs = new ArrayList<>();
  private final Map<String, RoaringBitmap> all = new HashMap<>();
  private final Set<String> targets = new HashSet<>();

  /** Past {@code mostRuns}, it notes only which rows went into which files. */
  public Origins(Scan scan, long mostRuns) {
    this.scan = scan;
    this.mostRuns = mostRuns;
  }

  void read(DuckSession session, Path staged, String target) {
    targets.add(target);
    String sql =
        "SELECT file_row_number, origin FROM read_parquet(%s, hive_partitioning := false, schema := MAP {%d: {name: 'origin', type: 'BIGINT', default_value: NULL}})"
            .formatted(Quoting.literal(staged.toString()), COLUMN.fieldId());
    Moves.Run run = null;
    long next = -1;
    int last = -1;
    try (Rows rows = session.stream(sql)) {
      while (rows.next()) {
        BigIntVector places = (BigIntVector) rows.batch().getVector(0);
        BigIntVector origins = (BigIntVector) rows.batch().getVector(1);
        for (int i = 0; i < rows.batch().getRowCount(); i++) {
          String source = scan.sourceOf(origins.get(i));
          int position = scan.positionOf(origins.get(i));
          if (run == null
              || places.get(i) != next
              || position <= last
              || !source.equals(run.source())) {
            run = begin(source, target, (int) places.get(i));
          }
          run.positions().add(position);
          next = places.get(i) + 1;
          last = position;
        }
      }
    }
  }

  private Moves.Run begin(String source, String target, int first) {
    if (runs.size() > mostRuns) {
      return new Moves.Run(
          source, all.computeIfAbsent(source, unused -> new RoaringBitmap()), target, first);
    }
    Moves.Run run = new Moves.Run(source, new RoaringBitmap(), target, first);
    runs.add(run);
    return run;
  }

  public Moves moves() {
    boolean exact = all.isEmpty();
    runs.forEach(
        run ->
            all.computeIfAbsent(run.source(), unused -> new RoaringBitmap()).or(run.positions()));
    // A tail's rows are few, and cannot be found by value.
    boolean affordable =
        scan.tailRows() > 0
            || bytes(runs.stream().map(Moves.Run::positions))
                <= bytes(all.values().stream()) + SPARE_BYTES;
    return exact && affordable ? Moves.exactly(runs) : new Moves(List.of(), all, targets);
  }

  private static long bytes(Stream<RoaringBitmap> bitmaps) {
    return bitmaps
        .mapToLong(
            positions -> {
              positions.runOptimize();
              return positions.serializedSizeInBytes();
            })
        .sum();
  }
}
