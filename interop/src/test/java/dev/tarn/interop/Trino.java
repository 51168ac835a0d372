package dev.tarn.interop;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tarn.testing.Minio;
import dev.tarn.testing.Postgres;
import dev.tarn.testing.Programs;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** One Trino node on loopback, whose catalog {@code lake} is Tarn. */
final class Trino implements Engine {
  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final int port = Postgres.freePort();

  Trino(Lakehouse lake, String user) throws IOException, InterruptedException {
    Path prefix =
        Programs.require(
                "trino-server", "Install micromamba, so that scripts/test --long installs it.")
            .toRealPath()
            .getParent()
            .getParent();
    Path home = prefix.resolve("opt/trino-server");
    Path folder = Child.folder("trino");
    Path plugins = Files.createDirectory(folder.resolve("plugin"));
    Files.createSymbolicLink(plugins.resolve("iceberg"), home.resolve("plugin/iceberg"));
    Path catalogs = Files.createDirectory(folder.resolve("catalog"));
    // This version can use neither vended credentials nor signing.
    Files.writeString(
        catalogs.resolve("lake.properties"),
        """
        connector.name=iceberg
        iceberg.catalog.type=rest
        iceberg.rest-catalog.uri=%s
        iceberg.rest-catalog.warehouse=lake
        iceberg.rest-catalog.security=OAUTH2
        iceberg.rest-catalog.oauth2.credential=%s:%s
        fs.hadoop.enabled=false
        fs.native-s3.enabled=true
        s3.endpoint=%s
        s3.region=%s
        s3.path-style-access=true
        s3.aws-access-key=%s
        s3.aws-secret-key=%s
        """
            .formatted(
                lake.catalogUri(),
                user,
                Lakehouse.password(user),
                lake.minio().endpoint(),
                Minio.REGION,
                Minio.ACCESS_KEY,
                Minio.SECRET_KEY));
    Path config =
        Files.writeString(
            folder.resolve("config.properties"),
            """
        node.environment=tests
        node.bind-ip=127.0.0.1
        node.internal-address=127.0.0.1
        http-server.http.port=%d
        discovery.uri=http://127.0.0.1:%1$d
        web-ui.enabled=false
        plugin.dir=%s
        catalog.config-dir=%s
        """
                .formatted(port, plugins, catalogs));
    // It runs only on the Java that comes with it.
    List<String> command =
        List.of(
            prefix.resolve("bin/java").toString(),
            "-Xmx2g",
            "-XX:TieredStopAtLevel=1",
            "-Djdk.attach.allowAttachSelf=true",
            "-Dconfig=" + config,
            "-cp",
            home.resolve("lib") + "/*",
            "io.trino.server.TrinoServer");
    Child.start("trino", command, lake.minio().environment()).await("SERVER STARTED");
  }

  @Override
  public List<String> run(String sql) {
    List<String> rows = new ArrayList<>();
    JsonNode page =
        send(
            HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/v1/statement"))
                .POST(BodyPublishers.ofString(sql)));
    while (true) {
      if (page.has("error")) {
        throw new Failure(
            page.at("/error/message").asText()
                + " "
                + page.at("/error/failureInfo/cause/message").asText());
      }
      page.path("data").forEach(row -> rows.add(Engine.row(row)));
      if (!page.has("nextUri")) {
        return rows;
      }
      page = send(HttpRequest.newBuilder(URI.create(page.get("nextUri").asText())));
    }
  }

  private JsonNode send(HttpRequest.Builder request) {
    request
        .timeout(Child.PATIENCE)
        .headers("X-Trino-User", "tests", "X-Trino-Catalog", "lake", "X-Trino-Schema", "public");
    try {
      return Child.JSON.readTree(http.send(request.build(), BodyHandlers.ofString()).body());
    } catch (IOException | InterruptedException failure) {
      throw new IllegalStateException("Trino did not answer", failure);
    }
  }
}
