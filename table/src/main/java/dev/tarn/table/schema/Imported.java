package dev.tarn.table.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableProperties;

/**
 * What an imported table's properties say of where it came from.
 *
 * @param source the metadata file or the folder
 * @param folders where its files from there lie, which engines may read and not write
 */
public record Imported(String source, Instant at, List<String> folders) {
  private static final String SOURCE = TableOptions.RESERVED_PREFIX + "imported.source";
  private static final String AT = TableOptions.RESERVED_PREFIX + "imported.at";
  private static final String FOLDERS = TableOptions.RESERVED_PREFIX + "imported.folders";

  /** Where an engine would write new files, which now go to the table's own folder. */
  public static final List<String> PATHS =
      List.of(
          TableProperties.WRITE_DATA_LOCATION,
          TableProperties.WRITE_METADATA_LOCATION,
          "write.object-storage.path",
          "write.folder-storage.path");

  public static Optional<Imported> in(TableMetadata metadata) {
    Map<String, String> properties = metadata.properties();
    return Optional.ofNullable(properties.get(AT))
        .filter(millis -> millis.matches("[0-9]{1,15}"))
        .map(
            millis ->
                new Imported(
                    properties.getOrDefault(SOURCE, ""),
                    Instant.ofEpochMilli(Long.parseLong(millis)),
                    properties.getOrDefault(FOLDERS, "").lines().toList()));
  }

  /**
   * Another catalog's metadata as that of a table of the lake, whose new files go to {@code
   * folder}.
   */
  public TableMetadata onto(TableMetadata foreign, String folder) {
    ObjectNode json =
        MetadataEdits.json(HostedDefinition.distrusted(foreign))
            .put("location", folder)
            .put("table-uuid", uuidOf(foreign));
    json.putArray("metadata-log");
    ObjectNode properties = json.withObjectProperty("properties");
    properties.remove(
        foreign.properties().keySet().stream()
            .filter(
                name ->
                    PATHS.contains(name)
                        || TableOptions.configuresClients(name)
                        || name.startsWith(Fills.PREFIX)
                        || name.startsWith("commit.")
                        || name.equals(TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED))
            .toList());
    properties
        .put(TableProperties.GC_ENABLED, "false")
        .put(MetadataEdits.GENERATION, UUID.randomUUID().toString())
        .put(SOURCE, source)
        .put(AT, Long.toString(at.toEpochMilli()))
        .put(FOLDERS, String.join("\n", folders));
    // Its first commits here must not push its past out.
    long kept = TableOptions.snapshotsKept(foreign);
    if (foreign.snapshots().size() > kept / 2) {
      properties.put(TableOptions.SNAPSHOTS_KEPT, Long.toString(kept + foreign.snapshots().size()));
    }
    return TableMetadataParser.fromJson(json);
  }

  /** Whether a property opens other folders to the table's readers, or configures their clients. */
  public static boolean grantsAccess(String property) {
    return property.equals(FOLDERS) || TableOptions.configuresClients(property);
  }

  /** Whether a property may hold SQL that runs with a writer's rights. */
  public static boolean holdsSql(String property) {
    return property.startsWith(Definition.DEFAULT) || property.startsWith(Fills.PREFIX);
  }

  /** In format version 1 a table may have none. */
  public static String uuidOf(TableMetadata metadata) {
    return metadata.uuid() != null
        ? metadata.uuid()
        : UUID.nameUUIDFromBytes(metadata.location().getBytes(UTF_8)).toString();
  }

  /**
   * A table of the lake as another catalog should get it. It keeps the properties that declare its
   * types.
   */
  public static TableMetadata leaving(TableMetadata own) {
    ObjectNode json = MetadataEdits.json(own);
    json.putArray("metadata-log");
    json.withObjectProperty("properties")
        .remove(
            own.properties().keySet().stream()
                .filter(
                    name ->
                        name.equals(TableProperties.GC_ENABLED)
                            || (name.startsWith(TableOptions.RESERVED_PREFIX)
                                && !name.startsWith(IcebergTypes.DECLARED)))
                .toList());
    return TableMetadataParser.fromJson(json);
  }
}
