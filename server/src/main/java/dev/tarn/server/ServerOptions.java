package dev.tarn.server;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.server.lineage.OpenLineageOptions;
import dev.tarn.server.tls.Certificates;
import dev.tarn.server.tls.TlsFiles;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Optional;

/**
 * Where a server listens, and whom it lets in. Port 0 stands for any free port.
 *
 * @param maxConnections how many PostgreSQL clients may be logged in at once, and as many of Flight
 * @param loginTimeout how long a client may take from connecting to being logged in
 * @param allowClientGc whether other engines may turn on {@code gc.enabled}, and so delete files
 * @param tls with these, every port takes only TLS
 * @param allowPlaintext whether the server may listen beyond loopback without TLS
 * @param openLineage where the lineage of its commits goes
 */
public record ServerOptions(
    String host,
    int pgPort,
    int httpPort,
    int flightPort,
    int maxConnections,
    Duration loginTimeout,
    boolean allowClientGc,
    Optional<TlsFiles> tls,
    boolean allowPlaintext,
    Optional<OpenLineageOptions> openLineage) {
  public static final String DEFAULT_HOST = "127.0.0.1";
  public static final int DEFAULT_PG_PORT = 5433;
  public static final int DEFAULT_HTTP_PORT = 8181;
  public static final int DEFAULT_FLIGHT_PORT = 32010;
  public static final int DEFAULT_MAX_CONNECTIONS = 500;
  public static final Duration DEFAULT_LOGIN_TIMEOUT = Duration.ofSeconds(60);

  private static final int MAX_PORT = 65_535;

  public ServerOptions {
    requirePort("--pg-port", pgPort);
    requirePort("--http-port", httpPort);
    requirePort("--flight-port", flightPort);
    if (maxConnections < 1) {
      throw new TarnException(
          ErrorCode.INVALID_PARAMETER_VALUE, "--max-connections must be at least 1");
    }
  }

  /** Flight gets any free port. */
  public static ServerOptions on(String host, int pgPort, int httpPort) {
    return new ServerOptions(
        host,
        pgPort,
        httpPort,
        0,
        DEFAULT_MAX_CONNECTIONS,
        DEFAULT_LOGIN_TIMEOUT,
        false,
        Optional.empty(),
        false,
        Optional.empty());
  }

  public ServerOptions withFlightPort(int port) {
    return new ServerOptions(
        host,
        pgPort,
        httpPort,
        port,
        maxConnections,
        loginTimeout,
        allowClientGc,
        tls,
        allowPlaintext,
        openLineage);
  }

  public ServerOptions withLimits(int connections, Duration timeout) {
    return new ServerOptions(
        host,
        pgPort,
        httpPort,
        flightPort,
        connections,
        timeout,
        allowClientGc,
        tls,
        allowPlaintext,
        openLineage);
  }

  public ServerOptions withClientGc(boolean allowed) {
    return new ServerOptions(
        host,
        pgPort,
        httpPort,
        flightPort,
        maxConnections,
        loginTimeout,
        allowed,
        tls,
        allowPlaintext,
        openLineage);
  }

  public ServerOptions withTls(Optional<TlsFiles> files, boolean orPlaintext) {
    return new ServerOptions(
        host,
        pgPort,
        httpPort,
        flightPort,
        maxConnections,
        loginTimeout,
        allowClientGc,
        files,
        orPlaintext,
        openLineage);
  }

  public ServerOptions withOpenLineage(Optional<OpenLineageOptions> endpoint) {
    return new ServerOptions(
        host,
        pgPort,
        httpPort,
        flightPort,
        maxConnections,
        loginTimeout,
        allowClientGc,
        tls,
        allowPlaintext,
        endpoint);
  }

  /** Throws if the host or the TLS files are unfit. It opens no port. */
  public void check() {
    address();
    tls.ifPresent(Certificates::new);
  }

  /** The address to listen on. Throws if it would put tokens and rows on a network unasked. */
  InetAddress address() {
    InetAddress address;
    try {
      address = InetAddress.getByName(host);
    } catch (UnknownHostException unknown) {
      throw new TarnException(ErrorCode.INVALID_PARAMETER_VALUE, "host \"%s\" is unknown", host)
          .withHint("Give --host a name or an address of this machine.");
    }
    if (!address.isLoopbackAddress() && tls.isEmpty() && !allowPlaintext) {
      throw new TarnException(
              ErrorCode.INVALID_PARAMETER_VALUE,
              "%s reaches beyond this machine, and TLS is off",
              host)
          .withHint(
              "Give --tls-cert and --tls-key, or --allow-plaintext if something else protects the network.");
    }
    return address;
  }

  /** How others reach the HTTP port, as far as this machine can tell. */
  String httpUrl(int port) {
    String name;
    try {
      name = address().isAnyLocalAddress() ? InetAddress.getLocalHost().getHostName() : host;
    } catch (UnknownHostException nameless) {
      name = InetAddress.getLoopbackAddress().getHostAddress();
    }
    return (tls.isPresent() ? "https://" : "http://")
        + (name.contains(":") && !name.startsWith("[") ? "[" + name + "]" : name)
        + ":"
        + port;
  }

  private static void requirePort(String flag, int port) {
    if (port < 0 || port > MAX_PORT) {
      throw new TarnException(
          ErrorCode.INVALID_PARAMETER_VALUE,
          "%s must be between 0 and %d, not %d",
          flag,
          MAX_PORT,
          port);
    }
  }
}
