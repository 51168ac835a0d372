package dev.tarn.pipeline.run;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.Leases;
import dev.tarn.catalog.access.RoleId;
import dev.tarn.catalog.access.Rules;
import dev.tarn.catalog.backup.Suspensions;
import dev.tarn.catalog.pipeline.Pipeline;
import dev.tarn.catalog.pipeline.PipelineId;
import dev.tarn.catalog.pipeline.Setback;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.Lake;
import dev.tarn.table.upkeep.NodeName;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs, on one node, each pipeline that no other node holds. A pipeline stays with its node under a
 * fenced lease, so one that was only thought dead can commit nothing more.
 */
public final class PipelineService implements AutoCloseable {

  private static final Logger LOG = LoggerFactory.getLogger(PipelineService.class);
  private static final String LEASES = "pipeline/";
  private static final Duration POLL = Duration.ofMillis(200);
  private static final Duration STOP_PATIENCE = Duration.ofSeconds(30);

  private static final AtomicInteger STARTED = new AtomicInteger();

  private final String holder = holderName();
  private final Lake lake;
  private final Catalog catalog;
  private final Duration term;
  private final Map<Pipeline.Kind, Feature> features = new EnumMap<>(Pipeline.Kind.class);
  private final Map<Pipeline.Kind, ExecutorService> pools = new EnumMap<>(Pipeline.Kind.class);
  private final ScheduledThreadPoolExecutor timer =
      new ScheduledThreadPoolExecutor(2, threads("timer"));
  private final Thread overseer = threads("overseer").newThread(this::oversee);
  private final CountDownLatch stopping = new CountDownLatch(1);

  // Only the overseer uses these, until it has ended.
  private final Map<PipelineId, Post> posts = new HashMap<>();
  private Map<PipelineId, Wanted> wanted = Map.of();
  private List<Long> seenVersion = List.of();
  private long renewedAt = System.nanoTime();

  private record Wanted(Pipeline pipeline, RoleId owner) {}

  private PipelineService(Lake lake, List<Feature> all, ServiceOptions options) {
    this.lake = lake;
    this.catalog = lake.resources().catalog();
    this.term = options.term();
    timer.setRemoveOnCancelPolicy(true);
    for (Feature feature : all) {
      ThreadFactory threads = threads(feature.kind().noun().replace(' ', '-'));
      if (feature.threads() != Feature.Threads.NONE) {
        features.put(feature.kind(), feature);
        pools.put(
            feature.kind(),
            feature.threads() == Feature.Threads.OWN
                ? Executors.newCachedThreadPool(threads)
                : Executors.newFixedThreadPool(options.threads(), threads));
      }
    }
  }

  public static PipelineService start(Lake lake, List<Feature> features, ServiceOptions options) {
    PipelineService service = new PipelineService(lake, features, options);
    service.overseer.start();
    return service;
  }

  /** The node that is running each pipeline now. */
  public static Map<PipelineId, String> nodes(Catalog catalog) {
    return catalog.leases().holders(LEASES).entrySet().stream()
        .collect(
            toMap(
                held -> new PipelineId(Long.parseLong(held.getKey().substring(LEASES.length()))),
                Map.Entry::getValue));
  }

  /** A second service of one process must not renew the leases of the first. */
  private static String holderName() {
    int number = STARTED.incrementAndGet();
    return NodeName.OWN + (number == 1 ? "" : "/" + number);
  }

  /** The stacks are as deep as a query's tree may be. */
  private static ThreadFactory threads(String name) {
    return task -> {
      Thread thread = new Thread(null, task, "tarn-pipelines-" + name, 16L << 20);
      thread.setDaemon(true);
      return thread;
    };
  }

  private void oversee() {
    try {
      for (Duration pause = Duration.ZERO;
          !stopping.await(pause.toNanos(), TimeUnit.NANOSECONDS); ) {
        try {
          round();
          pause = POLL;
        } catch (RuntimeException | OutOfMemoryError failure) {
          LOG.warn(
              "Pipelines could not use the catalog: {}", TarnException.of(failure).getMessage());
          pause = term.dividedBy(2);
        }
      }
    } catch (InterruptedException interruption) {
      Thread.currentThread().interrupt();
    }
  }

