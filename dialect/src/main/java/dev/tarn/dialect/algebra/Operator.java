package dev.tarn.dialect.algebra;

import dev.tarn.duck.tree.TableReference;
import java.util.List;

/**
 * One step of a query. No two columns of a tree share a name, but for those that a union brings
 * together, so an expression names its columns without a qualifier. See {@link Symbols}.
 */
public sealed interface Operator {

  List<String> columns();

  /**
   * A column and the SQL that gives it.
   *
   * @param expands whether it makes any number of rows of one, as {@code unnest} does
   */
  record Value(String name, String sql, boolean expands) {
    public static List<String> names(List<Value> values) {
      return values.stream().map(Value::name).toList();
    }
  }

  /** A table. Each value's SQL is the name of a column of the reference's relation. */
  record Scan(TableReference table, List<Value> values) implements Operator {
    @Override
    public List<String> columns() {
      return Value.names(values);
    }
  }

  /** A query that reads no table. */
  record Constant(String sql, List<String> columns) implements Operator {}

  /** Adds columns to each row. */
  record Compute(Operator input, List<Value> values) implements Operator {
    @Override
    public List<String> columns() {
      return Symbols.both(input.columns(), Value.names(values));
    }
  }

  /** Keeps the rows that meet a condition. */
  record Filter(Operator input, String condition) implements Operator {
    @Override
    public List<String> columns() {
      return input.columns();
    }
  }

  /** Joins each row to rows that are computed from it alone. */
  record Lateral(Operator input, Constant rows, boolean keepsInput, String condition)
      implements Operator {
    @Override
    public List<String> columns() {
      return Symbols.both(input.columns(), rows.columns());
    }
  }

  /** A join. Only one that keeps the unmatched rows of its left side may keep the right's. */
  record Join(
      Operator left, Operator right, boolean keepsLeft, boolean keepsRight, String condition)
      implements Operator {
    @Override
    public List<String> columns() {
      return Symbols.both(left.columns(), right.columns());
    }
  }

  /** All rows of its inputs, each of which has these columns. */
  record Union(List<Operator> inputs, List<String> columns) implements Operator {}

  /**
   * One row for each value of the keys, or just one if there are none. The first measure counts
   * rows.
   */
  record Aggregate(Operator input, List<String> keys, List<Measure> measures) implements Operator {
    @Override
    public List<String> columns() {
      return Symbols.both(keys, measures.stream().map(Measure::name).toList());
    }
  }

  /**
   * Adds window functions, each of which sees only rows that agree in the keys. There is at least
   * one key.
   */
  record Window(Operator input, List<String> keys, List<Value> values) implements Operator {
    @Override
    public List<String> columns() {
      return Symbols.both(input.columns(), Value.names(values));
    }
  }
}
