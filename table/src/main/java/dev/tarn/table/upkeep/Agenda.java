package dev.tarn.table.upkeep;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.Run;
import dev.tarn.common.SqlType;
import dev.tarn.table.Warehouse;
import dev.tarn.table.cleanup.Cleanup;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;

/**
 * What a table needs besides flushes: a task now, or another look later, or nothing until it
 * changes.
 */
record Agenda(Optional<Task> task, Optional<Instant> nextLook) {
  static final Agenda NOTHING = new Agenda(Optional.empty(), Optional.empty());

  static Agenda of(Warehouse warehouse, Target target, Window window, Instant now) {
    // Trimming comes first, so that a rewrite which keeps failing does not hold files back too.
    Agenda agenda =
        trim(warehouse, target, now)
            .or(() -> files(warehouse, target, window, now))
            .or(() -> manifests(warehouse, target));
    return agenda
        .task
        .filter(task -> task.kind() != Run.Kind.TRIM_SNAPSHOTS)
        .flatMap(unused -> warehouse.catalog().visits().quietUntil(target.branch(), target.id()))
        .map(Agenda::lookAt)
        .orElse(agenda);
  }

  private static Agenda trim(Warehouse warehouse, Target target, Instant now) {
    Duration retention = Cleanup.retentionOf(warehouse, target.metadata());
    return SnapshotTrim.dueAt(target.metadata(), retention)
        .map(
            due ->
                due.isAfter(now)
                    ? lookAt(due)
                    : now(
                        Task.edit(
                            warehouse,
                            target,
                            Run.Kind.TRIM_SNAPSHOTS,
                            (metadata, io) ->
                                SnapshotTrim.olderThan(metadata, now.minus(retention)))))
        .orElse(NOTHING);
  }

  private static Agenda files(Warehouse warehouse, Target target, Window window, Instant now) {
    Snapshot current = target.metadata().currentSnapshot();
    if (current == null
        || target.table().definition().columns().stream()
            .anyMatch(column -> column.type() instanceof SqlType.Other)) {
      return NOTHING;
    }
    CompactionPolicy policy = target.policy();
    Survey survey = new Survey(target.metadata(), target.files());
    Map<String, Double> inherited = inherited(warehouse, target);
    List<Candidate> files = survey.candidates(inherited, now);
    Optional<Rewrite> rewrite =
        policy.next(files, window.isOpen(now) ? Long.MAX_VALUE : Budget.LIGHT_BYTES);
    if (rewrite.isPresent()) {
      return now(Task.rewrite(warehouse, target, rewrite.get()));
    } else if (policy.next(files, Long.MAX_VALUE).isPresent()) {
      return lookAt(window.nextOpen(now));
    }
    Instant settled = Instant.ofEpochMilli(current.timestampMillis()).plus(Survey.SETTLING_TIME);
    return settled.isAfter(now)
            && policy.next(survey.candidates(inherited, settled), Long.MAX_VALUE).isPresent()
        ? lookAt(settled)
        : NOTHING;
  }

  /** The files that the table had where its branch forked, with their deleted shares then. */
  private static Map<String, Double> inherited(Warehouse warehouse, Target target) {
    Catalog catalog = warehouse.catalog();
    return catalog
        .chores()
        .forkOf(target.branch())
        .flatMap(fork -> catalog.at(fork).live(target.id()))
        .map(entry -> warehouse.metadata(entry.version()))
        .map(
            metadata ->
                new Survey(metadata, warehouse.manifests().liveFiles(metadata)).deletedShares())
        .orElse(Map.of());
  }

  private static Agenda manifests(Warehouse warehouse, Target target) {
    return ManifestMerge.due(target.metadata(), warehouse.documents().batch()).isEmpty()
        ? NOTHING
        : now(Task.edit(warehouse, target, Run.Kind.MERGE_MANIFESTS, ManifestMerge::apply));
  }

  static Agenda now(Task task) {
    return new Agenda(Optional.of(task), Optional.empty());
  }

  static Agenda lookAt(Instant time) {
    return new Agenda(Optional.empty(), Optional.of(time));
  }

  /** The first that has a task, or else the earlier look. */
  private Agenda or(Supplier<Agenda> next) {
    if (task.isPresent()) {
      return this;
    }
    Agenda other = next.get();
    return other.task.isPresent()
        ? other
        : new Agenda(
            Optional.empty(),
            Stream.concat(nextLook.stream(), other.nextLook.stream())
                .min(Comparator.naturalOrder()));
  }
}
