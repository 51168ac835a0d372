package dev.tarn.table.external;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.jspecify.annotations.Nullable;

/** A version of a table as engines get it, with its JSON ready to send. */
public final class ServedTable {
  private final TableMetadata metadata;
  private final byte[] json;
  private volatile byte @Nullable [] refsJson;

  ServedTable(TableMetadata metadata, byte[] json) {
    this.metadata = metadata;
    this.json = json;
  }

  static ServedTable of(TableMetadata metadata, String location) {
    return new ServedTable(
        TableMetadata.buildFrom(metadata).discardChanges().withMetadataLocation(location).build(),
        TableMetadataParser.toJson(metadata).getBytes(UTF_8));
  }

  public TableMetadata metadata() {
    return metadata;
  }

  /** Of the metadata file. */
  public String location() {
    return metadata.metadataFileLocation();
  }

  /** The caller must not change it. */
  public byte[] json() {
    return json;
  }

  /** The JSON with only the snapshots that a branch or tag of the table names. */
  public byte[] refsJson() {
    byte[] known = refsJson;
    if (known == null) {
      known =
          TableMetadataParser.toJson(
                  TableMetadata.buildFrom(metadata)
                      .withMetadataLocation(location())
                      .suppressHistoricalSnapshots()
                      .build())
              .getBytes(UTF_8);
      refsJson = known;
    }
    return known;
  }
}
