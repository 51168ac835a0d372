package dev.tarn.table.tail;

import dev.tarn.catalog.Tails;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.roaringbitmap.RoaringBitmap;

/**
 * What a tail's pieces add up to.
 *
 * @param rows those that no later piece has removed, oldest first
 * @param removed the positions that it takes from data files, by location
 */
public record Tail(List<TailRow> rows, Map<String, RoaringBitmap> removed) {
  public static final Tail EMPTY = new Tail(List.of(), Map.of());

  /** The tail after more pieces, the last of which is the last of some version's. */
  Tail followedBy(List<Tails.Piece> pieces) {
    List<TailRow> all = new ArrayList<>(rows);
    Map<String, RoaringBitmap> gone = new HashMap<>(removed);
    for (Tails.Piece stored : pieces) {
      TailPiece piece = TailPiece.read(stored);
      // A piece that was committed during a flush may remove a row that this flush then moved.
      gone = piece.moves().isEmpty() ? gone : piece.moves().follow(gone);
      RowSets.addTo(gone, piece.removed());
      all.addAll(piece.rowsAt(stored.commit()));
    }
    Map<String, RoaringBitmap> ofRows = RowSets.within(gone, TailRow::isSource);
    if (!ofRows.isEmpty()) {
      all.removeIf(row -> row.isAmong(ofRows));
      gone.keySet().removeAll(ofRows.keySet());
    }
    return new Tail(Collections.unmodifiableList(all), Collections.unmodifiableMap(gone));
  }
}
