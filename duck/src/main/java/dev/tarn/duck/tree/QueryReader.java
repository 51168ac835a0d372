package dev.tarn.duck.tree;

import static dev.tarn.duck.tree.Nodes.list;
import static dev.tarn.duck.tree.Nodes.names;
import static dev.tarn.duck.tree.Nodes.optional;
import static dev.tarn.duck.tree.Nodes.text;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.duck.tree.Expression.Named;
import dev.tarn.duck.tree.Query.CommonName;
import dev.tarn.duck.tree.Query.CommonTable;
import dev.tarn.duck.tree.Source.Alias;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.IntStream;

/** Reads queries and FROM clauses, and tells common tables from the lake's by their scope. */
final class QueryReader {
  private final QueryText text;
  private final QueryTree.Mentions mentions;
  private final ExpressionReader expressions;
  private final List<CommonName> inScope = new ArrayList<>();
  private final Set<CommonName> used = new HashSet<>();
  private final Breadth breadth = new Breadth();
  private int commonTables;

  QueryReader(QueryText text, QueryTree.Mentions mentions) {
    this.text = text;
    this.mentions = mentions;
    this.expressions = new ExpressionReader(text, mentions, this::subquery);
  }

  private Query subquery(JsonNode node) {
    breadth.countJoin();
    return query(node);
  }

  Query query(JsonNode node) {
    return query(node, Optional.empty());
  }

  private Query query(JsonNode node, Optional<CommonName> defining) {
    int outer = inScope.size();
    List<CommonTable> with = list(node.path("cte_map").path("map"), this::commonTable);
    Query.Body body =
        switch (text(node, "type")) {
          case "SELECT_NODE" -> breadth.inSelect(() -> select(node));
          case "SET_OPERATION_NODE" ->
              new Query.Combination(
                  Nodes.constant(Query.SetOperator.class, text(node, "setop_type")),
                  node.path("setop_all").asBoolean(),
                  list(node.path("children"), this::query));
          case "RECURSIVE_CTE_NODE" -> recursion(node, defining.orElseThrow());
          default -> throw Nodes.unsupported(text(node, "type"));
        };
    List<Query.Order> order = List.of();
    Query.Limit limit = Query.Limit.NONE;
    for (JsonNode modifier : node.path("modifiers")) {
      switch (text(modifier, "type")) {
        case "ORDER_MODIFIER" -> order = expressions.order(modifier.path("orders"));
        case "LIMIT_MODIFIER" ->
            limit =
                new Query.Limit(
                    expressions.optional(modifier.path("limit")),
                    text(modifier, "limit_type").equals("PERCENTAGE"),
                    expressions.optional(modifier.path("offset")));
        default -> {
          if (!isDistinct(modifier) || !(body instanceof Query.Select)) {
            throw Nodes.unsupported(text(modifier, "type"));
          }
        }
      }
    }
    inScope.subList(outer, inScope.size()).clear();
    return new Query(with, body, order, limit);
  }

  private static boolean isDistinct(JsonNode modifier) {
    return text(modifier, "type").equals("DISTINCT_MODIFIER");
  }

  private CommonTable commonTable(JsonNode entry) {
    JsonNode value = entry.path("value");
    CommonName name =
        new CommonName(commonTables++, text(entry, "key"), names(value.path("aliases")));
    Query query = query(value.path("query_node"), Optional.of(name));
    Optional<Boolean> materialized =
        switch (text(value, "materialized")) {
          case "CTE_MATERIALIZE_ALWAYS" -> Optional.of(true);
          case "CTE_MATERIALIZE_NEVER" -> Optional.of(false);
          default -> Optional.empty();
        };
    inScope.add(name);
    return new CommonTable(name, materialized, expressions.all(value.path("key_targets")), query);
  }

  private Query.Body recursion(JsonNode node, CommonName table) {
    Query start = query(node.path("left"));
    inScope.add(table);
    Query step = query(node.path("right"));
    inScope.remove(table);
    boolean all = node.path("union_all").asBoolean();
    return used.contains(table)
        ? new Query.Recursion(table, all, start, step)
        : new Query.Combination(Query.SetOperator.UNION, all, List.of(start, step));
  }

