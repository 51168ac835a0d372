package dev.tarn.table.storage;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The store of each scheme. Each starts when it is first needed, as its SDK is slow to load. */
final class Stores {
  private final Map<String, String> properties;
  private final Store local = new LocalStore();
  private final Map<String, Store> remote = new ConcurrentHashMap<>();

  Stores(Map<String, String> properties) {
    this.properties = properties;
  }

  Store of(String location) {
    return ObjectUrl.parse(location).map(url -> ofScheme(url.scheme())).orElse(local);
  }

  S3Access s3() {
    return ((S3Store) ofScheme("s3")).access();
  }

  private Store ofScheme(String scheme) {
    return remote.computeIfAbsent(scheme, this::start);
  }

  private Store start(String scheme) {
    return switch (scheme) {
      case "gs" -> new FileIoStore("org.apache.iceberg.gcp.gcs.GCSFileIO", properties);
      case "abfss" -> new FileIoStore("org.apache.iceberg.azure.adlsv2.ADLSFileIO", properties);
      default -> new S3Store(S3Access.of(properties, System.getenv()));
    };
  }

  void close() {
    remote.values().forEach(Store::close);
  }
}
