package dev.tarn.rest;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Stagings;
import dev.tarn.engine.Lake;
import dev.tarn.engine.context.Feeds;
import dev.tarn.engine.sharing.RecipientStatements;
import dev.tarn.rest.call.Call;
import dev.tarn.rest.call.Committer;
import dev.tarn.rest.call.Failures;
import dev.tarn.rest.call.Mutation;
import dev.tarn.rest.routes.ConfigRoute;
import dev.tarn.rest.routes.NamespaceRoutes;
import dev.tarn.rest.routes.Projected;
import dev.tarn.rest.routes.RelationRoutes;
import dev.tarn.rest.routes.ScanRoutes;
import dev.tarn.rest.routes.TableCommits;
import dev.tarn.rest.routes.TableCreation;
import dev.tarn.rest.routes.TableReads;
import dev.tarn.rest.routes.TableVersions;
import dev.tarn.rest.routes.ViewRoutes;
import dev.tarn.rest.storage.StorageAccess;
import dev.tarn.table.Warehouse;
import dev.tarn.table.external.EngineVisits;
import dev.tarn.table.external.OpenTables;
import dev.tarn.table.external.OpenViews;
import dev.tarn.table.external.ScanPlanner;
import dev.tarn.table.external.WholeVersions;
import java.util.List;
import java.util.function.Function;

/** Which method answers which route. */
final class Endpoints {
  private static final String LAKE = "/v1/{prefix}";
  private static final String NAMESPACE = LAKE + "/namespaces/{namespace}";
  private static final String TABLE = NAMESPACE + "/tables/{table}";
  private static final String VIEW = NAMESPACE + "/views/{view}";

  private final Router router = new Router();
  private final Warehouse warehouse;
  private final Committer committer;
  private final TableVersions versions;
  private final Projected projected;

  private Endpoints(Warehouse warehouse, Feeds feeds, Projected projected) {
    this.projected = projected;
    this.warehouse = warehouse;
    this.committer = new Committer(warehouse, feeds);
    this.versions = new TableVersions(new WholeVersions(warehouse));
  }

  static Router of(Lake lake, StorageAccess storage, Projected projected, boolean allowClientGc) {
    Endpoints endpoints = new Endpoints(lake.resources().warehouse(), lake.feeds(), projected);
    endpoints.namespaces(new NamespaceRoutes(lake));
    endpoints.names(new RelationRoutes(Entry.Kind.TABLE), "/tables", TABLE);
    endpoints.names(new RelationRoutes(Entry.Kind.VIEW), "/views", VIEW);
    endpoints.tables(storage, allowClientGc);
    endpoints.scans();
    endpoints.views();
    endpoints.unlisted();
    return endpoints.router;
  }

  private void namespaces(NamespaceRoutes routes) {
    router.add("GET", LAKE + "/namespaces", routes::list);
    change("POST", LAKE + "/namespaces", routes::create);
    router.add("GET", NAMESPACE, routes::load);
    router.add("HEAD", NAMESPACE, routes::exists);
    change("DELETE", NAMESPACE, routes::drop);
    change("POST", NAMESPACE + "/properties", routes::updateProperties);
  }

  private void names(RelationRoutes routes, String all, String one) {
    router.add("GET", NAMESPACE + all, routes::list);
    router.add("HEAD", one, routes::exists);
    change("DELETE", one, routes::drop);
    change("POST", LAKE + all + "/rename", routes::rename);
  }

  private void tables(StorageAccess storage, boolean allowClientGc) {
    OpenTables tables = new OpenTables(warehouse, allowClientGc);
    Stagings stagings = warehouse.catalog().stagings();
    EngineVisits visits = new EngineVisits(warehouse.catalog());
    TableReads reads = new TableReads(tables, versions, visits, storage, stagings, projected);
    TableCreation creation = new TableCreation(tables, reads, warehouse.storage(), stagings);
    TableCommits commits = new TableCommits(tables, versions, visits, creation);
    router.add("GET", TABLE, reads::load);
    router.add("GET", TABLE + "/credentials", reads::credentials);
    router.add("POST", TABLE + "/sign", reads::sign);
    router.add("POST", TABLE + "/metrics", reads::report);
    change("POST", NAMESPACE + "/tables", creation::create);
    change("POST", NAMESPACE + "/register", creation::register);
    change("POST", TABLE + "/unregister", creation::unregister);
    change("POST", TABLE, commits::commit);
    change("POST", LAKE + "/transactions/commit", commits::transaction);
  }

  private void scans() {
    ScanRoutes routes =
        new ScanRoutes(
            new ScanPlanner(warehouse), versions, warehouse.catalog().receipts(), projected);
    router.add("POST", TABLE + "/plan", routes::plan);
    router.add("GET", TABLE + "/plan/{plan-id}", routes::result);
    router.add("DELETE", TABLE + "/plan/{plan-id}", routes::cancel);
    router.add("POST", TABLE + "/tasks", routes::tasks);
  }

  private void views() {
    ViewRoutes routes = new ViewRoutes(new OpenViews(warehouse), warehouse.storage());
    router.add("GET", VIEW, routes::load);
    change("POST", NAMESPACE + "/views", routes::create);
    change("POST", NAMESPACE + "/register-view", routes::register);
    change("POST", VIEW, routes::replace);
  }

  private void unlisted() {
    router.add("GET", "/v1/config", new ConfigRoute(router.endpoints())::config);
    for (String path : List.of("/functions", "/functions/{function}")) {
      router.add(
          "GET",
          NAMESPACE + path,
          call -> Failures.error(406, "UnsupportedOperationException", "Tarn stores no functions"));
    }
  }

  private void change(String method, String path, Function<Call, Mutation> route) {
    router.add(
        method,
        path,
        call -> {
          if (call.rights().isRecipient()) {
            throw RecipientStatements.refusal();
          }
          return committer.run(call, route.apply(call));
        });
  }
}
