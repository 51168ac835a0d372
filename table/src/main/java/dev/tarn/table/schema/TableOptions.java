package dev.tarn.table.schema;

import static java.util.stream.Collectors.joining;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;

/**
 * The options of {@code WITH (…)} and {@code SET (…)}, each of which is an Iceberg table property.
 */
public final class TableOptions {
  public static final String FORMAT_VERSION = "format_version";
  public static final String RESERVED_PREFIX = "tarn.";

  private static final Option COMPRESSION =
      new Option("compression", TableProperties.PARQUET_COMPRESSION, "snappy", TableOptions::codec);
  private static final Option FILE_BYTES =
      new Option(
          "target_file_bytes",
          TableProperties.WRITE_TARGET_FILE_SIZE_BYTES,
          "" + (512L << 20),
          TableOptions::positive);
  private static final Option SNAPSHOTS =
      new Option("snapshots_kept", "tarn.snapshots-kept", "100", TableOptions::positive);
  private static final List<Option> OPTIONS = List.of(COMPRESSION, FILE_BYTES, SNAPSHOTS);

  // PyIceberg takes a table's properties for settings of its client, so with these an owner could
  // have
  // other users' tokens sent elsewhere, or their code loaded.
  private static final List<String> CLIENT_SETTINGS =
      List.of(
          "uri",
          "token",
          "credential",
          "oauth2-server-uri",
          "io-impl",
          "py-io-impl",
          "write.py-location-provider.impl",
          TableProperties.WRITE_LOCATION_PROVIDER_IMPL);
  private static final List<String> CLIENT_SETTING_PREFIXES =
      List.of(
          "header.", "auth.", "rest.", "s3.", "client.", "gcs.", "adls.", "hdfs.", "hf.",
          "signer.");

  private record Option(
      String name, String property, String fallback, BinaryOperator<String> check) {
    String in(TableMetadata metadata) {
      try {
        return check.apply(name, metadata.property(property, fallback));
      } catch (TarnException anotherEnginesValue) {
        // Such as a codec that Tarn does not write. An option is a preference, and must not block
        // writes.
        return fallback;
      }
    }
  }

  private TableOptions() {}

  public static String compression(TableMetadata metadata) {
    return COMPRESSION.in(metadata);
  }

  public static long targetFileBytes(TableMetadata metadata) {
    return Long.parseLong(FILE_BYTES.in(metadata));
  }

  /** How many snapshots other engines see. Tarn's own history goes by commits, and is not cut. */
  public static long snapshotsKept(TableMetadata metadata) {
    return Long.parseLong(SNAPSHOTS.in(metadata));
  }

  /** Whether an engine would take this property of a table for a setting of its own. */
  public static boolean configuresClients(String name) {
    return CLIENT_SETTINGS.contains(name)
        || CLIENT_SETTING_PREFIXES.stream().anyMatch(name::startsWith);
  }

  static Map<String, String> initialProperties() {
    // One branch's engine cannot know which files another branch still needs.
    return Map.of(
        COMPRESSION.property(), COMPRESSION.fallback(), TableProperties.GC_ENABLED, "false");
  }

  /** The options that differ from a new table's, as they would be written. */
  static Map<String, String> of(TableMetadata metadata) {
    Map<String, String> options = new TreeMap<>();
    options.put(FORMAT_VERSION, "" + metadata.formatVersion());
    metadata
        .properties()
        .forEach(
            (property, value) -> {
              Optional<Option> known = find(property);
              if (known.isPresent() ? !value.equals(known.get().fallback()) : isFree(property)) {
                options.put(known.map(Option::name).orElse(property), value);
              }
            });
    return options;
  }

  static int formatVersion(String value) {
    if (!value.equals("2") && !value.equals("3")) {
      throw new TarnException(
          ErrorCode.INVALID_PARAMETER_VALUE, "format_version must be 2 or 3, not %s", value);
    }
    return Integer.parseInt(value);
  }

  /** Sets an option, or without a value resets it. A name with a dot is an Iceberg property. */
  static void set(Map<String, String> properties, String name, Optional<String> value) {
    Optional<Option> known = find(name);
    if (known.isPresent()) {
      Option option = known.get();
      properties.put(
          option.property(), option.check().apply(name, value.orElse(option.fallback())));
    } else if (!isFree(name)) {
      throw new TarnException(
              ErrorCode.INVALID_PARAMETER_VALUE, "unrecognized table option \"%s\"", name)
          .withHint(
              "The options are %s, %s, and Iceberg properties in quotes.",
              FORMAT_VERSION, OPTIONS.stream().map(Option::name).collect(joining(", ")));
    } else if (value.isPresent()) {
      properties.put(name, value.get());
    } else {
      properties.remove(name);
    }
  }

  private static Optional<Option> find(String name) {
    return OPTIONS.stream()
        .filter(option -> option.name().equals(name) || option.property().equals(name))
        .findAny();
  }

  // Tarn's own commits run through the Iceberg library, which must not be steered by a user's text.
  private static boolean isFree(String name) {
    return name.contains(".")
        && !configuresClients(name)
        && Stream.of(
                RESERVED_PREFIX,
                "gc.",
                "commit.",
                "encryption.",
                "schema.",
                "write.metadata.",
                "write.manifest.",
                "write.data.",
                "write.location-provider.",
                "write.object-storage.",
                "write.folder-storage.",
                "write.summary.")
            .noneMatch(name::startsWith);
  }

  private static String codec(String name, String value) {
    String codec = value.toLowerCase(Locale.ROOT);
    if (!List.of("snappy", "zstd", "gzip", "uncompressed").contains(codec)) {
      throw new TarnException(
          ErrorCode.INVALID_PARAMETER_VALUE,
          "%s must be snappy, zstd, gzip or uncompressed, not \"%s\"",
          name,
          value);
    }
    return codec;
  }

  private static String positive(String name, String value) {
    if (value.isEmpty()
        || value.length() > 18
        || !value.chars().allMatch(c -> c >= '0' && c <= '9')
        || Long.parseLong(value) < 1) {
      throw new TarnException(
          ErrorCode.INVALID_PARAMETER_VALUE,
          "%s must be a whole number above 0, not \"%s\"",
          name,
          value);
    }
    return value;
  }
}
