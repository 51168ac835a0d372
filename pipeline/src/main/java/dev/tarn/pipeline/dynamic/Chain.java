package dev.tarn.pipeline.dynamic;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.tarn.catalog.Attachment;
import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Ref;
import dev.tarn.catalog.access.Rules;
import dev.tarn.catalog.pipeline.Pipeline;
import dev.tarn.catalog.pipeline.PipelineId;
import dev.tarn.catalog.retention.Reading;
import dev.tarn.common.Cancellation;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.Lake;
import dev.tarn.engine.access.Rights;
import dev.tarn.engine.context.Context;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Brings dynamic tables to one commit, each after those that it reads and in a commit of its own. A
 * table reads its ordinary sources as of that commit, and its dynamic ones as they were brought to
 * it.
 */
final class Chain implements AutoCloseable {

  private static final int MAX_ATTEMPTS = 20;
  private static final long LOCK_POLL_MILLIS = 50;

  /** Within a node, chains queue for a table. Among nodes they race, and the loser begins again. */
  private static final LoadingCache<List<Object>, ReentrantLock> LOCKS =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .weakValues()
          .build(unused -> new ReentrantLock());

  private final Lake lake;
  private final Catalog catalog;
  private final Cancellation cancellation;
  private final Reading reading;
  private final Map<PipelineId, ReentrantLock> held = new HashMap<>();

  /** It closes the reading, which must have begun before any snapshot that it is given. */
  Chain(Lake lake, Reading reading, Cancellation cancellation) {
    this.lake = lake;
    this.catalog = lake.resources().catalog();
    this.reading = reading;
    this.cancellation = cancellation;
  }

  /** Whether a failure says nothing of the table itself. */
  static boolean isInterruption(TarnException failure) {
    return Set.of(ErrorCode.SERIALIZATION_FAILURE, ErrorCode.CANCELED, ErrorCode.SHUTTING_DOWN)
        .contains(failure.code());
  }

  /**
   * Refreshes a table, and all that it reads. {@code full} is a reason to refresh that one in full.
   */
  void refresh(Pipeline pipeline, List<Attachment> fences, Optional<String> full) {
    Link last = new Link(lake, pipeline, reading, fences, cancellation);
    persistently(
        () -> {
          Rules rules = catalog.access().current();
          if (!rules.find(Pipeline.BOOK, pipeline.id()).equals(Optional.of(pipeline))) {
            throw pipeline.changed();
          }
          List<Pipeline> upstream =
              Inputs.at(lake.resources().warehouse(), head().snapshot())
                  .upstream(
                      rules, Definition.of(pipeline), Optional.of(Definition.tableOf(pipeline)));
          lock(Stream.concat(upstream.stream(), Stream.of(pipeline)));
          return last.bringTo(bring(upstream, head(), last::owner), full, true);
        });
  }

  /**
   * Refreshes the tables that a new one reads, to the transaction's snapshot if none is past that.
   *
   * @param fixed whether no later commit will do
   */
  Vantage prepare(Context context, List<Pipeline> upstream, boolean fixed) {
    Vantage own =
        new Vantage(context.transaction().snapshot(), context.transactionStart(), Map.of());
    return persistently(
        () -> {
          lock(upstream.stream());
          boolean past =
              upstream.stream()
                  .anyMatch(
                      each -> link(each).position().position().commit() > own.commit().value());
          return bring(upstream, past && !fixed ? head() : own, context::rights);
        });
  }

  private <T> T persistently(Supplier<T> work) {
    for (int attempt = 1; ; attempt++) {
      try {
        return work.get();
      } catch (TarnException failure) {
        if (failure.code() != ErrorCode.SERIALIZATION_FAILURE || attempt == MAX_ATTEMPTS) {
          throw failure;
        }
      } finally {
        held.values().forEach(ReentrantLock::unlock);
        held.clear();
      }
    }
  }

  private Vantage head() {
    Instant time = lake.resources().clock().instant();
    return new Vantage(
        catalog.at(catalog.refs().find(Ref.MAIN).orElseThrow().commit()), time, Map.of());
  }

  private Link link(Pipeline pipeline) {
    return new Link(lake, pipeline, reading, List.of(pipeline.fence()), cancellation);
  }

  private Vantage bring(List<Pipeline> upstream, Vantage start, Supplier<Rights> reader) {
    Vantage vantage = start;
    for (Pipeline pipeline : upstream) {
      ObjectId table = Definition.tableOf(pipeline);
      try {
        CommitId written = link(pipeline).bringTo(vantage, Optional.empty(), false);
        vantage =
            vantage.with(
                table,
                written.value() > start.commit().value() ? catalog.at(written) : start.snapshot());
      } catch (TarnException failure) {
        cancellation.check();
        // With the cancellation ruled out, that is the fence of a table that has been altered.
        throw isInterruption(failure)
            ? Link.overtaken()
            : blamed(start.snapshot().live(table), failure, reader.get());
      }
      requireNonNull(held.remove(pipeline.id())).unlock();
    }
    return vantage;
  }

  /** The cause may quote a value that only the other table's owner may see. */
  private static TarnException blamed(Optional<Entry> table, TarnException cause, Rights reader) {
    TarnException failure =
        new TarnException(
                ErrorCode.WRONG_STATE,
                "%s, which the query reads, cannot be refreshed",
                table
                    .filter(reader::mayKnow)
                    .map(known -> "dynamic table \"" + known.name() + "\"")
                    .orElse("another user's dynamic table"))
            .withHint("sys.dynamic_tables and sys.refreshes show its owner why.");
    return table.filter(reader::owns).isPresent()
        ? failure.withDetail("The cause: %s.", cause.getMessage())
        : failure;
  }

  /** In the order of their ids, so that no two chains wait for each other. */
  private void lock(Stream<Pipeline> pipelines) {
    for (PipelineId id :
        pipelines.map(Pipeline::id).sorted(Comparator.comparingLong(PipelineId::value)).toList()) {
      ReentrantLock lock = LOCKS.get(List.of(lake, id));
      try {
        while (!lock.tryLock(LOCK_POLL_MILLIS, TimeUnit.MILLISECONDS)) {
          cancellation.check();
        }
      } catch (InterruptedException interruption) {
        Thread.currentThread().interrupt();
        throw new TarnException(ErrorCode.CANCELED, "the refresh was interrupted")
            .causedBy(interruption);
      }
      held.put(id, lock);
    }
  }

  @Override
  public void close() {
    reading.close();
  }
}
