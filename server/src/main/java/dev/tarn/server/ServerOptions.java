package dev.tarn.server;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.time.Duration;

/**
 * Where a server listens, and how many it lets in. Port 0 stands for any free port.
 *
 * @param maxConnections how many PostgreSQL clients may be logged in at once
 * @param loginTimeout how long a client may take from connecting to being logged in
 * @param allowClientGc whether other engines may turn on {@code gc.enabled}, and so delete files
 */
public record ServerOptions(
    String host,
    int pgPort,
    int httpPort,
    int maxConnections,
    Duration loginTimeout,
    boolean allowClientGc) {
  public static final String DEFAULT_HOST = "127.0.0.1";
  public static final int DEFAULT_PG_PORT = 5433;
  public static final int DEFAULT_HTTP_PORT = 8181;
  public static final int DEFAULT_MAX_CONNECTIONS = 500;
  public static final Duration DEFAULT_LOGIN_TIMEOUT = Duration.ofSeconds(60);

  private static final int MAX_PORT = 65_535;

  public ServerOptions {
    requirePort("--pg-port", pgPort);
    requirePort("--http-port", httpPort);
    if (maxConnections < 1) {
      throw new TarnException(
          ErrorCode.INVALID_PARAMETER_VALUE, "--max-connections must be at least 1");
    }
  }

  public static ServerOptions on(String host, int pgPort, int httpPort) {
    return new ServerOptions(
        host, pgPort, httpPort, DEFAULT_MAX_CONNECTIONS, DEFAULT_LOGIN_TIMEOUT, false);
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
