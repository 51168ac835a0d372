package dev.tarn.rest;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.Lake;
import dev.tarn.engine.access.Rights;
import dev.tarn.rest.call.Call;
import dev.tarn.rest.call.Failures;
import dev.tarn.rest.call.Request;
import dev.tarn.rest.call.Response;
import dev.tarn.rest.routes.OAuthRoute;
import dev.tarn.rest.storage.StorageAccess;

/** A lake as an Iceberg REST catalog. */
public final class IcebergCatalog implements AutoCloseable {
  private static final String BEARER = "Bearer ";

  private final Lake lake;
  private final StorageAccess storage;
  private final Router router;

  public IcebergCatalog(Lake lake, boolean allowClientGc) {
    this.lake = lake;
    this.storage = new StorageAccess(lake);
    this.router = Endpoints.of(lake, storage, allowClientGc);
  }

  /** Every failure is a response too. */
  public Response answer(Request request) {
    try {
      if (request.method().equals("POST") && request.path().equals("v1/oauth/tokens")) {
        return new OAuthRoute(lake.logins(), lake.resources().clock()).token(request);
      }
      return router.dispatch(
          request,
          parameters ->
              new Call(lake.resources().catalog(), request, () -> caller(request), parameters));
    } catch (RuntimeException | StackOverflowError | OutOfMemoryError failure) {
      return Failures.of(failure);
    }
  }

  private Rights caller(Request request) {
    String token =
        request
            .header("Authorization")
            .filter(header -> header.regionMatches(true, 0, BEARER, 0, BEARER.length()))
            .map(header -> header.substring(BEARER.length()).strip())
            .orElseThrow(
                () ->
                    new TarnException(
                            ErrorCode.INVALID_AUTHORIZATION, "the request has no bearer token")
                        .withHint(
                            "Give the client a token from CREATE TOKEN, or the credential user:password."));
    return lake.logins().rightsByToken(token, request.peer());
  }

  @Override
  public void close() {
    storage.close();
  }
}
