package dev.tarn.engine.govern;

import java.util.List;
import java.util.stream.Stream;

/** What row policies ask of a row. */
public sealed interface RowCondition {
  static RowCondition always() {
    return new All(List.of());
  }

  static RowCondition never() {
    return new Any(List.of());
  }

  /** Every part holds. */
  record All(List<RowCondition> parts) implements RowCondition {}

  /** At least one part holds. */
  record Any(List<RowCondition> parts) implements RowCondition {}

  /** A policy's expression is true. */
  record Holds(Rule rule) implements RowCondition {}

  /** The policies that have a say in it. */
  default Stream<Rule> rules() {
    if (this instanceof Holds holds) {
      return Stream.of(holds.rule());
    }
    return (this instanceof All all ? all.parts() : ((Any) this).parts())
        .stream().flatMap(RowCondition::rules);
  }
}
