package dev.tarn.server.lineage;

import static dev.tarn.server.TestServer.run;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Namespace;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Ref;
import dev.tarn.engine.context.Resources;
import dev.tarn.server.TestServer;
import io.openlineage.client.OpenLineage;
import io.openlineage.client.OpenLineage.RunEvent.EventType;
import io.openlineage.client.OpenLineageClient;
import io.openlineage.client.OpenLineageClientUtils;
import io.openlineage.client.transports.ApiKeyTokenProvider;
import io.openlineage.client.transports.HttpConfig;
import io.openlineage.client.transports.HttpTransport;
import io.openlineage.client.utils.DatasetIdentifier;
import io.openlineage.client.utils.filesystem.FilesystemDatasetUtils;
import java.io.ByteArrayOutputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Events are made and sent by OpenLineage's own client, in the forms of its integrations. */
class LineageRouteTest {
  @RegisterExtension static final TestServer SERVER = new TestServer();

  private static final OpenLineage MODEL = new OpenLineage(URI.create("urn:test"));
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private static final String TRINO = "trino://coordinator:8080";

  private static Connection admin;
  private static Connection ana;
  private static String etl;
  private static String reader;

  /** A dataset as an integration names it. */
  private record Named(String namespace, String name, Optional<String> alias) {
    OpenLineage.DatasetFacetsBuilder facets() {
      OpenLineage.DatasetFacetsBuilder facets = MODEL.newDatasetFacetsBuilder();
      alias.ifPresent(
          table ->
              facets.symlinks(
                  MODEL.newSymlinksDatasetFacet(
                      List.of(
                          MODEL.newSymlinksDatasetFacetIdentifiers(
                              root() + "/iceberg", table, "TABLE")))));
      return facets;
    }

    OpenLineage.InputField field(String column, String type, String subtype) {
      return MODEL.newInputField(
          namespace,
          name,
          column,
          List.of(MODEL.newInputFieldTransformations(type, subtype, "", false)));
    }
  }

  @BeforeAll
  static void fill() throws SQLException {
    admin = SERVER.connect();
    run(
        admin,
        """
        CREATE USER etl; CREATE USER ana PASSWORD 'pw';
        CREATE SCHEMA "raw.eu"; CREATE TABLE "raw.eu"."my leads" (id int, email text);
        CREATE TABLE leads (id int, email text); CREATE TABLE secrets (id int, email text);
        SECURITY LABEL ON COLUMN leads.email IS 'pii'; SECURITY LABEL ON COLUMN secrets.email IS 'pii';
        SECURITY LABEL ON COLUMN "raw.eu"."my leads".email IS 'pii';
        CREATE MASK hide ON LABEL 'pii' USING (NULL);
        GRANT SELECT ON leads TO etl; GRANT SELECT ON SCHEMA "raw.eu" TO etl
        """);
    ana = SERVER.connect("user=ana", "password=pw");
    etl = token("etl");
    reader = token("ana");
  }

  private static String token(String user) throws SQLException {
    return run(admin, "CREATE TOKEN FOR " + user).get(0);
  }

  @BeforeEach
  void makeOutput() throws SQLException {
    run(admin, "DROP TABLE IF EXISTS mailing");
    run(
        admin,
        """
        CREATE TABLE mailing AS SELECT 'v' AS id, 'v' AS address;
        GRANT INSERT ON mailing TO etl; GRANT SELECT ON mailing TO ana
        """);
  }

  @AfterAll
  static void close() throws SQLException {
    ana.close();
    admin.close();
  }

  private static String root() {
    return "http://" + TestServer.HOST + ":" + SERVER.httpPort();
  }

  private static Named spark(String schema, String table, Optional<String> alias) {
    Resources lake = SERVER.lake().resources();
    Namespace main = lake.catalog().at(lake.catalog().refs().find(Ref.MAIN).orElseThrow().commit());
    Entry entry =
        main.find(main.find(ObjectId.ROOT, schema).orElseThrow().id(), table).orElseThrow();
    DatasetIdentifier folder =
        FilesystemDatasetUtils.fromLocation(URI.create(lake.warehouse().table(entry).location()));
    return new Named(folder.getNamespace(), folder.getName(), alias);
  }

