package dev.tarn.engine.projection;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Ref;
import dev.tarn.catalog.access.RoleId;
import dev.tarn.catalog.access.Securable;
import dev.tarn.catalog.sharing.Projection;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.Lake;
import dev.tarn.engine.access.Rights;
import dev.tarn.engine.context.Lazy;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/** Gives principals their projections. It does nothing until one is asked for. */
public final class Projector implements AutoCloseable {
  /** How long the failure of a build is kept for the client that was told to come back. */
  private static final Duration FAILURE_LIFE = Duration.ofMinutes(1);

  private final Catalog catalog;
  private final Builder builder;
  private final Map<Wish, Job> jobs = new ConcurrentHashMap<>();
  private final AtomicLong ticks = new AtomicLong();
  private final Cache<Wish, Builder.Basis> known =
      Caffeine.newBuilder().executor(Runnable::run).maximumSize(50_000).build();
  private final Cache<Wish, TarnException> failures =
      Caffeine.newBuilder().executor(Runnable::run).expireAfterWrite(FAILURE_LIFE).build();
  private final ExecutorService builds =
      Executors.newCachedThreadPool(
          task -> {
            Thread thread = new Thread(task, "tarn-projection");
            thread.setDaemon(true);
            return thread;
          });

  /** Who asks for which name on which branch or tag, and what each of these stood for. */
  public record Wish(
      RoleId role,
      String ref,
      Securable refIdentity,
      String schema,
      String name,
      ObjectId object) {}

  /**
   * A request, and the lake as it found it.
   *
   * @param patience how long it waits for a first build, which then goes on without it
   */
  public record Request(
      Rights rights, Ref ref, Wish wish, String peer, Optional<Duration> patience) {}

  /** A refresh that takes its snapshot after the moment {@code begun}. */
  private record Job(
      long begun, CompletableFuture<Projection> result, AtomicBoolean first, AtomicBoolean left) {}

  public Projector(Lake lake) {
    this.catalog = lake.resources().catalog();
    this.builder = new Builder(lake);
  }

  /**
   * One with every commit and rule that the request has seen. It is absent if patience has run out.
   */
  public Optional<Projection> current(Request request) {
    return find(request, true);
  }

  /** For a scan that has begun: one under the present rules, whose rows may be behind. */
  public Optional<Projection> standing(Request request) {
    return find(request, false);
  }

  private Optional<Projection> find(Request request, boolean withLatestRows) {
    long asked = ticks.incrementAndGet();
    while (true) {
      Optional<Projection> ready =
          Optional.ofNullable(known.getIfPresent(request.wish()))
              .filter(basis -> holds(basis, request, withLatestRows))
              .flatMap(
                  basis ->
                      catalog
                          .projections()
                          .current(basis.recipe())
                          .filter(found -> covers(found, basis)));
      if (ready.isPresent()) {
        catalog.projections().touch(ready.get());
        return ready;
      }
      TarnException failure = failures.asMap().remove(request.wish());
      if (failure != null) {
        throw failure;
      }
      Job job = jobs.computeIfAbsent(request.wish(), unused -> start(request));
      Optional<Projection> built = await(job, request.patience());
      if (built.isEmpty() || job.begun() > asked) {
        return built;
      }
    }
  }

  private boolean holds(Builder.Basis basis, Request request, boolean withLatestRows) {
    Lazy<CatalogSnapshot> main =
        new Lazy<>(
            () ->
                catalog.at(
                    (request.ref().name().equals(Ref.MAIN)
                            ? request.ref()
                            : catalog.refs().find(Ref.MAIN).orElseThrow())
                        .commit()));
    CatalogSnapshot own = catalog.at(request.ref().commit());
    boolean joins = Refresh.joins(basis.inputs());
    return basis.rules().equals(request.rights().rules().version())
        && basis.main().map(head -> head.equals(main.get().commit())).orElse(true)
        && basis.inputs().stream()
            .filter(
                input ->
                    withLatestRows
                        || input.byRule()
                        || joins
                        || input.entry().kind() == Entry.Kind.VIEW)
            .allMatch(
                input ->
                    (input.byRule() ? main.get() : own)
                        .live(input.entry().id())
                        .equals(Optional.of(input.entry())));
  }

  /** A node with an older snapshot may have made it anew, after it was reclaimed. */
  private static boolean covers(Projection projection, Builder.Basis basis) {
    return projection.position().max(basis.position()).equals(projection.position());
  }

  private Job start(Request request) {
    Job job =
        new Job(
            ticks.incrementAndGet(),
            new CompletableFuture<>(),
            new AtomicBoolean(),
            new AtomicBoolean());
    builds.execute(() -> run(job, request.wish(), request.peer()));
    return job;
  }

  private void run(Job job, Wish wish, String peer) {
    try {
      Builder.Built built = builder.persistently(wish, peer, () -> job.first().set(true));
      known.put(wish, built.basis());
      jobs.remove(wish);
      job.result().complete(built.projection());
    } catch (RuntimeException | Error thrown) {
      TarnException failure = TarnException.of(thrown);
      if (job.left().get()) {
        failures.put(wish, failure);
      }
      jobs.remove(wish);
      job.result().completeExceptionally(failure);
    }
  }

  /** A later build is always waited for, since a client that came back would need yet another. */
  private static Optional<Projection> await(Job job, Optional<Duration> patience) {
    job.left().set(false);
    try {
      while (true) {
        try {
          return Optional.of(
              patience.isPresent()
                  ? job.result().get(patience.get().toNanos(), TimeUnit.NANOSECONDS)
                  : job.result().get());
        } catch (TimeoutException slow) {
          if (job.first().get()) {
            job.left().set(true);
            return Optional.empty();
          }
        }
      }
    } catch (ExecutionException failure) {
      throw TarnException.of(requireNonNull(failure.getCause()));
    } catch (InterruptedException interruption) {
      Thread.currentThread().interrupt();
      throw new TarnException(ErrorCode.SHUTTING_DOWN, "the server is shutting down");
    }
  }

  @Override
  public void close() {
    builds.shutdown();
    try {
      do {
        builder.cancelAll();
      } while (!builds.awaitTermination(1, TimeUnit.SECONDS));
    } catch (InterruptedException interruption) {
      Thread.currentThread().interrupt();
    }
  }
}
