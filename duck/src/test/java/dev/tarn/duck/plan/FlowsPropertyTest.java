package dev.tarn.duck.plan;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.common.Cancellation;
import dev.tarn.common.Column;
import dev.tarn.common.SqlType;
import dev.tarn.duck.Duck;
import dev.tarn.duck.DuckOptions;
import dev.tarn.duck.DuckSession;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Each column of the tables holds a mark of its own, and random queries move those about and never
 * take one apart. So a result shows which columns reached it, and the flows must name them all.
 */
class FlowsPropertyTest {
  private static final int SEEDS = 150;
  private static final List<String> TABLES = List.of("t", "u", "w");
  private static final List<String> COLUMNS = List.of("a", "b", "c");

  /** Every query has the text columns a, b and c. */
  private static final class Queries {
    private final Random random;
    private int aliases;

    Queries(long seed) {
      random = new Random(seed);
    }

    private String pick(List<String> choices) {
      return choices.get(random.nextInt(choices.size()));
    }

    private String alias() {
      return "r" + aliases++;
    }

    private static List<String> with(List<String> scope, String... more) {
      return Stream.concat(scope.stream(), Stream.of(more)).toList();
    }

    private String column(List<String> scope) {
      return pick(scope) + "." + pick(COLUMNS);
    }

    private String condition(List<String> scope) {
      return "length(%s) %s length(%s)"
          .formatted(column(scope), pick(List.of("=", "<=", ">=")), column(scope));
    }

    private String value(List<String> scope, int depth) {
      String x = alias();
      Supplier<String> part = () -> value(scope, depth - 1);
      return switch (depth <= 0 ? 0 : random.nextInt(9)) {
        case 1 -> "concat(%s, %s)".formatted(part.get(), part.get());
        case 2 ->
            "CASE WHEN %s THEN %s ELSE %s END".formatted(condition(scope), part.get(), part.get());
        case 3 ->
            "(CASE WHEN %s THEN {p: %s, q: %s} ELSE {p: %s, q: 'k'} END).%s"
                .formatted(
                    condition(scope), part.get(), part.get(), part.get(), pick(List.of("p", "q")));
        case 4 ->
            "list_transform([%s], lambda %s: concat(%2$s, %s))[1]"
                .formatted(part.get(), x, column(scope));
        case 5 ->
            "(SELECT max(%s) FROM %s %s WHERE %s)"
                .formatted(
                    "concat(" + column(List.of(x)) + ", " + column(scope) + ")",
                    pick(TABLES),
                    x,
                    condition(with(scope, x)));
        case 6 ->
            "(SELECT %s FROM %s %s WHERE %s LIMIT 1)"
                .formatted(
                    value(with(scope, x), depth - 1), pick(TABLES), x, condition(with(scope, x)));
        default -> column(scope);
      };
    }

    private String select(List<String> scope, UnaryOperator<String> form) {
      return COLUMNS.stream()
          .map(name -> form.apply(value(scope, 2)) + " AS " + name)
          .collect(joining(", ", "SELECT ", " FROM "));
    }

