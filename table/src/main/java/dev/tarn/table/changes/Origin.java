package dev.tarn.table.changes;

import java.util.List;
import java.util.Optional;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;

/**
 * What of its table's metadata it takes to find a file's fields, beside their ids. A table that is
 * restored or replaced may forget it.
 */
record Origin(int specId, List<PartitionField> partitioning, Optional<String> nameMapping) {
  /** It is absent if the version does not know the file's partitioning. */
  static Optional<Origin> of(DataFile file, TableMetadata version) {
    return Optional.ofNullable(version.spec(file.specId()))
        .map(
            spec ->
                new Origin(
                    spec.specId(),
                    spec.fields(),
                    Optional.ofNullable(
                        version.properties().get(TableProperties.DEFAULT_NAME_MAPPING))));
  }
}
