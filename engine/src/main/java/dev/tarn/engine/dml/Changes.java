package dev.tarn.engine.dml;

import static java.util.stream.Collectors.toMap;

import dev.tarn.common.Column;
import dev.tarn.common.SqlType;
import dev.tarn.dialect.token.Fragment;
import dev.tarn.dialect.token.Token;
import dev.tarn.duck.plan.Flow;
import dev.tarn.engine.query.Pipeline;
import dev.tarn.engine.query.Query;
import dev.tarn.engine.query.TableRead;
import dev.tarn.table.Table;
import dev.tarn.table.Transaction;
import dev.tarn.table.scan.Scan;
import dev.tarn.table.schema.TableColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;

/**
 * The rows that a statement changes, in a temporary table. Each has an action, the identity of the
 * old row if there is one, and a value for every column: the new one, or for a delete the old one.
 */
final class Changes {
  static final String ACTION = "__tarn_action";

  /** What happens to a row. A row whose action is NULL is left alone. */
  enum Action {
    INSERT,
    UPDATE,
    DELETE;

    String sql() {
      return "'" + name().charAt(0) + "'";
    }

    /** The clause that picks the staged rows with this action. */
    String where() {
      return " WHERE " + ACTION + " = " + sql();
    }
  }

  private final Pipeline pipeline;
  private final TableRead target;
  private final List<TableColumn> columns;
  private final String stage;

  /**
   * Makes the empty table.
   *
   * @param columns the target's, or none if no value is needed
   * @param carried further columns, for the statement's own use
   */
  Changes(Pipeline pipeline, TableRead target, List<TableColumn> columns, List<Column> carried) {
    this.pipeline = pipeline;
    this.target = target;
    this.columns = columns;
    List<Column> layout =
        new ArrayList<>(
            List.of(
                new Column(ACTION, SqlType.Simple.TEXT),
                new Column(Scan.ROW, SqlType.Simple.BIGINT),
                new Column(Scan.ROW_ID, SqlType.Simple.BIGINT)));
    columns.forEach(column -> layout.add(new Column(NewRows.name(column), column.type())));
    layout.addAll(carried);
    stage = pipeline.stage(layout);
  }

  /**
   * An action and a row's values as one value, so that a CASE can choose among such rows and
   * evaluate each condition once.
   */
  static List<Token> packed(Action action, List<TableColumn> columns, List<List<Token>> values) {
    Fragment packed =
        Fragment.of("struct_pack(" + ACTION + " := CAST(" + action.sql() + " AS text)");
    for (int i = 0; i < columns.size(); i++) {
      packed.sql(",").name(NewRows.name(columns.get(i))).sql(":=").add(values.get(i));
    }
    return packed.sql(")").tokens();
  }

  /** What reaches these columns of a {@link #packed} row. What picks the row only filters. */
  static Map<TableColumn, Flow> unpacked(Flow packed, Set<TableColumn> columns) {
    return columns.stream()
        .collect(
            toMap(column -> column, column -> packed.unconditional().field(NewRows.name(column))));
  }

  String stage() {
    return stage;
  }

  /** Fills the table from SQL that gives its columns. */
  void fill(String sql) {
    pipeline.session().execute("INSERT INTO " + stage + " " + sql);
  }

  /**
   * Fills the table from a query of a {@link #packed} row, a {@link TargetRow#identity}, and the
   * carried columns.
   */
  void fillPacked(Query query, String condition) {
    List<String> names = new ArrayList<>(List.of("packed", Scan.ROW, Scan.ROW_ID));
    while (names.size() < query.columns().size()) {
      names.add("carried" + names.size());
    }
    List<String> outputs = new ArrayList<>(List.of("packed." + ACTION, Scan.ROW, Scan.ROW_ID));
    columns.forEach(column -> outputs.add("packed." + NewRows.name(column)));
    outputs.addAll(names.subList(3, names.size()));
    fill("SELECT " + String.join(", ", outputs) + " FROM (" + pipeline.prepare(query, names) + ")");
    if (!condition.isEmpty()) {
      remove(condition);
    }
  }

  void remove(String condition) {
    pipeline.session().execute("DELETE FROM " + stage + " WHERE " + condition);
  }

  /** Of the rows that agree in {@code keySql}, keeps the first. */
  void keepFirst(String keySql) {
    remove("rowid NOT IN (SELECT min(rowid) FROM " + stage + " GROUP BY " + keySql + ")");
  }

  /** Whether two rows that meet {@code condition} agree in {@code keySql}. */
  boolean repeats(String keySql, String condition) {
    return !pipeline
        .session()
        .list(
            "SELECT 1 FROM "
                + stage
                + " WHERE "
                + condition
                + " GROUP BY "
                + keySql
                + " HAVING count(*) > 1 LIMIT 1",
            row -> true)
        .isEmpty();
  }

  /** The old rows that go. */
  Scan.Positions oldRows() {
    return target
        .scan()
        .locate(
            pipeline.session(),
            "SELECT "
                + Scan.ROW
                + " FROM "
                + stage
                + " WHERE "
                + ACTION
                + " <> "
                + Action.INSERT.sql());
  }

  /** Removes the old rows and writes the new ones, and returns how many rows that changed. */
  long apply(Scan.Positions oldRows, Transaction.Write kind) {
    Transaction transaction = pipeline.context().transaction();
    Table table = target.table().removing(oldRows);
    String kept = ACTION + " <> " + Action.DELETE.sql();
    long[] counts =
        pipeline
            .session()
            .list(
                "SELECT count(*), count(*) FILTER (" + kept + ") FROM " + stage,
                row -> new long[] {row.getLong(1), row.getLong(2)})
            .get(0);
    if (counts[1] > 0) {
      transaction.insert(
          table,
          pipeline.session(),
          "SELECT "
              + String.join(", ", NewRows.names(columns))
              + ", "
              + Scan.ROW_ID
              + " FROM "
              + stage
              + " WHERE "
              + kept,
          kind,
          OptionalLong.of(counts[1]));
    } else if (counts[0] > 0) {
      transaction.update(table);
    }
    return counts[0];
  }
}
