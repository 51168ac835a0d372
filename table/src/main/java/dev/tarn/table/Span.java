package dev.tarn.table;

import dev.tarn.catalog.BranchId;
import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Tails;
import dev.tarn.common.Cancellation;
import dev.tarn.table.tail.Moves;
import dev.tarn.table.tail.RowSets;
import dev.tarn.table.tail.TailPiece;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.roaringbitmap.RoaringBitmap;

/** The commits of a branch after {@code base}, up to {@code head}. */
record Span(BranchId branch, CatalogSnapshot base, CatalogSnapshot head) {
  Tails.Interim interim(Warehouse warehouse, ObjectId object) {
    return warehouse.catalog().tails().interim(branch, object, base.commit(), head.commit());
  }

  /**
   * Where rows of the base lie at the head, after upkeep's moves. A row that was removed before a
   * move keeps a position that is not live there.
   */
  Map<String, RoaringBitmap> follow(
      Warehouse warehouse,
      ObjectId table,
      Map<String, RoaringBitmap> rows,
      Cancellation cancellation) {
    Map<String, RoaringBitmap> now = rows;
    for (Tails.Piece piece :
        warehouse.catalog().tails().ofUpkeep(branch, table, base.commit(), head.commit())) {
      Moves moves = TailPiece.read(piece).moves();
      now = moves.follow(now);
      Map<String, RoaringBitmap> others = RowSets.minus(now, moves.shuffled());
      Map<String, RoaringBitmap> lost = RowSets.minus(now, others);
      if (!lost.isEmpty()) {
        List<CommitId> parent = new ArrayList<>();
        warehouse
            .catalog()
            .forEachCommit(
                piece.commit(),
                piece.commit(),
                commit -> parent.add(commit.parent().orElseThrow()));
        Function<CommitId, Table> at =
            commit -> warehouse.table(warehouse.catalog().at(commit).entry(table).orElseThrow());
        Map<String, RoaringBitmap> found =
            ByValue.find(
                warehouse,
                at.apply(parent.get(0)),
                lost,
                at.apply(new CommitId(piece.commit())),
                moves.targets(),
                cancellation);
        now = RowSets.union(others, RowSets.count(found) < RowSets.count(lost) ? lost : found);
      }
    }
    return now;
  }
}
