package dev.tarn.pipeline.mirror;

import static java.util.stream.Collectors.toMap;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.pipeline.Pipeline;
import dev.tarn.common.Cancellation;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.TarnException;
import dev.tarn.pipeline.mirror.copy.Copies;
import dev.tarn.pipeline.mirror.copy.CopyBranches;
import dev.tarn.pipeline.mirror.source.Source;
import dev.tarn.pipeline.mirror.source.SourceTable;
import dev.tarn.pipeline.mirror.state.MirrorState;
import dev.tarn.pipeline.mirror.state.MirroredTable;
import dev.tarn.pipeline.run.Assignment;
import dev.tarn.pipeline.run.OwnerSession;
import dev.tarn.pipeline.run.Worker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A mirror at work. Each step sets the source up, copies the tables that the lake lacks, and then
 * follows the feed until it lacks one again. It begins from the stored state alone, so it may be
 * killed at any point.
 */
final class MirrorWorker implements Worker {
  private final Assignment assignment;
  private final Catalog catalog;

  MirrorWorker(Assignment assignment) {
    this.assignment = assignment;
    this.catalog = assignment.lake().resources().catalog();
  }

  @Override
  public Duration step() {
    Pipeline mirror = assignment.pipeline();
    try (OwnerSession session = assignment.session(Map.of())) {
      Function<Cancellation, Source> sources =
          session.perform(
              "MIRROR " + Quoting.identifier(mirror.name()) + " CONNECT",
              context -> MirrorSources.of(context, mirror));
      try (Source source = sources.apply(assignment.cancellation())) {
        run(new Roster(assignment, session, source));
      } finally {
        // DROP MIRROR cannot remove what was set up after it had looked.
        if (catalog.access().current().find(Pipeline.BOOK, mirror.id()).isEmpty()) {
          CopyBranches.drop(catalog, mirror, List.of());
          try (Source source = sources.apply(new Cancellation())) {
            source.remove();
          }
        }
      }
    }
    return Duration.ZERO;
  }

  private void run(Roster roster) {
    MirrorState state = prepare(roster);
    List<MirroredTable> lacking = tables(state, MirroredTable.Phase.COPYING);
    try (Copies copies = new Copies(assignment, state)) {
      copies.start(roster.source(), lacking);
      if (state.isHeldUp()) {
        copies.await();
      }
      state = load();
      Map<ObjectId, MirroredTable> followed = new LinkedHashMap<>();
      Stream.concat(
              tables(state, MirroredTable.Phase.COPIED, MirroredTable.Phase.STREAMING).stream(),
              copies.planned().stream())
          .forEach(table -> followed.put(table.id(), table));
      new Following(roster, state, copies).run(List.copyOf(followed.values()));
    }
  }

  private MirrorState prepare(Roster roster) {
    MirrorState state = withoutLostCopies(load());
    List<SourceTable> found = roster.look(state.tables());
    state = roster.update(state, found);
    track(roster.source(), state, found);
    if (state.mustStart()) {
      roster.source().requireFit();
      assignment.advance(
          state.startedAt(roster.source().start(), catalog.clock().instant()).step());
    }
    return load();
  }

  /**
   * A table that has become unfit is let go first, since tracking it may fail the source's writes.
   */
  private static void track(Source source, MirrorState state, List<SourceTable> found) {
    Map<String, SourceTable> present =
        found.stream().collect(toMap(SourceTable::id, table -> table));
    List<SourceTable> fit = new ArrayList<>();
    List<TarnException> faults = new ArrayList<>();
    for (MirroredTable table :
        tables(
            state,
            MirroredTable.Phase.COPYING,
            MirroredTable.Phase.COPIED,
            MirroredTable.Phase.STREAMING)) {
      SourceTable shape =
          table.phase() == MirroredTable.Phase.COPYING ? present.get(table.shape().id()) : null;
      try {
        if (shape != null) {
          source.requireFit(shape, table.mapping().reshaped(shape).needsWholeOldRows());
        }
        fit.add(table.shape());
      } catch (TarnException failure) {
        if (failure.code() != ErrorCode.WRONG_STATE) {
          throw failure;
        }
        faults.add(failure);
      }
    }
    source.track(fit);
    if (!faults.isEmpty()) {
      throw faults.get(0);
    }
  }

  private MirrorState withoutLostCopies(MirrorState stored) {
    MirrorState state = stored;
    for (MirroredTable table : stored.tables()) {
      Optional<MirroredTable.Copy> copy = table.copy();
      if (copy.isPresent() && catalog.refs().find(copy.get().branch()).isEmpty()) {
        state = state.with(table.toCopy("the branch that held its copy was dropped", false));
      } else if (copy.isPresent()
          && stored.mark().orElseThrow().position().isAfter(copy.get().held())) {
        state =
            state.with(table.toCopy("the mirror restarted before its copy became visible", false));
      }
    }
    // This also proves the lease, before any branch is dropped.
    assignment.advance(state.step());
    CopyBranches.drop(catalog, assignment.pipeline(), state.tables());
    return state.stored();
  }

  private MirrorState load() {
    return new MirrorState(assignment.progress());
  }

  private static List<MirroredTable> tables(MirrorState state, MirroredTable.Phase... phases) {
    return state.tables().stream()
        .filter(table -> List.of(phases).contains(table.phase()))
        .toList();
  }
}
