package dev.tarn.table.upkeep;

import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.BranchId;
import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.Chore;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Leases.Lease;
import dev.tarn.catalog.Run;
import dev.tarn.catalog.retention.Reading;
import dev.tarn.common.Cancellation;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.Heartbeat;
import dev.tarn.common.TarnException;
import dev.tarn.duck.plan.Filter;
import dev.tarn.table.Job;
import dev.tarn.table.Table;
import dev.tarn.table.Warehouse;
import dev.tarn.table.scan.LiveFile;
import dev.tarn.table.scan.Pruner;
import dev.tarn.table.schema.TableColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.iceberg.TableMetadata;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Upkeep that a user asks for. It runs on their thread at full speed, whatever the table's options
 * say.
 */
public final class Request {
  private static final Logger LOG = LoggerFactory.getLogger(Request.class);
  private static final int MOST_PASSES = 10;

  private final Warehouse warehouse;
  private final Catalog catalog;
  private final BranchId branch;
  private final Entry table;
  private final String user;
  private final Reading reading;
  private final Cancellation cancellation;
  private final List<Run> runs = new ArrayList<>();

  /** The files that a filter leaves, which knows these columns by their names. */
  public record Selection(List<TableColumn> columns, Filter filter) {
    public static final Selection ALL = new Selection(List.of(), Filter.ALL);

    /** Whether it could rule out any of the table's files. */
    public boolean limits(Table table) {
      return Pruner.limits(table.metadata(), columns, filter);
    }
  }

  /** {@code reading} began before the table was looked up. */
  public Request(
      Warehouse warehouse,
      BranchId branch,
      Entry table,
      String user,
      Reading reading,
      Cancellation cancellation) {
    this.reading = reading;
    this.warehouse = warehouse;
    this.catalog = warehouse.catalog();
    this.branch = branch;
    this.table = table;
    this.user = user;
    this.cancellation = cancellation;
  }

  /** The jobs that have committed so far. */
  public List<Run> runs() {
    return List.copyOf(runs);
  }

  public void flush() {
    Target target = target();
    run(target, Task.flush(warehouse, target), () -> {});
  }

  /**
   * Flushes, applies the deletes of the selected files and merges the small ones, or else sorts
   * them all.
   */
  public void optimize(Selection selection, boolean sorted) {
    flush();
    try (Precedence precedence = new Precedence()) {
      for (int pass = 0; !rewrite(selection, sorted, precedence); pass++) {
        if (pass == MOST_PASSES) {
          throw new TarnException(
                  ErrorCode.OBJECT_IN_USE,
                  "other commits keep replacing the files of table \"%s\"",
                  table.name())
              .withHint("Run OPTIMIZE again later.");
        }
      }
      Target target = target();
      run(
          target,
          Task.edit(warehouse, target, Run.Kind.MERGE_MANIFESTS, ManifestMerge::apply),
          precedence);
    }
  }

  /**
   * As {@link #optimize}, with another engine at the work.
   *
   * @param engine takes the head of the branch, and hands its consumer what it has made of the
   *     table beneath its tail, while the new files are still safe from clean-up
   */
  public void optimizeBy(BiConsumer<CatalogSnapshot, Consumer<Table>> engine, boolean sorted) {
    flush();
    try (Precedence precedence = new Precedence();
        Heartbeat unused = new Heartbeat(Holdings.TERM.dividedBy(3), precedence)) {
      Target target = target();
      engine.accept(target.head(), rewritten -> adopt(target, rewritten, sorted));
    }
  }

  private void adopt(Target target, Table rewritten, boolean sorted) {
    Task task =
        new Task(
            sorted ? Run.Kind.SORT : Run.Kind.MERGE_FILES,
            job -> warehouse.rewriter().adopt(branch, target.table(), rewritten, job));
    if (!run(target, task, () -> {})
        && !locations(rewritten.liveFiles()).containsAll(locations(target.files()))) {
      throw new TarnException(
              ErrorCode.OBJECT_IN_USE,
              "other commits have replaced files of table \"%s\" meanwhile",
              table.name())
          .withHint("Run OPTIMIZE again.");
    }
  }

