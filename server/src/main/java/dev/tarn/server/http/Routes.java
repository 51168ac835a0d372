package dev.tarn.server.http;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.Lake;
import dev.tarn.rest.IcebergCatalog;
import dev.tarn.server.ServerOptions;
import dev.tarn.server.api.ApiRoute;
import dev.tarn.server.lineage.LineageRoute;
import io.javalin.config.JavalinConfig;
import io.javalin.http.Context;
import org.eclipse.jetty.http.UriCompliance;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Which class answers which path. */
final class Routes {
  private static final Logger LOG = LoggerFactory.getLogger(Routes.class);

  private Routes() {}

  static void health(JavalinConfig config, Lake lake) {
    config.routes.get("/health", new HealthRoute(lake));
    config.routes.head("/health", new HealthRoute(lake));
  }

  static void register(JavalinConfig config, Lake lake, ServerOptions options) {
    config.routes.post(LineageRoute.PATH, new LineageRoute(lake));
    iceberg(config, new IcebergCatalog(lake, options.allowClientGc()));
    config.jetty.modifyServer(jetty -> jetty.getTail().insertHandler(new ApiRoute(lake)));
    config.routes.exception(Exception.class, Routes::report);
  }

  private static void iceberg(JavalinConfig config, IcebergCatalog catalog) {
    // A name in a path may hold any character, and nested namespaces are joined by a control
    // character. No path is ever mapped to a file.
    config.jetty.modifyHttpConfiguration(http -> http.setUriCompliance(UriCompliance.UNSAFE));
    config.jetty.modifyServer(jetty -> jetty.getTail().insertHandler(new IcebergRoute(catalog)));
    config.events.serverStopped(catalog::close);
  }

  private static void report(Exception failure, Context context) {
    TarnException error = TarnException.of(failure);
    if (error.code() == ErrorCode.INTERNAL) {
      LOG.error("{} failed", context.path(), failure);
    }
    context.status(error.code().httpStatus()).result(error.getMessage() + "\n");
  }
}
