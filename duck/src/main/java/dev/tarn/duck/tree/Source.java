package dev.tarn.duck.tree;

import dev.tarn.duck.tree.Expression.Named;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** What stands in a FROM clause. */
public sealed interface Source
    permits TableReference,
        Source.Common,
        Source.Derived,
        Source.FunctionScan,
        Source.Join,
        Source.Pivot,
        Source.Unpivot,
        Source.Sampled {
  /** {@code AS name(columns)}. Either part may be empty. */
  record Alias(String name, List<String> columns) {}

  /** A common table, or with {@code recurring} all that a keyed recursion has found so far. */
  record Common(Query.CommonName table, boolean recurring, Alias alias) implements Source {}

  /** A subquery. */
  record Derived(Query query, boolean lateral, Alias alias) implements Source {}

  /** A function's rows. */
  record FunctionScan(Expression.Call call, boolean ordinality, Alias alias) implements Source {}

  /** Two sources. */
  record Join(
      Source left,
      Source right,
      JoinType type,
      Matching matching,
      Optional<Expression> condition,
      List<String> using)
      implements Source {}

  /** Which rows a join keeps. */
  enum JoinType {
    INNER,
    LEFT,
    RIGHT,
    FULL,
    SEMI,
    ANTI
  }

  /** How a join pairs rows. */
  enum Matching {
    REGULAR,
    NATURAL,
    CROSS,
    COMMA,
    POSITIONAL,
    ASOF
  }

  /** PIVOT. */
  record Pivot(
      Source source, List<Named> aggregates, List<Axis> axes, List<String> groups, Alias alias)
      implements Source {}

  /** {@code keys IN (values)} of a PIVOT. */
  record Axis(List<Expression> keys, List<Named> values) {}

  /** UNPIVOT. */
  record Unpivot(
      Source source,
      List<String> valueColumns,
      List<String> nameColumns,
      List<Named> entries,
      boolean includeNulls,
      Alias alias)
      implements Source {}

  /** A source with TABLESAMPLE. */
  record Sampled(Source source, Sample sample) implements Source {}

  /** A random part of the rows. */
  record Sample(Method method, BigDecimal size, boolean percent, OptionalLong seed) {
    /** How the rows are drawn. */
    public enum Method {
      SYSTEM,
      BERNOULLI,
      RESERVOIR
    }
  }
}
