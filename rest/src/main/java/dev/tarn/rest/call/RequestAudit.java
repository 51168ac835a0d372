package dev.tarn.rest.call;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tarn.catalog.audit.Act;
import dev.tarn.catalog.audit.Actor;
import dev.tarn.catalog.audit.AuditEvent;
import dev.tarn.catalog.audit.AuditEvent.Kind;
import dev.tarn.catalog.audit.AuditLog;
import dev.tarn.catalog.audit.Outcome;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.access.Door;
import dev.tarn.engine.audit.Secrets;
import java.net.URI;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * What one request leaves in the audit log, before its client has the answer. Neither its query,
 * its headers nor its body is kept, since each can hold a secret.
 */
public final class RequestAudit {
  private static final Set<String> READING = Set.of("GET", "HEAD");

  private final AuditLog log;
  private final Request request;
  private Optional<Call> call = Optional.empty();

  public RequestAudit(AuditLog log, Request request) {
    this.log = log;
    this.request = request;
  }

  /** A request that never comes to be a call is no more than a failed login, or has no route. */
  public Call of(Call admitted) {
    call = Optional.of(admitted);
    return admitted;
  }

  public Response answered(Response response) {
    call.ifPresent(known -> record(known, response, Optional.empty()));
    return response;
  }

  public Response failed(Throwable failure) {
    Response response = Failures.of(failure);
    call.ifPresent(known -> record(known, response, Optional.of(failure)));
    return response;
  }

  private void record(Call known, Response response, Optional<Throwable> failure) {
    Optional<ErrorCode> code = failure.flatMap(RequestAudit::codeOf);
    List<String> objects = objectsOf(known);
    Optional<String> branch = readable(known::refName);
    // What a user may not know is answered as missing. They read their own records, so those of
    // the hidden and of the missing must be alike.
    boolean refused =
        response.status() == 401
            || response.status() == 403
            || (response.status() == 404 && !objects.isEmpty());
    boolean unknown = code.equals(Optional.of(ErrorCode.OUTCOME_UNKNOWN));
    Optional<Signed> signed = signed(known);
    Kind kind;
    if (refused) {
      kind = Kind.REFUSAL;
    } else if (response.status() >= 400 && !unknown) {
      kind = Kind.ERROR;
    } else {
      kind = known.isChange() || signed.filter(Signed::writes).isPresent() ? Kind.WRITE : Kind.READ;
    }
    Act act =
        log.act(
            Actor.of(known.rights().role(), Door.REST.name(), Optional.of(request.peer())),
            branch.map(Secrets::masked),
            Optional.of(request.method() + " /" + path(branch)));
    log.add(
        new AuditEvent(
            code.map(ErrorCode::sqlState).map(act::failedWith).orElse(act),
            kind,
            !refused,
            Optional.empty(),
            objects.stream()
                .map(name -> new AuditEvent.Touched(Secrets.masked(name), true))
                .toList(),
            detailOf(response, signed),
            unknown ? Optional.of(Outcome.UNKNOWN) : known.commit().map(id -> Outcome.COMMITTED),
            known.commit()));
  }

  /** The protocol's own failures have a status, and no SQLSTATE. */
  private static Optional<ErrorCode> codeOf(Throwable failure) {
    return failure instanceof TarnException known ? Optional.of(known.code()) : Optional.empty();
  }

  private static List<String> objectsOf(Call call) {
    return call.changed().isEmpty() ? readable(call::named).orElse(List.of()) : call.changed();
  }

  private static Optional<String> detailOf(Response response, Optional<Signed> signed) {
    return Optional.of(
            Stream.of(
                    Optional.of("HTTP " + response.status())
                        .filter(unused -> response.status() >= 400),
                    Optional.of("storage credentials")
                        .filter(unused -> response.vendsCredentials()),
                    signed.map(each -> "signing " + each.method() + " " + each.object()))
                .flatMap(Optional::stream)
                .collect(joining(", ")))
        .filter(text -> !text.isEmpty());
  }

  /** A request to the object store that a client wanted signed. */
  private record Signed(String method, String object) {
    boolean writes() {
      return !READING.contains(method);
    }
  }

  private static Optional<Signed> signed(Call call) {
    return call.signing()
        .flatMap(
            body ->
                readable(
                    () -> {
                      JsonNode json = Json.read(body, JsonNode.class);
                      return new Signed(
                          Secrets.masked(json.path("method").asText().toUpperCase(Locale.ROOT)),
                          Secrets.masked(URI.create(json.path("uri").asText()).getRawPath()));
                    }));
  }

  /** A secret may be percent-encoded in it, or in Base64 as the branch. */
  private String path(Optional<String> branch) {
    Optional<String> decoded = readable(() -> Bodies.decode(request.path()));
    return Stream.concat(branch.stream(), decoded.stream()).anyMatch(Secrets::isIn)
        ? "***"
        : Secrets.masked(request.path());
  }

  /** A malformed request is recorded too, without the part that cannot be read. */
  private static <T> Optional<T> readable(Supplier<T> part) {
    try {
      return Optional.of(part.get());
    } catch (RuntimeException malformed) {
      return Optional.empty();
    }
  }
}
