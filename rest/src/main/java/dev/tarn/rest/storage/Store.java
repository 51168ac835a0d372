package dev.tarn.rest.storage;

import dev.tarn.table.storage.S3Access;
import java.net.URI;
import java.util.List;
import java.util.Map;

/** The S3 service that holds the warehouse, and how Tarn itself reaches it. */
record Store(Folder warehouse, S3Access s3) {
  private static final String ENCRYPTION = "x-amz-server-side-encryption";

  boolean isAws() {
    String host = service().getHost();
    return host.endsWith(".amazonaws.com") || host.endsWith(".amazonaws.com.cn");
  }

  /** The part of an ARN that says which of AWS's clouds it is in. */
  String partition() {
    if (isAws() && s3.region().startsWith("cn-")) {
      return "aws-cn";
    }
    return isAws() && s3.region().startsWith("us-gov-") ? "aws-us-gov" : "aws";
  }

  URI service() {
    String domain = s3.region().startsWith("cn-") ? "amazonaws.com.cn" : "amazonaws.com";
    return s3.endpoint().orElseGet(() -> URI.create("https://s3." + s3.region() + "." + domain));
  }

  /** Each address under which clients may know the service. A bucket's name may come before it. */
  List<URI> addresses() {
    return s3.endpoint().isEmpty() && partition().equals("aws")
        ? List.of(service(), URI.create("https://s3.amazonaws.com"))
        : List.of(service());
  }

  /** The headers with which every object must be written. */
  Map<String, String> encryption() {
    return switch (s3.encryption()) {
      case NONE -> Map.of();
      case S3 -> Map.of(ENCRYPTION, "AES256");
      case KMS ->
          s3.kmsKey()
              .map(key -> Map.of(ENCRYPTION, "aws:kms", ENCRYPTION + "-aws-kms-key-id", key))
              .orElse(Map.of(ENCRYPTION, "aws:kms"));
    };
  }
}
