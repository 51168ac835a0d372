package dev.tarn.table.scan;

import java.util.Arrays;
import java.util.List;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;

/** Which of format version 3's lineage columns a scan gives or a file holds. */
public enum RowLineage {
  NONE('-', List.of()),
  /** An updated row keeps its id, and takes the sequence number of its new file. */
  IDS('r', List.of(MetadataColumns.ROW_ID)),
  /** A row that was only moved keeps both. */
  ALL('u', List.of(MetadataColumns.ROW_ID, MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER));

  private final char letter;

  @SuppressWarnings("ImmutableEnumChecker")
  private final List<NestedField> columns;

  RowLineage(char letter, List<NestedField> columns) {
    this.letter = letter;
    this.columns = columns;
  }

  /** What stands for it in a file's name. */
  String mark() {
    return this == NONE ? "-" : letter + "-";
  }

  static RowLineage marked(char letter) {
    return Arrays.stream(values())
        .filter(lineage -> lineage.letter == letter)
        .findAny()
        .orElse(NONE);
  }

  List<NestedField> columns() {
    return columns;
  }

  /** The same, or none if the table's format has no lineage. */
  public RowLineage in(TableMetadata metadata) {
    return metadata.formatVersion() >= 3 ? this : NONE;
  }

  public Schema addTo(Schema schema) {
    return this == NONE ? schema : TypeUtil.join(schema, new Schema(columns));
  }
}
