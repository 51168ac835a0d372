package dev.tarn.server.signon;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.jose.util.JSONObjectUtils;
import dev.tarn.engine.Lake;
import dev.tarn.engine.LakeOptions;
import dev.tarn.engine.access.LoginAttempt;
import dev.tarn.engine.signon.SignOn;
import dev.tarn.server.Server;
import dev.tarn.server.ServerOptions;
import dev.tarn.server.TestServer;
import dev.tarn.server.tls.TlsFiles;
import dev.tarn.testing.TestCertificate;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.text.ParseException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;

/** A new lake that trusts some providers, behind one server with TLS and one without. */
final class SignOnServer implements AutoCloseable {
  final TestCertificate certificate;
  final Lake lake;
  final Server secure;
  final Server plain;

  private final List<LoginAttempt> attempts = new CopyOnWriteArrayList<>();
  private final HttpClient http = HttpClient.newHttpClient();
  private final Connection admin;

  SignOnServer(Path folder, SignOn signOn) throws Exception {
    certificate = TestCertificate.ec(folder, "tarn");
    lake = Lake.open(LakeOptions.in(folder.resolve("lake")));
    lake.setPassword(Lake.SUPERUSER, TestServer.PASSWORD);
    lake.logins().trust(signOn);
    ServerOptions options = ServerOptions.on(TestServer.HOST, 0, 0);
    plain = Server.start(lake, options);
    secure =
        Server.start(
            lake,
            options.withTls(
                Optional.of(new TlsFiles(certificate.file(), certificate.key())), false));
    admin = connect(Lake.SUPERUSER, TestServer.PASSWORD);
    lake.logins().reportTo(attempts::add);
  }

  List<String> asAdmin(String sql) throws SQLException {
    return TestServer.run(admin, sql);
  }

  Connection connect(String user, String password) throws SQLException {
    return TestServer.connectTo(
        secure.pgPort(),
        "user=" + user,
        "password=" + password,
        "sslmode=verify-full",
        "sslrootcert=" + certificate.file());
  }

  List<String> as(String user, String password, String sql) throws SQLException {
    try (Connection connection = connect(user, password)) {
      return TestServer.run(connection, sql);
    }
  }

  String restUrl() {
    return "http://" + TestServer.HOST + ":" + plain.httpPort() + "/iceberg";
  }

  HttpResponse<String> get(String path, String bearer) throws Exception {
    return get(URI.create(restUrl() + "/v1/" + path), bearer);
  }

  HttpResponse<String> api(String path, String bearer) throws Exception {
    return get(URI.create(restUrl()).resolve("/api/v1/" + path), bearer);
  }

  private HttpResponse<String> get(URI uri, String bearer) throws Exception {
    return http.send(
        HttpRequest.newBuilder(uri).header("Authorization", "Bearer " + bearer).build(),
        HttpResponse.BodyHandlers.ofString());
  }

  HttpResponse<String> credentials(String user, String password) throws Exception {
    return oauth(
        "client_credentials&client_id="
            + URLEncoder.encode(user, UTF_8)
            + "&client_secret="
            + URLEncoder.encode(password, UTF_8));
  }

  HttpResponse<String> exchange(String token) throws Exception {
    return oauth("urn:ietf:params:oauth:grant-type:token-exchange&subject_token=" + token);
  }

  private HttpResponse<String> oauth(String grant) throws Exception {
    return http.send(
        HttpRequest.newBuilder(URI.create(restUrl() + "/v1/oauth/tokens"))
            .POST(HttpRequest.BodyPublishers.ofString("grant_type=" + grant))
            .build(),
        HttpResponse.BodyHandlers.ofString());
  }

  static Object field(HttpResponse<String> response, String name) throws ParseException {
    return Optional.ofNullable(JSONObjectUtils.parse(response.body()).get(name))
        .orElseThrow(() -> new AssertionError(response.body()));
  }

  /** The logins that were reported since this was last asked. */
  List<String> reported() {
    List<String> lines =
        attempts.stream()
            .map(
                one ->
                    String.join(
                        " ",
                        one.door().name(),
                        one.method(),
                        one.user().orElse("-"),
                        one.refusal().map(why -> why.code().name()).orElse("ok")))
            .toList();
    attempts.clear();
    return lines;
  }

  @Override
  public void close() throws SQLException {
    try (lake;
        plain;
        secure) {
      admin.close();
    }
  }
}
