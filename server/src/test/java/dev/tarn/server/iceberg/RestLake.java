package dev.tarn.server.iceberg;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Ref;
import dev.tarn.engine.Lake;
import dev.tarn.engine.LakeOptions;
import dev.tarn.engine.Wiring;
import dev.tarn.pipeline.Pipelines;
import dev.tarn.server.Server;
import dev.tarn.server.ServerOptions;
import dev.tarn.server.TestServer;
import dev.tarn.table.storage.Storage;
import dev.tarn.table.storage.StorageOptions;
import dev.tarn.table.storage.Store;
import dev.tarn.testing.LocalFiles;
import dev.tarn.testing.Minio;
import dev.tarn.testing.Postgres;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.util.JsonUtil;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A new lake behind a server, with SQL, Iceberg's own client and plain HTTP to reach it. */
final class RestLake implements BeforeAllCallback, AfterAllCallback {
  static final ObjectMapper JSON = new ObjectMapper();
  static final Namespace PUBLIC = Namespace.of("public");
  static final String TABLES = "v1/main/namespaces/public/tables";

  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final List<AutoCloseable> opened = new ArrayList<>();
  private final List<Lake> nodes = new CopyOnWriteArrayList<>();
  private final Map<String, String> tokens = new ConcurrentHashMap<>();
  private final AtomicReference<Runnable> beforeWrite = new AtomicReference<>();
  private final boolean allowClientGc;
  private final Stores stores;
  private Postgres postgres;
  private Minio minio;
  private LakeOptions options;
  private Path folder;
  private Lake lake;
  private Server server;
  private Server other;
  private Connection admin;

  record Reply(int status, String body, HttpHeaders headers) {
    JsonNode json() {
      return JsonUtil.parse(body, node -> node);
    }

    /** Also holds the error to the specification's model. */
    Reply fails(int expected, String type, String words) {
      assertThat(status).as(body).isEqualTo(expected);
      JsonNode error = json().path("error");
      assertThat(error.path("code").asInt()).isEqualTo(expected);
      assertThat(error.path("type").asText()).as(body).isEqualTo(type);
      assertThat(error.path("message").asText()).contains(words);
      return this;
    }

    Reply is(int expected) {
      assertThat(status).as(body).isEqualTo(expected);
      return this;
    }
  }

  /** Where the metadata and the files are. */
  enum Stores {
    LOCAL,
    POSTGRES,
    POSTGRES_AND_MINIO
  }

  RestLake(boolean allowClientGc) {
    this(allowClientGc, Stores.LOCAL);
  }

  RestLake(boolean allowClientGc, Stores stores) {
    this.allowClientGc = allowClientGc;
    this.stores = stores;
  }

  @Override
  public void beforeAll(ExtensionContext context) throws Exception {
    folder = Files.createTempDirectory("tarn-rest").toRealPath();
    options = LakeOptions.in(folder.resolve("lake"));
    if (stores != Stores.LOCAL) {
      postgres = Postgres.start();
      opened.add(postgres);
      options = options.withMetadata(postgres.newDatabase());
    }
    if (stores == Stores.POSTGRES_AND_MINIO) {
      minio = Minio.start();
      opened.add(minio);
      options =
          options.withWarehouse(
              "s3://" + minio.newBucket() + "/lake", StorageOptions.of(minio.properties()));
    }
    lake = Lake.open(options);
    opened.add(lake);
    nodes.add(lake);
    lake.setPassword(Lake.SUPERUSER, TestServer.PASSWORD);
    server = anotherNode();
    admin = TestServer.connectTo(server.pgPort());
    opened.add(admin);
  }

  /** A server that shares only the metadata and the warehouse with the others. */
  Server anotherNode() {
    Lake own = anotherLake();
    opened.add(own);
    nodes.add(own);
    Server node =
        Server.start(own, ServerOptions.on(TestServer.HOST, 0, 0).withClientGc(allowClientGc));
    opened.add(node);
    return node;
  }

  Lake anotherLake() {
    return Lake.open(options.withWiring(Wiring.DIRECT.withStorage(this::watched)), new Pipelines());
  }

  /** Acts, once, when a node is about to store a metadata file: after it has planned a commit. */
  void beforeNextCommit(Runnable action) {
    beforeWrite.set(action);
  }

  private Store watched(Store store) {
    return (Store)
        Proxy.newProxyInstance(
            Store.class.getClassLoader(),
            new Class<?>[] {Store.class},
            (proxy, method, arguments) -> {
              if (List.of("write", "createAll").contains(method.getName())) {
                Optional.ofNullable(beforeWrite.getAndSet(null)).ifPresent(Runnable::run);
              }
              try {
                return method.invoke(store, arguments);
              } catch (InvocationTargetException failure) {
                throw failure.getCause();
              }
            });
  }

  /** The same second node for every test. */
  Server otherNode() {
    if (other == null) {
      other = anotherNode();
    }
    return other;
  }

  @Override
  public void afterAll(ExtensionContext context) throws Exception {
    Collections.reverse(opened);
    for (AutoCloseable resource : opened) {
      resource.close();
    }
    Storage.discardFolder(folder);
  }

  /** Has every node let go of what its readers have finished with, as it soon would by itself. */
  void renewLeases() {
    opened.stream()
        .filter(Lake.class::isInstance)
        .forEach(node -> ((Lake) node).resources().catalog().readers().renew());
  }

