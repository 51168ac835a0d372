package dev.tarn.table;

import static java.util.Objects.requireNonNull;

import dev.tarn.catalog.Change;
import dev.tarn.catalog.Effect;
import dev.tarn.catalog.TailChange;
import dev.tarn.common.Cancellation;
import dev.tarn.table.scan.LiveFile;
import dev.tarn.table.tail.Moves;
import dev.tarn.table.tail.RowSets;
import dev.tarn.table.tail.TailPiece;
import dev.tarn.table.write.DeleteWriter;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.util.DeleteFileSet;
import org.roaringbitmap.RoaringBitmap;

/**
 * Puts rewritten files in the place of their sources, in a version that may be later than the one
 * that was read. The tail plays no part in the rewrite: its removals follow the moves.
 */
final class Compaction {
  private final Warehouse warehouse;
  private final Table read;
  private final List<LiveFile> sources;
  private final MovedRows written;
  private final Cancellation cancellation;

  Compaction(
      Warehouse warehouse,
      Table read,
      List<LiveFile> sources,
      MovedRows written,
      Cancellation cancellation) {
    this.warehouse = warehouse;
    this.read = read.beneathTail();
    this.sources = sources;
    this.written = written;
    this.cancellation = cancellation;
  }

  /** The change to make to {@code head}, unless that has overtaken the rewrite. */
  Optional<Change> change(Table head, Attempt attempt, SnapshotWriter snapshots) {
    Table filed = head.beneathTail();
    Map<String, LiveFile> others = new HashMap<>();
    filed.liveFiles().forEach(file -> others.put(file.location(), file));
    List<LiveFile> now = new ArrayList<>();
    Map<String, RoaringBitmap> late = new HashMap<>();
    for (LiveFile source : sources) {
      LiveFile current = others.remove(source.location());
      if (current == null || !followsFrom(source, current, filed)) {
        return Optional.empty();
      }
      now.add(current);
      late.put(
          source.location(),
          RoaringBitmap.andNot(filed.deletedFrom(current), read.deletedFrom(source)));
    }
    if (!sameLayout(filed.metadata())) {
      return Optional.empty();
    }
    List<DataFile> targets =
        ChangeSet.EMPTY
            .adding(written.files(), false)
            .under(written.declaredIn(filed.metadata()))
            .added();
    Map<String, RoaringBitmap> byTail = RowSets.minus(head.tail().removed(), late);
    Found found = find(late, byTail);
    List<DeleteWriter.Deletion> deletions =
        targets.stream()
            .filter(file -> found.deleted().containsKey(file.location()))
            .map(
                file ->
                    new DeleteWriter.Deletion(
                        file, requireNonNull(found.deleted().get(file.location()))))
            .toList();
    List<DeleteFile> idle = idleDeletes(now, others.values());
    // Iceberg lets a rewrite add delete files only in the place of others.
    if (idle.isEmpty() && !deletions.isEmpty()) {
      return Optional.empty();
    }
    List<ContentFile<?>> gone = new ArrayList<>(idle);
    now.forEach(file -> gone.add(file.data()));
    Change change =
        new VersionWriter(warehouse, attempt, head, Optional.of(head.entry()))
            .version(
                metadata ->
                    snapshots.rewrite(
                        written.declaredIn(metadata), gone, targets, deletions, sequenceNumber()));
    return Optional.of(
        change.with(
            Effect.MOVED,
            new TailChange(
                TailPiece.of(found.moves()).stored(),
                false,
                written.moves().shuffled().isEmpty()
                    ? TailChange.Tolerance.ANYTHING
                    : TailChange.Tolerance.APPENDS)));
  }

  private long sequenceNumber() {
    return read.metadata().currentSnapshot().sequenceNumber();
  }

