package dev.tarn.server.http;

import dev.tarn.common.TarnException;
import dev.tarn.engine.Lake;
import dev.tarn.server.ServerOptions;
import dev.tarn.server.tls.Certificates;
import io.javalin.Javalin;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.channels.ServerSocketChannel;
import java.time.Duration;
import java.util.Optional;
import org.eclipse.jetty.server.ConnectionFactory;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.ServerConnector;

/** Serves the HTTP routes. */
public final class HttpListener implements AutoCloseable {

  private static final int BACKLOG = 1024;

  /** A JWT that lists many groups is past Jetty's own 8 kB. */
  private static final int MAX_HEADER_BYTES = 64 << 10;

  /** How long requests under way, such as commits, may hold up the shutdown. */
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  /** How long a silent connection may. */
  private static final Duration FAREWELL = Duration.ofMillis(250);

  private final Javalin javalin;

  private HttpListener(Javalin javalin) {
    this.javalin = javalin;
  }

  public static HttpListener start(
      Lake lake,
      InetSocketAddress address,
      ServerOptions options,
      Optional<Certificates> tls,
      boolean forClients)
      throws IOException {
    // Bound here, because Javalin would log a port in use as its own failure.
    ServerSocketChannel channel = ServerSocketChannel.open();
    try {
      channel.setOption(StandardSocketOptions.SO_REUSEADDR, true).bind(address, BACKLOG);
      return new HttpListener(
          Javalin.start(
              config -> {
                config.startup.showJavalinBanner = false;
                config.startup.showOldJavalinVersionWarning = false;
                config.startup.startupWatcherEnabled = false;
                config.jetty.modifyServer(jetty -> jetty.setStopTimeout(PATIENCE.toMillis()));
                config.jetty.addConnector(
                    (jetty, http) ->
                        adopt(channel, new ServerConnector(jetty, protocols(http, tls))));
                Routes.health(config, lake);
                if (forClients) {
                  Routes.register(config, lake, options);
                }
              }));
    } catch (IOException | RuntimeException failure) {
      channel.close();
      throw failure;
    }
  }

  private static ConnectionFactory[] protocols(HttpConfiguration http, Optional<Certificates> tls) {
    http.setRequestHeaderSize(MAX_HEADER_BYTES);
    return tls.map(certificates -> HttpsConnections.of(certificates, http))
        .orElseGet(() -> new ConnectionFactory[] {new HttpConnectionFactory(http)});
  }

  private static ServerConnector adopt(ServerSocketChannel channel, ServerConnector connector) {
    try {
      connector.setShutdownIdleTimeout(FAREWELL.toMillis());
      connector.open(channel);
      return connector;
    } catch (IOException failure) {
      throw TarnException.ofIo(failure, "could not serve HTTP");
    }
  }

  public int port() {
    return javalin.port();
  }

  @Override
  public void close() {
    javalin.stop();
  }
}
