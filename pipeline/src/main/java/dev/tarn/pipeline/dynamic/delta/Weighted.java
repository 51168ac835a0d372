package dev.tarn.pipeline.dynamic.delta;

import static java.util.stream.Collectors.joining;

import dev.tarn.common.Column;
import dev.tarn.dialect.algebra.Symbols;
import dev.tarn.engine.query.Pipeline;
import dev.tarn.table.ByValue;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Writes SQL over rows that may have a weight. */
final class Weighted {

  /** Its name is none that a user's column can have. */
  static final String WEIGHT = "__tarn_weight";

  private Weighted() {}

  /** Rows can be counted although none of their columns is needed. */
  static String select(List<String> items, String from) {
    return "SELECT " + (items.isEmpty() ? "1" : String.join(", ", items)) + " FROM " + from;
  }

  static String select(List<String> items, String weight, String from) {
    return select(
        Stream.concat(items.stream(), Stream.of(weight + " AS " + WEIGHT)).toList(), from);
  }

  /** A column that one of the queries lacks is NULL in its rows. */
  static String union(List<String> queries) {
    return queries.stream().collect(joining(") UNION ALL BY NAME (", "(", ")"));
  }

  /** Each value once, with the sum of its weights, unless that is 0. */
  static String net(List<Column> columns, String changes) {
    List<String> items = columns.stream().map(Column::name).toList();
    // Each column is a key itself, since any_value would turn a nested -0 into 0.
    List<String> values = Symbols.both(items, columns.stream().map(Weighted::exact).toList());
    return select(items, "CAST(sum(" + WEIGHT + ") AS BIGINT)", "(" + changes + ")")
        + (values.isEmpty() ? "" : " GROUP BY " + String.join(", ", values))
        + " HAVING sum("
        + WEIGHT
        + ") <> 0";
  }

  /** SQL for what tells a column's values apart. */
  static String exact(Column column) {
    return ByValue.exact(column.name(), column.type());
  }

  static long number(Pipeline pipeline, String sql) {
    return pipeline.session().list(sql, row -> row.getLong(1)).get(0);
  }

  /** The name of a temporary table with the rows, if there are any. */
  static Optional<String> keptIfAny(Pipeline pipeline, String sql) {
    String kept = pipeline.keep(sql);
    return Optional.of(kept).filter(unused -> number(pipeline, "SELECT count(*) FROM " + kept) > 0);
  }
}
