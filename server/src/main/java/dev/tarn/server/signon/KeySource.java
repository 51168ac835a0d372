package dev.tarn.server.signon;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.util.JSONObjectUtils;
import dev.tarn.server.tls.Authorities;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.text.ParseException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Fetches an issuer's keys, from no host but those that the operator has named. */
final class KeySource {
  private static final String DISCOVERY = "/.well-known/openid-configuration";
  private static final int MAX_BYTES = 512 << 10;

  private final OidcOptions options;
  private final Duration patience;
  private final HttpClient http;

  KeySource(OidcOptions options, Duration patience) {
    this.options = options;
    this.patience = patience;
    this.http =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .followRedirects(HttpClient.Redirect.NEVER)
            .connectTimeout(patience)
            .sslContext(Authorities.trusting(options.authorities(), "--oidc-ca-cert"))
            .build();
  }

  JWKSet fetch() throws IOException {
    URI url = options.keysUrl().isPresent() ? URI.create(options.keysUrl().get()) : discover();
    try {
      return JWKSet.parse(get(url)).toPublicJWKSet();
    } catch (ParseException | RuntimeException malformed) {
      throw new IOException(url + " is not a set of keys: " + malformed.getMessage(), malformed);
    }
  }

  private URI discover() throws IOException {
    URI url = URI.create(options.issuer().replaceFirst("/$", "") + DISCOVERY);
    try {
      Map<String, Object> document = JSONObjectUtils.parse(get(url));
      if (document == null || !(document.get("jwks_uri") instanceof String named)) {
        throw new IOException(url + " has no jwks_uri");
      }
      if (!options.issuer().equals(document.get("issuer"))) {
        throw new IOException(
            url + " names the issuer " + document.get("issuer") + ", unlike --oidc-issuer");
      }
      URI keys = new URI(named);
      if (!url.getScheme().equals(keys.getScheme())
          || !url.getRawAuthority().equalsIgnoreCase(keys.getRawAuthority())) {
        throw new IOException(
            "they lie elsewhere, at " + keys + ". To trust that place, give it as --oidc-jwks-url");
      }
      return keys;
    } catch (ParseException | URISyntaxException malformed) {
      throw new IOException(url + " is malformed: " + malformed.getMessage(), malformed);
    }
  }

  /** A request's own timeout ends with the headers, so the wait here covers the body too. */
  private String get(URI url) throws IOException {
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    CompletableFuture<HttpResponse<Void>> response =
        http.sendAsync(
            HttpRequest.newBuilder(url).header("Accept", "application/json").build(),
            HttpResponse.BodyHandlers.ofByteArrayConsumer(
                part ->
                    part.filter(unused -> body.size() <= MAX_BYTES).ifPresent(body::writeBytes)));
    try {
      int status = response.get(patience.toMillis(), TimeUnit.MILLISECONDS).statusCode();
      if (status != 200) {
        throw new IOException(url + " answered with status " + status);
      } else if (body.size() > MAX_BYTES) {
        throw new IOException(url + " is larger than " + MAX_BYTES + " bytes");
      }
      return body.toString(UTF_8);
    } catch (ExecutionException failure) {
      throw new IOException(url + " cannot be reached: " + failure.getCause(), failure);
    } catch (TimeoutException late) {
      throw new IOException(url + " did not answer in time", late);
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      throw new IOException("the wait for " + url + " was interrupted", interrupted);
    } finally {
      response.cancel(true);
    }
  }
}
