package dev.tarn.engine.system.show;

import static java.util.stream.Collectors.joining;

import dev.tarn.common.Column;
import dev.tarn.common.Quoting;
import dev.tarn.common.SqlType;
import dev.tarn.common.SqlType.Simple;
import dev.tarn.dialect.token.Fragment;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.Result;
import dev.tarn.engine.command.Command;
import dev.tarn.engine.command.Select;
import dev.tarn.engine.context.Context;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * SUMMARIZE: one query that aggregates each column in every way, and makes a row of each column.
 */
public final class Summarize implements Command {
  private static final String NOTHING = "NULL";

  /** A column of the result, and the aggregate that gives it for a column of the subject. */
  private record Measure(String name, String type, Function<Summarized, String> aggregate) {}

  private static final List<Measure> MEASURES =
      List.of(
          new Measure("column_name", "text", column -> Quoting.literal(column.column().name())),
          new Measure(
              "column_type", "text", column -> Quoting.literal(column.column().type().sqlName())),
          new Measure("min", "text", column -> "min(" + column.comparable() + ")"),
          new Measure("max", "text", column -> "max(" + column.comparable() + ")"),
          new Measure(
              "approx_unique",
              "bigint",
              column ->
                  "least(approx_count_distinct(%1$s), count(%1$s))".formatted(column.comparable())),
          new Measure("avg", "double precision", column -> column.ifNumber("avg(%1$s)")),
          // DuckDB fails on the deviation of what is not finite.
          new Measure(
              "std",
              "double precision",
              column -> column.ifNumber("stddev_samp(%1$s) FILTER (WHERE isfinite(%1$s))")),
          new Measure("q25", "text", column -> column.quantile("0.25")),
          new Measure("q50", "text", column -> column.quantile("0.5")),
          new Measure("q75", "text", column -> column.quantile("0.75")),
          new Measure("count", "bigint", column -> "count(*)"),
          new Measure(
              "null_percentage",
              "numeric(5,2)",
              column ->
                  "100.0 * (count(*) - count(" + column.alias() + ")) / nullif(count(*), 0)"));

  /** A column of the subject, under a name that no other has. */
  private record Summarized(Column column, String alias) {
    private static final Set<SqlType> NUMBERS =
        Set.of(
            Simple.SMALLINT,
            Simple.INTEGER,
            Simple.BIGINT,
            Simple.REAL,
            Simple.DOUBLE,
            Simple.NUMERIC);
    private static final Set<SqlType> TIMES =
        Set.of(Simple.DATE, Simple.TIME, Simple.TIMESTAMP, Simple.TIMESTAMPTZ);

    boolean isNumber() {
      return NUMBERS.contains(column.type()) || column.type() instanceof SqlType.Decimal;
    }

    String comparable() {
      return isNumber() || TIMES.contains(column.type()) || column.type() == Simple.INTERVAL
          ? alias
          : "CAST(" + alias + " AS text)";
    }

    String ifNumber(String aggregate) {
      return isNumber() ? aggregate.formatted("CAST(" + alias + " AS double precision)") : NOTHING;
    }

    String quantile(String fraction) {
      return isNumber() || TIMES.contains(column.type())
          ? "approx_quantile(" + alias + ", " + fraction + ")"
          : NOTHING;
    }
  }

  private final Subject subject;

  private Summarize(Subject subject) {
    this.subject = subject;
  }

  public static Command parse(TokenCursor cursor) {
    cursor.expect("summarize");
    return new Summarize(Subject.parse(cursor));
  }

  @Override
  public Result execute(Context context) {
    return select(context).execute(context);
  }

  @Override
  public Optional<List<Column>> describe(Context context) {
    return select(context).describe(context);
  }

  private Select select(Context context) {
    List<Column> given = subject.columns(context);
    List<Summarized> columns =
        IntStream.range(0, given.size())
            .mapToObj(i -> new Summarized(given.get(i), "c" + i))
            .toList();
    Fragment query = Fragment.of("SELECT");
    query.sql(
        MEASURES.stream()
            .map(measure -> "unnest(%1$s) AS %1$s".formatted(Quoting.identifier(measure.name())))
            .collect(joining(", ")));
    query
        .sql("FROM (SELECT")
        .sql(MEASURES.stream().map(measure -> array(measure, columns)).collect(joining(", ")));
    query.sql("FROM").inParentheses(subject.query());
    query.sql(
        columns.stream()
            .map(Summarized::alias)
            .collect(joining(", ", "AS subject (", ")) AS measures")));
    return new Select(query.tokens());
  }

  private static String array(Measure measure, List<Summarized> columns) {
    return columns.stream()
        .map(column -> "CAST(" + measure.aggregate().apply(column) + " AS " + measure.type() + ")")
        .collect(joining(", ", "ARRAY[", "] AS " + Quoting.identifier(measure.name())));
  }
}
