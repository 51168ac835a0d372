package dev.tarn.table.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tarn.table.schema.Fields;
import dev.tarn.table.storage.ParquetTail;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.BinaryUtil;
import org.apache.iceberg.util.UnicodeUtil;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Statistics;
import org.jspecify.annotations.Nullable;

/** A Parquet file's own statistics as Iceberg's. Iceberg's reader of them would load Hadoop. */
public final class ParquetFooter {

  /** Bounds of text and bytes are cut to this length, as Iceberg's writers cut them. */
  private static final int BOUND_LENGTH = 16;

  private final FileMetaData footer;
  private final long fileBytes;

  public ParquetFooter(FileMetaData footer, long fileBytes) {
    this.footer = footer;
    this.fileBytes = fileBytes;
  }

  static ParquetFooter read(Path file) {
    return new ParquetFooter(ParquetTail.footer(file, file.toString()), file.toFile().length());
  }

  long rows() {
    return footer.getNum_rows();
  }

  long fileBytes() {
    return fileBytes;
  }

  List<Long> splitOffsets() {
    return footer.getRow_groups().stream()
        .map(group -> group.getColumns().get(0).getMeta_data())
        .map(ParquetFooter::startOf)
        .sorted()
        .toList();
  }

  static long startOf(ColumnMetaData chunk) {
    return chunk.getDictionary_page_offset() > 0
        ? chunk.getDictionary_page_offset()
        : chunk.getData_page_offset();
  }

  /** {@code nanCounts} come from the writer, by field id, as a footer need not have them. */
  public Metrics metrics(Schema schema, Map<Integer, Long> nanCounts) {
    Map<Integer, Long> sizes = new HashMap<>();
    Map<Integer, Long> values = new HashMap<>();
    Map<Integer, Long> nulls = new HashMap<>();
    Map<Integer, ByteBuffer> lower = new HashMap<>();
    Map<Integer, ByteBuffer> upper = new HashMap<>();
    List<SchemaElement> leaves =
        footer.getSchema().stream().filter(SchemaElement::isSetType).toList();
    for (int i = 0; i < leaves.size(); i++) {
      int id = leaves.get(i).getField_id();
      Type type = leaves.get(i).isSetField_id() ? schema.findType(id) : null;
      if (type == null || !type.isPrimitiveType() || Fields.isRepeated(schema, id)) {
        continue;
      }
      List<ColumnMetaData> chunks = chunksOf(i);
      sizes.put(id, chunks.stream().mapToLong(ColumnMetaData::getTotal_compressed_size).sum());
      values.put(id, chunks.stream().mapToLong(ColumnMetaData::getNum_values).sum());
      if (chunks.stream()
          .allMatch(chunk -> chunk.isSetStatistics() && chunk.getStatistics().isSetNull_count())) {
        nulls.put(
            id, chunks.stream().mapToLong(chunk -> chunk.getStatistics().getNull_count()).sum());
        bound(chunks, type, false).ifPresent(bound -> lower.put(id, bound));
        bound(chunks, type, true).ifPresent(bound -> upper.put(id, bound));
      }
    }
    return new Metrics(rows(), sizes, values, nulls, nanCounts, lower, upper);
  }

  private List<ColumnMetaData> chunksOf(int leaf) {
    return footer.getRow_groups().stream()
        .map(group -> group.getColumns().get(leaf).getMeta_data())
        .toList();
  }

  /**
   * Engines order UUIDs either as bytes or as two signed numbers. A bound holds for both if it is
   * one step out in the first number, and that number has one sign throughout.
   */
  private static Optional<ByteBuffer> uuidBound(List<ColumnMetaData> chunks, boolean upper) {
    List<byte[]> ends =
        chunks.stream()
            .filter(chunk -> chunk.getStatistics().getNull_count() < chunk.getNum_values())
            .map(ColumnMetaData::getStatistics)
            .flatMap(statistics -> Stream.of(statistics.getMin_value(), statistics.getMax_value()))
            .toList();
    if (ends.isEmpty() || ends.stream().anyMatch(Objects::isNull)) {
      return Optional.empty();
    }
    LongSummaryStatistics high =
        ends.stream().mapToLong(end -> ByteBuffer.wrap(end).getLong()).summaryStatistics();
    long bound = upper ? high.getMax() + 1 : high.getMin() - 1;
    return (high.getMin() < 0) == (bound < 0) && (high.getMax() < 0) == (bound < 0)
        ? Optional.of(Conversions.toByteBuffer(Types.UUIDType.get(), new UUID(bound, 0)))
        : Optional.empty();
  }

  private static Optional<ByteBuffer> bound(List<ColumnMetaData> chunks, Type type, boolean upper) {
    if (type instanceof Types.UUIDType) {
      return uuidBound(chunks, upper);
    }
    List<Object> candidates = new ArrayList<>();
    for (ColumnMetaData chunk : chunks) {
      Statistics statistics = chunk.getStatistics();
      if (statistics.getNull_count() < chunk.getNum_values()) {
        byte[] bytes = upper ? statistics.getMax_value() : statistics.getMin_value();
        Object value = bytes == null ? null : decode(bytes, chunk, type, upper);
        if (value == null) {
          return Optional.empty();
        }
        candidates.add(value);
      }
    }
    Comparator<Object> order = Comparators.forType(type.asPrimitiveType());
    return candidates.stream()
        .max(upper ? order : order.reversed())
        .map(value -> Conversions.toByteBuffer(type, value));
  }

  private static @Nullable Object decode(
      byte[] bytes, ColumnMetaData chunk, Type type, boolean upper) {
    ByteBuffer buffer = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    return switch (type.typeId()) {
      case DECIMAL -> {
        BigInteger unscaled =
            switch (chunk.getType()) {
              case INT32 -> BigInteger.valueOf(buffer.getInt());
              case INT64 -> BigInteger.valueOf(buffer.getLong());
              default -> new BigInteger(bytes);
            };
        yield new BigDecimal(unscaled, ((Types.DecimalType) type).scale());
      }
      case STRING -> text(bytes, upper);
      case BINARY, FIXED -> {
        Literal<ByteBuffer> cut =
            upper
                ? BinaryUtil.truncateBinaryMax(Literal.of(buffer), BOUND_LENGTH)
                : BinaryUtil.truncateBinaryMin(Literal.of(buffer), BOUND_LENGTH);
        yield cut == null ? null : cut.value();
      }
      // Parquet takes the two zeros for equal, and Iceberg does not.
      case FLOAT ->
          Float.isNaN(buffer.getFloat(0))
              ? null
              : buffer.getFloat(0) == 0 ? (Object) (upper ? 0f : -0f) : (Object) buffer.getFloat(0);
      case DOUBLE ->
          Double.isNaN(buffer.getDouble(0))
              ? null
              : buffer.getDouble(0) == 0
                  ? (Object) (upper ? 0d : -0d)
                  : (Object) buffer.getDouble(0);
      default -> Conversions.fromByteBuffer(type, buffer);
    };
  }

  private static @Nullable Object text(byte[] bytes, boolean upper) {
    String text = new String(bytes, UTF_8);
    if (!Arrays.equals(text.getBytes(UTF_8), bytes)) {
      return null;
    }
    Literal<CharSequence> cut =
        upper
            ? UnicodeUtil.truncateStringMax(Literal.of(text), BOUND_LENGTH)
            : UnicodeUtil.truncateStringMin(Literal.of(text), BOUND_LENGTH);
    return cut == null ? null : cut.value().toString();
  }
}
