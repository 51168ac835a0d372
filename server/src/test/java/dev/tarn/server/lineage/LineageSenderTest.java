package dev.tarn.server.lineage;

import static dev.tarn.server.TestServer.run;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Ref;
import dev.tarn.catalog.lineage.LineageStore;
import dev.tarn.engine.context.Resources;
import dev.tarn.engine.openlineage.DatasetName;
import dev.tarn.server.Server;
import dev.tarn.server.ServerOptions;
import dev.tarn.server.TestServer;
import io.openlineage.client.OpenLineage;
import io.openlineage.client.OpenLineageClientUtils;
import io.openlineage.client.utils.DatasetIdentifier;
import io.openlineage.client.utils.filesystem.FilesystemDatasetUtils;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Events are read with OpenLineage's own model. */
class LineageSenderTest {
  @RegisterExtension static final TestServer SERVER = new TestServer();

  private static final String KEY = "s3cret-key";

  private final BlockingQueue<Received> received = new LinkedBlockingQueue<>();
  private final BlockingQueue<Integer> statuses = new LinkedBlockingQueue<>();
  private final Semaphore answers = new Semaphore(Integer.MAX_VALUE / 2);
  private HttpServer endpoint;
  private Server sending;
  private Connection admin;

  private record Received(String path, String authorization, String body) {
    OpenLineage.RunEvent event() {
      return OpenLineageClientUtils.runEventFromJson(body);
    }

    String job() {
      return event().getJob().getName();
    }
  }

  @BeforeEach
  void start() throws IOException, SQLException {
    endpoint = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    endpoint.createContext("/", this::answer);
    endpoint.start();
    OpenLineageOptions given =
        OpenLineageOptions.of(
            "http://" + TestServer.HOST + ":" + endpoint.getAddress().getPort(),
            Optional.of(KEY),
            "shop");
    sending =
        Server.start(
            SERVER.lake(),
            ServerOptions.on(TestServer.HOST, 0, 0)
                .withOpenLineage(
                    Optional.of(
                        new OpenLineageOptions(
                            given.endpoint(),
                            given.key(),
                            given.namespace(),
                            Duration.ofMillis(1)))));
    admin = TestServer.connectTo(sending.pgPort());
    run(admin, "CREATE OR REPLACE TABLE leads AS SELECT 1 AS id, 'a@example.com' AS email");
  }

