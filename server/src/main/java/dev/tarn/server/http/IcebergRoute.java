package dev.tarn.server.http;

import static java.util.Objects.requireNonNullElse;

import dev.tarn.rest.IcebergCatalog;
import dev.tarn.rest.call.Request;
import dev.tarn.rest.call.Response;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Optional;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.util.Callback;

/**
 * {@code /iceberg}: hands requests to the Iceberg REST catalog, with their paths as they were sent.
 * It stands in front of the servlet layer, which would be a third of the cost of a table's load.
 */
final class IcebergRoute extends Handler.Wrapper {
  private static final String ROOT = "/iceberg/";

  private final IcebergCatalog catalog;

  private record Incoming(org.eclipse.jetty.server.Request request) implements Request {
    @Override
    public String method() {
      return request.getMethod();
    }

    @Override
    public String path() {
      return request.getHttpURI().getPath().substring(ROOT.length());
    }

    @Override
    public String query() {
      return requireNonNullElse(request.getHttpURI().getQuery(), "");
    }

    @Override
    public Optional<String> header(String name) {
      return Optional.ofNullable(request.getHeaders().get(name));
    }

    @Override
    public String peer() {
      return org.eclipse.jetty.server.Request.getRemoteAddr(request);
    }

    @Override
    public InputStream body() {
      return Content.Source.asInputStream(request);
    }
  }

  IcebergRoute(IcebergCatalog catalog) {
    this.catalog = catalog;
  }

  @Override
  public boolean handle(
      org.eclipse.jetty.server.Request request,
      org.eclipse.jetty.server.Response out,
      Callback done)
      throws Exception {
    if (!requireNonNullElse(request.getHttpURI().getPath(), "").startsWith(ROOT)) {
      return super.handle(request, out, done);
    }
    // A client that waits for a slow commit is silent, and must still get its answer.
    request.addIdleTimeoutListener(timeout -> false);
    Response response = catalog.answer(new Incoming(request));
    out.setStatus(response.status());
    HttpFields.Mutable headers = out.getHeaders();
    // Replies hold credentials, and depend on who asks.
    headers.put(HttpHeader.CACHE_CONTROL, "no-store");
    response.headers().forEach(headers::put);
    if (!response.body().isEmpty()) {
      headers.put(HttpHeader.CONTENT_TYPE, "application/json");
    }
    // Tells the client not to reuse a connection on which a refused body is still arriving.
    if (!request.consumeAvailable()) {
      headers.put(HttpHeader.CONNECTION, "close");
    }
    // One write is one packet, or few.
    ByteBuffer body =
        ByteBuffer.allocate(response.body().stream().mapToInt(ByteBuffer::remaining).sum());
    response.body().forEach(part -> body.put(part.duplicate()));
    out.write(true, body.flip(), done);
    return true;
  }
}
