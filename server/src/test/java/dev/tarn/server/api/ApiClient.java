package dev.tarn.server.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.server.TestServer;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Calls the API with one token. It holds every request and every reply to the description. */
final class ApiClient {
  private static final Description DESCRIPTION = new Description();
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  /** The fields of the description that replies to this client have had. */
  final Set<String> seen = ConcurrentHashMap.newKeySet();

  private final int port;
  private final String token;

  record Answer(HttpResponse<String> response, JsonNode json) {
    @CanIgnoreReturnValue
    JsonNode is(int status) {
      assertThat(response.statusCode()).as(response.body()).isEqualTo(status);
      return json;
    }

    @CanIgnoreReturnValue
    JsonNode fails(int status, String sqlState, String words) {
      assertThat(is(status).path("code").asText()).as(response.body()).isEqualTo(sqlState);
      assertThat(json.path("message").asText()).contains(words);
      return json;
    }

    String header(String name) {
      return response.headers().firstValue(name).orElseThrow();
    }
  }

  ApiClient(int port, String token) {
    this.port = port;
    this.token = token;
  }

  static ApiClient of(TestServer server, String user) throws SQLException {
    try (Connection admin = server.connect()) {
      return new ApiClient(
          server.httpPort(), TestServer.run(admin, "CREATE TOKEN FOR " + user).get(0));
    }
  }

  static String encoded(String name) {
    return URLEncoder.encode(name, UTF_8).replace("+", "%20").replace(".", "%2E");
  }

  Answer get(String target) {
    return valid("GET", target, Optional.empty());
  }

  Answer delete(String target) {
    return valid("DELETE", target, Optional.empty());
  }

  /** The body is given as names and values in turn. */
  Answer post(String target, Object... fields) {
    ObjectNode body = Reply.object();
    for (int i = 0; i < fields.length; i += 2) {
      body.set((String) fields[i], JSON.valueToTree(fields[i + 1]));
    }
    return valid("POST", target, Optional.of(body));
  }

  /** Every item of a paged list, fetched so many at a time. */
  List<JsonNode> all(String target, String list, int limit) {
    String first = target + (target.contains("?") ? "&" : "?") + "limit=" + limit;
    List<JsonNode> items = new ArrayList<>();
    for (JsonNode page = get(first).is(200);
        ;
        page = get(first + "&page_token=" + page.get("next_page_token").asText()).is(200)) {
      page.get(list).forEach(items::add);
      if (!page.has("next_page_token")) {
        assertThat(page.get(list).size()).isBetween(items.isEmpty() ? 0 : 1, limit);
        return items;
      }
      assertThat(page.get(list)).hasSize(limit);
    }
  }

  long commitOf(String branch) {
    return get("branches/" + encoded(branch)).is(200).get("commit_id").asLong();
  }

  private Answer valid(String method, String target, Optional<JsonNode> body) {
    assertThat(DESCRIPTION.faultsOfRequest(method, target, body))
        .as("faults of the request")
        .isEmpty();
    return send(method, target, body);
  }

  /** Sends what the description forbids. The body is JSON, or empty for none. */
  Answer invalid(String method, String target, String body) throws IOException {
    Optional<JsonNode> json = body.isEmpty() ? Optional.empty() : Optional.of(JSON.readTree(body));
    assertThat(DESCRIPTION.faultsOfRequest(method, target, json))
        .as("faults of the request")
        .isNotEmpty();
    return send(method, target, json);
  }

  private Answer send(String method, String target, Optional<JsonNode> body) {
    return body.isPresent()
        ? raw(
            method,
            target,
            body.get().toString().getBytes(UTF_8),
            "Content-Type",
            "application/json")
        : raw(method, target, new byte[0]);
  }

  /** Only the reply is judged. */
  Answer raw(String method, String target, byte[] body, String... headers) {
    HttpResponse<String> reply = unjudged(method, target, body, headers);
    try {
      JsonNode json = JSON.readTree(reply.body());
      assertThat(DESCRIPTION.faultsOfReply(method, target, reply, json))
          .as("faults of %s", reply.body())
          .isEmpty();
      seen.addAll(DESCRIPTION.fieldsIn(method, target, reply.statusCode(), json));
      return new Answer(reply, json);
    } catch (IOException failure) {
      throw new AssertionError(reply.body(), failure);
    }
  }

  HttpResponse<String> unjudged(String method, String target, byte[] body, String... headers) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(
                URI.create("http://" + TestServer.HOST + ":" + port + "/api/v1/" + target))
            .method(method, BodyPublishers.ofByteArray(body));
    if (!token.isEmpty()) {
      request.header("Authorization", "Bearer " + token);
    }
    if (headers.length > 0) {
      request.headers(headers);
    }
    try {
      return HTTP.send(request.build(), BodyHandlers.ofString());
    } catch (IOException | InterruptedException failure) {
      throw new AssertionError(failure);
    }
  }

  /** Each item's fields, with bars between. */
  static List<String> lines(Iterable<JsonNode> items, String... fields) {
    List<String> lines = new ArrayList<>();
    items.forEach(
        item ->
            lines.add(
                Stream.of(fields).map(field -> item.path(field).asText()).collect(joining("|"))));
    return lines;
  }
}