  private static Set<String> locations(List<LiveFile> files) {
    return files.stream().map(LiveFile::location).collect(toSet());
  }

  /** Returns whether that was all. It does not chase what others write meanwhile. */
  private boolean rewrite(Selection selection, boolean sorted, Runnable pace) {
    Target target = target();
    TableMetadata metadata = target.metadata();
    List<TableColumn> columns =
        selection.columns().stream()
            .filter(column -> metadata.schema().findField(column.id()) != null)
            .toList();
    List<LiveFile> files = Pruner.prune(metadata, target.files(), columns, selection.filter());
    List<Candidate> candidates =
        new Survey(metadata, files).candidates(Map.of(), catalog.clock().instant());
    Set<String> repartitioned =
        files.stream()
            .filter(file -> file.data().specId() != metadata.defaultSpecId())
            .map(LiveFile::location)
            .collect(toSet());
    // Other engines follow the paths in the manifests, which after a move lead to the former place.
    Set<String> stale =
        files.stream()
            .map(LiveFile::location)
            .filter(warehouse.storage()::isStale)
            .collect(toSet());
    boolean whole = true;
    for (Rewrite rewrite :
        sorted
            ? target.policy().sorting(candidates)
            : target.policy().thorough(candidates, stale)) {
      whole &= run(target, Task.rewrite(warehouse, target, rewrite), pace);
      // Either may leave a partition with several small files.
      whole &=
          sorted
              || (rewrite.files().size() < Rewrite.MOST_FILES
                  && rewrite.files().stream()
                      .noneMatch(file -> repartitioned.contains(file.location())));
    }
    return whole;
  }

  private Target target() {
    return Target.find(warehouse, branch, table.id())
        .orElseThrow(
            () ->
                new TarnException(
                    ErrorCode.UNDEFINED_TABLE,
                    "table \"%s\" or its branch has been dropped",
                    table.name()));
  }

  /** Returns whether it committed. */
  private boolean run(Target target, Task task, Runnable pace) {
    cancellation.check();
    Stopwatch watch = new Stopwatch(catalog.clock(), NodeName.OWN, Optional.of(user));
    Run.Subject subject = target.subject();
    try {
      Optional<Run> run =
          task.work()
              .apply(
                  new Job(
                      user,
                      task.message(),
                      List.of(reading.fence()),
                      cancellation,
                      pace,
                      Optional.empty()))
              .map(work -> watch.done(task.kind(), subject, work));
      run.ifPresent(runs::add);
      run.ifPresent(this::record);
      return run.isPresent();
    } catch (TarnException failure) {
      record(watch.failed(task.kind(), Optional.of(subject), failure, Optional.empty()));
      throw failure;
    }
  }

  private void record(Run run) {
    unlessItFails(() -> catalog.runs().add(run));
  }

  /** Neither the record nor the lease decides how the work has ended. */
  static void unlessItFails(Runnable bookkeeping) {
    try {
      bookkeeping.run();
    } catch (TarnException failure) {
      LOG.warn("Could not keep upkeep's books: {}", failure.getMessage());
    }
  }

  /**
   * Stops background compaction of the table, which would only be overtaken, and keeps it off for
   * as long as rows flow. The request's own commits are not fenced, so requests for different
   * partitions can run side by side.
   */
  private final class Precedence implements Runnable, AutoCloseable {
    private final Lease lease =
        catalog
            .leases()
            .seize(
                Chore.leaseName(Chore.Lane.COMPACTION, branch, table.id()),
                NodeName.OWN,
                Holdings.TERM);
    private final AtomicLong renewedAt = new AtomicLong(System.nanoTime());

    @Override
    public void run() {
      long last = renewedAt.get();
      long now = System.nanoTime();
      if (now - last > Holdings.TERM.toNanos() / 4 && renewedAt.compareAndSet(last, now)) {
        unlessItFails(() -> catalog.leases().renew(lease, Holdings.TERM));
      }
    }

    @Override
    public void close() {
      unlessItFails(() -> catalog.leases().release(lease));
    }
  }
}
