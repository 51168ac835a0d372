package dev.tarn.dialect.value;

import dev.tarn.duck.Rows;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import org.apache.arrow.vector.ValueVector;
import org.jspecify.annotations.Nullable;

/** Reads a result once, row by row, as PostgreSQL's text forms. The caller closes the rows. */
public final class TextRows implements Iterator<List<@Nullable String>> {
  private final Rows rows;
  private final List<Codec> codecs;
  private List<? extends ValueVector> vectors = List.of();
  private int rowCount;
  private int row;
  private boolean ended;

  public TextRows(Rows rows, ZoneId zone) {
    this.rows = rows;
    this.codecs = rows.columns().stream().map(column -> Codec.of(column.type(), zone)).toList();
  }

  /** The rows that are left, for a result known to be small. */
  public List<List<@Nullable String>> toList() {
    List<List<@Nullable String>> all = new ArrayList<>();
    forEachRemaining(all::add);
    return all;
  }

  @Override
  public boolean hasNext() {
    while (!ended && row == rowCount) {
      ended = !rows.next();
      if (!ended) {
        vectors = rows.batch().getFieldVectors();
        rowCount = rows.batch().getRowCount();
        row = 0;
      }
    }
    return !ended;
  }

  @Override
  public List<@Nullable String> next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    List<@Nullable String> cells = new ArrayList<>(codecs.size());
    for (int i = 0; i < codecs.size(); i++) {
      ValueVector vector = vectors.get(i);
      cells.add(vector.isNull(row) ? null : codecs.get(i).textOf(vector, row).toString());
    }
    row++;
    return cells;
  }
}
