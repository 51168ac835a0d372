package dev.tarn.server.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.engine.Lake;
import dev.tarn.engine.LakeOptions;
import dev.tarn.pipeline.Pipelines;
import dev.tarn.pipeline.run.PipelineService;
import dev.tarn.pipeline.run.ServiceOptions;
import dev.tarn.server.Server;
import dev.tarn.server.ServerOptions;
import dev.tarn.server.TestServer;
import dev.tarn.table.storage.StorageOptions;
import dev.tarn.testing.Minio;
import dev.tarn.testing.Patience;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.model.Event;

/**
 * The pipes here poll once when they start, and then not for a day. Events reach a node that runs
 * none.
 */
class PipeEventsTest {
  @TempDir static Path folder;
  private static Minio minio;
  private static Lake front;
  private static Lake back;
  private static PipelineService service;
  private static Server server;
  private static String token;

  private String bucket;
  private String name;

  @BeforeAll
  static void start() throws Exception {
    minio = Minio.start();
    LakeOptions options =
        LakeOptions.in(folder)
            .withStores(Optional.empty(), Optional.empty(), StorageOptions.of(minio.properties()));
    front = Lake.open(options, new Pipelines());
    front.setPassword(Lake.SUPERUSER, TestServer.PASSWORD);
    server = Server.start(front, ServerOptions.on(TestServer.HOST, 0, 0));
    back = Lake.open(options, new Pipelines());
    service = Pipelines.start(back, ServiceOptions.DEFAULT);
    sql("CREATE USER ana; CREATE USER bob");
    token = sql("CREATE TOKEN FOR ana").get(0);
  }

  @AfterAll
  static void stop() {
    if (minio != null) {
      service.close();
      server.close();
      back.close();
      front.close();
      minio.close();
    }
  }

  @BeforeEach
  void createPipe() throws Exception {
    bucket = minio.newBucket();
    name = bucket.replace('-', '_');
    put("in/first.csv", 0);
    sql(
        "CREATE TABLE %1$s (n int); GRANT INSERT ON %1$s TO ana; CREATE LOCATION %1$s URL 's3://%2$s/'; GRANT READ ON LOCATION %1$s TO ana"
            .formatted(name, bucket));
    sql(
        "CREATE PIPE %1$s AS COPY %1$s FROM 's3://%2$s/in/*.csv' WITH (poll '1 day'); ALTER PIPE %1$s OWNER TO ana"
            .formatted(name, bucket));
    awaitRows("0");
  }

  @CanIgnoreReturnValue
  private static List<String> sql(String text) throws SQLException {
    try (Connection connection = TestServer.connectTo(server.pgPort())) {
      return TestServer.run(connection, text);
    }
  }

  private void put(String key, int n) {
    minio
        .client()
        .putObject(put -> put.bucket(bucket).key(key), RequestBody.fromString("n\n" + n + "\n"));
  }

  private void awaitRows(String... rows) throws Exception {
    Patience.eventually(
        () -> assertThat(sql("SELECT n FROM " + name + " ORDER BY n")).containsExactly(rows));
  }

  private ApiClient.Answer send(String bearer, String pipe, String body) {
    return new ApiClient(server.httpPort(), bearer)
        .raw(
            "POST",
            "pipes/" + pipe + "/events",
            body.replace('\'', '"').getBytes(UTF_8),
            "Content-Type",
            "application/json");
  }

  private static String records(String event, String bucket, String... keys) {
    return Stream.of(keys)
        .map(
            key ->
                "{'eventVersion': '2.1', 'eventName': '%s', 's3': {'bucket': {'name': '%s'}, 'object': {'key': '%s', 'size': 4}}}"
                    .formatted(event, bucket, key))
        .collect(joining(", ", "{'Records': [", "]}"));
  }

  @Test
  void minioTellsOfItsObjects() throws Exception {
    String arn =
        minio.addWebhook(
            "http://%s:%d/api/v1/pipes/%s/events"
                .formatted(TestServer.HOST, server.httpPort(), name),
            token);
    minio
        .client()
        .putBucketNotificationConfiguration(
            request ->
                request
                    .bucket(bucket)
                    .notificationConfiguration(
                        all ->
                            all.queueConfigurations(
                                queue -> queue.queueArn(arn).events(Event.S3_OBJECT_CREATED))));
    put("out/a.csv", 9);
    put("in/a b+c%é's.csv", 1);
    awaitRows("0", "1");

    put("in/first.csv", 9);
    Patience.eventually(
        () ->
            assertThat(
                    sql(
                        "SELECT state FROM sys.pipe_files WHERE pipe_name = '"
                            + name
                            + "' ORDER BY path"))
                .containsExactly("loaded", "changed"));
  }

  @Test
  void awsNamesOnlyWhatThePatternTakesHoweverOften() throws Exception {
    List<String> keys =
        List.of("in/a b.csv", "in/c+d.csv", "in/untold.csv", "in/e.txt", "out/f.csv");
    keys.forEach(key -> put(key, keys.indexOf(key) + 1));
    send(token, name, "{'Service': 'Amazon S3', 'Event': 's3:TestEvent', 'Bucket': 'b'}").is(204);
    send(token, name, records("ObjectRemoved:Delete", bucket, "in/untold.csv")).is(204);
    send(token, name, records("ObjectCreated:Put", "another", "in/untold.csv")).is(204);
    for (int i = 0; i < 3; i++) {
      send(
              token,
              name,
              records(
                  "ObjectCreated:Put",
                  bucket,
                  "in/a+b.csv",
                  "in%2Fa+b.csv",
                  "in/e.txt",
                  "out/f.csv",
                  "in/../out/f.csv",
                  "in/missing.csv",
                  "in/first.csv"))
          .is(204);
      awaitRows("0", "1");
    }
    send(
            token,
            name,
            "{'version': '0', 'detail-type': 'Object Created', 'detail': {'bucket': {'name': '%s'}, 'object': {'key': 'in/c+d.csv'}}}"
                .formatted(bucket))
        .is(204);
    awaitRows("0", "1", "2");
    assertThat(sql("SELECT state FROM sys.pipe_files WHERE pipe_name = '" + name + "'"))
        .containsExactly("loaded", "loaded", "loaded");
  }

  @Test
  void strangersAndMalformedEventsAreRefused() throws Exception {
    put("in/a.csv", 1);
    String event = records("ObjectCreated:Put", bucket, "in/a.csv");
    send("", name, event).fails(401, "28000", "bearer");
    send("wrong", name, event).is(401);
    send(sql("CREATE TOKEN FOR bob").get(0), name, event).fails(403, "42501", "owner");
    send(token, "none", event).fails(404, "42704", "does not exist");
    send(token, name, "{'records': []}").fails(400, "22023", "not an S3 event");
    send(token, name, "{'Records': [{'eventName': 'ObjectCreated:Put'}]}")
        .fails(400, "22023", "s3.bucket.name");
    send(token, name, records("ObjectCreated:Put", bucket, "in/a.csv", "in/%zz.csv"))
        .fails(400, "22P02", "percent-encoded");
    send(token, name, records("ObjectCreated:Put", bucket, "in/%00.csv")).is(400);
    assertThat(sql("SELECT path FROM sys.pipe_files WHERE pipe_name = '" + name + "'"))
        .containsExactly("s3://" + bucket + "/in/first.csv");
  }
}
