package dev.tarn.engine.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.SortOrderComparators;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetReaders;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.NaNUtil;
import org.jspecify.annotations.Nullable;

/** Holds what a manifest says of a data file against what Iceberg's library finds in it. */
final class FileAudit {
  private final Table table;
  private final DataFile file;
  private final Schema schema;
  private final List<Record> rows;

  FileAudit(Table table, DataFile file) {
    this.table = table;
    this.file = file;
    this.schema = table.schema();
    this.rows =
        IcebergFixture.list(
            Parquet.read(table.io().newInputFile(file.location()))
                .project(schema)
                .createReaderFunc(stored -> GenericParquetReaders.buildReader(schema, stored))
                .build());
  }

  List<Record> rows() {
    return rows;
  }

  void verify() {
    assertThat(file.recordCount()).isEqualTo(rows.size());
    assertThat(file.fileSizeInBytes())
        .isEqualTo(table.io().newInputFile(file.location()).getLength());
    verifyPartition();
    verifyOrder();
    verifyMetrics();
  }

  private StructLike internal(Record row) {
    return new InternalRecordWrapper(schema.asStruct()).wrap(row);
  }

  @SuppressWarnings("unchecked") // A bound transform takes the values of its source type.
  private void verifyPartition() {
    List<PartitionField> fields = table.specs().get(file.specId()).fields();
    for (int i = 0; i < fields.size(); i++) {
      PartitionField field = fields.get(i);
      Type source = schema.findType(field.sourceId());
      if (source != null) {
        Function<Object, Object> transform =
            (Function<Object, Object>) field.transform().bind(source);
        Object stated = comparable(file.partition().get(i, Object.class));
        for (Record row : rows) {
          Object value = schema.accessorForField(field.sourceId()).get(internal(row));
          assertThat(stated)
              .as("%s of %s", field, value)
              .isEqualTo(comparable(transform.apply(value)));
        }
      }
    }
  }

  private static @Nullable Object comparable(@Nullable Object value) {
    return value instanceof CharSequence
        ? value.toString()
        : value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value;
  }

  private void verifyOrder() {
    SortOrder order = table.sortOrders().get(file.sortOrderId());
    if (order != null
        && order.isSorted()
        && order.fields().stream().allMatch(field -> schema.findField(field.sourceId()) != null)) {
      Comparator<StructLike> comparator = SortOrderComparators.forSchema(schema, order);
      for (int i = 1; i < rows.size(); i++) {
        if (comparator.compare(internal(rows.get(i - 1)), internal(rows.get(i))) > 0) {
          throw new AssertionError(
              "row "
                  + i
                  + ", "
                  + rows.get(i)
                  + ", follows "
                  + rows.get(i - 1)
                  + " despite "
                  + order);
        }
      }
    }
  }

  private void verifyMetrics() {
    Metrics footer =
        ParquetUtil.fileMetrics(
            table.io().newInputFile(file.location()), MetricsConfig.getDefault());
    for (int id : file.valueCounts().keySet()) {
      NestedField field = schema.findField(id);
      if (field == null || !field.type().isPrimitiveType()) {
        continue;
      }
      List<Object> values =
          rows.stream()
              .map(row -> schema.accessorForField(id).get(internal(row)))
              .filter(Objects::nonNull)
              .toList();
      assertThat(file.valueCounts().get(id)).as("values of %s", field).isEqualTo(rows.size());
      assertThat(file.nullValueCounts().get(id))
          .as("NULLs of %s", field)
          .isEqualTo(rows.size() - values.size());
      assertThat(file.columnSizes().get(id))
          .as("size of %s", field)
          .isEqualTo(footer.columnSizes().get(id));
      if (field.type() instanceof Types.FloatType || field.type() instanceof Types.DoubleType) {
        if (file.nanValueCounts() != null && file.nanValueCounts().containsKey(id)) {
          assertThat(file.nanValueCounts().get(id))
              .as("NaNs of %s", field)
              .isEqualTo(values.stream().filter(NaNUtil::isNaN).count());
        }
      } else if (!(field.type() instanceof Types.UUIDType)) {
        assertThat(bound(file.lowerBounds(), field))
            .as("lower bound of %s", field)
            .isEqualTo(bound(footer.lowerBounds(), field));
        assertThat(bound(file.upperBounds(), field))
            .as("upper bound of %s", field)
            .isEqualTo(bound(footer.upperBounds(), field));
      }
      verifyBounds(field, values);
    }
  }

  private void verifyBounds(NestedField field, List<Object> values) {
    Comparator<Object> order = Comparators.forType(field.type().asPrimitiveType());
    Object lower = bound(file.lowerBounds(), field);
    Object upper = bound(file.upperBounds(), field);
    assertThat(values)
        .as("%s outside of %s to %s", field, lower, upper)
        .noneMatch(
            value ->
                !NaNUtil.isNaN(value)
                    && ((lower != null && order.compare(value, lower) < 0)
                        || (upper != null && order.compare(value, upper) > 0)));
  }

  private static @Nullable Object bound(
      @Nullable Map<Integer, ByteBuffer> bounds, NestedField field) {
    return bounds == null
        ? null
        : comparable(Conversions.fromByteBuffer(field.type(), bounds.get(field.fieldId())));
  }
}
