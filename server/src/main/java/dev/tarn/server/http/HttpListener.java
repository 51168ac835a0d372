package dev.tarn.server.http;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.Lake;
import io.javalin.Javalin;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.channels.ServerSocketChannel;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.ServerConnector;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves the HTTP routes. */
public final class HttpListener implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(HttpListener.class);

  private final Javalin javalin;

  private HttpListener(Javalin javalin) {
    this.javalin = javalin;
  }

  private static void register(RoutesConfig routes, Lake lake) {
    routes.get("/health", new HealthRoute(lake));
    routes.head("/health", new HealthRoute(lake));
    routes.exception(Exception.class, HttpListener::report);
  }

  public static HttpListener start(Lake lake, InetSocketAddress address) throws IOException {
    // Bound here, because Javalin would log a port in use as its own failure.
    ServerSocketChannel channel = ServerSocketChannel.open();
    try {
      channel.setOption(StandardSocketOptions.SO_REUSEADDR, true).bind(address);
      return new HttpListener(
          Javalin.start(
              config -> {
                config.startup.showJavalinBanner = false;
                config.startup.showOldJavalinVersionWarning = false;
                config.startup.startupWatcherEnabled = false;
                config.jetty.addConnector(
                    (jetty, http) ->
                        adopt(
                            channel, new ServerConnector(jetty, new HttpConnectionFactory(http))));
                register(config.routes, lake);
              }));
    } catch (IOException | RuntimeException failure) {
      channel.close();
      throw failure;
    }
  }

  private static ServerConnector adopt(ServerSocketChannel channel, ServerConnector connector) {
    try {
      connector.open(channel);
      return connector;
    } catch (IOException failure) {
      throw TarnException.ofIo(failure, "could not serve HTTP");
    }
  }

  private static void report(Exception failure, Context context) {
    TarnException error = TarnException.of(failure);
    if (error.code() == ErrorCode.INTERNAL) {
      LOG.error("{} failed", context.path(), failure);
    }
    context.status(error.code().httpStatus()).result(error.getMessage() + "\n");
  }

  public int port() {
    return javalin.port();
  }

  @Override
  public void close() {
    javalin.stop();
  }
}
