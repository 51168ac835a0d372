package dev.tarn.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tarn.testing.Minio;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What grants in SQL come to mean for an engine's access to the bucket. */
class StorageAccessTest {
  private final Lakehouse lake = Lakehouse.shared();
  private final Engines ana = Engines.of(Lakehouse.ANA);

  @Test
  void aReaderReadsOneTableAndNothingMore() {
    ana.sql().run("CREATE TABLE open AS SELECT 1 AS id");
    ana.sql().run("CREATE TABLE closed AS SELECT 2 AS id");
    ana.sql().run("GRANT SELECT ON open TO cem");
    String closedFile = firstFile("closed");
    Engines cem = Engines.of(Lakehouse.CEM);

    cem.allSee("open", "1");

    assertThatThrownBy(
            () -> cem.python("open", "t.io.new_input('" + closedFile + "').open().read()"))
        .hasMessageContaining("ACCESS_DENIED");
    assertThatThrownBy(() -> cem.python("open", write("t.location() + '/data/new.parquet'")))
        .hasMessageContaining("ACCESS_DENIED");
    assertThatThrownBy(() -> cem.spark().run("INSERT INTO public.open VALUES (3)"))
        .hasMessageContaining("Access Denied");
    assertThatThrownBy(() -> cem.spark().run("SELECT * FROM public.closed"))
        .isInstanceOf(Engine.Failure.class);
    ana.allSee("open", "1");
  }

  @Test
  void aWriterToWhomABranchIsClosedCannotHarmItsFiles() {
    ana.sql().run("CREATE TABLE guarded AS SELECT 1 AS id");
    ana.sql().run("CREATE TABLE apart AS SELECT 2 AS id");
    ana.sql().run("GRANT SELECT, INSERT, UPDATE, DELETE ON guarded TO ben");
    String file = firstFile("guarded");
    String otherFile = firstFile("apart");
    Engines ben = Engines.of(Lakehouse.BEN);

    assertThatThrownBy(() -> ben.python("guarded", write("'" + file + "'")))
        .hasMessageContaining("pre-conditions");
    assertThatThrownBy(() -> ben.python("guarded", "t.io.delete('" + file + "')"))
        .hasMessageContaining("403");
    assertThatThrownBy(
            () -> ben.python("guarded", "t.io.new_input('" + otherFile + "').open().read()"))
        .hasMessageContaining("403");
    ben.python("guarded", "t.append(records(t, (3,)))");

    ana.allSee("guarded", "1", "3");
  }

  @Test
  void largeFilesGoUpInSignedParts() {
    Engines ben = Engines.of(Lakehouse.BEN);
    Engine spark =
        lake.spark(
            Lakehouse.BEN, Lakehouse.MAIN, Map.of("s3.multipart.part-size-bytes", "5242880"));

    spark.run(
        "CREATE TABLE public.large TBLPROPERTIES ('write.parquet.compression-codec' = 'uncompressed') AS SELECT concat(id, repeat('x', 1000)) AS word FROM range(0, 12000, 1, 1)");
    ben.python(
        "large",
        """
        with t.io.get_fs('s3').open(t.location() + '/data/parts.parquet', 'wb', block_size=5 << 20) as file:
            for _ in range(3):
                file.write(bytes(4 << 20))
        """);

    assertThat(ben.sql().run("SELECT count(DISTINCT word) FROM large")).containsExactly("12000");
    // The tag of an object that came in parts ends in their number.
    assertThat(
            lake
                .minio()
                .client()
                .listObjectsV2Paginator(list -> list.bucket(lake.bucket()))
                .contents()
                .stream()
                .filter(object -> object.size() > 10 << 20))
        .hasSize(2)
        .allMatch(object -> object.eTag().contains("-"));
  }

  @Test
  void aClientThatAsksForSigningWritesWithoutAnyKey() {
    Engine spark =
        lake.spark(
            Lakehouse.ANA,
            Lakehouse.MAIN,
            Map.of("header.X-Iceberg-Access-Delegation", "remote-signing"));

    spark.run("CREATE TABLE public.asked AS SELECT 1 AS id");
    spark.run("UPDATE public.asked SET id = 2");

    ana.allSee("asked", "2");
  }