  /**
   * Whether all that was deleted from a file still is, and what came since can reach the new files.
   */
  private boolean followsFrom(LiveFile then, LiveFile now, Table filed) {
    Set<String> before = LiveFile.locations(then.equalityDeletes());
    return filed.deletedFrom(now).contains(read.deletedFrom(then))
        && Objects.equals(then.data().firstRowId(), now.data().firstRowId())
        && LiveFile.locations(now.equalityDeletes()).containsAll(before)
        && now.equalityDeletes().stream()
            .filter(delete -> !before.contains(delete.location()))
            .allMatch(
                delete ->
                    delete.dataSequenceNumber() > sequenceNumber()
                        && now.data().specId() == written.spec().specId());
  }

  /** Whether the new files mean there what they were written as. */
  private boolean sameLayout(TableMetadata now) {
    TableMetadata then = read.metadata();
    PartitionSpec spec = now.spec(written.spec().specId());
    return now.uuid().equals(then.uuid())
        && now.formatVersion() == then.formatVersion()
        && Objects.equals(now.sortOrdersById().get(then.defaultSortOrderId()), then.sortOrder())
        && (spec == null ? now.specs().equals(then.specs()) : spec.compatibleWith(written.spec()))
        // A column that came back had values in the sources, and has none in the new files.
        && TypeUtil.indexById(now.schema().asStruct()).keySet().stream()
            .allMatch(id -> then.schema().findField(id) != null || id > then.lastColumnId());
  }

  /** The positions to delete from the new files, and the moves to record. */
  private record Found(Map<String, RoaringBitmap> deleted, Moves moves) {}

  private Found find(Map<String, RoaringBitmap> late, Map<String, RoaringBitmap> byTail) {
    Moves moves = written.moves();
    if (moves.shuffled().isEmpty()) {
      return new Found(moves.follow(late), moves);
    }
    Table targets =
        read.with(
            written.declaredIn(read.metadata()), ChangeSet.EMPTY.adding(written.files(), false));
    Map<String, RoaringBitmap> deleted =
        ByValue.find(warehouse, read, shuffled(late), targets, moves.targets(), cancellation);
    // A tail is added up without the engine, so the rows that it removes need runs of their own.
    Map<String, RoaringBitmap> from = shuffled(byTail);
    Map<String, RoaringBitmap> to =
        ByValue.find(
            warehouse,
            read,
            from,
            targets.with(targets.metadata(), targets.changes().removing(deleted)),
            moves.targets(),
            cancellation);
    return new Found(
        deleted,
        new Moves(
            paired(from, to),
            RowSets.minus(moves.shuffled(), RowSets.union(late, from)),
            moves.targets()));
  }

  private Map<String, RoaringBitmap> shuffled(Map<String, RoaringBitmap> rows) {
    return RowSets.minus(rows, RowSets.minus(rows, written.moves().shuffled()));
  }

  /** All these rows are removed, so it does not matter which is paired with which. */
  private static List<Moves.Run> paired(
      Map<String, RoaringBitmap> from, Map<String, RoaringBitmap> to) {
    Iterator<Map.Entry<String, Integer>> places =
        to.entrySet().stream()
            .flatMap(
                file ->
                    file.getValue().stream()
                        .mapToObj(position -> Map.entry(file.getKey(), position)))
            .iterator();
    List<Moves.Run> runs = new ArrayList<>();
    from.forEach(
        (source, positions) -> {
          for (int position : positions) {
            Map.Entry<String, Integer> place = places.next();
            runs.add(
                new Moves.Run(
                    source, RoaringBitmap.bitmapOf(position), place.getKey(), place.getValue()));
          }
        });
    return runs;
  }

  /** The delete files of the sources that apply to nothing once those are gone. */
  private List<DeleteFile> idleDeletes(List<LiveFile> gone, Collection<LiveFile> staying) {
    DeleteFileSet idle = DeleteFileSet.create();
    for (LiveFile file : gone) {
      idle.addAll(file.positionDeletes());
      file.equalityDeletes().stream()
          .filter(delete -> delete.dataSequenceNumber() <= sequenceNumber())
          .forEach(idle::add);
    }
    for (LiveFile file : staying) {
      file.positionDeletes().forEach(idle::remove);
      file.equalityDeletes().forEach(idle::remove);
    }
    return List.copyOf(idle);
  }
}
