package dev.tarn.federation.spark;

import static java.util.stream.Collectors.toSet;

import dev.tarn.federation.spark.SparkPlan.Origin;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Follows values up a plan, in which each column has a number of its own, as in {@code email#57}.
 */
final class ColumnFlows {
  private static final Pattern MENTION = Pattern.compile("#(\\d+)");
  private static final Pattern COLUMN = Pattern.compile("(.*)#(\\d+)L?", Pattern.DOTALL);
  private static final Pattern SUBQUERY = Pattern.compile("(subquery|list)#\\d");

  private final Map<String, Set<Origin>> known = new HashMap<>();
  private final Map<String, List<Output>> commonTables = new HashMap<>();
  private final Assignments assignments;

  /** {@code label} is its name, which may follow an expression and AS. */
  record Output(String label, String number, Set<Origin> origins) {
    boolean isNamed(String name) {
      return label.equalsIgnoreCase(name)
          || label.toLowerCase(Locale.ROOT).endsWith(" as " + name.toLowerCase(Locale.ROOT));
    }

    Output from(Stream<Origin> others) {
      return new Output(label, number, others.collect(toSet()));
    }
  }

  ColumnFlows(Assignments assignments) {
    this.assignments = assignments;
  }

  /** A node's columns, in order. */
  List<Output> of(PlanNode node) {
    List<List<Output>> below = node.children().stream().map(this::of).toList();
    List<Output> inner = node.inner().stream().flatMap(subquery -> of(subquery).stream()).toList();
    List<Output> outputs = outputs(node, below, inner);
    outputs.forEach(output -> known.put(output.number(), output.origins()));
    return outputs;
  }

  private List<Output> outputs(PlanNode node, List<List<Output>> below, List<Output> inner) {
    List<Output> given = below.stream().flatMap(List::stream).toList();
    return switch (node.name()) {
      case "RelationV2" -> scanned(node);
      case "Project" -> computed(node.text(), inner);
      // Without GROUP BY, the list of its keys is left out.
      case "Aggregate" -> computed(argument(node, Math.min(1, node.arguments().size() - 1)), inner);
      case "Window" -> concat(given, computed(argument(node, 0), inner));
      case "Union" -> merged(below.get(0), below);
      case "Except", "Intersect" -> below.get(0);
      case "Join" ->
          node.text().startsWith("LeftSemi") || node.text().startsWith("LeftAnti")
              ? below.get(0)
              : given;
      case "LateralJoin" -> concat(given, inner);
      case "WithCTE" -> below.get(below.size() - 1);
      case "CTERelationDef" -> {
        commonTables.put(argument(node, 0), given);
        yield given;
      }
      case "CTERelationRef" ->
          merged(
              columns(argument(node, 2)),
              List.of(commonTables.getOrDefault(argument(node, 0), List.of())));
      case "UnionLoop" ->
          below.get(0).stream().map(output -> output.from(originsOf(given))).toList();
      case "Expand" -> expanded(node, inner);
      case "MergeRows" ->
          columns(node.text()).stream()
              .map(
                  column ->
                      column.from(
                          originsOf(
                              given.stream()
                                  .filter(value -> assignments.joins(column.label(), value))
                                  .toList())))
              .toList();
      case "Filter", "Sort", "SubqueryAlias" -> given;
      default -> concat(given, introduced(node, inner));
    };
  }

  private static List<Output> scanned(PlanNode relation) {
    List<String> name = SparkPlan.nameOf(relation);
    return columns(SparkPlan.columnsOf(relation)).stream()
        .map(column -> column.from(Stream.of(new Origin(name, column.label()))))
        .toList();
  }

  private List<Output> computed(String list, List<Output> inner) {
    return columns(list).stream()
        .map(column -> column.from(mentioned(column.label() + "#" + column.number(), inner)))
        .toList();
  }

  /** Each of its lists is a row. */
  private List<Output> expanded(PlanNode node, List<Output> inner) {
    List<Output> columns = columns(argument(node, 1));
    List<List<String>> rows =
        PlanNode.items(argument(node, 0)).stream().map(PlanNode::items).toList();
    if (rows.stream().anyMatch(row -> row.size() != columns.size())) {
      throw new PlanNode.Unreadable();
    }
    return IntStream.range(0, columns.size())
        .mapToObj(
            i -> columns.get(i).from(rows.stream().flatMap(row -> mentioned(row.get(i), inner))))
        .toList();
  }

  /** The columns that a node of any other kind makes may hold whatever it mentions. */
  private List<Output> introduced(PlanNode node, List<Output> inner) {
    return node.arguments().stream()
        .filter(argument -> argument.startsWith("[") && argument.endsWith("]"))
        .flatMap(list -> columns(list).stream())
        .filter(column -> !known.containsKey(column.number()))
        .map(column -> column.from(mentioned(node.text(), inner)))
        .toList();
  }

  private static List<Output> merged(List<Output> columns, List<List<Output>> sources) {
    if (sources.stream().anyMatch(source -> source.size() != columns.size())) {
      throw new PlanNode.Unreadable();
    }
    return IntStream.range(0, columns.size())
        .mapToObj(
            i ->
                columns
                    .get(i)
                    .from(sources.stream().flatMap(source -> source.get(i).origins().stream())))
        .toList();
  }

  private Stream<Origin> mentioned(String expression, List<Output> subqueries) {
    return Stream.concat(
        MENTION
            .matcher(expression)
            .results()
            .flatMap(mention -> known.getOrDefault(mention.group(1), Set.of()).stream()),
        SUBQUERY.matcher(expression).find() ? originsOf(subqueries) : Stream.empty());
  }

  /** A name or a string may hold a comma, so a column ends only with its number. */
  private static List<Output> columns(String list) {
    List<Output> columns = new ArrayList<>();
    String begun = "";
    for (String item : PlanNode.items(list)) {
      Matcher column = COLUMN.matcher(begun + item);
      begun = column.matches() ? "" : begun + item + ", ";
      if (begun.isEmpty()) {
        columns.add(new Output(column.group(1), column.group(2), Set.of()));
      }
    }
    return columns;
  }

  private static String argument(PlanNode node, int index) {
    return node.arguments().stream().skip(index).findFirst().orElseThrow(PlanNode.Unreadable::new);
  }

  private static Stream<Origin> originsOf(List<Output> outputs) {
    return outputs.stream().flatMap(output -> output.origins().stream());
  }

  private static List<Output> concat(List<Output> first, List<Output> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
