package dev.tarn.rest;

import dev.tarn.catalog.audit.AuditLog;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.Lake;
import dev.tarn.engine.access.Caller;
import dev.tarn.engine.access.Door;
import dev.tarn.engine.access.LoginAttempt;
import dev.tarn.engine.projection.Projector;
import dev.tarn.rest.call.Call;
import dev.tarn.rest.call.Request;
import dev.tarn.rest.call.RequestAudit;
import dev.tarn.rest.call.Response;
import dev.tarn.rest.routes.OAuthRoute;
import dev.tarn.rest.routes.Projected;
import dev.tarn.rest.storage.StorageAccess;
import java.time.Duration;
import java.util.Optional;

/** A lake as an Iceberg REST catalog. */
public final class IcebergCatalog implements AutoCloseable {
  private static final String BEARER = "Bearer ";

  /** Below the minute after which proxies commonly give up. */
  private static final Duration PATIENCE = Duration.ofSeconds(45);

  private final Lake lake;
  private final StorageAccess storage;
  private final Projector projector;
  private final Router router;

  public IcebergCatalog(Lake lake, boolean allowClientGc) {
    this(lake, allowClientGc, PATIENCE);
  }

  /**
   * {@code patience} is how long a load waits for a projection's first build before it asks its
   * client to come back.
   */
  public IcebergCatalog(Lake lake, boolean allowClientGc, Duration patience) {
    this.lake = lake;
    this.storage = new StorageAccess(lake);
    this.projector = new Projector(lake);
    this.router =
        Endpoints.of(
            lake,
            storage,
            new Projected(projector, lake.resources().warehouse(), patience),
            allowClientGc);
  }

  /** Every failure is a response too. */
  public Response answer(Request request) {
    AuditLog log = lake.resources().catalog().audit();
    RequestAudit audit = new RequestAudit(log, request);
    try {
      log.awaitRoom();
      if (request.method().equals("POST") && request.path().equals("v1/oauth/tokens")) {
        return new OAuthRoute(lake.logins(), lake.resources().clock()).token(request);
      }
      return audit.answered(
          router.dispatch(
              request,
              parameters ->
                  audit.of(
                      new Call(
                          lake.resources().catalog(),
                          request,
                          () -> caller(request),
                          parameters))));
    } catch (Projected.NotYet building) {
      return audit.answered(building.response());
    } catch (RuntimeException | StackOverflowError | OutOfMemoryError failure) {
      return audit.failed(failure);
    }
  }

  private Caller caller(Request request) {
    String token =
        request
            .header("Authorization")
            .filter(header -> header.regionMatches(true, 0, BEARER, 0, BEARER.length()))
            .map(header -> header.substring(BEARER.length()).strip())
            .orElseThrow(() -> withoutToken(request));
    return lake.logins().callerByToken(token, request.peer());
  }

  private TarnException withoutToken(Request request) {
    TarnException refusal =
        new TarnException(ErrorCode.INVALID_AUTHORIZATION, "the request has no bearer token")
            .withHint(
                "Give the client a token from CREATE TOKEN, or the credential user:password.");
    lake.witness(
        new LoginAttempt(
            Optional.empty(), "token", Door.REST, request.peer(), Optional.of(refusal)));
    return refusal;
  }

  @Override
  public void close() {
    try (storage) {
      projector.close();
    }
  }
}
