package dev.tarn.server.http;

import dev.tarn.common.TarnException;
import dev.tarn.engine.Lake;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.javalin.http.HttpStatus;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** {@code /health}: whether the lake can answer. Anyone may ask, so the cause goes to the log. */
final class HealthRoute implements Handler {
  private static final Logger LOG = LoggerFactory.getLogger(HealthRoute.class);

  private final Lake lake;

  HealthRoute(Lake lake) {
    this.lake = lake;
  }

  @Override
  public void handle(Context context) {
    context.header("Cache-Control", "no-store");
    try {
      lake.ping();
      context.result("ok\n");
    } catch (RuntimeException failure) {
      LOG.warn("The lake is not ready: {}", TarnException.of(failure).getMessage());
      context
          .status(HttpStatus.SERVICE_UNAVAILABLE)
          .result("the metadata database does not answer\n");
    }
  }
}