  private static Named trino(String name) {
    return new Named(TRINO, name, Optional.empty());
  }

  /** The input's email gives the output its address, and only filters for its id. */
  private static OpenLineage.RunEvent event(EventType type, Named input, Named output) {
    OpenLineage.ColumnLineageDatasetFacetFields fields =
        MODEL
            .newColumnLineageDatasetFacetFieldsBuilder()
            .put(
                "ADDRESS",
                MODEL
                    .newColumnLineageDatasetFacetFieldsAdditionalBuilder()
                    .inputFields(List.of(input.field("email", "DIRECT", "TRANSFORMATION")))
                    .build())
            .put(
                "id",
                MODEL
                    .newColumnLineageDatasetFacetFieldsAdditionalBuilder()
                    .inputFields(
                        List.of(
                            input.field("email", "INDIRECT", "FILTER"),
                            MODEL.newInputField(input.namespace(), input.name(), "id", null)))
                    .build())
            .build();
    return MODEL
        .newRunEventBuilder()
        .eventType(type)
        .eventTime(ZonedDateTime.now(ZoneOffset.UTC))
        .run(MODEL.newRunBuilder().runId(UUID.randomUUID()).build())
        .job(MODEL.newJobBuilder().namespace("nightly").name("mail").build())
        .inputs(
            List.of(
                MODEL
                    .newInputDatasetBuilder()
                    .namespace(input.namespace())
                    .name(input.name())
                    .facets(input.facets().build())
                    .build()))
        .outputs(
            List.of(
                MODEL
                    .newOutputDatasetBuilder()
                    .namespace(output.namespace())
                    .name(output.name())
                    .facets(
                        output
                            .facets()
                            .columnLineage(
                                MODEL.newColumnLineageDatasetFacetBuilder().fields(fields).build())
                            .build())
                    .build()))
        .build();
  }

  private static void emit(OpenLineage.RunEvent event, Map<String, String> parameters)
      throws Exception {
    ApiKeyTokenProvider key = new ApiKeyTokenProvider();
    key.setApiKey(etl);
    HttpConfig config = new HttpConfig();
    config.setUrl(URI.create(root()));
    config.setAuth(key);
    config.setUrlParams(parameters);
    config.setCompression(HttpConfig.Compression.GZIP);
    config.setTimeoutInMillis(120_000);
    try (OpenLineageClient client = new OpenLineageClient(new HttpTransport(config))) {
      client.emit(event);
    }
  }

  private static String post(String token, String query, String encoding, byte[] body)
      throws Exception {
    HttpResponse<String> reply =
        HTTP.send(
            HttpRequest.newBuilder(URI.create(root() + LineageRoute.PATH + query))
                .header("Authorization", "Bearer " + token)
                .header("Content-Encoding", encoding)
                .POST(HttpRequest.BodyPublishers.ofByteArray(body))
                .build(),
            HttpResponse.BodyHandlers.ofString());
    return reply.statusCode() + " " + reply.body();
  }

  private static String post(String token, String query, OpenLineage.RunEvent event)
      throws Exception {
    return post(token, query, "identity", OpenLineageClientUtils.toJson(event).getBytes(UTF_8));
  }

  private static List<String> lineage() throws SQLException {
    return run(
        admin,
        "SELECT concat_ws(' ', column_name, source_table, source_column, origin, job) FROM sys.lineage WHERE table_name = 'mailing' ORDER BY column_name");
  }

  private static void assertRecorded(String source) throws SQLException {
    assertThat(lineage())
        .containsExactly(
            "address " + source + " email OpenLineage nightly/mail",
            "id " + source + " id OpenLineage nightly/mail",
            source + " OpenLineage nightly/mail");
    assertThat(run(ana, "SELECT id || ' ' || coalesce(address, 'masked') FROM mailing"))
        .containsExactly("v masked");
  }

  private static void assertNothingRecorded() throws SQLException {
    assertThat(lineage()).isEmpty();
    assertThat(run(ana, "SELECT address FROM mailing")).containsExactly("v");
  }

