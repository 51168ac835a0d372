package dev.tarn.dialect;

import static java.util.stream.Collectors.joining;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.SqlType;
import dev.tarn.common.SqlType.Simple;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.routine.Routines;
import dev.tarn.dialect.syntax.Markers;
import dev.tarn.duck.tree.Expression;
import dev.tarn.duck.tree.Expression.Constant;
import dev.tarn.duck.tree.Query;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Translates VALUES. A long list goes column by column, mostly as one text each, which DuckDB
 * parses far faster.
 */
final class ValueLists {
  private static final int LONG_LIST = 16;

  private final Expressions expressions;

  /** The lists that a long one is made of. */
  private final List<String> lists = new ArrayList<>();

  ValueLists(Expressions expressions) {
    this.expressions = expressions;
  }

  Shape translate(Query.Values values) {
    List<List<Expression>> rows = values.rows();
    int width = rows.get(0).size();
    if (rows.stream().anyMatch(row -> row.size() != width)) {
      throw new TarnException(ErrorCode.SYNTAX_ERROR, "VALUES lists must all be the same length");
    }
    List<List<Expression>> columns =
        IntStream.range(0, width)
            .mapToObj(i -> rows.stream().map(row -> row.get(i)).toList())
            .toList();
    return rows.size() < LONG_LIST
        ? byRow(columns.stream().map(this::unified).toList())
        : byColumn(columns);
  }

  private List<Term> unified(List<Expression> column) {
    return Unification.of(expressions.all(column), "VALUES");
  }

  private static List<Field> fields(List<Term> values) {
    return IntStream.range(0, values.size())
        .mapToObj(i -> new Field("column" + (i + 1), values.get(i)))
        .toList();
  }

  private static Shape byRow(List<List<Term>> columns) {
    List<Field> fields = fields(columns.stream().map(column -> column.get(0)).toList());
    String rows =
        IntStream.range(0, columns.get(0).size())
            .mapToObj(
                i -> "(" + Term.list(columns.stream().map(column -> column.get(i)).toList()) + ")")
            .collect(joining(", "));
    return Shape.fixed(
        "SELECT * FROM (VALUES " + rows + ") AS listed" + Sources.columnList(fields), fields);
  }

  private Shape byColumn(List<List<Expression>> columns) {
    unnest("range(" + columns.get(0).size() + ")");
    List<Term> values = columns.stream().map(this::packed).toList();
    List<Field> fields = fields(values);
    return Shape.fixed(
        "SELECT "
            + Shape.selectList(fields, values)
            + " FROM (SELECT "
            + String.join(", ", lists)
            + ")",
        fields);
  }

  private Term packed(List<Expression> column) {
    if (column.get(0) instanceof Expression.Cast first
        && column.stream().allMatch(cell -> isCastOfText(cell, first))
        && isConvertedLate(first)) {
      List<Term> texts =
          expressions.all(column.stream().map(cell -> ((Expression.Cast) cell).value()).toList());
      return expressions.cast(first, Term.column(unnest(texts), Simple.UNKNOWN));
    }
    List<Term> cells = unified(column);
    Term first = cells.get(0);
    if (cells.stream().allMatch(cell -> cell.sql().equals(first.sql()))) {
      return first.withSql(first.sql());
    } else if (cells.stream().allMatch(cell -> cell.isNull() || cell.constant().isPresent())
        && !TypeRules.isForeign(first.type())) {
      return first.withSql(Casts.nativeCast(unnest(cells), first.type()));
    }
    return first.withSql(unnest("[" + Term.list(cells) + "]"));
  }

  private static boolean isCastOfText(Expression cell, Expression.Cast model) {
    return cell instanceof Expression.Cast cast
        && cast.type().equals(model.type())
        && cast.lenient() == model.lenient()
        && cast.value() instanceof Constant constant
        && (constant.kind() == Constant.Kind.STRING || constant.kind() == Constant.Kind.NULL);
  }

  /**
   * Whether the cast is to a type that has no constants, so that each cell would be a long
   * expression.
   */
  private boolean isConvertedLate(Expression.Cast cast) {
    SqlType type = expressions.cast(cast, Term.NULL).type();
    return !TypeRules.isForeign(type)
        && (!TypeRules.parts(type).isEmpty()
            || type instanceof SqlType.Fixed
            || type == Simple.VARIANT);
  }

  private String unnest(List<Term> constants) {
    return unnest(
        TextForms.listOf(
            Quoting.literal(Routines.joinArray(constants.stream().map(Term::constant).toList()))));
  }

  /** Adds a list, and gives the name of its element. */
  private String unnest(String list) {
    String name = Markers.INTERNAL + "_cell_" + lists.size();
    lists.add("unnest(" + list + ") AS " + name);
    return name;
  }
}
