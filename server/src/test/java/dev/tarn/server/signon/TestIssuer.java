package dev.tarn.server.signon;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.factories.DefaultJWSSignerFactory;
import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.RSAKey;
import com.nimbusds.jose.jwk.gen.RSAKeyGenerator;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.tarn.server.tls.Certificates;
import dev.tarn.server.tls.TlsFiles;
import dev.tarn.testing.TestCertificate;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;

/** An OpenID Connect issuer on loopback, which signs whatever a test asks for. */
final class TestIssuer implements AutoCloseable {
  static final String AUDIENCE = "tarn";
  static final RSAKey KEY = rsa("first", 2048);

  final AtomicInteger keyFetches = new AtomicInteger();
  volatile List<JWK> published = List.of(KEY);
  volatile String discovery;
  volatile HttpHandler keysRoute = call -> reply(call, 200, new JWKSet(published).toString());

  private final HttpServer http;
  private final Optional<Path> authority;

  TestIssuer() throws IOException {
    this(HttpServer.create(), Optional.empty());
  }

  /** With HTTPS, for clients that trust {@code authority}. */
  TestIssuer(TestCertificate own, TestCertificate authority) throws IOException {
    this(https(own), Optional.of(authority.file()));
  }

  private static HttpServer https(TestCertificate own) throws IOException {
    HttpsServer https = HttpsServer.create();
    https.setHttpsConfigurator(
        new HttpsConfigurator(
            new Certificates(new TlsFiles(own.file(), own.key())).current().context()));
    return https;
  }

  private TestIssuer(HttpServer unbound, Optional<Path> authority) throws IOException {
    this.authority = authority;
    http = unbound;
    http.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    discovery = discovery(url(), url() + "/keys");
    http.createContext(
        "/realm/.well-known/openid-configuration", call -> reply(call, 200, discovery));
    http.createContext(
        "/realm/keys",
        call -> {
          keyFetches.incrementAndGet();
          keysRoute.handle(call);
        });
    http.start();
  }

  static String discovery(String issuer, String keys) {
    return "{\"issuer\": \"" + issuer + "\", \"jwks_uri\": \"" + keys + "\"}";
  }

  static void reply(HttpExchange call, int status, String body) throws IOException {
    try (call) {
      byte[] bytes = body.getBytes(UTF_8);
      call.sendResponseHeaders(status, bytes.length);
      call.getResponseBody().write(bytes);
    }
  }

  static RSAKey rsa(String id, int bits) {
    try {
      return new RSAKeyGenerator(bits, true).keyID(id).generate();
    } catch (JOSEException failure) {
      throw new AssertionError(failure);
    }
  }

  String url() {
    return (authority.isPresent() ? "https" : "http")
        + "://127.0.0.1:"
        + http.getAddress().getPort()
        + "/realm";
  }

  OidcOptions options(Optional<String> keysUrl, String rolesClaim, Mapping mapping) {
    return new OidcOptions(
        url(),
        List.of(AUDIENCE),
        keysUrl,
        authority,
        List.of("RS256", "ES256"),
        OidcOptions.DEFAULT_USER_CLAIM,
        rolesClaim,
        mapping);
  }

  /** Of a token that lasts two hours. */
  JWTClaimsSet.Builder claims(String email, Instant issuedAt) {
    return new JWTClaimsSet.Builder()
        .issuer(url())
        .audience(List.of("another", AUDIENCE))
        .subject("id of " + email)
        .claim("email", email)
        .issueTime(Date.from(issuedAt))
        .expirationTime(Date.from(issuedAt.plusSeconds(7200)));
  }

  static String sign(JWTClaimsSet.Builder claims) {
    return sign(claims, KEY, JWSAlgorithm.RS256);
  }

  static String sign(JWTClaimsSet.Builder claims, JWK key, JWSAlgorithm algorithm) {
    return sign(claims, key, new JWSHeader.Builder(algorithm).keyID(key.getKeyID()));
  }

  static String sign(JWTClaimsSet.Builder claims, JWK key, JWSHeader.Builder header) {
    try {
      SignedJWT jwt = new SignedJWT(header.build(), claims.build());
      jwt.sign(new DefaultJWSSignerFactory().createJWSSigner(key, jwt.getHeader().getAlgorithm()));
      return jwt.serialize();
    } catch (JOSEException failure) {
      throw new AssertionError(failure);
    }
  }

  @Override
  public void close() {
    http.stop(0);
  }
}
