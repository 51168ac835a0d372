package dev.tarn.interop;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;

/** Calls the REST catalog without a client library, with one token throughout. */
record Api(String token) {
  private static final HttpClient HTTP = HttpClient.newHttpClient();

  static Api as(String user) {
    return new Api(
        Lakehouse.shared()
            .sql(Lakehouse.ADMIN, Lakehouse.MAIN)
            .run("CREATE TOKEN FOR %s", user)
            .get(0));
  }

  HttpResponse<String> get(String route) throws IOException, InterruptedException {
    return HTTP.send(request(route).build(), BodyHandlers.ofString());
  }

  HttpResponse<String> get(String route, String clientVersion)
      throws IOException, InterruptedException {
    return HTTP.send(
        request(route).header("X-Client-Version", clientVersion).build(), BodyHandlers.ofString());
  }

  HttpResponse<String> post(String route, Object body) throws IOException, InterruptedException {
    return HTTP.send(
        request(route)
            .header("Content-Type", "application/json")
            .POST(BodyPublishers.ofString(Child.JSON.writeValueAsString(body)))
            .build(),
        BodyHandlers.ofString());
  }

  JsonNode read(String route) throws IOException, InterruptedException {
    HttpResponse<String> response = get(route);
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    return Child.JSON.readTree(response.body());
  }

  /** The route of the schema {@code public} on the branch {@code main}. */
  String publicSchema() throws IOException, InterruptedException {
    return "v1/"
        + read("v1/config?warehouse=lake").at("/overrides/prefix").asText()
        + "/namespaces/public";
  }

  private HttpRequest.Builder request(String route) {
    return HttpRequest.newBuilder(URI.create(Lakehouse.shared().catalogUri() + "/" + route))
        .header("Authorization", "Bearer " + token);
  }
}
