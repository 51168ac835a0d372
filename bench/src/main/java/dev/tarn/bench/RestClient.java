package dev.tarn.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.net.URLEncoder;
import java.util.Map;
import org.apache.iceberg.util.JsonUtil;
import org.apache.iceberg.util.UUIDUtil;

/**
 * Speaks Iceberg REST with as little work of its own as it can, since it shares the processors with
 * the server. Like Iceberg's client, it sends idempotency keys to a server that takes them.
 */
record RestClient(String base, Map<String, String> headers, boolean sendsKeys) {
  static final String SCHEMA = "bench";

  static {
    // One kept connection for each writer.
    System.setProperty("http.maxConnections", "16");
  }

  static RestClient anonymous(String uri) throws IOException {
    return configured(uri, Map.of());
  }

  static RestClient loggedIn(String uri, String user, String password) throws IOException {
    RestClient login =
        new RestClient(uri, Map.of("Content-Type", "application/x-www-form-urlencoded"), false);
    String form =
        "grant_type=client_credentials&client_id="
            + user
            + "&client_secret="
            + URLEncoder.encode(password, UTF_8);
    String token =
        json(login.post("/v1/oauth/tokens", form.getBytes(UTF_8))).path("access_token").asText();
    return configured(uri, Map.of("Authorization", "Bearer " + token));
  }

  private static RestClient configured(String uri, Map<String, String> headers) throws IOException {
    JsonNode config = json(new RestClient(uri, headers, false).get("/v1/config?warehouse=lake"));
    String prefix = config.path("overrides").path("prefix").asText();
    RestClient client =
        new RestClient(
            uri + "/v1" + (prefix.isEmpty() ? "" : "/" + prefix),
            headers,
            config.has("idempotency-key-lifetime"));
    client.post("/namespaces", ("{\"namespace\": [\"" + SCHEMA + "\"]}").getBytes(UTF_8));
    return client;
  }

  static JsonNode json(byte[] reply) throws IOException {
    return JsonUtil.mapper().readTree(reply);
  }

  byte[] get(String path) throws IOException {
    return reply(open(path));
  }

  byte[] post(String path, byte[] body) throws IOException {
    HttpURLConnection request = open(path);
    if (sendsKeys) {
      request.setRequestProperty("Idempotency-Key", UUIDUtil.generateUuidV7().toString());
    }
    request.setDoOutput(true);
    try (OutputStream out = request.getOutputStream()) {
      out.write(body);
    }
    return reply(request);
  }

  private HttpURLConnection open(String path) throws IOException {
    HttpURLConnection request =
        (HttpURLConnection) URI.create(base + path).toURL().openConnection(Proxy.NO_PROXY);
    request.setRequestProperty("Content-Type", "application/json");
    request.setRequestProperty("Accept", "application/json");
    headers.forEach(request::setRequestProperty);
    return request;
  }

  private static byte[] reply(HttpURLConnection request) throws IOException {
    boolean ok = request.getResponseCode() == HttpURLConnection.HTTP_OK;
    try (InputStream in = ok ? request.getInputStream() : request.getErrorStream()) {
      byte[] body = in == null ? new byte[0] : in.readAllBytes();
      if (!ok) {
        throw new IOException(
            request.getURL().getPath()
                + " gave "
                + request.getResponseCode()
                + ": "
                + new String(body, UTF_8));
      }
      return body;
    }
  }
}
