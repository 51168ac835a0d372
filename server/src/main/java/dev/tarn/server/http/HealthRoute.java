package dev.tarn.server.http;

import dev.tarn.common.TarnException;
import dev.tarn.engine.Lake;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.javalin.http.HttpStatus;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** {@code /health}: whether the lake can answer. Anyone may ask, so the cause goes to the log. */
final class HealthRoute implements Handler {
  private static final Logger LOG = LoggerFactory.getLogger(HealthRoute.class);
  private static final Duration PATIENCE = Duration.ofSeconds(3);

  private final Lake lake;
  private CompletableFuture<Void> ping = CompletableFuture.completedFuture(null);

  HealthRoute(Lake lake) {
    this.lake = lake;
  }

  @Override
  public void handle(Context context) throws InterruptedException {
    context.header("Cache-Control", "no-store");
    try {
      ping().get(PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
      context.result("ok\n");
    } catch (ExecutionException | TimeoutException failure) {
      LOG.warn(
          "The lake is not ready: {}",
          failure instanceof TimeoutException
              ? "its database is silent"
              : TarnException.of(failure).getMessage());
      context
          .status(HttpStatus.SERVICE_UNAVAILABLE)
          .result("the metadata database does not answer\n");
    }
  }

  /** Checks share a ping that is under way, so that a frozen database holds up only one thread. */
  private synchronized CompletableFuture<Void> ping() {
    if (ping.isDone()) {
      ping =
          CompletableFuture.runAsync(lake::ping, task -> new Thread(task, "tarn-health").start());
    }
    return ping;
  }
}
