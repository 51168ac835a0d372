package dev.tarn.dialect;

import static java.util.stream.Collectors.joining;

import dev.tarn.common.Quoting;
import dev.tarn.duck.tree.Expression;
import dev.tarn.duck.tree.Expression.Named;
import dev.tarn.duck.tree.Source;
import java.util.List;
import java.util.function.Function;

/** Translates PIVOT and UNPIVOT, whose columns DuckDB works out. */
final class Pivots {
  private final Context context;
  private final Scope outer;

  Pivots(Context context, Scope outer) {
    this.context = context;
    this.outer = outer;
  }

  Shape translate(Source source) {
    Sources.From from =
        new Sources(context, outer)
            .translate(
                source instanceof Source.Pivot pivot
                    ? pivot.source()
                    : ((Source.Unpivot) source).source());
    // DuckDB wants bare names here, and bare aggregates, which only opaque columns leave bare.
    List<Field> columns =
        from.columns().stream()
            .map(
                column ->
                    new Field(
                        column.name(), Term.column(Quoting.identifier(column.name()), Term.OPAQUE)))
            .toList();
    Relation open = new Relation(List.of(), Relation.Naming.ALIAS, "", columns, false, false);
    Expressions expressions = new Expressions(context, outer.inner(List.of(open), columns));
    String input = "(SELECT * FROM " + from.sql() + ")";
    String sql =
        source instanceof Source.Pivot pivot
            ? pivot(pivot, input, expressions)
            : unpivot((Source.Unpivot) source, input, expressions);
    return new Queries(context).described(sql, from.columns(), outer);
  }

  private static String pivot(Source.Pivot pivot, String input, Expressions expressions) {
    String axes =
        pivot.axes().stream()
            .map(
                axis ->
                    "("
                        + Term.list(expressions.all(axis.keys()))
                        + ") IN ("
                        + named(axis.values(), value -> expressions.translate(value).sql())
                        + ")")
            .collect(joining(" "));
    String aggregates =
        pivot.aggregates().isEmpty()
            ? "count(*)"
            : named(pivot.aggregates(), value -> expressions.translate(value).sql());
    return "SELECT * FROM "
        + input
        + " PIVOT ("
        + aggregates
        + " FOR "
        + axes
        + (pivot.groups().isEmpty() ? "" : " GROUP BY " + names(pivot.groups()))
        + ")";
  }

  private static String unpivot(Source.Unpivot unpivot, String input, Expressions expressions) {
    return "SELECT * FROM "
        + input
        + " UNPIVOT "
        + (unpivot.includeNulls() ? "INCLUDE NULLS " : "")
        + "(("
        + names(unpivot.valueColumns())
        + ") FOR "
        + names(unpivot.nameColumns())
        + " IN ("
        + named(unpivot.entries(), value -> Wary.unpivoted(value, expressions.translate(value)))
        + "))";
  }

  private static String named(List<Named> items, Function<Expression, String> sql) {
    return items.stream()
        .map(
            item ->
                sql.apply(item.value())
                    + (item.name().isEmpty() ? "" : " AS " + Quoting.identifier(item.name())))
        .collect(joining(", "));
  }

  private static String names(List<String> names) {
    return names.stream().map(Quoting::identifier).collect(joining(", "));
  }
}
