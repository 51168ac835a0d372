package dev.tarn.federation.spark;

import static java.util.stream.Collectors.toSet;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** What Spark's own analysis says of a statement that writes a table. */
public final class SparkPlan {
  private static final Set<String> WRITES =
      Set.of(
          "AppendData",
          "OverwriteByExpression",
          "OverwritePartitionsDynamic",
          "CreateTableAsSelect",
          "ReplaceTableAsSelect",
          "ReplaceData",
          "WriteDelta");
  private static final Set<String> WITHOUT_SOURCE =
      Set.of(
          "Range",
          "LocalRelation",
          "OneRowRelation",
          "CTERelationRef",
          "UnionLoopRef",
          "ResolvedIdentifier");
  private static final Pattern UNSTEADY =
      Pattern.compile(
          "\\b(current_date|curdate|current_time|current_timestamp|localtimestamp|now|rand|randn|random|randstr|uniform|uuid|shuffle)\\(");

  private final String explained;
  private final Optional<PlanNode> query;
  private final Optional<List<ColumnFlows.Output>> outputs;

  /** A table's column. The table's name begins with that of its catalog. */
  public record Origin(List<String> table, String column) {}

  /** {@code explained} is what EXPLAIN EXTENDED gives for the statement. */
  public SparkPlan(String statement, String explained) {
    this.explained = explained;
    query =
        ifReadable(() -> PlanNode.analyzedIn(explained))
            .filter(root -> WRITES.contains(root.name()))
            .map(root -> root.children().isEmpty() ? root.inner() : root.children())
            .flatMap(below -> below.stream().reduce((earlier, later) -> later));
    outputs =
        query.flatMap(
            node ->
                ifReadable(
                    () -> new ColumnFlows(new Assignments(new SparkText(statement))).of(node)));
  }

  private static <T> Optional<T> ifReadable(Supplier<T> reading) {
    try {
      return Optional.of(reading.get());
    } catch (PlanNode.Unreadable | StackOverflowError unreadable) {
      return Optional.empty();
    }
  }

  /** Whether it is known to write the rows of a query, however few those are. */
  public boolean writes() {
    return query.isPresent();
  }

  /** The columns whose values reach one that it writes, unless the plan does not show that. */
  public Optional<Set<Origin>> originsOf(String column) {
    return outputs
        .map(all -> all.stream().filter(output -> output.isNamed(column)).toList())
        .filter(named -> !named.isEmpty())
        .map(named -> named.stream().flatMap(output -> output.origins().stream()).collect(toSet()));
  }

  /** The names of the tables that it scans, unless the plan does not show them. */
  public Optional<Set<List<String>>> tables() {
    return query.flatMap(
        node ->
            ifReadable(
                () ->
                    node.all()
                        .filter(each -> each.name().equals("RelationV2"))
                        .map(SparkPlan::nameOf)
                        .collect(toSet())));
  }

  /** Why it may give other rows although no table of the catalog has changed. */
  public Optional<String> unsteadiness(String catalog) {
    boolean inCatalog =
        tables()
                .filter(names -> names.stream().allMatch(name -> name.indexOf(catalog) == 0))
                .isPresent()
            && query.stream()
                .flatMap(PlanNode::all)
                .filter(node -> node.children().isEmpty())
                .allMatch(
                    leaf ->
                        leaf.name().equals("RelationV2") || WITHOUT_SOURCE.contains(leaf.name()));
    return UNSTEADY
        .matcher(explained)
        .results()
        .findFirst()
        .map(call -> "calls " + call.group(1))
        .or(() -> Optional.of("reads what is not in the lake").filter(unused -> !inCatalog));
  }

  static String columnsOf(PlanNode relation) {
    return relation.text().substring(0, endOfColumns(relation));
  }

  static List<String> nameOf(PlanNode relation) {
    String name = relation.text().substring(endOfColumns(relation));
    if (name.chars().filter(character -> character == '`').count() % 2 != 0
        || !name.replaceAll("`[^`]*`", "").matches("[\\w. ]*")) {
      throw new PlanNode.Unreadable();
    }
    return new SparkText(name).names();
  }

  private static int endOfColumns(PlanNode relation) {
    int bracket = relation.text().lastIndexOf("] ");
    if (bracket < 0) {
      throw new PlanNode.Unreadable();
    }
    return bracket + 1;
  }
}
