package dev.tarn.table.merge;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.tarn.duck.plan.Filter;
import dev.tarn.table.scan.LiveFile;
import dev.tarn.table.scan.Pruner;
import dev.tarn.table.scan.Scan;
import dev.tarn.table.schema.IcebergValues;
import dev.tarn.table.schema.TableColumn;
import dev.tarn.table.tail.TailRow;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;

/** Finds the rows of any version by a primary key. A row with NULL in it has no key. */
final class Keys {
  /** The types whose least and greatest value rule out files. */
  private static final Set<Type.TypeID> BOUNDED =
      Set.of(Type.TypeID.INTEGER, Type.TypeID.LONG, Type.TypeID.DECIMAL, Type.TypeID.STRING);

  private final Workspace workspace;
  private final Lens lens;
  private final String names;
  private final String complete;

  /** Some keys, in a table of the workspace. */
  record Kept(String table, long count) {
    boolean isEmpty() {
      return count == 0;
    }
  }

  /** {@code all} shows the key's columns among others. */
  Keys(Workspace workspace, Lens all, Set<Integer> key) {
    this.workspace = workspace;
    this.lens = all.narrowed(column -> key.contains(column.id()));
    this.names = lens.columns().stream().map(TableColumn::name).collect(joining(", "));
    this.complete =
        lens.columns().stream()
            .map(column -> column.name() + " IS NOT NULL")
            .collect(joining(" AND "));
  }

  Kept of(RowSet rows) {
    try (Scan scan = lens.scan(rows)) {
      return keep("SELECT DISTINCT " + names + " FROM (" + scan.sql() + ") WHERE " + complete);
    }
  }

  Kept union(Kept some, Kept more) {
    return keep("SELECT * FROM " + some.table() + " UNION SELECT * FROM " + more.table());
  }

  Kept minus(Kept some, Kept others) {
    return keep("SELECT * FROM " + some.table() + " EXCEPT SELECT * FROM " + others.table());
  }

  private Kept keep(String sql) {
    String table = workspace.keep(sql);
    return new Kept(table, workspace.count(table));
  }

  /** The rows that share their key with another of them. */
  RowSet repeated(RowSet rows) {
    if (rows.count() < 2) {
      return RowSet.none(rows.table());
    }
    try (Scan scan = lens.scan(rows)) {
      return having(
          rows,
          keep(
              "SELECT %1$s FROM (%2$s) WHERE %3$s GROUP BY %1$s HAVING count(*) > 1"
                  .formatted(names, scan.sql(), complete)));
    }
  }

  /** Those of the rows that have one of the keys. */
  RowSet having(RowSet rows, Kept keys) {
    if (rows.isEmpty() || keys.isEmpty()) {
      return RowSet.none(rows.table());
    }
    String key = lens.columns().size() == 1 ? names : "row(" + names + ")";
    // IS TRUE keeps the keys on the join's small side, whatever DuckDB estimates of the scan.
    String clause = "WHERE (%1$s IN (SELECT %1$s FROM %2$s)) IS TRUE".formatted(key, keys.table());
    TableColumn first = lens.columns().get(0);
    NestedField field = lens.fieldOf(first);
    if (!BOUNDED.contains(field.type().typeId())
        || !field.type().equals(rows.table().metadata().schema().findType(first.id()))) {
      return lens.select(rows, clause);
    }
    List<Object> bounds =
        workspace
            .session()
            .list(
                "SELECT CAST(min(%1$s) AS VARCHAR), CAST(max(%1$s) AS VARCHAR) FROM %2$s"
                    .formatted(first.name(), keys.table()),
                row ->
                    List.of(
                        IcebergValues.parse(row.getString(1), field.type()),
                        IcebergValues.parse(row.getString(2), field.type())))
            .get(0);
    return lens.select(
        within(rows, first, bounds.get(0), bounds.get(1)),
        "%s AND %s BETWEEN %s AND %s"
            .formatted(
                clause,
                first.name(),
                IcebergValues.constantSql(bounds.get(0), field),
                IcebergValues.constantSql(bounds.get(1), field)));
  }

  /** Without the files whose statistics put them outside a range. */
  private static RowSet within(RowSet rows, TableColumn column, Object least, Object greatest) {
    BiFunction<Filter.Operator, Object, Filter> bound =
        (operator, value) ->
            new Filter.Compare(
                List.of(column.name()),
                operator,
                value instanceof Integer number ? (Object) number.longValue() : value);
    Filter range =
        new Filter.And(
            List.of(
                bound.apply(Filter.Operator.GREATER_OR_EQUAL, least),
                bound.apply(Filter.Operator.LESS_OR_EQUAL, greatest)));
    Set<String> files =
        Pruner.prune(rows.table().metadata(), rows.files(), List.of(column), range).stream()
            .map(LiveFile::location)
            .collect(toSet());
    return rows.within(source -> TailRow.isSource(source) || files.contains(source));
  }
}
