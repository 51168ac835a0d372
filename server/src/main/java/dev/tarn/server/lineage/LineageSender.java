package dev.tarn.server.lineage;

import static java.util.Objects.requireNonNull;

import dev.tarn.common.TarnException;
import dev.tarn.engine.Lake;
import dev.tarn.engine.openlineage.Announcement;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends the lineage of this process's commits to an OpenLineage endpoint, in order, on a thread of
 * its own. What the endpoint will not take is dropped, so that no commit ever waits for it.
 */
public final class LineageSender implements AutoCloseable {
  static final int CAPACITY = 1000;
  static final int ATTEMPTS = 5;

  private static final Logger LOG = LoggerFactory.getLogger(LineageSender.class);
  private static final Duration PATIENCE = Duration.ofSeconds(10);
  private static final Duration FAREWELL = Duration.ofSeconds(5);

  private final OpenLineageOptions options;
  private final Runnable unsubscribe;
  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(PATIENCE).build();
  private final AtomicLong overflow = new AtomicLong();
  private final AtomicLong abandoned = new AtomicLong();
  private volatile Optional<Failure> lastFailure = Optional.empty();
  private final ThreadPoolExecutor queue =
      new ThreadPoolExecutor(
          1,
          1,
          0,
          TimeUnit.SECONDS,
          new ArrayBlockingQueue<>(CAPACITY),
          LineageSender::thread,
          (dropped, full) -> overflow.incrementAndGet());

  private record Failure(String cause, boolean mayPass) {}

  private LineageSender(Lake lake, OpenLineageOptions options) {
    this.options = options;
    queue.prestartCoreThread();
    this.unsubscribe = Announcement.subscribe(lake, options.namespace(), this::enqueue);
  }

  /** It must be closed before the lake is. */
  public static LineageSender start(Lake lake, OpenLineageOptions options) {
    return new LineageSender(lake, options);
  }

  private static Thread thread(Runnable work) {
    Thread thread = new Thread(work, "tarn-openlineage");
    thread.setDaemon(true);
    return thread;
  }

  private void enqueue(Announcement lineage) {
    queue.execute(() -> send(lineage));
  }

  private void send(Announcement lineage) {
    long commit = lineage.commit();
    try {
      Optional<String> event = lineage.event().get();
      if (event.isPresent()) {
        deliver(event.get())
            .ifPresent(
                failure ->
                    LOG.warn(
                        "The lineage of commit {} did not reach {}: {}",
                        commit,
                        options,
                        failure.cause()));
      }
    } catch (InterruptedException stopping) {
      abandoned.incrementAndGet();
      Thread.currentThread().interrupt();
    } catch (RuntimeException failure) {
      LOG.warn(
          "The lineage of commit {} could not be described: {}",
          commit,
          TarnException.of(failure).getMessage());
    }
    reportOverflow();
  }

  private Optional<Failure> deliver(String event) throws InterruptedException {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(options.endpoint())
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString(event));
    options.key().ifPresent(key -> request.header("Authorization", "Bearer " + key));
    for (int attempt = 1; ; attempt++) {
      Optional<Failure> failure = post(request.build());
      lastFailure = failure;
      if (attempt == ATTEMPTS || failure.filter(Failure::mayPass).isEmpty()) {
        return failure;
      }
      Thread.sleep(options.firstWait().toMillis() << (attempt - 1));
    }
  }

  /** Neither a reply's body nor an exception's text is kept, since either may quote the key. */
  private Optional<Failure> post(HttpRequest request) throws InterruptedException {
    // A request's own timeout would not cover a body that never ends.
    Future<HttpResponse<Void>> reply =
        http.sendAsync(request, HttpResponse.BodyHandlers.discarding());
    try {
      int status = reply.get(PATIENCE.toMillis(), TimeUnit.MILLISECONDS).statusCode();
      return status / 100 == 2
          ? Optional.empty()
          : Optional.of(new Failure("HTTP " + status, mayPass(status)));
    } catch (TimeoutException silent) {
      return Optional.of(new Failure("no answer", true));
    } catch (ExecutionException failed) {
      return Optional.of(
          new Failure(requireNonNull(failed.getCause()).getClass().getSimpleName(), true));
    } finally {
      reply.cancel(true);
    }
  }

  /** 501 and 505 say that the endpoint cannot take such a request at all. */
  private static boolean mayPass(int status) {
    return (status >= 500 && status != 501 && status != 505) || status == 408 || status == 429;
  }

  private void reportOverflow() {
    report(overflow, "since too many were waiting");
  }

  private void report(AtomicLong count, String why) {
    long dropped = count.getAndSet(0);
    if (dropped > 0) {
      LOG.warn(
          "The lineage of {} commits was not sent to {} {}{}",
          dropped,
          options,
          why,
          lastFailure.map(failure -> "; the last try failed with: " + failure.cause()).orElse(""));
    }
  }

  /** Gives what is still queued a few seconds. */
  @Override
  public void close() {
    unsubscribe.run();
    queue.shutdown();
    try {
      if (!queue.awaitTermination(FAREWELL.toMillis(), TimeUnit.MILLISECONDS)) {
        abandoned.addAndGet(queue.shutdownNow().size());
        queue.awaitTermination(FAREWELL.toMillis(), TimeUnit.MILLISECONDS);
      }
    } catch (InterruptedException impatient) {
      abandoned.addAndGet(queue.shutdownNow().size());
      Thread.currentThread().interrupt();
    }
    reportOverflow();
    report(abandoned, "before the server stopped");
  }
}
