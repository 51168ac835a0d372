package dev.tarn.cli;

import dev.tarn.engine.Lake;
import dev.tarn.server.Server;
import dev.tarn.server.ServerOptions;
import picocli.CommandLine.Option;

/** The flags that say where a server listens. */
final class ServerFlags {
  @Option(
      names = "--host",
      paramLabel = "ADDRESS",
      description = "The address to listen on. Default: " + ServerOptions.DEFAULT_HOST)
  String host = ServerOptions.DEFAULT_HOST;

  @Option(
      names = "--pg-port",
      paramLabel = "PORT",
      converter = WholeNumbers.Port.class,
      description =
          "The port for PostgreSQL clients; 0 picks a free one. Default: "
              + ServerOptions.DEFAULT_PG_PORT)
  int pgPort = ServerOptions.DEFAULT_PG_PORT;

  @Option(
      names = "--http-port",
      paramLabel = "PORT",
      converter = WholeNumbers.Port.class,
      description =
          "The port for HTTP; 0 picks a free one. Default: " + ServerOptions.DEFAULT_HTTP_PORT)
  int httpPort = ServerOptions.DEFAULT_HTTP_PORT;

  @Option(
      names = "--max-connections",
      paramLabel = "N",
      converter = WholeNumbers.Connections.class,
      description =
          "The most PostgreSQL clients at once. Default: " + ServerOptions.DEFAULT_MAX_CONNECTIONS)
  int maxConnections = ServerOptions.DEFAULT_MAX_CONNECTIONS;

  /** Starts a server and says where it listens. */
  Server start(Lake lake) {
    Server server =
        Server.start(
            lake,
            new ServerOptions(
                host,
                pgPort,
                httpPort,
                maxConnections,
                ServerOptions.DEFAULT_LOGIN_TIMEOUT,
                false));
    System.err.println(
        "Listening on " + url(server) + " and http://" + hostInUrl() + ":" + server.httpPort());
    return server;
  }

  String url(Server server) {
    return "postgresql://"
        + Lake.SUPERUSER
        + "@"
        + hostInUrl()
        + ":"
        + server.pgPort()
        + "/"
        + Lake.DATABASE;
  }

  private String hostInUrl() {
    return host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host;
  }
}
