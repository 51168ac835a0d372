package dev.tarn.server;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.Lake;
import dev.tarn.server.flight.FlightListener;
import dev.tarn.server.http.HttpListener;
import dev.tarn.server.lineage.LineageSender;
import dev.tarn.server.pgwire.PgListener;
import dev.tarn.server.tls.Certificates;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Optional;

/** A lake on the network. */
public final class Server implements AutoCloseable {
  private final Optional<PgListener> postgres;
  private final Optional<FlightListener> flight;
  private final HttpListener http;
  private final Optional<LineageSender> lineage;

  @FunctionalInterface
  private interface Binding<T> {
    T to(InetSocketAddress address) throws IOException;
  }

  private Server(
      Optional<PgListener> postgres,
      Optional<FlightListener> flight,
      HttpListener http,
      Optional<LineageSender> lineage) {
    this.postgres = postgres;
    this.flight = flight;
    this.http = http;
    this.lineage = lineage;
  }

  /** Opens every port, or none. */
  public static Server start(Lake lake, ServerOptions options) {
    Server server = start(lake, options, true);
    lake.announceCatalog(options.httpUrl(server.httpPort()) + "/iceberg");
    return server;
  }

  /** Answers only {@code /health}, for a node that does nothing but background work. */
  public static Server startForHealth(Lake lake, ServerOptions options) {
    return start(lake, options, false);
  }

  private static Server start(Lake lake, ServerOptions options, boolean forClients) {
    Optional<LineageSender> lineage =
        options.openLineage().map(endpoint -> LineageSender.start(lake, endpoint));
    try {
      return open(lake, options, forClients, lineage);
    } catch (RuntimeException failure) {
      lineage.ifPresent(LineageSender::close);
      throw failure;
    }
  }

  private static Server open(
      Lake lake, ServerOptions options, boolean forClients, Optional<LineageSender> lineage) {
    InetAddress host = options.address();
    lake.announceMaxConnections(options.maxConnections());
    Optional<Certificates> tls = options.tls().map(Certificates::new);
    Optional<PgListener> postgres =
        !forClients
            ? Optional.empty()
            : Optional.of(
                listen(
                    new InetSocketAddress(host, options.pgPort()),
                    "--pg-port",
                    address -> PgListener.start(lake, address, options, tls)));
    Optional<FlightListener> flight = Optional.empty();
    try {
      if (forClients) {
        flight =
            Optional.of(
                listen(
                    new InetSocketAddress(host, options.flightPort()),
                    "--flight-port",
                    address -> FlightListener.start(lake, address, options, tls)));
      }
      return new Server(
          postgres,
          flight,
          listen(
              new InetSocketAddress(host, options.httpPort()),
              "--http-port",
              address -> HttpListener.start(lake, address, options, tls, forClients)),
          lineage);
    } catch (RuntimeException failure) {
      flight.ifPresent(FlightListener::close);
      postgres.ifPresent(PgListener::close);
      throw failure;
    }
  }

  private static <T> T listen(InetSocketAddress address, String flag, Binding<T> binding) {
    String host = address.getHostString();
    int port = address.getPort();
    try {
      return binding.to(address);
    } catch (IOException failure) {
      // Java tells EADDRINUSE from other failures to bind only by the C library's words.
      if (String.valueOf(failure.getMessage()).contains("already in use")) {
        throw new TarnException(
                ErrorCode.OBJECT_IN_USE, "port %d on %s is already in use", port, host)
            .withHint("Stop the program that listens there, or choose another port with %s.", flag)
            .causedBy(failure);
      }
      throw TarnException.ofIo(failure, "could not listen on port " + port + " of " + host)
          .withHint("Check --host and %s.", flag);
    }
  }

  public int pgPort() {
    return postgres.orElseThrow().port();
  }

  public int flightPort() {
    return flight.orElseThrow().port();
  }

  public int httpPort() {
    return http.port();
  }

  /**
   * Stops accepting, cancels what runs, rolls back what is open and tells each client why. A commit
   * under way finishes first. The lake stays open.
   */
  @Override
  public void close() {
    try (PgListener unused = postgres.orElse(null);
        FlightListener alsoUnused = flight.orElse(null)) {
      http.close();
    } finally {
      lineage.ifPresent(LineageSender::close);
    }
  }
}
