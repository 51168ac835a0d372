package dev.tarn.rest.routes;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tarn.common.TarnException;
import dev.tarn.engine.access.Logins;
import dev.tarn.rest.call.Bodies;
import dev.tarn.rest.call.Json;
import dev.tarn.rest.call.Request;
import dev.tarn.rest.call.Response;
import java.time.Clock;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.exceptions.BadRequestException;

/**
 * Gives tokens for client credentials, and for tokens. Its errors have OAuth's form, not Iceberg's.
 */
public final class OAuthRoute {
  private static final int MAX_BODY_BYTES = 64 << 10;
  private static final String BASIC = "Basic ";

  private final Logins logins;
  private final Clock clock;

  public OAuthRoute(Logins logins, Clock clock) {
    this.clock = clock;
    this.logins = logins;
  }

  public Response token(Request request) {
    try {
      Map<String, String> form = Bodies.form(Bodies.read(request, MAX_BODY_BYTES));
      return switch (form.getOrDefault("grant_type", "")) {
        case "client_credentials" -> reply(byPassword(request, form));
        case "urn:ietf:params:oauth:grant-type:token-exchange" ->
            reply(byToken(request, field(form, "subject_token")));
        default ->
            error(
                400,
                "unsupported_grant_type",
                "grant_type must be client_credentials or a token exchange");
      };
    } catch (BadRequestException malformed) {
      return error(400, "invalid_request", String.valueOf(malformed.getMessage()));
    } catch (TarnException refusal) {
      int status = refusal.code().httpStatus();
      if (status == 429) {
        return error(status, "invalid_client", refusal.getMessage()).with("Retry-After", "1");
      } else if (status == 401) {
        return error(status, "invalid_client", refusal.getMessage());
      }
      throw refusal;
    }
  }

  private Logins.Token byPassword(Request request, Map<String, String> form) {
    List<String> credentials =
        basicHeader(request)
            .filter(unused -> !form.containsKey("client_secret"))
            .map(OAuthRoute::basic)
            .orElseGet(() -> List.of(field(form, "client_id"), field(form, "client_secret")));
    return logins.issueFor(credentials.get(0), credentials.get(1), request.peer());
  }

  // When an exchange is refused, Iceberg's client asks again with its credential in this header.
  private Logins.Token byToken(Request request, String token) {
    return basicHeader(request)
        .map(OAuthRoute::basic)
        .filter(credentials -> logins.needsNewLogin(token, credentials.get(0)))
        .map(credentials -> logins.issueFor(credentials.get(0), credentials.get(1), request.peer()))
        .orElseGet(() -> logins.exchange(token, request.peer()));
  }

  private static Optional<String> basicHeader(Request request) {
    return request
        .header("Authorization")
        .filter(header -> header.regionMatches(true, 0, BASIC, 0, BASIC.length()));
  }

  // RFC 6749 has both halves form-encoded, but Iceberg's clients and curl send them as they are.
  private static List<String> basic(String header) {
    try {
      String pair =
          new String(Base64.getDecoder().decode(header.substring(BASIC.length()).strip()), UTF_8);
      if (pair.contains(":") && pair.indexOf('\0') < 0) {
        return List.of(pair.split(":", 2));
      }
    } catch (IllegalArgumentException notBase64) {
      // Refused below, without the decoder's quotation of it.
    }
    throw new BadRequestException("Basic authorization must be user:password in Base64");
  }

  private static String field(Map<String, String> form, String name) {
    return Optional.ofNullable(form.get(name))
        .orElseThrow(
            () -> new BadRequestException("%s is missing; a credential is user:password", name));
  }

  private Response reply(Logins.Token token) {
    return Response.ok(
        Json.object()
            .put("access_token", token.secret())
            .put("token_type", "bearer")
            .put(
                "expires_in",
                Math.max(1, Duration.between(clock.instant(), token.expiresAt()).toSeconds()))
            .put("issued_token_type", "urn:ietf:params:oauth:token-type:access_token"));
  }

  private static Response error(int status, String code, String description) {
    return Response.of(
        status, Json.object().put("error", code).put("error_description", description).toString());
  }
}
