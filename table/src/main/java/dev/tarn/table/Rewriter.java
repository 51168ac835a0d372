package dev.tarn.table;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tarn.catalog.BranchId;
import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.Change;
import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.CommitOutcome;
import dev.tarn.catalog.Conflict;
import dev.tarn.catalog.Effect;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Ref;
import dev.tarn.catalog.TailChange;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.table.scan.LiveFile;
import dev.tarn.table.scan.Sources;
import dev.tarn.table.tail.TailPiece;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;
import org.roaringbitmap.RoaringBitmap;

/**
 * Changes how a table is stored, and no answer. Each method commits to a branch beside its users,
 * and gives nothing if there was nothing to do, or if others' commits have overtaken the work.
 */
public final class Rewriter {
  private final Warehouse warehouse;
  private final TableLocks flushing = new TableLocks();

  /** The commit of this process's latest flush, by branch and table. */
  private final Cache<List<Object>, CommitId> flushes =
      Caffeine.newBuilder().executor(Runnable::run).maximumSize(1024).build();

  /**
   * What a piece of upkeep did.
   *
   * @param filesWritten data files and delete files
   * @param bytesWritten of those, and of the metadata
   */
  public record Work(
      CommitId commit,
      long filesRead,
      long bytesRead,
      long rowsWritten,
      long filesWritten,
      long bytesWritten) {}

  /**
   * A metadata file that has a version's tail too. It and its files are durable, and no commit
   * names them.
   *
   * @param documents its metadata and manifests, by location
   * @param files all that was written
   */
  public record Materialized(String location, Map<String, byte[]> documents, List<String> files) {}

  /**
   * A change to commit, with what was read and written for it beside documents and delete files.
   */
  private record Plan(Change change, long filesRead, long bytesRead, List<DataFile> written) {}

  @FunctionalInterface
  private interface Planner {
    Optional<Plan> plan(Table head, Attempt attempt, SnapshotWriter snapshots);
  }

  Rewriter(Warehouse warehouse) {
    this.warehouse = warehouse;
  }

  /**
   * Moves into files at least all that a table's tail holds now. Callers at the same time share the
   * work.
   */
  public Optional<Work> flush(BranchId branch, ObjectId table, Job job) {
    return head(branch, table).flatMap(entry -> flush(branch, table, entry.tail().last(), job));
  }

  /**
   * As {@link #flush(BranchId, ObjectId, Job)}, unless the pieces up to this commit are in files
   * already.
   */
  public Optional<Work> flush(BranchId branch, ObjectId table, long last, Job job) {
    Planner planner =
        (head, attempt, snapshots) ->
            head.tailRef().isEmpty() || head.tailRef().after() >= last
                ? Optional.empty()
                : Optional.of(flushed(head, attempt, snapshots, job));
    Function<Supplier<Try>, Try> alone =
        work ->
            flushing.holding(
                List.of(table),
                job.cancellation(),
                () -> {
                  Try ended = work.get();
                  ended.work().ifPresent(done -> flushes.put(key(branch, table), done.commit()));
                  return ended;
                });
    return publish(branch, table, job, alone, planner, () -> {});
  }

  private List<Object> key(BranchId branch, ObjectId table) {
    return List.of(warehouse.catalog().tails().epoch(), branch, table);
  }

  /**
   * An entry of the table whose metadata file has exactly the rows of one commit, which is no
   * earlier than this call. The head's may not: a commit can have both files and a piece.
   *
   * @param done learns of a flush that this took
   */
  public Optional<Entry> whole(BranchId branch, ObjectId table, Job job, Consumer<Work> done) {
    for (int count = 0; count < Attempt.MOST; count++) {
      Optional<Ref> ref = warehouse.catalog().refs().find(branch);
      Optional<Entry> head =
          ref.flatMap(found -> warehouse.catalog().at(found.commit()).live(table));
      if (head.isEmpty() || head.get().tail().isEmpty()) {
        return head;
      }
      long last = head.get().tail().last();
      flush(branch, table, last, job).ifPresent(done);
      Optional<Entry> flushed =
          Optional.ofNullable(flushes.getIfPresent(key(branch, table)))
              .filter(commit -> commit.value() > ref.orElseThrow().commit().value())
              .flatMap(commit -> warehouse.catalog().at(commit).entry(table))
              .filter(entry -> entry.tail().after() >= last);
      if (flushed.isPresent()) {
        return flushed;
      }
    }
    throw gaveUp();
  }

