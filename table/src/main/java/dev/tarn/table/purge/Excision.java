package dev.tarn.table.purge;

import static java.util.stream.Collectors.toSet;

import dev.tarn.table.tail.Moves;
import dev.tarn.table.tail.RowSets;
import dev.tarn.table.tail.TailPiece;
import dev.tarn.table.tail.TailRow;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.PeekableIntIterator;
import org.roaringbitmap.RoaringBitmap;

/** The rows that go, by file or piece, and where that leaves the others. */
final class Excision {
  private final Map<String, RoaringBitmap> removed = new HashMap<>();

  /** What takes a source's place. It is absent for a file that loses all its rows. */
  private final Map<String, Optional<String>> successors = new HashMap<>();

  void add(String source, RoaringBitmap positions, Optional<String> successor) {
    removed.put(source, positions);
    successors.put(source, successor);
  }

  boolean touches(String source) {
    return removed.containsKey(source);
  }

  RoaringBitmap of(String source) {
    return removed.getOrDefault(source, new RoaringBitmap());
  }

  long rows() {
    return RowSets.count(removed);
  }

  Optional<String> successorOf(String source) {
    return successors.getOrDefault(source, Optional.of(source));
  }

  /** Where those of some positions that stay then are. */
  RoaringBitmap shifted(String source, RoaringBitmap positions) {
    if (!touches(source)) {
      return positions;
    }
    RoaringBitmap result = new RoaringBitmap();
    PeekableIntIterator gone = of(source).getIntIterator();
    int before = 0;
    for (int position : RoaringBitmap.andNot(positions, of(source))) {
      for (; gone.hasNext() && gone.peekNext() < position; gone.next()) {
        before++;
      }
      result.add(position - before);
    }
    return result;
  }

  Map<String, RoaringBitmap> shifted(Map<String, RoaringBitmap> rows) {
    Map<String, RoaringBitmap> result = new HashMap<>();
    rows.forEach(
        (source, positions) -> {
          RoaringBitmap left = shifted(source, positions);
          successorOf(source)
              .filter(unused -> !left.isEmpty())
              .ifPresent(successor -> result.put(successor, left));
        });
    return result;
  }

  TailPiece applyTo(TailPiece piece, long commit) {
    RoaringBitmap gone = of(TailRow.sourceOf(commit));
    Moves moves = piece.moves();
    return new TailPiece(
        IntStream.range(0, piece.rows().size())
            .filter(position -> !gone.contains(position))
            .mapToObj(piece.rows()::get)
            .toList(),
        shifted(piece.removed()),
        new Moves(
            moves.runs().stream().flatMap(run -> shifted(run).stream()).toList(),
            shifted(moves.shuffled()),
            moves.targets().stream()
                .flatMap(target -> successorOf(target).stream())
                .collect(toSet())));
  }

  /**
   * A row may go from only one end, as when the other lacks the judged column. The run then breaks
   * there.
   */
  private List<Moves.Run> shifted(Moves.Run run) {
    Optional<String> source = successorOf(run.source());
    Optional<String> target = successorOf(run.target());
    if (!touches(run.source()) && !touches(run.target())) {
      return List.of(run);
    } else if (source.isEmpty() || target.isEmpty()) {
      return List.of();
    }
    RoaringBitmap fromSource = of(run.source());
    RoaringBitmap fromTarget = of(run.target());
    List<Moves.Run> parts = new ArrayList<>();
    boolean broken = true;
    int place = run.first();
    for (IntIterator all = run.positions().getIntIterator(); all.hasNext(); place++) {
      int position = all.next();
      if (fromTarget.contains(place)) {
        continue;
      } else if (fromSource.contains(position)) {
        broken = true;
        continue;
      } else if (broken) {
        parts.add(
            new Moves.Run(
                source.get(), new RoaringBitmap(), target.get(), place - fromTarget.rank(place)));
        broken = false;
      }
      parts.get(parts.size() - 1).positions().add(position);
    }
    return parts.stream()
        .map(
            part ->
                new Moves.Run(
                    part.source(),
                    shifted(run.source(), part.positions()),
                    part.target(),
                    part.first()))
        .toList();
  }
}
