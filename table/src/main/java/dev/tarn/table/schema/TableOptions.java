package dev.tarn.table.schema;

import static java.util.stream.Collectors.joining;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.Periods;
import dev.tarn.common.TarnException;
import dev.tarn.table.tail.TailLimits;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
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

  public static final int DEFAULT_TAIL_ROWS = 1000;
  static final String SNAPSHOTS_KEPT = "tarn.snapshots-kept";

  /** The value of an option that the table leaves to its lake. */
  private static final String BY_LAKE = "";

  // A tail lies in every reader's heap, and may grow to ten times its limits.
  private static final long MAX_TAIL_ROWS = 100_000;
  private static final long MAX_TAIL_BYTES = 16 << 20;

  private static final Option COMPRESSION =
      new Option("compression", TableProperties.PARQUET_COMPRESSION, "snappy", TableOptions::codec);
  private static final Option FILE_BYTES =
      new Option(
          "target_file_bytes",
          TableProperties.WRITE_TARGET_FILE_SIZE_BYTES,
          "" + (512L << 20),
          TableOptions::positive);
  private static final Option SNAPSHOTS =
      new Option("snapshots_kept", SNAPSHOTS_KEPT, "100", TableOptions::positive);
  private static final Option AUTOMATIC =
      new Option("auto_maintenance", "tarn.auto-maintenance", "true", TableOptions::truth);
  private static final Option RETENTION =
      new Option("retention", "tarn.retention", BY_LAKE, TableOptions::period);
  private static final Option TAIL_ROWS =
      new Option(
          "tail_rows",
          "tarn.tail-rows",
          BY_LAKE,
          (name, value) -> within(name, value, 0, MAX_TAIL_ROWS));
  private static final Option TAIL_BYTES =
      new Option(
          "tail_bytes",
          "tarn.tail-bytes",
          "" + (1 << 20),
          (name, value) -> within(name, value, 1, MAX_TAIL_BYTES));
  private static final Option TAIL_AGE =
      new Option("tail_age", "tarn.tail-age", "1 minute", TableOptions::period);
  private static final List<Option> OPTIONS =
      List.of(
          COMPRESSION,
          FILE_BYTES,
          SNAPSHOTS,
          AUTOMATIC,
          RETENTION,
          TAIL_ROWS,
          TAIL_BYTES,
          TAIL_AGE);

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
        String value = metadata.properties().get(property);
        return value == null ? fallback : check.apply(name, value);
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

  /** Whether upkeep looks after the table unasked. */
  public static boolean autoMaintenance(TableMetadata metadata) {
    return Boolean.parseBoolean(AUTOMATIC.in(metadata));
  }

  /** How long its past is kept, unless the table leaves that to its lake. */
  public static Optional<Duration> retention(TableMetadata metadata) {
    return Optional.of(RETENTION.in(metadata))
        .filter(value -> !value.equals(BY_LAKE))
        .map(value -> Periods.parse(RETENTION.name(), value));
  }

  /**
   * What takes a table's place, under the retention that the table has now. That governs its whole
   * history, and an older value would have the past expire unasked.
   */
  public static TableMetadata withRetentionOf(TableMetadata table, TableMetadata successor) {
    String name = RETENTION.property();
    String value = table.properties().get(name);
    if (Objects.equals(value, successor.properties().get(name))) {
      return successor;
    }
    return MetadataEdits.withProperty(successor, name, Optional.ofNullable(value));
  }

  /** The options of a table's replacement, which keeps its retention unless they name one. */
  public static Map<String, String> keepingRetention(
      TableMetadata table, Map<String, String> options) {
    Map<String, String> all = new LinkedHashMap<>(options);
    if (retention(table).isPresent() && !options.containsKey(RETENTION.property())) {
      all.putIfAbsent(RETENTION.name(), RETENTION.in(table));
    }
    return all;
  }

  /** {@code lakeRows} is the limit on rows for a table that sets none. */
  public static TailLimits tailLimits(TableMetadata metadata, long lakeRows) {
    String rows = TAIL_ROWS.in(metadata);
    // Format version 1 cannot delete rows, and a tail must not decide whether a statement succeeds.
    return new TailLimits(
        metadata.formatVersion() < 2 ? 0 : rows.equals(BY_LAKE) ? lakeRows : Long.parseLong(rows),
        Long.parseLong(TAIL_BYTES.in(metadata)),
        Periods.parse(TAIL_AGE.name(), TAIL_AGE.in(metadata)));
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
    if (known.isPresent() && value.isEmpty() && known.get().fallback().equals(BY_LAKE)) {
      properties.remove(known.get().property());
    } else if (known.isPresent()) {
      Option option = known.get();
      properties.put(
          option.property(), option.check().apply(name, value.orElse(option.fallback())));
    } else if (name.equals("fillfactor")) {
      // PostgreSQL's room for updates within a page. Nothing is updated in place here.
      value.ifPresent(percent -> within(name, percent, 10, 100));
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

  private static String truth(String name, String value) {
    return switch (value.toLowerCase(Locale.ROOT)) {
      case "true", "on", "yes", "1" -> "true";
      case "false", "off", "no", "0" -> "false";
      default ->
          throw new TarnException(
              ErrorCode.INVALID_PARAMETER_VALUE,
              "%s must be true or false, not \"%s\"",
              name,
              value);
    };
  }

  private static String period(String name, String value) {
    Duration unused = Periods.parse(name, value);
    return value;
  }

  private static boolean isWhole(String value) {
    return !value.isEmpty()
        && value.length() <= 18
        && value.chars().allMatch(c -> c >= '0' && c <= '9');
  }

  private static String within(String name, String value, long least, long most) {
    if (!isWhole(value) || Long.parseLong(value) < least || Long.parseLong(value) > most) {
      throw new TarnException(
          ErrorCode.INVALID_PARAMETER_VALUE,
          "%s must be a whole number from %d to %d, not \"%s\"",
          name,
          least,
          most,
          value);
    }
    return value;
  }

  private static String positive(String name, String value) {
    if (!isWhole(value) || Long.parseLong(value) < 1) {
      throw new TarnException(
          ErrorCode.INVALID_PARAMETER_VALUE,
          "%s must be a whole number above 0, not \"%s\"",
          name,
          value);
    }
    return value;
  }
}
