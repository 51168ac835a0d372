package dev.tarn.table.schema;

import static java.util.stream.Collectors.joining;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.TarnException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/**
 * A value derived from a column, by which rows are partitioned or sorted.
 *
 * @param path the column, and below it the struct fields
 * @param width the buckets or the width, for the transforms that take one; else 0
 */
public record Term(Transform transform, int width, List<String> path) {
  /** Iceberg's transforms. */
  public enum Transform {
    IDENTITY,
    YEAR,
    MONTH,
    DAY,
    HOUR,
    BUCKET,
    TRUNCATE,
    VOID;

    public boolean takesWidth() {
      return this == BUCKET || this == TRUNCATE;
    }
  }

  /** A term with its direction. */
  public record Sorted(Term term, boolean descending, boolean nullsFirst) {
    public String sql() {
      String nulls = nullsFirst == descending ? "" : nullsFirst ? " NULLS FIRST" : " NULLS LAST";
      return term.sql() + (descending ? " DESC" : "") + nulls;
    }
  }

  /** Reads Iceberg's spelling, such as {@code bucket[16]}. */
  public static Term of(
      org.apache.iceberg.transforms.Transform<?, ?> transform, Schema schema, int sourceId) {
    String text = transform.toString();
    int bracket = text.indexOf('[');
    String name = bracket < 0 ? text : text.substring(0, bracket);
    for (Transform known : Transform.values()) {
      if (known.name().equalsIgnoreCase(name)) {
        int width =
            bracket < 0 ? 0 : Integer.parseInt(text.substring(bracket + 1, text.length() - 1));
        return new Term(known, width, Fields.pathOf(schema, sourceId));
      }
    }
    throw new TarnException(ErrorCode.NOT_SUPPORTED, "the transform %s is not supported", text);
  }

  /** The least number of a type that {@code truncate} does not round down to below that type. */
  public Optional<BigDecimal> leastValue(Type source) {
    BigInteger least =
        switch (source.typeId()) {
          case INTEGER -> BigInteger.valueOf(Integer.MIN_VALUE);
          case LONG -> BigInteger.valueOf(Long.MIN_VALUE);
          case DECIMAL ->
              BigInteger.ONE.subtract(BigInteger.TEN.pow(((Types.DecimalType) source).precision()));
          default -> null;
        };
    if (least == null || transform != Transform.TRUNCATE) {
      return Optional.empty();
    }
    int scale = source instanceof Types.DecimalType decimal ? decimal.scale() : 0;
    return Optional.of(
        new BigDecimal(least.subtract(least.remainder(BigInteger.valueOf(width))), scale));
  }

  /** As it is written in PARTITIONED BY. */
  public String sql() {
    String column = path.stream().map(Quoting::identifierIfNeeded).collect(joining("."));
    String arguments = transform.takesWidth() ? width + ", " + column : column;
    return transform == Transform.IDENTITY
        ? column
        : transform.name().toLowerCase(Locale.ROOT) + "(" + arguments + ")";
  }

  org.apache.iceberg.expressions.Term toIceberg(Schema schema) {
    org.apache.iceberg.transforms.Transform<?, ?> function = function(schema);
    String name = schema.findColumnName(Fields.require(schema, path).fieldId());
    return transform == Transform.IDENTITY
        ? Expressions.ref(name)
        : Expressions.transform(name, function);
  }

  /** Iceberg's transform, if the column's type takes it. */
  org.apache.iceberg.transforms.Transform<?, ?> function(Schema schema) {
    NestedField field = Fields.require(schema, path);
    if (transform.takesWidth() && width < 1) {
      throw new TarnException(
          ErrorCode.INVALID_PARAMETER_VALUE, "the number in %s must be at least 1", sql());
    }
    String spelling =
        transform.name().toLowerCase(Locale.ROOT)
            + (transform.takesWidth() ? "[" + width + "]" : "");
    org.apache.iceberg.transforms.Transform<?, ?> function =
        org.apache.iceberg.transforms.Transforms.fromString(spelling);
    if (!field.type().isPrimitiveType()
        || !function.canTransform(field.type())
        || Fields.isRepeated(schema, field.fieldId())) {
      throw new TarnException(
          ErrorCode.DATATYPE_MISMATCH,
          "cannot partition or sort by %s, as the column is of type %s%s",
          sql(),
          IcebergTypes.toSql(field, Map.of()).sqlName(),
          Fields.isRepeated(schema, field.fieldId()) ? " within a list or map" : "");
    }
    return function;
  }
}
