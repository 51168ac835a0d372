package dev.tarn.table.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.tarn.common.Cancellation;
import dev.tarn.common.ErrorCode;
import dev.tarn.testing.Minio;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;

class S3StoreTest extends StoreContract {
  private String bucket;

  @Override
  String newRoot() {
    bucket = Minio.shared().newBucket();
    return "s3://" + bucket;
  }

  @Override
  Map<String, String> properties() {
    return Minio.shared().properties();
  }

  private void reopenWith(Map<String, String> changes) {
    Map<String, String> properties = new HashMap<>(properties());
    properties.putAll(changes);
    store.close();
    store = new Stores(properties).of(root);
  }

  private HeadObjectResponse head(String key) {
    return Minio.shared().client().headObject(request -> request.bucket(bucket).key(key));
  }

  @Test
  void listsByPrefix() {
    assertListsByPrefix();
  }

  @ParameterizedTest
  @CsvSource({"s3, '', AES256", "kms, " + Minio.KMS_KEY + ", aws:kms"})
  void everyKindOfWriteIsEncrypted(String kind, String key, String reported) throws IOException {
    reopenWith(Map.of(S3Access.ENCRYPTION, kind, S3Access.KMS_KEY, key));
    store.write(root + "/small", random(10));
    store.writeIfAbsent(root + "/marker", random(10));
    store.upload(
        Files.write(folder.resolve("f"), random(17 << 20)), root + "/parts", new Cancellation());

    assertThat(List.of("small", "marker", "parts"))
        .allSatisfy(
            name -> assertThat(head(name).serverSideEncryptionAsString()).isEqualTo(reported));
    assertThat(head("parts").eTag()).as("an ETag ends in the count of parts").endsWith("-2\"");
    assertThat(store.read(root + "/parts", 0, 1).fileBytes()).isEqualTo(17 << 20);
  }

  @Test
  void theShortcutNeedsNoHelpFromTheSdk() {
    S3Shortcut shortcut =
        new S3Shortcut(S3Access.of(properties(), Map.of()), Minio.shared().client().utilities());
    ObjectUrl url = new ObjectUrl("s3", bucket, "it's  a+b=c/[é] &%20~*");
    assertThat(shortcut.put(url, random(9), Map.of("x-amz-server-side-encryption", "AES256")))
        .isTrue();
    assertThat(Minio.shared().keys(bucket)).containsExactly(url.key());
    assertThat(shortcut.get(url, 0, 100).orElseThrow().bytes()).isEqualTo(random(9));
  }

  @Test
  void aCancelledUploadLeavesNoParts() throws IOException {
    Path file = Files.write(folder.resolve("f"), random(17 << 20));
    Cancellation cancelled = new Cancellation();
    cancelled.cancel(ErrorCode.CANCELED, "stopped");
    assertFails(
        () -> store.upload(file, root + "/parts", cancelled), ErrorCode.CANCELED, "stopped");
    assertThat(
            Minio.shared()
                .client()
                .listMultipartUploads(request -> request.bucket(bucket).prefix("parts"))
                .uploads())
        .isEmpty();
    assertThat(Minio.shared().keys(bucket)).isEmpty();
  }

  @Test
  void aMissingBucketIsNotAMissingFile() {
    assertFails(
        () -> store.read("s3://no-such-bucket/a", 0, 1),
        ErrorCode.IO_ERROR,
        "bucket \"no-such-bucket\" does not exist");
  }

  @Test
  void aRefusedKeyIsNamedAsTheCauseAndNotShown() {
    reopenWith(Map.of("s3.secret-access-key", "not-the-secret"));
    assertFails(
        () -> store.write(root + "/a", random(1)),
        ErrorCode.IO_ERROR,
        "refused",
        "SignatureDoesNotMatch");
    assertThatThrownBy(() -> store.read(root + "/a", 0, 1))
        .hasMessageNotContaining("not-the-secret");
  }

  @Test
  void aBusyStoreAndABrokenReplyAreTriedAgainButNotForEver() throws IOException {
    AtomicInteger requests = new AtomicInteger();
    HttpServer flaky =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    flaky.createContext(
        "/",
        exchange -> {
          int number = requests.incrementAndGet();
          try (exchange) {
            exchange.sendResponseHeaders(number == 2 || number == 3 ? 200 : 500, 10);
            exchange.getResponseBody().write(random(10), 0, number == 2 ? 4 : 10);
            exchange.getResponseBody().flush();
          }
        });
    flaky.start();
    try {
      reopenWith(Map.of(S3Access.ENDPOINT, "http://127.0.0.1:" + flaky.getAddress().getPort()));
      assertThat(store.read(root + "/a", 2, 5).bytes())
          .isEqualTo(Arrays.copyOfRange(random(10), 2, 7));
      assertFails(() -> store.read(root + "/a", 0, 1), ErrorCode.STORAGE_UNAVAILABLE, "HTTP 500");
      assertThat(requests).hasValue(3 + 5);
    } finally {
      flaky.stop(0);
    }
  }

  @Tag("long")
  @ParameterizedTest
  @ValueSource(ints = {1, 15 << 20})
  void aStoreThatNeitherAnswersNorReadsIsGivenUp(int bytes) throws IOException {
    try (ServerSocket silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
      reopenWith(Map.of(S3Access.ENDPOINT, "http://127.0.0.1:" + silent.getLocalPort()));
      assertFails(
          () -> store.write(root + "/a", random(bytes)),
          ErrorCode.STORAGE_UNAVAILABLE,
          "does not answer");
    }
  }

  @Test
  void theEnvironmentNamesTheEndpointUnlessAFlagDoes() {
    Map<String, String> keys = new HashMap<>(properties());
    keys.keySet().removeAll(List.of(S3Access.ENDPOINT, S3Access.PATH_STYLE));
    Map<String, String> environment = Map.of("AWS_ENDPOINT_URL", "http://127.0.0.1:1/");

    assertThat(S3Access.of(keys, environment).endpoint())
        .contains(URI.create("http://127.0.0.1:1"));
    assertThat(S3Access.of(keys, environment).pathStyle()).isTrue();
    assertThat(S3Access.of(keys, Map.of()).pathStyle()).isFalse();
    assertThat(S3Access.of(properties(), environment).endpoint())
        .contains(URI.create(Minio.shared().endpoint()));
    assertThatThrownBy(
            () -> S3Access.of(keys, Map.of("AWS_ENDPOINT_URL", "http://me:hunter2@127.0.0.1")))
        .hasMessageContaining("must be a URL")
        .hasMessageNotContaining("hunter2");
  }
}
