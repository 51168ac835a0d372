package dev.tarn.table.storage;

import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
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

  @Test
  void listsByPrefix() {
    assertListsByPrefix();
  }
}
