package dev.tarn.table.storage;

import dev.tarn.common.ErrorCode;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Google's client against {@link FakeGcs}. It shows that the client is whole, not that Google
 * agrees.
 */
class GcsStoreTest extends StoreContract {
  private FakeGcs server;

  @Override
  String newRoot() throws IOException {
    server = new FakeGcs();
    return "gs://" + FakeGcs.BUCKET + "/lake";
  }

  @Override
  Map<String, String> properties() {
    return Map.of(
        "gcs.service.host",
        server.endpoint(),
        "gcs.project-id",
        "tests",
        "gcs.oauth2.token",
        "token");
  }

  @AfterEach
  void stopServer() {
    server.close();
  }

  @Tag("long")
  @Test
  void aBusyStoreIsAnOutageAndARefusalIsNot() {
    server.failWith(403);
    assertFails(() -> store.read(root + "/a", 0, 1), ErrorCode.IO_ERROR, "/a");
    server.failWith(503);
    assertFails(
        () -> store.read(root + "/a", 0, 1), ErrorCode.STORAGE_UNAVAILABLE, "not available");
  }

  @Test
  void listsByPrefix() {
    assertListsByPrefix();
  }
}