  @Test
  void sparkRefreshesCredentialsThatHaveExpired() {
    // These replace what the table's load gave, as the passing of an hour would.
    Engine spark =
        lake.spark(
            Lakehouse.ANA,
            Lakehouse.MAIN,
            Map.of(
                "client.credentials-provider.s3.session-token-expires-at-ms", "0",
                "client.credentials-provider.s3.secret-access-key", "expired"));

    spark.run("CREATE TABLE public.refreshed AS SELECT 1 AS id");

    assertThat(spark.run("SELECT * FROM public.refreshed")).containsExactly("1");
  }

  @Test
  void aJavaClientThatCannotRefreshIsNotToldTo() throws Exception {
    ana.sql().run("CREATE TABLE for_old_clients (id int)");
    Api api = Api.as(Lakehouse.ANA);

    String reply =
        api.get(
                api.publicSchema() + "/tables/for_old_clients",
                "Apache Iceberg 1.8.1 (commit 9ce0fcf)")
            .body();

    assertThat(reply).contains("s3.session-token").doesNotContain("refresh-credentials-endpoint");
  }

  @Test
  void aNameThatWasStagedGivesNoAccessToTheTableThatItBecame() throws Exception {
    Engines.of(Lakehouse.BEN).spark().run("CREATE TABLE public.draft AS SELECT 1 AS id");
    Engine admin = lake.sql(Lakehouse.ADMIN, Lakehouse.MAIN);
    admin.run("ALTER TABLE draft RENAME TO handed_over");
    admin.run("ALTER TABLE handed_over OWNER TO ana");
    Api ben = Api.as(Lakehouse.BEN);

    assertThat(ben.get(ben.publicSchema() + "/tables/draft/credentials").statusCode())
        .isEqualTo(404);
  }

  @Test
  void aRevokedGrantEndsRefreshAndSigning() throws Exception {
    ana.sql().run("CREATE TABLE revoked AS SELECT 1 AS id");
    ana.sql().run("GRANT SELECT, INSERT ON revoked TO ben");
    Api ben = Api.as(Lakehouse.BEN);
    JsonNode config = ben.read(ben.publicSchema() + "/tables/revoked").get("config");
    String refresh = config.get("client.refresh-credentials-endpoint").asText();
    String signer = config.get("s3.signer.endpoint").asText();
    String object = firstFile("revoked").replace("s3:/", lake.minio().endpoint());

    assertThat(ben.read(refresh).at("/storage-credentials/0/config").has("s3.session-token"))
        .isTrue();
    assertThat(ben.post(signer, toSign("GET", object)).headers().firstValue("Cache-Control"))
        .contains("private");
    assertThat(ben.post(signer, toSign("PUT", object + "2")).headers().firstValue("Cache-Control"))
        .contains("no-cache");

    ana.sql().run("REVOKE INSERT ON revoked FROM ben");
    assertThat(ben.post(signer, toSign("PUT", object + "2")).statusCode()).isEqualTo(403);
    assertThat(ben.post(signer, toSign("GET", object)).statusCode()).isEqualTo(200);

    ana.sql().run("REVOKE SELECT ON revoked FROM ben");
    assertThat(ben.post(signer, toSign("GET", object)).statusCode()).isIn(403, 404);
    assertThat(ben.get(refresh).statusCode()).isIn(403, 404);
  }

  private static Map<String, Object> toSign(String method, String uri) {
    return Map.of("region", Minio.REGION, "method", method, "uri", uri, "headers", Map.of());
  }

  private String firstFile(String table) {
    return ana.python(table, "[[task.file.file_path] for task in t.scan().plan_files()]").get(0);
  }

  private static String write(String location) {
    return "with t.io.new_output("
        + location
        + ").create(overwrite=True) as file:\n    file.write(b'x')";
  }
}
