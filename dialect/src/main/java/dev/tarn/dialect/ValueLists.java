package dev.tarn.dialect;

import static java.util.stream.Collectors.joining;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.routine.Routines;
import dev.tarn.duck.tree.Query;
import java.util.List;
import java.util.stream.IntStream;

/** Translates VALUES. */
final class ValueLists {
  /** From so many rows on, constants go as one text for each column, which DuckDB parses faster. */
  private static final int LONG_LIST = 16;

  private ValueLists() {}

  static Shape translate(Query.Values values, Expressions expressions) {
    int width = values.rows().get(0).size();
    if (values.rows().stream().anyMatch(row -> row.size() != width)) {
      throw new TarnException(ErrorCode.SYNTAX_ERROR, "VALUES lists must all be the same length");
    }
    List<List<Term>> rows = values.rows().stream().map(expressions::all).toList();
    List<List<Term>> columns =
        IntStream.range(0, width)
            .mapToObj(i -> Unification.of(rows.stream().map(row -> row.get(i)).toList(), "VALUES"))
            .toList();
    List<Field> fields =
        IntStream.range(0, width)
            .mapToObj(i -> new Field("column" + (i + 1), columns.get(i).get(0)))
            .toList();
    if (rows.size() >= LONG_LIST
        && columns.stream().flatMap(List::stream).allMatch(ValueLists::isPlain)) {
      return Shape.fixed(
          "SELECT " + Shape.selectList(fields, columns.stream().map(ValueLists::packed).toList()),
          fields);
    }
    String listed =
        IntStream.range(0, rows.size())
            .mapToObj(
                i -> "(" + Term.list(columns.stream().map(column -> column.get(i)).toList()) + ")")
            .collect(joining(", "));
    return Shape.fixed(
        "SELECT * FROM (VALUES " + listed + ") AS listed" + Sources.columnList(fields), fields);
  }

  private static boolean isPlain(Term cell) {
    return (cell.isNull() || cell.constant().isPresent()) && !TypeRules.isForeign(cell.type());
  }

  private static Term packed(List<Term> column) {
    String texts =
        Quoting.literal(Routines.joinArray(column.stream().map(Term::constant).toList()));
    return column
        .get(0)
        .withSql(Casts.nativeCast("unnest(" + TextForms.listOf(texts) + ")", column.get(0).type()));
  }
}
