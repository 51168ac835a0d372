package dev.tarn.table.storage;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;

/** The store of each scheme. Each starts when it is first needed, as its SDK is slow to load. */
final class Stores {
  private final Map<String, String> properties;
  private final UnaryOperator<Store> wrapper;
  private final Store local;
  private final Map<String, Started> remote = new ConcurrentHashMap<>();

  private record Started(Store bare, Store wrapped) {}

  Stores(Map<String, String> properties) {
    this(properties, UnaryOperator.identity());
  }

  Stores(Map<String, String> properties, UnaryOperator<Store> wrapper) {
    this.wrapper = wrapper;
    this.local = wrapper.apply(new LocalStore());
    this.properties = properties;
  }

  Store of(String location) {
    return ObjectUrl.parse(location).map(url -> ofScheme(url.scheme()).wrapped()).orElse(local);
  }

  Store local() {
    return local;
  }

  S3Access s3() {
    return ((S3Store) ofScheme("s3").bare()).access();
  }

  private Started ofScheme(String scheme) {
    return remote.computeIfAbsent(
        scheme,
        unused -> {
          Store store = start(scheme);
          return new Started(store, wrapper.apply(store));
        });
  }

  private Store start(String scheme) {
    return switch (scheme) {
      case "gs" -> new FileIoStore("org.apache.iceberg.gcp.gcs.GCSFileIO", properties);
      case "abfss" -> new FileIoStore("org.apache.iceberg.azure.adlsv2.ADLSFileIO", properties);
      default -> new S3Store(S3Access.of(properties, System.getenv()));
    };
  }

  void close() {
    remote.values().forEach(started -> started.bare().close());
  }
}
