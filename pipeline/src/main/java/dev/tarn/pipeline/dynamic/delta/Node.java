package dev.tarn.pipeline.dynamic.delta;

import dev.tarn.dialect.algebra.Measure;
import dev.tarn.dialect.algebra.Operator;
import dev.tarn.dialect.algebra.Symbols;
import dev.tarn.duck.tree.TableReference;
import java.util.List;
import java.util.stream.Stream;

/** An operator, reduced to the columns that are needed of it. */
sealed interface Node {

  List<String> columns();

  default List<Node> inputs() {
    return List.of();
  }

  /** A SELECT of one input. {@code clause} follows that in FROM. */
  record Step(List<String> columns, List<String> items, String clause) {
    String over(String rows) {
      return Weighted.select(items, "(" + rows + ")" + clause);
    }

    String overWeighted(String changes) {
      return Weighted.select(items, Weighted.WEIGHT, "(" + changes + ")" + clause);
    }
  }

  /** A table of the lake. */
  record Scanned(TableReference table, List<Operator.Value> values) implements Node {
    @Override
    public List<String> columns() {
      return Operator.Value.names(values);
    }

    List<String> items() {
      return values.stream().map(value -> value.sql() + " AS " + value.name()).toList();
    }

    @Override
    public String toString() {
      return table.name() + " " + values;
    }
  }

  /** Rows that never change. */
  record Fixed(String sql, List<String> columns) implements Node {}

  /** Rows that each come of one row of the input. */
  record Mapped(Node input, Step step) implements Node {
    @Override
    public List<String> columns() {
      return step.columns();
    }

    @Override
    public List<Node> inputs() {
      return List.of(input);
    }
  }

  /** See {@link Operator.Join}. */
  record Joined(
      Node left,
      Node right,
      boolean keepsLeft,
      boolean keepsRight,
      String condition,
      List<String> columns)
      implements Node {
    String keyword() {
      return keepsRight ? "FULL" : keepsLeft ? "LEFT" : "INNER";
    }

    @Override
    public List<Node> inputs() {
      return List.of(left, right);
    }
  }

  /** All rows of its inputs. */
  record United(List<Node> inputs, List<String> columns) implements Node {}

  /**
   * Rows that come of all of the input's rows with one key. They are stored, because computing the
   * old ones again would be slow, and might break a tie or round a sum another way.
   */
  sealed interface Stage extends Node {
    Node input();

    List<String> keys();

    /** SQL for its rows, given SQL for whole groups of the input's. */
    String over(String rows);

    @Override
    default List<Node> inputs() {
      return List.of(input());
    }
  }

  /** See {@link Operator.Aggregate}. */
  record Groups(Node input, List<String> keys, List<Measure> measures) implements Stage {
    @Override
    public List<String> columns() {
      return Symbols.both(keys, measures.stream().map(Measure::name).toList());
    }

    @Override
    public String over(String rows) {
      return grouped(
          measures.stream().map(measure -> measure.sql() + " AS " + measure.name()), rows);
    }

    String grouped(Stream<String> items, String rows) {
      return Weighted.select(Stream.concat(keys.stream(), items).toList(), "(" + rows + ")")
          + (keys.isEmpty() ? "" : " GROUP BY " + String.join(", ", keys));
    }
  }

  /**
   * Window functions and the steps after them, so that only the rows which those keep are stored.
   */
  record Partitions(Node input, List<String> keys, List<Step> steps) implements Stage {
    @Override
    public List<String> columns() {
      return steps.get(steps.size() - 1).columns();
    }

    @Override
    public String over(String rows) {
      String sql = rows;
      for (Step step : steps) {
        sql = step.over(sql);
      }
      return sql;
    }
  }
}
