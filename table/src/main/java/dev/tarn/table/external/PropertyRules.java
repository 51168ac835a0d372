package dev.tarn.table.external;

import static java.util.stream.Collectors.toSet;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.table.schema.Imported;
import dev.tarn.table.schema.TableOptions;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.ValidationException;

/** The properties of tables and views that another engine may not set as it likes. */
record PropertyRules(boolean allowClientGc) {

  /** Those that Tarn's own commits read as numbers. */
  private static final Set<String> NUMBERS =
      Set.of(
          TableProperties.COMMIT_NUM_RETRIES,
          TableProperties.COMMIT_MIN_RETRY_WAIT_MS,
          TableProperties.COMMIT_MAX_RETRY_WAIT_MS,
          TableProperties.COMMIT_TOTAL_RETRY_TIME_MS,
          TableProperties.MANIFEST_MIN_MERGE_COUNT,
          TableProperties.MANIFEST_TARGET_SIZE_BYTES,
          TableProperties.WRITE_PARTITION_SUMMARY_LIMIT,
          TableProperties.METADATA_PREVIOUS_VERSIONS_MAX);

  /** What must be set on top of these properties. */
  Map<String, String> forced(Map<String, String> properties) {
    return allowClientGc || "false".equals(properties.get(TableProperties.GC_ENABLED))
        ? Map.of()
        : Map.of(TableProperties.GC_ENABLED, "false");
  }

  /** Tarn's own go by field id or object id, so they mean nothing in a copy of a definition. */
  static Set<String> own(Map<String, String> properties) {
    return properties.keySet().stream()
        .filter(name -> name.startsWith(TableOptions.RESERVED_PREFIX))
        .collect(toSet());
  }

  /** Refuses what an engine changed from {@code before} to {@code after} and may not. */
  void check(Map<String, String> before, Map<String, String> after, Confinement confinement) {
    Set<String> names = new TreeSet<>(before.keySet());
    names.addAll(after.keySet());
    names.removeIf(name -> Objects.equals(before.get(name), after.get(name)));
    for (String name : names) {
      String value = after.get(name);
      if (name.startsWith(TableOptions.RESERVED_PREFIX)) {
        throw denied(name).withHint("It is Tarn's own, and only Tarn's SQL changes it.");
      } else if (name.equals(TableProperties.GC_ENABLED)
          && !allowClientGc
          && !"false".equals(value)) {
        throw denied(name)
            .withHint(
                "An engine sees one branch, and cannot know which files another needs. The operator can lift this with serve --allow-client-gc.");
      } else if (name.equals(TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED)
          && !allowClientGc
          && value != null
          && !value.equalsIgnoreCase("false")) {
        throw denied(name)
            .withHint(
                "Past commits need their metadata files. The operator can lift this with serve --allow-client-gc.");
      } else if (value == null) {
        continue;
      }
      if (name.startsWith("encryption.")) {
        throw new TarnException(
            ErrorCode.NOT_SUPPORTED, "Iceberg's table encryption is not supported");
      } else if (TableOptions.configuresClients(name) && !confinement.superuser()) {
        throw denied(name)
            .withHint("It would configure other users' clients, so it takes a superuser.");
      } else if (NUMBERS.contains(name) && !value.matches("[0-9]{1,9}")) {
        throw new ValidationException(
            "The property %s must be a whole number of at most 9 digits", name);
      } else if (Imported.PATHS.contains(name) && !value.equals(confinement.folder())) {
        confinement.check(name, value);
      }
    }
  }

  private static TarnException denied(String name) {
    return new TarnException(
        ErrorCode.INSUFFICIENT_PRIVILEGE,
        "permission denied: the property %s cannot be changed",
        name);
  }
}
