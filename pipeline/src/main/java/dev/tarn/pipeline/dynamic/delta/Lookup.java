package dev.tarn.pipeline.dynamic.delta;

import dev.tarn.common.Column;
import dev.tarn.engine.query.Pipeline;
import dev.tarn.table.schema.IcebergTypes;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;

/** Conditions that find the rows of a small relation in a large one. */
final class Lookup {

  private Lookup() {}

  /** What the small relation calls a column. */
  static String wanted(String column) {
    return column + "wanted";
  }

  static List<String> renaming(List<String> columns) {
    return columns.stream().map(column -> column + " AS " + wanted(column)).toList();
  }

  /**
   * NULL matches NULL. DuckDB skips parts of the large relation only for {@code =}, so that is used
   * wherever it says the same.
   *
   * @param small the name of a temporary table
   * @param exactly whether values that compare as equal, as 0 and -0 do, must be told apart
   */
  static String condition(Pipeline pipeline, String small, List<Column> columns, boolean exactly) {
    List<String> counts =
        columns.stream()
            .map(column -> "count(%s) = count(*)".formatted(wanted(column.name())))
            .toList();
    return pipeline
        .session()
        .list(
            Weighted.select(counts, small),
            row -> {
              StringJoiner all = new StringJoiner(" AND ");
              for (int i = 0; i < columns.size(); i++) {
                all.add(matching(columns.get(i), row.getBoolean(i + 1), exactly));
              }
              return all.toString();
            })
        .get(0);
  }

  private static String matching(Column column, boolean withoutNulls, boolean exactly) {
    Column other = new Column(wanted(column.name()), column.type());
    boolean plain = withoutNulls && IcebergTypes.parts(column.type()).isEmpty();
    return (exactly ? Weighted.exact(column) : column.name())
        + (plain ? " = " : " IS NOT DISTINCT FROM ")
        + (exactly ? Weighted.exact(other) : other.name());
  }

  /** Gives SQL for those of some rows whose keys are among {@code rows}, unless there are none. */
  static Optional<UnaryOperator<String>> ofKeys(Pipeline pipeline, List<Column> keys, String rows) {
    List<String> names = keys.stream().map(Column::name).toList();
    return Weighted.keptIfAny(
            pipeline,
            "SELECT DISTINCT * FROM (" + Weighted.select(renaming(names), "(" + rows + ")") + ")")
        .map(
            small -> {
              if (keys.isEmpty()) {
                return UnaryOperator.identity();
              }
              String condition = condition(pipeline, small, keys, false);
              return large ->
                  "SELECT * FROM (" + large + ") SEMI JOIN " + small + " ON " + condition;
            });
  }
}
