package dev.tarn.duck.plan;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Follows values through the operators of a plan that no optimizer has touched. What only filters,
 * joins, groups or sorts rows gives no value.
 */
final class PlanFlows {
  private final Map<Long, List<Flow>> bindings = new HashMap<>();
  private final Map<Long, List<Flow>> commonTables = new HashMap<>();

  /** For each correlated subquery that is being read, the outer columns that it uses. */
  private final Deque<List<Flow>> correlated = new ArrayDeque<>();

  private PlanFlows() {}

  /** The plan's columns, unless it holds something unknown. */
  static Optional<List<Flow>> of(JsonNode plan) {
    try {
      return Optional.of(new PlanFlows().columns(plan));
    } catch (Unclassified unknown) {
      return Optional.empty();
    }
  }

  private List<Flow> columns(JsonNode operator) {
    List<Flow> columns = classified(operator);
    bind(operator.path("table_index"), columns);
    return columns;
  }

  private List<Flow> classified(JsonNode operator) {
    String kind = operator.path("type").asText();
    return switch (kind) {
      case "LOGICAL_GET" -> get(operator);
      case "LOGICAL_DUMMY_SCAN" -> List.of(Flow.NONE);
      case "LOGICAL_EMPTY_RESULT" ->
          Collections.nCopies(operator.path("return_types").size(), Flow.NONE);
      case "LOGICAL_EXPRESSION_GET" -> values(operator);
      case "LOGICAL_PROJECTION" -> over(child(operator, 0)).ofEach(operator.path("expressions"));
      case "LOGICAL_FILTER", "LOGICAL_ORDER_BY" ->
          kept(
              child(operator, 0),
              operator.path(operator.has("projections") ? "projections" : "projection_map"));
      case "LOGICAL_LIMIT", "LOGICAL_SAMPLE", "LOGICAL_DISTINCT" -> child(operator, 0);
      case "LOGICAL_AGGREGATE_AND_GROUP_BY" -> aggregate(operator);
      case "LOGICAL_WINDOW" -> widened(operator, "window_index");
      case "LOGICAL_UNNEST" -> widened(operator, "unnest_index");
      case "LOGICAL_PIVOT" -> pivot(operator);
      case "LOGICAL_CROSS_PRODUCT", "LOGICAL_POSITIONAL_JOIN" ->
          beside(child(operator, 0), child(operator, 1));
      case "LOGICAL_COMPARISON_JOIN", "LOGICAL_ASOF_JOIN", "LOGICAL_ANY_JOIN" ->
          join(operator, child(operator, 0), child(operator, 1));
      case "LOGICAL_DELIM_JOIN" -> correlatedJoin(operator);
      case "LOGICAL_DELIM_GET" -> sized(correlated.peek(), operator);
      case "LOGICAL_UNION", "LOGICAL_INTERSECT" ->
          operator
              .path("children")
              .valueStream()
              .map(this::columns)
              .reduce(PlanFlows::either)
              .orElseThrow(() -> new Unclassified(kind));
      case "LOGICAL_EXCEPT" -> child(operator, 0);
      case "LOGICAL_MATERIALIZED_CTE" -> withCommonTable(operator, child(operator, 0));
      case "LOGICAL_RECURSIVE_CTE" -> recursive(operator);
      case "LOGICAL_CTE_REF" ->
          sized(commonTables.get(operator.path("cte_index").asLong()), operator);
      default -> throw new Unclassified("operator " + kind);
    };
  }

  private List<Flow> child(JsonNode operator, int index) {
    return columns(operator.path("children").path(index));
  }

  private ExpressionFlows over(List<Flow> input) {
    return new ExpressionFlows(input, bindings);
  }

  private List<Flow> bind(JsonNode index, List<Flow> columns) {
    if (index.canConvertToLong()) {
      bindings.put(index.asLong(), columns);
    }
    return columns;
  }

  private List<Flow> get(JsonNode operator) {
    if (!operator.path("projection_ids").isEmpty()) {
      throw new Unclassified("a scan that drops columns");
    }
    JsonNode table = operator.path("function_data").path("table");
    if (!table.isTextual()) {
      return tableFunction(operator);
    }
    // An index beyond the columns is the row's number.
    return operator
        .path("column_indexes")
        .valueStream()
        .map(column -> column.path("index"))
        .map(
            index ->
                index.canConvertToInt()
                    ? stored(operator, table.asText(), index.asInt())
                    : Flow.NONE)
        .toList();
  }

  private static Flow stored(JsonNode scan, String table, int index) {
    return ExpressionFlows.stored(
        new Origin(table, List.of(scan.path("names").path(index).asText())),
        scan.path("returned_types").path(index));
  }

  /** Its columns come of all its arguments. After them it hands on some columns of its input. */
  private List<Flow> tableFunction(JsonNode operator) {
    List<Flow> input = operator.path("children").isEmpty() ? List.of() : child(operator, 0);
    int arguments = Math.min(input.size(), operator.path("input_table_types").size());
    Flow made = Flow.mixing(arguments == 0 ? input : input.subList(0, arguments));
    return beside(
        Collections.nCopies(Math.max(1, operator.path("column_indexes").size()), made),
        chosen(input, operator.path("projected_input")));
  }

