package dev.tarn.table.scan;

import static java.util.Objects.requireNonNull;

import dev.tarn.common.SqlType;
import dev.tarn.duck.plan.Filter;
import dev.tarn.table.schema.Fields;
import dev.tarn.table.schema.IcebergTypes;
import dev.tarn.table.schema.IcebergValues;
import dev.tarn.table.schema.TableColumn;
import dev.tarn.table.schema.Term;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.expressions.Evaluator;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expression.Operation;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.InclusiveMetricsEvaluator;
import org.apache.iceberg.expressions.Projections;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** Leaves out the files in which, by partition or by statistics, no row can pass a filter. */
public final class Pruner {
  /** Longer lists of alternatives cost more to evaluate, file by file, than they save. */
  private static final int MAX_ALTERNATIVES = 1000;

  /** The most microseconds from 1970 for which the count of hours is still an int. */
  private static final long MAX_MICROS = 7_000_000_000_000_000_000L;

  private final TableMetadata metadata;
  private final Schema schema;
  private final Map<String, Integer> columnIds;
  private final Evidence evidence;

  /** What a file is judged by. */
  private enum Evidence {
    PARTITION,
    OWN_BOUNDS,
    FOREIGN_BOUNDS
  }

  private Pruner(TableMetadata metadata, Map<String, Integer> columnIds, Evidence evidence) {
    this.metadata = metadata;
    this.schema = metadata.schema();
    this.columnIds = columnIds;
    this.evidence = evidence;
  }

  /** {@code columns} give the names that {@code filter} uses. */
  public static List<LiveFile> prune(
      TableMetadata metadata, List<LiveFile> files, List<TableColumn> columns, Filter filter) {
    Map<String, Integer> ids =
        columns.stream().collect(Collectors.toMap(TableColumn::name, TableColumn::id));
    Function<Evidence, Expression> by =
        evidence -> new Pruner(metadata, ids, evidence).convert(filter);
    Expression onBounds = by.apply(Evidence.OWN_BOUNDS);
    if (onBounds.op() == Operation.TRUE) {
      return files;
    }
    Expression onPartitions = by.apply(Evidence.PARTITION);
    Map<Integer, Evaluator> partitions = new HashMap<>();
    for (PartitionSpec spec : metadata.specs()) {
      partitions.put(
          spec.specId(),
          new Evaluator(spec.partitionType(), Projections.inclusive(spec).project(onPartitions)));
    }
    InclusiveMetricsEvaluator own = new InclusiveMetricsEvaluator(metadata.schema(), onBounds);
    InclusiveMetricsEvaluator foreign =
        new InclusiveMetricsEvaluator(metadata.schema(), by.apply(Evidence.FOREIGN_BOUNDS));
    return files.stream()
        .filter(
            file ->
                requireNonNull(partitions.get(file.data().specId())).eval(file.data().partition()))
        .filter(
            file ->
                own.eval(file.data())
                    || (FileName.isForeign(file.location()) && foreign.eval(file.data())))
        .toList();
  }

  /** Whether {@code filter} could rule out any file at all. */
  public static boolean limits(TableMetadata metadata, List<TableColumn> columns, Filter filter) {
    Map<String, Integer> ids =
        columns.stream().collect(Collectors.toMap(TableColumn::name, TableColumn::id));
    return new Pruner(metadata, ids, Evidence.OWN_BOUNDS).convert(filter).op() != Operation.TRUE;
  }

  private Expression convert(Filter filter) {
    if (filter instanceof Filter.And and) {
      return balanced(and.parts(), Expressions.alwaysTrue(), Expressions::and);
    } else if (filter instanceof Filter.Or or) {
      return or.parts().size() > MAX_ALTERNATIVES
          ? Expressions.alwaysTrue()
          : balanced(or.parts(), Expressions.alwaysFalse(), Expressions::or);
    } else if (filter instanceof Filter.Null test) {
      return field(test.path())
          .<Expression>map(
              field ->
                  test.isNull()
                      ? Expressions.isNull(nameOf(field))
                      : Expressions.notNull(nameOf(field)))
          .orElse(Expressions.alwaysTrue());
    }
    Filter.Compare compare = (Filter.Compare) filter;
    return field(compare.path())
        .map(field -> compare(field, compare.operator(), compare.value()))
        .orElse(Expressions.alwaysTrue());
  }

