package dev.tarn.server.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.tarn.server.iceberg.RestLake.Reply;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A gateway that passes the first commit on, loses its reply, and tells the client to try again.
 */
final class LosingProxy implements AutoCloseable {
  private final RestLake lake;
  private final HttpServer server;
  private final AtomicInteger lost = new AtomicInteger();

  LosingProxy(RestLake lake) throws IOException {
    this.lake = lake;
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/iceberg/", this::pass);
    server.start();
  }

  private void pass(HttpExchange exchange) throws IOException {
    String key = exchange.getRequestHeaders().getFirst("Idempotency-Key");
    Reply reply =
        lake.send(
            "admin",
            exchange.getRequestMethod(),
            exchange.getRequestURI().toString().substring("/iceberg/".length()),
            new String(exchange.getRequestBody().readAllBytes(), UTF_8),
            key == null ? new String[0] : new String[] {"Idempotency-Key", key});
    try (exchange) {
      if (exchange.getRequestMethod().equals("POST") && lost.compareAndSet(0, 1)) {
        exchange.getResponseHeaders().add("Retry-After", "1");
        exchange.sendResponseHeaders(503, -1);
      } else {
        exchange.sendResponseHeaders(reply.status(), 0);
        exchange.getResponseBody().write(reply.body().getBytes(UTF_8));
      }
    }
  }

  int port() {
    return server.getAddress().getPort();
  }

  int lost() {
    return lost.get();
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