  @Test
  void sparksEventGivesLineageAndLabelsOnceHoweverOftenItComes() throws Exception {
    Named input = spark("raw.eu", "my leads", Optional.of("raw.eu.`my leads`"));
    Named output = spark("public", "mailing", Optional.of("public.mailing"));

    emit(event(EventType.START, input, output), Map.of());
    assertRecorded("my leads");
    emit(event(EventType.COMPLETE, input, output), Map.of());
    assertRecorded("my leads");
  }

  @Test
  void aFolderAloneNamesItsTable() throws Exception {
    emit(
        event(
            EventType.COMPLETE,
            spark("public", "leads", Optional.empty()),
            spark("public", "mailing", Optional.empty())),
        Map.of());

    assertRecorded("leads");
  }

  @Test
  void trinosEventCountsOnlyForTheCatalogThatIsThisLake() throws Exception {
    emit(
        event(EventType.COMPLETE, trino("shop.public.leads"), trino("lake.public.mailing")),
        Map.of());
    assertNothingRecorded();

    emit(
        event(EventType.COMPLETE, trino("iceberg.public.leads"), trino("iceberg.public.mailing")),
        Map.of("catalog", "iceberg"));
    assertRecorded("leads");
  }

  @Test
  void aTableOfTheSameNameInAnotherCatalogIsAnother() throws Exception {
    Named elsewhere = new Named("s3://other", "public/leads", Optional.of("public.leads"));

    emit(event(EventType.COMPLETE, elsewhere, trino("lake.public.mailing")), Map.of());

    assertNothingRecorded();
  }

  @Test
  void aFailedRunAndATableThatIsStillToBeMadeRecordNothing() throws Exception {
    emit(event(EventType.FAIL, trino("lake.public.leads"), trino("lake.public.mailing")), Map.of());
    emit(event(EventType.START, trino("lake.public.leads"), trino("lake.public.coming")), Map.of());

    assertNothingRecorded();
  }

  @Test
  void onlyAWriterOfTheOutputAndOfItsBranchIsHeard() throws Exception {
    OpenLineage.RunEvent event =
        event(EventType.COMPLETE, trino("lake.public.leads"), trino("lake.public.mailing"));
    run(
        admin,
        "CREATE BRANCH frozen; REVOKE WRITE ON BRANCH frozen FROM PUBLIC; CREATE TAG launch");

    assertThat(post("tarn_nonsense", "", event)).startsWith("401");
    assertThat(post(reader, "", event))
        .startsWith("403")
        .contains("permission denied for table mailing");
    assertThat(post(etl, "?branch=frozen", event))
        .startsWith("403")
        .contains("permission denied for branch frozen");
    assertThat(post(etl, "?branch=launch", event)).startsWith("403").contains("read-only");
    assertThat(run(admin, "SELECT detail FROM sys.audit WHERE user_name = 'ana' AND NOT allowed"))
        .containsExactly("permission denied for table mailing");
    assertNothingRecorded();
  }

  @Test
  void aReportOnABranchLabelsATableOfMainOnlyWithWriteOnMain() throws Exception {
    OpenLineage.RunEvent event =
        event(EventType.COMPLETE, trino("lake.public.leads"), trino("lake.public.mailing"));
    run(admin, "CREATE BRANCH scratch; GRANT USAGE, WRITE ON BRANCH scratch TO etl");
    run(admin, "REVOKE WRITE ON BRANCH main FROM PUBLIC");
    try {
      assertThat(post(etl, "?branch=scratch", event))
          .startsWith("403")
          .contains("labels hold on main too");
      assertNothingRecorded();
    } finally {
      run(admin, "GRANT WRITE ON BRANCH main TO PUBLIC");
    }
    assertThat(post(etl, "?branch=scratch", event)).startsWith("200");
    assertRecorded("leads");
  }

  @Test
  void aLabelIsLeftOffATableThatItsOwnPolicyReads() throws Exception {
    run(admin, "CREATE VIEW listed AS FROM mailing");
    run(admin, "CREATE POLICY listed ON LABEL 'pii' USING (value IN (SELECT address FROM listed))");
    try {
      emit(
          event(EventType.COMPLETE, trino("lake.public.leads"), trino("lake.public.mailing")),
          Map.of());

      assertThat(run(ana, "SELECT address FROM mailing")).containsExactly("v");
      assertThat(run(admin, "SELECT detail FROM sys.audit WHERE user_name = 'etl'"))
          .anyMatch(detail -> detail != null && detail.contains("does not gain the label \"pii\""));
    } finally {
      run(admin, "DROP POLICY listed ON LABEL 'pii'; ALTER LABEL 'pii' DISABLE ROW LEVEL SECURITY");
      run(admin, "DROP VIEW listed");
    }
  }

