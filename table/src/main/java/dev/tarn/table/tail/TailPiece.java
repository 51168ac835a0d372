package dev.tarn.table.tail;

import dev.tarn.catalog.Bytes;
import dev.tarn.catalog.TailChange;
import dev.tarn.catalog.Tails;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.roaringbitmap.RoaringBitmap;

/**
 * What one commit adds to a tail: a user's rows and removals, or upkeep's moves.
 *
 * @param removed positions by source, all of which were live before the commit
 * @param purged the changes that a purge has taken out of it, which the entries of its table still
 *     count
 */
public record TailPiece(
    List<Cells> rows, Map<String, RoaringBitmap> removed, Moves moves, int purged) {
  public TailPiece(List<Cells> rows, Map<String, RoaringBitmap> removed, Moves moves) {
    this(rows, removed, moves, 0);
  }

  /** What is left of it, as a piece that counts the same. */
  public TailPiece reducedTo(TailPiece rest) {
    return new TailPiece(
        rest.rows, rest.removed, rest.moves, Math.toIntExact(changedRows() - rest.changedRows()));
  }

  public static TailPiece of(Moves moves) {
    return new TailPiece(List.of(), Map.of(), moves);
  }

  public static TailPiece read(Tails.Piece stored) {
    try {
      return PieceFormat.read(stored.content().buffer());
    } catch (IOException | RuntimeException damage) {
      throw new TarnException(
              ErrorCode.DAMAGED_DATA,
              "the rows that commit %d wrote to a table's tail are damaged",
              stored.commit())
          .causedBy(damage);
    }
  }

  /** Its rows, once this commit has added them. */
  public List<TailRow> rowsAt(long commit) {
    return IntStream.range(0, rows.size())
        .mapToObj(i -> new TailRow(commit, i, rows.get(i)))
        .toList();
  }

  /** How many rows it changes. An update both removes and adds its row, and counts once. */
  public long changedRows() {
    return Math.max(rows.size(), RowSets.count(removed)) + purged;
  }

  public Bytes bytes() {
    return new Bytes(PieceFormat.write(this));
  }

  /** What the catalog stores, unless it says nothing. */
  public Optional<TailChange.Addition> stored() {
    return rows.isEmpty() && removed.isEmpty() && moves.isEmpty()
        ? Optional.empty()
        : Optional.of(new TailChange.Addition(bytes(), changedRows(), !removed.isEmpty()));
  }
}
