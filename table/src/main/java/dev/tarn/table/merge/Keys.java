package dev.tarn.table.merge;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.tarn.duck.plan.Filter;
import dev.tarn.table.scan.LiveFile;
import dev.tarn.table.scan.Pruner;
import dev.tarn.table.scan.Scan;
import dev.tarn.table.schema.Fields;
import dev.tarn.table.schema.IcebergValues;
import dev.tarn.table.schema.TableColumn;
import dev.tarn.table.tail.TailRow;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;

/** Finds the rows of any version by a primary key. A row with NULL in it has no key. */
final class Keys {
  /** The types whose least and greatest value rule out files. */
  private static final Set<Type.TypeID> BOUNDED =
      Set.of(Type.TypeID.INTEGER, Type.TypeID.LONG, Type.TypeID.DECIMAL, Type.TypeID.STRING);

  private final Workspace workspace;
  private final Lens lens;
  private final Map<RowSet, Kept> read = new HashMap<>();

  /**
   * SQL over a scan: the key as one value, its parts as k0, k1 and so on, and whether none is NULL.
   */
  private final String key;

  private final String named;
  private final String complete;

  /** SQL for the key as one value, over a table of them. */
  private final String kept;

  /** The column of k0, if its range can rule out files. */
  private final Optional<TableColumn> bounded;

  /** Some keys, in a table of the workspace. */
  record Kept(String table, long count) {
    boolean isEmpty() {
      return count == 0;
    }
  }

  /**
   * {@code all} shows the schema's columns. Another engine may have put a struct's field in the
   * key.
   */
  Keys(Workspace workspace, Lens all, Schema schema) {
    this.workspace = workspace;
    List<Integer> fields = schema.identifierFieldIds().stream().sorted().toList();
    Set<Integer> columns =
        fields.stream().map(id -> Fields.ancestry(schema, id).get(0).fieldId()).collect(toSet());
    List<String> parts =
        fields.stream().map(id -> Fields.sql(schema, id, column -> "c" + column)).toList();
    this.lens = all.narrowed(column -> columns.contains(column.id()));
    this.key =
        parts.size() == 1 ? parts.get(0) : parts.stream().collect(joining(", ", "row(", ")"));
    this.named =
        IntStream.range(0, parts.size())
            .mapToObj(i -> parts.get(i) + " AS k" + i)
            .collect(joining(", "));
    this.kept =
        parts.size() == 1
            ? "k0"
            : IntStream.range(0, parts.size())
                .mapToObj(i -> "k" + i)
                .collect(joining(", ", "row(", ")"));
    this.complete = parts.stream().map(part -> part + " IS NOT NULL").collect(joining(" AND "));
    this.bounded =
        lens.columns().stream()
            .filter(
                column ->
                    column.id() == fields.get(0)
                        && BOUNDED.contains(lens.fieldOf(column).type().typeId()))
            .findAny();
  }

  /** The ids of the columns that hold the key. */
  Set<Integer> columns() {
    return lens.columns().stream().map(TableColumn::id).collect(toSet());
  }

  Kept of(RowSet rows) {
    return read.computeIfAbsent(rows, this::distinct);
  }

  private Kept distinct(RowSet rows) {
    try (Scan scan = lens.scan(rows)) {
      return keep("SELECT DISTINCT " + named + " FROM (" + scan.sql() + ") WHERE " + complete);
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
              "SELECT %1$s FROM (%2$s) WHERE %3$s GROUP BY ALL HAVING count(*) > 1"
                  .formatted(named, scan.sql(), complete)));
    }
  }

  /** Those of the rows that have one of the keys. */
  RowSet having(RowSet rows, Kept keys) {
    if (rows.isEmpty() || keys.isEmpty()) {
      return RowSet.none(rows.table());
    }

    // IS TRUE keeps the keys on the join's small side, whatever DuckDB estimates of the scan.
    String clause = "WHERE (%s IN (SELECT %s FROM %s)) IS TRUE".formatted(key, kept, keys.table());
    Schema stored = rows.table().metadata().schema();
    return bounded
        .filter(column -> lens.fieldOf(column).type().equals(stored.findType(column.id())))
        .map(column -> withinRange(rows, keys, column, clause))
        .orElseGet(() -> lens.select(rows, clause));
  }

  private RowSet withinRange(RowSet rows, Kept keys, TableColumn first, String clause) {
    NestedField field = lens.fieldOf(first);
    List<Object> bounds =
        workspace
            .session()
            .list(
                "SELECT CAST(min(k0) AS VARCHAR), CAST(max(k0) AS VARCHAR) FROM " + keys.table(),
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