  private static TarnException gaveUp() {
    return new TarnException(
        ErrorCode.OBJECT_IN_USE, "upkeep gave up, since other commits kept changing the table");
  }

  private Plan flushed(Table head, Attempt attempt, SnapshotWriter snapshots, Job job) {
    MovedRows rows =
        MovedRows.write(
            warehouse, head, new Sources(List.of(), head.tailRows()), true, job, attempt::created);
    Table beneath = head.beneathTail();
    Map<String, RoaringBitmap> removed = new HashMap<>();
    for (LiveFile file : beneath.liveFiles()) {
      RoaringBitmap positions = head.tail().removed().get(file.location());
      // A large change takes along what the tail removes from the files that it touches.
      if (positions != null && !beneath.deletedFrom(file).contains(positions)) {
        removed.put(file.location(), positions);
      }
    }
    Table changed =
        beneath.with(
            head.metadata(), ChangeSet.EMPTY.adding(rows.files(), false).removing(removed));
    Optional<Entry> before = Optional.of(head.entry());
    Change change =
        changed.changes().isEmpty()
            ? Change.of(before, head.entry())
            : new VersionWriter(warehouse, attempt, beneath, before)
                .version(metadata -> snapshots.change(rows.declaredIn(metadata), changed));
    return new Plan(
        change.with(
            Effect.MOVED,
            new TailChange(
                TailPiece.of(rows.moves()).stored(), true, TailChange.Tolerance.ANYTHING)),
        0,
        head.tailRef().bytes(),
        rows.files());
  }

  /** Writes a committed version with its tail as plain Iceberg, without a commit. */
  public Materialized materialize(Table version, Job job) {
    try (Attempt attempt = new Attempt(warehouse)) {
      Plan plan = flushed(version, attempt, new SnapshotWriter(warehouse, attempt), job);
      attempt.keep();
      return new Materialized(
          plan.change().after().version(), attempt.documents().written(), attempt.files());
    }
  }

  /**
   * Writes the live rows of some data files anew, under today's schema and partitioning.
   *
   * @param files of {@code version}'s metadata file, whose tail stays as it is
   * @param sorted whether the table's sort order is applied; else rows keep their neighbours
   */
  public Optional<Work> rewrite(
      BranchId branch, Table version, List<LiveFile> files, boolean sorted, Job job) {
    if (files.isEmpty()) {
      return Optional.empty();
    }
    List<String> created = new ArrayList<>();
    try {
      MovedRows rows =
          MovedRows.write(
              warehouse, version.beneathTail(), Sources.of(files), sorted, job, created::add);
      return replace(branch, version, files, rows, job, created::clear);
    } finally {
      warehouse.storage().discardAll(created);
    }
  }

  /**
   * Commits a rewrite that another engine has made on another branch.
   *
   * @param version what it started from, beneath any tail
   * @param rewritten what it left
   */
  public Optional<Work> adopt(BranchId branch, Table version, Table rewritten, Job job) {
    ForeignRewrite rewrite = ForeignRewrite.between(version.beneathTail(), rewritten);
    return rewrite.sources().isEmpty()
        ? Optional.empty()
        : replace(branch, version, rewrite.sources(), rewrite.rows(), job, () -> {});
  }

  private Optional<Work> replace(
      BranchId branch,
      Table version,
      List<LiveFile> files,
      MovedRows rows,
      Job job,
      Runnable kept) {
    Compaction compaction = new Compaction(warehouse, version, files, rows, job.cancellation());
    long bytes = files.stream().mapToLong(file -> file.data().fileSizeInBytes()).sum();
    Planner planner =
        (head, attempt, snapshots) ->
            compaction
                .change(head, attempt, snapshots)
                .map(change -> new Plan(change, files.size(), bytes, rows.files()));
    return publish(branch, version.entry().id(), job, Supplier::get, planner, kept);
  }

