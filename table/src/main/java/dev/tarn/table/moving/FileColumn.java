package dev.tarn.table.moving;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.table.scan.StoredField;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;

/**
 * A column of Parquet files, or a field within one, in Iceberg's terms.
 *
 * @param type present for a value
 * @param id the field id that the files give it, by which readers then find it
 */
record FileColumn(
    String name,
    StoredField.Kind kind,
    Optional<Type> type,
    Optional<Integer> id,
    List<FileColumn> children) {
  /** A file that has any field id is read by ids alone. */
  static List<FileColumn> ofFile(List<StoredField> fields) {
    List<FileColumn> columns = fields.stream().map(FileColumn::of).toList();
    List<FileColumn> all = columns.stream().flatMap(FileColumn::withAllBelow).toList();
    Optional<FileColumn> bare = all.stream().filter(column -> column.id().isEmpty()).findFirst();
    if (bare.isPresent() && all.stream().anyMatch(column -> column.id().isPresent())) {
      throw bare.get().differs("has no field id, though others in its file have one");
    }
    return columns;
  }

  private static FileColumn of(StoredField field) {
    return new FileColumn(
        field.name(),
        field.kind(),
        field.kind() == StoredField.Kind.VALUE
            ? Optional.of(typeOf(field.element()))
            : Optional.empty(),
        Optional.of(field.element().getField_id()).filter(unused -> field.hasId()),
        field.children().stream().map(FileColumn::of).toList());
  }

  private static Type typeOf(SchemaElement element) {
    LogicalType logical = element.isSetLogicalType() ? element.getLogicalType() : new LogicalType();
    Optional<ConvertedType> converted = Optional.ofNullable(element.getConverted_type());
    if (logical.isSetUUID()) {
      return Types.UUIDType.get();
    } else if (logical.isSetTIMESTAMP()) {
      boolean zoned = logical.getTIMESTAMP().isIsAdjustedToUTC();
      if (logical.getTIMESTAMP().getUnit().isSetNANOS()) {
        return zoned ? Types.TimestampNanoType.withZone() : Types.TimestampNanoType.withoutZone();
      }
      return zoned ? Types.TimestampType.withZone() : Types.TimestampType.withoutZone();
    } else if (logical.isSetTIME() && logical.getTIME().getUnit().isSetMICROS()) {
      return Types.TimeType.get();
    } else if (converted.isEmpty() && logical.isSet() && !logical.isSetUNKNOWN()) {
      throw unsupported(element, logical.getSetField().getFieldName());
    }
    return converted
        .map(annotation -> annotated(element, annotation))
        .orElseGet(() -> plain(element));
  }

  private static Type annotated(SchemaElement element, ConvertedType annotation) {
    return switch (annotation) {
      case UTF8, ENUM, JSON -> Types.StringType.get();
      case DATE -> Types.DateType.get();
      case TIME_MICROS -> Types.TimeType.get();
      case TIMESTAMP_MILLIS, TIMESTAMP_MICROS -> Types.TimestampType.withZone();
      case INT_8, INT_16, INT_32, UINT_8, UINT_16 -> Types.IntegerType.get();
      case INT_64 -> Types.LongType.get();
      case DECIMAL -> {
        if (element.getPrecision() > 38) {
          throw unsupported(element, "DECIMAL of more than 38 digits");
        }
        yield Types.DecimalType.of(element.getPrecision(), element.getScale());
      }
      default -> throw unsupported(element, annotation.name());
    };
  }

  private static Type plain(SchemaElement element) {
    return switch (element.getType()) {
      case BOOLEAN -> Types.BooleanType.get();
      case INT32 -> Types.IntegerType.get();
      case INT64 -> Types.LongType.get();
      case INT96 -> Types.TimestampType.withZone();
      case FLOAT -> Types.FloatType.get();
      case DOUBLE -> Types.DoubleType.get();
      case BYTE_ARRAY -> Types.BinaryType.get();
      case FIXED_LEN_BYTE_ARRAY -> Types.FixedType.ofLength(element.getType_length());
    };
  }

  private static TarnException unsupported(SchemaElement element, String type) {
    return new TarnException(
            ErrorCode.NOT_SUPPORTED,
            "column \"%s\" has the Parquet type %s, which Iceberg cannot read in place",
            element.getName(),
            type)
        .withHint("COPY converts such files.");
  }

  /** The columns of both, in the order in which they were first seen. */
  static List<FileColumn> union(List<FileColumn> some, List<FileColumn> others) {
    Map<String, FileColumn> all = new LinkedHashMap<>();
    Stream.concat(some.stream(), others.stream())
        .forEach(
            column -> all.merge(column.name().toLowerCase(Locale.ROOT), column, FileColumn::with));
    return List.copyOf(all.values());
  }

  private FileColumn with(FileColumn other) {
    if (equals(other)) {
      return this;
    } else if (!name.equals(other.name)) {
      throw differs("is also spelled \"" + other.name + "\"");
    } else if (id.isPresent() && other.id.isPresent() && !id.equals(other.id)) {
      throw differs("has the field ids " + id.get() + " and " + other.id.get());
    } else if (kind != other.kind || !(promotes(other) || other.promotes(this))) {
      throw differs("is both " + describe() + " and " + other.describe());
    }
    // Writers differ in what they call the parts of a list or a map.
    List<FileColumn> inner =
        kind == StoredField.Kind.STRUCT
            ? union(children, other.children)
            : IntStream.range(0, children.size())
                .mapToObj(
                    i -> children.get(i).with(other.children.get(i).named(children.get(i).name)))
                .toList();
    return new FileColumn(name, kind, promotes(other) ? other.type : type, id.or(other::id), inner);
  }

  private FileColumn named(String other) {
    return new FileColumn(other, kind, type, id, children);
  }

  private boolean promotes(FileColumn wider) {
    return type.isEmpty()
        || TypeUtil.isPromotionAllowed(type.get(), wider.type.orElseThrow().asPrimitiveType());
  }

  private String describe() {
    return type.map(Type::toString).orElse("a " + kind.name().toLowerCase(Locale.ROOT));
  }

  private TarnException differs(String how) {
    return new TarnException(ErrorCode.DATATYPE_MISMATCH, "column \"%s\" %s", name, how)
        .withHint("COPY converts such files.");
  }

  Stream<FileColumn> withAllBelow() {
    return Stream.concat(Stream.of(this), children.stream().flatMap(FileColumn::withAllBelow));
  }

  Types.NestedField field(IntSupplier freshIds) {
    int own = id.orElseGet(freshIds::getAsInt);
    List<Types.NestedField> inner = children.stream().map(child -> child.field(freshIds)).toList();
    return Types.NestedField.optional(
        own,
        name,
        switch (kind) {
          case VALUE -> type.orElseThrow();
          case STRUCT -> Types.StructType.of(inner);
          case LIST -> Types.ListType.ofOptional(inner.get(0).fieldId(), inner.get(0).type());
          case MAP ->
              Types.MapType.ofOptional(
                  inner.get(0).fieldId(),
                  inner.get(1).fieldId(),
                  inner.get(0).type(),
                  inner.get(1).type());
        });
  }
}
