package dev.tarn.duck.plan;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Follows values through the bound expressions of one operator. */
final class ExpressionFlows {
  /** A bound function's own data repeats its lambda, and holds no other expression. */
  private static final Set<String> NOT_OPERANDS = Set.of("function_data", "return_type");

  /** These only group and arrange the rows of a window, as GROUP BY and ORDER BY do. */
  private static final Set<String> ARRANGING = Set.of("partitions", "orders");

  private static final Set<String> RANKS =
      Set.of(
          "WINDOW_ROW_NUMBER",
          "WINDOW_RANK",
          "WINDOW_RANK_DENSE",
          "WINDOW_PERCENT_RANK",
          "WINDOW_CUME_DIST",
          "WINDOW_NTILE",
          "WINDOW_FILL");

  private final List<Flow> input;
  private final Map<Long, List<Flow>> bindings;

  /**
   * @param input the columns of the operator's input, by place
   * @param bindings the columns of the operators beneath it, by their table index
   */
  ExpressionFlows(List<Flow> input, Map<Long, List<Flow>> bindings) {
    this.input = input;
    this.bindings = bindings;
  }

  List<Flow> ofEach(JsonNode expressions) {
    return expressions.valueStream().map(this::of).toList();
  }

  Flow of(JsonNode expression) {
    String kind = expression.path("expression_class").asText();
    return switch (kind) {
      case "BOUND_CONSTANT", "BOUND_PARAMETER" -> Flow.NONE;
      // Its body names only its parameters and captures, which the call has as further operands.
      case "BOUND_LAMBDA" -> Flow.mixing(ofEach(expression.path("captures")));
      case "BOUND_REF" -> at(input, expression.path("index"));
      case "BOUND_COLUMN_REF" -> bound(expression.path("binding"));
      case "BOUND_CASE" -> choice(expression);
      case "BOUND_FUNCTION" -> call(expression);
      case "BOUND_WINDOW" -> window(expression);
      case "BOUND_AGGREGATE", "BOUND_CONJUNCTION", "BOUND_OPERATOR", "BOUND_UNNEST" ->
          operands(expression, Set.of());
      default -> throw new Unclassified("expression " + kind);
    };
  }

  static Flow at(List<Flow> columns, JsonNode index) {
    if (!index.canConvertToInt() || index.asInt() < 0 || index.asInt() >= columns.size()) {
      throw new Unclassified("column " + index);
    }
    return columns.get(index.asInt());
  }

  /** DuckDB leaves the input of a table function with references that are not yet places. */
  private Flow bound(JsonNode binding) {
    return at(
        bindings.getOrDefault(binding.path("table_index").asLong(-1), List.of()),
        binding.path("column_index"));
  }

  private Flow choice(JsonNode expression) {
    Flow result = of(expression.path("else_expr"));
    for (JsonNode check : expression.path("case_checks")) {
      result = result.or(of(check.path("then_expr")));
    }
    for (JsonNode check : expression.path("case_checks")) {
      result = result.chosenBy(of(check.path("when_expr")).origins());
    }
    return result;
  }

  private Flow call(JsonNode expression) {
    JsonNode path = expression.path("qname").path("path");
    String name = path.path(path.size() - 1).asText();
    JsonNode arguments = expression.path("children");
    List<String> fields = fieldNames(expression.path("return_type"));
    JsonNode key = arguments.path(1).path("value").path("value");
    if (name.equals("struct_pack") && fields.size() == arguments.size()) {
      Map<String, Flow> packed = new HashMap<>();
      for (int i = 0; i < fields.size(); i++) {
        packed.merge(fields.get(i), of(arguments.get(i)), Flow::or);
      }
      return new Flow(Set.of(), packed);
    } else if (name.equals("struct_extract") && arguments.size() == 2 && key.isTextual()) {
      return of(arguments.get(0)).field(key.asText());
    } else if (name.equals("__cast")
        && arguments.size() == 1
        && !fields.isEmpty()
        && fields.equals(fieldNames(arguments.get(0).path("return_type")))) {
      return of(arguments.get(0)).withFields(Flow::flat);
    }
    return operands(expression, Set.of());
  }

  /** A rank is made of nothing but its sort keys, so it tells of them. */
  private Flow window(JsonNode expression) {
    return operands(
        expression,
        RANKS.contains(expression.path("type").asText()) ? Set.of("partitions") : ARRANGING);
  }

  /** Whatever expression lies anywhere within, so that a new kind of operand is never missed. */
  private Flow operands(JsonNode expression, Set<String> except) {
    List<Flow> found = new ArrayList<>();
    for (Map.Entry<String, JsonNode> member : expression.properties()) {
      if (!NOT_OPERANDS.contains(member.getKey()) && !except.contains(member.getKey())) {
        collect(member.getValue(), found);
      }
    }
    return Flow.mixing(found);
  }

  private void collect(JsonNode node, List<Flow> found) {
    if (node.has("expression_class")) {
      found.add(of(node));
    } else {
      node.forEach(child -> collect(child, found));
    }
  }

  /** A whole column of a table, in which each field of a struct is an origin of its own. */
  static Flow stored(Origin origin, JsonNode type) {
    List<String> names = fieldNames(type);
    Map<String, Flow> fields = new HashMap<>();
    for (int i = 0; i < names.size(); i++) {
      fields.put(
          names.get(i), stored(origin.field(names.get(i)), members(type).get(i).path("second")));
    }
    return fields.isEmpty() ? Flow.of(origin) : new Flow(Set.of(), fields);
  }

  /** None unless the type is a struct whose fields all have names. */
  private static List<String> fieldNames(JsonNode type) {
    List<String> names =
        members(type).valueStream().map(member -> member.path("first").asText()).toList();
    return type.path("id").asText().equals("STRUCT") && !names.contains("") ? names : List.of();
  }

  private static JsonNode members(JsonNode type) {
    return type.path("type_info").path("child_types");
  }
}