  private Expression balanced(
      List<Filter> parts, Expression neutral, BinaryOperator<Expression> join) {
    if (parts.size() < 2) {
      return parts.isEmpty() ? neutral : convert(parts.get(0));
    }
    int half = parts.size() / 2;
    return join.apply(
        balanced(parts.subList(0, half), neutral, join),
        balanced(parts.subList(half, parts.size()), neutral, join));
  }

  private Optional<NestedField> field(List<String> path) {
    Integer id = columnIds.get(path.get(0));
    if (id == null) {
      return Optional.empty();
    }
    List<String> stored = new ArrayList<>(path);
    stored.set(0, schema.findField(id).name());
    return Fields.find(schema, stored)
        .filter(
            field ->
                field.type().isPrimitiveType()
                    && !(IcebergTypes.toSql(field, Map.of()) instanceof SqlType.Other));
  }

  private Expression compare(NestedField field, Filter.Operator operator, Object value) {
    if (!comparesAlike(field.type(), operator, value)
        || (evidence == Evidence.PARTITION && wrapsAround(field, value))) {
      return Expressions.alwaysTrue();
    }
    Operation operation =
        switch (operator) {
          case EQUAL -> Operation.EQ;
          case NOT_EQUAL -> Operation.NOT_EQ;
          case LESS -> Operation.LT;
          case LESS_OR_EQUAL -> Operation.LT_EQ;
          case GREATER -> Operation.GT;
          case GREATER_OR_EQUAL -> Operation.GT_EQ;
        };
    Expression comparison =
        Expressions.predicate(operation, nameOf(field), IcebergValues.literal(value, field.type()));
    // NaN is greater than every number, but bounds leave it out.
    boolean passesNan =
        value instanceof Double
            && operation != Operation.EQ
            && operation != Operation.LT
            && operation != Operation.LT_EQ;
    return passesNan ? Expressions.or(comparison, Expressions.isNaN(nameOf(field))) : comparison;
  }

  /** Whether Iceberg orders this constant among the type's values as SQL does. */
  private boolean comparesAlike(Type type, Filter.Operator operator, Object value) {
    return switch (type.typeId()) {
      case BOOLEAN -> value instanceof Boolean;
      case INTEGER, LONG, TIME -> value instanceof Long;
      // Infinity lies outside the range in which the transforms work.
      case DATE -> value instanceof Long days && Math.abs(days) < 100_000_000;
      case TIMESTAMP -> value instanceof Long micros && Math.abs(micros) < MAX_MICROS;
      case TIMESTAMP_NANO -> value instanceof Long nanos && Math.abs(nanos) < Long.MAX_VALUE;
      // To Iceberg, -0.0 is less than 0.0.
      case FLOAT, DOUBLE ->
          value instanceof Double number && Double.isFinite(number) && number != 0;
      case DECIMAL ->
          value instanceof BigDecimal number
              && number.scale() == ((Types.DecimalType) type).scale();
      case STRING -> value instanceof String;
      case BINARY, FIXED ->
          value instanceof ByteBuffer bytes
              && (!(type instanceof Types.FixedType fixed) || fixed.length() == bytes.remaining());
      // Iceberg's Java library compares UUIDs as signed numbers, and Parquet as bytes. Only Tarn's
      // own bounds hold in both orders.
      case UUID ->
          value instanceof UUID
              && operator == Filter.Operator.EQUAL
              && evidence != Evidence.FOREIGN_BOUNDS;
      default -> false;
    };
  }

  /** Iceberg's truncate turns a number near the least of its type into one near the greatest. */
  private boolean wrapsAround(NestedField field, Object value) {
    return value instanceof Long number
        && metadata.specs().stream()
            .flatMap(spec -> spec.getFieldsBySourceId(field.fieldId()).stream())
            .flatMap(
                partition ->
                    Term.of(partition.transform(), schema, field.fieldId())
                        .leastValue(field.type())
                        .stream())
            .anyMatch(least -> number <= least.longValue());
  }

  private String nameOf(NestedField field) {
    return schema.findColumnName(field.fieldId());
  }
}
