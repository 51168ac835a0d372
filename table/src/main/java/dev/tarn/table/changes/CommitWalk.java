package dev.tarn.table.changes;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tarn.catalog.Effect;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Revision;
import dev.tarn.catalog.Tails;
import dev.tarn.common.Cancellation;
import dev.tarn.duck.DuckSession;
import dev.tarn.table.Warehouse;
import dev.tarn.table.changes.Difference.InFile;
import dev.tarn.table.changes.Difference.Loose;
import dev.tarn.table.changes.Difference.Sign;
import dev.tarn.table.scan.LiveFile;
import dev.tarn.table.tail.Cells;
import dev.tarn.table.tail.RowSets;
import dev.tarn.table.tail.TailPiece;
import dev.tarn.table.tail.TailRow;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.TableMetadata;
import org.roaringbitmap.RoaringBitmap;

/** Goes through a table's revisions in order, and tells the difference that each one made. */
final class CommitWalk {
  private static final int PIECES_AT_ONCE = 1024;
  private static final long KEPT_BYTES = 16 << 20;
  private static final int BYTES_OF_A_ROW = 200;

  private final Warehouse warehouse;
  private final Cancellation cancellation;
  private final ObjectId table;
  private final Consumer<Difference> differences;
  private final Shape shape;
  private final FileDifferences files;

  /** A row that is removed from a tail was mostly added shortly before. */
  private final Cache<Long, List<Cells>> rowsByCommit =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .maximumWeight(KEPT_BYTES)
          .<Long, List<Cells>>weigher(
              (commit, rows) ->
                  rows.stream().mapToInt(row -> BYTES_OF_A_ROW + (int) row.bytes()).sum())
          .build();

  /** The latest commits, which did no more than add a piece each. They are read together. */
  private final List<Long> unread = new ArrayList<>();

  private Optional<Entry> current;
  private Map<String, DataFile> currentFiles = Map.of();

  CommitWalk(
      Warehouse warehouse,
      DuckSession session,
      ObjectId table,
      Shape shape,
      Optional<Entry> first,
      Consumer<Difference> differences) {
    this.shape = shape;
    this.warehouse = warehouse;
    this.cancellation = session.cancellation();
    this.table = table;
    this.differences = differences;
    this.files = new FileDifferences(warehouse, session);
    this.current = first.filter(Entry::live);
  }

  void step(Revision revision) {
    cancellation.check();
    long commit = revision.commit().id().value();
    Optional<Entry> next = Optional.of(revision.entry()).filter(Entry::live);
    if ((revision.effect() == Effect.ROWS || revision.effect() == Effect.UPDATED)
        && onlyAddsPiece(revision.entry(), commit)) {
      unread.add(commit);
      if (unread.size() == PIECES_AT_ONCE) {
        finish();
      }
    } else {
      finish();
      currentFiles = Map.of();
      if (revision.effect() != Effect.MOVED) {
        differences.accept(between(commit, stateOf(current), stateOf(next)));
      }
    }
    current = next;
  }

  private boolean onlyAddsPiece(Entry next, long commit) {
    return current.isPresent()
        && next.live()
        && next.version().equals(current.get().version())
        && next.tail().last() == commit
        && next.tail().after() == current.get().tail().after();
  }

  /** Tells the differences that are still held back. */
  void finish() {
    if (unread.isEmpty()) {
      return;
    }
    for (Tails.Piece stored : pieces(unread.get(0), unread.get(unread.size() - 1))) {
      differences.accept(of(stored.commit(), TailPiece.read(stored)));
    }
    unread.clear();
  }

  private List<Tails.Piece> pieces(long first, long last) {
    return warehouse.catalog().tails().chain(table, first - 1, last, commit -> false);
  }

  private Difference of(long commit, TailPiece piece) {
    List<Loose> loose = new ArrayList<>();
    List<InFile> inFiles = new ArrayList<>();
    TableMetadata version = warehouse.metadata(current.orElseThrow().version());
    piece.rows().forEach(row -> loose.add(new Loose(Sign.ADDED, version, row)));
    if (!piece.rows().isEmpty()) {
      rowsByCommit.put(commit, piece.rows());
    }
    piece
        .removed()
        .forEach(
            (source, positions) -> {
              if (TailRow.isSource(source)) {
                List<Cells> rows = rowsAddedBy(TailRow.commitOf(source));
                positions.stream()
                    .forEach(
                        position ->
                            loose.add(new Loose(Sign.REMOVED, version, rows.get(position))));
              } else {
                inFiles.add(removedFrom(version, source, positions));
              }
            });
    return new Difference(commit, loose, inFiles);
  }

  private List<Cells> rowsAddedBy(long commit) {
    return rowsByCommit.get(commit, unused -> TailPiece.read(pieces(commit, commit).get(0)).rows());
  }

  private InFile removedFrom(TableMetadata version, String location, RoaringBitmap positions) {
    if (currentFiles.isEmpty()) {
      currentFiles =
          warehouse.manifests().liveFiles(version).stream()
              .collect(toMap(LiveFile::location, LiveFile::data, (one, again) -> one));
    }
    return new InFile(
        Sign.REMOVED, version, requireNonNull(currentFiles.get(location), location), positions);
  }

  private Optional<State> stateOf(Optional<Entry> entry) {
    return entry
        .map(warehouse::table)
        .map(version -> new State(version.metadata(), version.tail()));
  }

  private Difference between(long commit, Optional<State> before, Optional<State> after) {
    // The same positions then hold other values, so none of them may cancel.
    if (before.isPresent()
        && after.isPresent()
        && !shape
            .droppedIn(before.get().metadata())
            .equals(shape.droppedIn(after.get().metadata()))) {
      return between(commit, before, Optional.empty())
          .and(between(commit, Optional.empty(), after));
    }
    return new Difference(
        commit,
        Stream.concat(onlyIn(before, after, Sign.REMOVED), onlyIn(after, before, Sign.ADDED))
            .toList(),
        files.between(before, after));
  }

  private static Stream<Loose> onlyIn(Optional<State> state, Optional<State> other, Sign sign) {
    Map<String, RoaringBitmap> shared =
        RowSets.of(other.map(version -> version.tail().rows()).orElse(List.of()));
    return state.stream()
        .flatMap(
            version ->
                version.tail().rows().stream()
                    .filter(row -> !row.isAmong(shared))
                    .map(row -> new Loose(sign, version.metadata(), row.cells())));
  }
}
