package dev.tarn.pipeline.mirror.copy;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.Ref;
import dev.tarn.catalog.pipeline.Pipeline;
import dev.tarn.common.Quoting;
import dev.tarn.common.TarnException;
import dev.tarn.engine.context.Context;
import dev.tarn.pipeline.mirror.source.MirrorName;
import dev.tarn.pipeline.mirror.source.Snapshot;
import dev.tarn.pipeline.mirror.source.Source;
import dev.tarn.pipeline.mirror.source.SourceTable;
import dev.tarn.pipeline.mirror.state.Mapping;
import dev.tarn.pipeline.mirror.state.MirrorSpec;
import dev.tarn.pipeline.mirror.state.MirrorState;
import dev.tarn.pipeline.mirror.state.MirroredTable;
import dev.tarn.pipeline.mirror.tables.Halts;
import dev.tarn.pipeline.mirror.tables.Pair;
import dev.tarn.pipeline.run.Assignment;
import dev.tarn.pipeline.run.Halt;
import dev.tarn.pipeline.run.OwnerSession;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** A mirror's copies: their making, several tables at a time, and the branches that hold them. */
public record Copies(Assignment assignment) {
  private static final int TABLES_AT_ONCE = 4;

  /** Copies tables from one snapshot. Each is committed as soon as it is finished. */
  public void make(Source source, MirrorState state, List<MirroredTable> tables) {
    try (Snapshot snapshot = source.snapshot(tables.stream().map(MirroredTable::shape).toList())) {
      Map<String, SourceTable> shapes =
          snapshot.tables().stream().collect(toMap(SourceTable::id, shape -> shape));
      Ref branch = newBranch();
      Queue<Consumer<Executor>> jobs = new ConcurrentLinkedQueue<>();
      for (MirroredTable table : tables) {
        SourceTable shape = shapes.get(table.shape().id());
        if (shape == null) {
          assignment.advance(state.with(table.dropped()).step());
        } else {
          source.requireFit(shape, table.mapping().reshaped(shape).needsWholeOldRows());
          jobs.add(
              executor ->
                  copy(
                      context -> new TableCopy(context, name(), snapshot, executor),
                      branch,
                      state,
                      table,
                      shape));
        }
      }
      assignment.cancellation().during(snapshot::close, () -> runAll(jobs, snapshot));
    }
  }

  /** The first failure ends the others, and is the one thrown. */
  private static boolean runAll(Queue<Consumer<Executor>> jobs, Snapshot snapshot) {
    ExecutorService threads =
        Executors.newCachedThreadPool(
            work -> {
              Thread thread = new Thread(work, "tarn-mirror-copy");
              thread.setDaemon(true);
              return thread;
            });
    Queue<RuntimeException> failures = new ConcurrentLinkedQueue<>();
    Runnable drain =
        () -> {
          try {
            for (Consumer<Executor> job = jobs.poll();
                job != null && failures.isEmpty();
                job = jobs.poll()) {
              job.accept(threads);
            }
          } catch (RuntimeException | Error failure) {
            failures.add(failure instanceof Halt halt ? halt : TarnException.of(failure));
            snapshot.close();
          }
        };
    Stream.generate(() -> CompletableFuture.runAsync(drain, threads))
        .limit(TABLES_AT_ONCE)
        .toList()
        .forEach(CompletableFuture::join);
    threads.shutdown();
    if (!failures.isEmpty()) {
      throw failures.element();
    }
    return true;
  }

  private void copy(
      Function<Context, TableCopy> copier,
      Ref branch,
      MirrorState state,
      MirroredTable table,
      SourceTable shape) {
    try (OwnerSession session = assignment.session(Map.of())) {
      Halts.perform(
          session,
          "MIRROR " + Quoting.identifier(name().shown()) + " COPY " + shape.title(),
          context -> {
            context.session().visit(branch);
            TableCopy copy = copier.apply(context);
            try {
              Mapping mapping = copy.run(table, shape, state.mark().orElseThrow());
              state
                  .with(
                      table.copied(
                          new MirroredTable.Copy(
                              branch.name(), copy.snapshot().position(), mapping)))
                  .attachTo(context);
              return mapping;
            } catch (TarnException failure) {
              throw Pair.explained(failure, name(), shape);
            }
          });
    }
    assignment.recovered();
  }

  /** It is closed to others, who could else merge or restore rows into a copy. */
  private Ref newBranch() {
    String name = prefix(assignment.pipeline()) + UUID.randomUUID().toString().substring(0, 8);
    try (OwnerSession session = assignment.session(Map.of())) {
      session.execute(OwnerSession.statement("CREATE BRANCH " + Quoting.identifier(name)));
      session.execute(
          OwnerSession.statement(
              "REVOKE ALL ON BRANCH " + Quoting.identifier(name) + " FROM PUBLIC"));
    }
    return assignment.lake().resources().catalog().refs().find(name).orElseThrow();
  }

  /** Drops the mirror's branches, but for those with a copy of one of these tables. */
  public static void dropBranches(Catalog catalog, Pipeline mirror, List<MirroredTable> tables) {
    Set<String> needed =
        tables.stream()
            .flatMap(table -> table.copy().stream())
            .map(MirroredTable.Copy::branch)
            .collect(toSet());
    String prefix = prefix(mirror);
    catalog.refs().all().stream()
        .filter(
            ref -> !ref.isTag() && ref.name().startsWith(prefix) && !needed.contains(ref.name()))
        .forEach(catalog.refs()::drop);
  }

  private static String prefix(Pipeline mirror) {
    return "mirror_" + MirrorSpec.of(mirror).token() + "_";
  }

  private MirrorName name() {
    return MirrorSpec.nameOf(assignment.pipeline());
  }
}
