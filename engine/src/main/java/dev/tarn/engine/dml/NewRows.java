package dev.tarn.engine.dml;

import static java.util.stream.Collectors.joining;

import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.SqlType;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.Assignment;
import dev.tarn.dialect.token.Fragment;
import dev.tarn.dialect.token.Token;
import dev.tarn.duck.DuckTypes;
import dev.tarn.engine.query.Pipeline;
import dev.tarn.table.Table;
import dev.tarn.table.schema.TableColumn;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Makes whole rows of a table from values for some of its columns. */
public final class NewRows {
  private NewRows() {}

  /**
   * SQL for rows with all of the table's columns, the others taking their defaults.
   *
   * @param given the columns of {@code rowsSql}, in its order
   * @param types their types in {@code rowsSql}, from which they are assigned
   */
  public static String complete(
      Pipeline pipeline,
      Table table,
      List<TableColumn> given,
      List<SqlType> types,
      String rowsSql) {
    List<TableColumn> all = table.definition().columns();
    List<String> inputs = names(given);
    String assigned =
        IntStream.range(0, given.size())
            .mapToObj(
                i ->
                    Assignment.sql(inputs.get(i), types.get(i), given.get(i).column())
                        + " AS "
                        + inputs.get(i))
            .collect(
                joining(
                    ", ",
                    "SELECT ",
                    " FROM (" + rowsSql + ") __tarn_given(" + String.join(", ", inputs) + ")"));
    if (all.stream().allMatch(column -> given.contains(column) || column.defaultSql().isEmpty())) {
      return all.stream()
          .map(
              column ->
                  given.contains(column)
                      ? name(column)
                      : "CAST(NULL AS " + DuckTypes.sql(column.type()) + ") AS " + name(column))
          .collect(joining(", ", "SELECT ", " FROM (" + assigned + ")"));
    }
    // Defaults are SQL that a user wrote, so they pass the gate.
    String view =
        pipeline.view(
            assigned,
            given.stream().map(column -> new Column(name(column), column.type())).toList());
    return pipeline.prepare(
        pipeline.bind(select(table, given).sql("FROM").name(view).tokens()), names(all));
  }

  /** A select list of all columns, of which the given ones are read under their {@link #name}. */
  static Fragment select(Table table, List<TableColumn> given) {
    return Fragment.of("SELECT")
        .list(
            table.definition().columns().stream()
                .map(
                    column ->
                        given.contains(column)
                            ? new Fragment().name(name(column)).tokens()
                            : defaultOf(column))
                .toList());
  }

  /** An expression, or the word DEFAULT, as a value of the column. */
  static List<Token> value(List<Token> expression, TableColumn column) {
    return isDefault(expression) ? defaultOf(column) : Assignment.of(expression, column.column());
  }

  static boolean isDefault(List<Token> expression) {
    return expression.size() == 1 && expression.get(0).is("default");
  }

  public static List<Token> defaultOf(TableColumn column) {
    return Assignment.of(Fragment.of(column.defaultSql().orElse("NULL")).tokens(), column.column());
  }

  static String name(TableColumn column) {
    return "__tarn_c" + column.id();
  }

  static List<String> names(List<TableColumn> columns) {
    return columns.stream().map(NewRows::name).toList();
  }

  /** The columns that {@code count} values go to. Without a list, they are the table's first. */
  static List<TableColumn> columnsFor(
      Table table, Optional<List<Token>> listed, int count, int position) {
    List<TableColumn> columns =
        listed
            .map(names -> Target.columns(table, names))
            .orElseGet(() -> table.definition().columns());
    if (count > columns.size()) {
      throw new TarnException(
              ErrorCode.SYNTAX_ERROR, "INSERT has more expressions than target columns")
          .at(position);
    } else if (count < columns.size() && listed.isPresent()) {
      throw new TarnException(
              ErrorCode.SYNTAX_ERROR, "INSERT has more target columns than expressions")
          .at(position);
    }
    return columns.subList(0, count);
  }
}