  private Query.Body select(JsonNode node) {
    JsonNode from = node.path("from_table");
    // The parser wraps every VALUES list in a SELECT * of its own.
    if (text(from, "type").equals("EXPRESSION_LIST")) {
      JsonNode rows = from.path("values");
      Optional<List<List<Expression>>> known = text.rowsAt(Nodes.offset(rows.path(0).path(0)));
      known.ifPresent(listed -> listed.forEach(row -> row.forEach(this::mention)));
      return new Query.Values(known.orElseGet(() -> list(rows, expressions::all)));
    }
    Optional<List<Expression>> distinctOn = Optional.empty();
    for (JsonNode modifier : node.path("modifiers")) {
      if (isDistinct(modifier)) {
        distinctOn = Optional.of(expressions.all(modifier.path("distinct_on_targets")));
      }
    }
    return new Query.Select(
        distinctOn,
        list(node.path("select_list"), expressions::aliased),
        text(from, "type").equals("EMPTY") ? Optional.empty() : Optional.of(source(from)),
        expressions.optional(node.path("where_clause")),
        new Query.Grouping(
            expressions.all(node.path("group_expressions")),
            list(node.path("group_sets"), set -> list(set, JsonNode::asInt)),
            text(node, "aggregate_handling").equals("FORCE_AGGREGATES")),
        expressions.optional(node.path("having")),
        expressions.optional(node.path("qualify")),
        optional(node.path("sample"), this::sample));
  }

  private void mention(Expression cell) {
    mentions.expressions().add(cell);
    if (cell instanceof Expression.Cast cast) {
      mention(cast.value());
    } else if (cell instanceof Expression.Operation array) {
      array.operands().forEach(this::mention);
    }
  }

  private Source source(JsonNode node) {
    Alias alias = new Alias(text(node, "alias"), names(node.path("column_name_alias")));
    Source source =
        switch (text(node, "type")) {
          case "BASE_TABLE" -> table(node, alias);
          case "SUBQUERY" ->
              new Source.Derived(
                  query(node.path("subquery").path("node")),
                  text.follows(Nodes.offset(node), "lateral"),
                  alias);
          case "TABLE_FUNCTION" -> functionScan(node, alias);
          case "JOIN" -> join(node);
          case "PIVOT" ->
              node.path("unpivot_names").isEmpty() ? pivot(node, alias) : unpivot(node, alias);
          case "SHOW_REF" -> throw Nodes.unsupported("SHOW, DESCRIBE or SUMMARIZE");
          default -> throw Nodes.unsupported(text(node, "type"));
        };
    return node.path("sample").isObject()
        ? new Source.Sampled(source, sample(node.path("sample")))
        : source;
  }

  private Source table(JsonNode node, Alias alias) {
    List<String> name = names(node.path("qualified_name").path("path"));
    boolean recurring = name.size() == 2 && name.get(0).equals("recurring");
    Optional<TimeTravel> at = optional(node.path("at_clause"), this::timeTravel);
    int position = text.position(Nodes.offset(node));
    for (int i = inScope.size() - 1; i >= 0 && (name.size() == 1 || recurring); i--) {
      if (inScope.get(i).name().equals(name.get(name.size() - 1))) {
        if (at.isPresent()) {
          throw new TarnException(
                  ErrorCode.WRONG_OBJECT_TYPE,
                  "\"%s\" is defined by WITH, so it has no history",
                  inScope.get(i).name())
              .at(position);
        }
        used.add(inScope.get(i));
        return new Source.Common(inScope.get(i), recurring, alias);
      }
    }
    TableReference reference =
        new TableReference(name, position, Optional.empty(), at, Optional.empty(), alias);
    mentions.tables().add(reference);
    return reference;
  }

  private TimeTravel timeTravel(JsonNode node) {
    return timeTravel(Nodes.constant(TimeTravel.Unit.class, text(node, "unit")), node.path("expr"));
  }

  private TimeTravel timeTravel(TimeTravel.Unit unit, JsonNode expression) {
    QueryTree.Mentions own = new QueryTree.Mentions();
    Expression value = new QueryReader(text, own).expressions.one(expression);
    Query.Select select =
        new Query.Select(
            Optional.empty(),
            List.of(new Named("", value)),
            Optional.empty(),
            Optional.empty(),
            new Query.Grouping(List.of(), List.of(), false),
            Optional.empty(),
            Optional.empty(),
            Optional.empty());
    return new TimeTravel(
        unit, new QueryTree(new Query(List.of(), select, List.of(), Query.Limit.NONE), own));
  }

  /** {@code table_changes('t', after [, upTo])} names a table, and its versions as AT does. */
  private Source changes(JsonNode node, Alias alias) {
    int position = text.position(Nodes.offset(node));
    List<Named> arguments = arguments(node, Signature.CHANGES, position);
    TableReference reference =
        new TableReference(
            text.nameIn(Signature.CHANGES.table(arguments.get(0), position)),
            position,
            Optional.of(version(node, 1)),
            arguments.size() == 3 ? Optional.of(version(node, 2)) : Optional.empty(),
            Optional.empty(),
            alias);
    mentions.tables().add(reference);
    return reference;
  }

