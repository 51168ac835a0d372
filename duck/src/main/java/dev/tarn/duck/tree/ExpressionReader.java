package dev.tarn.duck.tree;

import static dev.tarn.duck.tree.Nodes.list;
import static dev.tarn.duck.tree.Nodes.names;
import static dev.tarn.duck.tree.Nodes.text;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.duck.tree.Expression.Call;
import dev.tarn.duck.tree.Expression.Constant;
import dev.tarn.duck.tree.Expression.Name;
import dev.tarn.duck.tree.Expression.Named;
import dev.tarn.duck.tree.Expression.Operation;
import dev.tarn.duck.tree.Expression.Operation.Kind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Reads expressions, and lists each one that it reads. */
final class ExpressionReader {
  private final QueryText text;
  private final QueryTree.Mentions mentions;
  private final Function<JsonNode, Query> queries;

  ExpressionReader(QueryText text, QueryTree.Mentions mentions, Function<JsonNode, Query> queries) {
    this.text = text;
    this.mentions = mentions;
    this.queries = queries;
  }

  Expression one(JsonNode node) {
    Expression expression = read(node, text.position(Nodes.offset(node)));
    mentions.expressions().add(expression);
    return expression;
  }

  List<Expression> all(JsonNode array) {
    return list(array, this::one);
  }

  Optional<Expression> optional(JsonNode node) {
    return Nodes.optional(node, this::one);
  }

  Named aliased(JsonNode node) {
    return new Named(text(node, "alias"), one(node));
  }

  List<Query.Order> order(JsonNode orders) {
    return list(
        orders,
        order ->
            new Query.Order(
                one(order.path("expression")),
                text(order, "type").equals("DESCENDING"),
                Optional.of(text(order, "null_order"))
                    .filter(nulls -> nulls.startsWith("NULLS"))
                    .map(nulls -> nulls.endsWith("FIRST"))));
  }

  private Expression read(JsonNode node, int position) {
    return switch (text(node, "class")) {
      case "CONSTANT" -> constant(node.path("literal"), position);
      case "COLUMN_REF" -> new Name(names(node.path("column_names")), position);
      case "POSITIONAL_REFERENCE" -> new Expression.Positional(node.path("index").asInt());
      case "PARAMETER" -> new Expression.Placeholder(node.path("identifier").asInt());
      case "FUNCTION", "WINDOW" -> call(node, position);
      case "CAST" ->
          new Expression.Cast(
              one(node.path("child")),
              typeName(node.path("type_expr")),
              node.path("try_cast").asBoolean(),
              position);
      case "COMPARISON" ->
          new Expression.Comparison(
              comparison(text(node, "type")),
              one(node.path("left")),
              one(node.path("right")),
              position);
      case "OPERATOR", "CONJUNCTION" -> operation(node, position);
      case "BETWEEN" ->
          new Operation(
              Kind.BETWEEN,
              List.of(one(node.path("input")), one(node.path("lower")), one(node.path("upper"))),
              position);
      case "CASE" -> choice(node, position);
      case "SUBQUERY" -> subquery(node);
      case "COLLATE" -> new Expression.Collate(one(node.path("child")), text(node, "collation"));
      case "LAMBDA" -> new Expression.Lambda(parameters(node.path("lhs")), one(node.path("expr")));
      case "STAR" -> star(node, position);
      case "DEFAULT" ->
          throw new TarnException(ErrorCode.SYNTAX_ERROR, "DEFAULT is not allowed in this context")
              .at(position);
      default -> throw Nodes.unsupported(text(node, "class")).at(position);
    };
  }

  private static Constant constant(JsonNode literal, int position) {
    Constant.Kind kind =
        switch (text(literal, "kind")) {
          case "NULL_LITERAL" -> Constant.Kind.NULL;
          case "BOOLEAN" -> Constant.Kind.BOOLEAN;
          case "INTEGER", "NUMERIC" -> Constant.Kind.NUMBER;
          case "STRING" -> Constant.Kind.STRING;
          default -> throw Nodes.unsupported(text(literal, "kind") + " literal").at(position);
        };
    return new Constant(kind, text(literal, "text"), position);
  }

  Call call(JsonNode node, int position) {
    boolean windowed = text(node, "class").equals("WINDOW");
    if (!windowed && !text(node, "class").equals("FUNCTION")) {
      throw Nodes.unsupported(text(node, "class")).at(position);
    }
    if (node.path("export_state").asBoolean()) {
      throw Nodes.unsupported("EXPORT STATE").at(position);
    }
    List<String> path = names(node.path("qualified_name").path("path"));
    return new Call(
        path.subList(0, path.size() - 1),
        path.get(path.size() - 1),
        list(
            node.path("arguments"),
            argument -> new Named(text(argument, "name"), one(argument.path("expression")))),
        node.path("is_operator").asBoolean(),
        new Expression.Aggregation(
            node.path("distinct").asBoolean(),
            order(windowed ? node.path("arg_orders") : node.path("order_bys").path("orders")),
            optional(node.path(windowed ? "filter_expr" : "filter")),
            windowed ? Optional.of(window(node)) : Optional.empty()),
        position);
  }

