package dev.tarn.server.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.Lake;
import dev.tarn.engine.access.Rights;
import dev.tarn.server.lineage.LineageRoute;
import dev.tarn.server.signon.BearerLogin;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * {@code /api/v1}: finds a request's operation, and runs it for its caller. It reads the path as it
 * was sent, since only there does a slash within a name differ from one between names.
 */
public final class ApiRoute extends Handler.Wrapper {
  static final String ROOT = "/api/v1/";

  private static final String DESCRIPTION = "openapi.yaml";
  private static final Logger LOG = LoggerFactory.getLogger(ApiRoute.class);

  private final Lake lake;
  private final Reply description = description();

  public ApiRoute(Lake lake) {
    this.lake = lake;
  }

  private static Reply description() {
    try (InputStream text = requireNonNull(ApiRoute.class.getResourceAsStream(DESCRIPTION))) {
      return new Reply(
          HttpStatus.OK_200,
          Map.of("Content-Type", "application/yaml"),
          new String(text.readAllBytes(), UTF_8));
    } catch (IOException failure) {
      throw TarnException.ofIo(failure, "could not read the API's description");
    }
  }

  @Override
  public boolean handle(Request request, Response out, Callback done) throws Exception {
    String path = requireNonNullElse(request.getHttpURI().getPath(), "");
    if (!path.startsWith(ROOT) || path.equals(LineageRoute.PATH)) {
      return super.handle(request, out, done);
    }
    // A client that waits for a slow merge is silent, and must still get its answer.
    request.addIdleTimeoutListener(timeout -> false);
    Reply reply;
    try {
      reply = route(request, List.of(path.substring(ROOT.length()).split("/", -1)));
    } catch (RuntimeException failure) {
      TarnException error = TarnException.of(failure);
      if (error.code() == ErrorCode.INTERNAL) {
        LOG.error("{} {} failed", request.getMethod(), path, failure);
      }
      reply = Reply.error(error);
    }
    send(reply, request, out, done);
    return true;
  }

  private Reply route(Request request, List<String> path) {
    if (path.equals(List.of(DESCRIPTION))) {
      return request.getMethod().equals("GET") ? description : wrongMethod(request, "GET");
    }
    List<Operation> candidates = Operation.ALL.stream().filter(each -> each.isAt(path)).toList();
    if (candidates.isEmpty()) {
      throw new TarnException(
              ErrorCode.UNDEFINED_OBJECT, "the API has no path %s%s", ROOT, String.join("/", path))
          .withHint(
              "%s%s lists the paths. Write a slash within a name as %%2F.", ROOT, DESCRIPTION);
    }
    for (Operation operation : candidates) {
      if (operation.method().equals(request.getMethod())) {
        return run(operation, request, path);
      }
    }
    return wrongMethod(request, candidates.stream().map(Operation::method).collect(joining(", ")));
  }

  private static Reply wrongMethod(Request request, String allowed) {
    return Reply.error(
            HttpStatus.METHOD_NOT_ALLOWED_405,
            new TarnException(
                    ErrorCode.NOT_SUPPORTED,
                    "this path does not take the method %s",
                    request.getMethod())
                .withHint("It takes %s.", allowed))
        .withHeader("Allow", allowed);
  }

  private Reply run(Operation operation, Request request, List<String> path) {
    String peer = Request.getRemoteAddr(request);
    HttpFields headers = request.getHeaders();
    Rights user = BearerLogin.of(lake, headers.get(HttpHeader.AUTHORIZATION), peer);
    QueryString query =
        QueryString.parse(
            requireNonNullElse(request.getHttpURI().getQuery(), ""), operation.parameters());
    if (!operation.fields().isEmpty() && !isPlainJson(headers)) {
      return Reply.error(
          HttpStatus.UNSUPPORTED_MEDIA_TYPE_415,
          new TarnException(ErrorCode.NOT_SUPPORTED, "the body must be JSON, and not compressed")
              .withHint("Send the header \"Content-Type: application/json\"."));
    }
    InputStream sent = Content.Source.asInputStream(request);
    Body body = operation.foreign() ? Body.readForeign(sent) : Body.read(sent, operation.fields());
    Optional<String> name = operation.nameIn(path);
    try (Caller caller = new Caller(lake, user, peer, name)) {
      return operation.action().apply(new Call(caller, name, query, body));
    }
  }

  private static boolean isPlainJson(HttpFields headers) {
    String type = requireNonNullElse(headers.get(HttpHeader.CONTENT_TYPE), "");
    return type.split(";", 2)[0].strip().equalsIgnoreCase(Reply.JSON)
        && requireNonNullElse(headers.get(HttpHeader.CONTENT_ENCODING), "identity")
            .equalsIgnoreCase("identity");
  }

  private static void send(Reply reply, Request request, Response out, Callback done) {
    out.setStatus(reply.status());
    HttpFields.Mutable headers = out.getHeaders();
    // Replies depend on who asks.
    headers.put(HttpHeader.CACHE_CONTROL, "no-store");
    reply.headers().forEach(headers::put);
    // Tells the client not to reuse a connection on which a refused body is still arriving.
    if (!request.consumeAvailable()) {
      headers.put(HttpHeader.CONNECTION, "close");
    }
    out.write(true, UTF_8.encode(reply.body()), done);
  }
}
