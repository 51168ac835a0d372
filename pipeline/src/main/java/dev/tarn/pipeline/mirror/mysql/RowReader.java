package dev.tarn.pipeline.mirror.mysql;

import static java.util.stream.Collectors.toSet;

import dev.tarn.pipeline.mirror.source.Changes;
import dev.tarn.pipeline.mirror.source.Row;
import dev.tarn.pipeline.mirror.source.SourceColumn;
import dev.tarn.pipeline.mirror.source.SourceTable;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads a table's rows from the log, in the shape that the mirror has of it. */
final class RowReader {
  /** The start of the names of the hidden columns behind MariaDB's long unique keys. */
  private static final String HASH = "db_row_hash_";

  private final SourceTable table;
  private final List<Cell> cells = new ArrayList<>();

  /** For each logged column, its place in the shape, or -1. */
  private final List<Integer> places = new ArrayList<>();

  private RowReader(SourceTable table) {
    this.table = table;
  }

  /** Absent unless the log agrees with the shape in names, order, types and key. */
  static Optional<RowReader> of(SourceTable table, TableMap map, Charsets charsets) {
    RowReader reader = new RowReader(table);
    List<String> names =
        table.columns().stream().map(column -> Shapes.folded(column.name())).toList();
    for (LoggedColumn logged : map.columns()) {
      int place = names.indexOf(logged.name);
      Optional<SourceColumn> column =
          place < 0 ? Optional.empty() : Optional.of(table.columns().get(place));
      Optional<Cell> cell =
          Cell.of(
              logged,
              column.map(known -> Declared.of(known).family()).orElse(Declared.Family.UNKNOWN),
              charsets);
      if (cell.isEmpty()
          || !column
              .map(known -> known.type().equals(cell.get().type()))
              .orElse(logged.name.startsWith(HASH))) {
        return Optional.empty();
      }
      reader.cells.add(cell.get());
      reader.places.add(place);
    }
    Set<String> key =
        table.key().stream()
            .map(id -> Shapes.folded(table.column(id).orElseThrow().name()))
            .collect(toSet());
    boolean complete =
        reader.places.stream()
            .filter(place -> place >= 0)
            .toList()
            .equals(IntStream.range(0, names.size()).boxed().toList());
    return complete && (key.isEmpty() || key.equals(map.key()))
        ? Optional.of(reader)
        : Optional.empty();
  }

  SourceTable table() {
    return table;
  }

  /** Returns how many changes it delivered, or nothing if the event lacks some of their values. */
  OptionalInt deliver(LogEvent event, Changes changes) {
    Bytes rows = event.body();
    rows.skip(8);
    if (event.hasExtraData()) {
      rows.skip(rows.count(2) - 2);
    }
    int columns = rows.packed();
    BitSet first = rows.bits(columns).get(0, columns);
    BitSet second =
        event.kind() == LogEvent.Kind.UPDATE ? rows.bits(columns).get(0, columns) : first;
    if (columns != cells.size() || !isWhole(first) || !isWhole(second)) {
      return OptionalInt.empty();
    }
    int count = 0;
    for (; rows.remaining() > 0; count++) {
      Row row = read(rows, first);
      switch (event.kind()) {
        case INSERT -> changes.insert(table.id(), row);
        case UPDATE -> changes.update(table.id(), row, read(rows, second));
        default -> changes.delete(table.id(), row);
      }
    }
    return OptionalInt.of(count);
  }

  private boolean isWhole(BitSet present) {
    return IntStream.range(0, places.size()).allMatch(i -> present.get(i) || places.get(i) < 0);
  }

  private Row read(Bytes rows, BitSet present) {
    BitSet nulls = rows.bits(present.cardinality());
    @Nullable String[] values = new String[table.columns().size()];
    int seen = 0;
    for (int i = present.nextSetBit(0); i >= 0; i = present.nextSetBit(i + 1)) {
      String value = nulls.get(seen++) ? null : cells.get(i).reader().apply(rows);
      if (places.get(i) >= 0) {
        values[places.get(i)] = value;
      }
    }
    return new Row(values);
  }
}