  private Window window(JsonNode node) {
    String bounds = text(node, "start") + text(node, "end");
    String exclusion = text(node, "exclude_clause");
    return new Window(
        all(node.path("partitions")),
        order(node.path("orders")),
        bounds.contains("_ROWS")
            ? Window.Unit.ROWS
            : bounds.contains("_GROUPS") ? Window.Unit.GROUPS : Window.Unit.RANGE,
        bound(text(node, "start"), node.path("start_expr")),
        bound(text(node, "end"), node.path("end_expr")),
        exclusion.equals("NO_OTHER")
            ? Window.Exclusion.NO_OTHERS
            : Nodes.constant(Window.Exclusion.class, exclusion),
        node.path("ignore_nulls").asBoolean());
  }

  private Window.Bound bound(String kind, JsonNode offset) {
    Window.Side side =
        Arrays.stream(Window.Side.values())
            .filter(candidate -> kind.contains(candidate.name()))
            .findFirst()
            .orElseThrow(() -> Nodes.unsupported(kind));
    return new Window.Bound(side, optional(offset));
  }

  private static String typeName(JsonNode type) {
    if (!text(type, "class").equals("TYPE") || !type.path("children").isEmpty()) {
      throw Nodes.unsupported("this way to write a type");
    }
    return String.join(".", names(type.path("qualified_name").path("path")));
  }

  private static String comparison(String type) {
    return switch (type) {
      case "COMPARE_EQUAL" -> "=";
      case "COMPARE_NOTEQUAL" -> "<>";
      case "COMPARE_LESSTHAN" -> "<";
      case "COMPARE_GREATERTHAN" -> ">";
      case "COMPARE_LESSTHANOREQUALTO" -> "<=";
      case "COMPARE_GREATERTHANOREQUALTO" -> ">=";
      case "COMPARE_DISTINCT_FROM" -> "IS DISTINCT FROM";
      case "COMPARE_NOT_DISTINCT_FROM" -> "IS NOT DISTINCT FROM";
      default -> throw Nodes.unsupported(type);
    };
  }

  private Expression operation(JsonNode node, int position) {
    List<Expression> operands = all(node.path("children"));
    String type = text(node, "type");
    if (type.equals("COMPARE_NOT_IN")) {
      return new Operation(Kind.NOT, List.of(new Operation(Kind.IN, operands, position)), position);
    }
    Kind kind =
        switch (type) {
          case "CONJUNCTION_AND" -> Kind.AND;
          case "CONJUNCTION_OR" -> Kind.OR;
          case "OPERATOR_NOT" -> Kind.NOT;
          case "OPERATOR_IS_NULL" -> Kind.IS_NULL;
          case "OPERATOR_IS_NOT_NULL" -> Kind.IS_NOT_NULL;
          case "COMPARE_IN" -> Kind.IN;
          case "OPERATOR_COALESCE" -> Kind.COALESCE;
          case "ARRAY_EXTRACT" -> Kind.SUBSCRIPT;
          case "ARRAY_SLICE" -> Kind.SLICE;
          case "STRUCT_EXTRACT" -> Kind.FIELD;
          case "ARRAY_CONSTRUCTOR" -> Kind.ARRAY;
          case "GROUPING_FUNCTION" -> Kind.GROUPING;
          case "OPERATOR_TRY" -> Kind.TRY;
          case "OPERATOR_UNPACK" -> Kind.UNPACK;
          default -> throw Nodes.unsupported(type).at(position);
        };
    return new Operation(kind, operands, position);
  }

  private Expression choice(JsonNode node, int position) {
    List<Expression> operands = new ArrayList<>();
    for (JsonNode check : node.path("case_checks")) {
      operands.add(one(check.path("when_expr")));
      operands.add(one(check.path("then_expr")));
    }
    operands.add(one(node.path("else_expr")));
    return new Operation(Kind.CASE, List.copyOf(operands), position);
  }

  private Expression subquery(JsonNode node) {
    Query query = queries.apply(node.path("subquery").path("node"));
    return switch (text(node, "subquery_type")) {
      case "SCALAR" -> new Expression.Scalar(query);
      case "EXISTS" -> new Expression.Exists(query);
      case "NOT_EXISTS" -> new Operation(Kind.NOT, List.of(new Expression.Exists(query)), -1);
      case "ANY" ->
          new Expression.Any(
              one(node.path("child")), comparison(text(node, "comparison_type")), query);
      default -> throw Nodes.unsupported(text(node, "subquery_type"));
    };
  }

  private static List<String> parameters(JsonNode left) {
    return left.has("arguments")
        ? list(
            left.path("arguments"),
            argument -> argument.path("expression").path("column_names").path(0).asText())
        : names(left.path("column_names"));
  }

  private Expression star(JsonNode node, int position) {
    List<Name> excluded = new ArrayList<>();
    node.path("exclude_list")
        .forEach(name -> excluded.add(new Name(List.of(name.asText()), position)));
    node.path("qualified_exclude_list").forEach(name -> excluded.add(qualified(name, position)));
    return new Expression.Star(
        text(node, "relation_name"),
        List.copyOf(excluded),
        list(
            node.path("replace_list"),
            entry -> new Named(text(entry, "key"), one(entry.path("value")))),
        list(
            node.path("rename_list"),
            entry -> new Named(text(entry, "value"), qualified(entry.path("key"), position))),
        node.path("columns").asBoolean(),
        optional(node.path("expr")),
        position);
  }

  private static Name qualified(JsonNode name, int position) {
    return new Name(
        Stream.of("catalog", "schema", "table", "column")
            .map(part -> text(name, part))
            .filter(part -> !part.isEmpty())
            .toList(),
        position);
  }
}
