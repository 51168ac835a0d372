package dev.tarn.pipeline.dynamic.delta;

import static java.util.stream.Collectors.joining;

import dev.tarn.dialect.algebra.Algebra;
import dev.tarn.dialect.algebra.Measure;
import dev.tarn.dialect.algebra.Obstacle;
import dev.tarn.dialect.algebra.Operator;
import dev.tarn.dialect.algebra.Symbols;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** How a query's result is kept up to date. */
public final class Plan {

  private final Node root;
  private final List<String> outputs;
  private final List<Node.Stage> hidden = new ArrayList<>();

  /** Throws an {@link Obstacle} if a part of the query reads columns that are not its input's. */
  public Plan(Algebra algebra) {
    outputs = algebra.outputs();
    root = reduce(algebra.root(), outputs);
    (storesItsRoot() ? root.inputs() : List.of(root)).forEach(this::findStages);
  }

  Node root() {
    return root;
  }

  List<String> outputs() {
    return outputs;
  }

  /**
   * Whether the result has the keys of its partitions, and so can be all that is stored of them.
   */
  boolean storesItsRoot() {
    return root instanceof Node.Partitions partitions && outputs.containsAll(partitions.keys());
  }

  /** The stages that have tables of their own, each after those that it reads. */
  List<Node.Stage> hidden() {
    return hidden;
  }

  /** Differs between two plans unless one can go on from what the other has stored. */
  public String text() {
    return root + " " + outputs;
  }

  private void findStages(Node node) {
    node.inputs().forEach(this::findStages);
    if (node instanceof Node.Stage stage) {
      hidden.add(stage);
    }
  }

  private static Node reduce(Operator operator, List<String> wanted) {
    if (!new HashSet<>(operator.columns()).containsAll(wanted)) {
      throw new Obstacle("a name that reaches out of its subquery or its group");
    } else if (operator instanceof Operator.Scan scan) {
      return new Node.Scanned(scan.table(), among(scan.values(), wanted));
    } else if (operator instanceof Operator.Constant constant) {
      return new Node.Fixed(constant.sql(), constant.columns());
    } else if (operator instanceof Operator.Compute compute) {
      return step(compute.input(), wanted, among(compute.values(), wanted), "", List.of());
    } else if (operator instanceof Operator.Filter filter) {
      return step(filter.input(), wanted, List.of(), " WHERE " + filter.condition(), List.of());
    } else if (operator instanceof Operator.Lateral lateral) {
      String clause =
          " %s JOIN LATERAL (%s) ON %s"
              .formatted(
                  lateral.keepsInput() ? "LEFT" : "INNER",
                  lateral.rows().sql(),
                  lateral.condition());
      return step(lateral.input(), wanted, List.of(), clause, lateral.rows().columns());
    } else if (operator instanceof Operator.Join join) {
      return join(join, wanted);
    } else if (operator instanceof Operator.Union union) {
      return new Node.United(
          union.inputs().stream().map(input -> reduce(input, wanted)).toList(), wanted);
    }
    return operator instanceof Operator.Aggregate aggregate
        ? groups(aggregate, wanted)
        : partitions((Operator.Window) operator, wanted);
  }

  private static List<Operator.Value> among(List<Operator.Value> values, List<String> wanted) {
    return values.stream()
        .filter(value -> value.expands() || wanted.contains(value.name()))
        .toList();
  }

  /** {@code joined} are the columns that the clause brings. */
  private static Node step(
      Operator input,
      List<String> wanted,
      List<Operator.Value> values,
      String clause,
      List<String> joined) {
    List<String> own = Symbols.both(Operator.Value.names(values), joined);
    Node below = reduce(input, needed(wanted, own, clause + sqlOf(values)));
    if (below instanceof Node.Partitions partitions) {
      Node.Step step = step(Symbols.both(wanted, partitions.keys()), values, clause);
      return new Node.Partitions(
          partitions.input(),
          partitions.keys(),
          Stream.concat(partitions.steps().stream(), Stream.of(step)).toList());
    }
    return new Node.Mapped(below, step(wanted, values, clause));
  }

  private static Node.Step step(List<String> wanted, List<Operator.Value> values, String clause) {
    Map<String, String> items = new LinkedHashMap<>();
    wanted.forEach(column -> items.put(column, column));
    values.forEach(value -> items.put(value.name(), value.sql() + " AS " + value.name()));
    return new Node.Step(List.copyOf(items.keySet()), List.copyOf(items.values()), clause);
  }

  private static String sqlOf(List<Operator.Value> values) {
    return values.stream().map(Operator.Value::sql).collect(joining(" "));
  }

  private static List<String> needed(List<String> wanted, List<String> own, String sql) {
    return Symbols.both(wanted, Symbols.in(sql)).stream()
        .filter(name -> !own.contains(name))
        .toList();
  }

  private static Node join(Operator.Join join, List<String> wanted) {
    List<String> right = join.right().columns();
    Map<Boolean, List<String>> isRight =
        needed(wanted, List.of(), join.condition()).stream()
            .collect(Collectors.partitioningBy(right::contains));
    return new Node.Joined(
        reduce(join.left(), isRight.getOrDefault(false, List.of())),
        reduce(join.right(), isRight.getOrDefault(true, List.of())),
        join.keepsLeft(),
        join.keepsRight(),
        join.condition(),
        wanted);
  }

  private static Node groups(Operator.Aggregate aggregate, List<String> wanted) {
    Set<String> kept = new HashSet<>(wanted);
    kept.add(aggregate.measures().get(0).name());
    for (Measure measure : aggregate.measures()) {
      if (measure instanceof Measure.Sum sum && wanted.contains(sum.name())) {
        kept.add(sum.count());
      }
    }
    List<Measure> measures =
        aggregate.measures().stream().filter(measure -> kept.contains(measure.name())).toList();
    String sql = measures.stream().map(Measure::sql).collect(joining(" "));
    return new Node.Groups(
        reduce(aggregate.input(), needed(aggregate.keys(), List.of(), sql)),
        aggregate.keys(),
        measures);
  }

  private static Node partitions(Operator.Window window, List<String> wanted) {
    List<Operator.Value> values = among(window.values(), wanted);
    List<String> keyed = Symbols.both(wanted, window.keys());
    return values.isEmpty()
        ? reduce(window.input(), wanted)
        : new Node.Partitions(
            reduce(window.input(), needed(keyed, Operator.Value.names(values), sqlOf(values))),
            window.keys(),
            List.of(step(keyed, values, "")));
  }
}
