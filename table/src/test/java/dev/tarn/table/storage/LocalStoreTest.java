package dev.tarn.table.storage;

import java.util.Map;
import org.junit.jupiter.api.Test;

class LocalStoreTest extends StoreContract {
  @Override
  String newRoot() {
    return Storage.location(folder.resolve("root"));
  }

  @Override
  Map<String, String> properties() {
    return Map.of();
  }

  @Test
  void listsByPrefix() {
    assertListsByPrefix();
  }
}