  Postgres postgres() {
    return postgres;
  }

  Minio minio() {
    return minio;
  }

  Path folder() {
    return folder;
  }

  List<String> problems() {
    return lake.check().problems();
  }

  int port() {
    return server.httpPort();
  }

  int pgPort() {
    return server.pgPort();
  }

  static String uriOf(int port) {
    return "http://" + TestServer.HOST + ":" + port + "/iceberg";
  }

  /** Runs statements as the superuser, and returns the first column of the last one's rows. */
  List<String> sql(String... statements) {
    try {
      List<String> values = List.of();
      for (String statement : statements) {
        values = TestServer.run(admin, statement);
      }
      return values;
    } catch (SQLException failure) {
      throw new IllegalStateException(failure.getSQLState() + " " + failure.getMessage(), failure);
    }
  }

  Connection connect(String... properties) throws SQLException {
    return TestServer.connectTo(server.pgPort(), properties);
  }

  String lastCommit() {
    return sql("SELECT max(commit_id) FROM sys.commits").get(0);
  }

  /** Makes a user with these grants, each as it stands between GRANT and TO. */
  String user(String name, String... grants) {
    sql("CREATE USER " + name + " PASSWORD '" + TestServer.PASSWORD + "'");
    Stream.of(grants).forEach(grant -> sql("GRANT " + grant + " TO " + name));
    return name;
  }

  RESTCatalog client(String... settings) {
    return clientOf(Lake.SUPERUSER, settings);
  }

  /** Each setting is {@code name=value}. */
  RESTCatalog clientOf(String user, String... settings) {
    Map<String, String> properties =
        new HashMap<>(
            Map.of(
                "uri",
                uriOf(port()),
                "token",
                token(user),
                "io-impl",
                LocalFiles.class.getName(),
                "rest-metrics-reporting-enabled",
                "false"));
    if (minio != null) {
      properties.put("io-impl", "org.apache.iceberg.aws.s3.S3FileIO");
    }
    Stream.of(settings)
        .map(setting -> setting.split("=", 2))
        .forEach(pair -> properties.put(pair[0], pair[1]));
    properties.values().removeIf(String::isEmpty);
    RESTCatalog catalog = new RESTCatalog();
    opened.add(catalog);
    catalog.initialize("tarn", properties);
    return catalog;
  }

  static TableIdentifier named(String table) {
    return TableIdentifier.of(PUBLIC, table);
  }

  Table table(String name) {
    return client().loadTable(named(name));
  }

  Table table(String ref, String name) {
    return client("warehouse=lake/" + ref).loadTable(named(name));
  }

  /** Makes a table of ids that only a test's own requests and statements change. */
  void create(String name, String... options) {
    sql(
        "CREATE TABLE "
            + name
            + " (id bigint) WITH ("
            + Stream.concat(Stream.of("auto_maintenance = false"), Stream.of(options))
                .collect(joining(", "))
            + ")");
  }

  List<Long> ids(String table) {
    return sql("SELECT id FROM " + table + " ORDER BY 1").stream().map(Long::valueOf).toList();
  }

  List<String> files(String table) {
    return sql("SELECT path FROM sys.files WHERE table_name = '" + table + "' ORDER BY 1");
  }

  /**
   * Keeps no history of a table. Files go only once every node has said that it reads none of them.
   */
  void vacuum(String table) {
    sql("VACUUM " + table + " RETAIN '0 seconds'");
    nodes.forEach(node -> node.resources().catalog().readers().renew());
    sql("VACUUM " + table + " RETAIN '0 seconds'");
  }

  boolean isLeftAlone(String table) {
    Catalog catalog = lake.resources().catalog();
    Ref main = catalog.refs().find(Ref.MAIN).orElseThrow();
    return catalog
        .visits()
        .quietUntil(
            main.branch().orElseThrow(),
            catalog.at(main.commit()).find(ObjectId.PUBLIC, table).orElseThrow().id())
        .isPresent();
  }

  String token(String user) {
    return tokens.computeIfAbsent(user, unused -> sql("CREATE TOKEN FOR " + user).get(0));
  }

  Reply get(String path, String... headers) {
    return send(Lake.SUPERUSER, "GET", path, "", headers);
  }

  Reply post(String path, String body, String... headers) {
    return send(Lake.SUPERUSER, "POST", path, body, headers);
  }

  /**
   * @param user empty for a request without a token
   */
  Reply send(String user, String method, String path, String body, String... headers) {
    return sendTo(port(), user, method, path, body, headers);
  }

  Reply sendTo(int port, String user, String method, String path, String body, String... headers) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(uriOf(port) + "/" + path))
            .method(method, HttpRequest.BodyPublishers.ofString(body));
    if (!user.isEmpty()) {
      request.header("Authorization", "Bearer " + token(user));
    }
    for (int i = 0; i < headers.length; i += 2) {
      request.header(headers[i], headers[i + 1]);
    }
    try {
      HttpResponse<String> response =
          http.send(request.build(), HttpResponse.BodyHandlers.ofString());
      return new Reply(response.statusCode(), response.body(), response.headers());
    } catch (IOException | InterruptedException failure) {
      throw new IllegalStateException(failure);
    }
  }
}
