package dev.tarn.table.schema;

import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionSpec;
import org.jspecify.annotations.Nullable;

/**
 * Describes a data file anew, without the sequence number and the row ids that a snapshot gave it.
 */
public final class NewDataFile {
  private NewDataFile() {}

  /** {@code spec} has the fields of the file's own, whose columns may have been widened. */
  public static DataFile like(DataFile file, PartitionSpec spec, @Nullable Integer sortOrder) {
    DataFiles.Builder builder =
        DataFiles.builder(spec)
            .withPath(file.location())
            .withFormat(file.format())
            .withFileSizeInBytes(file.fileSizeInBytes())
            .withMetrics(
                new Metrics(
                    file.recordCount(),
                    file.columnSizes(),
                    file.valueCounts(),
                    file.nullValueCounts(),
                    file.nanValueCounts(),
                    file.lowerBounds(),
                    file.upperBounds()))
            .withSplitOffsets(file.splitOffsets());
    if (sortOrder != null) {
      builder.withSortOrderId(sortOrder);
    }
    return (spec.isPartitioned() ? builder.withPartition(partition(file, spec)) : builder).build();
  }

  private static PartitionData partition(DataFile file, PartitionSpec spec) {
    PartitionData partition = new PartitionData(spec.partitionType());
    for (int i = 0; i < partition.size(); i++) {
      Object value = file.partition().get(i, Object.class);
      partition.set(
          i,
          switch (partition.getType(i).typeId()) {
            case LONG -> value instanceof Number number ? (Object) number.longValue() : value;
            case DOUBLE -> value instanceof Number number ? (Object) number.doubleValue() : value;
            default -> value;
          });
    }
    return partition;
  }
}