  private List<Flow> values(JsonNode operator) {
    ExpressionFlows expressions = over(child(operator, 0));
    return operator
        .path("expressions")
        .valueStream()
        .map(expressions::ofEach)
        .reduce(PlanFlows::either)
        .orElseThrow(() -> new Unclassified("VALUES without rows"));
  }

  private List<Flow> aggregate(JsonNode operator) {
    ExpressionFlows expressions = over(child(operator, 0));
    List<Flow> groups =
        bind(operator.path("group_index"), expressions.ofEach(operator.path("groups")));
    List<Flow> aggregates =
        bind(operator.path("aggregate_index"), expressions.ofEach(operator.path("expressions")));
    List<Flow> groupings =
        Collections.nCopies(operator.path("grouping_functions").size(), Flow.NONE);
    return beside(beside(groups, aggregates), groupings);
  }

  private List<Flow> widened(JsonNode operator, String index) {
    List<Flow> input = child(operator, 0);
    return beside(
        input, bind(operator.path(index), over(input).ofEach(operator.path("expressions"))));
  }

  /** Its input has the groups, and then lists of the aggregates and of the pivoted values. */
  private List<Flow> pivot(JsonNode operator) {
    List<Flow> input = child(operator, 0);
    JsonNode pivot = operator.path("bound_pivot");
    int groups = Math.min(input.size(), pivot.path("group_count").asInt());
    Flow cell = Flow.mixing(input.subList(groups, input.size()));
    return IntStream.range(0, pivot.path("types").size())
        .mapToObj(i -> i < groups ? input.get(i) : cell)
        .toList();
  }

  private List<Flow> correlatedJoin(JsonNode operator) {
    if (operator.path("delim_flipped").asBoolean()) {
      throw new Unclassified("a flipped correlated join");
    }
    List<Flow> left = child(operator, 0);
    correlated.push(over(left).ofEach(operator.path("duplicate_eliminated_columns")));
    List<Flow> right = child(operator, 1);
    correlated.pop();
    return join(operator, left, right);
  }

  private List<Flow> join(JsonNode operator, List<Flow> left, List<Flow> right) {
    List<Flow> fromLeft = kept(left, operator.path("left_projection_map"));
    String kind = operator.path("join_type").asText();
    return switch (kind) {
      case "INNER", "LEFT", "RIGHT", "FULL", "SINGLE" ->
          beside(fromLeft, kept(right, operator.path("right_projection_map")));
      case "SEMI", "ANTI" -> fromLeft;
      case "MARK" ->
          beside(fromLeft, bind(operator.path("mark_index"), List.of(mark(operator, left, right))));
      default -> throw new Unclassified("join " + kind);
    };
  }

  /** The value of IN, ANY or EXISTS, which tells of what it compared. */
  private Flow mark(JsonNode operator, List<Flow> left, List<Flow> right) {
    ExpressionFlows both = over(beside(left, right));
    List<Flow> compared = new ArrayList<>();
    if (operator.hasNonNull("condition")) {
      compared.add(both.of(operator.path("condition")));
    }
    for (JsonNode condition : operator.path("conditions")) {
      compared.add(both.of(condition.path("left")));
      if (condition.hasNonNull("right")) {
        compared.add(over(right).of(condition.path("right")));
      }
    }
    return Flow.mixing(compared);
  }

  private List<Flow> withCommonTable(JsonNode operator, List<Flow> definition) {
    commonTables.put(operator.path("table_index").asLong(), definition);
    return child(operator, 1);
  }

  /** Origins only grow from one round to the next, and there are only so many. */
  private List<Flow> recursive(JsonNode operator) {
    if (!operator.path("key_targets").isEmpty()) {
      throw new Unclassified("USING KEY");
    }
    List<Flow> known = child(operator, 0);
    while (true) {
      List<Flow> next = either(known, withCommonTable(operator, known));
      if (next.equals(known)) {
        return known;
      }
      known = next;
    }
  }

  private static List<Flow> sized(@Nullable List<Flow> columns, JsonNode reference) {
    if (columns == null || columns.size() != reference.path("chunk_types").size()) {
      throw new Unclassified("a reference to rows of another shape");
    }
    return columns;
  }

  /** An empty map keeps all columns. */
  private static List<Flow> kept(List<Flow> columns, JsonNode places) {
    return places.isEmpty() ? columns : chosen(columns, places);
  }

  private static List<Flow> chosen(List<Flow> columns, JsonNode places) {
    return places.valueStream().map(place -> ExpressionFlows.at(columns, place)).toList();
  }

  private static List<Flow> beside(List<Flow> left, List<Flow> right) {
    return Stream.concat(left.stream(), right.stream()).toList();
  }

  private static List<Flow> either(List<Flow> one, List<Flow> other) {
    if (one.size() != other.size()) {
      throw new Unclassified("rows of different widths");
    }
    return IntStream.range(0, one.size()).mapToObj(i -> one.get(i).or(other.get(i))).toList();
  }
}
