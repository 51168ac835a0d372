package dev.tarn.table.storage;

import java.util.Map;

/** Object stores that are reached with other credentials than the warehouse is. */
public final class OtherStores implements AutoCloseable {
  private final Stores stores;

  /** The properties are named as in {@link StorageOptions}. */
  public OtherStores(Map<String, String> properties) {
    stores = new Stores(properties);
  }

  public Store of(ObjectUrl url) {
    return stores.of(url.toString());
  }

  @Override
  public void close() {
    stores.close();
  }
}
