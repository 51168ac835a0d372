package dev.tarn.table.merge;

import static java.util.stream.Collectors.toSet;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.table.Table;
import dev.tarn.table.scan.LiveFile;
import dev.tarn.table.tail.Moves;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * The rows that one version of a table has lost and gained over another, under the later one's
 * columns. It starts from their places, and cancels equal rows only as far as it is asked to.
 */
final class Difference {
  /** Reading so many rows costs less than the rest of a merge. */
  private static final long CHEAP_ROWS = 1 << 19;

  private final Workspace workspace;
  private final Lens lens;
  private final Displacement displaced;
  private final Trail trail;
  private final BooleanSupplier keepsKeys;
  private RowSet removed;
  private RowSet added;

  /** The removed rows that may equal an added one. */
  private RowSet doubtful;

  private Difference(
      Workspace workspace,
      Displacement displaced,
      Set<Integer> ignored,
      List<Moves> moves,
      BooleanSupplier keepsKeys) {
    this.workspace = workspace;
    this.keepsKeys = keepsKeys;
    this.displaced = displaced;
    this.lens =
        Lens.comparing(workspace, displaced.came().table().metadata(), displaced.gone().table())
            .ignoring(ignored);
    this.trail = new Trail(moves, displaced.came());
    Pairs moved = trail.from(displaced.gone());
    removed = displaced.gone().minus(moved.first());
    added = displaced.came().minus(moved.second());
    doubtful = removed;
  }

  static Difference between(Version earlier, Version later, Workspace workspace) {
    return between(earlier, later, Set.of(), workspace);
  }

  /** A row that has changed only in the {@code ignored} fields has not changed. */
  static Difference between(
      Version earlier, Version later, Set<Integer> ignored, Workspace workspace) {
    Table from = earlier.table();
    Table to = later.table();
    Displacement displaced = Displacement.between(from, to, workspace);
    boolean moved =
        !displaced.gone().isEmpty()
            && !displaced.came().isEmpty()
            && Lens.droppedIn(from.metadata(), to.metadata().schema()).isEmpty();
    return new Difference(
        workspace,
        displaced,
        ignored,
        moved ? workspace.moves(later.entry().id(), earlier.side(), later.side()) : List.of(),
        () ->
            earlier.side().isCommit()
                && later.side().isCommit()
                && workspace
                    .catalog()
                    .ancestry()
                    .onlyUpdated(
                        later.entry().id(), earlier.side().snapshot(), later.side().snapshot()));
  }

  /** Rows of the earlier version. */
  RowSet removed() {
    return removed;
  }

  /** Rows of the later version. */
  RowSet added() {
    return added;
  }

  /** What tells rows apart in the later version. */
  Lens lens() {
    return lens;
  }

  boolean isEmpty() {
    return removed.isEmpty() && added.isEmpty();
  }

  /** Whether the history proves that each added row has the primary key of a removed one. */
  boolean keepsKeys() {
    return keepsKeys.getAsBoolean();
  }

  /** Whether no removed row equals an added one. */
  boolean isExact() {
    return doubtful.isEmpty() || added.isEmpty();
  }

  /** Whether the versions have the same rows. */
  boolean isNone() {
    return removed.count() == added.count() && exact().isEmpty();
  }

  @CanIgnoreReturnValue
  Difference exact() {
    cancel(doubtful);
    return this;
  }

  /**
   * Cancels the rows that upkeep may have moved. Those that a user deleted from files which remain
   * are left in doubt if the files are large, since a few such rows can cost a scan of them all. So
   * are all, if the history shows that the trail has missed no move.
   */
  void cancelMoved() {
    if (isCheap(doubtful)) {
      cancel(doubtful);
    } else if (!(trail.isExact() && keepsKeys())) {
      Set<String> remaining =
          added.table().liveFiles().stream().map(LiveFile::location).collect(toSet());
      RowSet deleted = doubtful.within(remaining::contains);
      cancel(isCheap(deleted) ? doubtful : doubtful.minus(deleted));
    }
  }

  private static boolean isCheap(RowSet rows) {
    return rows.files().stream().mapToLong(file -> file.data().recordCount()).sum() <= CHEAP_ROWS;
  }

  private void cancel(RowSet some) {
    Pairs equal = Pairs.byValue(workspace, lens, some, added);
    removed = removed.minus(equal.first());
    added = added.minus(equal.second());
    doubtful = doubtful.minus(some);
  }

  /**
   * Those of the earlier version's rows that the later has where they were or where upkeep put
   * them.
   */
  Pairs locate(RowSet rows) {
    RowSet still = rows.minus(displaced.gone());
    Pairs moved = trail.from(rows.minus(still));
    return new Pairs(still.plus(moved.first()), moved.second().plus(still));
  }

  /** The later version's rows that the earlier does not have in the same place. */
  RowSet elsewhere() {
    return displaced.came();
  }
}
