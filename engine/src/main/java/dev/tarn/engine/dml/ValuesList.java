package dev.tarn.engine.dml;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Fragment;
import dev.tarn.dialect.token.Lexer;
import dev.tarn.dialect.token.Token;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.table.Table;
import dev.tarn.table.schema.TableColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * A plain VALUES list, in which each cell is assigned on its own, and may be DEFAULT.
 *
 * @param given the columns that each row's cells go to; none for DEFAULT VALUES
 */
record ValuesList(Table table, List<TableColumn> given, List<List<List<Token>>> rows) {
  /** It is absent if the source is any other query. */
  static Optional<ValuesList> parse(
      List<Token> source, Table table, Optional<List<Token>> columnNames, boolean byName) {
    int position = source.get(0).start();
    TokenCursor cursor = new TokenCursor(source);
    if (cursor.accept("default", "values")) {
      cursor.expectEnd();
      return Optional.of(new ValuesList(table, List.of(), List.of(List.of())));
    } else if (byName || !cursor.accept("values")) {
      return Optional.empty();
    }
    List<List<List<Token>>> rows =
        cursor.list(
            () -> cursor.listInParentheses(() -> cursor.until(ahead -> ahead.peek().is(","))));
    if (!cursor.atEnd()) {
      return Optional.empty();
    } else if (rows.stream().anyMatch(row -> row.size() != rows.get(0).size())) {
      throw new TarnException(ErrorCode.SYNTAX_ERROR, "VALUES lists must all be the same length")
          .at(position);
    }
    return Optional.of(
        new ValuesList(
            table, NewRows.columnsFor(table, columnNames, rows.get(0).size(), position), rows));
  }

  /** A query for whole rows of the table. */
  List<Token> query() {
    if (given.isEmpty()) {
      return NewRows.select(table, given).tokens();
    }
    List<List<Token>> names =
        given.stream().map(column -> new Fragment().name(NewRows.name(column)).tokens()).toList();
    return NewRows.select(table, given)
        .sql("FROM (VALUES")
        .list(rows.stream().map(this::assigned).toList())
        .sql(") __tarn_values (")
        .list(names)
        .sql(")")
        .tokens();
  }

  private List<Token> assigned(List<List<Token>> row) {
    return Fragment.of("(")
        .list(
            IntStream.range(0, row.size())
                .mapToObj(i -> NewRows.value(row.get(i), given.get(i)))
                .toList())
        .sql(")")
        .tokens();
  }

  /** A column's expression in each row, which is its default where the list gives none. */
  List<List<Token>> cellsOf(TableColumn column) {
    int place = given.indexOf(column);
    List<List<Token>> cells = new ArrayList<>(rows.size());
    for (List<List<Token>> row : rows) {
      cells.add(
          place < 0 || NewRows.isDefault(row.get(place))
              ? Lexer.tokens(column.defaultSql().orElse("NULL"))
              : row.get(place));
    }
    return cells;
  }
}