    String query(int depth) {
      String x = alias();
      String y = alias();
      List<String> one = List.of(x);
      List<String> both = List.of(x, y);
      UnaryOperator<String> plain = UnaryOperator.identity();
      Supplier<String> inner =
          () -> depth == 0 ? "(FROM " + pick(TABLES) + ")" : "(" + query(depth - 1) + ")";
      String from = inner.get() + " " + x;
      return switch (random.nextInt(10)) {
        case 0 ->
            select(both, plain)
                + "%s %s JOIN %s %s ON length(%s) = length(%s)"
                    .formatted(
                        from,
                        pick(List.of("INNER", "LEFT", "RIGHT", "FULL")),
                        inner.get(),
                        y,
                        column(one),
                        column(List.of(y)));
        case 1 ->
            select(one, plain)
                + "%s %s JOIN %s %s ON %s"
                    .formatted(
                        from, pick(List.of("SEMI", "ANTI")), inner.get(), y, condition(both));
        case 2 ->
            "FROM %s %s FROM %s"
                .formatted(
                    from,
                    pick(List.of("UNION", "UNION ALL", "EXCEPT", "UNION BY NAME")),
                    inner.get());
        case 3 -> select(one, value -> "max(" + value + ")") + from + " GROUP BY " + column(one);
        case 4 ->
            select(
                    one,
                    value ->
                        "lag(%s, 1, %s) OVER (ORDER BY %s)"
                            .formatted(value, column(one), column(one)))
                + from;
        case 5 ->
            select(both, plain)
                + "%s, LATERAL (%s%s z%s) %s"
                    .formatted(from, select(List.of(x, "z" + y), plain), pick(TABLES), y, y);
        case 6 ->
            "SELECT unnest([%s, %s]) AS a, %s AS b, %s.v AS c FROM %s, unnest([%s]) %4$s(v)"
                .formatted(column(one), column(one), column(one), y, from, column(one));
        case 7 ->
            "WITH RECURSIVE %s AS (SELECT *, 0 AS n FROM %s UNION ALL SELECT %s, %s, %s, n + 1 FROM %1$s WHERE n < 3) SELECT DISTINCT a, b, c FROM %1$s"
                .formatted(y, from, column(List.of(y)), column(List.of(y)), column(List.of(y)));
        case 8 ->
            "WITH m%s AS (FROM %s) %sm%1$s %s, m%1$s %1$s"
                .formatted(y, from, select(both, plain), x);
        default ->
            select(one, plain)
                + from
                + " WHERE "
                + condition(one)
                + " ORDER BY "
                + column(one)
                + " LIMIT 5";
      };
    }
  }

  private static String mark(String table, String column) {
    return "<" + table + column + ">";
  }

  @Test
  void aValueNeverComesFromAColumnThatItsFlowLacks(@TempDir Path folder) {
    List<Column> shape =
        COLUMNS.stream().map(name -> new Column(name, SqlType.Simple.TEXT)).toList();
    List<Planner.Relation> relations =
        TABLES.stream().map(name -> new Planner.Relation(name, shape, Optional.empty())).toList();
    int seen = 0;
    int named = 0;
    try (Planner planner = new Planner(DuckOptions.spillingTo(folder), unused -> {});
        Duck duck = Duck.confined(DuckOptions.spillingTo(folder), List.of(folder));
        DuckSession session = duck.session()) {
      for (String table : TABLES) {
        session.execute(
            COLUMNS.stream()
                .map(
                    column ->
                        "'%s' || repeat('.', range::INT) AS %s"
                            .formatted(mark(table, column), column))
                .collect(
                    joining(", ", "CREATE TEMP TABLE " + table + " AS SELECT ", " FROM range(2)")));
      }
      for (int seed = 0; seed < SEEDS; seed++) {
        String sql = new Queries(seed).query(seed % 2);
        List<Flow> flows =
            planner.flows(sql, COLUMNS.size(), relations, ZoneOffset.UTC, new Cancellation());
        List<String> values =
            session
                .list(
                    "SELECT coalesce(string_agg(COLUMNS(*)), '') FROM (" + sql + ")",
                    row -> List.of(row.getString(1), row.getString(2), row.getString(3)))
                .get(0);
        for (int i = 0; i < COLUMNS.size(); i++) {
          Set<Origin> reached = marksIn(values.get(i));
          assertThat(flows.get(i).origins())
              .as("seed %d, column %d of %s", seed, i, sql)
              .containsAll(reached);
          seen += reached.size();
          named += flows.get(i).origins().size();
        }
      }
    }
    // To name every column always would pass the check above.
    assertThat(named).isLessThan(2 * seen);
  }

  private static Set<Origin> marksIn(String values) {
    return TABLES.stream()
        .flatMap(table -> COLUMNS.stream().map(column -> new Origin(table, List.of(column))))
        .filter(origin -> values.contains(mark(origin.relation(), origin.column())))
        .collect(toSet());
  }
}