  @Test
  void aJobsNameIsNotKeptIfItHoldsASecret() throws Exception {
    String json =
        OpenLineageClientUtils.toJson(
                event(EventType.COMPLETE, trino("lake.public.leads"), trino("lake.public.mailing")))
            .replace("\"mail\"", "\"jdbc://u:pw@h/db\"");

    assertThat(post(etl, "", "identity", json.getBytes(UTF_8))).startsWith("200");
    assertThat(lineage()).isNotEmpty().allMatch(row -> row.endsWith(" nightly/***"));
  }

  @Test
  void theParsersSettingsAreNotQuoted() throws Exception {
    assertThat(post(etl, "", "identity", "[".repeat(5000).getBytes(UTF_8)))
        .startsWith("400")
        .contains("nested too deeply")
        .doesNotContain("StreamRead");
    for (String body : List.of("{} {}", "[NaN]", "/* */ {}", "{]")) {
      assertThat(post(etl, "", "identity", body.getBytes(UTF_8)))
          .contains("near line 1, column")
          .doesNotContain("Feature");
    }
  }

  @Test
  void aTableThatTheSenderMayNotKnowIsLikeOneThatDoesNotExist() throws Exception {
    Named hidden = trino("lake.public.secrets");
    Named missing = trino("lake.public.nothing");
    Named output = trino("lake.public.mailing");

    assertThat(post(etl, "", event(EventType.COMPLETE, hidden, output)))
        .startsWith("200")
        .isEqualTo(post(etl, "", event(EventType.COMPLETE, missing, output)));
    assertThat(post(etl, "", event(EventType.COMPLETE, output, hidden)))
        .startsWith("403")
        .isEqualTo(post(etl, "", event(EventType.COMPLETE, output, missing)));
    assertNothingRecorded();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
          {'job':                                                      ; is not JSON
          {$} {}                                                       ; is not JSON
          ``                                                           ; must be a JSON object
          []                                                           ; must be a JSON object
          {}                                                           ; job.namespace is missing
          {'job': {'namespace': 'a', 'name': 'b\\u0000'}}              ; job.name holds a NUL
          {$, 'eventType': 'DONE'}                                     ; eventType must be one of
          {$, 'outputs': {}}                                           ; outputs must be an array
          {$, 'inputs': [{'namespace': 'a', 'name': 1}]}               ; inputs[0].name must be a string
          {$, 'outputs': [{'namespace': 'a', 'name': 'b', 'facets': {'columnLineage': {'fields': {'c': {'inputFields': [{'namespace': 'a', 'name': 'b'}]}}}}}]} ; fields.c.inputFields[0].field is missing
          """)
  void aBadEventIsToldItsFault(String json, String words) throws Exception {
    String body = json.replace("$", "'job': {'namespace': 'a', 'name': 'b'}").replace('\'', '"');

    assertThat(post(etl, "", "identity", body.getBytes(UTF_8))).startsWith("400").contains(words);
  }

  @Test
  void aBodyMustUnpackAndStayWithinTheLimit() throws Exception {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (GZIPOutputStream out = new GZIPOutputStream(packed)) {
      out.write(new byte[LineageRoute.MAX_BYTES + 1]);
    }

    assertThat(post(etl, "", "gzip", packed.toByteArray()))
        .startsWith("413")
        .contains("larger than");
    assertThat(post(etl, "", "identity", new byte[LineageRoute.MAX_BYTES + 1])).startsWith("413");
    assertThat(post(etl, "", "gzip", Arrays.copyOf(packed.toByteArray(), 50)))
        .startsWith("400")
        .contains("ended early");
    assertThat(post(etl, "", "gzip", "{}".getBytes(UTF_8)))
        .startsWith("400")
        .contains("not valid gzip");
    assertThat(post(etl, "", "br", "{}".getBytes(UTF_8)))
        .startsWith("400")
        .contains("only with gzip");
  }
}
