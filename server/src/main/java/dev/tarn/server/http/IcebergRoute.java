package dev.tarn.server.http;

import static java.util.Objects.requireNonNullElse;

import dev.tarn.rest.IcebergCatalog;
import dev.tarn.rest.call.Request;
import dev.tarn.rest.call.Response;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Optional;

/**
 * {@code /iceberg}: hands requests to the Iceberg REST catalog, with their paths as they were sent.
 */
final class IcebergRoute implements Handler {
  static final String ROOT = "/iceberg/";

  private final IcebergCatalog catalog;

  private record Incoming(HttpServletRequest request) implements Request {
    @Override
    public String method() {
      return request.getMethod();
    }

    @Override
    public String path() {
      String uri = request.getRequestURI();
      return uri.startsWith(ROOT) ? uri.substring(ROOT.length()) : "";
    }

    @Override
    public String query() {
      return requireNonNullElse(request.getQueryString(), "");
    }

    @Override
    public Optional<String> header(String name) {
      return Optional.ofNullable(request.getHeader(name));
    }

    @Override
    public String peer() {
      return request.getRemoteAddr();
    }

    @Override
    public InputStream body() throws IOException {
      return request.getInputStream();
    }
  }

  IcebergRoute(IcebergCatalog catalog) {
    this.catalog = catalog;
  }

  @Override
  public void handle(Context context) throws IOException {
    Response response = catalog.answer(new Incoming(context.req()));
    HttpServletResponse out = context.res();
    out.setStatus(response.status());
    out.setContentType(response.body().isEmpty() ? null : "application/json");
    // Replies hold credentials, and depend on who asks.
    out.setHeader("Cache-Control", "no-store");
    response.headers().forEach(out::setHeader);
    if (!response.body().isEmpty()) {
      out.setContentLength(response.body().stream().mapToInt(ByteBuffer::remaining).sum());
      for (ByteBuffer part : response.body()) {
        out.getOutputStream()
            .write(part.array(), part.arrayOffset() + part.position(), part.remaining());
      }
    }
  }
}