  private void round() throws InterruptedException {
    boolean changed = readDefinitions();
    // A change is told only once, so nothing that can fail comes between.
    if (changed) {
      endOutdated();
    }
    boolean due = System.nanoTime() - renewedAt >= term.toNanos() / 5;
    if (due) {
      renewedAt = System.nanoTime();
      renew();
    }
    boolean freed = releaseEnded(Duration.ZERO);
    if (changed || due || freed) {
      takeOnVacant();
    }
    if (!posts.isEmpty()) {
      catalog
          .pipelines()
          .answerCalls(posts.keySet())
          .forEach(id -> requireNonNull(posts.get(id)).call());
    }
  }

  private boolean readDefinitions() {
    List<Long> version =
        List.of(catalog.access().version(), catalog.pipelines().database().epoch());
    if (version.equals(seenVersion)) {
      return false;
    }
    Rules rules = catalog.access().ofVersion(version.get(0));
    boolean waiting = catalog.suspensions().has(Suspensions.Work.PIPELINES);
    List<Pipeline> active =
        rules.all(Pipeline.BOOK).values().stream()
            .filter(
                pipeline ->
                    !waiting && !pipeline.suspended() && features.containsKey(pipeline.kind()))
            .toList();
    rules.fetch(active.stream().map(Pipeline::securable));
    wanted =
        active.stream()
            .collect(
                toMap(
                    Pipeline::id,
                    pipeline -> new Wanted(pipeline, rules.acl(pipeline.securable()).owner())));
    seenVersion = version;
    return true;
  }

  private void renew() {
    if (posts.isEmpty()) {
      return;
    }
    Set<Leases.Lease> held = catalog.leases().renewAll(LEASES, holder, term);
    for (Post post : posts.values()) {
      Leases.Lease lease = post.assignment().lease();
      if (!held.contains(lease)) {
        post.end(lease.lost());
      }
    }
  }

  private void endOutdated() {
    for (Post post : posts.values()) {
      Pipeline running = post.assignment().pipeline();
      if (!new Wanted(running, post.owner()).equals(wanted.get(running.id()))) {
        post.end(running.changed());
      }
    }
  }

  /** A lease is kept until its worker is closed, so that two never work at once in good times. */
  private boolean releaseEnded(Duration patience) throws InterruptedException {
    long deadline = System.nanoTime() + patience.toNanos();
    int before = posts.size();
    for (Post post : List.copyOf(posts.values())) {
      if (post.isOver(Duration.ofNanos(deadline - System.nanoTime()))) {
        catalog.leases().release(post.assignment().lease());
        posts.remove(post.assignment().pipeline().id());
      }
    }
    return posts.size() < before;
  }

  private void takeOnVacant() {
    if (posts.keySet().containsAll(wanted.keySet())) {
      return;
    }
    Map<PipelineId, String> nodes = nodes(catalog);
    Map<PipelineId, Setback> setbacks = catalog.pipelines().setbacks();
    wanted.forEach(
        (id, vacancy) -> {
          Optional<Setback> setback = Optional.ofNullable(setbacks.get(id));
          boolean stopped = setback.filter(known -> known.retryAt().isEmpty()).isPresent();
          // A lease of this node's without a post is one whose taking seemed to fail.
          if (!stopped && !posts.containsKey(id) && holder.equals(nodes.getOrDefault(id, holder))) {
            String name = LEASES + id.value();
            (nodes.containsKey(id)
                    ? Optional.of(catalog.leases().seize(name, holder, term))
                    : catalog.leases().acquire(name, holder, term))
                .ifPresent(lease -> post(vacancy, lease, setback));
          }
        });
  }

  private void post(Wanted vacancy, Leases.Lease lease, Optional<Setback> setback) {
    Pipeline pipeline = vacancy.pipeline();
    Post post =
        new Post(
            new Assignment(lake, pipeline, lease, setback),
            vacancy.owner(),
            requireNonNull(features.get(pipeline.kind())),
            requireNonNull(pools.get(pipeline.kind())),
            timer);
    posts.put(pipeline.id(), post);
    post.start();
  }

  /** Cancels what is running, and lets other nodes take over at once. */
  @Override
  public void close() {
    stopping.countDown();
    try {
      overseer.join();
      posts
          .values()
          .forEach(
              post -> post.end(new TarnException(ErrorCode.SHUTTING_DOWN, "the node is stopping")));
      releaseEnded(STOP_PATIENCE);
    } catch (InterruptedException interruption) {
      Thread.currentThread().interrupt();
    } catch (TarnException outage) {
      LOG.warn("The leases of pipelines are left to lapse: {}", outage.getMessage());
    } finally {
      pools.values().forEach(ExecutorService::shutdown);
      timer.shutdownNow();
    }
  }
}
