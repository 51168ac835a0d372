package dev.tarn.rest.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.tarn.common.ErrorCode;
import dev.tarn.rest.storage.Engine.Signed;
import dev.tarn.rest.storage.TableAccess.Level;
import dev.tarn.table.storage.S3Access;
import dev.tarn.testing.Minio;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class RemoteSigningTest extends TwoTables {
  private static final String NEW = "lake/t/data/new.parquet";

  private final Engine writer = engine(Level.ADD);

  @Test
  void aWriterAddsAFileOnceAndTheSignatureCannotReplaceIt() throws Exception {
    Signed put = writer.sign("PUT", path(NEW));

    assertThat(put.status("first")).isEqualTo(200);
    assertThat(put.status("again")).isEqualTo(412);
    assertThat(put.without("if-none-match").status("again")).isBetween(400, 403);
    assertThat(put.with("if-none-match", "\"other\"").status("again")).isEqualTo(403);
    assertThat(writer.sign("PUT", path(MINE), Map.of("If-None-Match", "\"other\"")).status("again"))
        .isEqualTo(412);

    assertThat(put.cacheable()).isFalse();
    assertThat(List.of(content(NEW), content(MINE))).containsExactly("first", "mine");
    assertThat(minio.keys(bucket)).containsExactly(MINE, NEW, OTHER);
  }

  @Test
  void aMultipartUploadAddsAFileButReplacesNone() throws Exception {
    assertThat(upload(NEW)).isEqualTo(200);
    assertThat(upload(MINE)).isEqualTo(412);

    assertThat(List.of(content(NEW), content(MINE))).containsExactly("part", "mine");
  }

  @Test
  void anUploadCanBeAbandoned() throws Exception {
    assertThat(writer.sign("DELETE", begin(NEW)).status("")).isEqualTo(204);

    assertThat(
            minio.client().listMultipartUploads(list -> list.bucket(bucket).prefix(NEW)).uploads())
        .isEmpty();
  }

  @Test
  void aHeaderAddedAfterSigningNeitherCopiesNorUnpacks() throws Exception {
    put("lake/t/data/b.parquet", "b");
    Signed over = writer.sign("PUT", path(MINE));
    Signed beside = writer.sign("PUT", path(NEW));
    Signed part = writer.sign("PUT", begin(NEW) + "&partNumber=1");

    assertThat(over.with("x-amz-copy-source", path("lake/t/data/b.parquet")).status(""))
        .isEqualTo(403);
    for (Signed put : List.of(beside, part)) {
      assertThat(put.with("x-amz-copy-source", path(OTHER)).status("")).isEqualTo(403);
      assertThat(put.with("x-amz-meta-snowball-auto-extract", "true").status("")).isEqualTo(403);
    }
    assertThat(content(MINE)).isEqualTo("mine");
  }

  @Test
  void oneSignatureReadsEveryRange() throws Exception {
    Signed get =
        engine(Level.READ)
            .sign("GET", path(MINE), Map.of("Range", "bytes=0-0", "amz-sdk-request", "attempt=1"));

    assertThat(get.cacheable()).isTrue();
    assertThat(get.send("").body()).isEqualTo("mine");
    assertThat(get.with("range", "bytes=1-2").send("").body()).isEqualTo("in");
  }

  @ParameterizedTest
  @CsvSource({
    "a%20b,a b",
    "a+b,a+b",
    "a%2Bb,a+b",
    "p=x%252Fy/f,p=x%2Fy/f",
    "gr%C3%B6%C3%9Fe,größe",
    "a*(1)~,a*(1)~"
  })
  void aKeyMayHaveAnyText(String encoded, String key) throws Exception {
    assertThat(writer.sign("PUT", path("lake/t/" + encoded)).status("text")).isEqualTo(200);

    assertThat(content("lake/t/" + key)).isEqualTo("text");
  }

  @ParameterizedTest
  @CsvSource({
    "PUT,''",
    "POST,?uploads",
    "PUT,?uploadId=u&partNumber=1",
    "POST,?uploadId=u",
    "DELETE,?uploadId=u"
  })
  void aReaderWritesNothing(String method, String query) {
    assertRefused("may only read", () -> engine(Level.READ).sign(method, path(NEW) + query));
  }

  @ParameterizedTest
  @EnumSource(Level.class)
  void nothingOutsideTheFolderIsSigned(Level level) {
    Engine engine = engine(level);
    for (String method : List.of("GET", "HEAD", "PUT")) {
      for (String target :
          List.of(path(OTHER), path("lake/lake-id"), path("lake/t"), "/another/" + MINE)) {
        assertRefused("outside the table's folder", () -> engine.sign(method, target));
      }
    }
    for (String query :
        List.of("", "?list-type=2", "?prefix=lake/", "?prefix=lake/t", "?prefix=lake/t2/")) {
      assertRefused("outside the table's folder", () -> engine.sign("GET", "/" + bucket + query));
    }
    assertRefused("outside the table's folder", () -> engine.sign("GET", "/"));
  }

  @Test
  void theFolderIsListedOnlyForOneWhoMayUseEveryBranch() throws Exception {
    String listing = "/" + bucket + "?list-type=2&prefix=lake%2Ft%2Fdata%2F";
    Engine confined = engineThatMayNotList(Level.ADD);

    assertThat(writer.sign("GET", listing).send("").body()).contains(MINE).doesNotContain(OTHER);
    assertRefused("every branch", () -> confined.sign("GET", listing));
    assertRefused("every branch", () -> confined.sign("GET", listing + "p%3Dx.parquet%2F"));
    assertThat(confined.sign("GET", listing + "new.parquet%2F").send("").body())
        .contains("<KeyCount>0<");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "../t2/f",
        "%2E%2E/t2/f",
        "..%2Ft2%2Ff",
        "data/./f",
        "/f",
        "data//f",
        "..%5Ct2",
        "..%20/t2/f",
        "f%00",
        "f%FF",
        "f?uploadId=a&uploadId=b",
        "f#g"
      })
  void aRequestThatCouldBeReadInTwoWaysIsRefused(String rest) {
    assertFails(
        ErrorCode.INVALID_PARAMETER_VALUE,
        "cannot sign",
        () -> writer.sign("GET", path("lake/t/" + rest)));
  }

  @Test
  void noDeleteIsSigned() {
    for (Engine engine : List.of(writer, engine(Level.WRITE))) {
      assertRefused("no delete", () -> engine.sign("DELETE", path(MINE)));
      assertRefused("no delete", () -> engine.sign("DELETE", path(NEW) + "?x-id=DeleteObject"));
      assertRefused("no delete", () -> engine.sign("POST", "/" + bucket + "?delete"));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "PUT ?acl",
        "GET ?acl",
        "PUT ?tagging",
        "DELETE ?tagging",
        "PUT ?retention",
        "PUT ?legal-hold",
        "POST ?restore",
        "POST ?select",
        "PUT ?renameObject",
        "GET ?versionId=1",
        "DELETE ?versionId=1",
        "DELETE ?uploadId=",
        "PUT ?uploadId=u",
        "PUT ?partNumber=1",
        "PUT ?uploadId=&partNumber=1",
        "POST ?",
        "PATCH ?",
        "put ?",
        "GET ?X-Amz-Expires=604800"
      })
  void noOtherOperationOnAnObjectIsSigned(String request) {
    String[] parts = request.split(" ", 2);
    assertRefused("signs no", () -> writer.sign(parts[0], path(MINE) + parts[1]));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "GET policy",
        "PUT lifecycle",
        "GET uploads",
        "GET versions",
        "DELETE cors",
        "POST x-id=PostObject"
      })
  void noOtherOperationOnTheBucketIsSigned(String request) {
    String[] parts = request.split(" ", 2);
    assertRefused(
        "signs no", () -> writer.sign(parts[0], "/" + bucket + "?prefix=lake/t/&" + parts[1]));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "X-Amz-Copy-Source",
        "x-amz-acl",
        "x-amz-grant-read",
        "x-amz-tagging",
        "x-amz-object-lock-mode",
        "x-amz-write-offset-bytes",
        "x-amz-server-side-encryption-customer-key",
        "X-Amz-Meta-Snowball-Auto-Extract",
        "x-minio-force-delete"
      })
  void noHeaderThatChangesWhatAWriteDoesIsSigned(String header) {
    assertRefused(
        header.toLowerCase(Locale.ROOT),
        () -> writer.sign("PUT", path(NEW), Map.of(header, "true")));
  }

  // These requests are only offered for signing. None is sent.
  @Test
  void noRequestToAnotherPlaceIsSigned() {
    int port = URI.create(minio.endpoint()).getPort();
    for (String origin :
        List.of(
            "http://store.invalid:" + port,
            "http://127.0.0.1:" + (port + 1),
            "https://127.0.0.1:" + port)) {
      assertRefused(
          "signs requests to " + minio.endpoint(), () -> writer.sign("GET", origin + path(MINE)));
    }
  }

  @Test
  void aHeaderCannotCarryAnother() {
    assertFails(
        ErrorCode.INVALID_PARAMETER_VALUE,
        "header",
        () -> writer.sign("PUT", path(NEW), Map.of("x-amz-meta-a", "1\nx-amz-copy-source:x")));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "{",
        "[]",
        "null",
        "{}",
        "{\"region\":\"r\",\"method\":\"GET\",\"uri\":\"a b\",\"headers\":{}}",
        "{\"region\":\"r\",\"method\":\"GET\",\"uri\":\"mailto:x\",\"headers\":{}}",
        "{\"region\":\"r\",\"method\":\"GET\",\"uri\":\"/x\",\"headers\":{\"a\":1}}"
      })
  void malformedJsonIsABadRequest(String json) {
    assertFails(
        ErrorCode.INVALID_PARAMETER_VALUE, "sign", () -> grants.sign(writer.access(), json));
  }

  @Test
  void aSignedWriteIsEncryptedAsTheWarehouseIs() throws Exception {
    S3Grants encrypted =
        grants(Engine.settings(minio.endpoint(), ROOT, S3Access.Encryption.KMS, Optional.empty()));
    Engine engine = engine(encrypted, "lake/t", Level.ADD);

    assertThat(engine.sign("PUT", path(NEW)).status("secret")).isEqualTo(200);

    assertThat(minio.client().headObject(object -> object.bucket(bucket).key(NEW)).ssekmsKeyId())
        .endsWith(Minio.KMS_KEY);
    assertThat(engine.sign("GET", path(NEW)).send("").body()).isEqualTo("secret");
    assertThat(encrypted.grant(engine.access()).config())
        .containsEntry("s3.sse.type", "kms")
        .containsEntry("s3.sse.key", Minio.KMS_KEY);
    assertRefused(
        "encryption",
        () -> engine.sign("PUT", path(NEW), Map.of("x-amz-server-side-encryption", "AES256")));
  }

  @ParameterizedTest
  @EnumSource(names = {"ADD", "WRITE"})
  void noWriteIsSignedWithAKeyThatMinioWouldLendToACopy(Level level) {
    Engine engine = engine(grantsWithoutTokenService(), "lake/t", level);

    assertRefused("obeys headers that are not signed", () -> engine.sign("PUT", path(NEW)));
    assertThat(minio.keys(bucket)).containsExactly(MINE, OTHER);
  }

  @Test
  void aStoreThatIgnoresTheConditionIsWrittenOnlyByOneWhoMayWriteEveryBranch() throws Exception {
    HttpServer lax = laxStore();
    try {
      String endpoint = "http://127.0.0.1:" + lax.getAddress().getPort();
      S3Grants atLax =
          grants(Engine.settings(endpoint, ROOT, S3Access.Encryption.NONE, Optional.empty()));

      assertRefused(
          "ignores If-None-Match",
          () -> new Engine(atLax, endpoint, writer.access()).sign("PUT", path(NEW)));
      assertThat(
              new Engine(atLax, endpoint, engine(Level.WRITE).access())
                  .sign("PUT", path(NEW))
                  .status("x"))
          .isEqualTo(200);
    } finally {
      lax.stop(0);
    }
  }

  /** Has no token service, and keeps whatever was last put. */
  private static HttpServer laxStore() throws IOException {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    Map<URI, byte[]> objects = new HashMap<>();
    server.createContext(
        "/",
        exchange -> {
          URI target = exchange.getRequestURI();
          byte[] body = exchange.getRequestBody().readAllBytes();
          if (exchange.getRequestMethod().equals("PUT")) {
            objects.put(target, body);
          }
          exchange.sendResponseHeaders(target.getPath().equals("/") ? 405 : 200, 0);
          exchange
              .getResponseBody()
              .write(objects.getOrDefault(target, "<UploadId>1</UploadId>".getBytes(UTF_8)));
          exchange.close();
        });
    server.start();
    return server;
  }

  /** The path and query of a new upload. */
  private String begin(String key) throws Exception {
    Matcher id =
        Pattern.compile("<UploadId>(.*)</UploadId>")
            .matcher(writer.sign("POST", path(key) + "?uploads").send("").body());
    assertThat(id.find()).isTrue();
    return path(key) + "?uploadId=" + id.group(1);
  }

  private int upload(String key) throws Exception {
    String upload = begin(key);
    String tag =
        writer
            .sign("PUT", upload + "&partNumber=1")
            .send("part")
            .headers()
            .firstValue("ETag")
            .orElseThrow();
    return writer
        .sign("POST", upload)
        .status(
            "<CompleteMultipartUpload><Part><ETag>"
                + tag
                + "</ETag><PartNumber>1</PartNumber></Part></CompleteMultipartUpload>");
  }

  private static void assertRefused(String message, Runnable request) {
    assertFails(ErrorCode.INSUFFICIENT_PRIVILEGE, message, request);
  }
}