  @AfterEach
  void stop() throws SQLException {
    admin.close();
    sending.close();
    endpoint.stop(0);
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      received.add(
          new Received(
              exchange.getRequestURI().getPath(),
              exchange.getRequestHeaders().getFirst("Authorization"),
              new String(exchange.getRequestBody().readAllBytes(), UTF_8)));
      answers.acquireUninterruptibly();
      exchange.sendResponseHeaders(Optional.ofNullable(statuses.poll()).orElse(200), -1);
    }
  }

  private Received next() throws InterruptedException {
    return requireNonNull(received.poll(2, TimeUnit.MINUTES));
  }

  private static DatasetIdentifier asSparkNames(String table) {
    Resources lake = SERVER.lake().resources();
    Entry entry =
        lake.catalog()
            .at(lake.catalog().refs().find(Ref.MAIN).orElseThrow().commit())
            .find(ObjectId.PUBLIC, table)
            .orElseThrow();
    return FilesystemDatasetUtils.fromLocation(
        URI.create(lake.warehouse().table(entry).location()));
  }

  @Test
  void aCommitBecomesARunEventWithItsColumnsAndNoValue() throws Exception {
    run(admin, "BEGIN; CREATE TABLE undone AS FROM leads; ROLLBACK");
    run(
        admin,
        "BEGIN; CREATE TABLE mailing AS SELECT email || 'a literal' AS address, 1 AS one FROM leads; CREATE VIEW ids AS SELECT id FROM leads; COMMIT");

    Received request = next();

    assertThat(request.path()).isEqualTo("/api/v1/lineage");
    assertThat(request.authorization()).isEqualTo("Bearer " + KEY);
    assertThat(request.body()).doesNotContain("a literal", "a@example.com", KEY);
    OpenLineage.RunEvent event = request.event();
    assertThat(event.getEventType()).isEqualTo(OpenLineage.RunEvent.EventType.COMPLETE);
    assertThat(event.getJob().getNamespace()).isEqualTo("shop");
    assertThat(request.job()).isEqualTo("main:public.ids,public.mailing");
    DatasetIdentifier leads = asSparkNames("leads");
    assertThat(event.getInputs())
        .extracting(input -> input.getNamespace() + " " + input.getName())
        .containsExactly(leads.getNamespace() + " " + leads.getName());
    assertThat(event.getOutputs())
        .extracting(OpenLineage.OutputDataset::getName)
        .containsExactly(asSparkNames("mailing").getName(), "public.ids");
    OpenLineage.DatasetFacets facets = event.getOutputs().get(0).getFacets();
    assertThat(facets.getSymlinks().getIdentifiers().get(0).getName()).isEqualTo("public.mailing");
    assertThat(facets.getSchema().getFields())
        .extracting(field -> field.getName() + " " + field.getType())
        .containsExactly("address text", "one integer");
    assertThat(facets.getColumnLineage().getFields().getAdditionalProperties())
        .containsOnlyKeys("address");
    assertThat(
            facets
                .getColumnLineage()
                .getFields()
                .getAdditionalProperties()
                .get("address")
                .getInputFields())
        .extracting(input -> input.getName() + " " + input.getField())
        .containsExactly(leads.getName() + " email");
  }

  @Test
  void anEventIsTriedAgainOnlySoOftenAndOnlyIfThatMayHelp() throws Exception {
    statuses.addAll(Collections.nCopies(LineageSender.ATTEMPTS, 503));
    statuses.addAll(List.of(401, 501, 429));

    for (String table : List.of("lost", "refused", "unfit", "late")) {
      run(admin, "CREATE TABLE " + table + " AS FROM leads");
    }

    Received first = next();
    for (int i = 1; i < LineageSender.ATTEMPTS; i++) {
      assertThat(next().body()).isEqualTo(first.body());
    }
    assertThat(List.of(first.job(), next().job(), next().job(), next().job(), next().job()))
        .containsExactly(
            "main:public.lost",
            "main:public.refused",
            "main:public.unfit",
            "main:public.late",
            "main:public.late");
  }

  @Test
  void aStopSaysWhatWasLeftAndHowTheEndpointLastAnswered() throws Exception {
    answers.drainPermits();
    statuses.add(503);
    run(admin, "CREATE TABLE unsent AS FROM leads");
    next();
    answers.release();
    next();
    PrintStream err = System.err;
    ByteArrayOutputStream log = new ByteArrayOutputStream();

    System.setErr(new PrintStream(log, true, UTF_8));
    try {
      sending.close();
    } finally {
      System.setErr(err);
      answers.release(Integer.MAX_VALUE / 2);
    }

    assertThat(log.toString(UTF_8))
        .contains("before the server stopped; the last try failed with: HTTP 503");
  }

  @Test
  void commitsGoOnWhileTheEndpointIsSilentAndTheQueueIsFull() throws Exception {
    LineageStore store = SERVER.lake().resources().catalog().lineage();
    answers.drainPermits();
    run(admin, "CREATE TABLE held AS FROM leads");
    assertThat(next().job()).isEqualTo("main:public.held");
    run(admin, "CREATE TABLE queued AS FROM leads");
    for (int i = 1; i < LineageSender.CAPACITY; i++) {
      store.announce(
          new LineageStore.Committed(new CommitId(1), Ref.MAIN, Instant.EPOCH, List.of()));
    }

    run(admin, "CREATE TABLE dropped AS FROM leads");

    assertThat(
            run(
                admin,
                "SELECT source_column FROM sys.lineage WHERE table_name = 'dropped' AND column_name = 'id'"))
        .containsExactly("id");
    answers.release(Integer.MAX_VALUE / 2);
    sending.close();
    assertThat(received)
        .extracting(Received::job)
        .contains("main:public.queued")
        .doesNotContain("main:public.dropped");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "s3://bucket/lake/a-b",
        "s3a://bucket/a/",
        "gs://bucket/lake/a",
        "file:///srv/lake/a",
        "file:/srv/a",
        "/srv/lake/a"
      })
  void aFolderHasTheNameThatOpenLineageGivesIt(String location) {
    DatasetIdentifier theirs = FilesystemDatasetUtils.fromLocation(URI.create(location));
    DatasetName name = new DatasetName(theirs.getNamespace(), theirs.getName());

    assertThat(DatasetName.ofLocation(location)).isEqualTo(name);
    assertThat(name.isAt(location)).isTrue();
    assertThat(name.isAt(location + "x")).isFalse();
  }

  @ParameterizedTest
  @CsvSource({
    "lineage.example, s3cret, must begin with http",
    "ftp://lineage.example/?s3cret, k, must begin with http",
    "http://me:s3cret@lineage.example, k, cannot hold a user",
    "http://lineage.example/a s3cret, k, is not a URL",
    "http://lineage.example, a s3cret, must be printable"
  })
  void unfitOptionsAreRefusedWithoutBeingQuoted(String url, String key, String words) {
    assertThatThrownBy(() -> OpenLineageOptions.of(url, Optional.of(key), "tarn"))
        .hasMessageContaining(words)
        .hasMessageNotContaining("s3cret");
  }
}