  /**
   * Commits an edit of a table's snapshots or manifests that changes no row. It may be asked for
   * several times, and gives back the metadata that it got if there is nothing to do.
   */
  public Optional<Work> editMetadata(
      BranchId branch,
      ObjectId table,
      BiFunction<TableMetadata, FileIO, TableMetadata> edit,
      Job job) {
    Planner planner =
        (head, attempt, snapshots) -> {
          AtomicBoolean changed = new AtomicBoolean();
          Change change =
              new VersionWriter(warehouse, attempt, head, Optional.of(head.entry()))
                  .version(
                      metadata -> {
                        TableMetadata next =
                            SnapshotWriter.edited(
                                metadata, complete -> edit.apply(complete, attempt.documents()));
                        changed.set(!next.equals(metadata));
                        return next;
                      });
          return Optional.of(
                  new Plan(
                      change.with(
                          Effect.MOVED, TailChange.tolerating(TailChange.Tolerance.ANYTHING)),
                      0,
                      0,
                      List.of()))
              .filter(unused -> changed.get());
        };
    return publish(branch, table, job, Supplier::get, planner, () -> {});
  }

  private Optional<Entry> head(BranchId branch, ObjectId table) {
    Catalog catalog = warehouse.catalog();
    return catalog.refs().find(branch).flatMap(ref -> catalog.at(ref.commit()).live(table));
  }

  /** How one try ended: with a result, or with the loss of a race. */
  private record Try(Optional<Work> work, boolean lost) {}

  /**
   * The first try stands in nobody's way. Later ones hold the table against its writers.
   *
   * @param kept runs once a commit may name the work's files
   */
  private Optional<Work> publish(
      BranchId branch,
      ObjectId table,
      Job job,
      Function<Supplier<Try>, Try> around,
      Planner planner,
      Runnable kept) {
    Supplier<Try> once =
        () ->
            around.apply(
                () ->
                    head(branch, table)
                        .map(entry -> attempt(branch, warehouse.table(entry), job, planner, kept))
                        .orElse(new Try(Optional.empty(), false)));
    for (int count = 1; count <= Attempt.MOST; count++) {
      job.cancellation().check();
      Try ended =
          count == 1
              ? once.get()
              : warehouse.insisting(count - 1, branch, List.of(table), job.cancellation(), once);
      if (!ended.lost()) {
        return ended.work();
      }
      Attempt.pauseAfter(count);
    }
    throw gaveUp();
  }

  private Try attempt(BranchId branch, Table head, Job job, Planner planner, Runnable kept) {
    Attempt attempt = new Attempt(warehouse, Optional.of(branch));
    try (attempt) {
      SnapshotWriter snapshots = new SnapshotWriter(warehouse, attempt);
      Optional<Plan> plan = planner.plan(head, attempt, snapshots);
      if (plan.isEmpty()) {
        return new Try(Optional.empty(), false);
      }
      plan.get().written().forEach(file -> attempt.carries(file.location()));
      CommitOutcome outcome =
          attempt.commit(
              branch, job.author(), job.message(), List.of(plan.get().change()), job.attachments());
      if (outcome instanceof CommitOutcome.Applied applied) {
        return new Try(Optional.of(work(applied.id(), plan.get(), attempt, snapshots)), false);
      } else if (outcome instanceof CommitOutcome.Unknown unknown) {
        throw new TarnException(
            ErrorCode.OUTCOME_UNKNOWN,
            "it is unknown whether upkeep was committed: %s",
            unknown.cause().getMessage());
      }
      for (Conflict conflict : ((CommitOutcome.Rejected) outcome).conflicts()) {
        if (conflict instanceof Conflict.Aborted aborted) {
          throw aborted.cause();
        }
      }
      return new Try(Optional.empty(), true);
    } finally {
      if (attempt.mayHaveLanded()) {
        kept.run();
      }
    }
  }

  private static Work work(CommitId commit, Plan plan, Attempt attempt, SnapshotWriter snapshots) {
    Map<String, Long> files = new HashMap<>();
    Stream.<ContentFile<?>>concat(plan.written().stream(), snapshots.deleteFiles().stream())
        .forEach(file -> files.put(file.location(), file.fileSizeInBytes()));
    return new Work(
        commit,
        plan.filesRead(),
        plan.bytesRead(),
        plan.written().stream().mapToLong(DataFile::recordCount).sum(),
        files.size(),
        files.values().stream().mapToLong(Long::longValue).sum()
            + attempt.documents().written().values().stream()
                .mapToLong(content -> content.length)
                .sum());
  }
}