  private Source branchCall(JsonNode node, BranchCall.Kind kind, Alias alias) {
    int position = text.position(Nodes.offset(node));
    List<Named> arguments = arguments(node, kind.signature(), position);
    List<TimeTravel> versions =
        IntStream.range(0, Math.min(arguments.size(), 2)).mapToObj(i -> version(node, i)).toList();
    TableReference reference =
        new TableReference(
            kind == BranchCall.Kind.TABLE_DIFF
                ? text.nameIn(kind.signature().table(arguments.get(2), position))
                : List.of(kind.function()),
            position,
            Optional.empty(),
            Optional.empty(),
            Optional.of(new BranchCall(kind, versions)),
            alias);
    mentions.tables().add(reference);
    return reference;
  }

  private List<Named> arguments(JsonNode node, Signature signature, int position) {
    List<Named> arguments =
        new QueryReader(text, new QueryTree.Mentions())
            .expressions
            .call(node.path("function"), position)
            .arguments();
    signature.check(arguments, text(node, "with_ordinality").equals("WITH_ORDINALITY"), position);
    return arguments;
  }

  private TimeTravel version(JsonNode node, int argument) {
    return timeTravel(
        TimeTravel.Unit.VERSION,
        node.path("function").path("arguments").path(argument).path("expression"));
  }

  private Source functionScan(JsonNode node, Alias alias) {
    List<String> path = names(node.path("function").path("qualified_name").path("path"));
    if (path.equals(List.of(TableReference.CHANGES))) {
      return changes(node, alias);
    }
    Optional<BranchCall.Kind> onBranches = BranchCall.Kind.named(path);
    if (onBranches.isPresent()) {
      return branchCall(node, onBranches.get(), alias);
    }
    Expression.Call call =
        expressions.call(node.path("function"), text.position(Nodes.offset(node)));
    mentions.scans().add(call);
    return new Source.FunctionScan(
        call, text(node, "with_ordinality").equals("WITH_ORDINALITY"), alias);
  }

  private Source join(JsonNode node) {
    breadth.countJoin();
    String type = text(node, "join_type");
    return new Source.Join(
        source(node.path("left")),
        source(node.path("right")),
        Nodes.constant(Source.JoinType.class, type.equals("OUTER") ? "FULL" : type),
        node.path("is_implicit").asBoolean()
            ? Source.Matching.COMMA
            : Nodes.constant(Source.Matching.class, text(node, "ref_type")),
        expressions.optional(node.path("condition")),
        names(node.path("using_columns")));
  }

  private Source pivot(JsonNode node, Alias alias) {
    return new Source.Pivot(
        source(node.path("source")),
        list(node.path("aggregates"), expressions::aliased),
        list(
            node.path("pivots"),
            axis ->
                new Source.Axis(expressions.all(axis.path("pivot_expressions")), entries(axis))),
        names(node.path("groups")),
        alias);
  }

  private Source unpivot(JsonNode node, Alias alias) {
    JsonNode axis = node.path("pivots").path(0);
    return new Source.Unpivot(
        source(node.path("source")),
        names(node.path("unpivot_names")),
        names(axis.path("unpivot_names")),
        entries(axis),
        node.path("include_nulls").asBoolean(),
        alias);
  }

  private List<Named> entries(JsonNode axis) {
    if (axis.path("entries").isEmpty()) {
      throw Nodes.unsupported("PIVOT without a list of values");
    }
    return list(axis.path("entries"), entry -> new Named(text(entry, "alias"), entry(entry)));
  }

  /** The parser has already turned a bare name among the values of a PIVOT into its text. */
  private Expression entry(JsonNode entry) {
    if (entry.path("values").isEmpty()) {
      return expressions.one(entry.path("star_expr"));
    }
    List<Named> texts =
        list(
            entry.path("values"),
            value ->
                new Named(
                    "",
                    new Expression.Constant(
                        Expression.Constant.Kind.STRING, text(value, "value"), -1)));
    return texts.size() == 1
        ? texts.get(0).value()
        : new Expression.Call(List.of(), "row", texts, false, Expression.Aggregation.NONE, -1);
  }

  private Source.Sample sample(JsonNode node) {
    long seed = node.path("seed").asLong(-1);
    Source.Sample sample =
        new Source.Sample(
            Nodes.constant(Source.Sample.Method.class, text(node, "method")),
            node.path("sample_size").path("value").decimalValue(),
            node.path("is_percentage").asBoolean(),
            seed < 0 ? OptionalLong.empty() : OptionalLong.of(seed));
    mentions.samples().add(sample);
    return sample;
  }
}
