package dev.tarn.cli;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.table.storage.S3Access;
import dev.tarn.table.storage.StorageOptions;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;

/** The flags that say how object stores are reached, and how much of them is cached. */
final class StorageFlags {
  @Option(
      names = "--cache-dir",
      paramLabel = "DIR",
      description = "Where bytes of object stores are cached. Default: in the lake's folder")
  @Nullable Path cacheDirectory;

  @Option(
      names = "--cache-size",
      paramLabel = "SIZE",
      converter = Bytes.class,
      description = "The most that the cache holds. Default: 10GiB")
  long cacheBytes = StorageOptions.DEFAULT_CACHE_BYTES;

  @Option(
      names = "--s3-endpoint",
      paramLabel = "URL",
      description = "An S3 store other than AWS's. Default: AWS_ENDPOINT_URL")
  @Nullable String endpoint;

  @Option(
      names = "--s3-region",
      paramLabel = "NAME",
      description = "Default: AWS_REGION, or the profile's")
  @Nullable String region;

  @Option(
      names = "--s3-path-style",
      arity = "0..1",
      fallbackValue = "true",
      paramLabel = "BOOLEAN",
      description = "Names the bucket in the path, not in the host. Default: true with an endpoint")
  @Nullable Boolean pathStyle;

  @Option(
      names = "--s3-encryption",
      paramLabel = "KIND",
      description = "Server-side encryption: s3 or kms. Default: the bucket's")
  S3Access.@Nullable Encryption encryption;

  @Option(names = "--s3-kms-key", paramLabel = "KEY", description = "The key for kms encryption.")
  @Nullable String kmsKey;

  @Option(
      names = "--s3-role-arn",
      paramLabel = "ARN",
      description = "The role from which other engines get credentials.")
  @Nullable String roleArn;

  @Option(
      names = "--sts-endpoint",
      paramLabel = "URL",
      description = "Where that role is assumed. Default: the S3 endpoint, or AWS")
  @Nullable String stsEndpoint;

  @Option(
      names = "--storage-option",
      paramLabel = "NAME=VALUE",
      description =
          "A gcs.* or adls.* property of Iceberg's. Repeat it, or part several by spaces.")
  List<String> others = new ArrayList<>();

  StorageOptions options() {
    Map<String, String> properties = new HashMap<>();
    for (String option : String.join(" ", others).strip().split("\\s+", -1)) {
      int equals = option.indexOf('=');
      if (option.matches("(gcs|adls)\\.[^=]+=.*")) {
        properties.put(option.substring(0, equals), option.substring(equals + 1));
      } else if (!option.isEmpty()) {
        // The text is not quoted, as it may hold a key.
        throw new TarnException(
            ErrorCode.INVALID_PARAMETER_VALUE,
            "--storage-option takes NAME=VALUE, with a name that starts with gcs. or adls.");
      }
    }
    put(properties, S3Access.ENDPOINT, endpoint);
    put(properties, S3Access.REGION, region);
    put(properties, S3Access.PATH_STYLE, pathStyle);
    put(properties, S3Access.ENCRYPTION, encryption);
    put(properties, S3Access.KMS_KEY, kmsKey);
    put(properties, S3Access.ROLE_ARN, roleArn);
    put(properties, S3Access.STS_ENDPOINT, stsEndpoint);
    return new StorageOptions(
        Map.copyOf(properties), Optional.ofNullable(cacheDirectory), cacheBytes);
  }

  private static void put(Map<String, String> properties, String name, @Nullable Object value) {
    if (value != null) {
      properties.put(name, value.toString());
    }
  }

  /** As for the memory limit, a GB is a power of 1000 and a GiB one of 1024. */
  static final class Bytes implements ITypeConverter<Long> {
    @Override
    public Long convert(String text) {
      String size = new EngineFlags.Size().convert(text).toUpperCase(Locale.ROOT);
      String unit = size.replaceAll("[^A-Z]", "");
      double factor =
          Math.pow(unit.contains("I") ? 1024 : 1000, "KMGT".indexOf(unit.charAt(0)) + 1);
      return (long) (Double.parseDouble(size.replaceAll("[A-Z ]", "")) * factor);
    }
  }
}
