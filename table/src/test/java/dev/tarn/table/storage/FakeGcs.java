package dev.tarn.table.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The calls of Cloud Storage's JSON API that Iceberg makes, for one bucket, in memory. */
final class FakeGcs implements AutoCloseable {
  static final String BUCKET = "bucket";
  private static final ObjectMapper JSON = new ObjectMapper();

  private final HttpServer server;
  private final Map<String, byte[]> objects = new TreeMap<>();
  private final List<Upload> uploads = new ArrayList<>();
  private volatile int failure;

  private record Upload(String name, ByteArrayOutputStream content) {}

  FakeGcs() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            answer(exchange);
          }
        });
    server.start();
  }

  String endpoint() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  void failWith(int status) {
    failure = status;
  }

  private void answer(HttpExchange exchange) throws IOException {
    String path = exchange.getRequestURI().getPath();
    Map<String, String> query = new HashMap<>();
    Matcher pairs =
        Pattern.compile("(\\w+)=([^&]*)")
            .matcher(requireNonNullElse(exchange.getRequestURI().getRawQuery(), ""));
    while (pairs.find()) {
      query.put(pairs.group(1), URLDecoder.decode(pairs.group(2), UTF_8));
    }
    if (failure != 0) {
      send(exchange, failure, Map.of("error", Map.of("code", failure)));
    } else if (exchange.getRequestMethod().equals("POST")) {
      uploads.add(new Upload(query.get("name"), new ByteArrayOutputStream()));
      exchange
          .getResponseHeaders()
          .set("Location", endpoint() + "/upload?upload_id=" + (uploads.size() - 1));
      send(exchange, 200, Map.of());
    } else if (query.containsKey("upload_id")) {
      receive(exchange, uploads.get(Integer.parseInt(query.get("upload_id"))));
    } else if (path.endsWith("/o")) {
      send(
          exchange,
          200,
          Map.of(
              "items",
              objects.keySet().stream()
                  .filter(name -> name.startsWith(query.get("prefix")))
                  .map(this::describe)
                  .toList()));
    } else {
      serve(
          exchange, path.substring(path.indexOf("/o/") + "/o/".length()), query.containsKey("alt"));
    }
  }

  private void receive(HttpExchange exchange, Upload upload) throws IOException {
    exchange.getRequestBody().transferTo(upload.content());
    if (exchange.getRequestHeaders().getFirst("Content-Range").endsWith("/*")) {
      exchange.getResponseHeaders().set("Range", "bytes=0-" + (upload.content().size() - 1));
      exchange.sendResponseHeaders(308, -1);
    } else {
      objects.put(upload.name(), upload.content().toByteArray());
      send(exchange, 200, describe(upload.name()));
    }
  }

  private void serve(HttpExchange exchange, String name, boolean media) throws IOException {
    byte[] content = objects.get(name);
    if (content == null) {
      send(exchange, 404, Map.of("error", Map.of("code", 404, "message", "No such object")));
    } else if (exchange.getRequestMethod().equals("DELETE")) {
      objects.remove(name);
      exchange.sendResponseHeaders(204, -1);
    } else if (media) {
      Matcher range =
          Pattern.compile("bytes=(\\d+)-(\\d*)")
              .matcher(
                  requireNonNullElse(exchange.getRequestHeaders().getFirst("Range"), "bytes=0-"));
      int start = range.matches() ? Integer.parseInt(range.group(1)) : 0;
      int end = range.group(2).isEmpty() ? content.length : Integer.parseInt(range.group(2)) + 1;
      exchange.getResponseHeaders().set("x-goog-generation", "1");
      exchange.sendResponseHeaders(end - start < content.length ? 206 : 200, end - start);
      exchange.getResponseBody().write(content, start, end - start);
    } else {
      send(exchange, 200, describe(name));
    }
  }

  private Map<String, String> describe(String name) {
    return Map.of(
        "bucket",
        BUCKET,
        "name",
        name,
        "generation",
        "1",
        "size",
        "" + objects.get(name).length,
        "timeCreated",
        "2026-01-01T00:00:00.000Z");
  }

  private static void send(HttpExchange exchange, int status, Object body) throws IOException {
    byte[] json = JSON.writeValueAsBytes(body);
    exchange.getResponseHeaders().set("Content-Type", "application/json");
    exchange.sendResponseHeaders(status, json.length);
    exchange.getResponseBody().write(json);
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
